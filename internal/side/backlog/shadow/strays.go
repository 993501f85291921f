package shadow

import (
	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/arena"
	"github.com/colonnade-ecs/colonnade/internal/base/paged"
)

// strays holds the reported values of entities that have left their rows. There
// is at most one for a slot, since removals are reported before additions.
type strays struct {
	typ      *column.Type
	entities []archetype.Entity
	values   *arena.Queue
	index    paged.Array[int32] // by slot: one more than the position in entities
	// forced holds changes that a checkpoint owes though the two values now look
	// the same: they differed only in what is not saved.
	forced map[archetype.Entity]bool
}

func newStrays(t *column.Type) strays { return strays{typ: t, values: arena.NewQueue(t)} }

func (s *strays) put(e archetype.Entity, value column.Pointer) {
	if i := s.index.Get(e.Slot()); i != 0 {
		s.remove(s.entities[i-1]) // only a made-up checkpoint names a slot twice
	}
	s.entities = append(s.entities, e)
	s.values.Push(value)
	*s.index.At(e.Slot()) = int32(len(s.entities))
}

func (s *strays) force(e archetype.Entity) {
	if s.forced == nil {
		s.forced = map[archetype.Entity]bool{}
	}
	s.forced[e] = true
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
	if len(s.forced) > 0 {
		delete(s.forced, e)
	}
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
	}
	s.entities = s.entities[:0]
	s.values.Reset()
	clear(s.forced)
}
