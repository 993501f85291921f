package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/bench/internal/crowd"
	"github.com/colonnade-ecs/colonnade/bench/internal/rival"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
	"github.com/colonnade-ecs/colonnade/bench/internal/tables"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

const birds, atoms = 100_000, 32_000

func spaceTargets() []target {
	return []target{
		{"flock/usual-grid", "100k birds on one worker, index included, speed against the usual hand-written grid", atLeast(6, "x"), againstUsualGrid},
		{"flock/best-grid", "the same against the best, which visits each pair once and never branches on distance", atLeast(6, "x"), func(l *lab) reading {
			return l.trials("flock", suite.Params{Entities: birds}, tables.SIMD, rival.Slices).speedUp()
		}},
		{"flock/workers", "100k birds, speed on two workers against one", atLeast(1.7, "x"), twoCores(onTwoWorkers("flock", birds))},
		{"flock/10M", "10M birds at the same density, time for each against 100k", atMost(1.7, "x"), hundredfoldFlock},
		{"liquid/workers", "32k atoms, speed on two workers against one", atLeast(1.7, "x"), twoCores(onTwoWorkers("liquid", atoms))},
		{"liquid/lists", "32k atoms on one worker, speed against hand-written Go with neighbour lists", atLeast(1, "x"), againstLists},
		{"index/within", "Index.Within from each of 100k birds, time against the usual grid", atMost(1.2, "x"), within},
		{"index/build", "building that index on two workers, speed against the usual grid", atLeast(1.5, "x"), twoCores(func(l *lab) reading {
			f := newFlight(l.size(birds))
			grid := newUsualGrid(len(f.places), f.side)
			return l.building(f, side{units: len(f.places), reset: f.move, op: func() { grid.build(f.places, f.headings) }})
		})},
		{"index/workers", "the same, speed against one worker", atLeast(1.5, "x"), twoCores(func(l *lab) reading {
			one, _ := newFlight(l.size(birds)).indexing(1) // starts no goroutine, so needs no closing
			return l.building(newFlight(l.size(birds)), one)
		})},
	}
}

// compiled returns a model of ecsbench with its compiled law, warm, and the trial to close.
func (l *lab) compiled(name string, entities, workers int) (side, *suite.Trial) {
	t, err := workloadNamed(name).Prepare(tables.SIMD, suite.Params{Entities: l.size(entities), Workers: workers, Fusion: true})
	must(err)
	t.Play(2)
	return side{op: t.Op, reset: t.Reset, units: t.Units}, t
}

func onTwoWorkers(name string, entities int) func(*lab) reading {
	return func(l *lab) reading {
		two, a := l.compiled(name, entities, 2)
		one, b := l.compiled(name, entities, 1)
		defer a.Close()
		defer b.Close()
		if a.Checksum() != b.Checksum() {
			return reading{err: errors.New("one worker and two give different results")}
		}
		return l.ratio(two, one).speedUp()
	}
}

func hundredfoldFlock(l *lab) reading {
	large, a := l.compiled("flock", 100*birds, 1)
	small, b := l.compiled("flock", birds, 1)
	defer a.Close()
	defer b.Close()
	// Without this, the small flock would always start with the cache full of the large one.
	small.reset = func() {
		b.Play(1)
		b.Reset()
	}
	return l.ratio(large, small)
}

// A flight is birds in bare slices.
type flight struct {
	places   []crowd.Place
	headings []crowd.Heading
	views    []crowd.View
	side     float32
}

func newFlight(n int) *flight {
	f := &flight{make([]crowd.Place, n), make([]crowd.Heading, n), make([]crowd.View, n), crowd.SkySide(n)}
	f.scatter()
	return f
}

func (f *flight) scatter() {
	r := rand.NewPCG(0, 2)
	for i := range f.places {
		f.places[i], f.headings[i] = crowd.NewBird(r, f.side)
	}
}

func (f *flight) move() { crowd.FlyRows(f.places, f.headings, f.views, f.side) }

// world returns a world with a copy of the birds.
func (f *flight) world() *ecs.World {
	w := ecs.NewWorld()
	ecs.BundleOf[crowd.Bird](w).SpawnFunc(len(f.places), func(i int, _ ecs.Entity, b *crowd.Bird) {
		*b = crowd.Bird{Place: f.places[i], Heading: f.headings[i]}
	})
	return w
}

func againstUsualGrid(l *lab) reading {
	ours, t := l.compiled("flock", birds, 1)
	defer t.Close()
	f, steps := newFlight(ours.units), 0
	grid := newUsualGrid(ours.units, f.side)
	usual := side{units: ours.units, op: func() {
		grid.build(f.places, f.headings)
		grid.look(f.views)
		crowd.FlyLoop(f.places, f.headings, f.views, f.side)
	}, reset: func() {
		if steps++; steps%crowd.FlockSteps == 0 {
			f.scatter()
		}
	}}

	// Its sums come in another order, so it is checked to within rounding, against the best grid.
	best := newFlight(ours.units)
	new(crowd.Flock).Step(best.places, best.headings, best.side)
	usual.op()
	for i, h := range f.headings {
		if _, _, square := offset(crowd.Place(h), crowd.Place(best.headings[i])); !(square < 1e-10) {
			return reading{err: fmt.Errorf("the usual grid turns bird %d to %v, and not to %v", i, h, best.headings[i])}
		}
	}
	return l.ratio(ours, usual).speedUp()
}

func againstLists(l *lab) reading {
	const steps = 25 // in a turn, so that it holds its share of the steps that make new lists
	ours, t := l.compiled("liquid", atoms, 1)
	defer t.Close()
	ours.op, ours.units = func() { t.Play(steps) }, steps*t.Units

	// melt runs a hand-written liquid for one turn, and returns a way to run more and its energy of motion.
	melt := func(step func([]crowd.Site, []crowd.Momentum, []crowd.Force, float64)) (turn func(), energy float64) {
		ss, ms, fs := make([]crowd.Site, t.Units), make([]crowd.Momentum, t.Units), make([]crowd.Force, t.Units)
		crystal, r := crowd.NewCrystal(t.Units), rand.NewPCG(0, 2)
		for i := range ss {
			ss[i], ms[i] = crystal.Atom(i, r)
		}
		turn = func() {
			for range steps {
				step(ss, ms, fs, crystal.Side())
			}
		}
		turn()
		for _, m := range ms {
			energy += (m.X*m.X + m.Y*m.Y + m.Z*m.Z) / 2
		}
		return turn, energy
	}
	_, want := melt(new(crowd.Liquid).Step)
	turn, got := melt(new(crowd.Lists).Step)
	if !(math.Abs(got/want-1) < 1e-9) {
		return reading{err: fmt.Errorf("the lists give an energy of %v, and the grid %v", got, want)}
	}
	ours.op()
	return l.ratio(ours, side{op: turn, units: ours.units}).speedUp()
}

// within holds its race inside one job, so that no building is timed.
func within(l *lab) (r reading) {
	f := newFlight(l.size(birds))
	grid := newUsualGrid(len(f.places), f.side)
	grid.build(f.places, f.headings)
	s := scheduler.New(f.world(), scheduler.Workers(1))
	defer s.Close()
	s.Add("search", func(sys *scheduler.System) scheduler.Job {
		index := space.NewIndex[crowd.Bird](sys, crowd.Sight)
		return scheduler.Serial(func() error {
			var ours, usual int
			r = l.ratio(
				side{units: len(f.places), op: func() { ours = survey(index, f.places) }},
				side{units: len(f.places), op: func() { usual = grid.survey(f.places) }})
			if ours != usual {
				r.err = errors.New("the index and the grid find different birds")
			}
			return nil
		})
	})
	must(s.Step())
	return r
}

// survey is [usualGrid.survey].
func survey(index *space.Index[crowd.Bird], ps []crowd.Place) (digest int) {
	for _, p := range ps {
		for _, other := range index.Within(space.Point{X: float64(p.X), Y: float64(p.Y)}, crowd.Sight) {
			digest += mark(other.Heading)
		}
	}
	return digest
}

// indexing returns a step that only builds an index. The birds move before each, untimed,
// since an index of entities that have not changed is not sorted again.
func (f *flight) indexing(workers int) (side, *scheduler.Scheduler) {
	w := f.world()
	s := scheduler.New(w, scheduler.Workers(workers))
	s.Add("index", func(sys *scheduler.System) scheduler.Job {
		space.NewIndex[crowd.Bird](sys, crowd.Sight)
		return scheduler.Serial(func() error { return nil })
	})
	q := ecs.NewQuery(w)
	place, heading := ecs.Write[crowd.Place](q), ecs.Write[crowd.Heading](q)
	step := stepping(s, len(f.places))
	step.reset = func() {
		for c := range q.Chunks() {
			crowd.FlyRows(place.Of(c), heading.Of(c), f.views[:c.Len()], f.side)
		}
	}
	return step, s
}

// building returns the speed of building an index on two workers, against a baseline.
func (l *lab) building(f *flight, baseline side) reading {
	two, s := f.indexing(2)
	defer s.Close()
	return l.ratio(two, baseline).speedUp()
}
