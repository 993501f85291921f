package stats

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIntervalNeedsSixSamples(t *testing.T) {
	samples := []float64{6, 1, 5, 2, 4, 3}
	if median, ci := Summarize(samples); median != 3.5 || ci == nil || *ci != (Interval{1, 6}) {
		t.Errorf("got %v, %v", median, ci)
	}
	if samples[0] != 6 {
		t.Error("the samples lost the order of their rounds")
	}
	if median, ci := Summarize(samples[:5]); median != 4 || ci != nil {
		t.Errorf("got %v, %v from five samples", median, ci)
	}
}

// rounds times two contenders on a machine whose speed drifts threefold.
func rounds(r *rand.Rand, n int, ratio, jitter float64) (a, b []float64) {
	for range n {
		drift := 1 + float64(2*r.Float64())
		a = append(a, drift*(1+float64(jitter*r.Float64())))
		b = append(b, ratio*drift*(1+float64(jitter*r.Float64())))
	}
	return a, b
}

func TestBeatsSeesThroughDrift(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		n     int
		ratio float64
		want  bool
	}{{15, 1.2, true}, {6, 1.2, true}, {5, 10, false}, {100, 1.03, false}, {15, 0.5, false}} {
		if got := Beats(rounds(r, c.n, c.ratio, 0.02)); got != c.want {
			t.Errorf("%d rounds at ratio %v: got %v", c.n, c.ratio, got)
		}
	}
}

func TestEqualContendersRarelyDiffer(t *testing.T) {
	r, wrong := rand.New(rand.NewPCG(1, 2)), 0
	for range 10000 {
		if a, b := rounds(r, 15, 1, 1); Beats(a, b) || Beats(b, a) {
			wrong++
		}
	}
	if wrong > 100 {
		t.Errorf("told equals apart %d times in 10000, want at most 1%%", wrong)
	}
}

func TestSignificance(t *testing.T) {
	a, b := []float64{1, 2, 3, 4}, []float64{5, 6, 7, 8}
	if p, testable := Significance(a, b); !testable || p < 0.028 || p > 0.029 {
		t.Errorf("got p=%v, testable=%v; want 2/70", p, testable)
	}
	if _, testable := Significance(a[:3], b); testable {
		t.Error("three samples against four can never be significant")
	}
}

// byEnumeration tries every way to deal the samples, and counts pairs instead of ranks.
func byEnumeration(a, b []float64) float64 {
	all := slices.Concat(a, b)
	lead := func(group uint) (n int) {
		for i, x := range all {
			for j, y := range all {
				if inside := group>>i&1 == 1 && group>>j&1 == 0; inside && x > y {
					n++
				} else if inside && x < y {
					n--
				}
			}
		}
		return max(n, -n)
	}
	var asFar, total float64
	for group, seen := uint(0), lead(1<<len(a)-1); group < 1<<len(all); group++ {
		if bits.OnesCount(group) == len(a) {
			if total++; lead(group) >= seen {
				asFar++
			}
		}
	}
	return asFar / total
}

func TestTiedSamplesGiveOnePValueEitherWayRound(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func(most int) []float64 {
		samples := make([]float64, 1+r.IntN(most))
		for i := range samples {
			samples[i] = float64(100 + r.IntN(4))
		}
		return samples
	}
	for i := range 200 {
		most := []int{6, 40}[i%2]
		a, b := draw(most), draw(most)
		p, _ := Significance(a, b)
		back, _ := Significance(b, a)
		if !(p > 0 && p <= 1) || math.Abs(p-back) > 1e-9 || most == 6 && math.Abs(p-byEnumeration(a, b)) > 1e-9 {
			t.Fatalf("%v and %v: p = %v, and %v the other way round", a, b, p, back)
		}
	}
}
