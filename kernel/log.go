package kernel

import "math"

// Log returns the natural logarithm of x, with an error under 1 ulp and the same bits on every architecture.
// Special values are those of [math.Log]. A NaN result has all bits set.
func Log[F Float](x F) F {
	if is32(x) {
		return F(log32(float32(x)))
	}
	return F(log64(float64(x)))
}

// log64 writes x as 2ᵏ·(1+f). With s = f/(2+f), log(1+f) is 2·atanh s, whose series 2s + 2s³/3 + … converges fast.
func log64(x float64) float64 {
	if !(x > 0 && x <= math.MaxFloat64) {
		return logOfEdge(x)
	}
	k, f := split64(x)
	s := f / (2 + f)

	// 2·atanh s = s·(2 + z·p) for |s| ≤ 0.17158, to a relative 2⁻⁵⁹.
	z := mul(s, s)
	z2 := mul(z, z)
	p0 := line(z2, line(z, 0.6666666666666734, 0.3999999999941657), line(z, 0.285714287420564, 0.22222198601131596))
	p4 := line(z2, line(z, 0.18183563101189468, 0.15314077401448775), 0.14795717296774458)
	return sumLog(mul(k, ln2Hi64), mul(k, ln2Lo64), f, s, mul(z, line(mul(z2, z2), p0, p4)))
}

// log32 works as log64 does.
func log32(x float32) float32 {
	if !(x > 0 && x <= math.MaxFloat32) {
		return logOfEdge(x)
	}
	k, f := split32(x)
	s := f / (2 + f)

	// 2·atanh s = s·(2 + z·p) for |s| ≤ 0.17158, to a relative 2⁻³⁰.
	z := mul(s, s)
	p := line(mul(z, z), line(z, 0.66666776, 0.39977583), 0.29870805)
	return sumLog(mul(k, ln2Hi32), mul(k, ln2Lo32), f, s, mul(z, p))
}

// sumLog returns hi + lo + s·(2 + series). As s was rounded and f is exact, it uses 2s = f - f²/2 + s·f²/2,
// which leaves s only in a small term.
func sumLog[F Float](hi, lo, f, s, series F) F {
	square := mul(mul(f, f), 0.5)
	sum, lost := exactSum(hi, f)
	return sum + (line(s, lo+lost, square+series) - square)
}

// logOfEdge returns the logarithm of an x that is not both positive and finite.
func logOfEdge[F Float](x F) F {
	if x == 0 {
		return -infinity[F]()
	}
	if x > 0 {
		return x
	}
	return nan[F]()
}

// split64 writes a positive, finite x as 2ᵏ·(1+f), where k is an integer and √½ ≤ 1+f < √2. Both are exact.
//
// The bits of positive floats rise with their values. Adding the distance from √½ to 1 to them therefore carries into the
// exponent exactly when the digits of x are at least those of √2.
func split64(x float64) (k, f float64) {
	const one, rootHalf = 0x3ff << 52, 0x3fe6a09e667f3bcd
	offset := float64(0x1p52 + 1023)
	if x < 0x1p-1022 {
		x, offset = mul(x, 0x1p52), 0x1p52+1023+52
	}
	bits := math.Float64bits(x) + (one - rootHalf)
	k = math.Float64frombits(0x433<<52|bits>>52) - offset // The float is 2⁵² plus the biased exponent.
	return k, math.Float64frombits(bits&(1<<52-1)+rootHalf) - 1
}

// split32 works as split64 does.
func split32(x float32) (k, f float32) {
	const one, rootHalf = 0x7f << 23, 0x3f3504f3
	offset := float32(0x1p23 + 127)
	if x < 0x1p-126 {
		x, offset = mul(x, 0x1p23), 0x1p23+127+23
	}
	bits := math.Float32bits(x) + (one - rootHalf)
	k = math.Float32frombits(0x96<<23|bits>>23) - offset
	return k, math.Float32frombits(bits&(1<<23-1)+rootHalf) - 1
}
