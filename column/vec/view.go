package vec

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"
)

// A View shows slices of T as slices of F. Make one with [ViewOf] and keep it:
// it may be copied, and shared between goroutines.
type View[T any, F Float] struct {
	_       [0]func(T, F) // forbids converting a checked view to one of other types
	checked bool
}

// ViewOf returns the view of T as floats. It panics unless T is made of F
// alone: F or another type of its kind, or structs and arrays of those to any
// depth, with at least one float and no padding.
func ViewOf[T any, F Float]() View[T, F] {
	t, f := reflect.TypeFor[T](), reflect.TypeFor[F]()
	if fault := layoutFault(t, f.Kind(), t.String()); fault != "" {
		panic(fmt.Errorf("vec: ViewOf[%v, %v]: %s: a view needs a type made of %v alone", t, f, fault, f.Kind()))
	}
	return View[T, F]{checked: true}
}

// layoutFault says what keeps t, found at path, from being a gapless run of
// floats of the given kind. It returns "" if nothing does.
func layoutFault(t reflect.Type, kind reflect.Kind, path string) string {
	switch {
	case t.Kind() == kind:
		return ""
	case t.Size() == 0:
		return path + " is empty"
	case t.Kind() == reflect.Array:
		return layoutFault(t.Elem(), kind, path+"[0]")
	case t.Kind() != reflect.Struct:
		return fmt.Sprintf("%s has type %v", path, t)
	}
	var size uintptr
	for field := range t.Fields() {
		if field.Type.Size() == 0 {
			continue
		}
		if fault := layoutFault(field.Type, kind, path+"."+field.Name); fault != "" {
			return fault
		}
		size += field.Type.Size()
	}
	if size != t.Size() {
		return path + " is padded because of a zero-sized field"
	}
	return ""
}

var errZeroView = errors.New("vec: Floats on a zero View: make one with ViewOf")

// Floats returns the floats of rows in memory order. The result shares the
// memory of rows, and its capacity ends where rows does. Floats inlines, and
// panics on the zero View.
func (v View[T, F]) Floats(rows []T) []F {
	if !v.checked {
		panic(errZeroView)
	}
	// Safety: ViewOf found that T is a gapless run of F, so rows is aligned for
	// F, holds no pointers, and spans exactly this many floats.
	n := len(rows) * int(unsafe.Sizeof(rows[0])/unsafe.Sizeof(F(0)))
	return unsafe.Slice((*F)(unsafe.Pointer(unsafe.SliceData(rows))), n)
}
