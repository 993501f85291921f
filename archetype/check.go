package archetype

import (
	"errors"
	"fmt"
	"slices"
)

// Check verifies every invariant of the store, in time linear in its size.
func (s *Store) Check() error {
	rows, blocks, arrays := 0, 0, 0
	for _, first := range s.tables {
		for t := first; t != nil; t = t.next {
			if err := s.checkTable(t); err != nil {
				return fmt.Errorf("table %v: %w", t.mask, err)
			}
			rows, blocks, arrays = rows+t.Len(), blocks+len(t.blocks), arrays+len(t.blocks)*len(t.components)
			for _, b := range t.blocks {
				for range sheetsOf(b) {
					arrays++
				}
			}
		}
	}
	for rank, t := range s.order {
		if err := s.checkRank(rank, t); err != nil {
			return err
		}
	}
	if rows != s.live || blocks+len(s.spareBlocks) != len(s.blocks)-1 {
		return fmt.Errorf("%d rows for %d entities; %d blocks used and %d spare of %d", rows, s.live, blocks, len(s.spareBlocks), len(s.blocks)-1)
	}
	if indexed := s.countArrays(); indexed != arrays {
		return fmt.Errorf("components index %d arrays, tables have %d", indexed, arrays)
	}
	return s.checkSlots()
}

// checkRank verifies one place in the order, where t is nil if its table has been shed.
func (s *Store) checkRank(rank int, t *Table) error {
	if t != nil && int(t.rank) != rank {
		return fmt.Errorf("table %v has rank %d at place %d", t.mask, t.rank, rank)
	}
	words := s.ranks.at(rank)
	if int(s.ranks.find(words)) != rank || s.lookUp(words) != t || t == nil && s.occupied[rank/64]&(1<<(rank%64)) != 0 {
		return fmt.Errorf("the history disagrees with the table at place %d", rank)
	}
	return nil
}

func (s *Store) countArrays() (n int) {
	for _, c := range s.components {
		for range c.all {
			n++
		}
	}
	return n
}

func (s *Store) checkTable(t *Table) error {
	listed := t.rank >= 0 && int(t.rank) < len(s.order) && s.order[t.rank] == t
	occupied := listed && s.occupied[t.rank/64]&(1<<(t.rank%64)) != 0
	if listed != (t.rank >= 0) || occupied != (t.Len() > 0) {
		return fmt.Errorf("rank %d, %d rows, listed %t, marked occupied %t", t.rank, t.Len(), listed, occupied)
	}
	tail := s.blocks[0]
	for i, b := range t.blocks {
		full, last := b.len == s.blockRows, i == len(t.blocks)-1
		if b.table != t || int(b.index) != i || s.blocks[b.id] != b || b.len > b.cap || !full && !last || b.len == 0 && i > 0 {
			return fmt.Errorf("block %d, with %d of %d rows, is out of place", i, b.len, b.cap)
		}
		if err := s.checkBlock(b); err != nil {
			return fmt.Errorf("block %d: %w", i, err)
		}
		tail = b
	}
	if t.tail != tail {
		return fmt.Errorf("the tail is not the last of %d blocks", len(t.blocks))
	}
	return nil
}

func (s *Store) checkBlock(b *Block) error {
	for row, e := range b.Entities() {
		if r := s.find(e); r == nil || r.at != b.place(int32(row)) {
			return fmt.Errorf("entity %v is in row %d, but its record disagrees", e, row)
		}
	}
	for _, c := range b.table.components {
		array, i := c.array(b.id), b.table.columnOf(c)
		if array == nil || i >= 0 && b.arrays[i] != array {
			return fmt.Errorf("the array of %v is not indexed", c.typ.Reflect())
		}
		if c.typ.HasPointers() {
			unused := c.typ.Bytes(array, int(b.cap))[int(b.len)*c.typ.Size():]
			if !isZero(unused) {
				return fmt.Errorf("an unused row of %v was not released", c.typ.Reflect())
			}
		}
	}
	for sh := range sheetsOf(b) {
		if err := sh.check(b); err != nil {
			return fmt.Errorf("the sheet of %v: %w", sh.component.typ.Reflect(), err)
		}
	}
	return nil
}

func (sh *sheet) check(b *Block) error {
	c, open := sh.component, 0
	if sh.block != b || c.sheetIn(b.id) != sh || sh.next != nil && sh.next.prev != sh {
		return errors.New("it is not indexed")
	}
	for i, strip := range sh.strips {
		held := 0
		for k := range int(sh.stripLen()) {
			switch row := i*int(sh.stripLen()) + k; {
			case sh.has(uintptr(row)) && row >= b.Len():
				return fmt.Errorf("the bit of row %d is set, which is past the end", row)
			case sh.has(uintptr(row)):
				held++
			case strip.values != nil && c.typ.HasPointers() && !isZero(c.typ.Bytes(c.typ.At(strip.values, k), 1)):
				return fmt.Errorf("row %d was not released", row)
			}
		}
		if open += min(held, 1); held != int(strip.len) || (held == 0) != (strip.values == nil) {
			return fmt.Errorf("strip %d counts %d values for %d bits, or its memory is out of step", i, strip.len, held)
		}
	}
	if open == 0 || open != int(sh.open) {
		return fmt.Errorf("it has %d strips, and counts %d", open, sh.open)
	}
	return nil
}

func isZero(memory []byte) bool {
	return !slices.ContainsFunc(memory, func(x byte) bool { return x != 0 })
}

func (s *Store) checkSlots() error {
	isFree := make([]bool, len(s.records))
	for _, slot := range s.free {
		if slot == 0 || uint(slot) >= uint(len(isFree)) || isFree[slot] {
			return fmt.Errorf("slot %d is in the free list twice, or does not exist", slot)
		}
		isFree[slot] = true
	}
	live, pending := 0, 0
	for slot, r := range s.records {
		if isFree[slot] != (r.at == 0 && r.gen != 0) || r.at != 0 && r.gen == 0 {
			return fmt.Errorf("slot %d has generation %d and place %d, and free is %t", slot, r.gen, r.at, isFree[slot])
		}
		if r.at == reserved {
			pending++
		} else if r.at != 0 {
			live++
		}
	}
	if live != s.live || pending != s.pending {
		return fmt.Errorf("%d slots alive and %d reserved, but %d and %d counted", live, pending, s.live, s.pending)
	}
	return nil
}
