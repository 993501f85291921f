package world

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/mask"
)

// A Query selects tables by their masks, and leaves toggled components to its filter's
// sieve. Terms and columns are added before it first runs.
type Query struct {
	declared access.Query
	store    *archetype.Store
	world    *World

	// The terms are lists of ids and not masks, each of which would copy the last.
	required, excluded []int
	anyOf              [][]int
	named              bitset.BitSet // what Exactly tolerates; includes Disabled if that may match
	exact              bool
}

// NewQuery returns a query with no terms, for sys or, if that is nil, for the world.
func (w *World) NewQuery(sys *access.System) *Query {
	q := &Query{store: w.store, world: w}
	q.declared = access.Query{Filter: w.store.NewFilter(q.Match), System: sys}
	q.declared.Filter.Owner = &q.declared
	return q
}

// World returns the query's world.
func (q *Query) World() *World { return q.world }

// Store returns the store of the query's world.
func (q *Query) Store() *archetype.Store { return q.store }

// Declared returns the query as the scheduler sees it, with its filter.
func (q *Query) Declared() *access.Query { return &q.declared }

// Require makes q match only the entities that have c.
func (q *Query) Require(c *Component) {
	if c.Stored.Toggled() {
		q.sieve().Require(c.Stored)
	} else {
		q.required = append(q.required, c.ID())
	}
	q.Tolerate(c.ID())
}

// Exclude makes q match only the entities that lack c.
func (q *Query) Exclude(c *Component) {
	if c.Stored.Toggled() {
		q.sieve().Exclude(c.Stored)
	} else {
		q.excluded = append(q.excluded, c.ID())
	}
}

// sieve returns q's filter, for a condition on toggled components.
func (q *Query) sieve() *archetype.Filter {
	q.declared.HasSieve = true
	return q.declared.Filter
}

// RequireAny makes q match only the entities that have one of choices.
func (q *Query) RequireAny(choices []*Component) {
	ids, stored := make([]int, len(choices)), make([]*archetype.Component, len(choices))
	for i, c := range choices {
		ids[i], stored[i] = c.ID(), c.Stored
		q.Tolerate(c.ID())
	}
	if slices.ContainsFunc(stored, (*archetype.Component).Toggled) {
		q.sieve().Require(stored...)
	} else {
		q.anyOf = append(q.anyOf, ids)
	}
}

// Tolerate keeps the component with the given id from ruling a table out.
func (q *Query) Tolerate(id int) { q.named.Set(uint(id)) }

// Exactly rules out every component that q does not name.
func (q *Query) Exactly() {
	q.exact = true
	q.sieve().Only(func(id int) bool { return q.named.Test(uint(id)) })
}

// AddColumn declares a column of c, of which u gives the mode. It panics once q
// has run, since the tables that q matches are settled by then.
func (q *Query) AddColumn(op string, c *Component, u access.Use, required bool) {
	if c.World != q.world {
		panic(ForeignError(op, c.Label, "a query"))
	}
	q.requireUnused(op, c.Label)
	if q.Tolerate(c.AsData(op).ID()); required {
		q.Require(c)
	}
	if c.Stored.Toggled() {
		q.sieve().Take(c.Stored)
	}
	u.Via, u.Label, u.Component = access.ViaColumn, c.Label, c.Stored
	q.Declare(op, u)
}

// Declare adds a column without changing what q matches, as one of edges needs. It
// likewise panics once q has run.
func (q *Query) Declare(op string, u access.Use) {
	q.requireUnused(op, u.Label)
	d := &q.declared
	u.Query = d
	d.Columns = append(d.Columns, u)
	d.System.Declare(u)
}

func (q *Query) requireUnused(op, label string) {
	if d := &q.declared; d.Filter.Used() || d.System != nil && !d.System.Open {
		panic(Misuse("%s on a query that has already run: declare every column right after NewQuery", Spell(op, label)))
	}
}

// Match reports whether q selects the table with mask m.
func (q *Query) Match(m mask.Mask) bool {
	for _, id := range q.required {
		if !m.Has(id) {
			return false
		}
	}
	if hasAny(&m, q.excluded) || m.Has(DisabledID) && !q.named.Test(DisabledID) {
		return false
	}
	for _, choices := range q.anyOf {
		if !hasAny(&m, choices) {
			return false
		}
	}
	return !q.exact || q.namesAll(m)
}

func hasAny(m *mask.Mask, ids []int) bool {
	for _, id := range ids {
		if m.Has(id) {
			return true
		}
	}
	return false
}

func (q *Query) namesAll(m mask.Mask) bool {
	for id := range m.All() {
		if !q.named.Test(uint(id)) {
			return false
		}
	}
	return true
}

// Selects reports whether e is alive and meets q's terms.
func (q *Query) Selects(e Entity) bool {
	t := q.store.TableOf(e)
	return t != nil && q.Match(t.Mask()) && q.declared.Filter.Admits(e)
}

// TablesOf returns the tables in which q matches rows, in a list that is valid
// until the next operation. It panics, naming op, if q is of another world.
func (w *World) TablesOf(q *Query, op string) []*archetype.Table {
	if q.world != w {
		panic(ForeignError(op, "", "a query"))
	}
	tables := w.scratch.tables[:0]
	for _, b := range q.declared.Filter.Blocks() {
		if t := b.Table(); len(tables) == 0 || tables[len(tables)-1] != t {
			tables = append(tables, t)
		}
	}
	w.scratch.tables = tables
	return tables
}
