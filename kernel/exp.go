package kernel

import "math"

// Exp returns e to the power x, with an error under 1 ulp (unit in the last place) and the same bits on every architecture.
// Special values are those of [math.Exp]. A NaN result has all bits set.
func Exp[F Float](x F) F {
	if is32(x) {
		return F(exp32(float32(x)))
	}
	return F(exp64(float64(x), 0))
}

// ln 2 in two parts. The first is so short that its product with any exponent of a float is exact.
const (
	ln2Hi64 = 0x2c5c85fdf47p-42
	ln2Lo64 = math.Ln2 - ln2Hi64
	ln2Hi32 = 0xb172p-16
	ln2Lo32 = math.Ln2 - ln2Hi32
)

// exp64 returns e to the power x + extra, where extra, under 2⁻¹⁴, holds digits that x has no room for.
//
// With n the integer nearest to x/ln 2, and r = x - n·ln 2, the result is 2ⁿ·eʳ. The range of n is wider than that of
// a float's exponent, so 2ⁿ is applied as two factors. The second then overflows or underflows as it should.
func exp64(x, extra float64) float64 {
	if x > 710 {
		return infinity[float64]()
	}
	if x < -746 {
		return 0
	}
	if x != x {
		return nan64()
	}
	const rounder = rounder64 + 2*1023 // The low bits become the sum of two biased exponents.
	rounded := line(x, rounder, math.Log2E)
	n := rounded - rounder
	hi, lo := x-mul(n, ln2Hi64), extra-mul(n, ln2Lo64)

	// eʳ = 1 + r + r²·p for |r| ≤ 0.3467, to a relative 2⁻⁵⁷.
	r := hi + lo
	r2 := mul(r, r)
	r4 := mul(r2, r2)
	p1 := line(r2, line(r, 0.1666666666666646, 0.04166666666652852), line(r, 0.008333333333472779, 0.0013888888943812594))
	p5 := line(r2, line(r, 0.00019841269542071968, 2.4801493029867097e-05), line(r, 2.7557561299505454e-06, 2.763025151793165e-07))
	p := line(r, 0.5000000000000011, line(r4, p1, line(r4, p5, 2.5006552104678187e-08)))
	sum, lost := exactSum(1, hi)
	sum += line(r2, lost+lo, p)

	both := math.Float64bits(rounded)
	first := both >> 1 << 52
	return mul(mul(sum, math.Float64frombits(first)), math.Float64frombits(both<<52-first))
}

// exp32 works as exp64 does.
func exp32(x float32) float32 {
	if x > 89 {
		return infinity[float32]()
	}
	if x < -104 {
		return 0
	}
	if x != x {
		return nan32()
	}
	const rounder = rounder32 + 2*127
	rounded := line(x, rounder, math.Log2E)
	n := rounded - rounder
	hi, lo := x-mul(n, ln2Hi32), mul(n, -ln2Lo32)

	// eʳ = 1 + r + r²·p for |r| ≤ 0.3467, to a relative 2⁻²⁸.
	r := hi + lo
	r2 := mul(r, r)
	p := line(r2, line(r, 0.49999994, 0.16666521), line(r2, line(r, 0.041668262, 0.008368673), 0.0013820995))
	sum, lost := exactSum(1, hi)
	sum += line(r2, lost+lo, p)

	both := math.Float32bits(rounded)
	first := both >> 1 << 23
	return mul(mul(sum, math.Float32frombits(first)), math.Float32frombits(both<<23-first))
}
