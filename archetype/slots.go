package archetype

import (
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/base/inline"
)

// A record is the state of one slot:
//
//	alive     at names a block other than 0
//	reserved  at is reserved
//	free      at is 0, gen is the next to be handed out, and the slot is in Store.free
//	retired   at and gen are 0: the generations are used up
//
// No component has an array in block 0, so a made-up handle that matches a slot
// that is not alive still finds nothing.
type record struct {
	gen uint32
	at  place
}

// A place is a block id above a row number.
type place uint32

const (
	rowBits        = 12
	reserved place = 1
)

func (p place) block() uint32 { return uint32(p >> rowBits) }
func (p place) row() uintptr  { return uintptr(p & (1<<rowBits - 1)) }

// current reports whether e has the generation of its slot, as it does if it is alive, if it is
// reserved, or if it was made up to match a free slot.
func (s *Store) current(e Entity) bool {
	return uint(e.slot) < uint(len(s.records)) && s.records[e.slot].gen == e.gen
}

// find returns e's record if e is alive, and nil otherwise.
func (s *Store) find(e Entity) *record {
	if uint(e.slot) < uint(len(s.records)) {
		if r := &s.records[e.slot]; r.gen == e.gen && r.at > reserved {
			return r
		}
	}
	return nil
}

// Alive reports whether e has been spawned and not despawned.
func (s *Store) Alive(e Entity) bool { return s.find(e) != nil }

// InSlot returns the entity that lives in slot, or the zero Entity.
func (s *Store) InSlot(slot uint32) Entity {
	if uint(slot) < uint(len(s.records)) && s.records[slot].at > reserved {
		return Entity{slot, s.records[slot].gen}
	}
	return Entity{}
}

// TableOf returns e's table, or nil if e is not alive.
func (s *Store) TableOf(e Entity) *Table {
	if r := s.find(e); r != nil {
		return s.blocks[r.at.block()].table
	}
	return nil
}

// Reserve returns a new handle, which is not alive until [Store.Spawn] gets it.
func (s *Store) Reserve() Entity {
	s.Grow(1)
	s.pending++
	return s.take(reserved)
}

// Reserved reports whether e came from [Store.Reserve] and is still waiting.
func (s *Store) Reserved(e Entity) bool {
	return uint(e.slot) < uint(len(s.records)) && s.records[e.slot] == record{e.gen, reserved}
}

// Cancel gives up e if it is reserved. The handle will never be alive.
func (s *Store) Cancel(e Entity) {
	if s.Reserved(e) {
		s.pending--
		s.discard(&s.records[e.slot], e.slot)
	}
}

// CancelAll gives up every reserved handle.
func (s *Store) CancelAll() {
	for slot := len(s.records) - 1; s.pending > 0; slot-- {
		s.Cancel(Entity{uint32(slot), s.records[slot].gen})
	}
}

// Grow makes room for n more handles. It panics if that passes [MaxEntities].
func (s *Store) Grow(n int) {
	if n-len(s.free) > cap(s.records)-len(s.records) {
		s.growRecords(n - len(s.free))
	}
}

// growRecords grows by half, which keeps the slack under four bytes an entity.
func (s *Store) growRecords(more int) {
	have := len(s.records) - 1
	if more > MaxEntities-have {
		panic(fmt.Errorf("archetype: %d more entities would pass the limit of %d in one world", more, MaxEntities))
	}
	more = min(max(more, have/2, 64), MaxEntities-have)
	s.records = append(make([]record, 0, len(s.records)+more), s.records...)
}

// take hands out a slot, for which Grow has made room.
func (s *Store) take(at place) Entity {
	return inline.Call(func() Entity {
		if n := len(s.free) - 1; n >= 0 {
			slot := s.free[n]
			s.free = s.free[:n]
			r := &s.records[slot]
			r.at = at
			return Entity{slot, r.gen}
		}
		n := len(s.records)
		s.records = s.records[:n+1]
		s.records[n] = record{1, at}
		return Entity{uint32(n), 1}
	})
}

// takeAll is take for each of dst, at successive places.
func (s *Store) takeAll(dst []Entity, at place) {
	reused := min(len(dst), len(s.free))
	stack, records := s.free[len(s.free)-reused:], s.records
	for i := range dst[:reused] {
		slot := stack[len(stack)-1-i]
		r := &records[slot]
		r.at = at + place(i)
		dst[i] = Entity{slot, r.gen}
	}
	s.free = s.free[:len(s.free)-reused]

	dst, at = dst[reused:], at+place(reused)
	first := len(records)
	s.records = records[:first+len(dst)]
	fresh := s.records[first:][:len(dst)]
	for i := range dst {
		fresh[i] = record{1, at + place(i)}
		dst[i] = Entity{uint32(first + i), 1}
	}
}

// discard ends a slot's generation, and frees the slot unless that was its last.
func (s *Store) discard(r *record, slot uint32) {
	r.gen, r.at = r.gen+1, 0
	if r.gen != 0 {
		s.free = append(s.free, slot)
	}
}

// discardAll is discard for each of entities from the last to the first, so that
// their slots are taken again in the order they had.
func (s *Store) discardAll(entities []Entity) {
	n := len(s.free)
	free, records := slices.Grow(s.free, len(entities))[:n+len(entities)], s.records
	for i := len(entities) - 1; i >= 0; i-- {
		e := entities[i]
		records[e.slot] = record{gen: e.gen + 1}
		free[n] = e.slot
		if e.gen+1 != 0 {
			n++
		}
	}
	s.free = free[:n]
}
