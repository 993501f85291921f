package scheduler

import (
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/side/edge"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// keepEdges copies the values of u's edges, but for those whose sources are in a query
// on which the phase has declared that it writes them.
func (c *checker) keepEdges(u access.Use) {
	writable := map[archetype.Entity]bool{}
	for _, v := range c.uses.Like(u) {
		if v.Write && u.Same(v) {
			for rows := range access.Chunks(v.Query.Filter) {
				for _, e := range rows.Entities() {
					writable[e] = true
				}
			}
		}
	}
	u.Edges.EachRun(func(source archetype.Entity, values column.Pointer, n int) {
		if !writable[source] {
			c.keep(region{source: source, label: u.Label, remedy: u.Rule().Remedy}, u.Edges.Type, values, n)
		}
	})
}

// denyEdges makes it panic to reach edges by their ends, unless the phase has declared that.
func (c *checker) denyEdges(w *world.World) {
	for _, n := range edge.All(w) {
		like := c.uses.Like(access.Use{Edges: &n.Edges})
		if !slices.ContainsFunc(like, func(u access.Use) bool { return u.Edges == &n.Edges && u.Rule().ByEntity }) {
			n.Denial = fmt.Errorf("%w: it looked up edges %s by entity: declare that with EdgesOf(sys)", ErrAccess, n.Label)
		}
	}
}

func allowEdges(w *world.World) {
	for _, n := range edge.All(w) {
		n.Denial = nil
	}
}
