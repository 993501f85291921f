package main

import (
	"math"
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// Atom is the bundle of one atom's components.
type Atom struct {
	Position
	Velocity
	Force
	Potential
}

const (
	density          = 0.8442
	spacing          = 1.6795961913825073 // the side of a cube that holds four atoms at that density
	firstTemperature = 1.44
)

// A setup says what to run.
type setup struct {
	cells int // of the crystal, along each side of the box
	steps int
	every int // steps between readings
	seed  uint64
}

func (s setup) atoms() int    { return 4 * s.cells * s.cells * s.cells }
func (s setup) side() float64 { return spacing * float64(s.cells) }

// newLiquid returns a world that holds a crystal, hot enough to melt.
//
// The method is velocity Verlet: kick, drift, find the forces, kick. The scheduler's step
// begins that cycle at the forces, so that its first one measures the crystal as it was made.
// To see the liquid after n steps of time, run n + 1.
func newLiquid(run setup, options ...scheduler.Option) (*ecs.World, *scheduler.Scheduler) {
	w := ecs.NewWorld(ecs.Seed(run.seed))
	velocities := thermalVelocities(run.atoms(), run.seed)
	ecs.BundleOf[Atom](w).SpawnFunc(run.atoms(), func(i int, _ ecs.Entity, a *Atom) {
		a.Position, a.Velocity = site(i, run.cells), velocities[i]
	})

	side := run.side()
	box := space.Periodic(space.Point{X: side, Y: side, Z: side})
	isLast := func() bool { return int(w.Steps()) == run.steps }
	reading := scheduler.When(func() bool { return int(w.Steps())%run.every == 0 || isLast() })

	s := scheduler.New(w, options...)
	s.Add("forces", func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, cutoff, pushPairs(), box)
	})
	s.Add("second kick", kicking, scheduler.When(func() bool { return w.Steps() > 0 }))

	// This has the same bundle, radius and box as the forces, so the atoms are not sorted again.
	s.Add("energies", func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, cutoff, bindPairs(), box)
	}, reading)
	s.Add("read", read(ecs.WriteResource[Reading](w)), reading)
	s.Add("structure", structure(ecs.WriteResource[Distances](w), box), scheduler.When(isLast))

	s.Add("first kick", kicking)
	s.Add("drift", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		pos, vel := ecs.Write[Position](q), ecs.Read[Velocity](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { driftRows(pos.Of(c), vel.Of(c), Real(side)) })
	})
	return w, s
}

func kicking(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	vel, force := ecs.Write[Velocity](q), ecs.Read[Force](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) { kickRows(vel.Of(c), force.Of(c)) })
}

// site returns the ith place of a face-centred cubic lattice: each cell has an atom at
// one corner, and one in the middle of each face that meets there.
func site(i, cells int) Position {
	halves, cell := [4][3]int{{0, 0, 0}, {1, 1, 0}, {1, 0, 1}, {0, 1, 1}}[i%4], i/4
	along := func(axis, cell int) Real { return Real(2*cell+halves[axis]) * (spacing / 2) }
	return Position{along(0, cell%cells), along(1, cell/cells%cells), along(2, cell/cells/cells)}
}

// thermalVelocities returns random velocities that add up to zero, and have exactly the first temperature.
func thermalVelocities(atoms int, seed uint64) []Velocity {
	r, all := rand.New(rand.NewPCG(seed, 0)), make([]Velocity, atoms)
	var total Velocity
	for i := range all {
		v := Velocity{Real(r.Float64()), Real(r.Float64()), Real(r.Float64())}
		all[i], total = v, Velocity{total.X + v.X, total.Y + v.Y, total.Z + v.Z}
	}
	n, kinetic := Real(atoms), 0.0
	for i, v := range all {
		all[i] = Velocity{v.X - total.X/n, v.Y - total.Y/n, v.Z - total.Z/n}
		kinetic += all[i].energy()
	}
	scale := Real(math.Sqrt(firstTemperature / temperature(kinetic, atoms)))
	for i, v := range all {
		all[i] = Velocity{v.X * scale, v.Y * scale, v.Z * scale}
	}
	return all
}
