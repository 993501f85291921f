package archetype

// The rare cases here (a new route, a full block, more slots) are left to calls of
// their own, so that the common one runs straight through in registers.

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
)

// Spawn makes an entity with b's components, copied from the struct at value.
// It uses the handle e, which must be reserved, or a new one if e is zero.
func (s *Store) Spawn(e Entity, b *Bundle, value column.Pointer) Entity {
	rt := b.spawn
	if rt == nil || b.toggles != nil || !rt.to.tail.open() || len(s.free) == 0 && len(s.records) == cap(s.records) || e != (Entity{}) {
		return s.spawnSlowly(e, b, value)
	}
	dst := rt.to.tail
	e = s.take(dst.place(dst.len))
	s.arrive(e, rt, dst, value)
	return e
}

func (s *Store) spawnSlowly(e Entity, b *Bundle, value column.Pointer) Entity {
	if e == (Entity{}) {
		s.Grow(1)
	} else if !s.Reserved(e) {
		panic(fmt.Errorf("archetype: Spawn with handle %v, which is not reserved", e))
	}
	rt := s.spawning(b)
	dst := rt.to.tail
	if !dst.open() {
		dst = s.room(rt.to, 1)
	}
	if e == (Entity{}) {
		e = s.take(dst.place(dst.len))
	} else {
		s.records[e.slot].at = dst.place(dst.len)
		s.pending--
	}
	if s.arrive(e, rt, dst, value); b.toggles != nil {
		s.writeToggles(e, b.toggles, value)
	}
	return e
}

// arrive gives a new entity the next row of dst, which its record already names.
func (s *Store) arrive(e Entity, rt *route, dst *Block, value column.Pointer) {
	inline.Do(func() {
		row := int(dst.len)
		dst.len++
		s.live++
		s.version++
		*dst.entity(uintptr(row)) = e
		rt.write.Scatter(dst.row(row), value)
	})
}

// Despawn destroys e, and reports whether it was alive.
func (s *Store) Despawn(e Entity) bool {
	if s.toggling {
		s.discardToggles(e)
	}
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
	if b.toggles != nil {
		return s.insertWithToggles(e, b, value)
	}
	rt, block, row := s.move(e, b, &b.add)
	if rt == nil {
		return nil
	}
	rt.write.Scatter(block.arrays.Row(row), value)
	return rt.from
}

// Add is [Store.Insert] for a bundle of one component of the given size, whose
// value the caller must then write at the address returned.
func (s *Store) Add(e Entity, b *Bundle, size uintptr) (before *Table, value column.Pointer) {
	inline.Do(func() {
		if b.toggles != nil {
			before, value = s.TableOf(e), s.AddToggled(e, b.toggles.only, size)
		} else if rt, block, row := s.move(e, b, &b.add); rt != nil {
			before, value = rt.from, block.entities // any address serves a tag
			if size != 0 {
				value = column.At(block.arrays[rt.first], row, size)
			}
		}
	})
	return
}

// Remove takes b's components from e, and reports whether it had any of them.
func (s *Store) Remove(e Entity, b *Bundle) bool {
	return inline.Call(func() bool {
		if b.toggles != nil {
			if b.toggles.only != nil {
				return s.RemoveToggled(e, b.toggles.only)
			}
			return s.removeWithToggles(e, b)
		}
		rt, _, _ := s.move(e, b, &b.remove)
		return rt != nil && rt.to != rt.from
	})
}

// move takes e along one of b's routes, and returns that and e's row, or nil if e
// is not alive. Values that the route adds are left unwritten.
func (s *Store) move(e Entity, b *Bundle, rs *routes) (*route, *Block, uintptr) {
	r := s.find(e)
	if r == nil {
		return nil, nil, 0
	}
	at := r.at
	src, rt := s.blocks[at.block()], rs.recent
	if rt == nil || rt.from != src.table {
		return s.reroute(e, b, rs, src.table)
	}
	if rt.to == rt.from {
		return rt, src, at.row()
	}
	dst := rt.to.tail
	if !dst.open() || s.toggling {
		dst = s.makeWay(rt.to, at)
	}
	row := uintptr(dst.len)
	r.at = dst.place(dst.len)
	dst.len++
	*dst.entity(row) = e
	last, end := s.leave(src, at)
	rt.move.Move(dst.arrays.Row(row), src.arrays.Row(at.row()), last.arrays.Row(end))
	if end == 0 {
		s.emptied(last.table)
	}
	return rt, dst, row
}

func (s *Store) reroute(e Entity, b *Bundle, rs *routes, from *Table) (*route, *Block, uintptr) {
	s.findRoute(from, b, rs)
	return s.move(e, b, rs)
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
