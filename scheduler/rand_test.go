package scheduler_test

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

var _ rand.Source = (*scheduler.Rand)(nil)

func system(w *ecs.World, name string) (sys *scheduler.System) {
	scheduler.New(w).Add(name, func(s *scheduler.System) scheduler.Job { sys = s; return serial(func() {})(s) })
	return sys
}

func TestRandIsSplitMix64(t *testing.T) {
	r := scheduler.RandAt(1234567)
	for _, want := range []uint64{6457827717110365317, 3203168211198807973, 9817491932198370423} {
		if got := r.Uint64(); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

func TestRandGivesTheSameBitsOnEveryArchitecture(t *testing.T) {
	w := ecs.NewWorld(ecs.Seed(42))
	scheduler.SetSteps(w, 7)
	sys := system(w, "golden")
	var got [4]uint64
	for slot := range uint64(20_000) {
		r := sys.Rand(archetype.EntityOf(1<<32 | slot))
		for i, x := range []uint64{r.Uint64(), math.Float64bits(r.Float64()), uint64(r.IntN(2_000_000_000)), math.Float64bits(r.NormFloat64())} {
			got[i] = bits.RotateLeft64(got[i], 7) + x
		}
	}
	if want := [4]uint64{0xd79b88c28bdbb3a2, 0xe073e88afd5251f4, 0x7fde86b413455e29, 0x1642183144b5ddc2}; got != want {
		t.Errorf("got %#v", got)
	}
}

func TestNeighbouringStreamsAreUncorrelated(t *testing.T) {
	const n = 4096
	w := ecs.NewWorld()
	sys, other := system(w, "system1"), system(w, "system2")
	draw := func(sys *scheduler.System, step, entity uint64) uint64 {
		scheduler.SetSteps(w, step)
		r := sys.Rand(archetype.EntityOf(entity))
		return r.Uint64()
	}
	seeded := func(seed, step uint64) uint64 {
		w := ecs.NewWorld(ecs.Seed(seed))
		scheduler.SetSteps(w, step)
		r := system(w, "system1").Rand(ecs.Entity{})
		return r.Uint64()
	}
	for name, pair := range map[string]func(i uint64) (a, b uint64){
		"slots":         func(i uint64) (a, b uint64) { return draw(sys, 0, i), draw(sys, 0, i+1) },
		"generations":   func(i uint64) (a, b uint64) { return draw(sys, 0, i<<32), draw(sys, 0, (i+1)<<32) },
		"steps":         func(i uint64) (a, b uint64) { return draw(sys, i, 1), draw(sys, i+1, 1) },
		"slot for step": func(i uint64) (a, b uint64) { return draw(sys, i, i+1), draw(sys, i+1, i) },
		"names":         func(i uint64) (a, b uint64) { return draw(sys, 0, i), draw(other, 0, i) },
		"seeds":         func(i uint64) (a, b uint64) { return seeded(i, 0), seeded(i+1, 0) },
		"seed for step": func(i uint64) (a, b uint64) { return seeded(i, 1), seeded(i+1, 0) },
		"place for slot": func(i uint64) (a, b uint64) {
			r := sys.Rand(archetype.EntityOf(i))
			r.Uint64()
			return r.Uint64(), draw(sys, w.Steps(), i+1)
		},
	} {
		var flips [64]float64
		product := 0.0
		for i := range uint64(n) {
			a, b := pair(i)
			for bit := range flips {
				flips[bit] += float64((a ^ b) >> bit & 1)
			}
			product += (float64(a)/(1<<64) - 0.5) * (float64(b)/(1<<64) - 0.5)
		}
		if z := product * 12 / math.Sqrt(n); math.Abs(z) > 4.5 {
			t.Errorf("%s: the values correlate by %.1f standard deviations", name, z)
		}
		for bit, count := range flips {
			if z := (count - n/2) / math.Sqrt(n/4); math.Abs(z) > 4.5 {
				t.Errorf("%s: bit %d correlates by %.1f standard deviations", name, bit, z)
			}
		}
	}
}

func TestRandFollowsItsDistributions(t *testing.T) {
	const n, bins = 100_000, 20
	for name, bin := range map[string]func(*scheduler.Rand) int{
		"Float64":     func(r *scheduler.Rand) int { return int(r.Float64() * bins) },
		"IntN":        func(r *scheduler.Rand) int { return r.IntN(bins) },
		"huge IntN":   func(r *scheduler.Rand) int { return r.IntN(math.MaxInt/100*80) % bins }, // biased unless it refuses some
		"NormFloat64": func(r *scheduler.Rand) int { return int(math.Erfc(r.NormFloat64()/math.Sqrt2) / 2 * bins) },
	} {
		var counts [bins]float64
		r := scheduler.RandAt(1)
		for range n {
			counts[bin(&r)]++
		}
		chiSquared := 0.0
		for _, count := range counts {
			chiSquared += (count - n/bins) * (count - n/bins) / (n / bins)
		}
		if chiSquared > 50 { // once in ten thousand, with 19 degrees of freedom
			t.Errorf("%s: χ² is %.0f", name, chiSquared)
		}
	}
	wantPanic(t, func() { new(scheduler.Rand).IntN(0) }, "IntN(0)")
}

func TestLogAgreesWithTheStandardLibrary(t *testing.T) {
	for x := 0x1p-106; x < 1; x *= 1.003 {
		if got, want := scheduler.Log(x), math.Log(x); math.Abs(got-want) > -want*1e-15 {
			t.Fatalf("log(%v) = %v, want %v", x, got, want)
		}
	}
}
