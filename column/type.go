// Package column lays out, allocates, copies and clears arrays of one Go type
// that is known only at run time. Simulations use package ecs instead.
//
// Values are reached through an untyped [Pointer], and no address is checked.
// Every function requires of its caller that each Pointer addresses enough
// values of the [Type] in question; the Safety comments in this package rest on
// that. In return the package keeps the collector informed: an array that holds
// pointers is allocated with its Go type, and its pointer words are always
// written as pointers, with write barriers. Any other array is never scanned.
package column

import (
	"fmt"
	"math"
	"reflect"
	"sync"
	"unsafe"
)

// MaxSize is the size in bytes of the largest type that a column holds.
const MaxSize = 1 << 24

const (
	wordSize  = unsafe.Sizeof(uintptr(0))
	cacheLine = 64
)

// A Pointer is the address of a value, or of the first value of an array.
type Pointer = unsafe.Pointer

// A Type is the memory layout of a Go type. It is immutable.
type Type struct {
	size     uintptr
	goType   reflect.Type
	slice    reflect.Type // of goType, if that has pointers
	pointers []bool       // for each word, whether it is a pointer; nil if none is
	data     []span       // the bytes that are neither padding nor strings
	strings  []uintptr    // the offsets of strings
}

type span struct{ start, end uintptr }

var types sync.Map // reflect.Type to *Type

// TypeOf returns the layout of t, the same one on every call. It panics if t is
// larger than [MaxSize].
func TypeOf(t reflect.Type) *Type {
	if known, ok := types.Load(t); ok {
		return known.(*Type)
	}
	if t.Size() > MaxSize {
		panic(fmt.Errorf("column: %v takes %d bytes and the limit is %d: keep the bulk behind a slice", t, t.Size(), MaxSize))
	}
	layout := &Type{size: t.Size(), goType: t}
	layout.scan(t, 0, true, foreignTypes{})
	if layout.pointers != nil {
		layout.slice = reflect.SliceOf(t)
	}
	known, _ := types.LoadOrStore(t, layout)
	return known.(*Type)
}

// scan records the value of type part at offset. Blank fields are not compared.
func (t *Type) scan(part reflect.Type, offset uintptr, compared bool, foreign foreignTypes) {
	if part.Size() == 0 {
		return
	}
	switch kind := part.Kind(); {
	case kind == reflect.Struct:
		for field := range part.Fields() {
			t.scan(field.Type, offset+field.Offset, compared && field.Name != "_", foreign)
		}
		return
	case kind == reflect.Array && !scalar(part.Elem().Kind()):
		for i := range uintptr(part.Len()) {
			t.scan(part.Elem(), offset+i*part.Elem().Size(), compared, foreign)
		}
		return
	case (kind == reflect.Pointer || kind == reflect.Slice) && foreign.has(part.Elem()):
		// To the collector this address is a number.
	case kind != reflect.Array && !scalar(kind):
		// Strings and slices begin with their pointer. Whatever else is not a
		// scalar is one pointer, or two for an interface.
		if t.pointers == nil {
			t.pointers = make([]bool, t.size/wordSize)
		}
		t.pointers[offset/wordSize] = true
		if kind == reflect.Interface {
			t.pointers[offset/wordSize+1] = true
		}
	}
	switch last := len(t.data) - 1; {
	case !compared:
	case part.Kind() == reflect.String:
		t.strings = append(t.strings, offset)
	case last >= 0 && t.data[last].end == offset:
		t.data[last].end += part.Size()
	default:
		t.data = append(t.data, span{offset, offset + part.Size()})
	}
}

// scalar lists the kinds that hold no pointer, so that any other counts as one.
func scalar(kind reflect.Kind) bool {
	switch kind {
	case reflect.Bool, reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr,
		reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		return true
	default:
		return false
	}
}

// Size returns the size of one value in bytes.
func (t *Type) Size() int { return int(t.size) }

// Reflect returns the Go type.
func (t *Type) Reflect() reflect.Type { return t.goType }

// HasPointers reports whether the collector must scan values of the type.
func (t *Type) HasPointers() bool { return t.pointers != nil }

// empty is the address of every array that takes no memory.
var empty uint64

// New allocates an array of n zero values; the result is never nil.
//
// A pointer-free array starts up to 1/63 of its size into its allocation, by a
// number of cache lines that depends on stagger. Arrays that are walked together
// should get different staggers, or their rows compete for the same cache sets.
// With n equal to 63 times a power of two, this uses only space that the
// allocator would have wasted.
func (t *Type) New(n, stagger int) Pointer {
	if n < 0 || uint64(n) > math.MaxInt/2/max(uint64(t.size), 1) {
		panic(fmt.Errorf("column: cannot allocate %d values of %v", n, t.goType))
	}
	bytes := n * int(t.size)
	if bytes == 0 {
		return Pointer(&empty)
	}
	if t.pointers != nil {
		// Safety: the pointer keeps the array alive, and the collector scans it by its type.
		return reflect.MakeSlice(t.slice, n, n).UnsafePointer()
	}
	lines := min(bytes/63/cacheLine, 63) + 1
	// The factor parts neighbours by several lines: a loop that reads one line
	// behind what it writes, modulo a page, is slowed by a false dependency.
	skip := int(uint(stagger)*23%uint(lines)) * cacheLine / 8
	// Safety: the type has no pointers, and no type is aligned more than uint64.
	return Pointer(&make([]uint64, skip+(bytes+7)/8)[skip])
}
