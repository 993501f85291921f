package scheduler_test

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type spring struct{ Load float64 }

func everyEntity(w *ecs.World) (all []ecs.Entity) {
	for c := range ecs.NewQuery(w).Chunks() {
		all = append(all, c.Entities()...)
	}
	return all
}

// cutFinely has w's schedulers cut even the shortest stage into tasks.
func cutFinely(w *ecs.World) {
	(*world.World)(w).Driving().Tuning = world.Tuning{Grain: 1, TileRows: 7}
}

// sprung is start with two edges from each entity.
func sprung(t *testing.T, n int, options ...scheduler.Option) (*ecs.World, *scheduler.Scheduler) {
	w, s := start(t, n, options...)
	all, springs := everyEntity(w), ecs.EdgesOf[spring](w)
	for i, e := range all {
		must(springs.Set(e, all[(i+1)%n], spring{float64(i)}))
		must(springs.Set(e, all[i*7%n], spring{1}))
	}
	return w, s
}

func stretching(by float64) setup {
	return func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		springs, as := ecs.WriteEdges[spring](q), ecs.Read[A](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for row, a := range as.Of(c) {
				for _, s := range springs.Of(c, row) {
					s.Load = s.Load/2 + by + a.X
				}
			}
		})
	}
}

func pulling(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	springs, bs := ecs.EdgesOf[spring](sys), ecs.Write[B](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		for row, e := range c.Entities() {
			for _, s := range springs.To(e) {
				bs.Of(c)[row].X += s.Load
			}
		}
	})
}

func TestWritersOfEdgesFuseAndReadersWait(t *testing.T) {
	hashes := map[uint64]bool{}
	for i, options := range [][]scheduler.Option{{scheduler.Workers(4)}, {scheduler.Workers(1)}, {scheduler.Checked()}} {
		w, s := sprung(t, 500, options...)
		cutFinely(w)
		s.Add("stretch", stretching(1))
		s.Add("stretch again", stretching(2))
		s.Add("pull", pulling)
		if text := plan(t, s); i == 0 {
			wantText(t, text, "fused", `"stretch" writes the edges scheduler_test.spring and "pull" reads the edges scheduler_test.spring`)
			if strings.Contains(text, "one worker") {
				t.Errorf("a system is confined:\n%s", text)
			}
		}
		steps(t, s, 3)
		hashes[w.Hash()] = true
	}
	if len(hashes) != 1 {
		t.Errorf("the runs end on %d hashes", len(hashes))
	}
}

func TestSystemThatReadsAndWritesEdgesKeepsToOneWorker(t *testing.T) {
	for _, options := range [][]scheduler.Option{{scheduler.Workers(4)}, {scheduler.Checked()}} {
		_, s := sprung(t, 50, options...)
		s.Add("learn", func(sys *scheduler.System) scheduler.Job {
			q, springs := ecs.NewQuery(sys), ecs.EdgesOf[spring](sys)
			ecs.WriteEdges[spring](q)
			return scheduler.PerChunk(q, func(c ecs.Chunk) {
				for _, s := range springs.To(c.Entities()[0]) {
					s.Load++
				}
			})
		})
		wantText(t, plan(t, s), "it writes the edges scheduler_test.spring and reads the edges scheduler_test.spring")
		steps(t, s, 1)
	}
}

func TestCheckedKnowsEdges(t *testing.T) {
	for phrase, do := range map[string]trespass{
		"changed an edge scheduler_test.spring from entity 1v1, which it may only read: declare WriteEdges": func(_ *ecs.World, sys *scheduler.System, _ *ecs.Query) func(ecs.Chunk) {
			springs := ecs.EdgesOf[spring](sys)
			ecs.WriteEdges[spring](ecs.NewQuery(sys, ecs.With[D]())) // other sources
			return func(c ecs.Chunk) { springs.Get(c.Entities()[0], c.Entities()[1]).Load++ }
		},
		"looked up edges scheduler_test.spring by entity: declare that with EdgesOf(sys)": func(w *ecs.World, _ *scheduler.System, q *ecs.Query) func(ecs.Chunk) {
			springs := ecs.EdgesOf[spring](w)
			ecs.WriteEdges[spring](q)
			return func(c ecs.Chunk) { springs.To(c.Entities()[0])(func(ecs.Entity, *spring) bool { return true }) }
		},
	} {
		w, s := sprung(t, 5, scheduler.Checked())
		s.Add("trespass", func(sys *scheduler.System) scheduler.Job {
			q := ecs.NewQuery(sys)
			return scheduler.PerChunk(q, do(w, sys, q))
		})
		_ = wantFailure(t, w, s, "trespass", phrase)
		all := everyEntity(w)
		must(ecs.EdgesOf[spring](w).Set(all[0], all[3], spring{})) // the watch has ended
	}
}

type trails struct{}

// depthOf follows the links one by one. An entity without an A, or a disabled one, ends the count.
func depthOf(w *ecs.World, links ecs.Relation[ecs.ChildOf], known map[ecs.Entity]float64, e ecs.Entity) float64 {
	depth, ok := known[e]
	if !ok && ecs.ComponentOf[A](w).Has(e) && !ecs.ComponentOf[ecs.Disabled](w).Has(e) {
		parent, _ := links.Target(e)
		depth = 1 + depthOf(w, links, known, parent)
		known[e] = depth
	}
	return depth
}

func deepening[R any](sys *scheduler.System) scheduler.Job {
	return scheduler.Propagate[R](sys, func(_ ecs.Entity, own, parent *A) {
		if own.X++; parent != nil {
			own.X += parent.X
		}
	})
}

func TestPropagateVisitsEachOnceAfterItsParent(t *testing.T) {
	const n = 1500
	for name, parentOf := range map[string]func(r *rand.Rand, i int) int{
		"bushy":  func(r *rand.Rand, i int) int { return r.IntN(i) },
		"deep":   func(r *rand.Rand, i int) int { return max(i-1-r.IntN(3), 0) },
		"forest": func(_ *rand.Rand, i int) int { return i - i%4 },
	} {
		for _, option := range []scheduler.Option{scheduler.Workers(4), scheduler.Checked()} {
			w, s := start(t, n, option)
			cutFinely(w)
			r, all, childOf, as := rand.New(rand.NewPCG(1, 2)), everyEntity(w), ecs.RelationOf[ecs.ChildOf](w), ecs.ComponentOf[A](w)
			s.Add("deepen", deepening[ecs.ChildOf])
			as.Remove(all[n/3])
			ecs.ComponentOf[ecs.Disabled](w).Set(all[n/2], ecs.Disabled{})
			var early ecs.Snapshot
			relink := func() {
				for i := 1; i < n; i++ {
					if parent := parentOf(r, i); parent != i {
						must(childOf.Set(all[i], all[parent]))
					}
				}
			}
			for round, change := range []func(){func() {}, relink, func() { must(w.Snapshot(&early)) }, relink, func() { must(w.Restore(&early)) }} {
				change()
				as.SetAll(ecs.NewQuery(w, ecs.With[A]()), A{})
				steps(t, s, 1)
				known := map[ecs.Entity]float64{}
				for _, e := range all {
					if got, want := as.Get(e), depthOf(w, childOf, known, e); got != nil && got.X != want {
						t.Fatalf("%s, round %d: %v is at depth %v, want %v", name, round, e, got.X, want)
					}
				}
			}
		}
	}
}

func TestPropagateTakesCyclesInTheOrderOfTopDown(t *testing.T) {
	w, s := start(t, 3, scheduler.Workers(2))
	all, links, as := everyEntity(w), ecs.RelationOf[trails](w), ecs.ComponentOf[A](w)
	want := map[ecs.Entity]float64{}
	for i, e := range all {
		must(links.Set(e, all[(i+1)%2]))
	}
	for source, target := range links.TopDown() {
		want[source] = 1 + want[target]
	}
	s.Add("deepen", deepening[trails])
	steps(t, s, 1)
	for _, e := range all {
		if got := as.Get(e).X; got != want[e] || got == 0 {
			t.Errorf("%v has %v, want %v", e, got, want[e])
		}
	}
	wantPanic(t, func() {
		s.Add("nothing", func(sys *scheduler.System) scheduler.Job { return scheduler.Propagate[trails, A](sys, nil) })
	}, "Propagate needs a function")
}

func TestPropagateFindsTheLinksThatCameWithASnapshot(t *testing.T) {
	original, _ := start(t, 3)
	all := everyEntity(original)
	must(ecs.RelationOf[trails](original).Set(all[1], all[0]))
	var snapshot ecs.Snapshot
	must(original.Snapshot(&snapshot))

	w, s := start(t, 0) // which has not met the relation
	must(w.Restore(&snapshot))
	s.Add("deepen", deepening[trails])
	steps(t, s, 1)
	if as := ecs.ComponentOf[A](w); as.Get(all[1]).X != as.Get(all[0]).X+1 {
		t.Errorf("the child has %v and its parent %v", as.Get(all[1]).X, as.Get(all[0]).X)
	}
}

func TestPropagateRunsOneTreeOnSeveralWorkers(t *testing.T) {
	w, s := start(t, 1000, scheduler.Workers(2))
	cutFinely(w)
	all, meet := everyEntity(w), meeting()
	for i, e := range all[1:] {
		must(ecs.RelationOf[ecs.ChildOf](w).Set(e, all[min(i, 1)]))
	}
	once := map[ecs.Entity]func(){all[2]: sync.OnceFunc(meet), all[len(all)-1]: sync.OnceFunc(meet)}
	s.Add("meet", func(sys *scheduler.System) scheduler.Job {
		return scheduler.Propagate[ecs.ChildOf](sys, func(e ecs.Entity, _, _ *A) {
			if wait := once[e]; wait != nil {
				wait()
			}
		})
	})
	steps(t, s, 1)
}
