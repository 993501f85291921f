// Package cellsort is the counting sort that the hand-written searches for neighbours share.
package cellsort

import "slices"

// A Sort puts entries in order of cell, and keeps their order within each. Fill in Cells,
// call Count, and then call Take for each entry.
type Sort struct {
	Cells  []int32 // of each entry
	Starts []int32 // cell c has the places from Starts[c] up to Starts[c+1], once all are taken
}

// Count prepares for Take, in a grid of the given number of cells.
func (s *Sort) Count(size int) {
	starts := Resized(s.Starts, size+2)
	clear(starts)
	for _, c := range s.Cells {
		starts[c+2]++
	}
	total := int32(0)
	for c, n := range starts {
		total += n
		starts[c] = total
	}
	s.Starts = starts
}

// Take returns the next place in a cell.
func (s *Sort) Take(cell int32) int32 {
	next := &s.Starts[cell+1]
	*next++
	return *next - 1
}

// Resized returns s with length n. It keeps the memory, and not the values.
func Resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
