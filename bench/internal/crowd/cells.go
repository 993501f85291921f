package crowd

import "slices"

// The hand-written models share three tricks.
//
// They visit each pair once, from the entity that comes first in order of cell, and add to
// the sums of both. An entity's sum thus gets its earlier neighbours in order, and then its
// later ones in order, which is the very sum that package space defines.
//
// Their cells are those of package space, four times finer along X, so that a row of cells
// can be cut close to the radius.
//
// They list the candidates that are in reach before they use any, with no branch on the
// distance, since the processor could not foresee one.
const (
	slack = 1025.0 / 1024 // a cell's side, over the radius
	fine  = 4
)

// A cellSort puts entries in order of cell, and keeps their order within each.
type cellSort struct {
	cells  []int32 // of each entry
	starts []int32 // cell c has the places from starts[c] up to starts[c+1], once all are taken
}

// count prepares for take, in a grid of the given number of cells.
func (s *cellSort) count(size int) {
	starts := resized(s.starts, size+2)
	clear(starts)
	for _, c := range s.cells {
		starts[c+2]++
	}
	total := int32(0)
	for c, n := range starts {
		total += n
		starts[c] = total
	}
	s.starts = starts
}

// take returns the next place in a cell.
func (s *cellSort) take(cell int32) int32 {
	next := &s.starts[cell+1]
	*next++
	return *next - 1
}

// resized returns s with length n. It keeps the memory, and not the values.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
