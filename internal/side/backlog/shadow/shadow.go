// Package shadow finds what has changed in one component by comparing it with a
// private copy. Go cannot see a write through a pointer, so comparing is the
// only exact way, and it costs writers nothing.
//
// The copy mirrors the store block by block, so an untouched block takes one
// memory comparison. When rows move, the values last reported for them go into
// a side list, the strays, and leave holes in the mirror. What has been reported
// is thus always "the mirror less its holes, plus the strays", and a walk can
// stop anywhere.
//
// A toggled component has no array in a block to mirror, so all of its reported values
// are strays for good: see toggled.go.
//
// Values with slices, maps, marshalers or unsaved fields are copied deeply and compared
// by content, one by one. A shallow copy would share memory with the store until an
// append or a load parted the two, and so make a report depend on capacities.
package shadow

import (
	"cmp"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
)

// run is the number of rows compared at once in a block that differs.
const run = 32

// A Shadow remembers the value last reported for each entity.
type Shadow struct {
	store     *archetype.Store
	component *archetype.Component
	typ       *column.Type
	deep      *codec.Watcher // nil for plain data
	filter    *archetype.Filter

	mirrors []mirror // by block id
	strays  strays
	aligned uint64 // one more than the store's version when mirrors were last aligned
	doubt   bool   // some strays were lost before that, and may have the component again
	walks   uint64

	old  column.Pointer     // the previous value of the change being reported
	owed []archetype.Entity // Install's scratch
}

// A Mark that is not 0 makes an installed change stay owed even if its two values are,
// or become, the same. Its meaning is the installer's.
type Mark uint8

// New returns a shadow of c to which everything is new. deep is nil for plain data.
func New(s *archetype.Store, c *archetype.Component, deep *codec.Watcher) *Shadow {
	return &Shadow{store: s, component: c, typ: c.Type(), deep: deep, filter: access.FilterOf(s, c), strays: newStrays(c.Type()), old: c.Type().New(1, 0)}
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
func (s *Shadow) Pending(visit Visit) { s.walk(false, visit) }

// MarkOf returns the mark with which e's pending change was installed, or 0.
func (s *Shadow) MarkOf(e archetype.Entity) Mark { return s.strays.marks[e] }

// Same reports whether two values are the same to the tracker.
func (s *Shadow) Same(a, b column.Pointer) bool { return s.equal(a, b, 1) }

// Install makes the store's present values the reported ones, except for the
// given entities. oldOf is called for each in turn, and returns its old value, whose
// slices and maps the shadow takes over, or nil if it is still to be added.
// It is the inverse of Pending, for a store whose contents were replaced.
func (s *Shadow) Install(entities []archetype.Entity, oldOf func(i int) (column.Pointer, Mark)) {
	s.walks++
	s.strays.reset()
	for i := range s.mirrors {
		s.mirrors[i].empty(s.typ)
	}
	s.aligned = 0
	s.align()
	s.owed = append(s.owed[:0], entities...)
	for i, e := range entities {
		if old, mark := oldOf(i); old != nil {
			s.strays.put(e, old)
			if s.strays.file(e, s.lacks(e)); mark != 0 {
				s.strays.mark(e, mark)
			}
		}
	}
	if slices.SortFunc(s.owed, bySlot); s.component.Toggled() {
		s.installToggled()
		return
	}
	for _, b := range s.filter.Blocks() {
		m := &s.mirrors[b.ID()]
		s.remember(m.values, s.component.In(b), copy(m.entities, b.Entities()))
		m.holes = len(s.owed) > 0
		for row := 0; m.holes && row < len(m.entities); row++ {
			if _, owed := slices.BinarySearchFunc(s.owed, m.entities[row], bySlot); owed {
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
	if s.component.Toggled() {
		s.walkToggled(report, visit)
		return
	}
	for _, b := range s.filter.Blocks() {
		m, values := &s.mirrors[b.ID()], s.component.In(b)
		if !m.holes && s.deep == nil && s.typ.Equal(m.values, values, b.Len()) {
			continue
		}
		for from := 0; from < b.Len(); from += run {
			to := min(from+run, b.Len())
			if (!m.holes || slices.Equal(m.entities[from:to], b.Entities()[from:to])) &&
				s.equal(s.typ.At(m.values, from), s.typ.At(values, from), to-from) {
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

// lacks reports whether e is dead or without the component.
func (s *Shadow) lacks(e archetype.Entity) bool { return s.Present(e) == nil }

func (s *Shadow) walkRemoved(report bool, visit Visit) bool {
	for e, ok := s.strays.nextLost(0); ok; e, ok = s.strays.nextLost(uint(e.Slot()) + 1) {
		if s.doubt && !s.lacks(e) {
			s.strays.file(e, false) // it has regained the component
			continue
		}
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

// equal reports whether the n values at a and at b are the same to the tracker.
func (s *Shadow) equal(a, b column.Pointer, n int) bool {
	if s.deep != nil {
		return s.deep.Equal(codec.At(a), codec.At(b), n)
	}
	return s.typ.Equal(a, b, n)
}

// remember copies n of the store's values to a mirror.
func (s *Shadow) remember(dst, src column.Pointer, n int) {
	s.typ.Copy(dst, src, n)
	for i := 0; s.deep != nil && i < n; i++ {
		s.deep.Detach(codec.At(s.typ.At(dst, i)), codec.At(s.typ.At(src, i)))
	}
}

func (s *Shadow) walkRow(m *mirror, row int, e archetype.Entity, now column.Pointer, report bool, visit Visit) bool {
	mirrored := s.typ.At(m.values, row)
	old, hole := mirrored, m.entities[row] != e
	if hole {
		old = s.strays.get(e)
	}
	// This is equal and remember, written out: a call for each row would slow plain data.
	same := old != nil && (s.deep == nil && s.typ.Equal(old, now, 1) || s.deep != nil && s.Same(old, now)) && (!hole || s.MarkOf(e) == 0)
	if report && (hole || !same) {
		old = s.keep(old)
		if hole {
			s.strays.remove(e)
		}
		m.entities[row] = e
		if s.typ.Copy(mirrored, now, 1); s.deep != nil {
			s.deep.Detach(codec.At(mirrored), codec.At(now))
		}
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
