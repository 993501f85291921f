package archetype

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
)

// SpawnN makes n entities with b's components, each copied from the struct at
// value. They are the last n rows of the table returned.
func (s *Store) SpawnN(n int, b *Bundle, value column.Pointer) *Table {
	rt := s.spawning(b)
	s.populate(rt.to, n, func(dst *Block, row, n int) {
		rt.write.Fill(dst.row(row), n, value)
		s.fillToggles(dst, row, n, b.toggles, value)
	})
	return rt.to
}

// Clone makes n copies of the living entity e, less the components of without.
// They are the last n rows of the table returned.
func (s *Store) Clone(e Entity, n int, without *Bundle) *Table {
	t := s.findRoute(s.TableOf(e), without, &without.remove).to
	s.populate(t, n, func(dst *Block, row, n int) {
		// The original is looked up anew each time: growth may have moved it.
		for i, c := range t.columns {
			c.typ.Fill(c.typ.At(dst.arrays[i], row), s.Value(c, e), n)
		}
		if s.toggling {
			s.cloneToggles(dst, row, n, s.records[e.slot].at, without)
		}
	})
	return t
}

// populate adds n new entities to t, and has fill write their values.
func (s *Store) populate(t *Table, n int, fill func(dst *Block, row, n int)) {
	if n <= 0 {
		return
	}
	s.Grow(n)
	s.extend(t, n, func(dst *Block, row, n int) {
		s.takeAll(dst.Entities()[row:], dst.place(int32(row)))
		fill(dst, row, n)
	})
	s.live += n
}

// extend adds n rows to t, and calls fill with each run that lies in one block.
func (s *Store) extend(t *Table, n int, fill func(dst *Block, row, n int)) {
	s.needBlocks(n/int(s.blockRows) + 1)
	s.version++
	for n > 0 {
		dst := s.room(t, n)
		row, run := int(dst.len), min(n, int(dst.cap-dst.len))
		dst.len += int32(run)
		fill(dst, row, run)
		n -= run
	}
}

// DespawnAll destroys every entity in t.
func (s *Store) DespawnAll(t *Table) {
	n := t.Len()
	if n == 0 {
		return
	}
	s.free = slices.Grow(s.free, n)
	for _, b := range slices.Backward(t.blocks) {
		s.discardAll(b.Entities())
	}
	s.truncate(t)
	s.live -= n
	s.version++
}

// InsertAll is [Store.Insert] for every entity in t. Rows that move keep their
// order, and follow those already in their new table.
func (s *Store) InsertAll(t *Table, b *Bundle, value column.Pointer) {
	rt := s.findRoute(t, b, &b.add)
	for _, block := range t.Blocks() {
		s.fillToggles(block, 0, block.Len(), b.toggles, value)
	}
	s.moveAll(rt, b, value)
}

// RemoveAll is [Store.Remove] for every entity in t, with rows ordered as by
// [Store.InsertAll].
func (s *Store) RemoveAll(t *Table, b *Bundle) {
	for i := 0; b.toggles != nil && i < len(b.toggles.fields); i++ {
		for _, block := range t.Blocks() {
			if sh := b.toggles.fields[i].Component.sheetIn(block.id); sh != nil {
				s.unsetRows(sh, 0, block.Len())
			}
		}
	}
	s.moveAll(s.findRoute(t, b, &b.remove), b, nil)
}

func (s *Store) moveAll(rt *route, b *Bundle, value column.Pointer) {
	src, dst, blocks := rt.from, rt.to, rt.from.Blocks()
	if len(blocks) == 0 {
		return
	}
	if src != dst && dst.Len()%int(s.blockRows) != 0 {
		s.copyRows(rt, value)
		return
	}
	if src != dst {
		s.handOver(src, dst, b)
	}
	for _, block := range blocks {
		rt.write.Fill(block.row(0), int(block.len), value)
	}
}

// handOver gives src's blocks to dst, which ends at a block's end and differs
// from src only in the fields and the absent components of b. No value is copied and no
// record changes.
func (s *Store) handOver(src, dst *Table, b *Bundle) {
	if len(dst.blocks) > 0 && dst.tail.len == 0 {
		s.dropTail(dst)
	}
	for _, block := range src.blocks {
		for _, f := range b.fields {
			f.Component.suit(block, dst)
		}
		for _, c := range b.absent {
			c.suit(block, dst)
		}
		dst.attach(block)
	}
	src.blocks, src.tail = src.blocks[:0], s.blocks[0]
	s.vacate(src)
	s.occupy(dst)
	s.version++
}

// suit gives b an array of c if the table t has c, and takes it away if not.
func (c *Component) suit(b *Block, t *Table) {
	switch array, wanted := c.In(b), t.mask.Has(c.id); {
	case wanted && array == nil:
		c.setArray(b.id, c.acquire(b.cap))
	case !wanted && array != nil:
		c.recycle(array, b)
		c.setArray(b.id, nil)
	}
}

// copyRows appends the rows of a route's source to its destination.
func (s *Store) copyRows(rt *route, value column.Pointer) {
	s.needBlocks(len(rt.from.blocks) + 2)
	for _, src := range rt.from.blocks {
		done := 0
		s.extend(rt.to, int(src.len), func(dst *Block, row, n int) {
			copy(dst.Entities()[row:], src.Entities()[done:])
			s.point(dst, row)
			rt.move.Copy(dst.row(row), src.row(done), n)
			rt.write.Fill(dst.row(row), n, value)
			done += n
		})
		s.followRecords(src)
	}
	s.truncate(rt.from)
}

// point makes the records of b's entities, from row on, name their rows.
func (s *Store) point(b *Block, row int) {
	at, records := b.place(int32(row)), s.records
	for i, e := range b.Entities()[row:] {
		records[e.slot].at = at + place(i)
	}
}

// Reorder puts the rows of t in the order of entities, which must list each
// entity in t once. It copies one column at a time.
func (s *Store) Reorder(t *Table, entities []Entity) {
	s.version++
	blocks := t.Blocks()
	s.sorting = slices.Grow(s.sorting[:0], len(blocks))[:len(blocks)]
	fresh := s.sorting
	defer clear(fresh)
	s.holders = s.displaced.take(s.holders[:0], s, t)
	for i, c := range t.columns {
		rest := entities
		for k, b := range blocks {
			fresh[k] = c.acquire(b.cap)
			for row, e := range rest[:b.len] {
				c.typ.Copy(c.typ.At(fresh[k], row), s.Value(c, e), 1)
			}
			rest = rest[b.len:]
		}
		for k, b := range blocks {
			c.recycle(b.arrays[i], b)
			b.arrays[i] = fresh[k]
			c.setArray(b.id, fresh[k])
		}
	}
	for _, b := range blocks {
		entities = entities[copy(b.Entities(), entities):]
		s.point(b, 0)
		s.dropSheets(b)
	}
	for _, h := range s.holders {
		s.handOut(h, s.components[h.Component])
	}
	s.displaced.release()
}
