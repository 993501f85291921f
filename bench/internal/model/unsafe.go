package model

import "unsafe"

// PairLike is any component type laid out as a Pair.
type PairLike interface{ ~struct{ X, Y float64 } }

// Pairs views lanes, two at a time, as Pairs.
func Pairs(lanes []float64) []Pair {
	// Safety: a Pair is two float64 with no padding, and an odd last lane is left out.
	return unsafe.Slice((*Pair)(unsafe.Pointer(unsafe.SliceData(lanes))), len(lanes)/2)
}

// Lanes views the bytes of a column of float64 values as those values.
func Lanes(column []byte) []float64 {
	// Safety: the caller's bytes were allocated as float64 values, so they are aligned and pointer-free.
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(column))), len(column)/LaneBytes)
}

// Raw views lanes as their bytes.
func Raw(lanes []float64) []byte {
	// Safety: the bytes span exactly the lanes, which hold no pointers.
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(lanes))), len(lanes)*LaneBytes)
}

// Values views bytes as values of T, and leaves out any that are left over.
func Values[T any](data []byte) []T {
	first := (*T)(unsafe.Pointer(unsafe.SliceData(data)))
	// Safety: callers name a pointer-free type that the bytes were laid out for, so they are aligned for it.
	return unsafe.Slice(first, uintptr(len(data))/unsafe.Sizeof(*first))
}
