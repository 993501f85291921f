package main

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A Brain decides where its entity goes.
type Brain struct {
	Speed, Sight float32
	// Now takes over while the hero is in sight. Until then the entity drifts.
	Now Behaviour
}

// A Behaviour returns a velocity, as a multiple of the brain's speed.
type Behaviour interface {
	steer(toHero Vector, r scheduler.Rand) Vector
}

// Registering the behaviours lets scenes name them, and checkpoints hold them.
func init() { ecs.RegisterInterface[Behaviour](Chase{}, Circle{}, &Charge{}) }

// Chase goes straight for the hero.
type Chase struct{}

func (Chase) steer(toHero Vector, _ scheduler.Rand) Vector { return toHero.sized(1) }

// Circle closes in on a spiral.
type Circle struct{ Swirl float32 }

func (c Circle) steer(toHero Vector, _ scheduler.Rand) Vector {
	return toHero.plus(Vector{-toHero.Y, toHero.X}.times(c.Swirl)).sized(1)
}

// Charge takes aim, stands for a moment, and then runs blindly. It has state, and each
// instance of a scene gets its own.
type Charge struct {
	Aim  Vector
	Left int32
}

func (c *Charge) steer(toHero Vector, r scheduler.Rand) Vector {
	const running = 40
	if c.Left--; c.Left < 0 {
		c.Aim, c.Left = toHero.sized(1), int32(running+10+r.IntN(40))
	}
	if c.Left > running {
		return Vector{}
	}
	return c.Aim.times(4)
}

// think sets the velocity of all that has a brain.
func think(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	brains, pos, vel := ecs.Write[Brain](q), ecs.Read[Position](q), ecs.Write[Velocity](q)
	run, places := ecs.ReadResource[Run](sys), ecs.ReadLookup[Position](sys)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		hero, bs, ps, vs := places.Get(run.Hero), brains.Of(c), pos.Of(c), vel.Of(c)
		for i, e := range c.Entities() {
			b, r, toHero := &bs[i], sys.Rand(e), hero.minus(ps[i].Vector)
			if b.Now != nil && toHero.length() < b.Sight {
				vs[i].Vector = b.Now.steer(toHero, r).times(b.Speed)
			} else if r.IntN(64) == 0 {
				vs[i].Vector = heading(r.Float64()).times(0.1)
			}
		}
	})
}
