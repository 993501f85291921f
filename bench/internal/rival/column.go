package rival

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// A column is the values of one component, by row.
type column struct {
	data    []float64
	initial []float64
}

func (c *column) at(row uint32) []float64 {
	n := len(c.initial)
	return c.data[int(row)*n:][:n]
}

// first returns the first lane of a row.
func (c *column) first(row uint32) float64 { return c.data[int(row)*len(c.initial)] }

func (c *column) scattered(rows []uint32) model.Scattered {
	return model.Scattered{Data: c.data, Stride: len(c.initial), Rows: rows}
}

// put copies src to the start of dst, without a call if it is a Pair.
func put(dst, src []float64) {
	if len(src) == 2 {
		dst[1], dst[0] = src[1], src[0]
	} else {
		copy(dst, src)
	}
}

// extend returns s with at least n elements.
func extend[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return slices.Grow(s, n-len(s))[:n]
}

// A slab is a column whose rows never move. It gives the map and the tree values
// that can be changed in place, with no allocation and no pointer for the collector.
type slab struct {
	column
	free []uint32
	rows uint32
}

func newSlabs(m *model.Model) []slab {
	slabs := make([]slab, len(m.Components))
	for c := range slabs {
		slabs[c].initial = m.Components[c].Initial
	}
	return slabs
}

func (s *slab) take() uint32 {
	if last := len(s.free) - 1; last >= 0 {
		row := s.free[last]
		s.free = s.free[:last]
		put(s.at(row), s.initial)
		return row
	}
	s.data = append(s.data, s.initial...)
	s.rows++
	return s.rows - 1
}

func (s *slab) give(row uint32) { s.free = append(s.free, row) }
