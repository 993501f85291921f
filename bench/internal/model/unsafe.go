package model

import "unsafe"

// PairLike is any component type laid out as a Pair.
type PairLike interface{ ~struct{ X, Y float64 } }

// Pairs views lanes, two at a time, as Pairs.
func Pairs(lanes []float64) []Pair {
	// Safety: a Pair is two float64 with no padding, and an odd last lane is left out.
	return unsafe.Slice((*Pair)(unsafe.Pointer(unsafe.SliceData(lanes))), len(lanes)/2)
}

// LanesOf views a component as its lanes. It returns nil for nil.
func LanesOf[T PairLike](p *T) []float64 {
	if p == nil {
		return nil
	}
	// Safety: by its constraint T is two float64 with no padding.
	return unsafe.Slice((*float64)(unsafe.Pointer(p)), 2)
}
