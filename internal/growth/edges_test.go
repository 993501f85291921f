package growth_test

import (
	"bytes"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type contact struct{ Weight float32 }

// hub returns a world in which the first of n+1 bodies has an edge to and from each other.
func hub(n int) (*sample, ecs.Edges[contact]) {
	s := populated(n + 1)
	contacts := ecs.EdgesOf[contact](s)
	for _, e := range s.entities[1:] {
		must(contacts.Set(s.entities[0], e, contact{1}))
		must(contacts.Set(e, s.entities[0], contact{2}))
	}
	return s, contacts
}

var edgeTrials = []trial{
	{"one edge of a hub", constant, 2000, func(n int) func() {
		s, contacts := hub(n)
		centre, turn := s.entities[0], 0
		return func() {
			turn++
			// These lie at the same places within their runs, whatever n is.
			early, late := s.entities[turn], s.entities[n/512*256+turn]
			for _, leaf := range []ecs.Entity{early, late} {
				contacts.Get(centre, leaf).Weight++
				contacts.Remove(centre, leaf)
				must(contacts.Set(centre, leaf, contact{}))
				contacts.RemoveLater(s.commands, leaf, centre)
				contacts.SetLater(s.commands, leaf, centre, contact{})
				must(s.commands.Apply())
				for range contacts.To(leaf) {
					s.Describe(centre)
				}
				s.Despawn(s.Clone(leaf, 1)[0])
				s.Despawn(leaf)
			}
			from, _ := contacts.Degree(centre)
			expect(from, n-2*turn)
		}
	}},
	{"all the edges of a hub", linear, 2000, func(n int) func() {
		return func() {
			s, contacts := hub(n)
			q, met := ecs.NewQuery(s), 0
			column := ecs.WriteEdges[contact](q)
			for range contacts.From(s.entities[0]) {
				met++
			}
			for range contacts.To(s.entities[0]) {
				met++
			}
			for c := range q.Chunks() {
				for row := range c.Len() {
					for range column.Of(c, row) {
						met++
					}
				}
			}
			expect(met, 4*n)
			var file bytes.Buffer
			must(s.Save(&file))
			must(s.Load(&file))
			must(s.ExportJSON(&file))
			must(s.ImportJSON(&file))
			s.Compact()
			s.Clone(s.entities[0], 1)
			must(s.Check())
			s.Despawn(s.entities[0])
			expect(s.Stats().Edges[0].Edges, n)
		}
	}},
}
