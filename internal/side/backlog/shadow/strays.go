package shadow

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/arena"
	"github.com/colonnade-ecs/colonnade/internal/base/paged"
)

// strays holds the reported values of entities that have left their rows. There
// is at most one for a slot, since removals are reported before additions.
//
// A stray has either lost the component, or only moved. The lost ones are kept as
// a set of slots, which is the order of reporting, so that a reader who takes a
// few at a time does not pay each time for all that are left.
type strays struct {
	typ      *column.Type
	entities []archetype.Entity
	values   *arena.Queue
	index    paged.Array[int32] // by slot: one more than the position in entities

	lost      bitset.BitSet
	lostCount int
	lowest    uint               // no slot below it is lost
	moved     []archetype.Entity // the others, and some that have since been reported

	marks map[archetype.Entity]Mark
}

func newStrays(t *column.Type) strays { return strays{typ: t, values: arena.NewQueue(t)} }

// put adds e, which the caller must then pass to file.
func (s *strays) put(e archetype.Entity, value column.Pointer) {
	if i := s.index.Get(e.Slot()); i != 0 {
		s.remove(s.entities[i-1]) // only a made-up checkpoint names a slot twice
	}
	s.entities = append(s.entities, e)
	s.values.Push(value)
	*s.index.At(e.Slot()) = int32(len(s.entities))
}

// file notes whether the stray e, which is not among the moved, has lost the component.
func (s *strays) file(e archetype.Entity, lost bool) {
	if s.unlose(e.Slot()); !lost {
		s.moved = append(s.moved, e)
		return
	}
	slot := uint(e.Slot())
	if s.lostCount == 0 || slot < s.lowest {
		s.lowest = slot
	}
	s.lost.Set(slot)
	s.lostCount++
}

func (s *strays) unlose(slot uint32) {
	if s.lost.Test(uint(slot)) {
		s.lost.Clear(uint(slot))
		s.lostCount--
	}
}

// nextLost returns the lost entity with the lowest slot from the given one up.
func (s *strays) nextLost(from uint) (archetype.Entity, bool) {
	if s.lostCount == 0 {
		return archetype.Entity{}, false
	}
	slot, ok := s.lost.NextSet(max(from, s.lowest))
	if !ok {
		return archetype.Entity{}, false
	}
	if from <= s.lowest {
		s.lowest = slot
	}
	return s.entities[s.index.Get(uint32(slot))-1], true
}

func (s *strays) mark(e archetype.Entity, m Mark) {
	if s.marks == nil {
		s.marks = map[archetype.Entity]Mark{}
	}
	s.marks[e] = m
}

// get returns e's value, or nil.
func (s *strays) get(e archetype.Entity) column.Pointer {
	if i := int(s.index.Get(e.Slot())) - 1; i >= 0 && s.entities[i] == e {
		return s.values.At(i)
	}
	return nil
}

func (s *strays) remove(e archetype.Entity) {
	value := s.get(e)
	if value == nil {
		return
	}
	if len(s.marks) > 0 {
		delete(s.marks, e)
	}
	s.unlose(e.Slot())
	position, last := s.index.Get(e.Slot()), len(s.entities)-1
	s.entities[position-1] = s.entities[last]
	s.typ.Copy(value, s.values.At(last), 1)
	*s.index.At(s.entities[last].Slot()) = position
	*s.index.At(e.Slot()) = 0
	s.entities = s.entities[:last]
	s.values.PopBack()
}

func (s *strays) reset() {
	for _, e := range s.entities {
		*s.index.At(e.Slot()) = 0
		s.unlose(e.Slot())
	}
	s.entities, s.moved = s.entities[:0], s.moved[:0]
	s.values.Reset()
	clear(s.marks)
}
