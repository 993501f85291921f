package ecs

import (
	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A loop notices a structural change made by its own body. It stands in for a
// lock, whose deferred release would keep iterators from being inlined.
//
// Its functions are not generic on purpose. Generic code is compiled in the user's
// package, which does not import archetype or world. The compiler finds there the
// body of one of their functions only if code here that is not generic has inlined it.
type loop struct {
	store   *archetype.Store
	version uint64
}

// errMoved is made once, so that the check is a compare and a branch.
var errMoved = world.Misuse("the world's structure changed inside a loop that then went on: record the change in a Commands and Apply it after the loop, or break")

var errDriven = world.Misuse("a per-chunk job loops over the query that drives it: to reach other entities, declare a second query with NewQuery(sys)")

// mayLoop panics if q's chunks are being dealt out to a per-chunk job.
func (q *Query) mayLoop() {
	if q.core().Declared().Driven {
		panic(errDriven)
	}
}

func beginLoop(s *archetype.Store) loop { return loop{s, s.Version()} }

// broken reports whether the structure has changed since the loop began.
func (l loop) broken() bool { return l.store.Version() != l.version }

// goOn panics if the loop is broken.
func (l loop) goOn() {
	if l.broken() {
		panic(errMoved)
	}
}

// The functions below give Each and Zip the chunks of a column's query, without checking
// them. They are here for the reason that [loop] gives. Unless the query sifts, a chunk is a
// whole block, and to take it as that saves some nanoseconds, which shows in small tables.

func (b *binding) catchUp()       { b.filter.Blocks() }
func (b *binding) numChunks() int { return b.filter.NumChunks() }

// rowsAt returns the entities of chunk i, and the address of its first value.
func (b *binding) rowsAt(i int, size uintptr) (entities []Entity, first column.Pointer) {
	inline.Do(func() {
		if f := b.filter; f.Sifts() {
			c := f.ChunkAt(i)
			entities, first = c.Entities(), c.First(b.index, size)
		} else {
			entities, first = f.Listed()[i].Entities(), b.index.In(f.Listed()[i])
		}
	})
	return entities, first
}

// pairAt returns the addresses of the first values in chunk i of two columns, and its length.
func (b *binding) pairAt(i int, other *binding, size, otherSize uintptr) (x, y column.Pointer, n int) {
	inline.Do(func() {
		if f := b.filter; f.Sifts() {
			c := f.ChunkAt(i)
			x, y, n = c.First(b.index, size), c.First(other.index, otherSize), c.Len()
		} else {
			block := f.Listed()[i]
			x, y, n = b.index.In(block), other.index.In(block), block.Len()
		}
	})
	return x, y, n
}
