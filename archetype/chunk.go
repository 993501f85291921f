package archetype

import (
	"errors"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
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

// NumChunks returns the number of chunks that f selected when [Filter.Blocks] was last
// called. Unless it has a sieve, each is a whole block.
func (f *Filter) NumChunks() int { return f.chunks }

// ChunkAt returns one of those chunks. They are in iteration order. No row may have moved
// since that call: [Chunk.Valid] would not notice.
func (f *Filter) ChunkAt(i int) (c Chunk) {
	inline.Inner(func() {
		var r run
		if f.sifts {
			r = f.runs[i]
		} else {
			r = run{f.blocks[i].place(0), uint32(f.blocks[i].len)}
		}
		c = Chunk{f, f.store.version, int(r.len), start{at: r.at}}
	})
	return c
}

// Chunk returns all the rows of b, which is one of f's blocks. If f has a sieve, only the
// parts that [Chunk.Selected] yields may be asked for toggled components, as with a tile.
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

// Block returns the block that holds the chunk, and the number of the chunk's first row there.
func (c Chunk) Block() (b *Block, row int) {
	return c.filter.store.blocks[c.start.at.block()], int(c.start.at.row())
}

// Has reports whether the chunk's rows have the component. A toggled one must have been
// given to [Filter.Take], here and in [Chunk.First].
func (c Chunk) Has(component *Component) (has bool) {
	inline.Inner(func() {
		array := component.array(c.start.at.block())
		// Safety: the index of a toggled component holds the addresses of sheets.
		has = array != nil && (!component.toggled || (*sheet)(array).has(c.start.at.row()))
	})
	return has
}

// First returns the address of the first row's value of a component that the
// chunk has. size is as for [Store.At].
func (c Chunk) First(component *Component, size uintptr) (first column.Pointer) {
	inline.Inner(func() {
		at := c.start.at
		if array := component.pages[at.block()/pageLen][at.block()%pageLen]; component.toggled {
			// Safety: the index of a toggled component holds the addresses of sheets, and
			// Take has cut the chunk so that its rows lie in one strip.
			first = (*sheet)(array).at(at.row(), size)
		} else {
			// Safety: a valid chunk's rows are within its block.
			first = column.At(array, at.row(), size)
		}
	})
	return first
}
