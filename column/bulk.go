package column

// This file copies and zeroes long runs of values that hold pointers. Writing a word at
// a time tests for a collection at every pointer. The runtime can instead tell the
// collector of a whole run and then move it as bytes, and package reflect is the way to
// ask for that.

import (
	"reflect"
	"unsafe"
)

// bulkWords is the length from which a run repays the calls to reflect.
const bulkWords = 64

// sliceAt returns *header as a slice of t's values.
func (t *Type) sliceAt(header *[]byte) reflect.Value {
	// Safety: every slice has the same header. The callers make this one from the address
	// and the number of t's values, and never use it as bytes.
	return reflect.NewAt(t.slice, unsafe.Pointer(header)).Elem()
}

func (t *Type) copyBulk(dst, src Pointer, n int) {
	to, from := Slice[byte](dst, n), Slice[byte](src, n)
	reflect.Copy(t.sliceAt(&to), t.sliceAt(&from))
}

// ZeroEvery zeroes n values that lie stride bytes apart, such as one field of each
// struct in an array.
func (t *Type) ZeroEvery(first Pointer, stride, n int) {
	switch align := uintptr(t.goType.Align()); {
	case t.size == 0:
	case t.size <= 8*wordSize && align >= wordSize:
		for word := range t.size / wordSize {
			// Safety: the word is within the first value, and is written as what it is.
			if at := unsafe.Add(first, word*wordSize); t.pointers != nil && t.pointers[word] {
				zeroEvery[Pointer](at, stride, n)
			} else {
				zeroEvery[uintptr](at, stride, n)
			}
		}
	case t.size == 1:
		zeroEvery[byte](first, stride, n)
	case t.size == 2:
		zeroEvery[[2]byte](first, stride, n)
	case t.size == 4:
		zeroEvery[[4]byte](first, stride, n)
	case t.size == 8:
		zeroEvery[[8]byte](first, stride, n)
	case t.pointers != nil:
		for i := range uintptr(n) {
			t.release(At(first, i, uintptr(stride)), 1)
		}
	default:
		for i := range uintptr(n) {
			clear(t.Bytes(At(first, i, uintptr(stride)), 1))
		}
	}
}

func zeroEvery[T any](first Pointer, stride, n int) {
	var zero T
	for i := range n {
		// Safety: the caller vouches for a T at each of the n places.
		*(*T)(unsafe.Add(first, i*stride)) = zero
	}
}
