package relation

import (
	"cmp"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/side/relation/links"
)

// blank returns a part with an empty graph for each relation of s.
func blank(s *checkpoint.State) *saved {
	p := &saved{graphs: make([]graph, len(s.Components))}
	for n, c := range s.Components {
		if c.Relation {
			p.graphs[n] = graph{new(links.Graph), c.Type}
		}
	}
	return p
}

func (s *side) acyclic(g graph) bool { return s.world.Cascades(g.marker.Column.Reflect()) }

func (s *side) Read(r *checkpoint.Reader) checkpoint.Part {
	p := blank(&r.State)
	for _, n := range r.Relations() {
		for left := r.Count(); left > 0 && r.Err() == nil; left-- {
			pair := r.Uint(8)
			if n < 0 {
				continue
			}
			g, source, target := p.graphs[n], uint32(pair), uint32(pair>>32)
			if r.Image.Alive(source) && r.Image.Alive(target) && g.Target(source) == 0 {
				g.Link(source, target)
			} else {
				r.Corrupt("%s links slot %d to slot %d: one is not alive, or the first has a target already", g.marker.Name, source, target)
			}
		}
	}
	if r.Err() == nil {
		r.Fail(s.validate(p, &r.State))
	}
	return p
}

// validate verifies that exactly the sources have each relation's marker, and
// that no cascading relation has a cycle.
func (s *side) validate(p *saved, state *checkpoint.State) error {
	tagged := make([]int, len(p.graphs))
	for _, t := range state.Image.Tables {
		for _, n := range t.Components {
			g := p.graphs[n]
			for i := 0; g.Graph != nil && i < len(t.Runs); i++ {
				list := checkpoint.EntitiesOf(t.Runs[i])
				if k := slices.IndexFunc(list, func(e entity) bool { return g.Target(e.Slot()) == 0 }); k >= 0 {
					return checkpoint.Invalid("entity %v has the relation %s and no target", list[k], g.marker.Name)
				}
			}
			tagged[n] += t.Rows
		}
	}
	for n, g := range p.all {
		if tagged[n] != g.Len() {
			return checkpoint.Invalid("%s has %d links and %d sources", g.marker.Name, g.Len(), tagged[n])
		}
		if err := g.Check(state.Image.Alive, s.acyclic(g)); err != nil {
			return checkpoint.Invalid("the links of %s: %v", g.marker.Name, err)
		}
	}
	return nil
}

func (s *side) Import(m *checkpoint.Importer, sources jsondoc.Value) checkpoint.Part {
	p := blank(&m.State)
	m.Later(func() { s.importLinks(p, m, sources) })
	return p
}

// importLinks links the sources of each target in the order of "sources", and any
// that it leaves out in the order of "entities".
func (s *side) importLinks(p *saved, m *checkpoint.Importer, sources jsondoc.Value) {
	type key struct {
		relation int
		source   entity
	}
	type link struct {
		key
		rank   int
		target entity
		at     jsondoc.Value
	}
	ranks := map[key]int{} // negative, so that those listed come first
	for name, list := range sources.Members() {
		n, count := m.Relation(name, list), list.Len()
		for i, v := range list.Items() {
			ranks[key{n, m.Entity(v)}] = i - count
		}
	}
	var all []link
	m.EachTarget(func(n int, source entity, target jsondoc.Value) {
		all = append(all, link{key{n, source}, ranks[key{n, source}], m.Entity(target), target})
	})
	slices.SortStableFunc(all, func(a, b link) int { return cmp.Compare(a.rank, b.rank) })
	for i := 0; i < len(all) && all[i].at.OK(); i++ {
		switch l, g := all[i], p.graphs[all[i].relation]; {
		case !m.Alive(l.target):
			l.at.Invalid("the target %v is not among the entities", l.target)
		case s.acyclic(g) && g.WouldCycle(l.source.Slot(), l.target.Slot()):
			l.at.Invalid("this link closes a cycle in %s", g.marker.Name)
		default:
			g.Link(l.source.Slot(), l.target.Slot())
		}
	}
}
