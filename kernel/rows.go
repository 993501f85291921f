package kernel

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"unsafe"
)

// LengthError returns what a generated function panics with when two of its slices
// of rows differ in length.
func LengthError(function, first string, firstLen int, other string, otherLen int) error {
	return fmt.Errorf("kernel: %s was given %d rows in %s and %d in %s: pass columns of one chunk", function, firstLen, first, otherLen, other)
}

// Overlap reports whether two slices share any memory.
func Overlap[A, B any](a []A, b []B) bool {
	// Safety: the addresses are only compared. Nothing between the two conversions can move the stack.
	aStart, bStart := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return max(aStart, bStart) < min(aStart+uintptr(len(a))*unsafe.Sizeof(a[0]), bStart+uintptr(len(b))*unsafe.Sizeof(b[0]))
}

// Report calls selected(first+i) for each i under count at which flags has a 1. The
// other flags are 0, and there is room for count rounded up to a multiple of 8.
func Report(flags []byte, first, count int, selected func(row int)) {
	for i := 0; i < count; i += 8 {
		for word := binary.LittleEndian.Uint64(flags[i:]); word != 0; word &= word - 1 {
			if row := i + bits.TrailingZeros64(word)/8; row < count {
				selected(first + row)
			}
		}
	}
}
