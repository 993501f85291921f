//go:build !amd64 && !arm64

package column

import "unsafe"

// Rows is [Slice] for at most 4,096 values at a p that is not nil.
func Rows[T any](p Pointer, n int) []T {
	// Safety: the caller vouches for the type and the length. An array type of
	// that many values might not fit a 32-bit address space.
	return unsafe.Slice((*T)(p), n)
}
