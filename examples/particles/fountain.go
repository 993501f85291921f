package main

import (
	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// The components, in metres and seconds. Y is up, and the ground is at 0.
type (
	Position     struct{ X, Y float32 }
	Velocity     struct{ X, Y float32 }
	Acceleration struct{ X, Y float32 }
	// Life falls from 1 at birth to 0, by Decay each second.
	Life  float32
	Decay float32
	Tint  struct{ R, G, B uint8 }
	// An Emitter makes particles like its Model, with velocities that differ by about Spread.
	Emitter struct {
		Model  Particle
		Spread float32
	}
)

// Particle is the bundle of one particle's components.
type Particle struct {
	Position
	Velocity
	Acceleration
	Life
	Decay
	Tint
}

const (
	dt                = 1.0 / 60
	shortest, longest = 2.0, 3.0 // lifetimes
	damping           = 0.996    // the share of its velocity that a particle keeps in a step
	rebound           = 0.55     // and of its vertical speed, in a bounce
)

var (
	gravity = Acceleration{Y: -9.8}
	updraft = Acceleration{X: 0.6, Y: 2}

	emitters = []Emitter{
		{Particle{Position: Position{1, 0}, Velocity: Velocity{4.5, 10}, Acceleration: gravity, Tint: Tint{255, 110, 25}}, 0.4},
		{Particle{Position: Position{8, 0}, Velocity: Velocity{0, 13.5}, Acceleration: gravity, Tint: Tint{40, 130, 255}}, 0.55},
		{Particle{Position: Position{15.5, 5}, Velocity: Velocity{-3.5, 3}, Acceleration: gravity, Tint: Tint{60, 255, 90}}, 0.3},
		{Particle{Position: Position{1, 4}, Velocity: Velocity{0, 0}, Acceleration: updraft, Tint: Tint{230, 60, 255}}, 0.2},
	}
)

// Views show a column of components as one flat slice of floats.
var (
	positions     = vec.ViewOf[Position, float32]()
	velocities    = vec.ViewOf[Velocity, float32]()
	accelerations = vec.ViewOf[Acceleration, float32]()
	lives         = vec.ViewOf[Life, float32]()
	decays        = vec.ViewOf[Decay, float32]()
)

// newFountains returns a world whose emitters fill it to count particles, and keep it there.
func newFountains(count int, seed uint64, options ...scheduler.Option) (*ecs.World, *scheduler.Scheduler) {
	w := ecs.NewWorld(ecs.Seed(seed))
	for _, emitter := range emitters {
		ecs.ComponentOf[Emitter](w).Set(w.Spawn(), emitter)
	}

	// Each system does one thing. The scheduler fuses them, so that a particle is
	// fetched from memory once in a step.
	s := scheduler.New(w, options...)
	s.Add("accelerate", accelerate)
	s.Add("drag", drag)
	s.Add("move", move)
	s.Add("bounce", bounce)
	s.Add("age", age)
	s.Add("expire", expire)
	s.Add("emit", emit(count))
	return w, s
}

func accelerate(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	vel, acc := ecs.Write[Velocity](q), ecs.Read[Acceleration](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		vec.AddScaled(velocities.Floats(vel.Of(c)), accelerations.Floats(acc.Of(c)), dt)
	})
}

func drag(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	vel := ecs.Write[Velocity](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		vec.Scale(velocities.Floats(vel.Of(c)), damping)
	})
}

func move(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	pos, vel := ecs.Write[Position](q), ecs.Read[Velocity](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		vec.AddScaled(positions.Floats(pos.Of(c)), velocities.Floats(vel.Of(c)), dt)
	})
}

// bounce needs a branch, so it is a plain loop. It fuses with the others all the same.
func bounce(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	pos, vel := ecs.Write[Position](q), ecs.Write[Velocity](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		ps, vs := pos.Of(c), vel.Of(c)
		for i := range ps {
			if ps[i].Y < 0 {
				ps[i].Y *= -rebound
				vs[i].Y *= -rebound
			}
		}
	})
}

func age(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	life, decay := ecs.Write[Life](q), ecs.Read[Decay](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		vec.AddScaled(lives.Floats(life.Of(c)), decays.Floats(decay.Of(c)), -dt)
	})
}

func expire(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	life, cmds := ecs.Read[Life](q), sys.ChunkCommands()
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		for i, left := range life.Of(c) {
			if left <= 0 {
				cmds.Of(c).Despawn(c.Entities()[i])
			}
		}
	})
}

// emit shares the room that is left among the emitters, at a steady rate.
func emit(count int) func(*scheduler.System) scheduler.Job {
	// A little over what dies in a step, so that the fountains stay full.
	rate := 1 + int(float64(count)*(1.02*dt/((shortest+longest)/2)))
	return func(sys *scheduler.System) scheduler.Job {
		alive, sources := ecs.NewQuery(sys, ecs.With[Life]()), ecs.NewQuery(sys)
		emitter, particles, cmds := ecs.Read[Emitter](sources), ecs.BundleOf[Particle](sys), sys.Commands()
		return scheduler.Serial(func() error {
			births, sharing := min(rate, count-alive.Count()), sources.Count()
			for e, source := range ecs.Each(emitter) {
				r := sys.Rand(e)
				share := (births + r.IntN(sharing)) / sharing // rounded at random, so that none is starved
				births, sharing = births-share, sharing-1
				for range share {
					particles.SpawnLater(cmds, source.particle(&r))
				}
			}
			return nil
		})
	}
}

// particle returns a new particle. Converting a product before adding it keeps the
// compiler from fusing the two, which it does on some processors and not on others.
func (e *Emitter) particle(r *scheduler.Rand) Particle {
	p := e.Model
	p.Velocity.X += float32(e.Spread * float32(r.NormFloat64()))
	p.Velocity.Y += float32(e.Spread * float32(r.NormFloat64()))
	p.Life, p.Decay = 1, Decay(1/(shortest+float64((longest-shortest)*r.Float64())))

	// Born at some moment within the step, or the stream would come in pulses.
	early := float32(dt * r.Float64())
	p.Position.X += float32(early * p.Velocity.X)
	p.Position.Y += float32(early * p.Velocity.Y)
	return p
}
