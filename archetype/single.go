package archetype

// The rare cases here (a new edge, a full block, more slots) are left to calls of
// their own, so that the common one runs straight through in registers.

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/inline"
)

// Spawn makes an entity with b's components, copied from the struct at value.
// It uses the handle e, which must be reserved, or a new one if e is zero.
func (s *Store) Spawn(e Entity, b *Bundle, value column.Pointer) Entity {
	way := b.spawn
	if way == nil || !way.to.tail.open() || len(s.free) == 0 && len(s.records) == cap(s.records) || e != (Entity{}) {
		return s.spawnSlowly(e, b, value)
	}
	dst := way.to.tail
	e = s.take(dst.place(dst.len))
	s.arrive(e, way, dst, value)
	return e
}

func (s *Store) spawnSlowly(e Entity, b *Bundle, value column.Pointer) Entity {
	if e == (Entity{}) {
		s.Grow(1)
	} else if !s.Reserved(e) {
		panic(fmt.Errorf("archetype: Spawn with handle %v, which is not reserved", e))
	}
	way := s.spawning(b)
	dst := way.to.tail
	if !dst.open() {
		dst = s.room(way.to, 1)
	}
	if e == (Entity{}) {
		e = s.take(dst.place(dst.len))
	} else {
		s.records[e.slot].at = dst.place(dst.len)
		s.pending--
	}
	s.arrive(e, way, dst, value)
	return e
}

// arrive gives a new entity the next row of dst, which its record already names.
func (s *Store) arrive(e Entity, way *edge, dst *Block, value column.Pointer) {
	inline.Do(func() {
		row := int(dst.len)
		dst.len++
		s.live++
		s.version++
		*dst.entity(uintptr(row)) = e
		way.write.Scatter(dst.row(row), value)
	})
}

// Despawn destroys e, and reports whether it was alive.
func (s *Store) Despawn(e Entity) bool {
	r := s.find(e)
	if r == nil {
		return false
	}
	at := r.at
	s.discard(r, e.slot)
	s.live--
	src := s.blocks[at.block()]
	last, end := s.leave(src, at)
	src.table.drop.Drop(src.arrays.Row(at.row()), last.arrays.Row(end))
	if end == 0 {
		s.emptied(last.table)
	}
	return true
}

// Insert gives e b's components, copied from the struct at value, which must lie
// outside the store. It returns the table that e was in, or nil if e is not
// alive. If e has them all already, no row moves and the version stays.
func (s *Store) Insert(e Entity, b *Bundle, value column.Pointer) *Table {
	way, block, row := s.move(e, b, &b.add)
	if way == nil {
		return nil
	}
	way.write.Scatter(block.arrays.Row(row), value)
	return way.from
}

// Add is [Store.Insert] for a bundle of one component of the given size, whose
// value the caller must then write at the address returned.
func (s *Store) Add(e Entity, b *Bundle, size uintptr) (before *Table, value column.Pointer) {
	inline.Do(func() {
		if way, block, row := s.move(e, b, &b.add); way != nil {
			before, value = way.from, block.entities // any address serves a tag
			if size != 0 {
				value = column.At(block.arrays[way.first], row, size)
			}
		}
	})
	return
}

// Remove takes b's components from e, and reports whether it had any of them.
func (s *Store) Remove(e Entity, b *Bundle) bool {
	return inline.Call(func() bool {
		way, _, _ := s.move(e, b, &b.remove)
		return way != nil && way.to != way.from
	})
}

// move takes e along one of b's edges, and returns that and e's row, or nil if e
// is not alive. Values that the edge adds are left unwritten.
func (s *Store) move(e Entity, b *Bundle, es *edges) (*edge, *Block, uintptr) {
	r := s.find(e)
	if r == nil {
		return nil, nil, 0
	}
	at := r.at
	src, way := s.blocks[at.block()], es.recent
	if way == nil || way.from != src.table {
		return s.reroute(e, b, es, src.table)
	}
	if way.to == way.from {
		return way, src, at.row()
	}
	dst := way.to.tail
	if !dst.open() {
		dst = s.room(way.to, 1)
	}
	row := uintptr(dst.len)
	r.at = dst.place(dst.len)
	dst.len++
	*dst.entity(row) = e
	last, end := s.leave(src, at)
	way.move.Move(dst.arrays.Row(row), src.arrays.Row(at.row()), last.arrays.Row(end))
	if end == 0 {
		s.emptied(last.table)
	}
	return way, dst, row
}

func (s *Store) reroute(e Entity, b *Bundle, es *edges, from *Table) (*edge, *Block, uintptr) {
	s.route(from, b, es)
	return s.move(e, b, es)
}

// leave shortens src's table by a row, and puts that row's entity at the given
// place. It returns the row, whose values the caller must move likewise.
func (s *Store) leave(src *Block, at place) (last *Block, end uintptr) {
	inline.Do(func() {
		last = src.table.tail
		last.len--
		end = uintptr(uint32(last.len))
		s.version++
		if last.place(int32(end)) != at {
			moved := *last.entity(end)
			*src.entity(at.row()) = moved
			s.records[moved.slot].at = at
		}
	})
	return
}
