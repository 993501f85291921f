package kernel_test

import (
	"flag"
	"math"
	"math/big"
	"testing"

	"github.com/colonnade-ecs/colonnade/kernel"
)

var (
	samples = flag.Int("samples", 4000, "arguments for each function that are compared with math/big")
	stride  = flag.Uint64("stride", 4099, "compare every so many float32s with float64; 1 tries them all")
)

// ulps returns how far got is from want, in units of the last place of want. An infinity counts as the first power of
// two that overflows, and so does any want beyond that.
func (f format) ulps(got float64, want *big.Float) float64 {
	if got != got {
		return math.Inf(1)
	}
	clamp := func(x *big.Float) *big.Float {
		if x.IsInf() || x.MantExp(nil) > f.max {
			return new(big.Float).SetMantExp(exact(float64(x.Sign())), f.max)
		}
		return x
	}
	want = clamp(want)
	unit := f.min
	if want.Sign() != 0 {
		unit = max(unit, min(want.MantExp(nil), f.max)-f.digits)
	}
	distance := minus(clamp(exact(got)), want)
	units, _ := distance.SetMantExp(distance, -unit).Float64()
	return math.Abs(units)
}

// ulps32 is format32.ulps for a reference in float64, and far faster.
func ulps32(got float32, want float64) float64 {
	if got != got || want != want {
		if got != got && want != want {
			return 0
		}
		return math.Inf(1)
	}
	if got == float32(want) && math.IsInf(float64(got), 0) {
		return 0
	}
	exponent := max(math.Float64bits(want)>>52&0x7ff, 1023-126)
	return math.Abs(float64(got)-want) / math.Float64frombits((exponent-23)<<52)
}

// worst remembers the largest error, and where it was.
type worst struct{ ulps, a, b float64 }

func (w *worst) see(ulps, a, b float64) {
	if !(ulps <= w.ulps) {
		*w = worst{ulps, a, b}
	}
}

func (w *worst) check(t *testing.T, name string) {
	t.Helper()
	report := t.Logf
	if !(w.ulps < 1) {
		report = t.Errorf
	}
	report("%s: off by %.3f ulp at %v, %v", name, w.ulps, w.a, w.b)
}

func TestErrorIsUnderOneUlp(t *testing.T) {
	n := *samples
	if testing.Short() {
		n /= 20
	}
	for _, f := range functions {
		t.Run(f.name, func(t *testing.T) {
			var wide, narrow worst
			s := newSource(format64)
			for range n {
				a, b := f.draw(s)
				wide.see(s.ulps(f.of64(a, b), f.inBig(a, b)), a, b)
			}
			s = newSource(format32)
			for range n / 8 {
				a, b := f.draw(s)
				narrow.see(s.ulps(float64(f.of32(float32(a), float32(b))), f.inBig(a, b)), a, b)
			}
			wide.check(t, "float64")
			narrow.check(t, "float32")
		})
	}
}

func TestFloat32IsWithinOneUlpOfFloat64(t *testing.T) {
	step := *stride
	if testing.Short() {
		step = step*32 + 1
	}
	for _, f := range functions {
		t.Run(f.name, func(t *testing.T) {
			var w worst
			s := newSource(format32)
			for bits := uint64(0); bits < 1<<32; bits += step {
				a, b := float64(math.Float32frombits(uint32(bits))), 0.0
				if f.twoArgs {
					a, b = f.draw(s)
				}
				w.see(ulps32(f.of32(float32(a), float32(b)), f.of64(a, b)), a, b)
			}
			w.check(t, "float32")
		})
	}
}

// The floats closest to a multiple of π/2 lose the most digits when it is taken away. Among those with one exponent, they
// come from the continued fraction of π/2 in units of their last place.
func TestSinAndCosAreAccurateNextToTheirZeros(t *testing.T) {
	var w worst
	for exponent := -52; exponent <= 1023-52; exponent++ {
		if exponent > 0 && testing.Short() && exponent%64 != 0 {
			continue
		}
		rest := new(big.Float).SetMantExp(over(exact(1), bigHalfPi()), exponent)
		for before, digits := 0.0, 1.0; digits < 1<<53; {
			if digits > 1<<44 {
				for times := 1.0; times <= 4 && digits*times < 1<<53; times++ {
					x := math.Ldexp(digits*times, exponent)
					w.see(format64.ulps(kernel.Sin(x), bigSine(x, 0)), x, 0)
					w.see(format64.ulps(kernel.Cos(x), bigSine(x, 1)), x, 0)
				}
			}
			whole, _ := rest.Int(nil)
			rest = over(exact(1), minus(rest, new(big.Float).SetInt(whole)))
			next, _ := rest.Float64()
			before, digits = digits, math.Floor(next)*digits+before
		}
	}
	w.check(t, "float64")
}
