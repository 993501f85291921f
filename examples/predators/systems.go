package main

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func grow(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	grass := ecs.Write[Grass](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		patches := grass.Of(c)
		for i := range patches {
			patches[i].Regrowth = max(patches[i].Regrowth-1, 0)
		}
	})
}

// wander moves animals at random. Each has a stream of its own, so it does not
// matter which worker moves it.
func wander[Kind any](kind species) func(*scheduler.System) scheduler.Job {
	return func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys, ecs.With[Kind]())
		pos, meadow := ecs.Write[Position](q), ecs.ReadResource[Meadow](sys)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			ps, size := pos.Of(c), meadow.Size
			for i, e := range c.Entities() {
				r := sys.Rand(e)
				dx, dy := r.IntN(2*kind.stride+1)-kind.stride, r.IntN(2*kind.stride+1)-kind.stride
				ps[i] = Position{(ps[i].X + int32(dx) + size) % size, (ps[i].Y + int32(dy) + size) % size}
			}
		})
	}
}

// graze lets each patch of grown grass feed one of the sheep on it. A draw says which.
// If the earlier row ate, the old would always beat the young, and a trait that
// some of the first sheep happened to have would spread as if it were of use.
func graze[Prey any](sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys, ecs.With[Prey]())
	pos, energy := ecs.Read[Position](q), ecs.Write[Energy](q)
	grass, meadow := ecs.ReadLookup[Grass](sys), ecs.ReadResource[Meadow](sys)
	crop := scheduler.NewScatter(sys, func(patch *Grass, steps int32) { patch.Regrowth = steps })
	return scheduler.Contend(sys, q, func(c ecs.Chunk, wanted []ecs.Entity) {
		for i, p := range pos.Of(c) {
			if patch := meadow.Patches[meadow.cell(p)]; grass.Get(patch).Regrowth == 0 {
				wanted[i] = patch
			}
		}
	}, func(c ecs.Chunk, won []ecs.Entity) {
		es, patches := energy.Of(c), crop.Of(c)
		for i, patch := range won {
			if patch != (ecs.Entity{}) {
				es[i] += sheep.meal
				patches.Send(patch, regrowth)
			}
		}
	})
}

// hunt lets a wolf eat a sheep in its cell. A cell loses at most one sheep in a step: one
// draw says which is in danger, and a second which of the wolves gets it.
func hunt[Prey any](sys *scheduler.System) scheduler.Job {
	flock, pack := ecs.NewQuery(sys, ecs.With[Prey]()), ecs.NewQuery(sys, ecs.With[Wolf]())
	sheepPos := ecs.Read[Position](flock)
	wolfPos, energy := ecs.Read[Position](pack), ecs.Write[Energy](pack)
	meadow, buffers := ecs.ReadResource[Meadow](sys), sys.ChunkCommands()

	// A variable is not in a checkpoint, so this one carries nothing from step to step.
	var prey []ecs.Entity // by cell
	forget := scheduler.Serial(func() error {
		prey = append(prey[:0], make([]ecs.Entity, len(meadow.Patches))...)
		return nil
	})
	expose := scheduler.Contend(sys, flock, func(c ecs.Chunk, cells []int) {
		for i, p := range sheepPos.Of(c) {
			cells[i] = meadow.cell(p)
		}
	}, func(c ecs.Chunk, cells []int) {
		for i, e := range c.Entities() {
			if cells[i] >= 0 {
				prey[cells[i]] = e // a cell has one winner, so no other worker writes here
			}
		}
	})
	eat := scheduler.Contend(sys, pack, func(c ecs.Chunk, wanted []ecs.Entity) {
		for i, p := range wolfPos.Of(c) {
			wanted[i] = prey[meadow.cell(p)]
		}
	}, func(c ecs.Chunk, won []ecs.Entity) {
		es, cmds := energy.Of(c), buffers.Of(c)
		for i, victim := range won {
			if victim != (ecs.Entity{}) {
				cmds.Despawn(victim)
				es[i] += wolves.meal
			}
		}
	})
	return scheduler.Phases(forget, expose, eat)
}

// breedOrStarve records births and deaths from all workers. A parent gives its
// young half of its energy, and its Kind with any traits that are in it.
func breedOrStarve[Kind any](kind species) func(*scheduler.System) scheduler.Job {
	return func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		pos, energy, traits := ecs.Read[Position](q), ecs.Write[Energy](q), ecs.Read[Kind](q)
		young, buffers := ecs.BundleOf[Animal[Kind]](sys), sys.ChunkCommands()
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			ps, es, cmds := pos.Of(c), energy.Of(c), buffers.Of(c)
			for i, e := range c.Entities() {
				es[i]--
				r := sys.Rand(e)
				switch {
				case es[i] <= 0:
					cmds.Despawn(e)
				case es[i] >= kind.fertile && r.Float64() < kind.breeding:
					share := es[i] / 2
					es[i] -= share
					young.SpawnLater(cmds, Animal[Kind]{ps[i], share, traits.Of(c)[i]})
				}
			}
		})
	}
}

// census takes the history from the world: declared on sys, a resource that is
// written would keep the count on one worker.
func census(history *History) func(*scheduler.System) scheduler.Job {
	return func(sys *scheduler.System) scheduler.Job {
		flock, pack := ecs.NewQuery(sys, ecs.With[Sheep]()), ecs.NewQuery(sys, ecs.With[Wolf]())
		q := ecs.NewQuery(sys)
		grass := ecs.Read[Grass](q)
		return scheduler.Reduce(q, 0,
			func(c ecs.Chunk) (grown int) {
				for _, patch := range grass.Of(c) {
					if patch.Regrowth == 0 {
						grown++
					}
				}
				return grown
			},
			func(a, b int) int { return a + b },
			func(grown int) {
				history.Censuses = append(history.Censuses, Census{grown, flock.Count(), pack.Count()})
			},
		)
	}
}
