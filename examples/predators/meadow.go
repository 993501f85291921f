package main

import (
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// The components.
type (
	Position struct{ X, Y int32 }
	// Energy falls by one in each step, and rises with each meal. At 0 an animal dies.
	Energy int32
	Sheep  struct{}
	Wolf   struct{}
	// Grass is one cell's patch. It can be eaten once Regrowth has counted down to 0.
	Grass struct{ Regrowth int32 }
)

// An Animal is the bundle for a Sheep or a Wolf.
type Animal[Kind any] struct {
	Position
	Energy
	Kind Kind
}

// The resources. All that a run needs is in the world, so a checkpoint holds all of it.
type (
	// Settings is what the command line chose, besides the world's seed.
	Settings struct{ Size, Steps int }
	// Meadow is a square grid whose opposite edges meet.
	Meadow struct {
		Size    int32
		Patches []ecs.Entity // the grass of each cell
	}
	// History has a census for each step so far.
	History struct{ Censuses []Census }
)

// A Census counts the animals, and the patches that can be eaten.
type Census struct{ Grass, Sheep, Wolves int }

func (m *Meadow) cell(p Position) int { return int(p.Y*m.Size + p.X) }

// A species says how a kind of animal lives.
type species struct {
	crowding float64 // animals to a cell, at the start
	stride   int     // cells it may go in a step, along each axis
	meal     Energy
	fertile  Energy  // the least that it needs to breed
	breeding float64 // the chance that it then does, in a step
}

var (
	sheep  = species{crowding: 0.1, stride: 2, meal: 8, fertile: 8, breeding: 0.08}
	wolves = species{crowding: 0.02, stride: 4, meal: 10, fertile: 20, breeding: 0.08}
)

const regrowth = 20 // steps

// newSimulation returns an empty world with its systems. A world must have met a
// type before it can load it, and the systems name all but Settings.
func newSimulation(seed uint64, options ...scheduler.Option) (*ecs.World, *scheduler.Scheduler) {
	w := ecs.NewWorld(ecs.Seed(seed))
	s := scheduler.New(w, options...)
	s.Add("grass grows", grow)
	s.Add("sheep wander", wander[Sheep](sheep))
	s.Add("wolves wander", wander[Wolf](wolves))
	s.Add("sheep graze", graze[Sheep])
	s.Add("wolves hunt", hunt[Sheep])
	s.Add("sheep breed or starve", breedOrStarve[Sheep](sheep))
	s.Add("wolves breed or starve", breedOrStarve[Wolf](wolves))
	s.Add("census", census(ecs.WriteResource[History](w)))
	return w, s
}

func populate(w *ecs.World, size int) {
	r := rand.New(rand.NewPCG(w.Seed(), 0))
	meadow := ecs.WriteResource[Meadow](w)
	meadow.Size = int32(size)
	ecs.BundleOf[struct{ Grass }](w).SpawnFunc(size*size, func(_ int, e ecs.Entity, patch *struct{ Grass }) {
		patch.Regrowth = max(0, r.Int32N(2*regrowth)-regrowth)
		meadow.Patches = append(meadow.Patches, e)
	})
	release[Sheep](w, sheep, meadow, r)
	release[Wolf](w, wolves, meadow, r)
}

func release[Kind any](w *ecs.World, kind species, meadow *Meadow, r *rand.Rand) {
	count := int(kind.crowding * float64(len(meadow.Patches)))
	ecs.BundleOf[Animal[Kind]](w).SpawnFunc(count, func(_ int, _ ecs.Entity, a *Animal[Kind]) {
		a.Position = Position{r.Int32N(meadow.Size), r.Int32N(meadow.Size)}
		a.Energy = 1 + Energy(r.Int32N(int32(2*kind.fertile)))
	})
}
