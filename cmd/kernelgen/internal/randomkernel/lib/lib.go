// Package lib is called by random kernels, so that they cover generics and code in another package.
package lib

import "math"

// Number is any type that a kernel can do arithmetic on.
type Number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint | ~uintptr | ~float32 | ~float64
}

// Vec is a vector as users write one.
type Vec[T Number] struct{ X, Y, Z T }

// Add returns the sum of two vectors.
func (v Vec[T]) Add(w Vec[T]) Vec[T] { return Vec[T]{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Dot returns the inner product.
func (v Vec[T]) Dot(w Vec[T]) T { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }

// Turn sets v to its cross product with w, in steps that give another result if the two are one vector.
func (v *Vec[T]) Turn(w *Vec[T]) {
	v.X = v.Y*w.Z - v.Z*w.Y
	v.Y, v.Z = v.Z*w.X-v.X*w.Z, v.X*w.Y-v.Y*w.X
}

// Clamp returns the number between low and high that is nearest to x.
func Clamp[T Number](x, low, high T) T {
	if x < low {
		return low
	} else if x > high {
		return high
	}
	return x
}

// Sum adds up a slice.
func Sum[T Number](list []T) (sum T) {
	for _, x := range list {
		sum += x
	}
	return
}

// Choose returns a if first is true, and b otherwise.
func Choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// Swap exchanges two values.
func Swap[T any](a, b *T) { *a, *b = *b, *a }

// Settle returns x, but one fixed number for every NaN, whose bits plain Go leaves to the processor.
func Settle[T ~float32 | ~float64](x T) T {
	if math.IsNaN(float64(x)) {
		return -7
	}
	return x
}
