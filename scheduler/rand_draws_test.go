package scheduler_test

import (
	"fmt"
	"math"
	"math/bits"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// wantUniform fails unless draw gives uniform numbers between 0 and 1. The bins are narrow at
// the ends, to see the tails of the distribution that draw has flattened.
func wantUniform(t *testing.T, name string, draw func(*scheduler.Rand) float64) {
	t.Helper()
	edges := []float64{0, 0.002, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.998, 1}
	n, r, counts := 100_000, scheduler.NewRand(7), make([]float64, len(edges)-1)
	if testing.Short() {
		n = 4000
	}
	for range n {
		bin, _ := slices.BinarySearch(edges[1:len(edges)-1], draw(&r))
		counts[bin]++
	}
	chiSquared := 0.0
	for bin, count := range counts {
		want := float64(n) * (edges[bin+1] - edges[bin])
		chiSquared += (count - want) * (count - want) / want
	}
	if !(chiSquared < 44) { // once in ten thousand, with 15 degrees of freedom
		t.Errorf("%s: χ² is %.0f, from the counts %v", name, chiSquared, counts)
	}
}

// wantCounts fails unless draw gives each k with the chance exp(logChance(k)), for k up to last.
func wantCounts(t *testing.T, name string, last int, logChance func(k float64) float64, draw func(*scheduler.Rand) int) {
	t.Helper()
	below := []float64{0}
	for k := range last + 1 {
		below = append(below, below[k]+math.Exp(logChance(float64(k))))
	}
	wantUniform(t, name, func(r *scheduler.Rand) float64 {
		k := draw(r)
		return below[k] + r.Float64()*(below[k+1]-below[k])
	})
}

func normalBelow(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// wantBell is wantCounts for a variance so large that the distribution is normal, as far as a test can tell.
func wantBell(t *testing.T, name string, mean, variance float64, draw func(*scheduler.Rand) int) {
	t.Helper()
	wantUniform(t, name, func(r *scheduler.Rand) float64 {
		return normalBelow(float64(draw(r)-int(mean)) / math.Sqrt(variance))
	})
	wantUniform(t, name+", low bits", func(r *scheduler.Rand) float64 { return (float64(draw(r)%1000) + 0.5) / 1000 })
}

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func poissonLaw(mean float64) func(float64) float64 {
	return func(k float64) float64 { return k*math.Log(mean) - mean - logGamma(k+1) }
}

func TestPoissonFollowsItsDistribution(t *testing.T) {
	for _, mean := range []float64{0.004, 0.7, 4, 9.99, 10, 14.2, 61.5, 2500} {
		wantCounts(t, fmt.Sprint("mean ", mean), int(2*mean)+40, poissonLaw(mean), func(r *scheduler.Rand) int { return r.Poisson(mean) })
	}
	for _, mean := range []float64{1e9, math.MaxInt / 2} {
		wantBell(t, fmt.Sprint("mean ", mean), mean, mean, func(r *scheduler.Rand) int { return r.Poisson(mean) })
	}
}

func TestBinomialFollowsItsDistribution(t *testing.T) {
	for _, c := range []struct{ n, p float64 }{{1, 0.3}, {7, 0.5}, {19, 0.52}, {20, 0.5}, {30, 0.99}, {100, 0.11}, {900, 0.002}, {3000, 0.8}} {
		law := func(k float64) float64 {
			return logGamma(c.n+1) - logGamma(k+1) - logGamma(c.n-k+1) + k*math.Log(c.p) + (c.n-k)*math.Log1p(-c.p)
		}
		wantCounts(t, fmt.Sprint(c), int(c.n), law, func(r *scheduler.Rand) int { return r.Binomial(int(c.n), c.p) })
	}
	const most = math.MaxInt
	for _, mean := range []float64{3, 40} { // where 1-p rounds to 1
		wantCounts(t, fmt.Sprint("rare, mean ", mean), 150, poissonLaw(mean), func(r *scheduler.Rand) int { return r.Binomial(most, mean/most) })
	}
	for _, p := range []float64{0.5, 0.75} {
		wantBell(t, fmt.Sprint("most trials, chance ", p), most*p, most*p*(1-p), func(r *scheduler.Rand) int { return r.Binomial(most, p) })
	}
}

// gammaBelow sums the series of the incomplete gamma function.
func gammaBelow(shape, x float64) float64 {
	sum := 0.0
	for k, term := 1.0, 1.0; term > 1e-9*sum; k++ {
		sum, term = sum+term, term*x/(shape+k)
	}
	return sum * math.Exp(shape*math.Log(x)-x-logGamma(shape+1))
}

func TestWaitsFollowTheirDistributions(t *testing.T) {
	wantUniform(t, "exponential", func(r *scheduler.Rand) float64 { return math.Exp(-r.ExpFloat64()) })
	for _, shape := range []float64{0.02, 0.5, 0.999, 1, 2.5, 120} {
		wantUniform(t, fmt.Sprint("shape ", shape), func(r *scheduler.Rand) float64 { return gammaBelow(shape, r.Gamma(shape, 3)/3) })
	}
	for _, shape := range []float64{1e9, 1e16, 1e22} {
		wantUniform(t, fmt.Sprint("shape ", shape), func(r *scheduler.Rand) float64 {
			return normalBelow((r.Gamma(shape, 1) - shape) / math.Sqrt(shape))
		})
	}
}

func TestWeightedFollowsItsWeightsAtAnyScale(t *testing.T) {
	shares := []float64{0, 1, 0, 0, 5, 2, 8, 0}
	for _, unit := range []float64{1, math.SmallestNonzeroFloat64, math.MaxFloat64 / 8} {
		var weights []float64
		for _, share := range shares {
			weights = append(weights, share*unit)
		}
		wantCounts(t, fmt.Sprint("unit ", unit), 7, func(k float64) float64 { return math.Log(shares[int(k)] / 16) }, func(r *scheduler.Rand) int {
			i := r.Weighted(weights)
			if shares[i] == 0 {
				t.Fatalf("chose %d, which has no weight", i)
			}
			return i
		})
	}
}

// placeOf numbers the orders of 0, 1, 2 and 3 from 0 to 23.
func placeOf(order []int) (place int) {
	for i, x := range order {
		place *= len(order) - i
		for _, later := range order[i+1:] {
			if later < x {
				place++
			}
		}
	}
	return place
}

func TestEveryOrderIsAsLikely(t *testing.T) {
	even := func(float64) float64 { return -math.Log(24) }
	wantCounts(t, "Shuffle", 23, even, func(r *scheduler.Rand) int {
		order := []int{0, 1, 2, 3}
		r.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		return placeOf(order)
	})
	_, col := numbers(4)
	wantCounts(t, "Shuffled", 23, even, func(r *scheduler.Rand) int { return placeOf(shuffled(col, r)) })
}

type number int

func numbers(n int) (*ecs.World, ecs.Column[number]) {
	w := ecs.NewWorld()
	ecs.ComponentOf[number](w).Bundle().SpawnFunc(n, func(i int, _ ecs.Entity, x *number) { *x = number(i) })
	return w, ecs.Read[number](ecs.NewQuery(w))
}

func shuffled(col ecs.Column[number], r *scheduler.Rand) (order []int) {
	for _, x := range scheduler.Shuffled(col, r) {
		order = append(order, int(*x))
	}
	return order
}

func TestShuffledOrderIgnoresRowsAndOtherEntities(t *testing.T) {
	w, col := numbers(5000)
	before := shuffled(col, new(scheduler.NewRand(1)))
	if all := slices.Compact(slices.Sorted(slices.Values(before))); len(all) != 5000 || len(before) != 5000 {
		t.Fatalf("visited %d entities in %d turns", len(all), len(before))
	}
	ecs.Sort(col, func(x *number) number { return -*x })
	cmds := ecs.NewCommands(w)
	for e, x := range ecs.Each(col) {
		if *x%3 == 0 {
			cmds.Despawn(e)
		} else if *x%3 == 1 {
			ecs.ComponentOf[string](w).SetLater(cmds, e, "moved")
		}
	}
	must(cmds.Apply())
	if after := shuffled(col, new(scheduler.NewRand(1))); !slices.Equal(after, slices.DeleteFunc(before, func(x int) bool { return x%3 == 0 })) {
		t.Error("the survivors come in another order")
	}
}

func TestDrawsAtTheEndsOfTheirRanges(t *testing.T) {
	r := scheduler.NewRand(1)
	for range 100 {
		got := []int{r.Poisson(0), r.Poisson(5e-324), r.Binomial(0, 0.5), r.Binomial(9, 0), r.Binomial(9, 1), r.Weighted(nil), r.Weighted([]float64{0, 0})}
		if want := []int{0, 0, 0, 0, 9, -1, -1}; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if least, most := r.Gamma(5e-324, 1), r.Gamma(math.MaxFloat64, 0.5); least != 0 || most != math.MaxFloat64/2 {
			t.Fatalf("the extreme shapes give %v and %v", least, most)
		}
	}
	r.Shuffle(0, nil)
	r.Shuffle(1, nil)
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1)} {
		wantPanic(t, func() { r.Poisson(bad) }, "Poisson", "mean")
		wantPanic(t, func() { r.Binomial(5, bad) }, "Binomial", "chance")
		wantPanic(t, func() { r.Gamma(bad, 1) }, "Gamma", "positive")
		wantPanic(t, func() { r.Gamma(1, bad) }, "Gamma", "positive")
		wantPanic(t, func() { r.Weighted([]float64{1, bad}) }, "Weighted", "index 1")
	}
	wantPanic(t, func() { r.Poisson(math.MaxInt) }, "Poisson")
	wantPanic(t, func() { r.Binomial(-1, 0.5) }, "Binomial(-1")
	wantPanic(t, func() { r.Gamma(0, 1) }, "Gamma(0")
	wantPanic(t, func() { r.Shuffle(-1, nil) }, "Shuffle(-1)")
}

func TestDrawsGiveTheSameBitsOnEveryArchitecture(t *testing.T) {
	var got [7]uint64
	add := func(i int, x uint64) { got[i] = bits.RotateLeft64(got[i], 7) + x }
	r, wide := scheduler.NewRand(42), scheduler.NewRand(43)
	for i := range 10_000 {
		size := math.Ldexp(r.Float64()+0.5, i%36-6) // from 1/128 to nearly 2³⁰
		add(0, math.Float64bits(r.ExpFloat64()))
		add(1, math.Float64bits(r.Gamma(size, 0.3)))
		add(2, uint64(r.Poisson(size)))
		add(3, uint64(r.Binomial(int(size), r.Float64())))
		add(4, uint64(r.Weighted([]float64{size, 0.1, size / 3, 7})))
		r.Shuffle(3, func(_, j int) { add(4, uint64(j)) })
		if bits.UintSize == 64 {
			add(6, uint64(wide.Poisson(size*0x1p31))^uint64(wide.Binomial(math.MaxInt-i, size/0x1p30)))
		}
	}
	_, col := numbers(300)
	for _, x := range shuffled(col, &r) {
		add(5, uint64(x))
	}
	want := [7]uint64{0xcccdde0e33cb3edf, 0x3d151af91122c939, 0x93516c580742e4d, 0x77f8ffd53f156a0b, 0xe7bff9988701cbe8, 0x8ecf475b9d8002e2, 0xf8bce891c1a8e83e}
	if bits.UintSize == 32 {
		want[6] = 0
	}
	if got != want {
		t.Errorf("got %#v", got)
	}
}

func TestDrawsDoNotAllocate(t *testing.T) {
	_, col := numbers(300)
	for name, draw := range map[string]func(){
		"draws": func() {
			r, order := scheduler.NewRand(1), [3]int{}
			_, _, _, _ = r.ExpFloat64(), r.Gamma(0.5, 1), r.Poisson(3), r.Binomial(9, 0.7)
			for range 50 {
				_, _, _ = r.Poisson(300), r.Binomial(900, 0.7), r.Weighted([]float64{1, 2})
			}
			r.Shuffle(3, func(i, j int) { order[i], order[j] = order[j], order[i] })
		},
		"Shuffled": func() {
			r := scheduler.NewRand(1)
			for range scheduler.Shuffled(col, &r) {
				r.Uint64()
			}
		},
	} {
		if name == "Shuffled" && (testing.CoverMode() != "" || underRace()) {
			continue // counters change what is inlined, and the detector makes a sync.Pool lose items
		}
		if n := testing.AllocsPerRun(50, draw); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func TestNearbySeedsGiveUnrelatedStreams(t *testing.T) {
	first := func(seed uint64) float64 { return new(scheduler.NewRand(seed)).Float64() }
	seed := uint64(0)
	wantUniform(t, "the difference of neighbours", func(*scheduler.Rand) float64 {
		seed++
		return math.Mod(1+first(seed)-first(seed-1), 1)
	})
}

func TestReseedGivesTheStreamsOfAWorldWithThatSeed(t *testing.T) {
	w := ecs.NewWorld(ecs.Seed(1))
	sys, other := system(w, "draw"), system(ecs.NewWorld(ecs.Seed(2)), "draw")
	if sys.Rand(ecs.Entity{}) == other.Rand(ecs.Entity{}) {
		t.Error("two seeds give one stream")
	}
	if w.Reseed(2); w.Seed() != 2 || sys.Rand(ecs.Entity{}) != other.Rand(ecs.Entity{}) {
		t.Error("the old seed still counts")
	}
}

func TestAStoredRandGoesOnWhereItWas(t *testing.T) {
	const stored = `{"entities": [{"id": "1v1", "components": {"Rand": {"state": "3847398142028685078"}}}]}`
	w := ecs.NewWorld()
	col := ecs.Read[scheduler.Rand](ecs.NewQuery(w))
	must(w.ImportJSON(strings.NewReader(stored)))
	var got []scheduler.Rand
	for _, r := range ecs.Each(col) {
		got = append(got, *r)
	}
	if want := []scheduler.Rand{scheduler.NewRand(1)}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func underRace() bool {
	info, _ := debug.ReadBuildInfo()
	return info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
