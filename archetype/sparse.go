package archetype

// A store may have far more empty tables than entities, so an Image has a sparse
// form, in which an empty table is only its mask in a copy of the history. The
// methods here serve both forms.

import (
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
)

// ViewOccupied is [Store.View], but lists in dst.Tables only the tables that have
// rows. The image still holds the others, for [Image.AllTables] and for a store that
// takes it over, at a few bytes each.
func (s *Store) ViewOccupied(dst *Image) {
	dst.records, dst.Free, dst.Tables = s.records, s.free, dst.Tables[:0]
	dst.Toggled = dst.census.take(dst.Toggled[:0], s, nil)
	for t := range s.Occupied() {
		dst.addTable(t)
	}
	dst.sparse, dst.history, dst.numbers = true, s.ranks.history, nil
	union, start := dst.union[:0], uint32(0)
	for _, end := range s.ranks.ends {
		for i, word := range s.ranks.words[start:end] {
			if i == len(union) {
				union = append(union, 0)
			}
			union[i] |= word
		}
		start = end
	}
	dst.union = union
}

// NumTables returns the number of tables, empty ones too.
func (m *Image) NumTables() int {
	if m.sparse {
		return m.history.len()
	}
	return len(m.Tables)
}

// AllTables yields the tables in order, empty ones too. One that is not in
// m.Tables has its components in ascending order, and lasts for its turn of the loop.
func (m *Image) AllTables() iter.Seq[*TableImage] {
	return func(yield func(*TableImage) bool) {
		var empty TableImage
		var words []uint64
		listed := m.Tables
		for rank := range m.NumTables() {
			t := &empty
			if !m.sparse || len(listed) > 0 && listed[0].rank == rank {
				t, listed = &listed[0], listed[1:]
			} else {
				words, empty.Components = m.maskOf(words[:0], rank, nil), empty.Components[:0]
				for n := range bitsOf(words) {
					empty.Components = append(empty.Components, n)
				}
			}
			if !yield(t) {
				return
			}
		}
	}
}

// Expand adds to m.Tables the empty tables that [Store.ViewOccupied] left out.
func (m *Image) Expand() {
	all := make([]TableImage, 0, m.NumTables())
	for t := range m.AllTables() {
		all = append(all, TableImage{Components: slices.Clone(t.Components), Runs: t.Runs, Rows: t.Rows})
	}
	m.Tables, m.sparse = all, false
}

// Numbers yields, at least once, each component that an entity or any table has, even an empty one.
func (m *Image) Numbers() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, h := range m.Toggled {
			if !yield(h.Component) {
				return
			}
		}
		if m.sparse {
			bitsOf(m.union)(func(id int) bool { return yield(m.number(id)) })
			return
		}
		for i := range m.Tables {
			for _, n := range m.Tables[i].Components {
				if !yield(n) {
					return
				}
			}
		}
	}
}

// Renumber gives component n the number to[n], and sorts each table's components, and Toggled.
// No two that tables have may get the same number.
func (m *Image) Renumber(to []int) {
	if m.sparse {
		numbers := make([]int, 64*len(m.union))
		for id := range bitsOf(m.union) {
			numbers[id] = to[m.number(id)]
		}
		m.numbers = numbers
	}
	for i := range m.Toggled {
		m.Toggled[i].Component = to[m.Toggled[i].Component]
	}
	slices.SortFunc(m.Toggled, func(a, b Holders) int { return a.Component - b.Component })
	var was []int
	var arrays []column.Pointer
	for _, t := range m.Tables {
		for i, n := range t.Components {
			t.Components[i] = to[n]
		}
		was = append(was[:0], t.Components...)
		slices.Sort(t.Components)
		for _, run := range t.Runs {
			arrays = append(arrays[:0], run.Arrays...)
			for i, n := range was {
				at, _ := slices.BinarySearch(t.Components, n)
				run.Arrays[at] = arrays[i]
			}
		}
	}
}

// number returns the number that stands for an id of the history.
func (m *Image) number(id int) int {
	if m.numbers == nil {
		return id
	}
	return m.numbers[id]
}

// numbersAreIDs reports whether ids takes each component of the history back to its own id.
func (m *Image) numbersAreIDs(ids []int) bool {
	for id := range bitsOf(m.union) {
		if ids[m.number(id)] != id {
			return false
		}
	}
	return true
}

// maskOf sets in dst, which is empty, a bit for each component of the table at
// rank: ids[n] for the one numbered n, or just n if ids is nil.
func (m *Image) maskOf(dst []uint64, rank int, ids []int) []uint64 {
	if !m.sparse {
		return wordsOf(dst, m.Tables[rank].Components, ids)
	}
	for id := range bitsOf(m.history.at(rank)) {
		bit := m.number(id)
		if ids != nil {
			bit = ids[bit]
		}
		dst = withBit(dst, bit)
	}
	return dst
}
