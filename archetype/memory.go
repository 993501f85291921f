package archetype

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
	s.handles.spare = nil
	for _, c := range s.components {
		c.spare = nil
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
	t.blocks, t.firstCap = exact(t.blocks), 0
}

// exact returns s with no spare capacity, and holding on to none.
func exact[T any](s []T) []T {
	if len(s) == cap(s) {
		return s
	}
	return append(make([]T, 0, len(s)), s...)
}

// SpareBytes returns the size of the arrays that c keeps for reuse.
func (s *Store) SpareBytes(c *Component) (bytes int) {
	for rows := 1; rows <= int(s.blockRows); {
		capacity := s.capacityFor(rows)
		if k := class(capacity); k < len(c.spare) {
			bytes += len(c.spare[k]) * int(capacity) * c.typ.Size()
		}
		rows = int(capacity) + 1
	}
	return bytes
}

// SlotBytes returns the memory that goes to finding entities, outside any table:
// the records, the free list and the spare arrays of handles.
func (s *Store) SlotBytes() int { return 8*cap(s.records) + 4*cap(s.free) + s.SpareBytes(&s.handles) }
