package scheduler

// A count with a small mean is drawn by inversion: one uniform number is compared with the
// chances of 0, 1, 2 and so on. A larger mean takes Hörmann's transformed rejection (1993),
// whose time does not grow. Neither approximates the distribution by another.

import (
	"fmt"
	"math"

	"github.com/colonnade-ecs/colonnade/kernel"
)

// leastMeanForHat is the mean from which Hörmann's constants hold.
const leastMeanForHat = 10

// Poisson returns the number of events in a time in which mean of them are expected, if each
// happens regardless of the others. It takes constant time on average, and panics unless mean
// is from 0 to half the largest int.
func (r *Rand) Poisson(mean float64) int {
	if !(mean >= 0 && mean <= math.MaxInt/2) {
		panic(fmt.Errorf("scheduler: Rand.Poisson(%v): the mean must be from 0 to %d", mean, math.MaxInt/2))
	}
	if mean < leastMeanForHat {
		return r.invert(kernel.Exp(-mean), mean, 0)
	}
	h := poissonHat(mean)
	for {
		k, height, sure := h.propose(r)
		if sure || k >= 0 && kernel.Log(height) <= logPoisson(k, mean, h.excess(k)) {
			return int(k)
		}
	}
}

// Binomial returns the number of successes in n trials, each of which succeeds with chance p.
// It takes constant time on average, and panics if n is negative or p is not from 0 to 1.
func (r *Rand) Binomial(n int, p float64) int {
	if n < 0 || !(p >= 0 && p <= 1) {
		panic(fmt.Errorf("scheduler: Rand.Binomial(%d, %v): the number of trials cannot be negative, and the chance must be from 0 to 1", n, p))
	}
	if p > 0.5 {
		return n - r.Binomial(n, 1-p)
	}
	if trials := float64(n); mul(trials, p) < leastMeanForHat {
		odds := p / (1 - p)
		return r.invert(kernel.Exp(mul(trials, logOneMinus(p))), mul(trials, odds), odds)
	}
	h := binomialHat(int64(n), p)
	for {
		k, height, sure := h.propose(r)
		if sure || k >= 0 && kernel.Log(height) <= h.logBinomial(k, p) {
			return int(k)
		}
	}
}

// invert draws a count for which 0 has the chance first, and k+1 has (rise − k·fall)/(k+1)
// times the chance of k.
func (r *Rand) invert(first, rise, fall float64) int {
	for {
		// Rounding may leave a little of u when the chances have run out. Then it starts again.
		for k, u, chance := 0, r.Float64(), first; chance > 0; k++ {
			if u < chance {
				return k
			}
			u, chance = u-chance, mul(chance, rise-mul(float64(k), fall))/float64(k+1)
		}
	}
}

// logOneMinus returns ln(1−p), with all its digits even where 1−p loses those of p.
func logOneMinus(p float64) float64 {
	q := 1 - p
	if q == 1 {
		return -p
	}
	return mul(kernel.Log(q), p/(1-q))
}

// A hat is a curve that lies just above the chances of a count, and is easy to draw from.
// A point under the hat that is also under the chances gives the count.
type hat struct {
	// The mean is kept in two parts, since past 2⁵³ a float does not hold every count.
	whole    int64
	fraction float64
	last     int64 // the greatest count

	a, b, shift float64 // a uniform u in (−½, ½) proposes mean + shift + (2a/(½−|u|) + b)·u
	scale       float64 // of the hat's height
	safe        float64 // for |u| ≤ 0.43, so much of the height is surely under the chances
}

func hatAround(mean float64, last int64) hat {
	whole := int64(mean)
	return hat{whole: whole, fraction: mean - float64(whole), last: last}
}

func poissonHat(mean float64) hat {
	h := hatAround(mean, math.MaxInt)
	h.b = 0.931 + mul(2.53, math.Sqrt(mean))
	h.a, h.shift = mul(0.02483, h.b)-0.059, 0.43
	// With the published constants, a few chances are 0.6% over the hat or under its safe
	// part. The two factors make room for them.
	h.scale, h.safe = mul(1.01, 1.1239+1.1328/(h.b-3.4)), mul(0.98, 0.9277-3.6224/(h.b-2))
	return h
}

// binomialHat is scaled to a likeliest count that has the chance 1.
func binomialHat(n int64, p float64) hat {
	mean := mul(float64(n), p)
	h, deviation := hatAround(mean, n), math.Sqrt(mul(mean, 1-p))
	h.b = 1.15 + mul(2.53, deviation)
	h.a, h.shift = mul(0.0248, h.b)-0.0873+mul(0.01, p), 0.5
	h.scale, h.safe = mul(2.83+5.1/h.b, deviation), 0.92-4.2/h.b
	return h
}

// propose draws a point under the hat. It returns the count there, or -1 if that is
// impossible, with the point's height and whether that is surely under the chances.
func (h *hat) propose(r *Rand) (k int64, height float64, sure bool) {
	u, v := r.inside()-0.5, r.inside()
	k, edge := h.count(u)
	if k < 0 || edge >= 0.07 && v <= h.safe {
		return k, 0, k >= 0
	}
	return k, mul(v, h.height(edge)), false
}

// count returns the count that u proposes, or -1, and how far u is from an end of its range.
func (h *hat) count(u float64) (k int64, edge float64) {
	edge = 0.5 - math.Abs(u)
	offset := math.Floor(mul(mul(2, h.a)/edge+h.b, u) + h.fraction + h.shift)
	if math.Abs(offset) > 0x1p61 || int64(offset) < -h.whole || int64(offset) > h.last-h.whole {
		return -1, edge
	}
	return h.whole + int64(offset), edge
}

func (h *hat) height(edge float64) float64 { return h.scale / (h.a/mul(edge, edge) + h.b) }

// excess returns k less the mean.
func (h *hat) excess(k int64) float64 { return float64(k-h.whole) - h.fraction }

// logBinomial returns the logarithm of the chance of k over that of the likeliest count. A
// binomial chance is in proportion to a product of two Poisson chances: of so many
// successes, and of so many failures.
func (h *hat) logBinomial(k int64, p float64) float64 {
	successes, failures := float64(h.whole)+h.fraction, float64(h.last-h.whole)-h.fraction
	both := func(k int64) float64 {
		return logPoisson(k, successes, h.excess(k)) + logPoisson(h.last-k, failures, -h.excess(k))
	}
	return both(k) - both(h.whole+int64(h.fraction+p))
}

// logPoisson returns the logarithm of the Poisson chance of k, given excess = k − mean.
//
// That is k·ln(mean) − mean − ln k!, but for a large k those terms are huge and nearly
// cancel. So it follows Loader (2000): Stirling's series stands for ln k!, and what then
// cancels is left out of a series in excess/(k+mean).
func logPoisson(k int64, mean, excess float64) float64 {
	x := float64(k)
	if k < 16 {
		factorial := 1.0
		for i := 2.0; i <= x; i++ {
			factorial = mul(factorial, i)
		}
		return mul(x, kernel.Log(mean)) - mean - kernel.Log(factorial)
	}
	var deviance float64 // k·ln(k/mean) − excess
	if v := excess / (x + mean); math.Abs(v) > 0.1 {
		deviance = mul(x, kernel.Log(x/mean)) - excess
	} else {
		square := mul(v, v)
		deviance = mul(v, excess+mul(mul(x, square), polynomial(square, 2./3, 2./5, 2./7, 2./9, 2./11, 2./13, 2./15, 2./17)))
	}
	stirling := polynomial(1/mul(x, x), 1./12, -1./360, 1./1260, -1./1680, 1./1188) / x
	return -deviance - stirling - mul(0.5, kernel.Log(mul(2*math.Pi, x)))
}

// polynomial returns c[0] + c[1]·x + c[2]·x² + ….
func polynomial(x float64, c ...float64) (sum float64) {
	for i := len(c) - 1; i >= 0; i-- {
		sum = mul(sum, x) + c[i]
	}
	return sum
}
