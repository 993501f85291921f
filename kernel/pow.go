package kernel

import "math"

// Pow returns x to the power y, with an error under 1 ulp and the same bits on every architecture.
// So the result is exact whenever a float can hold it, as for Pow(x, 1), Pow(2, n) and Pow(10, 3).
// Pow(x, 2) is x*x, and Pow(x, 0.5) is the square root of a positive x.
// Special values are those of [math.Pow]. A NaN result has all bits set.
func Pow[F Float](x, y F) F {
	if y == 2 {
		if x != x {
			return nan[F]()
		}
		return mul(x, x)
	}
	if y == 0.5 && x > 0 {
		return F(math.Sqrt(float64(x)))
	}
	var size F
	if is32(x) {
		size = F(pow32(abs32(float32(x)), float32(y)))
	} else {
		size = F(pow64(math.Abs(float64(x)), float64(y)))
	}
	if x > 0 && x < infinity[F]() && abs(y) < infinity[F]() {
		return size
	}
	return powOfEdge(x, y, size)
}

// powOfEdge finishes Pow where x is not positive, or an argument is not finite.
// size is |x| to the power y if both are finite and x is not zero, and means nothing otherwise.
func powOfEdge[F Float](x, y, size F) F {
	if y == 0 || x == 1 {
		return 1
	}
	if x != x || y != y {
		return nan[F]()
	}
	whole := isWhole(y)
	switch base := abs(x); {
	case base == 0 || base == infinity[F]() || abs(y) == infinity[F]():
		switch {
		case base == 1:
			size = 1
		case (base > 1) == (y > 0):
			size = infinity[F]()
		default:
			size = 0
		}
	case !whole:
		return nan[F]()
	}
	if hasSign(x) && whole && !isWhole(mul(y, 0.5)) {
		return -size
	}
	return size
}

// isWhole reports whether x has no fraction, which holds for infinities too.
func isWhole[F Float](x F) bool { return F(math.Trunc(float64(x))) == x }

// pow64 returns e to the power y·log x, for a positive, finite x and a finite y.
// The product reaches 745, and its absolute error becomes the result's relative error. So it is kept in two floats.
func pow64(x, y float64) float64 {
	hi, lo := longLog(x)
	yHead := head(y)
	return exp64(mul(yHead, hi), mul(y-yHead, hi)+mul(y, lo))
}

// longLog returns log x as hi + lo to about 64 bits, of which hi has 26.
//
// As in log64, log(1+f) = 2·atanh(f/(2+f)), but here the first two terms of the series must be exact. So the quotient is
// replaced by a nearby s that is three times a number of 16 bits: then s², s³ and s³/3 all fit in a float. The rule
// atanh a = atanh s + atanh d, where d = (a-s)/(1-a·s), makes up the difference, and d is under s/2¹⁵.
func longLog(x float64) (hi, lo float64) {
	k, f := split64(x)
	third := math.Float64frombits(math.Float64bits(f/line(f, 6, 3)) &^ (1<<37 - 1))
	s := mul(third, 3)
	fHead := head(f)
	d := (f - (s + s) - mul(s, fHead) - mul(s, f-fHead)) / (2 + f - mul(s, f))

	// atanh s = s + s³/3 + s⁵·p for |s| ≤ 0.17158, to a relative 2⁻⁷³.
	z := mul(s, s)
	z2 := mul(z, z)
	p1 := line(z2, line(z, 0.1428571428572192, 0.11111111108894832), line(z, 0.09090909422006614, 0.07692279213201177))
	p5 := line(z2, line(z, 0.06668132304179195, 0.058378889917188835), 0.05990890010524428)
	p := line(z, 0.1999999999999999, line(mul(z2, z2), p1, p5))

	// The four terms of half the logarithm, largest first. Only the last is rounded.
	octaves, cube := mul(k, ln2Hi64/2), mul(z, third)
	rest := line(mul(mul(z, s), z), line(k, d, ln2Lo64/2)+mul(mul(d, d), mul(d, 1.0/3)), p)
	hi = head(octaves + s + cube + rest)
	lo = octaves - hi + s + cube + rest
	return hi + hi, lo + lo
}

// pow32 returns 2 to the power y·log₂ x, for a positive, finite x and a finite y.
// The product needs 35 bits, which cost less in one float64 than in two float32s.
func pow32(x, y float32) float32 {
	k, f := split32(x)
	s := float64(f) / (2 + float64(f))

	// log₂(1+f) = s·p for |s| ≤ 0.17158, to a relative 2⁻³⁷.
	z := mul(s, s)
	z2 := mul(z, z)
	p2 := line(z2, line(z, 0.5770835959226154, 0.4116721264935222), 0.3407401211022524)
	p := line(z2, line(z, 2.8853900817901463, 0.9617966732769163), p2)
	power := mul(float64(y), line(s, float64(k), p))
	if power > 160 {
		power = 160
	}
	if power < -160 {
		power = -160
	}

	const rounder = rounder64 + 1023 // The low bits become a biased exponent.
	rounded := power + rounder
	r := power - (rounded - rounder)

	// 2ʳ = q for |r| ≤ 0.5, to a relative 2⁻³⁴.
	r2 := mul(r, r)
	q0 := line(r2, line(r, 1, 0.6931471807045297), line(r, 0.24022651066562514, 0.05550410366004481))
	q4 := line(r2, line(r, 0.009618038131866966, 0.001333393504137963), line(r, 0.00015466756377198755, 1.5196160599838775e-05))
	q := line(mul(r2, r2), q0, q4)
	return float32(mul(q, math.Float64frombits(math.Float64bits(rounded)<<52)))
}
