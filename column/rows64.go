//go:build amd64 || arm64

package column

// Rows is [Slice] for at most 4,096 values at a p that is not nil. It spares a
// hot loop the multiplication by which Slice checks for overflow.
func Rows[T any](p Pointer, n int) []T {
	// Safety: the caller vouches for the type and the length, and the array
	// type only lends its bound: nothing past n can be reached.
	return (*[1 << 12]T)(p)[:n:n]
}
