// Package paged provides a sparse array indexed by entity slot.
package paged

import (
	"iter"
	"slices"
)

// PageLen is the number of elements that are allocated together.
const PageLen = 512

// An Array maps every index to a T, zero at first. It allocates only the pages
// that are written, and never moves an element. The zero Array is ready to use.
type Array[T comparable] struct {
	pages []*[PageLen]T
}

// Get returns element i. It does not allocate.
func (a *Array[T]) Get(i uint32) (value T) {
	if p := i / PageLen; p < uint32(len(a.pages)) && a.pages[p] != nil {
		return a.pages[p][i%PageLen]
	}
	return value
}

// At returns the address of element i, allocating its page if need be.
func (a *Array[T]) At(i uint32) *T {
	p := int(i / PageLen)
	if p >= len(a.pages) {
		a.pages = append(a.pages, make([]*[PageLen]T, p+1-len(a.pages))...)
	}
	if a.pages[p] == nil {
		a.pages[p] = new([PageLen]T)
	}
	return &a.pages[p][i%PageLen]
}

// All yields the elements that are not zero, in ascending order of index.
func (a *Array[T]) All() iter.Seq2[uint32, T] {
	return func(yield func(uint32, T) bool) {
		var zero T
		for p, page := range a.pages {
			if page == nil {
				continue
			}
			for i := range page {
				if page[i] != zero && !yield(uint32(p*PageLen+i), page[i]) {
					return
				}
			}
		}
	}
}

// Compact frees the pages that hold only zeros.
func (a *Array[T]) Compact() {
	end := 0
	for p, page := range a.pages {
		if page == nil || *page == [PageLen]T{} {
			a.pages[p] = nil
		} else {
			end = p + 1
		}
	}
	a.pages = slices.Clone(a.pages[:end])
}

// Cap returns the number of elements allocated.
func (a *Array[T]) Cap() (n int) {
	for _, page := range a.pages {
		if page != nil {
			n += PageLen
		}
	}
	return n
}
