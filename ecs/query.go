package ecs

import (
	"iter"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/hidden"
	"github.com/colonnade-ecs/colonnade/internal/inline"
	"github.com/colonnade-ecs/colonnade/internal/scope"
	"github.com/colonnade-ecs/colonnade/mask"
)

type queryState = hidden.Value[scope.Query]

// A Query selects entities by their components. Make it once and keep it: it
// follows the world as tables come and go, and needs no closing.
//
// Entities come table by table, in the order in which the tables were first used,
// and then by row. The same operations always give the same order.
type Query struct {
	queryState
	filter *archetype.Filter
	store  *archetype.Store
	world  *World
	driven bool // see scope.Query

	required, excluded mask.Mask
	anyOf              []mask.Mask
	named              mask.Mask // what Exactly tolerates; includes Disabled if that may match
	exact              bool
}

// NewQuery returns the query for the entities that meet all the terms. [Read]
// and [Write] add columns to it, which are requirements too.
func NewQuery(s Scope, terms ...Term) *Query {
	w, sys := open(s, "NewQuery", "")
	q := &Query{store: w.store, world: w}
	for _, t := range terms {
		q.add(t)
	}
	q.filter = w.store.NewFilter(q.match)
	state := hidden.Of(&q.queryState)
	*state = scope.Query{Filter: q.filter, Runtime: &w.rt, System: sys, Driven: &q.driven}
	*hidden.Of(q.filter) = state
	if sys != nil {
		sys.Queries = append(sys.Queries, state)
	}
	return q
}

func (q *Query) add(t Term) {
	switch t.op {
	case termWith:
		q.name(t.resolve(q.world), true)
	case termWithout:
		q.excluded = q.excluded.With(t.resolve(q.world).ID())
	case termAnyOf:
		var choices mask.Mask
		for _, choice := range t.choices {
			choices = choices.With(choice.resolve(q.world).ID())
		}
		q.anyOf, q.named = append(q.anyOf, choices), q.named.Union(choices)
	case termExactly:
		q.exact = true
	case termDisabled:
		q.named = q.named.With(disabledID)
	default:
		panic(misuse("NewQuery with a zero Term: make terms with With, Without, AnyOf, Exactly or IncludeDisabled"))
	}
}

func (q *Query) name(k *kind, required bool) {
	q.named = q.named.With(k.ID())
	if required {
		q.required = q.required.With(k.ID())
	}
}

func (q *Query) match(m mask.Mask) bool {
	if !m.Contains(q.required) || m.Intersects(q.excluded) || m.Has(disabledID) && !q.named.Has(disabledID) {
		return false
	}
	for _, choices := range q.anyOf {
		if !m.Intersects(choices) {
			return false
		}
	}
	return !q.exact || q.named.Contains(m)
}

// Chunks yields the matching rows a block at a time, never an empty one. Where
// chunks begin depends on row numbers alone. The loop holds no lock and does not
// allocate. It panics if its body makes a structural change and goes on.
func (q *Query) Chunks() iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		q.mayLoop()
		f := q.filter
		f.Blocks()
		// Asking the filter for each block leaves two more registers to the body.
		for i := 0; i < len(f.Listed()); i++ {
			c := f.Chunk(f.Listed()[i])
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
func (q *Query) Count() (n int) {
	for _, b := range q.filter.Blocks() {
		n += b.Len()
	}
	return n
}

// Matches reports whether e is alive and meets the query's terms.
func (q *Query) Matches(e Entity) bool {
	t := q.store.TableOf(e)
	return t != nil && q.match(t.Mask())
}

// tablesOf sets work.tables to the non-empty tables that q matches, and returns it.
func (w *World) tablesOf(q *Query, op string) []*archetype.Table {
	if q.world != w {
		panic(foreign(op, "", "a query"))
	}
	tables := w.work.tables[:0]
	for blocks := q.filter.Blocks(); len(blocks) > 0; {
		t := blocks[0].Table()
		tables, blocks = append(tables, t), blocks[len(t.Blocks()):]
	}
	w.work.tables = tables
	return tables
}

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

var errStaleChunk = misuse("a chunk is used after a structural change, or outside its loop: take chunks afresh from the query, and record changes in a Commands")
