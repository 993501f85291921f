package ecs

import (
	"iter"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Query selects entities by their components. Make it once and keep it: it
// follows the world as tables come and go, and needs no closing.
//
// Entities come table by table, in the order in which the tables were first used,
// and then by row. The same operations always give the same order.
type Query world.Query

func (q *Query) core() *world.Query        { return (*world.Query)(q) }
func (q *Query) filter() *archetype.Filter { return q.core().Declared().Filter }
func (q *Query) store() *archetype.Store   { return q.core().Store() }

// NewQuery returns the query for the entities that meet all the terms. [Read]
// and [Write] add columns to it, which are requirements too.
func NewQuery(s Scope, terms ...Term) *Query {
	w, sys := open(s, "NewQuery", "")
	q := w.NewQuery(sys)
	for _, t := range terms {
		t.addTo(q)
	}
	if sys != nil {
		sys.Queries = append(sys.Queries, q.Declared())
	}
	return (*Query)(q)
}

// Chunks yields the matching rows a block at a time, never an empty one. If q names
// a [Toggled] component, it yields the runs of matching rows within each block. Where chunks
// begin depends only on which row has which components. The loop holds no lock and, once
// warm, does not allocate. It panics if its body makes a structural change and goes on.
func (q *Query) Chunks() iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		q.mayLoop()
		f := q.filter()
		f.Blocks()
		// Asking the filter for each chunk leaves two more registers to the body.
		for i := 0; i < f.NumChunks(); i++ {
			c := f.ChunkAt(i)
			if !yield(Chunk(c)) {
				return
			}
			if !c.Valid(f) {
				panic(errMoved)
			}
		}
	}
}

// Count returns the number of matching entities, in time linear in the number
// of their chunks.
func (q *Query) Count() int { return q.filter().Count() }

// Matches reports whether e is alive and meets the query's terms.
func (q *Query) Matches(e Entity) bool { return q.core().Selects(e) }

// A Chunk is a run of rows of one table. It is valid until the next structural
// change, and only with the columns of the query that yielded it.
type Chunk archetype.Chunk

// Len returns the number of rows, which is the length of every column's slice.
func (c Chunk) Len() int { return archetype.Chunk(c).Len() }

// Entities returns the entity in each row. The slice is the table's own, and
// must not be written.
func (c Chunk) Entities() []Entity {
	return inline.Call(func() []Entity {
		rows := archetype.Chunk(c)
		if f := rows.Filter(); f == nil || !rows.Valid(f) {
			panic(errStaleChunk)
		}
		return rows.Entities()
	})
}

var errStaleChunk = world.Misuse("a chunk is used after a structural change, or outside its loop: take chunks afresh from the query, and record changes in a Commands")
