package shadow

// The values of a toggled component are scattered over the rows, so a mirror of each block
// would be mostly holes. Its shadow keeps every reported value among the strays instead,
// where memory follows use, and compares them one by one.

import (
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
)

// holders yields each entity that has the component with its value, in iteration order.
func (s *Shadow) holders() iter.Seq2[archetype.Entity, column.Pointer] {
	return func(yield func(archetype.Entity, column.Pointer) bool) {
		for c := range access.Chunks(s.filter) {
			values := c.First(s.component, uintptr(s.typ.Size()))
			for row, e := range c.Entities() {
				if !yield(e, s.typ.At(values, row)) {
					return
				}
			}
		}
	}
}

// adopt makes now the reported value of e, which has none.
func (s *Shadow) adopt(e archetype.Entity, now column.Pointer) {
	s.strays.put(e, now)
	s.strays.file(e, false)
	s.remember(s.strays.get(e), now, 1)
}

// walkToggled visits the additions and changes.
func (s *Shadow) walkToggled(report bool, visit Visit) {
	for e, now := range s.holders() {
		old := s.strays.get(e)
		if old != nil && s.Same(old, now) && s.MarkOf(e) == 0 {
			continue
		}
		if reported := old; report && old == nil {
			s.adopt(e, now)
		} else if report {
			old = s.keep(old)
			s.remember(reported, now, 1)
			delete(s.strays.marks, e)
		}
		if !visit(e, old, now) {
			return
		}
	}
}

// installToggled makes the present values the reported ones, except for those that are owed.
func (s *Shadow) installToggled() {
	for e, now := range s.holders() {
		if _, owed := slices.BinarySearchFunc(s.owed, e, bySlot); !owed {
			s.adopt(e, now)
		}
	}
}
