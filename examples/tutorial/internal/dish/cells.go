// Package dish is a model of bacteria that play rock, paper, scissors.
package dish

import (
	"math"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/kernel"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// The components.
type (
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Strain   int32                        // 0, 1 or 2
	Crowd    struct{ All, Enemies int32 } // how many cells are near
)

// Cell is a bundle: the components that a cell begins with.
type Cell struct {
	Position
	Velocity
	Strain
	Crowd
}

// Settings is a resource: the world has just one.
type Settings struct{ Side, Speed float32 }

// New returns a square dish, with ten cells to a unit of area.
func New(side, speed float32, seed uint64) *ecs.World {
	w := ecs.NewWorld(ecs.Seed(seed))
	*ecs.WriteResource[Settings](w) = Settings{side, speed}
	r := scheduler.NewRand(seed)
	ecs.BundleOf[Cell](w).SpawnFunc(int(10*side*side), func(i int, _ ecs.Entity, c *Cell) {
		c.Position = Position{side * float32(r.Float64()), side * float32(r.Float64())}
		c.Velocity = anyWay(&r, speed)
		c.Strain = Strain(i % 3)
	})
	return w
}

// anyWay returns a velocity in a random direction.
func anyWay(r *scheduler.Rand, speed float32) Velocity {
	angle := 2 * math.Pi * float32(r.Float64())
	return Velocity{speed * kernel.Cos(angle), speed * kernel.Sin(angle)}
}
