package archetype

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/column"
)

// Spawn makes an entity with b's components, copied from the struct at value.
// It uses the handle e, which must be reserved, or a new one if e is zero.
func (s *Store) Spawn(e Entity, b *Bundle, value column.Pointer) Entity {
	way := b.spawn
	if way == nil {
		way = s.connect(nil, b)
	}
	if e == (Entity{}) {
		s.Grow(1)
	} else if !s.Reserved(e) {
		panic(fmt.Errorf("archetype: Spawn with handle %v, which is not reserved", e))
	}
	dst := way.to.tail
	if !dst.open() {
		dst = s.room(way.to, 1)
	}
	row := dst.len
	if e == (Entity{}) {
		e = s.take(dst.place(row))
	} else {
		s.records[e.slot].at = dst.place(row)
		s.pending--
	}
	dst.len++
	s.live++
	s.version++
	*dst.entity(uintptr(row)) = e
	way.write.Scatter(&dst.arrays, uintptr(row), value)
	return e
}

// Despawn destroys e, and reports whether it was alive.
func (s *Store) Despawn(e Entity) bool {
	r := s.find(e)
	if r == nil {
		return false
	}
	src, at := s.blocks[r.at.block()], r.at
	s.leave(src, at, &src.table.drop, nil, 0)
	s.discard(e.slot)
	s.live--
	return true
}

// Insert gives e b's components, copied from the struct at value, which must lie
// outside the store. It returns the table that e was in, or nil if e is not
// alive. If e has them all already, no row moves and the version stays.
func (s *Store) Insert(e Entity, b *Bundle, value column.Pointer) *Table {
	r := s.find(e)
	if r == nil {
		return nil
	}
	at := r.at
	block := s.blocks[at.block()]
	way := b.add.find(block.table)
	if way == nil {
		way = s.connect(block.table, b)
	}
	if way.to != way.from {
		src := block
		block = s.enter(way.to)
		s.leave(src, at, &way.move, block, block.push(e, r))
	}
	way.write.Scatter(&block.arrays, r.at.row(), value)
	return way.from
}

// Remove takes b's components from e, and reports whether it had any of them.
func (s *Store) Remove(e Entity, b *Bundle) bool {
	r := s.find(e)
	if r == nil {
		return false
	}
	at := r.at
	src := s.blocks[at.block()]
	way := b.remove.find(src.table)
	if way == nil {
		way = s.disconnect(src.table, b)
	}
	if way.to == way.from {
		return false
	}
	dst := s.enter(way.to)
	s.leave(src, at, &way.move, dst, dst.push(e, r))
	return true
}

// enter returns the block that takes t's next row.
func (s *Store) enter(t *Table) *Block {
	if t.tail.open() {
		return t.tail
	}
	return s.room(t, 1)
}

// push adds a row for e, whose record is r, and returns its number.
func (b *Block) push(e Entity, r *record) uintptr {
	row := b.len
	b.len++
	r.at = b.place(row)
	*b.entity(uintptr(row)) = e
	return uintptr(row)
}

// leave takes the row at a place in src out of its table, by way of plan into a
// row of dst if there is one, and fills the gap with the table's last row.
func (s *Store) leave(src *Block, at place, plan *column.Plan, dst *Block, row uintptr) {
	last := src.table.tail
	last.len--
	s.version++
	if last.place(last.len) != at {
		moved := *last.entity(uintptr(last.len))
		*src.entity(at.row()) = moved
		s.records[moved.slot].at = at
	}
	var arrays *column.Group
	if dst != nil {
		arrays = &dst.arrays
	}
	plan.Move(arrays, row, &src.arrays, at.row(), &last.arrays, uintptr(last.len))
	if last.len == 0 {
		s.emptied(last.table)
	}
}
