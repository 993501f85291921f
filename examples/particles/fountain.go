package main

import (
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

// The three kernels say what happens to one particle. From each, go generate makes a
// function that runs it on whole columns, with a particle in each SIMD lane.

//go:generate go tool kernelgen

//ecs:rows
func accelerate(v *Velocity, a *Acceleration) {
	v.X = (v.X + a.X*dt) * damping
	v.Y = (v.Y + a.Y*dt) * damping
}

//ecs:rows
func move(p *Position, v *Velocity) {
	p.X += v.X * dt
	p.Y += v.Y * dt
	if p.Y < 0 { // bounce
		p.Y *= -rebound
		v.Y *= -rebound
	}
}

//ecs:rows
func age(life *Life, decay *Decay) (expired bool) {
	*life -= Life(*decay * dt)
	return *life <= 0
}

// newFountains returns a world whose emitters fill it to count particles, and keep it there.
func newFountains(count int, seed uint64, options ...scheduler.Option) (*ecs.World, *scheduler.Scheduler) {
	w := ecs.NewWorld(ecs.Seed(seed))
	for _, emitter := range emitters {
		ecs.ComponentOf[Emitter](w).Set(w.Spawn(), emitter)
	}

	s := scheduler.New(w, options...)
	s.Add("accelerate", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		vel, acc := ecs.Write[Velocity](q), ecs.Read[Acceleration](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { accelerateRows(vel.Of(c), acc.Of(c)) })
	})
	// The scheduler fuses this with the last, so that a velocity is fetched from memory once.
	s.Add("move", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		pos, vel := ecs.Write[Position](q), ecs.Write[Velocity](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { moveRows(pos.Of(c), vel.Of(c)) })
	})
	s.Add("age", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		life, decay, cmds := ecs.Write[Life](q), ecs.Read[Decay](q), sys.ChunkCommands()
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			// The function is called for each row on which age returns true.
			ageRows(life.Of(c), decay.Of(c), func(row int) { cmds.Of(c).Despawn(c.Entities()[row]) })
		})
	})
	s.Add("emit", emit(count))
	return w, s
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

// particle returns a new particle. It is not a kernel, so it converts each product before
// adding it. Go would otherwise fuse the two, on some processors and not on others.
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
