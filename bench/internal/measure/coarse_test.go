package measure

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/clock"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
)

func TestSamplesAreRightUnderACoarseClock(t *testing.T) {
	const µs, ms = time.Microsecond, time.Millisecond
	for _, tick := range []time.Duration{ms, 15625 * µs} {
		for _, c := range []struct {
			op, reset time.Duration
			within    float64
		}{
			{300, 0, 0.03}, {150 * µs, 0, 0.03}, {3 * ms, 0, 0.03}, {22 * ms, 0, 0.03}, {2 * time.Second, 0, 0.03},
			{150 * µs, 100 * µs, 0.4}, {3 * ms, 7 * ms, 0.4}, {22 * ms, 9250 * µs, 0.2}, {2 * time.Second, ms, 0.03},
		} {
			// Time passes only as it is spent, give or take a hundredth.
			var now time.Duration
			jitter := rand.New(rand.NewPCG(1, 2))
			spend := func(d time.Duration) func() {
				return func() { now += d - d/100 + time.Duration(jitter.Int64N(int64(d/50))) }
			}
			trial := &suite.Trial{Op: spend(c.op), Units: 1}
			if c.reset > 0 {
				trial.Reset = spend(c.reset)
			}
			reading := min(max(c.op/200, 30), 10*µs)
			timer := contender{trial: trial, clock: clock.Clock{Tick: tick, Now: func() time.Duration {
				now += reading
				return now.Truncate(tick)
			}}}
			mean := 0.0
			for range 15 {
				timer.sample(5*ms, false)
			}
			for _, ns := range timer.result.Samples {
				if mean += ns / 15; math.Abs(ns/float64(c.op)-1) > c.within {
					t.Errorf("tick %v, op %v, reset %v: a sample of %v", tick, c.op, c.reset, time.Duration(ns))
				}
			}
			if math.Abs(mean/float64(c.op)-1) > min(c.within, 0.1) {
				t.Errorf("tick %v, op %v, reset %v: a mean of %v", tick, c.op, c.reset, time.Duration(mean))
			}
		}
	}
}

func TestASampleEndsThoughTicksSeldomFallInAnOp(t *testing.T) {
	var now time.Duration
	timer := contender{
		trial: &suite.Trial{Op: func() {}, Reset: func() { now += time.Millisecond }, Units: 1},
		clock: clock.Clock{Tick: time.Millisecond, Now: func() time.Duration {
			now += time.Microsecond
			return now.Truncate(time.Millisecond)
		}},
	}
	if timer.sample(0, false); !(timer.result.Samples[0] > 0 && timer.result.Samples[0] <= 10_000) {
		t.Errorf("got %v ns, want a bound of some ticks in hundreds of ops", timer.result.Samples)
	}
}
