package archetype

import (
	"cmp"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/mask"
)

// A Table holds the entities that have exactly one set of components. It lasts
// as long as its store, but see [Store.ShedEmptyTables].
type Table struct {
	tail       *Block // the last of blocks, or the store's block 0
	id         uint32 // by creation; only spreads the route caches
	rank       int32  // the index in Store.order, or -1
	drop       column.Plan
	blocks     []*Block     // all full but the last, which is empty only if it is the first
	components []*Component // by id
	columns    []*Component // those that take memory; a block's arrays follow this list
	mask       mask.Mask
	firstCap   int32  // the capacity that a new first block gets
	shed       bool   // the store has let go of it
	next       *Table // with the same hash
}

// Table returns the table for m, whose ids must all be components of s, and none
// of them toggled. A new table takes no place in the order until it holds an entity.
func (s *Store) Table(m mask.Mask) *Table {
	s.words = m.AppendWords(s.words[:0])
	if t := s.lookUp(s.words); t != nil {
		return t
	}
	t := s.newTable(m)
	t.id = s.nextTableID
	s.nextTableID++
	t.drop.Grow(len(t.columns))
	for i, c := range t.columns {
		t.drop.Add(c.typ, i, -1)
	}
	s.file(t)
	if t.rank = s.ranks.find(s.words); t.rank >= 0 {
		s.order[t.rank] = t
		s.oldWeight += t.weight()
	} else {
		s.newWeight += t.weight()
	}
	return t
}

// lookUp returns the table whose mask has these words, or nil.
func (s *Store) lookUp(words []uint64) *Table {
	var few [16]uint64
	t := s.tables[mask.HashWords(words)]
	for t != nil && !slices.Equal(t.mask.AppendWords(few[:0]), words) {
		t = t.next
	}
	return t
}

// file puts t where lookUp finds it.
func (s *Store) file(t *Table) {
	if s.tables == nil {
		s.tables = map[uint64]*Table{}
	}
	hash := t.mask.Hash()
	t.next, s.tables[hash] = s.tables[hash], t
	s.tableCount++
}

// newTable returns an empty table that the store does not know yet.
func (s *Store) newTable(m mask.Mask) *Table {
	t := &Table{tail: s.blocks[0], rank: -1, mask: m}
	var few [32]*Component
	components := few[:0]
	for id := range m.All() {
		components = append(components, s.components[id])
	}
	t.components = append([]*Component(nil), components...)
	t.columns = t.components
	isTag := func(c *Component) bool { return c.typ.Size() == 0 }
	if slices.ContainsFunc(t.components, isTag) {
		t.columns = slices.DeleteFunc(slices.Clone(t.components), isTag)
	}
	return t
}

// Mask returns the ids of the table's components.
func (t *Table) Mask() mask.Mask { return t.mask }

// Components returns the table's components by id. The caller must not change the slice.
func (t *Table) Components() []*Component { return t.components }

// Blocks returns the blocks that have rows. The caller must not change the slice.
func (t *Table) Blocks() []*Block {
	if t.tail.len == 0 {
		return nil
	}
	return t.blocks
}

// Len returns the number of rows.
func (t *Table) Len() int {
	if len(t.blocks) == 0 {
		return 0
	}
	return (len(t.blocks)-1)*int(t.blocks[0].len) + int(t.tail.len)
}

// Cap returns the number of rows for which the table has memory.
func (t *Table) Cap() int { return t.Len() + int(t.tail.cap-t.tail.len) }

// columnOf returns the index of c's array in the table's blocks, or -1.
func (t *Table) columnOf(c *Component) int {
	i, found := slices.BinarySearchFunc(t.columns, c.id, func(c *Component, id int) int { return cmp.Compare(c.id, id) })
	if !found {
		return -1
	}
	return i
}

// rankNext gives the next place in the order to a mask that has none. t is its
// table, or nil if the store has none.
func (s *Store) rankNext(words []uint64, t *Table) {
	if t != nil {
		t.rank = int32(len(s.order))
	}
	if len(s.order)/64 == len(s.occupied) {
		s.occupied = append(s.occupied, 0)
	}
	s.order = append(s.order, t)
	s.ranks.add(words)
}

// occupy records that t is getting rows in a block that had none.
func (s *Store) occupy(t *Table) {
	if t.rank < 0 {
		s.words = t.mask.AppendWords(s.words[:0])
		s.rankNext(s.words, t)
	}
	s.occupied[t.rank/64] |= 1 << (t.rank % 64)
	s.layout++
}

// vacate records that t has lost its last row.
func (s *Store) vacate(t *Table) {
	s.occupied[t.rank/64] &^= 1 << (t.rank % 64)
	s.layout++
}
