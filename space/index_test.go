package space_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
	"github.com/colonnade-ecs/colonnade/space/internal/laws"
)

func TestIndexAgreesWithBruteForce(t *testing.T) {
	tryIndex[laws.Flat32](t)
	tryIndex[laws.Flat64](t)
	tryIndex[laws.Solid32](t)
	tryIndex[laws.Solid64](t)
}

func tryIndex[P any](t *testing.T) {
	for _, c := range clouds {
		t.Run(fmt.Sprintf("%T/%s", *new(P), c.name), func(t *testing.T) {
			for _, count := range cloudSizes() {
				w, m, entities := populate[P](c, count)
				largest := math.Inf(1)
				for _, size := range m.sizes() {
					if size > 0 {
						largest = min(largest, m.round(size)/2)
					}
				}
				r := rand.New(rand.NewPCG(2, 0))
				stepOnce(t, w, func(sys *scheduler.System) scheduler.Job {
					index := space.NewIndex[laws.Body[P]](sys, c.radius, space.Periodic(c.period))
					return scheduler.Serial(func() error {
						for i := range 60 {
							at, radius := c.point(r, i/6), min(largest, c.radius*[]float64{1, 0.6, 0, 0.2, 2.5, math.Inf(1)}[i%6])
							point := space.Point{X: at[0], Y: at[1], Z: at[2]}
							for axis := range at {
								if at[axis] = m.round(at[axis]); axis >= m.dims {
									at[axis] = 0
								}
							}
							if err := compareSearch(index, entities, point, radius, m.near(at, radius)); err != nil {
								return fmt.Errorf("%d entities, within %v of %v: %w", count, radius, point, err)
							}
						}
						return nil
					})
				})
			}
		})
	}
}

func compareSearch[P any](index *space.Index[laws.Body[P]], entities []ecs.Entity, at space.Point, radius float64, want []neighbour) error {
	n := 0
	for e, body := range index.Within(at, radius) {
		if n == len(want) || e != entities[want[n].source] || int(body.Tag) != want[n].source || arrayOf(&body.At) != want[n].image {
			return fmt.Errorf("neighbour %d is %v, %v, want %v", n, e, *body, want[n:min(n+1, len(want))])
		}
		n++
	}
	if n < len(want) {
		return fmt.Errorf("%d neighbours, want %d", n, len(want))
	}
	for range index.Within(at, radius) {
		break
	}
	var nearest ecs.Entity
	if slices.SortStableFunc(want, func(a, b neighbour) int {
		if a.square != b.square {
			return int(math.Copysign(1, a.square-b.square))
		}
		return a.source - b.source
	}); len(want) > 0 {
		nearest = entities[want[0].source]
	}
	if e, body := index.Nearest(at, radius); e != nearest || (body == nil) != (len(want) == 0) || body != nil && arrayOf(&body.At) != want[0].image {
		return fmt.Errorf("the nearest is %v, %v, want %v", e, body, nearest)
	}
	return nil
}

func TestAnIndexIsKeptOnlyWhileASystemUsesIt(t *testing.T) {
	s := scheduler.New(ecs.NewWorld())
	defer s.Close()
	add := func(name string, radius float64) (builds *int) {
		s.Add(name, func(sys *scheduler.System) scheduler.Job {
			builds = space.Builds(space.NewIndex[flat](sys, radius))
			return scheduler.Serial(func() error { return nil })
		})
		return builds
	}
	replace := func(name string, radius float64) *int {
		s.Remove(name)
		return add(name, radius)
	}
	first := add("a", 2)
	add("b", 2)
	if replace("a", 2) != first {
		t.Error("an index that another system uses was dropped")
	}
	replace("a", 3)
	if replace("b", 3); add("c", 2) == first {
		t.Error("an index outlives its last system")
	}
}

func TestSystemsShareAnIndexUntilSomethingWritesIt(t *testing.T) {
	w, _, entities := populate[laws.Flat32](cloud{point: uniform(0, 60)}, 100)
	s := scheduler.New(w)
	defer s.Close()
	indexes, seen := map[string]*space.Index[flat]{}, map[string]laws.Tag{}
	look := func(name string, radius float64, options ...space.Option) {
		s.Add(name, func(sys *scheduler.System) scheduler.Job {
			indexes[name] = space.NewIndex[flat](sys, radius, options...)
			return scheduler.Serial(func() error {
				_, nearest := indexes[name].Nearest(space.Point{}, 99)
				seen[name] = nearest.Tag
				return nil
			})
		})
	}
	var change func(*ecs.Commands)
	look("first", 2)
	look("second", 2)
	s.Add("change", func(sys *scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error { change(sys.Commands()); return nil })
	})
	look("third", 2)
	look("wider", 3)
	look("fewer", 2, space.Where(ecs.With[laws.Tally]()))
	look("as few", 2, space.Where(ecs.With[laws.Tally]()))
	if same := func(a, b string) bool { return space.Builds(indexes[a]) == space.Builds(indexes[b]) }; same("first", "wider") || same("first", "fewer") || !same("fewer", "as few") {
		t.Fatal("indexes must be shared exactly if their arguments are equal")
	}

	for _, step := range []struct {
		name   string
		change func(*ecs.Commands)
		builds int
		tag    laws.Tag
	}{
		{"a first step", func(*ecs.Commands) {}, 1, 0},
		{"no change", func(*ecs.Commands) {}, 1, 0},
		{"a move", func(*ecs.Commands) { *ecs.ComponentOf[laws.Flat32](w).Get(entities[5]) = laws.Flat32{} }, 2, 5},
		{"a command", func(c *ecs.Commands) { ecs.ComponentOf[laws.Tag](w).SetLater(c, entities[5], 1000) }, 3, 1000},
		{"a spawn", func(c *ecs.Commands) { c.Despawn(entities[5]); ecs.BundleOf[flat](w).SpawnLater(c, flat{Tag: 77}) }, 4, 77},
	} {
		change = step.change
		if err := s.Step(); err != nil {
			t.Fatal(err)
		}
		if builds := *space.Builds(indexes["first"]); builds != step.builds || step.tag != 0 && (seen["third"] != step.tag || seen["second"] == step.tag) {
			t.Errorf("after %s: %d builds, want %d, and the systems saw %v", step.name, builds, step.builds, seen)
		}
	}
}

func TestABadSearchPanicsWithTheCause(t *testing.T) {
	stepOnce(t, ecs.NewWorld(), func(sys *scheduler.System) scheduler.Job {
		index := space.NewIndex[flat](sys, 1, space.Periodic(space.Point{X: 10}))
		return scheduler.Serial(func() error {
			wantPanic(t, "must be finite", func() { index.Nearest(space.Point{X: math.NaN()}, 1) })
			wantPanic(t, "radius 0 or more", func() { index.Nearest(space.Point{}, -1) })
			wantPanic(t, "over half the period", func() { index.Within(space.Point{}, 6)(nil) })
			return nil
		})
	})
}

func TestCollectorKeepsWhatAnIndexHoldsAndFreesWhatItDropped(t *testing.T) {
	type Owner struct{ Name *[64]byte }
	type owned struct {
		At laws.Flat32
		Owner
	}
	w := ecs.NewWorld()
	var names []weak.Pointer[[64]byte]
	var entities []ecs.Entity
	for i := range 40 {
		name := &[64]byte{byte(i)}
		names, entities = append(names, weak.Make(name)), append(entities, ecs.BundleOf[owned](w).Spawn(owned{laws.Flat32{X: float32(i)}, Owner{name}}))
	}
	s := scheduler.New(w)
	defer s.Close()
	s.Add("read", func(sys *scheduler.System) scheduler.Job {
		index := space.NewIndex[owned](sys, 1)
		return scheduler.Serial(func() error {
			runtime.GC()
			for _, o := range index.Within(space.Point{}, 99) {
				if o.Name[0] != byte(o.At.X) {
					return fmt.Errorf("the entity at %v has the name %v", o.At, o.Name[0])
				}
			}
			return nil
		})
	})
	for _, doomed := range [][]ecs.Entity{nil, entities[10:]} {
		for _, e := range doomed {
			w.Despawn(e)
		}
		if err := s.Step(); err != nil {
			t.Fatal(err)
		}
	}
	runtime.GC()
	for i, name := range names {
		if freed := name.Value() == nil; freed != (i >= 10) {
			t.Errorf("name %d: freed is %v", i, freed)
		}
	}
}

func TestALaterSystemWaitsToWriteWhatAnIndexPointsTo(t *testing.T) {
	type Bag struct{ Items []int }
	type carrier struct {
		At laws.Flat32
		Bag
	}
	w := ecs.NewWorld()
	ecs.BundleOf[carrier](w).SpawnFunc(10_000, func(i int, _ ecs.Entity, c *carrier) { c.At.X, c.Items = float32(i), []int{0} })
	s := scheduler.New(w, scheduler.Workers(2))
	defer s.Close()
	var seen atomic.Int64
	s.Add("look", func(sys *scheduler.System) scheduler.Job {
		q, index := ecs.NewQuery(sys), space.NewIndex[carrier](sys, 1)
		at := ecs.Read[laws.Flat32](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for _, p := range at.Of(c) {
				for _, other := range index.Within(space.Point{X: float64(p.X)}, 1) {
					seen.Add(int64(other.Items[0]))
				}
			}
		})
	})
	s.Add("fill", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		_, bags := ecs.Read[laws.Flat32](q), ecs.Write[Bag](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for _, bag := range bags.Of(c) {
				bag.Items[0]++
			}
		})
	})
	if err := s.Step(); err != nil || seen.Load() != 0 {
		t.Errorf("the first system saw %d of the second's writes; error %v", seen.Load(), err)
	}
}

func TestAWideSearchDoesNotDependOnOtherEntities(t *testing.T) {
	for _, c := range []struct {
		entity laws.Flat64
		x      float64
		radius float64
		found  bool
	}{
		{laws.Flat64{1e20, 0}, 73, 2, true}, // 1e20 mod 97 is 73
		{laws.Flat64{1e20, 0}, 0, 2, false},
		{laws.Flat64{1, -1e-200}, 98, 0, true}, // the square of that distance is 0
	} {
		for _, others := range []int{0, 100} {
			type body = laws.Body[laws.Flat64]
			w := ecs.NewWorld()
			e := ecs.BundleOf[body](w).Spawn(body{At: c.entity})
			ecs.BundleOf[body](w).SpawnN(others, body{At: laws.Flat64{40, 40}})
			stepOnce(t, w, func(sys *scheduler.System) scheduler.Job {
				index := space.NewIndex[body](sys, 1, space.Periodic(space.Point{X: 97}))
				return scheduler.Serial(func() error {
					if got, _ := index.Nearest(space.Point{X: c.x}, c.radius); (got == e) != c.found {
						t.Errorf("%+v, beside %d others: got %v", c, others, got)
					}
					count := 0
					for range index.Within(space.Point{X: c.x}, c.radius) {
						count++
					}
					if (count == 1) != c.found {
						t.Errorf("%+v, beside %d others: %d are within", c, others, count)
					}
					return nil
				})
			})
		}
	}
}

func TestASearchFromOutsideTheBoxAllocatesItsImagesTogether(t *testing.T) {
	w, _, _ := populate[laws.Flat32](cloud{point: lattice(3, 3, 1)}, 12)
	stepOnce(t, w, func(sys *scheduler.System) scheduler.Job {
		index := space.NewIndex[flat](sys, 1, space.Periodic(space.Point{X: 10}))
		return scheduler.Serial(func() error {
			kept := make([]*flat, 0, 12)
			allocs := testing.AllocsPerRun(10, func() {
				kept = kept[:0]
				for _, image := range index.Within(space.Point{X: -7, Y: 3}, 1) {
					kept = append(kept, image)
				}
			})
			// The race detector makes the pool of lists drop some.
			if allocs > 6 || len(kept) != 12 {
				t.Errorf("%v allocations for %d images", allocs, len(kept))
			}
			for i, image := range kept {
				if want := (flat{At: laws.Flat32{X: -7, Y: 3}, Tag: laws.Tag(i)}); *image != want {
					t.Errorf("after the search, image %d is %v, want %v", i, *image, want)
				}
			}
			return nil
		})
	}, scheduler.Workers(1))
}
