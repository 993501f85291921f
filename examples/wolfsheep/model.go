package main

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// Sheep and Wolf are the tags of the two species.
type (
	Sheep struct{}
	Wolf  struct{}
)

// An Animal spends 1 of its Energy in each step, and gains Meal by eating. Fertility is
// its chance of a birth in a step.
type Animal struct{ Energy, Meal, Fertility float64 }

// Grass is the number of steps until a cell's grass is fully grown.
type Grass int

// A Species begins with Count animals, which die when they have less energy than Least.
type Species struct {
	Count                  int
	Meal, Fertility, Least float64
}

// Params describe a square meadow, whose grass takes Regrowth steps to grow back.
type Params struct {
	Side, Regrowth int
	Sheep, Wolves  Species
}

// build stocks the meadow. In each step the sheep act, then the wolves, and then the grass grows.
func (p Params) build(w *ecs.World, s *scheduler.Scheduler) {
	meadow, r := space.Lattice{X: p.Side, Y: p.Side}, scheduler.NewRand(w.Seed())
	grass := space.NewGrid[Grass](w, meadow)
	for cell := range grass.Cells {
		if r.IntN(2) == 0 {
			grass.Cells[cell] = Grass(1 + r.IntN(p.Regrowth))
		}
	}

	flock := space.NewOccupancy[Sheep](w, meadow, space.AnyNumber)
	release(w, s, "sheep", p.Sheep, flock, &r, func(cell int, _ *ecs.Commands) bool {
		if grass.Cells[cell] > 0 {
			return false
		}
		grass.Cells[cell] = Grass(p.Regrowth)
		return true
	})

	pack := space.NewOccupancy[Wolf](w, meadow, space.AnyNumber)
	release(w, s, "wolves", p.Wolves, pack, &r, func(cell int, cmds *ecs.Commands) bool {
		if flock.Count(cell) == 0 {
			return false
		}
		prey := flock.First(cell)
		cmds.Despawn(prey)
		return flock.Remove(prey) // at once, so that the next wolf does not find it
	})

	s.Add("grass", func(sys *scheduler.System) scheduler.Job {
		return space.PerCell(sys, func(_ *space.Grid[Grass], next []Grass, from, to int) {
			for cell := from; cell < to; cell++ {
				next[cell] = max(next[cell]-1, 0)
			}
		})
	})
}

// release scatters the animals of the species K, and adds the system in which they take
// turns to walk, eat, and then die or breed. eat takes a meal from a cell, if it has one.
func release[K any](w *ecs.World, s *scheduler.Scheduler, name string, species Species,
	places *space.Occupancy[K], r *scheduler.Rand, eat func(cell int, cmds *ecs.Commands) bool) {
	type member struct {
		Kind K
		Animal
	}
	members := ecs.BundleOf[member](w)
	for range species.Count {
		a := Animal{float64(1 + r.IntN(int(2*species.Meal))), species.Meal, species.Fertility}
		places.Set(members.Spawn(member{Animal: a}), r.IntN(places.Len()))
	}

	s.Add(name, func(sys *scheduler.System) scheduler.Job {
		animals, cmds := ecs.Write[Animal](ecs.NewQuery(sys, ecs.With[K]())), sys.Commands()
		return scheduler.Serial(func() error {
			r := sys.Rand(ecs.Entity{})
			for e, a := range scheduler.Shuffled(animals, &r) {
				cell := places.RandomNeighbour(places.CellOf(e), space.Moore(1), &r)
				places.Set(e, cell)
				if a.Energy--; eat(cell, cmds) {
					a.Energy += a.Meal
				}
				if a.Energy < species.Least {
					cmds.Despawn(e)
				} else if r.Float64() < a.Fertility {
					a.Energy /= 2
					young := cmds.Reserve()
					members.SetLater(cmds, young, member{Animal: *a})
					places.SetLater(cmds, young, cell)
				}
			}
			return nil
		})
	})
}
