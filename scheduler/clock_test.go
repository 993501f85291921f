package scheduler_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A coarseClock moves only when told to, and shows whole ticks.
type coarseClock struct {
	tick    time.Duration
	elapsed atomic.Int64
}

func (c *coarseClock) pass(d time.Duration) { c.elapsed.Add(int64(d)) }
func (c *coarseClock) now() time.Duration   { return time.Duration(c.elapsed.Load()).Truncate(c.tick) }

// run takes n steps with random waits between them, and calls after after each.
func (c *coarseClock) run(s *scheduler.Scheduler, n int, after func()) {
	r := rand.New(rand.NewPCG(1, 2))
	for range n {
		c.pass(time.Duration(r.Int64N(int64(c.tick))))
		must(s.Step())
		after()
	}
}

func TestACoarseClockSpreadsLongStagesAndNotShortOnes(t *testing.T) {
	const rows = 100
	ticks := []time.Duration{time.Millisecond, 15625 * time.Microsecond}
	for _, tick := range choose(testing.Short(), ticks[:1], ticks) {
		clock := &coarseClock{tick: tick}
		_, s := start(t, rows, scheduler.Workers(2), scheduler.Ticking(clock.now))
		var cost time.Duration
		var chunks atomic.Int32
		s.Add("work", writing(func(c ecs.Chunk, _ []A) {
			chunks.Add(1)
			clock.pass(cost * time.Duration(c.Len()) / rows)
		}))
		// Each cost follows another, so the scheduler has to change its mind too.
		for i, micros := range []int{150, 5, 150} {
			n, spread := int(tick/time.Microsecond), 0
			if cost = time.Duration(micros) * time.Microsecond; i > 0 {
				clock.run(s, 3*n, func() { chunks.Store(0) })
			}
			clock.run(s, n, func() { spread += min(int(chunks.Swap(0))-1, 1) })
			if percent := 100 * spread / n; cost > 30*time.Microsecond && percent < 95 || cost < 30*time.Microsecond && percent > 25 {
				t.Errorf("with a tick of %v, %d%% of the stages of %v were spread", tick, percent, cost)
			}
		}
	}
}

func TestStatsAreRightOnAverageWithACoarseClock(t *testing.T) {
	const rows = 64
	cases := []struct {
		tick, unit time.Duration
		steps      int
	}{
		{time.Millisecond, 150 * time.Microsecond, 10_000},
		{100 * time.Microsecond, 8 * time.Microsecond, 100_000}, // short stages, which are only sampled
	}
	for _, fusion := range []bool{false, true} {
		for _, test := range choose(testing.Short(), cases[:1], cases) {
			clock, unit, n := &coarseClock{tick: test.tick}, test.unit, test.steps
			_, s := start(t, rows, scheduler.Workers(1), scheduler.Tiles(16), scheduler.Fusion(fusion), scheduler.Ticking(clock.now))
			costs := []time.Duration{unit, 3 * unit / 2, unit / 2}
			for i, cost := range costs[:2] {
				s.Add(fmt.Sprint(i), writing(func(c ecs.Chunk, _ []A) { clock.pass(cost * time.Duration(c.Len()) / rows) }))
			}
			s.Add("commands", func(sys *scheduler.System) scheduler.Job {
				slow := func(*ecs.World) error { clock.pass(costs[2]); return nil }
				return scheduler.Serial(func() error { sys.Commands().Call(slow); return nil })
			})
			clock.run(s, n, func() {})
			for i, got := range s.Stats() {
				if ratio := float64(got.Time) / float64(n) / float64(costs[i]); math.Abs(ratio-1) > 0.15 {
					t.Errorf("fusion %t: %q takes %v, and Stats has %.2f times that", fusion, got.Name, costs[i], ratio)
				}
			}
		}
	}
}

func TestASchedulerMayBeDroppedInsideSynctest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, collected := range []bool{true, false} {
			w := ecs.NewWorld()
			ecs.BundleOf[abc](w).SpawnN(2, abc{})
			s, meet := scheduler.New(w, scheduler.Workers(2), scheduler.Eager()), meeting()
			s.Add("both", writing(func(ecs.Chunk, []A) { meet(); time.Sleep(time.Second) }))
			steps(t, s, 3)
			for i := 0; collected && i < 3; i++ {
				runtime.GC()
			}
		}
		if synctest.Wait(); strings.Contains(fmt.Sprint(workers()), "synctest") {
			t.Errorf("workers are left in the bubble: %v", workers())
		}
	})
}
