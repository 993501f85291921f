package space_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/kernel"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
	"github.com/colonnade-ecs/colonnade/space/internal/laws"
)

type flat = laws.Body[laws.Flat32]

func TestInteractAgreesWithBruteForce(t *testing.T) {
	tryLaw(t, laws.TallyFlat32, laws.TallyFlat32Pairs())
	tryLaw(t, laws.TallyFlat64, laws.TallyFlat64Pairs())
	tryLaw(t, laws.TallySolid32, laws.TallySolid32Pairs())
	tryLaw(t, laws.TallySolid64, laws.TallySolid64Pairs())
}

func tryLaw[P any](t *testing.T, plain func(*laws.Tally, *laws.Body[P], *laws.Body[P]), compiled space.Law[laws.Body[P], laws.Tally]) {
	for _, c := range clouds {
		t.Run(fmt.Sprintf("%T/%s", *new(P), c.name), func(t *testing.T) {
			for _, count := range cloudSizes() {
				w, m, entities := populate[P](c, count)
				tally, want := ecs.ComponentOf[laws.Tally](w), make([]laws.Tally, count-count/5)
				for i := range want {
					want[i] = m.tally(i)
				}
				for name, law := range map[string]space.Law[laws.Body[P], laws.Tally]{"compiled": compiled, "portable": space.Portable(compiled), "plain": space.LawOf(plain)} {
					stepOnce(t, w, func(sys *scheduler.System) scheduler.Job {
						return space.Interact(sys, c.radius, law, space.Periodic(c.period))
					})
					for i, want := range want {
						if got := tally.Get(entities[i]); *got != want {
							t.Fatalf("%s law, entity %d of %d at %v: got %v, want %v", name, i, count, m.points[i], *got, want)
						} else {
							got.Count = -1
						}
					}
				}
			}
		})
	}
}

type Drift struct{ X, Y float32 }

// swarm returns a model in which the tallies move the bodies, and an index removes some.
func swarm(w *ecs.World, law space.Law[flat, laws.Tally], options ...scheduler.Option) *scheduler.Scheduler {
	box := space.Periodic(space.Point{X: 60})
	s := scheduler.New(w, options...)
	s.Add("tally", func(sys *scheduler.System) scheduler.Job { return space.Interact(sys, 1, law, box) })
	s.Add("push", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		at, tally := ecs.Write[laws.Flat32](q), ecs.Read[laws.Tally](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for i, t := range tally.Of(c) {
				at.Of(c)[i].X -= float32(t.Offset[0] / 8)
				at.Of(c)[i].Y -= float32(t.Offset[1] / 8)
			}
		})
	})
	s.Add("jostle", func(sys *scheduler.System) scheduler.Job {
		q, index, cmds := ecs.NewQuery(sys), space.NewIndex[flat](sys, 1, box), sys.ChunkCommands()
		at, tag := ecs.Write[laws.Flat32](q), ecs.Write[laws.Tag](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for i, e := range c.Entities() {
				p := &at.Of(c)[i]
				for _, other := range index.Within(space.Point{X: float64(p.X), Y: float64(p.Y)}, 0.5) {
					tag.Of(c)[i] = tag.Of(c)[i]*7 + other.Tag
					p.Y += (other.At.Y - p.Y) / 16
				}
				if tag.Of(c)[i]%97 == 0 {
					cmds.Of(c).Despawn(e)
				}
			}
		})
	})
	return s
}

func TestWorkersFusionLanesAndResumingChangeNoBit(t *testing.T) {
	count := 30_000
	if testing.Short() {
		count = 5000
	}
	run := func(law space.Law[flat, laws.Tally], resume bool, options ...scheduler.Option) uint64 {
		w, _, _ := populate[laws.Flat32](cloud{point: uniform(0, 60)}, count)
		s := swarm(w, law, options...)
		defer func() { s.Close() }()
		steps := func(n int) {
			for range n {
				if err := s.Step(); err != nil {
					t.Fatal(err)
				}
			}
		}
		if steps(2); resume {
			saved := new(ecs.Snapshot)
			if err := w.Snapshot(saved); err != nil {
				t.Fatal(err)
			}
			steps(1)
			if err := w.Restore(saved); err != nil {
				t.Fatal(err)
			}
			steps(1)
			s.Close()
			s = swarm(w, law, options...)
			steps(1)
		} else {
			steps(2)
		}
		return w.Hash()
	}
	compiled := laws.TallyFlat32Pairs()
	want := run(compiled, false, scheduler.Workers(1))
	if golden := map[int]uint64{5000: 0xbc1cdff14e8eef0e, 30_000: 0xac0d84e38791824f}[count]; want != golden {
		t.Errorf("the hash is %#x, and on other machines %#x", want, golden)
	}
	for name, got := range map[string]uint64{
		"five workers": run(compiled, false, scheduler.Workers(5)),
		"no fusion":    run(compiled, false, scheduler.Workers(2), scheduler.Fusion(false)),
		"checked":      run(compiled, false, scheduler.Checked()),
		"portable":     run(space.Portable(compiled), false, scheduler.Workers(3)),
		"plain":        run(space.LawOf(laws.TallyFlat32), false, scheduler.Workers(3)),
		"resumed":      run(compiled, true, scheduler.Workers(2)),
	} {
		if got != want {
			t.Errorf("%s: the hash is %#x, want %#x", name, got, want)
		}
	}
}

// The time of a step follows the number of candidates, which is counted here.
func TestNoDistributionCostsMuchMoreThanItsPairs(t *testing.T) {
	const count = 20_000
	spread := func(r *rand.Rand, i int) [3]float64 { return uniform(0, 20)(r, i) }
	for name, point := range map[string]func(*rand.Rand, int) [3]float64{
		"uniform": spread,
		"one outlier": func(r *rand.Rand, i int) [3]float64 {
			if i == 0 {
				return [3]float64{1e9, 1e9, 1e9}
			}
			return spread(r, i)
		},
		"all far apart":                    uniform(-1e14, 1e14),
		"all past 2⁶⁴ cells":               uniform(1e25, 1e30),
		"a lattice of a power of two":      lattice(-20, 20, 1025*1024),
		"a diagonal":                       line(40, 40, 40),
		"a line along Z":                   line(0, 0, 40),
		"a sheet":                          func(r *rand.Rand, i int) [3]float64 { return [3]float64{0, 150 * r.Float64(), 150 * r.Float64()} },
		"tight clusters in an empty world": func(r *rand.Rand, i int) [3]float64 { p := clusters(r, i); p[0] += float64(i%29) * 1e7; return p },
	} {
		w, _, _ := populate[laws.Solid64](cloud{point: point}, count)
		candidates := 0
		law := space.Counting(laws.TallySolid64Pairs(), &candidates)
		stepOnce(t, w, func(sys *scheduler.System) scheduler.Job { return space.Interact(sys, 1, law) }, scheduler.Workers(1))
		pairs := 0
		for _, tally := range ecs.Each(ecs.Read[laws.Tally](ecs.NewQuery(w))) {
			pairs += int(tally.Count)
		}
		// 27 cells hold 6.4 times the volume of the sphere. Beside those, a group of 16 meets about 16 in each of 9 rows.
		if most := 10*pairs + 9*16*count; candidates > most || candidates < pairs {
			t.Errorf("%s: %d candidates for %d pairs, want at most %d", name, candidates, pairs, most)
		}
	}
}

func TestALawReadsItsParametersAnewInEachStep(t *testing.T) {
	w := ecs.NewWorld()
	type warmed struct {
		At   laws.Flat32
		Tag  laws.Tag
		Heat laws.Heat
	}
	a, b := ecs.BundleOf[warmed](w).Spawn(warmed{Tag: 0}), ecs.BundleOf[warmed](w).Spawn(warmed{Tag: 1})
	heat, byTag := ecs.ComponentOf[laws.Heat](w), []float32{2, 3}
	s := scheduler.New(w)
	defer s.Close()
	s.Add("warm", func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, 1, laws.WarmPairs(0.5, ecs.ReadResource[laws.Weather](sys), byTag))
	})
	for _, gain := range []laws.Heat{1, 10} {
		ecs.WriteResource[laws.Weather](w).Gain = float32(gain)
		if err := s.Step(); err != nil || *heat.Get(a) != 3*gain || *heat.Get(b) != 2*gain {
			t.Fatalf("with a gain of %v: %v, %v, %v", gain, *heat.Get(a), *heat.Get(b), err)
		}
	}

	// A tag outside the table panics only once a pair reaches it.
	stray := ecs.BundleOf[warmed](w).Spawn(warmed{At: laws.Flat32{X: 1.01}, Tag: 7})
	if err := s.Step(); err != nil {
		t.Fatal(err)
	}
	ecs.ComponentOf[laws.Flat32](w).Get(stray).X = 1
	if err := s.Step(); err == nil || !strings.Contains(err.Error(), "index out of range [7] with length 2") {
		t.Fatal(err)
	}
}

func TestWhereLeavesEntitiesOutOnBothSides(t *testing.T) {
	w, _, entities := populate[laws.Flat32](cloud{point: lattice(0, 0, 1)}, 4)
	ecs.ComponentOf[Drift](w).Set(entities[0], Drift{})
	stepOnce(t, w, func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, 1, laws.TallyFlat32Pairs(), space.Where(ecs.Without[Drift]()))
	})
	if tally := ecs.ComponentOf[laws.Tally](w); tally.Get(entities[0]).Count != -1 || tally.Get(entities[1]).Count != 2 {
		t.Errorf("the counts are %v and %v, want -1, which is untouched, and 2", tally.Get(entities[0]).Count, tally.Get(entities[1]).Count)
	}
}

func TestTheSumMayBePartOfTheBundle(t *testing.T) {
	w, _, entities := populate[laws.Flat32](cloud{point: lattice(0, 0, 1)}, 3)
	stepOnce(t, w, func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, 1, space.LawOf(func(sum *laws.Tag, _, other *flat) { *sum += other.Tag }))
	}, scheduler.Checked())
	for i, want := range []laws.Tag{1 + 2, 0 + 2, 0 + 1} {
		if got := *ecs.ComponentOf[laws.Tag](w).Get(entities[i]); got != want {
			t.Errorf("entity %d has %d, want %d", i, got, want)
		}
	}
}

func TestAPositionThatIsNotFiniteFailsTheStepAndNamesTheFirstEntity(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		w, _, entities := populate[laws.Flat32](cloud{point: uniform(0, 60)}, 5000)
		at := ecs.ComponentOf[laws.Flat32](w)
		s := swarm(w, laws.TallyFlat32Pairs(), scheduler.Workers(3))
		at.Get(entities[4500]).X, at.Get(entities[2100]).Y = float32(bad), float32(bad)
		for range 2 {
			if err := s.Step(); !errors.Is(err, space.ErrPosition) || !strings.Contains(err.Error(), "entity "+entities[2100].String()) {
				t.Fatalf("with %v: %v", bad, err)
			}
		}
		at.Get(entities[4500]).X, at.Get(entities[2100]).Y = 0, 0
		if err := s.Step(); err != nil {
			t.Fatal(err)
		}
		s.Close()
	}
}

// The runtime cannot interrupt assembly, so the collector would have to wait for such a group.
func TestAGroupWithMillionsOfCandidatesIsLeftToPortableCode(t *testing.T) {
	group, lanes := space.Group(laws.TallyFlat32Pairs())
	if lanes == 0 {
		t.Skip("this build has no assembly")
	}
	for candidates, want := range map[int]bool{1000: true, 1 << 23: false} {
		pairs := &kernel.Pairs[flat, laws.Tally]{
			Sums: make([]laws.Tally, lanes), Selves: make([]flat, lanes), Places: make([]int32, lanes),
			Others: make([]flat, 1), Candidates: make([]int32, candidates),
		}
		if got := group(pairs); got != want {
			t.Errorf("the assembly took a group with %d candidates: %t, want %t", candidates, got, want)
		}
	}
}

func TestPlanSaysWhetherTheLawIsCompiled(t *testing.T) {
	for want, law := range map[string]space.Law[flat, laws.Tally]{"law is compiled": laws.TallyFlat32Pairs(), "law is not compiled": space.LawOf(laws.TallyFlat32)} {
		s := swarm(ecs.NewWorld(), law)
		if plan, err := s.Plan(); err != nil || !strings.Contains(plan, want) || strings.Contains(plan, "one worker") {
			t.Errorf("want %q, and every phase on all workers, in:\n%s%v", want, plan, err)
		}
		s.Close()
	}
}

func TestMistakesAreRefusedWithTheCause(t *testing.T) {
	type (
		Mixed struct {
			X float32
			Y float64
		}
		Four [4]float32
		Ints [2]int32
	)
	law := laws.TallyFlat32Pairs()
	for want, mistake := range map[string]func(*scheduler.System){
		"over half the period of 10 along Y": func(sys *scheduler.System) { space.Interact(sys, 5.001, law, space.Periodic(space.Point{Y: 10})) },
		"a radius of 0":                      func(sys *scheduler.System) { space.Interact(sys, 0, law) },
		"a radius of NaN":                    func(sys *scheduler.System) { space.NewIndex[flat](sys, math.NaN()) },
		"a radius of +Inf":                   func(sys *scheduler.System) { space.NewIndex[flat](sys, math.Inf(1)) },
		"the period along X is -1":           func(sys *scheduler.System) { space.NewIndex[flat](sys, 1, space.Periodic(space.Point{X: -1})) },
		"the zero Law":                       func(sys *scheduler.System) { space.Interact(sys, 1, space.Law[flat, laws.Tally]{}) },
		"the zero Option":                    func(sys *scheduler.System) { space.Interact(sys, 1, law, space.Option{}) },
		"LawOf needs a function":             func(*scheduler.System) { space.LawOf[flat, laws.Tally](nil) },
		"is for generated code":              func(*scheduler.System) { space.CompiledLaw[flat, laws.Tally](99, nil, nil) },
		"not a bundle":                       func(sys *scheduler.System) { space.NewIndex[laws.Flat32](sys, 1) },
		"Mixed } must be the position":       func(sys *scheduler.System) { space.NewIndex[struct{ At Mixed }](sys, 1) },
		"Four } must be the position":        func(sys *scheduler.System) { space.NewIndex[struct{ At Four }](sys, 1) },
		"Ints } must be the position":        func(sys *scheduler.System) { space.NewIndex[struct{ At Ints }](sys, 1) },
	} {
		s := scheduler.New(ecs.NewWorld())
		wantPanic(t, want, func() {
			s.Add("mistaken", func(sys *scheduler.System) scheduler.Job {
				mistake(sys)
				return scheduler.Serial(func() error { return nil })
			})
		})
		s.Close()
	}
}

func wantPanic(t *testing.T, want string, f func()) {
	t.Helper()
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
			t.Errorf("got the panic %q, want one with %q", got, want)
		}
	}()
	f()
}

func TestAWarmStepOfNeighboursDoesNotAllocate(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("coverage counters change what escapes")
	}
	for _, law := range []space.Law[flat, laws.Tally]{laws.TallyFlat32Pairs(), space.LawOf(laws.TallyFlat32)} {
		w, _, entities := populate[laws.Flat32](cloud{point: uniform(0, 60)}, 5000)
		s, box, found := scheduler.New(w, scheduler.Workers(1)), space.Periodic(space.Point{X: 60, Y: 60}), 0
		s.Add("tally", func(sys *scheduler.System) scheduler.Job { return space.Interact(sys, 1, law, box) })
		s.Add("search", func(sys *scheduler.System) scheduler.Job {
			index, at := space.NewIndex[flat](sys, 2, box), ecs.WriteLookup[laws.Flat32](sys)
			return scheduler.Serial(func() error {
				for range index.Within(space.Point{X: 0.5, Y: 30}, 2) {
					found++
				}
				index.Nearest(space.Point{X: 59, Y: 59}, 2)
				at.Get(entities[0]).X = 30 + float32(found%7) // so that both are sorted again
				return nil
			})
		})
		step := func() {
			if err := s.Step(); err != nil {
				t.Fatal(err)
			}
		}
		for range 5 {
			step()
		}
		if allocs := testing.AllocsPerRun(10, step); allocs != 0 || found == 0 {
			t.Errorf("%v allocations in a step, and %d found", allocs, found)
		}
		s.Close()
	}
}

// Floats are twice as far apart above a power of two as below it. So where the number of a
// cell passes a large one, rounding could put two neighbours in cells that do not touch.
func TestNeighboursAreFoundWhereCellNumbersPassAPowerOfTwo(t *testing.T) {
	for _, radius := range []float64{0.55, 0.6, 0.7, 0.75, 0.8, 0.9, 0.95} {
		for axis, cells := range []float64{4, 1} {
			var points [][3]float64
			for power := 40; power <= 55; power++ {
				for _, sign := range []float64{1, -1} {
					var p [3]float64
					p[axis] = (sign*math.Ldexp(1, power) + min(sign, 0) - cells + 1) * (radius * 1025 / 1024 / cells)
					p[axis] = math.Nextafter(math.Nextafter(p[axis], math.Inf(-1)), math.Inf(-1))
					for range 4 {
						q := p
						q[axis] += radius
						points = append(points, p, q)
						p[axis] = math.Nextafter(p[axis], math.Inf(1))
					}
				}
			}
			count := len(points)
			w, m, entities := populate[laws.Flat64](cloud{radius: radius, point: func(_ *rand.Rand, i int) [3]float64 { return points[i%count] }}, count*5/4)
			for _, law := range []space.Law[laws.Body[laws.Flat64], laws.Tally]{laws.TallyFlat64Pairs(), space.LawOf(laws.TallyFlat64)} {
				stepOnce(t, w, func(sys *scheduler.System) scheduler.Job { return space.Interact(sys, radius, law) })
				for i, p := range points {
					want := int32(-1)
					for _, q := range m.points {
						if d := p[axis] - q[axis]; d*d <= radius*radius {
							want++
						}
					}
					if got := ecs.ComponentOf[laws.Tally](w).Get(entities[i]).Count; got != want {
						t.Fatalf("radius %v, at %v: %d neighbours, want %d", radius, p, got, want)
					}
				}
			}
		}
	}
}
