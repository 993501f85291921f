package scheduler

import (
	"fmt"
	"math"

	"github.com/colonnade-ecs/colonnade/kernel"
)

// mul is a product that is rounded at once. Go may otherwise fuse it with a sum, in the
// same statement or a later one, and does so on some architectures only.
func mul(x, y float64) float64 { return float64(x * y) }

// inside returns a uniform number that is neither 0 nor 1: an odd multiple of 2⁻⁵³.
func (r *Rand) inside() float64 { return mul(float64(int64(r.Uint64()>>11|1)), 0x1p-53) }

// ExpFloat64 returns a positive number from the exponential distribution with mean 1.
// Divided by a rate, it is the wait for the next of events that come at that rate.
func (r *Rand) ExpFloat64() float64 { return -kernel.Log(r.inside()) }

// Gamma returns a number from the gamma distribution, whose mean is shape × scale and
// whose variance is shape × scale². For a whole shape, that is the sum of so many
// exponential waits with mean scale. It takes constant time on average, and panics unless
// both arguments are positive and finite. With a shape under 0.05 or so, a result can be
// too small for a float, and is then 0.
func (r *Rand) Gamma(shape, scale float64) float64 {
	if !(shape > 0 && shape <= math.MaxFloat64 && scale > 0 && scale <= math.MaxFloat64) {
		panic(fmt.Errorf("scheduler: Rand.Gamma(%v, %v): the shape and the scale must be positive and finite", shape, scale))
	}
	if shape >= 1 {
		return mul(r.gamma(shape), scale)
	}
	// A deviate for shape + 1, times a uniform number to the power 1/shape, is one for shape.
	x := r.gamma(shape + 1)
	return mul(mul(x, kernel.Exp(-r.ExpFloat64()/shape)), scale)
}

// gamma is the method of Marsaglia and Tsang (2000), for a shape of at least 1: it proposes
// d·(1+t)³ for a normal t, and refuses the few proposals that make up the difference.
func (r *Rand) gamma(shape float64) float64 {
	d := shape - 1.0/3
	spread := 1 / mul(3, math.Sqrt(d))
	for {
		x := r.NormFloat64()
		t, square := mul(x, spread), mul(x, x)
		if t <= -1 {
			continue
		}
		// The first test implies the second, and mostly spares its logarithms.
		if u := r.inside(); u < 1-mul(0.0331, mul(square, square)) || kernel.Log(u) < mul(3, mul(d, logBeyondCube(t))) {
			return mul(d, mul(1+t, mul(1+t, 1+t)))
		}
	}
}

// logBeyondCube returns ln(1+t) − (t − t²/2 + t³/3). For a small t, which a large shape
// gives, that subtraction would leave only rounding errors, so it sums the rest of the series.
func logBeyondCube(t float64) float64 {
	square := mul(t, t)
	if math.Abs(t) > 1.0/32 {
		return kernel.Log(1+t) - t + mul(square, 0.5-t/3)
	}
	sum := 0.0
	for power := 14.0; power >= 4; power-- {
		sum = 1/power - mul(t, sum)
	}
	return -mul(mul(square, square), sum)
}
