package main

import (
	"math"
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// Boid is the bundle of one boid's components.
type Boid struct {
	Position
	Heading
	View
	Agreement
}

// Order is the resource that measures the flock. Alignment is the mean Agreement:
// near 0 for random headings, and 1 when all fly with their neighbours.
type Order struct{ Alignment float64 }

const density = 1.2 // boids to a unit of area, on average

// newFlock returns a world of count boids, scattered with random headings.
func newFlock(count int, seed uint64, options ...scheduler.Option) (*ecs.World, *scheduler.Scheduler) {
	w := ecs.NewWorld(ecs.Seed(seed))
	side := max(int(math.Sqrt(float64(count)/(density*4*3))), margin)
	sky := ecs.WriteResource[Sky](w)
	*sky = Sky{Width: 4 * side, Height: 3 * side}

	r := rand.New(rand.NewPCG(seed, 0))
	ecs.BundleOf[Boid](w).SpawnFunc(count, func(_ int, _ ecs.Entity, b *Boid) {
		b.Position.Vector = Vector{r.Float32() * float32(sky.Width), r.Float32() * float32(sky.Height)}
		b.Heading.Vector = Vector{float32(r.Float32()) - 0.5, float32(r.Float32()) - 0.5}.Unit()
	})

	s := scheduler.New(w, options...)
	// Interact finds each boid's neighbours, and sums look over them into its View.
	s.Add("look", func(sys *scheduler.System) scheduler.Job { return space.Interact(sys, sight, lookPairs()) })
	s.Add("steer", func(sys *scheduler.System) scheduler.Job {
		q, sky := ecs.NewQuery(sys), ecs.ReadResource[Sky](sys)
		heading, agreement := ecs.Write[Heading](q), ecs.Write[Agreement](q)
		pos, view := ecs.Read[Position](q), ecs.Read[View](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { steerRows(heading.Of(c), agreement.Of(c), pos.Of(c), view.Of(c), *sky) })
	})
	s.Add("fly", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		pos, heading := ecs.Write[Position](q), ecs.Read[Heading](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { flyRows(pos.Of(c), heading.Of(c)) })
	})
	s.Add("measure", measure(ecs.WriteResource[Order](w)))
	return w, s
}

// measure averages Agreement. Reduce gives a float sum the same bits at any worker count.
// The resource comes from the world, since only the last function writes it, and that
// runs alone. Declared on sys, it would keep the whole sum on one worker.
func measure(order *Order) func(*scheduler.System) scheduler.Job {
	return func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		agreement := ecs.Read[Agreement](q)
		return scheduler.Reduce(q, 0,
			func(c ecs.Chunk) (sum float64) {
				for _, a := range agreement.Of(c) {
					sum += float64(a)
				}
				return sum
			},
			func(a, b float64) float64 { return a + b },
			func(sum float64) { order.Alignment = sum / float64(q.Count()) },
		)
	}
}
