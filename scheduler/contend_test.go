package scheduler_test

import (
	"maps"
	"math"
	"sync"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// contending is a system in which every entity asks for want(e), and then hears what it got.
func contending[P ecs.Entity | int](want func(ecs.Entity) P, got func(ecs.Entity, P)) setup {
	return func(sys *scheduler.System) scheduler.Job {
		return scheduler.Contend(sys, ecs.NewQuery(sys), func(c ecs.Chunk, prizes []P) {
			for i, e := range c.Entities() {
				prizes[i] = want(e)
			}
		}, func(c ecs.Chunk, prizes []P) {
			for i, e := range c.Entities() {
				got(e, prizes[i])
			}
		})
	}
}

func TestEachPrizeHasOneWinnerWhateverTheRowsAndWorkers(t *testing.T) {
	const n, prizes = 9000, 700
	// Numbers may be as large and sparse as they like. A negative one asks for nothing.
	want := func(e ecs.Entity) int { return (int(e.Slot())%(prizes+2) - 2) * (math.MaxInt / prizes) }
	var first map[int]ecs.Entity
	for name, options := range settings(1) {
		for _, order := range []int{1, -1, 7919} {
			w, s := start(t, n, options...)
			as := ecs.Write[A](ecs.NewQuery(w))
			for e, a := range ecs.Each(as) {
				a.X = float64(int(e.Slot()) * order % n)
			}
			ecs.Sort(as, func(a *A) float64 { return a.X })
			var mu sync.Mutex
			winners := map[int]ecs.Entity{}
			s.Add("draw", contending(want, func(e ecs.Entity, prize int) {
				mu.Lock()
				defer mu.Unlock()
				if _, taken := winners[prize]; prize != -1 && (taken || prize != want(e)) {
					t.Errorf("%s: %v got %d, which it did not want or another has", name, e, prize)
				} else if prize != -1 {
					winners[prize] = e
				}
			}))
			if steps(t, s, 1); first == nil {
				first = winners
			}
			if len(winners) != prizes || !maps.Equal(winners, first) {
				t.Fatalf("%s, order %d: %d prizes were won, or by others", name, order, len(winners))
			}
		}
	}
}

func TestTheDrawIsFairAndIndependentOfOtherDraws(t *testing.T) {
	const rivals, n = 4, 8000
	// By the first round's winner, and then the second round's, a number from Rand, and another seed's winner.
	var counts [3][rivals][rivals]float64
	var results [2][][3]int
	for seed := range results {
		w := ecs.NewWorld(ecs.Seed(uint64(seed)))
		ecs.BundleOf[abc](w).SpawnN(rivals, abc{})
		s, all := scheduler.New(w, scheduler.Workers(1)), entitiesOf(w)
		var now [3]int
		s.Add("draw", func(sys *scheduler.System) scheduler.Job {
			round := func(i int) scheduler.Job {
				return contending(func(ecs.Entity) int { return 0 }, func(e ecs.Entity, prize int) {
					if prize == 0 {
						now[i] = int(e.Slot()) - 1
					}
				})(sys)
			}
			return scheduler.Phases(round(0), round(1), scheduler.Serial(func() error {
				r := sys.Rand(all[0])
				now[2] = r.IntN(rivals)
				results[seed] = append(results[seed], now)
				return nil
			}))
		})
		steps(t, s, n)
		s.Close()
	}
	for step, r := range results[0] {
		for i, other := range []int{r[1], r[2], results[1][step][0]} {
			counts[i][r[0]][other]++
		}
	}
	for i, table := range counts {
		const expected = n / rivals / rivals
		chiSquare := 0.0
		for _, row := range table {
			for _, count := range row {
				chiSquare += (count - expected) * (count - expected) / expected
			}
		}
		if chiSquare > 37.7 { // passed by chance once in 1,000, with 15 degrees of freedom
			t.Errorf("table %d is not even: %v", i, table)
		}
	}
}

func TestADeadPrizeIsNotWonAndAFailedDrawIsForgotten(t *testing.T) {
	withAndWithoutChecked(func(_ bool, options ...scheduler.Option) {
		w, s := start(t, 51, options...)
		all, failing := entitiesOf(w), true
		w.Despawn(all[50])
		s.Add("draw", contending(func(e ecs.Entity) ecs.Entity {
			if failing && e == all[49] {
				explode()
			}
			return choose(failing, all[0], choose(e.Slot() <= 10, all[50], e))
		}, func(e, prize ecs.Entity) {
			if prize != choose(e.Slot() <= 10, ecs.Entity{}, e) {
				t.Errorf("%v got %v", e, prize)
			}
		}))
		_ = wantFailure(t, w, s, "draw")
		failing = false
		if steps(t, s, 1); s.Stats()[0].Skipped != 10 {
			t.Errorf("got %v", s.Stats())
		}
	})
}

func TestAContendBelongsToItsSystem(t *testing.T) {
	w, s := start(t, 0)
	var job scheduler.Job
	nothing := func(ecs.Chunk, []int) {}
	s.Add("owner", func(sys *scheduler.System) scheduler.Job {
		wantPanic(t, func() { scheduler.Contend(sys, nil, nothing, nothing) }, "needs a query")
		wantPanic(t, func() { scheduler.Contend(sys, ecs.NewQuery(w), nothing, nil) }, "Contend needs")
		job = scheduler.Contend(sys, ecs.NewQuery(w), nothing, nothing)
		return job
	})
	wantPanic(t, func() { s.Add("thief", func(*scheduler.System) scheduler.Job { return job }) }, `a Contend of system "owner"`)
	steps(t, s, 2)
}
