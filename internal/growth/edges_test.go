package growth_test

import (
	"bytes"
	"reflect"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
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

// propagate takes a step that passes the health down s's tree, which has n entities.
func (s *sample) propagate(n int) {
	steps := scheduler.New(s.World, scheduler.Workers(1))
	defer steps.Close()
	steps.Add("count", func(sys *scheduler.System) scheduler.Job {
		return scheduler.Propagate[ecs.ChildOf](sys, func(ecs.Entity, *health, *health) { n-- })
	})
	must(steps.Step())
	expect(n, 0)
}

var edgeTrials = []trial{
	{"propagating down a deep and a wide tree", linear, 3000, func(n int) func() {
		deep, wide := chain(n, false), star(n)
		return func() {
			deep.propagate(n)
			wide.propagate(n + 1)
		}
	}},
	{"spawning with a link to a target of many", constant, 1000, func(n int) func() {
		s := star(n)
		return func() {
			links, _ := ecs.DynamicOf(s.World, reflect.TypeFor[likes]()).Relation()
			e := ecs.SpawnLinked(s.bodies, body{}, links, s.entities[0])
			ecs.SpawnLinkedLater(s.commands, s.bodies, body{}, s.childOf, e)
			must(s.commands.Apply())
			s.Despawn(e)
		}
	}},
	{"tracking many targets", linear, 1000, func(n int) func() {
		s := star(n)
		return func() {
			tracker := ecs.NewTracker[ecs.Target[likes]](s)
			expect(read(tracker, -1), n)
			s.Reset()
			expect(read(tracker, -1), n)
		}
	}},
	{"one edge of a hub", constant, 2000, func(n int) func() {
		s, contacts := hub(n)
		centre, entities, turn := s.entities[0], s.Len(), 0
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
			expect(s.Len(), entities-2*turn)
		}
	}},
	{"copying a small tree whose root is a hub", constant, 2000, func(n int) func() {
		s, contacts := hub(n)
		centre := s.entities[0]
		for _, leaf := range s.entities[n/512*256+1:][:2] { // at the same places within their runs, whatever n is
			must(s.childOf.Set(leaf, centre))
		}
		// A clone gets every edge that leaves its original, so its hub has only incoming ones.
		sink := s.Spawn()
		for _, leaf := range s.entities[1:] {
			must(contacts.Set(leaf, sink, contact{}))
		}
		for _, leaf := range s.entities[n/512*256+3:][:2] {
			must(s.childOf.Set(leaf, sink))
		}
		return func() {
			_, err := ecs.CaptureScene(s.World, centre)
			must(err)
			to := 0
			for range contacts.To(s.CloneTree(sink, 1)[0]) {
				to++
			}
			expect(to, 2)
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
