package codec

import (
	"encoding/binary"
	"reflect"
	"time"
	"unsafe"
)

// Ref is the address of a value, or of the first of several in an array.
//
// Every function that takes a Type and a Ref requires that the memory was
// allocated as that Go type, with as many values as it is told. That one
// precondition is what the Safety comments in this file rest on.
type Ref struct{ p unsafe.Pointer }

// At returns the Ref for an address.
func At(p unsafe.Pointer) Ref { return Ref{p} }

// RefOf returns the Ref for the first of values.
func RefOf[T any](values []T) Ref {
	// Safety: only a conversion; the slice keeps its own type.
	return Ref{unsafe.Pointer(unsafe.SliceData(values))}
}

// New allocates n zero values.
func (t *Type) New(n int) Ref {
	if n == 1 {
		return Ref{reflect.New(t.goType).UnsafePointer()}
	}
	return Ref{reflect.MakeSlice(reflect.SliceOf(t.goType), n, n).UnsafePointer()}
}

// Index returns the address of value i of the array at r.
func (t *Type) Index(r Ref, i int) Ref { return r.plus(i * t.size) }

func (r Ref) plus(offset int) Ref {
	// Safety: the offset is that of a field or an element of the value at r.
	return Ref{unsafe.Add(r.p, offset)}
}

// bytes views memory that holds no pointer, or that is only read.
func (r Ref) bytes(n int) []byte {
	// Safety: callers pass the size of values that lie at r.
	return unsafe.Slice((*byte)(r.p), n)
}

func (r Ref) text() *string {
	// Safety: called only where the Type's kind is string.
	return (*string)(r.p)
}

func (r Ref) time() *time.Time {
	// Safety: called only where the Type's Go type is time.Time.
	return (*time.Time)(r.p)
}

// slice returns the elements of the slice at r, and whether it is not nil.
func (r Ref) slice() (first Ref, n int, ok bool) {
	// Safety: every slice has this header, and no element is reached through it.
	s := *(*[]struct{})(r.p)
	return RefOf(s), len(s), s != nil
}

// cloneSlice gives the slice at r, which is not nil, a copy of its elements with no
// room to spare, and returns the first. Unlike reflect.MakeSlice it allocates only them.
func (t *Type) cloneSlice(r Ref) Ref {
	// Safety: as in slice. An empty slice may point anywhere, so it has every type.
	header := (*[]struct{})(r.p)
	original := *header
	*header = []struct{}{}
	own := t.value(r)
	own.Grow(len(original))
	own.SetLen(len(original))
	own.SetCap(len(original))
	// Safety: original is the header of a slice of type t.
	reflect.Copy(own, t.value(Ref{unsafe.Pointer(&original)}))
	return RefOf(*header)
}

// An interface is two words, as the runtime's iface and eface. The first tells its concrete
// type, and is nil if it has none. If that type is a pointer, the second is that pointer.
type interfaceWords struct{ kind, data unsafe.Pointer }

func (r Ref) words() *interfaceWords {
	// Safety: called only where the Type's kind is interface. Only data is ever written,
	// and only with a pointer of the type that kind tells.
	return (*interfaceWords)(r.p)
}

// value returns the value at r, settable even if it is an unexported field.
func (t *Type) value(r Ref) reflect.Value {
	// Safety: the precondition of Ref.
	return reflect.NewAt(t.goType, r.p).Elem()
}

// bits returns the bool, number or entity at r as a file holds it: a signed
// number is extended to 64 bits, and an entity has its slot in the low half.
func (t *Type) bits(r Ref) uint64 {
	b := r.bytes(t.size)
	var v uint64
	switch {
	case t.kind == kindEntity:
		return uint64(binary.NativeEndian.Uint32(b)) | uint64(binary.NativeEndian.Uint32(b[4:]))<<32
	case t.size == 8:
		return binary.NativeEndian.Uint64(b)
	case t.size == 4:
		v = uint64(binary.NativeEndian.Uint32(b))
	case t.size == 2:
		v = uint64(binary.NativeEndian.Uint16(b))
	default:
		v = uint64(b[0])
	}
	if t.kind.signed() {
		return extend(v, t.size)
	}
	return v
}

func extend(v uint64, size int) uint64 {
	shift := 64 - 8*size
	return uint64(int64(v<<shift) >> shift)
}

func (t *Type) setBits(r Ref, v uint64) {
	b := r.bytes(t.size)
	switch {
	case t.kind == kindEntity:
		binary.NativeEndian.PutUint32(b, uint32(v))
		binary.NativeEndian.PutUint32(b[4:], uint32(v>>32))
	case t.size == 8:
		binary.NativeEndian.PutUint64(b, v)
	case t.size == 4:
		binary.NativeEndian.PutUint32(b, uint32(v))
	case t.size == 2:
		binary.NativeEndian.PutUint16(b, uint16(v))
	default:
		b[0] = byte(v)
	}
}
