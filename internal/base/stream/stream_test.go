package stream

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/column"
)

func TestCopyWritesItsValuesAndNoOthersAtEveryAlignment(t *testing.T) {
	typ, src := column.TypeOf(reflect.TypeFor[byte]()), make([]byte, shortest+3*line)
	for i := range src {
		src[i] = byte(1 + i%251)
	}
	for start := range line {
		for _, n := range []int{0, shortest - 1, shortest, shortest + 1, shortest + line - 1} {
			got, want := make([]byte, len(src)), make([]byte, len(src))
			copy(want[start:], src[3:3+n])
			if Copy(typ, column.Addr(&got[start]), column.Addr(&src[3]), n); !bytes.Equal(got, want) {
				t.Fatalf("%d bytes at offset %d differ", n, start)
			}
		}
	}
}

func TestCopyKeepsValuesWithPointers(t *testing.T) {
	src, dst := slices.Repeat([]string{"text"}, shortest), make([]string, shortest)
	if Copy(column.TypeOf(reflect.TypeFor[string]()), column.Addr(&dst[0]), column.Addr(&src[0]), len(src)); !slices.Equal(dst, src) {
		t.Error("the strings differ")
	}
}
