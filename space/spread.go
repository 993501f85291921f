package space

import (
	"bytes"

	"github.com/colonnade-ecs/colonnade/column"
)

// A copier moves one component from a column into an array of bundles. The ith value from
// src on belongs at dst + places[i] × stride.
//
// Safety: for both methods, src holds a component for each place, dst is that component's field
// in the first bundle, and each place lies within the array of bundles.
type copier interface {
	spread(dst column.Pointer, stride uintptr, src column.Pointer, places []int32)
	// differs reports whether spread would change any byte.
	differs(dst column.Pointer, stride uintptr, src column.Pointer, places []int32) bool
}

func copierOf(t *column.Type) copier {
	// Safety: a type without pointers may be copied as words, if it is aligned for them.
	if !t.HasPointers() && t.Reflect().Align() >= 4 {
		switch t.Size() {
		case 4:
			return wordCopier[[1]uint32]{}
		case 8:
			return wordCopier[[2]uint32]{}
		case 12:
			return wordCopier[[3]uint32]{}
		case 16:
			return wordCopier[[4]uint32]{}
		case 24:
			return wordCopier[[6]uint32]{}
		}
	}
	return anyCopier{t}
}

type wordCopier[T comparable] struct{}

func (wordCopier[T]) spread(dst column.Pointer, stride uintptr, src column.Pointer, places []int32) {
	values := column.Slice[T](src, len(places))
	for i, place := range places {
		*column.As[T](column.At(dst, uintptr(place), stride)) = values[i]
	}
}

func (wordCopier[T]) differs(dst column.Pointer, stride uintptr, src column.Pointer, places []int32) bool {
	values := column.Slice[T](src, len(places))
	for i, place := range places {
		if *column.As[T](column.At(dst, uintptr(place), stride)) != values[i] {
			return true
		}
	}
	return false
}

type anyCopier struct{ *column.Type }

func (t anyCopier) spread(dst column.Pointer, stride uintptr, src column.Pointer, places []int32) {
	for i, place := range places {
		t.Copy(column.At(dst, uintptr(place), stride), t.At(src, i), 1)
	}
}

func (t anyCopier) differs(dst column.Pointer, stride uintptr, src column.Pointer, places []int32) bool {
	for i, place := range places {
		if !bytes.Equal(t.Bytes(column.At(dst, uintptr(place), stride), 1), t.Bytes(t.At(src, i), 1)) {
			return true
		}
	}
	return false
}
