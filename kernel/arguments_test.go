package kernel_test

import (
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/kernel"
)

// A function is one of the package's, beside its two references. Those of one argument ignore b.
type function struct {
	name    string
	of64    func(a, b float64) float64
	of32    func(a, b float32) float32
	inMath  func(a, b float64) float64
	inBig   func(a, b float64) *big.Float
	draw    func(s source) (a, b float64) // Finite arguments, mostly where the function is hardest.
	twoArgs bool
}

func unary[F kernel.Float](f func(F) F) func(a, b F) F { return func(a, _ F) F { return f(a) } }

var functions = []function{
	{"Exp", unary(kernel.Exp[float64]), unary(kernel.Exp[float32]), unary(math.Exp),
		func(a, _ float64) *big.Float { return bigExp(exact(a)) }, drawExp, false},
	{"Log", unary(kernel.Log[float64]), unary(kernel.Log[float32]), unary(math.Log),
		func(a, _ float64) *big.Float { return bigLog(a) }, drawLog, false},
	{"Sin", unary(kernel.Sin[float64]), unary(kernel.Sin[float32]), unary(math.Sin),
		func(a, _ float64) *big.Float { return bigSine(a, 0) }, drawAngle, false},
	{"Cos", unary(kernel.Cos[float64]), unary(kernel.Cos[float32]), unary(math.Cos),
		func(a, _ float64) *big.Float { return bigSine(a, 1) }, drawAngle, false},
	{"Pow", kernel.Pow[float64], kernel.Pow[float32], math.Pow, bigPow, drawPow, true},
	{"Atan2", kernel.Atan2[float64], kernel.Atan2[float32], math.Atan2, bigAtan2, drawPoint, true},
}

// A format describes a width of float.
type format struct {
	digits   int // Bits of precision.
	min, max int // The exponents of the least positive float, and of the least power of two that overflows.
}

var format64, format32 = format{53, -1074, 1024}, format{24, -149, 128}

// A source draws arguments for one format. They are the same on every architecture, since hashes depend on them.
type source struct {
	format
	bits *rand.PCG
}

func newSource(f format) source { return source{f, rand.NewPCG(1, uint64(f.digits))} }

func (s source) below(n int) int { return int(s.bits.Uint64() >> 1 % uint64(n)) }
func (s source) sign() float64   { return float64(1 - 2*s.below(2)) }

// round cuts a positive x to the format.
func (s source) round(x float64) float64 {
	if s.format == format32 {
		return float64(float32(min(x, math.MaxFloat32)))
	}
	return x
}

// between draws evenly from a range.
func (s source) between(a, b float64) float64 {
	return s.round(a + float64((b-a)*float64(float64(int64(s.bits.Uint64()>>11))/(1<<53))))
}

// scaled draws a positive number whose exponent is spread evenly from a up to b.
func (s source) scaled(a, b int) float64 { return s.round(math.Ldexp(s.between(1, 2), a+s.below(b-a))) }

// near draws a number that shares anything from two to all of its digits with x.
func (s source) near(x float64) float64 {
	return s.round(x + float64(x*s.sign()*s.scaled(-s.digits, -2)))
}

func drawExp(s source) (a, b float64) {
	switch s.below(5) {
	case 0:
		return s.sign() * s.scaled(-s.digits-3, 2), 0
	case 1: // Subnormal results.
		return s.round(s.between(float64(s.min-2), float64(s.min+s.digits)) * math.Ln2), 0
	case 2: // The ends of the polynomial's range.
		return s.near(float64((float64(s.below(40)) - 19.5) * math.Ln2)), 0
	}
	return s.round(s.between(float64(s.min-2), float64(s.max+2)) * math.Ln2), 0
}

func drawLog(s source) (a, b float64) {
	switch s.below(4) {
	case 0:
		return s.near(1), 0
	case 1:
		return s.near(math.Ldexp(math.Sqrt2, -s.below(2))), 0
	case 2:
		return s.between(0.25, 4), 0
	}
	return s.scaled(s.min, s.max), 0
}

func drawAngle(s source) (a, b float64) {
	switch s.below(5) {
	case 0:
		return s.sign() * s.scaled(s.min, s.max), 0
	case 1:
		return s.sign() * s.scaled(-30, 30), 0
	case 2: // Next to a zero, or to an end of the polynomials' range.
		return s.round(math.Floor(s.scaled(0, 30)) * (math.Pi / 4)), 0
	}
	return s.between(-10, 10), 0
}

func drawPow(s source) (x, y float64) {
	switch s.below(5) {
	case 0:
		return s.between(0.01, 100), s.between(-8, 8)
	case 1:
		return -s.between(0.01, 10), float64(s.below(61) - 30)
	}
	x, _ = drawLog(s)
	if x == 1 {
		return x, s.scaled(s.min, s.max)
	}
	// The error of the logarithm counts most where the result is about to overflow or underflow.
	return x, s.round(s.between(float64(s.min-2), float64(s.max+2)) * math.Ln2 / kernel.Log(x))
}

func drawPoint(s source) (y, x float64) {
	x = s.scaled(s.min+4, s.max-4)
	switch s.below(5) {
	case 0:
		x, y = s.scaled(s.min, s.max), s.scaled(s.min, s.max)
	case 1:
		x, y = s.scaled(s.max-3, s.max), s.scaled(s.max-3, s.max)
	case 2: // Where the method changes.
		y = s.near(math.Ldexp(x, s.below(3)-1))
	default:
		y = s.round(x * s.scaled(-3, 3))
	}
	return s.sign() * y, s.sign() * x
}
