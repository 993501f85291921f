package scheduler

// These tests look at the formulas, and so find errors far smaller than counting draws can.

import (
	"math"
	"testing"
)

func logFactorial(k int64) float64 {
	x, _ := math.Lgamma(float64(k + 1))
	return x
}

func TestChancesOfCountsFollowTheirDefinitions(t *testing.T) {
	for _, mean := range []float64{10, 15.5, 37.25, 400} {
		n, p := int64(3*mean), 1.0/3
		h := binomialHat(n, p)
		binomial := func(k int64) float64 { return float64(k)*math.Log(p/(1-p)) - logFactorial(k) - logFactorial(n-k) }
		for k := range n + 1 {
			got, want := logPoisson(k, mean, float64(k)-mean), float64(k)*math.Log(mean)-mean-logFactorial(k)
			if !(math.Abs(got-want) < 1e-13*mean) {
				t.Fatalf("Poisson(%v) at %d: the logarithm is %v, want %v", mean, k, got, want)
			}
			got, want = h.logBinomial(k, p), binomial(k)-binomial(int64(float64(n+1)*p))
			if !(math.Abs(got-want) < 1e-13*mean) {
				t.Fatalf("Binomial(%d, 1/3) at %d: the logarithm is %v, want %v", n, k, got, want)
			}
		}
	}
}

// With such means the definition itself loses every digit. But each chance is mean/k times the one before.
func TestChancesKeepTheirDigitsAtHugeMeans(t *testing.T) {
	for _, mean := range []float64{1e6, 1e12, 1e15, 4e18} {
		h := poissonHat(mean)
		for z := -6.0; z <= 6; z += 0.5 {
			k := h.whole + int64(z*math.Sqrt(mean))
			got := logPoisson(k, mean, h.excess(k)) - logPoisson(k-1, mean, h.excess(k-1))
			if want := -math.Log1p(h.excess(k) / mean); !(math.Abs(got-want) < 1e-13) {
				t.Errorf("Poisson(%v) at %d: the logarithm rises by %v, want %v", mean, k, got, want)
			}
		}
	}
	for x := 0x1p-9; x < 0.9; x *= 1.3 {
		for _, x := range []float64{x, -x} {
			if got, want := logBeyondCube(x), math.Log1p(x)-x+x*x/2-x*x*x/3; !(math.Abs(got-want) < 1e-8*-want+1e-15*math.Abs(x)) {
				t.Errorf("logBeyondCube(%v) = %v, want %v", x, got, want)
			}
		}
	}
	for p := 1e-30; p <= 0.5; p *= 1.7 {
		if got, want := logOneMinus(p), math.Log1p(-p); !(math.Abs(got/want-1) < 1e-15) {
			t.Errorf("logOneMinus(%v) = %v, want %v", p, got, want)
		}
	}
}

// Rejection is exact if the hat is nowhere under the chances, and its safe part nowhere over them.
func TestHatsEncloseTheChances(t *testing.T) {
	encloses := func(h hat, logChance func(int64) float64) (over, under float64) {
		for u := -0.4995; u < 0.5; u += 0.001 {
			if k, edge := h.count(u); k >= 0 {
				share := math.Exp(logChance(k)) / h.height(edge)
				if over = max(over, share-1); edge >= 0.07 {
					under = max(under, h.safe-share)
				}
			}
		}
		return over, under
	}
	growth := 1.03
	if testing.Short() {
		growth = 2.1
	}
	for mean := float64(leastMeanForHat); mean < 1e9; mean *= growth {
		h := poissonHat(mean)
		if over, under := encloses(h, func(k int64) float64 { return logPoisson(k, mean, h.excess(k)) }); over != 0 || under != 0 {
			t.Errorf("Poisson(%v): the chances pass the hat by %.2g, and fall short of its safe part by %.2g", mean, over, under)
		}
		for _, p := range []float64{0.5, 0.2, 1e-6} {
			h := binomialHat(int64(mean/p)+1, p)
			if over, under := encloses(h, func(k int64) float64 { return h.logBinomial(k, p) }); over != 0 || under != 0 {
				t.Errorf("Binomial(%d, %v): the chances pass the hat by %.2g, and fall short of its safe part by %.2g", h.last, p, over, under)
			}
		}
	}
}
