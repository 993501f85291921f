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

// graze writes to other entities through a lookup. Two sheep may want one patch, so
// the scheduler runs it on one worker, and the sheep in the earlier row eats.
func graze(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys, ecs.With[Sheep]())
	pos, energy := ecs.Read[Position](q), ecs.Write[Energy](q)
	grass, meadow := ecs.WriteLookup[Grass](sys), ecs.ReadResource[Meadow](sys)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		es := energy.Of(c)
		for i, p := range pos.Of(c) {
			if patch := grass.Get(meadow.Patches[meadow.cell(p)]); patch.Regrowth == 0 {
				patch.Regrowth = regrowth
				es[i] += sheep.meal
			}
		}
	})
}

// hunt lets each wolf eat a sheep in its cell. A cell loses at most one sheep in a step.
func hunt(sys *scheduler.System) scheduler.Job {
	flock, pack := ecs.NewQuery(sys, ecs.With[Sheep]()), ecs.NewQuery(sys, ecs.With[Wolf]())
	sheepPos := ecs.Read[Position](flock)
	wolfPos, energy := ecs.Read[Position](pack), ecs.Write[Energy](pack)
	meadow, cmds := ecs.ReadResource[Meadow](sys), sys.Commands()

	// A variable is not in a checkpoint, so this one carries nothing from step to step.
	var prey []ecs.Entity
	return scheduler.Serial(func() error {
		prey = append(prey[:0], make([]ecs.Entity, len(meadow.Patches))...)
		for e, p := range ecs.Each(sheepPos) {
			prey[meadow.cell(*p)] = e
		}
		for p, fed := range ecs.Zip(wolfPos, energy) {
			if victim := &prey[meadow.cell(*p)]; *victim != (ecs.Entity{}) {
				cmds.Despawn(*victim)
				*victim = ecs.Entity{}
				*fed += wolves.meal
			}
		}
		return nil
	})
}

// breedOrStarve records births and deaths from all workers. A parent gives its
// young half of its energy.
func breedOrStarve[Kind any](kind species) func(*scheduler.System) scheduler.Job {
	return func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys, ecs.With[Kind]())
		pos, energy := ecs.Read[Position](q), ecs.Write[Energy](q)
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
					young.SpawnLater(cmds, Animal[Kind]{Position: ps[i], Energy: share})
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
