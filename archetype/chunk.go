package archetype

import (
	"errors"

	"github.com/colonnade-ecs/colonnade/column"
)

// A Chunk is a run of rows in one block, as listed by one filter at one version
// of the store. It is small enough to stay in registers, which also lets the
// compiler see that all its columns have the same length.
type Chunk struct {
	filter  *Filter
	version uint64
	len     int
	start   start
}

type start struct {
	at   place
	lane uint32
}

var errRows = errors.New("archetype: the rows of a chunk must lie within its block")

// Chunk returns all the rows of b, which is one of f's blocks.
func (f *Filter) Chunk(b *Block) Chunk {
	return Chunk{f, f.store.version, int(b.len), start{at: b.place(0)}}
}

// Tile returns rows from to to (exclusive) of b, which is one of f's blocks, and
// marks them with lane. It panics if that is not at least one row of b.
func (f *Filter) Tile(b *Block, from, to int, lane uint32) Chunk {
	if uint(from) >= uint(to) || uint(to) > uint(b.len) {
		panic(errRows)
	}
	return Chunk{f, f.store.version, to - from, start{b.place(int32(from)), lane}}
}

// Len returns the number of rows.
func (c Chunk) Len() int { return c.len }

// Lane returns the number given to [Filter.Tile], or 0.
func (c Chunk) Lane() uint32 { return c.start.lane }

// Filter returns the filter that made c, or nil for the zero Chunk.
func (c Chunk) Filter() *Filter { return c.filter }

// Valid reports whether f made c, and no row of the store has moved since. The
// methods below require it.
func (c Chunk) Valid(f *Filter) bool { return c.filter == f && c.version == c.filter.store.version }

// Entities returns the entity in each row. The caller must not change the slice.
func (c Chunk) Entities() []Entity {
	// Safety: a valid chunk's rows are within its block.
	return column.Slice[Entity](column.Addr(c.filter.store.blocks[c.start.at.block()].entity(c.start.at.row())), c.len)
}

// Has reports whether the chunk's table has the component.
func (c Chunk) Has(component *Component) bool { return component.array(c.start.at.block()) != nil }

// First returns the address of the first row's value of a component that the
// chunk has. size is as for [Store.At].
func (c Chunk) First(component *Component, size uintptr) column.Pointer {
	at := c.start.at
	// Safety: a valid chunk's rows are within its block.
	return column.At(component.pages[at.block()/pageLen][at.block()%pageLen], at.row(), size)
}
