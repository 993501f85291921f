package column

import (
	"reflect"
	"unsafe"
)

// Addr returns p as a [Pointer].
func Addr[T any](p *T) Pointer { return Pointer(p) }

// As returns p, which is nil or addresses a T, as a *T.
func As[T any](p Pointer) *T {
	// Safety: the caller vouches for the type.
	return (*T)(p)
}

// Slice returns the n values of type T that start at p.
func Slice[T any](p Pointer, n int) []T {
	// Safety: the caller vouches for the type and the length.
	return unsafe.Slice((*T)(p), n)
}

// SizeOf returns the size of a T in bytes, as a constant where it is inlined.
func SizeOf[T any]() uintptr {
	var p *T
	return unsafe.Sizeof(*p)
}

// At returns the address of value i in an array of values of the given size.
func At(array Pointer, i, size uintptr) Pointer {
	// Safety: the caller vouches that the array has more than i values.
	return unsafe.Add(array, i*size)
}

// At returns the address of value i in array.
func (t *Type) At(array Pointer, i int) Pointer { return At(array, uintptr(i), t.size) }

// Value returns the value at p, addressable and settable.
func (t *Type) Value(p Pointer) reflect.Value { return reflect.NewAt(t.goType, p).Elem() }

// Bytes returns the memory of the n values at p, padding included. It must not
// be written if the type has pointers.
func (t *Type) Bytes(p Pointer, n int) []byte { return Slice[byte](p, n*int(t.size)) }
