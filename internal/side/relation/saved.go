package relation

import (
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/arena"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
	"github.com/colonnade-ecs/colonnade/internal/side/relation/links"
)

// saved is the links of a checkpoint. The markers are saved as components are.
type saved struct {
	graphs []graph                       // by the number of the marker in the State
	live   map[*column.Type]*links.Graph // from Capture to Compile
	own    []links.Graph                 // a snapshot's memory, by the index of graphs
}

// A graph is the links of one relation. It is zero for any other component.
type graph struct {
	*links.Graph
	marker checkpoint.Type
}

func (s *side) Capture(reuse checkpoint.Part) checkpoint.Part {
	p, ok := reuse.(*saved)
	if !ok {
		p = &saved{live: map[*column.Type]*links.Graph{}}
	}
	for _, r := range s.all() {
		p.live[r.Marker.Type] = &r.Links
	}
	return p
}

func (p *saved) Compile(s *checkpoint.State) error {
	p.graphs = arena.Resize(p.graphs, len(s.Components))
	clear(p.graphs)
	for n := range s.Components {
		if c := &s.Components[n]; c.Used && c.Relation {
			p.graphs[n] = graph{p.live[c.Column], c.Type}
		}
	}
	clear(p.live)
	return nil
}

// all yields the relations with their numbers.
func (p *saved) all(yield func(int, graph) bool) {
	for n, g := range p.graphs {
		if g.Graph != nil && !yield(n, g) {
			return
		}
	}
}

func (p *saved) Empty() bool {
	return !slices.ContainsFunc(p.graphs, func(g graph) bool { return g.Graph != nil })
}

func (p *saved) Own() error {
	p.own = arena.Resize(p.own, len(p.graphs))
	for n, g := range p.all {
		p.own[n].CopyFrom(g.Graph)
		p.graphs[n].Graph = &p.own[n]
	}
	return nil
}

func (p *saved) Target(relation int, source uint32) uint32 { return p.graphs[relation].Target(source) }

func (p *saved) Sources(relation int) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		p.graphs[relation].All()(func(source, _ uint32) bool { return yield(source) })
	}
}

func (p *saved) Write(w *wire.Writer) {
	for _, g := range p.all {
		w.Count(g.Len())
		for source, target := range g.All() {
			w.Uint(uint64(target)<<32|uint64(source), 8)
		}
	}
}

func (p *saved) Export(x *checkpoint.Exporter) {
	x.List("{}", "\n  ", func() {
		for n, g := range p.all {
			x.HandleList("\n    ", g.marker.Name, x.Handles(p.Sources(n)))
		}
	})
}

// Diff has nothing to add: through checkpoint.Links, a target is compared with its
// entity, and the order of sources with that of rows.
func (p *saved) Diff(*checkpoint.Differ, checkpoint.Part) {}

func (s *side) Prepare(p checkpoint.Part, _ bool) (checkpoint.Part, error) { return p, nil }

func (s *side) Install(part checkpoint.Part, borrowed bool) {
	var none links.Graph
	for _, r := range s.relations {
		if r.installs++; !borrowed {
			r.Links = none
		} else if r.Links.Len() > 0 {
			r.Links.CopyFrom(&none)
		}
	}
	for _, g := range part.(*saved).all {
		if r := s.relationOf(s.world.ComponentOf(g.marker.Column.Reflect())); borrowed {
			r.Links.CopyFrom(g.Graph)
		} else {
			r.Links = *g.Graph
		}
	}
}
