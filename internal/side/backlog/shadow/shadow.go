// Package shadow finds what has changed in one component by comparing it with a
// private copy. Go cannot see a write through a pointer, so comparing is the
// only exact way, and it costs writers nothing.
//
// The copy mirrors the store block by block, so an untouched block takes one
// memory comparison. When rows move, the values last reported for them go into
// a side list, the strays, and leave holes in the mirror. What has been reported
// is thus always "the mirror less its holes, plus the strays", and a walk can
// stop anywhere.
package shadow

import (
	"cmp"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/mask"
)

// run is the number of rows compared at once in a block that differs.
const run = 32

// A Shadow remembers the value last reported for each entity.
type Shadow struct {
	store     *archetype.Store
	component *archetype.Component
	typ       *column.Type
	filter    *archetype.Filter

	mirrors []mirror // by block id
	strays  strays
	aligned uint64 // one more than the store's version when mirrors were last aligned
	walks   uint64

	old     column.Pointer // the previous value of the change being reported
	removed []archetype.Entity
	spare   []archetype.Entity // what Pending uses for removed
}

// New returns a shadow of c to which everything is new.
func New(s *archetype.Store, c *archetype.Component) *Shadow {
	filter := s.NewFilter(func(m mask.Mask) bool { return m.Has(c.ID()) })
	return &Shadow{store: s, component: c, typ: c.Type(), filter: filter, strays: newStrays(c.Type()), old: c.Type().New(1, 0)}
}

// Filter returns the filter through which the shadow reads.
func (s *Shadow) Filter() *archetype.Filter { return s.filter }

// Present returns the address of the value that e has in the store, or nil.
func (s *Shadow) Present(e archetype.Entity) column.Pointer { return s.store.Value(s.component, e) }

// A Visit gets one change, and returns whether to go on. old is nil for an
// addition and now is nil for a removal. It must not go on once the store's
// version has changed.
type Visit func(e archetype.Entity, old, now column.Pointer) bool

// Changes visits removals by slot, then additions and changes in iteration
// order. A change counts as reported from the moment that it is visited.
func (s *Shadow) Changes(visit Visit) {
	s.walks++
	walk := s.walks
	defer s.typ.Release(s.old, 1)
	s.walk(true, func(e archetype.Entity, old, now column.Pointer) bool {
		// A nested walk has taken over whatever this one had left.
		return visit(e, old, now) && s.walks == walk
	})
}

// Pending visits what Changes would, and leaves it unreported. It may be called
// from a visit of Changes, and does not disturb that walk.
func (s *Shadow) Pending(visit Visit) {
	s.removed, s.spare = s.spare, s.removed
	s.walk(false, visit)
	s.removed, s.spare = s.spare, s.removed
}

// Install makes the store's present values the reported ones, except for the
// given entities. oldOf is called for each in turn, and returns its old value or
// nil if it is still to be added.
// It is the inverse of Pending, for a store whose contents were replaced.
func (s *Shadow) Install(entities []archetype.Entity, oldOf func(i int) column.Pointer) {
	s.walks++
	s.strays.reset()
	for i := range s.mirrors {
		s.mirrors[i].empty(s.typ)
	}
	s.aligned = 0
	s.align()
	s.removed = append(s.removed[:0], entities...)
	for i, e := range entities {
		if old := oldOf(i); old != nil {
			s.strays.put(e, old)
			if now := s.Present(e); now != nil && s.typ.Equal(old, now, 1) {
				s.strays.force(e)
			}
		}
	}
	slices.SortFunc(s.removed, bySlot)
	for _, b := range s.filter.Blocks() {
		m := &s.mirrors[b.ID()]
		s.typ.Copy(m.values, s.component.In(b), copy(m.entities, b.Entities()))
		m.holes = len(s.removed) > 0
		for row := 0; m.holes && row < len(m.entities); row++ {
			if _, owed := slices.BinarySearchFunc(s.removed, m.entities[row], bySlot); owed {
				m.punch(s.typ, row)
			}
		}
	}
}

// Forget makes everything new again.
func (s *Shadow) Forget() {
	s.walks++
	s.strays.reset()
	s.mirrors, s.aligned = nil, 0
}

func bySlot(a, b archetype.Entity) int {
	return cmp.Or(cmp.Compare(a.Slot(), b.Slot()), cmp.Compare(a.Bits(), b.Bits()))
}

func (s *Shadow) walk(report bool, visit Visit) {
	s.align()
	if !s.walkRemoved(report, visit) {
		return
	}
	for _, b := range s.filter.Blocks() {
		m, values := &s.mirrors[b.ID()], s.component.In(b)
		if !m.holes && s.typ.Equal(m.values, values, b.Len()) {
			continue
		}
		for from := 0; from < b.Len(); from += run {
			to := min(from+run, b.Len())
			if (!m.holes || slices.Equal(m.entities[from:to], b.Entities()[from:to])) &&
				s.typ.Equal(s.typ.At(m.values, from), s.typ.At(values, from), to-from) {
				continue
			}
			for row := from; row < to; row++ {
				if !s.walkRow(m, row, b.Entities()[row], s.typ.At(values, row), report, visit) {
					return
				}
			}
		}
		m.holes = m.holes && !report
	}
}

func (s *Shadow) walkRemoved(report bool, visit Visit) bool {
	s.removed = s.removed[:0]
	for _, e := range s.strays.entities {
		if t := s.store.TableOf(e); t == nil || !t.Mask().Has(s.component.ID()) {
			s.removed = append(s.removed, e)
		}
	}
	slices.SortFunc(s.removed, bySlot)
	for _, e := range s.removed {
		old := s.strays.get(e)
		if report {
			old = s.keep(old)
			s.strays.remove(e)
		}
		if !visit(e, old, nil) {
			return false
		}
	}
	return true
}

func (s *Shadow) walkRow(m *mirror, row int, e archetype.Entity, now column.Pointer, report bool, visit Visit) bool {
	mirrored := s.typ.At(m.values, row)
	old, hole := mirrored, m.entities[row] != e
	if hole {
		old = s.strays.get(e)
	}
	same := old != nil && s.typ.Equal(old, now, 1) && (!hole || !s.strays.forced[e])
	if report && (hole || !same) {
		old = s.keep(old)
		if hole {
			s.strays.remove(e)
		}
		m.entities[row] = e
		s.typ.Copy(mirrored, now, 1)
	}
	return same || visit(e, old, now)
}

// keep copies a value that is about to be overwritten, if there is one.
func (s *Shadow) keep(value column.Pointer) column.Pointer {
	if value == nil {
		return nil
	}
	s.typ.Copy(s.old, value, 1)
	return s.old
}
