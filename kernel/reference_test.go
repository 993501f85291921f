package kernel_test

import (
	"math"
	"math/big"
	"sync"
)

// This file computes the functions from their series in math/big, sharing no method and no constant with the package.

const precision = 160

func exact(x float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(x) }

// These round to the precision of the more precise operand.
func plus(a, b *big.Float) *big.Float  { return new(big.Float).Add(a, b) }
func minus(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }
func times(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }
func over(a, b *big.Float) *big.Float  { return new(big.Float).Quo(a, b) }

// series sums terms from first on. Term i is the one before it times x·a/b, where a, b = ratio(i).
func series(first, x *big.Float, ratio func(i float64) (a, b float64)) *big.Float {
	sum, term := first, first
	for i := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(sum.Prec()); i++ {
		a, b := ratio(i)
		term = over(times(times(term, x), big.NewFloat(a)), big.NewFloat(b))
		sum = plus(sum, term)
	}
	return sum
}

// arcSeries is atan x for sign -1, and atanh x for sign 1.
func arcSeries(x *big.Float, sign float64) *big.Float {
	return series(x, times(x, x), func(i float64) (a, b float64) { return sign * (2*i - 1), 2*i + 1 })
}

var bigLn2 = sync.OnceValue(func() *big.Float { return times(exact(2), arcSeries(over(exact(1), exact(3)), 1)) })

// bigHalfPi has enough digits to reduce the largest float. It uses π/4 = atan 1/2 + atan 1/3.
var bigHalfPi = sync.OnceValue(func() *big.Float {
	one := exact(1).SetPrec(1400)
	return times(exact(2), plus(arcSeries(over(one, exact(2)), -1), arcSeries(over(one, exact(3)), -1)))
})

// divide returns the integer n nearest to x/unit, and x - n·unit.
func divide(x, unit *big.Float) (*big.Int, *big.Float) {
	n, _ := plus(over(x, unit), exact(0.5*float64(x.Sign()))).Int(nil)
	return n, minus(x, times(new(big.Float).SetInt(n), unit)).SetPrec(precision)
}

func bigExp(x *big.Float) *big.Float {
	if f, _ := x.Float64(); math.Abs(f) > 2000 {
		x = exact(math.Copysign(2000, f)) // As far out of range as any.
	}
	n, r := divide(x, bigLn2())
	y := series(exact(1), r, func(i float64) (a, b float64) { return 1, i })
	return y.SetMantExp(y, int(n.Int64()))
}

func bigLog(x float64) *big.Float {
	m, k := math.Frexp(x)
	if m < 0.75 {
		m, k = 2*m, k-1
	}
	s := over(minus(exact(m), exact(1)), plus(exact(m), exact(1)))
	return plus(times(exact(float64(k)), bigLn2()), times(exact(2), arcSeries(s, 1)))
}

// bigPow needs a positive x, or a whole y.
func bigPow(x, y float64) *big.Float {
	size := bigExp(times(exact(y), bigLog(math.Abs(x))))
	if x < 0 && math.Mod(y, 2) != 0 {
		size.Neg(size)
	}
	return size
}

// bigSine returns sin(x + quarters·π/2).
func bigSine(x float64, quarters int64) *big.Float {
	n, r := divide(exact(x), bigHalfPi())
	n.Add(n, big.NewInt(quarters))
	first, odd := r, 1.0
	if n.Bit(0) == 1 {
		first, odd = exact(1), 0
	}
	y := series(first, times(r, r), func(i float64) (a, b float64) { return -1, (2*i + odd - 1) * (2*i + odd) })
	if n.Bit(1) == 1 {
		return new(big.Float).Neg(y)
	}
	return y
}

// bigAtan2 needs arguments that are not zero. It halves the angle four times, so that the series is short.
func bigAtan2(y, x float64) *big.Float {
	a, b := exact(math.Abs(x)), exact(math.Abs(y))
	for range 4 {
		a = plus(a, new(big.Float).Sqrt(plus(times(a, a), times(b, b))))
	}
	angle := times(exact(16), arcSeries(over(b, a), -1))
	if x < 0 {
		angle = minus(times(exact(2), bigHalfPi()), angle)
	}
	return times(angle, exact(math.Copysign(1, y)))
}
