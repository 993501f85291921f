//go:build linux || darwin

package vec

import (
	"os"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"unsafe"
)

// guardedPage returns a page of floats between two pages that fault when touched.
func guardedPage[F Float](t *testing.T) []F {
	size := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := syscall.Munmap(memory); err != nil {
			t.Error(err)
		}
	})
	if err := syscall.Mprotect(memory[size:2*size], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	// Safety: the middle page is mapped until the test ends, and is aligned for F.
	return unsafe.Slice((*F)(unsafe.Pointer(&memory[size])), size/width[F]())
}

func TestNothingOutsideTheSlicesIsTouched(t *testing.T) {
	forEachOperation(t, guarded[float32], guarded[float64])
}

func guarded[F Float](t *testing.T, op operation[F]) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	page := guardedPage[F](t)
	values := ordinary[F](1, len(page))
	for n := range longest[F]() + 1 {
		for _, at := range [][2]int{{0, len(page) - n}, {len(page) - n, 0}} {
			copy(page, values)
			op.checkIn(t, page, slices.Clone(values), at[0], at[1], n, 0.7)
		}
	}
}
