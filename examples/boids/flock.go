package main

import (
	"math"
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// The components.
type (
	Position struct{ Vector }
	// Heading has length 1.
	Heading struct{ Vector }
	// Agreement is the cosine of the angle between a boid's heading and its
	// neighbours', or 0 if it is alone.
	Agreement float32
)

// Boid is the bundle of one boid's components.
type Boid struct {
	Position
	Heading
	Agreement
}

// Order is the resource that measures the flock. Alignment is the mean Agreement:
// near 0 for random headings, and 1 when all fly with their neighbours.
type Order struct{ Alignment float64 }

const (
	density = 1.2 // boids to a cell, on average
	speed   = 0.35
	margin  = 3 // within this distance of an edge, boids turn back

	// How strongly a boid turns, against 1 for keeping its heading.
	alignment  = 0.8  // the way its neighbours fly
	cohesion   = 0.4  // towards their middle
	separation = 1.3  // away from each that is very close
	avoidance  = 0.25 // away from an edge

	sortEvery = 16 // steps
)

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
	s.Add("sort", sortByCell, scheduler.Every(sortEvery))
	s.Add("index", index)
	s.Add("steer", steer)
	s.Add("fly", fly)
	s.Add("measure", measure(ecs.WriteResource[Order](w)))
	return w, s
}

// sortByCell puts neighbours in nearby rows, so that one boid's search leaves in
// the cache what the next one needs. Boids drift slowly, so now and then is enough.
func sortByCell(sys *scheduler.System) scheduler.Job {
	pos := ecs.Read[Position](ecs.NewQuery(sys))
	sky, cmds := ecs.ReadResource[Sky](sys), sys.Commands()
	return scheduler.Serial(func() error {
		cmds.Call(func(*ecs.World) error { // sorting moves rows, so it waits for the system to end
			ecs.Sort(pos, func(p *Position) int { return sky.cell(p.Vector) })
			return nil
		})
		return nil
	})
}

func index(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	pos, heading := ecs.Read[Position](q), ecs.Read[Heading](q)
	sky, grid := ecs.ReadResource[Sky](sys), ecs.WriteResource[Grid](sys)
	return scheduler.Serial(func() error {
		grid.rebuild(*sky, pos, heading)
		return nil
	})
}

func steer(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	pos, heading, agreement := ecs.Read[Position](q), ecs.Write[Heading](q), ecs.Write[Agreement](q)
	sky, grid := ecs.ReadResource[Sky](sys), ecs.ReadResource[Grid](sys)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		ps, hs, as := pos.Of(c), heading.Of(c), agreement.Of(c)
		for i := range ps {
			p, h := ps[i].Vector, hs[i].Vector
			flow, middle, crowd := look(grid, p)
			flow = flow.Sub(h).Unit() // look counted the boid itself
			as[i] = Agreement(flow.Dot(h))
			hs[i].Vector = h.
				Add(flow.Times(alignment)).
				Add(middle.Times(cohesion)).
				Sub(crowd.Times(separation)).
				Add(Vector{inward(p.X, sky.Width), inward(p.Y, sky.Height)}.Times(avoidance)).
				Unit()
		}
	})
}

// look returns what the boid at p sees: the sum of the headings, the offset of the
// middle, and the sum of the offsets of the closest. Nearer boids count for more.
func look(grid *Grid, p Vector) (flow, middle, crowd Vector) {
	var total float32
	for _, run := range grid.around(p) {
		for _, other := range run {
			offset := other.at.Sub(p)
			weight := max(1-offset.Dot(offset), 0)
			total += weight
			flow = flow.Add(other.heading.Times(weight))
			middle = middle.Add(offset.Times(weight))
			crowd = crowd.Add(offset.Times(weight * weight * weight * weight))
		}
	}
	return flow, middle.Times(1 / total), crowd
}

// inward returns how far x must move to be clear of the margins of 0 and size.
func inward(x float32, size int) float32 {
	return min(max(x, margin), float32(size-margin)) - x
}

func fly(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	pos, heading := ecs.Write[Position](q), ecs.Read[Heading](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		ps, hs := pos.Of(c), heading.Of(c)
		for i := range ps {
			ps[i].Vector = ps[i].Add(hs[i].Times(speed))
		}
	})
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
