package ecs

import (
	"iter"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/side/edge"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// An EdgeColumn gives the edges that leave the rows of one query's chunks. An edge has
// one source, so workers with different rows never write the same value.
type EdgeColumn[E any] struct {
	network *edge.Network
	filter  *archetype.Filter
}

// WriteEdges declares that the values of the edges from q's entities are written, and
// returns the column for that. It does not change what q matches. It panics once q has run.
//
// A per-chunk job on q stays on all workers, unless its system also has [EdgesOf] for E,
// through which it could read what another worker is writing. It then runs on one, and
// may write those values through either handle. To record commands and stay on all
// workers, use a handle that was made on the world.
func WriteEdges[E any](q *Query) EdgeColumn[E] {
	n := networkOf[E](q.core().World(), "WriteEdges")
	q.core().Declare("WriteEdges", access.Use{Via: access.ViaEdgeColumn, Write: true, Label: n.Label, Edges: &n.Edges})
	return EdgeColumn[E]{n, q.filter()}
}

// Of is [Edges.From] for the entity in one row of c. The loop panics unless c is a chunk
// of the column's query, and has that row.
func (col EdgeColumn[E]) Of(c Chunk, row int) iter.Seq2[Entity, *E] {
	// The checks are inside the function, where they do not keep Of from being inlined.
	return func(yield func(Entity, *E) bool) { outgoing[E](col.network, sourceIn(c, row, col.filter), true)(yield) }
}

var errForeignEdges = world.Misuse("a column of edges is used with a chunk of another query or another world: take chunks from the query that made the column")

func sourceIn(c Chunk, row int, f *archetype.Filter) Entity {
	source := c.Entities()[row]
	if archetype.Chunk(c).Filter() != f {
		panic(errForeignEdges)
	}
	return source
}
