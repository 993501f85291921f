package archetype

// This file replaces a store's contents by an image. Tables, routes and filters
// outlive that, so handles and queries go on working: every table is emptied, and
// then refilled in the image's order. Where rows land in the block that the
// image's records name, as they do after a rollback, no record is touched.

import (
	"math/bits"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/stream"
	"github.com/colonnade-ecs/colonnade/mask"
)

// Adopt replaces the store's contents with src, whose memory it takes over.
// src's component n is the one with id ids[n]. Runs must be cut and allocated as
// BlockFor says, at most [MaxBlocks] in all. A table that src lists twice
// gets the rows of both. Adopt trusts that src is consistent.
func (s *Store) Adopt(src *Image, ids []int) {
	s.clearTables(true)
	// Blocks are then taken in the order of their ids, which src may have foreseen.
	copy(s.spareBlocks, s.blocks[1:])
	slices.Reverse(s.spareBlocks)
	s.handles.spare = nil
	for _, c := range s.components {
		c.spare, c.spareSheets = nil, nil
	}
	s.records, s.free = src.records, src.Free
	s.install(src, ids, true)
}

// CopyFrom replaces the store's contents with a copy of src, made by assignment
// into the memory that the store has. src's component n is the one with id
// ids[n]. CopyFrom trusts that src is consistent. It panics, with nothing
// changed, if the rows need more than [MaxBlocks].
func (s *Store) CopyFrom(src *Image, ids []int) {
	blocks := 0
	for i := range src.Tables {
		blocks += (src.Tables[i].Rows + int(s.blockRows) - 1) / int(s.blockRows)
	}
	s.needBlocks(blocks - (len(s.blocks) - 1 - len(s.spareBlocks)))
	s.clearTables(blocks+len(s.blocks) > MaxBlocks)
	s.records, s.free = append(s.records[:0], src.records...), append(s.free[:0], src.Free...)
	s.install(src, ids, false)
}

// clearTables drops every row, and if bare is set every block. It goes backwards
// so that tables refilled to the same sizes get the same blocks again.
func (s *Store) clearTables(bare bool) {
	for i := len(s.occupied) - 1; i >= 0; i-- {
		for s.occupied[i] != 0 {
			s.truncate(s.order[i*64+bits.Len64(s.occupied[i])-1])
		}
	}
	if !bare {
		return
	}
	for _, first := range s.tables {
		for t := first; t != nil; t = t.next {
			if t.firstCap = 0; len(t.blocks) > 0 {
				s.dropTail(t)
			}
		}
	}
}

// install fills the empty tables from src.
func (s *Store) install(src *Image, ids []int, adopt bool) {
	s.installOrder(src, ids)
	s.live = 0
	copyValues := s.copierFor(src, ids)
	for i := range src.Tables {
		table := &src.Tables[i]
		if table.Rows == 0 {
			continue
		}
		t := s.tableFor(src, table, ids)
		if adopt && t.Len() == 0 && len(t.components) == len(table.Components) { // none is toggled here
			s.adoptRuns(t, table, ids)
		} else {
			s.copyRuns(t, table, ids, copyValues)
		}
		s.live += table.Rows
	}
	for _, h := range src.Toggled {
		s.handOut(h, s.components[ids[h.Component]])
	}
	s.pending = 0
	if s.live+len(s.free) < len(s.records)-1 {
		for _, r := range s.records {
			if r.at == reserved {
				s.pending++
			}
		}
	}
	s.layout++
	s.version++
}

// tableFor returns the table that gets the rows of one of src's, once the order is installed.
func (s *Store) tableFor(src *Image, table *TableImage, ids []int) *Table {
	rank := table.rank
	if !src.sparse || len(s.order) != src.NumTables() {
		s.words = s.withoutToggled(wordsOf(s.words, table.Components, ids))
		rank = int(s.ranks.find(s.words))
	}
	if t := s.order[rank]; t != nil {
		return t
	}
	return s.Table(mask.FromWords(s.ranks.at(rank)))
}

// installOrder makes the order of tables that of src, and keeps as much of the
// present one as agrees with it.
func (s *Store) installOrder(src *Image, ids []int) {
	next, count := 0, src.NumTables()
	if src.sparse && src.numbersAreIDs(ids) {
		next = s.ranks.shared(&src.history)
	}
	for i := next; i < count; i++ {
		s.words = s.withoutToggled(src.maskOf(s.words[:0], i, ids))
		switch rank := int(s.ranks.find(s.words)); {
		case rank == next:
			next++
		case rank < 0 || rank > next: // any other is listed twice
			s.truncateOrder(next)
			s.rankNext(s.words, s.lookUp(s.words))
			next++
		}
	}
	s.truncateOrder(next)
}

// truncateOrder takes their places from all but the first n tables. All are empty.
func (s *Store) truncateOrder(n int) {
	if n == len(s.order) {
		return
	}
	for _, t := range s.order[n:] {
		if t != nil {
			t.rank = -1
		}
	}
	clear(s.order[n:])
	s.order, s.occupied = s.order[:n], s.occupied[:(n+63)/64]
	s.ranks.truncate(n)
	s.epoch++
}

// wordsOf returns the mask of the numbered components, in the memory of dst.
func wordsOf(dst []uint64, numbers, ids []int) []uint64 {
	dst = dst[:0]
	for _, n := range numbers {
		dst = withBit(dst, ids[n])
	}
	return dst
}

func (s *Store) adoptRuns(t *Table, src *TableImage, ids []int) {
	for _, run := range src.Runs {
		b := s.newBlock(t)
		b.len, b.cap, b.entities = int32(run.Len), s.capacityFor(run.Len), run.Entities
		for i, number := range src.Components {
			s.components[ids[number]].setArray(b.id, run.Arrays[i])
		}
		t.attach(b)
		s.occupy(t)
		if b.id != run.block {
			s.point(b, 0)
		}
	}
}

// A copier does what [column.Type.Copy] does.
type copier func(t *column.Type, dst, src column.Pointer, n int)

// copierFor returns the fastest way to copy all the rows of src.
func (s *Store) copierFor(src *Image, ids []int) copier {
	var bytes int64
	for i := range src.Tables {
		width := int64(handleType.Size())
		for _, number := range src.Tables[i].Components {
			width += int64(s.components[ids[number]].typ.Size())
		}
		if bytes += width * int64(src.Tables[i].Rows); bytes >= stream.Large {
			return stream.Copy
		}
	}
	return (*column.Type).Copy
}

func (s *Store) copyRuns(t *Table, src *TableImage, ids []int, copyValues copier) {
	left := src.Rows
	for _, run := range src.Runs {
		for done := 0; done < run.Len; {
			dst := s.room(t, left)
			row, n := int(dst.len), min(run.Len-done, int(dst.cap-dst.len))
			dst.len += int32(n)
			copyValues(handleType, handleType.At(dst.entities, row), handleType.At(run.Entities, done), n)
			for i, number := range src.Components {
				c := s.components[ids[number]]
				values := c.typ.At(run.Arrays[i], done)
				if c.toggled {
					s.putRows(c, dst, row, n, func(to column.Pointer, done, n int) { c.typ.Copy(to, c.typ.At(values, done), n) })
				} else {
					copyValues(c.typ, c.typ.At(c.array(dst.id), row), values, n)
				}
			}
			if dst.id != run.block || row != done {
				s.point(dst, row)
			}
			done, left = done+n, left-n
		}
	}
}
