package main

import (
	"math"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// A Vector is a place, or the way from one place to another.
type Vector struct{ X, Y float64 }

// plus returns v + k·u. The conversions give it the same bits on every architecture.
func (v Vector) plus(k float64, u Vector) Vector {
	return Vector{v.X + float64(k*u.X), v.Y + float64(k*u.Y)}
}

func (v Vector) length() float64 { return math.Sqrt(float64(v.X*v.X) + float64(v.Y*v.Y)) }

func (v Vector) unit() Vector { return Vector{}.plus(1/v.length(), v) }

// A Bird flies Speed along its Heading in each step.
type Bird struct {
	Position Vector
	Flight
}

// Flight is a bird's direction, of length 1, and how it steers.
type Flight struct {
	Heading Vector
	Habits
}

// Habits say how strongly a bird turns towards the others within Vision, into line with
// them, and away from those within Separation.
type Habits struct{ Speed, Vision, Separation, Cohere, Match, Separate float64 }

// Params describe a square sky whose opposite edges meet.
type Params struct {
	Side  float64
	Birds int
	Habits
}

// build scatters the birds. In each step they steer and fly in turn, so each sees the
// earlier ones where they have already flown.
func (p Params) build(w *ecs.World, s *scheduler.Scheduler) {
	r := scheduler.NewRand(w.Seed())
	ecs.BundleOf[Bird](w).SpawnFunc(p.Birds, func(_ int, _ ecs.Entity, b *Bird) {
		b.Position = Vector{p.Side * r.Float64(), p.Side * r.Float64()}
		b.Flight = Flight{Vector{r.NormFloat64(), r.NormFloat64()}.unit(), p.Habits}
	})

	s.Add("fly", func(sys *scheduler.System) scheduler.Job {
		// The index has the birds where they began the step, so it must reach a little
		// further than one flight beyond what a bird sees.
		reach := p.Vision + float64(1.01*p.Speed)
		sky := space.NewIndex[struct{ Vector }](sys, reach, space.Periodic(space.Point{X: p.Side, Y: p.Side}))
		birds, positions, flights := ecs.Write[Flight](ecs.NewQuery(sys)), ecs.WriteLookup[Vector](sys), ecs.ReadLookup[Flight](sys)
		return scheduler.Serial(func() error {
			r := sys.Rand(ecs.Entity{})
			for e, bird := range scheduler.Shuffled(birds, &r) {
				at, turn, seen := positions.Get(e), Vector{}, 0.0
				for other := range sky.Within(space.Point{X: at.X, Y: at.Y}, reach) {
					way := positions.Get(other).plus(-1, *at)
					way = Vector{math.Remainder(way.X, p.Side), math.Remainder(way.Y, p.Side)} // the shorter way round
					if other == e || way.length() > bird.Vision {
						continue
					}
					turn, seen = turn.plus(bird.Cohere, way).plus(bird.Match, flights.Get(other).Heading), seen+1
					if way.length() < bird.Separation {
						turn = turn.plus(-bird.Separate, way)
					}
				}
				bird.Heading = bird.Heading.plus(1/max(seen, 1), turn).unit()
				to := at.plus(bird.Speed, bird.Heading)
				*at = Vector{math.Mod(to.X+p.Side, p.Side), math.Mod(to.Y+p.Side, p.Side)}
			}
			return nil
		})
	})
}
