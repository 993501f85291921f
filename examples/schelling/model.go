package main

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// A Household belongs to group 1 or 2.
type Household struct {
	Group int
	Happy bool
}

// Params describe a square town. A household is happy if at least Wanted of the others
// within Radius cells are of its own group.
type Params struct{ Side, Households, Radius, Wanted int }

// build settles the households at random. In each step they look around in turn, and
// those that are not happy move to any empty cell.
func (p Params) build(w *ecs.World, s *scheduler.Scheduler) {
	town := space.NewOccupancy[Household](w, space.Lattice{X: p.Side, Y: p.Side}, 1)
	households, r := ecs.ComponentOf[Household](w), scheduler.NewRand(w.Seed())
	for i := range p.Households {
		town.Set(households.Bundle().Spawn(Household{Group: 1 + i%2}), town.RandomEmpty(&r))
	}

	s.Add("move", func(sys *scheduler.System) scheduler.Job {
		all := ecs.Write[Household](ecs.NewQuery(sys))
		return scheduler.Serial(func() error {
			r := sys.Rand(ecs.Entity{})
			for e, h := range scheduler.Shuffled(all, &r) {
				alike := 0
				for cell := range town.Neighbours(town.CellOf(e), space.Moore(p.Radius)) {
					if other := households.Get(town.First(cell)); other != nil && other.Group == h.Group {
						alike++
					}
				}
				if h.Happy = alike >= p.Wanted; !h.Happy {
					town.Set(e, town.RandomEmpty(&r))
				}
			}
			return nil
		})
	})
}
