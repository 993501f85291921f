package archetype

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/column"
)

// A Block is a run of a table's rows, with one array for each component. Rows
// past its length hold no pointers, and otherwise anything. A *Block is
// meaningful until the store's version changes.
type Block struct {
	table    *Table
	len, cap int32
	id       uint32
	index    uint32 // in table.blocks
	entities column.Pointer
	arrays   column.Group // by table.columns
	sheets   *sheet       // the first of a list, for the toggled components that its rows have
}

// Len returns the number of rows.
func (b *Block) Len() int { return int(b.len) }

// ID returns a small number that no other block of the store has. It depends on
// the history of allocation, so no result may depend on it.
func (b *Block) ID() int { return int(b.id) }

// Table returns the table that the block is part of.
func (b *Block) Table() *Table { return b.table }

// Order returns a key that sorts blocks as every filter lists them.
func (b *Block) Order() uint64 { return uint64(b.table.rank)<<32 | uint64(b.index) }

// Entities returns the entity in each row. The caller must not change the slice.
func (b *Block) Entities() []Entity {
	// Safety: the array has cap entities, and len is no more.
	return column.Slice[Entity](b.entities, int(b.len))
}

func (b *Block) entity(row uintptr) *Entity {
	// Safety: callers pass a row below cap.
	return (*Entity)(column.At(b.entities, row, 8))
}

func (b *Block) row(i int) column.Row { return b.arrays.Row(uintptr(i)) }

func (b *Block) place(row int32) place { return place(b.id<<rowBits | uint32(row)) }

// open reports whether the block has both rows and room, so that a row can be
// added without telling the store.
func (b *Block) open() bool { return uint32(b.len-1) < uint32(b.cap-1) }

// room returns t's tail with space for at least one row, and for as many of want
// as a block holds. The caller must add a row to it.
func (s *Store) room(t *Table, want int) *Block {
	b, whole := t.tail, want/int(s.blockRows)
	want = min(want, int(s.blockRows))
	switch {
	case len(t.blocks) == 0:
		b = s.addBlock(t, max(t.firstCap, s.capacityFor(want)))
	case b.len == s.blockRows:
		s.stock(t, max(whole, min(len(t.blocks)/32, 8)))
		b = s.addBlock(t, s.blockRows)
	case b.cap < s.blockRows && int(b.cap-b.len) < want:
		s.resize(b, s.capacityFor(int(b.len)+want))
	}
	t.firstCap = max(t.firstCap, b.cap)
	if b.len == 0 {
		s.occupy(t)
	}
	return b
}

// capacityFor rounds rows up to 1, 4, 16, 63, 126, 252 … or to a full block.
func (s *Store) capacityFor(rows int) int32 {
	capacity := int32(1)
	for int(capacity) < rows && capacity < s.blockRows {
		if capacity < 63 {
			capacity = min(4*capacity, 63)
		} else {
			capacity *= 2
		}
	}
	if class(capacity) >= class(s.blockRows) {
		return s.blockRows
	}
	return capacity
}

// blocksLeft returns how many more blocks can be made.
func (s *Store) blocksLeft() int { return MaxBlocks - (len(s.blocks) - 1) + len(s.spareBlocks) }

// needBlocks panics unless n more blocks can be made.
func (s *Store) needBlocks(n int) {
	if n > s.blocksLeft() {
		panic(fmt.Errorf("archetype: the limit of %d blocks in one world is reached: Compact frees those of empty tables", MaxBlocks))
	}
}

// newBlock returns a block for t that has no arrays yet.
func (s *Store) newBlock(t *Table) (b *Block) {
	s.needBlocks(1)
	if last := len(s.spareBlocks) - 1; last >= 0 {
		b, s.spareBlocks = s.spareBlocks[last], s.spareBlocks[:last]
	} else {
		b = &Block{id: uint32(len(s.blocks)), arrays: make(column.Group, 0, len(t.columns))}
		s.blocks = append(s.blocks, b)
	}
	return b
}

// Headroom panics unless there are blocks enough for that many rows to enter that
// many tables, so that an operation of several steps cannot fail half way.
func (s *Store) Headroom(rows, tables int) { s.needBlocks(s.blocksToEnter(rows, tables)) }

// HasHeadroom reports whether [Store.Headroom] would return.
func (s *Store) HasHeadroom(rows, tables int) bool {
	return s.blocksToEnter(rows, tables) <= s.blocksLeft()
}

func (s *Store) blocksToEnter(rows, tables int) int { return rows/int(s.blockRows) + min(rows, tables) }

// stock allocates the arrays for t's next few blocks at once, a column at a time.
//
// A processor fetches ahead of a loop only while the addresses run on, and takes long to
// start again after a jump. Go puts large allocations one after another where it can. So
// a column's arrays, if they are made in a row, read almost like one long array, and each
// can still be freed or handed over alone. A table that grows row by row stocks a 32nd
// more than it has, and at most eight blocks, which adds about a byte to an entity of 32.
func (s *Store) stock(t *Table, blocks int) {
	if blocks < 2 {
		return
	}
	s.handles.stock(s.blockRows, blocks)
	for _, c := range t.columns {
		c.stock(s.blockRows, blocks)
	}
}

func (s *Store) addBlock(t *Table, capacity int32) *Block {
	b := s.newBlock(t)
	b.cap, b.entities = capacity, s.handles.acquire(capacity)
	for _, c := range t.components {
		c.setArray(b.id, c.acquire(capacity))
	}
	t.attach(b)
	return b
}

// attach makes b, whose arrays its components already know, the tail of t.
func (t *Table) attach(b *Block) {
	b.table, b.index = t, uint32(len(t.blocks))
	t.blocks, t.tail = append(t.blocks, b), b
	b.gather()
}

// gather lists the arrays that the block's components hold for it.
func (b *Block) gather() {
	clear(b.arrays)
	b.arrays = b.arrays[:0]
	for _, c := range b.table.columns {
		b.arrays = append(b.arrays, c.array(b.id))
	}
}

// resize moves b's rows to arrays of another capacity. The old ones are left to
// the collector: kept for reuse, they would double the size of a small table.
func (s *Store) resize(b *Block, capacity int32) {
	move := func(c *Component, old column.Pointer) column.Pointer {
		array := c.acquire(capacity)
		c.typ.Copy(array, old, int(b.len))
		return array
	}
	b.entities = move(&s.handles, b.entities)
	for i, c := range b.table.columns {
		b.arrays[i] = move(c, b.arrays[i])
		c.setArray(b.id, b.arrays[i])
	}
	b.cap = capacity
}

// dropTail recycles t's last block, rows and all.
func (s *Store) dropTail(t *Table) {
	b := t.tail
	s.dropSheets(b)
	s.handles.recycle(b.entities, b)
	for _, c := range t.components {
		c.recycle(c.array(b.id), b)
		c.setArray(b.id, nil)
	}
	clear(b.arrays)
	*b = Block{id: b.id, arrays: b.arrays[:0]}
	s.spareBlocks = append(s.spareBlocks, b)
	t.blocks, t.tail = t.blocks[:len(t.blocks)-1], s.blocks[0]
	if len(t.blocks) > 0 {
		t.tail = t.blocks[len(t.blocks)-1]
	}
}

// emptied follows the removal of the last row of t's tail. A table keeps its
// first block, so that an entity can come and go cheaply.
func (s *Store) emptied(t *Table) {
	if len(t.blocks) == 1 {
		s.vacate(t)
		return
	}
	s.dropTail(t)
	s.layout++
}

// truncate drops every row of t, which has some, and leaves their records alone.
func (s *Store) truncate(t *Table) {
	for len(t.blocks) > 1 {
		s.dropTail(t)
	}
	for i, c := range t.columns {
		c.typ.Release(t.tail.arrays[i], int(t.tail.len))
	}
	s.dropSheets(t.tail)
	t.tail.len = 0
	s.vacate(t)
}
