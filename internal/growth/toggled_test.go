package growth_test

import (
	"bytes"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type burning struct {
	ecs.Toggled
	Heat int
}

// halfBurning returns a world in which every other body has a toggled component.
func halfBurning(n int) (*sample, ecs.Component[burning]) {
	s := populated(n)
	fire := ecs.ComponentOf[burning](s.World)
	for i := 0; i < n; i += 2 {
		fire.Set(s.entities[i], burning{Heat: -i})
	}
	return s, fire
}

var toggledTrials = []trial{
	{"one entity with a toggled component", constant, 1000, func(n int) func() {
		s, fire := halfBurning(n)
		return func() {
			e := s.bodies.Spawn(body{})
			fire.Set(e, burning{})
			s.marked.Set(e, marked{})
			s.Despawn(s.Clone(e, 1)[0])
			fire.Remove(e)
			s.Despawn(e)
		}
	}},
	{"queries and bulk calls by a toggled component", linear, 1000, func(n int) func() {
		s, fire := halfBurning(n)
		lit, tracker := ecs.NewQuery(s.World), ecs.NewTracker[burning](s.World)
		heat, tagged := ecs.Read[burning](lit), ecs.NewQuery(s.World, ecs.With[marked]())
		return func() {
			ecs.Sort(heat, func(b *burning) int { return b.Heat })
			expect(s.marked.SetAll(lit, marked{}), (n+1)/2)
			expect(fire.RemoveAll(lit), (n+1)/2)
			fire.SetAll(tagged, burning{})
			for range tracker.Changes() {
			}
		}
	}},
	{"checkpoints with a toggled component", linear, 1000, func(n int) func() {
		s, _ := halfBurning(n)
		return func() {
			var file, text bytes.Buffer
			must(s.Save(&file))
			must(s.ExportJSON(&text))
			must(s.Load(&file))
			must(s.ImportJSON(&text))
		}
	}},
}
