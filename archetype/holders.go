package archetype

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
)

// Holders is the entities that have one toggled component, with a copy of their values.
// It names them by slot, so it stays true while rows move.
type Holders struct {
	Component int // numbered as in a [TableImage]
	Slots     []uint32
	Values    column.Pointer // an array with one for each of Slots
}

// A census makes Holders, in memory that it reuses.
type census struct {
	lists []holderList // by Component.number
}

type holderList struct {
	Holders
	typ      *column.Type // of Values
	capacity int
	wanted   int
}

// release empties the lists, so that they keep nothing alive.
func (n *census) release() {
	for i := range n.lists {
		if l := &n.lists[i]; len(l.Slots) > 0 {
			l.typ.Release(l.Values, len(l.Slots))
			l.Slots = l.Slots[:0]
		}
	}
}

// take appends to dst the holders of each toggled component that has any in the given
// table, or in all if that is nil. They are in iteration order, and valid until release.
func (n *census) take(dst []Holders, s *Store, only *Table) []Holders {
	if n.release(); !s.toggling {
		return dst
	}
	for len(n.lists) < len(s.toggled) {
		n.lists = append(n.lists, holderList{})
	}
	s.eachSheet(only, func(sh *sheet) { n.lists[sh.component.number].wanted += sh.len() })
	for i, c := range s.toggled {
		if l := &n.lists[i]; l.wanted > 0 {
			l.reserve(c)
		}
	}
	s.eachSheet(only, func(sh *sheet) { n.lists[sh.component.number].add(sh) })
	for i := range n.lists {
		if l := &n.lists[i]; len(l.Slots) > 0 {
			dst = append(dst, l.Holders)
		}
	}
	return dst
}

func (s *Store) eachSheet(only *Table, visit func(*sheet)) {
	inTable := func(t *Table) {
		for _, b := range t.blocks {
			for sh := range sheetsOf(b) {
				visit(sh)
			}
		}
	}
	if only != nil {
		inTable(only)
		return
	}
	for t := range s.Occupied() {
		inTable(t)
	}
}

// len returns the number of rows that have the component.
func (sh *sheet) len() (rows int) {
	for _, strip := range sh.strips {
		rows += int(strip.len)
	}
	return rows
}

func (l *holderList) reserve(c *Component) {
	if l.typ != c.typ || l.capacity < l.wanted {
		l.typ, l.capacity = c.typ, l.wanted+l.wanted/8
		l.Values = c.typ.New(l.capacity, 0)
	}
	l.Component, l.Slots, l.wanted = c.id, slices.Grow(l.Slots, l.capacity), 0
}

func (l *holderList) add(sh *sheet) {
	entities, size := sh.block.Entities(), uintptr(l.typ.Size())
	for row := range bitsOf(sh.bits) {
		if size != 0 {
			l.typ.Copy(l.typ.At(l.Values, len(l.Slots)), sh.at(uintptr(row), size), 1)
		}
		l.Slots = append(l.Slots, entities[row].slot)
	}
}

// handOut gives each of the holders, which are alive, its value of c. That need not be
// toggled: a checkpoint may come from a program in which it was.
func (s *Store) handOut(h Holders, c *Component) {
	if c.toggled {
		for i, slot := range h.Slots {
			s.putCopy(c, s.records[slot].at, c.typ.At(h.Values, i))
		}
		return
	}
	b := NewBundle(Field{Component: c})
	for i, slot := range h.Slots {
		s.Insert(s.InSlot(slot), b, c.typ.At(h.Values, i))
	}
}

// withoutToggled clears the ids of toggled components in the words of a mask.
func (s *Store) withoutToggled(words []uint64) []uint64 {
	for i := range min(len(words), len(s.toggledIDs)) {
		words[i] &^= s.toggledIDs[i]
	}
	for len(words) > 0 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	return words
}
