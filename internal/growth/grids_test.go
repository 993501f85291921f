package growth_test

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// housed returns a world of n bodies and n cells. Half the bodies are in cell 0, and
// the others have a cell each.
func housed(n int) *sample {
	s, l := populated(n), space.Lattice{X: n / 10, Y: 10, WrapX: true}
	space.NewGrid[health](s.World, l)
	places := space.NewOccupancy[body](s.World, l, space.AnyNumber)
	for i, e := range s.entities {
		places.Set(e, i*(i%2))
	}
	return s
}

var gridTrials = []trial{
	{"one entity in a large occupancy", constant, 1000, func(n int) func() {
		s := housed(n)
		places := ecs.WriteResource[space.Occupancy[body]](s)
		return func() {
			var r scheduler.Rand
			for range 50 {
				e := s.Spawn()
				places.Set(e, places.RandomEmpty(&r))
				places.SetLater(s.commands, e, places.RandomNeighbour(places.CellOf(e), space.VonNeumann(n), &r))
				must(s.commands.Apply())
				places.Set(e, 0)
				expect(places.Count(0), n/2+1)
				s.Despawn(e)
			}
		}
	}},
	{"many entities in an occupancy", linear, 1000, func(n int) func() { return func() { housed(n).changeAll() } }},
	storing("a grid and an occupancy", 500, housed),
}
