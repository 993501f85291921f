package kernel

import "math"

// Atan2 returns the angle from the positive x axis to the point (x, y), between -π and π, with an error under 1 ulp and
// the same bits on every architecture. Special values are those of [math.Atan2]. A NaN result has all bits set.
func Atan2[F Float](y, x F) F {
	if x != x || y != y {
		return nan[F]()
	}
	small, large := abs(y), abs(x)
	steep := small > large
	if steep {
		small, large = large, small
	}
	// Scaling both alike keeps the sum below from overflowing, and the quotient's remainder from underflowing.
	scale := F(0x1p60)
	if large > 0x1p60 {
		scale = 0.25
	}
	small, large = mul(small, scale), mul(large, scale)

	// The angle is eighths·π/4 + atan(over/(large+extra)), measured from whichever axis or diagonal keeps that quotient
	// within ±1/2. Turning the point by π/4 gives the quotient for a diagonal; its difference is exact.
	var eighths, extra F
	over := small
	if small+small > large || small == infinity[F]() {
		eighths, over, extra = 1, small-large, small
	}
	if steep {
		eighths, over = 2-eighths, -over
	}
	if hasSign(x) {
		eighths, over = 4-eighths, -over
	}

	// q is the rounded quotient, and hi + lo the same to many more digits.
	under := large + extra
	q := over / under
	hi, underHead := head(q), head(under)
	lo := (over - mul(hi, underHead) - mul(hi, large-underHead+extra)) / under

	// π/4 in two parts, of which the first has exact multiples.
	z := mul(q, q)
	var p, eighthHi, eighthLo F
	if is32(x) {
		p, eighthHi, eighthLo = F(atanSeries32(float32(z))), 0x1921fbp-21, math.Pi/4-0x1921fbp-21
	} else {
		p, eighthHi, eighthLo = F(atanSeries64(float64(z))), 0x3243f6a8885a3p-50, math.Pi/4-0x3243f6a8885a3p-50
	}
	angle, lost := exactSum(mul(eighths, eighthHi), hi)
	angle += line(mul(q, z), line(eighths, lost+lo, eighthLo), p)
	if angle != angle { // Both arguments are zero, or one is infinite.
		angle = mul(eighths, math.Pi/4)
	}
	if hasSign(y) {
		return -angle
	}
	return angle
}

// atanSeries64 returns the p for which atan q = q + q³·p, given z = q² ≤ 1/4, to a relative 2⁻⁵⁷.
func atanSeries64(z float64) float64 {
	z2 := mul(z, z)
	z4 := mul(z2, z2)
	p1 := line(z2, line(z, 0.19999999999903123, -0.14285714276387454), line(z, 0.11111110659708406, -0.09090896246508402))
	p5 := line(z2, line(z, 0.07692073939099196, -0.06663810873852478), line(z, 0.05858300558021329, -0.05122012685973527))
	p9 := line(z2, line(z, 0.04186522619494348, -0.02743522830324008), 0.010117033141747011)
	return line(z, -0.3333333333333298, line(z4, p1, line(z4, p5, p9)))
}

// atanSeries32 is like atanSeries64, to a relative 2⁻²⁷.
func atanSeries32(z float32) float32 {
	p1 := line(mul(z, z), line(z, 0.19994171, -0.14174268), line(z, 0.10156123, -0.051256105))
	return line(z, -0.33333233, p1)
}
