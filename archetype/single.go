package archetype

// This file changes one entity at a time.
//
// The common case of each change runs straight through in registers. If it made a call for
// a rare case (a new route, a full block, more slots) and then went on, the compiler would
// save those registers every time. So a rare case is handed to a function that does the whole
// change, such as spawnSlowly, and the part that the two share is inlined into both.

import (
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
)

// Spawn makes an entity with b's components, copied from the struct at value.
// It uses the handle e, which must be reserved, or a new one if e is zero.
func (s *Store) Spawn(e Entity, b *Bundle, value column.Pointer) Entity {
	if rt := b.spawn; rt != nil && b.toggles == nil && e.slot|e.gen == 0 {
		if dst := rt.to.tail; dst.open() && (len(s.free) > 0 || len(s.records) < cap(s.records)) {
			row := dst.len
			e = s.take(dst.place(row))
			s.arrive(e, rt, dst, row, value)
			return e
		}
	}
	return s.spawnSlowly(e, b, value)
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
	if s.arrive(e, rt, dst, dst.len, value); b.toggles != nil {
		s.writeToggles(e, b.toggles, value)
	}
	return e
}

// arrive gives a new entity the next row of dst, which its record already names.
func (s *Store) arrive(e Entity, rt *route, dst *Block, row int32, value column.Pointer) {
	inline.Do(func() {
		dst.len = row + 1
		s.live++
		s.version++
		*dst.entity(uintptr(row)) = e
		rt.write.Scatter(dst.row(int(row)), value)
	})
}

// Despawn destroys e, and reports whether it was alive.
func (s *Store) Despawn(e Entity) bool {
	if !s.current(e) || s.records[e.slot].at <= reserved {
		return false
	}
	if s.toggling || len(s.free) == cap(s.free) {
		s.despawnSlowly(e)
	} else {
		s.depart(e)
	}
	return true
}

func (s *Store) despawnSlowly(e Entity) {
	if s.free = slices.Grow(s.free, 1); s.toggling {
		s.discardToggles(s.records[e.slot].at)
	}
	s.depart(e)
}

// depart destroys the living entity e, which has no toggled component. The stack of free
// slots has room for one more.
func (s *Store) depart(e Entity) {
	inline.Do(func() {
		r := &s.records[e.slot]
		at := r.at
		src := s.blocks[at.block()]
		t := src.table
		last := t.tail
		end := s.leave(src, last, at)
		// This is discard, without the call that append may make.
		if *r = (record{gen: e.gen + 1}); e.gen+1 != 0 {
			n := len(s.free)
			s.free = s.free[:n+1]
			s.free[n] = e.slot
		}
		s.live--
		t.drop.Drop(src.arrays.Row(at.row()), last.arrays.Row(end))
		if end == 0 {
			s.emptied(t)
		}
	})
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
			before, value = s.addWithToggles(e, b, size)
		} else if rt, block, row := s.move(e, b, &b.add); rt != nil {
			before, value = rt.from, block.entities // any address serves a tag
			if size != 0 {
				// Safety: move has given e this row of the block.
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
	if !s.current(e) {
		return nil, nil, 0
	}
	// The record of a slot that is not alive names block 0, from which no route leads.
	r := &s.records[e.slot]
	src, rt := s.blocks[r.at.block()], rs.recent
	if rt == nil || rt.from != src.table {
		return s.reroute(e, b, rs, src.table)
	}
	if rt.to == rt.from {
		return rt, src, r.at.row()
	}
	dst := rt.to.tail
	if !dst.open() || s.toggling {
		return s.moveSlowly(e, rt)
	}
	return rt, dst, s.cross(e, r, rt, src, dst)
}

func (s *Store) reroute(e Entity, b *Bundle, rs *routes, from *Table) (*route, *Block, uintptr) {
	if from == nil {
		return nil, nil, 0
	}
	s.findRoute(from, b, rs)
	return s.move(e, b, rs)
}

func (s *Store) moveSlowly(e Entity, rt *route) (*route, *Block, uintptr) {
	r, dst := &s.records[e.slot], rt.to.tail
	if !dst.open() {
		dst = s.room(rt.to, 1)
	}
	if s.toggling {
		s.carry(dst.place(dst.len), r.at)
		s.closeGap(r.at)
	}
	return rt, dst, s.cross(e, r, rt, s.blocks[r.at.block()], dst)
}

// cross takes e, whose record is r, from src to the next row of dst, and returns that row.
func (s *Store) cross(e Entity, r *record, rt *route, src, dst *Block) (row uintptr) {
	inline.Do(func() {
		// rt.from is src's table, and reading it from the route need not wait for the record.
		at, next, last := r.at, dst.len, rt.from.tail
		end := s.leave(src, last, at)
		row, dst.len, r.at = uintptr(uint32(next)), next+1, dst.place(next)
		*dst.entity(row) = e
		rt.move.Move(dst.arrays.Row(row), src.arrays.Row(at.row()), last.arrays.Row(end))
		if end == 0 {
			s.emptied(rt.from)
		}
	})
	return row
}

// leave shortens last, the tail of src's table, by a row, and puts that row's entity at the
// given place of src. It returns the row, whose values the caller must move likewise.
func (s *Store) leave(src, last *Block, at place) (end uintptr) {
	inline.Inner(func() {
		end = uintptr(uint32(last.len - 1))
		last.len = int32(end)
		s.version++
		if last.place(int32(end)) != at {
			moved := *last.entity(end)
			*src.entity(at.row()) = moved
			s.records[moved.slot].at = at
		}
	})
	return end
}
