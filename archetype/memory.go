package archetype

import "github.com/colonnade-ecs/colonnade/column"

// Compact gives spare memory to the collector. It changes no order and no handle.
func (s *Store) Compact() {
	s.version++
	if s.sheds {
		s.shed(nil)
	}
	for _, first := range s.tables {
		for t := first; t != nil; t = t.next {
			s.compactTable(t)
		}
	}
	s.handles.spare, s.displaced, s.holders = nil, census{}, nil
	for _, c := range s.components {
		c.spare, c.spareSheets = nil, nil
		c.index.compact()
		c.expose()
	}
	s.records, s.free = exact(s.records), exact(s.free)
	s.order, s.ranks.words, s.ranks.ends = exact(s.order), exact(s.ranks.words), exact(s.ranks.ends)
	for _, b := range s.spareBlocks {
		b.arrays = nil
	}
}

func (s *Store) compactTable(t *Table) {
	switch fit := s.capacityFor(int(t.tail.len)); {
	case len(t.blocks) == 0:
	case t.tail.len == 0:
		s.dropTail(t)
	case fit < t.tail.cap:
		s.resize(t.tail, fit)
	}
	for sh := range sheetsOf(t.tail) {
		if sh.rows > sheetRows(t.tail) {
			s.sheetFor(sh.component, t.tail)
		}
	}
	t.blocks, t.firstCap = exact(t.blocks), 0
}

// exact returns s with no spare capacity, and holding on to none.
func exact[T any](s []T) []T {
	if len(s) == cap(s) {
		return s
	}
	return append(make([]T, 0, len(s)), s...)
}

// SpareBytes returns the size of the arrays that c keeps for reuse. For a toggled
// component it is all the memory that c holds beyond the values themselves.
func (s *Store) SpareBytes(c *Component) (bytes int) {
	if c.toggled {
		for k, strips := range c.spare {
			bytes += len(strips) << k * c.typ.Size()
		}
		for _, sh := range c.spareSheets {
			for ; sh != nil; sh = sh.next {
				bytes += sh.overhead()
			}
		}
		for block := range c.all {
			sh := c.sheetIn(block)
			bytes += sh.overhead() + (int(sh.open*sh.stripLen())-sh.len())*c.typ.Size()
		}
		return bytes
	}
	for rows := 1; rows <= int(s.blockRows); {
		capacity := s.capacityFor(rows)
		if k := class(capacity); k < len(c.spare) {
			bytes += len(c.spare[k]) * int(capacity) * c.typ.Size()
		}
		rows = int(capacity) + 1
	}
	return bytes
}

// overhead returns the bytes of the sheet's bits and of its list of strips.
func (sh *sheet) overhead() int { return 8*len(sh.bits) + len(sh.strips)*int(column.SizeOf[strip]()) }

// SlotBytes returns the memory that goes to finding entities, outside any table:
// the records, the free list and the spare arrays of handles.
func (s *Store) SlotBytes() int { return 8*cap(s.records) + 4*cap(s.free) + s.SpareBytes(&s.handles) }
