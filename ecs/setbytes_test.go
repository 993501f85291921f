package ecs_test

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// The value comes from the row that the move overwrites, and is shorter than,
// as long as and longer than what fits on the stack.
func TestSetBytesCopiesFromARowThatMoves(t *testing.T) {
	for _, size := range []int{8, 128, 129, 4096} {
		w, layout := ecs.NewWorld(), reflect.ArrayOf(size, reflect.TypeFor[byte]())
		from, err := ecs.Define(w, "from", layout)
		must(t, err)
		to, err := ecs.Define(w, "to", layout)
		must(t, err)
		first, last, want := w.Spawn(), w.Spawn(), bytes.Repeat([]byte{7}, size)
		from.SetBytes(first, want)
		from.SetBytes(last, make([]byte, size))
		to.SetBytes(first, from.Bytes(first))
		if !bytes.Equal(to.Bytes(first), want) {
			t.Errorf("%d bytes: got %v", size, to.Bytes(first)[:8])
		}
		allocs := testing.AllocsPerRun(100, func() {
			to.Remove(first)
			to.SetBytes(first, want)
		})
		if allocs != 0 && !underCoverage() {
			t.Errorf("%d bytes: %v allocations", size, allocs)
		}
	}
}
