package kernel

import (
	"math"
	"math/bits"
)

// Sin returns the sine of x radians, with an error under 1 ulp for every x and the same bits on every architecture.
// Special values are those of [math.Sin]. A NaN result has all bits set.
//
// In a kernel, a finite |x| of 2²⁶ or more sends its row and those beside it through ordinary Go, which is slower.
func Sin[F Float](x F) F {
	if is32(x) {
		return F(sine32(float32(x), 0, math.Float32bits(float32(x))))
	}
	return F(sine64(float64(x), 0, math.Float64bits(float64(x))))
}

// Cos returns the cosine of x radians. Its error, its special values and its cost are like those of [Sin].
func Cos[F Float](x F) F {
	if is32(x) {
		return F(sine32(float32(x), 1, 0))
	}
	return F(sine64(float64(x), 1, 0))
}

// sine64 returns sin(|x| + quarters·π/2), negated if the top bit of sign is set.
//
// It takes the nearest multiple n of π/2 from |x|. The last two bits of n then choose among ±sin and ±cos of the rest.
// That rest can be as small as 2⁻⁶¹, so π/2 comes in four parts. The first three have at most 27 bits and n at most 26,
// which makes their products exact.
func sine64(x float64, quarters, sign uint64) float64 {
	const part1, part2, part3 = 0x6487ed5p-26, 0x885a31p-53, -0x72cece6p-81
	x = math.Abs(x)
	rounded := line(x, rounder64, 2/math.Pi)
	n, quadrant := rounded-rounder64, math.Float64bits(rounded)
	hi, lo := exactSum(x-mul(n, part1)-mul(n, part2), mul(n, -part3))
	lo -= mul(n, math.Pi/2-part1-part2-part3)
	if !(x < 0x1p26) {
		if !(x <= math.MaxFloat64) {
			return nan64()
		}
		quadrant, hi, lo = rareReduce(x)
	}
	quadrant += quarters

	z := mul(hi, hi)
	z2 := mul(z, z)
	var y float64
	if quadrant&1 == 0 {
		// sin r = r + r³·p for |r| ≤ 0.786, to a relative 2⁻⁵⁷.
		p3 := line(z2, line(z, 2.7557313538522603e-06, -2.5050734391294214e-08), 1.5895433447411037e-10)
		p1 := line(z2, line(z, 0.00833333333332184, -0.0001984126982935854), p3)
		y = sumSin(hi, lo, z, line(z, -0.1666666666666663, p1))
	} else {
		// cos r = 1 - r²/2 + r⁴·p for |r| ≤ 0.786, to a relative 2⁻⁶³.
		p2 := line(z2, line(z, 2.480158728897439e-05, -2.75573142065334e-07), line(z, 2.0875703695511845e-09, -1.13586494624283e-11))
		y = sumCos(hi, lo, z, line(z2, line(z, 0.041666666666666595, -0.0013888888888873316), p2))
	}
	return math.Float64frombits(math.Float64bits(y) ^ (quadrant<<62^sign)&(1<<63))
}

// sine32 works as sine64 does, with parts of 12 bits, and leaves to it the arguments that those are too short for.
func sine32(x float32, quarters, sign uint32) float32 {
	const part1, part2, part3 = 0xc91p-11, -0x4bp-24, 0x111p-34
	x = abs32(x)
	rounded := line(x, rounder32, 2/math.Pi)
	n, quadrant := rounded-rounder32, math.Float32bits(rounded)+quarters
	hi, lo := exactSum(x-mul(n, part1)-mul(n, part2), mul(n, -part3))
	lo -= mul(n, math.Pi/2-part1-part2-part3)

	z := mul(hi, hi)
	z2 := mul(z, z)
	var y float32
	if quadrant&1 == 0 {
		// To a relative 2⁻²⁷.
		y = sumSin(hi, lo, z, line(z, -0.16666655, line(z, 0.008332188, -0.00019518085)))
	} else {
		// To a relative 2⁻³³.
		y = sumCos(hi, lo, z, line(z2, line(z, 0.041666646, -0.0013887311), 2.4432544e-05))
	}
	flip := quadrant << 30
	if !(x < 4096) {
		if !(x <= math.MaxFloat32) {
			return nan32()
		}
		y, flip = float32(sine64(float64(x), uint64(quarters), 0)), 0
	}
	return math.Float32frombits(math.Float32bits(y) ^ (flip^sign)&(1<<31))
}

// sumSin returns sin(hi + lo), given z = hi² and the polynomial in it. lo counts by the slope, about 1 - z/2.
func sumSin[F Float](hi, lo, z, p F) F {
	return hi + (mul(mul(hi, z), p) + mul(lo, line(z, 1, -0.5)))
}

// sumCos returns cos(hi + lo), given z = hi² and the polynomial in it. lo counts by the slope, about -hi.
func sumCos[F Float](hi, lo, z, p F) F {
	sum, lost := exactSum(1, mul(z, -0.5))
	return sum + line(mul(z, z), lost-mul(hi, lo), p)
}

// twoOverPi holds the binary digits of 2/π. Its first word is the whole part.
var twoOverPi = [...]uint64{
	0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
	0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
	0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
	0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// rareReduce writes a finite x ≥ 2²⁶ as n·π/2 + hi + lo, with |hi| ≤ π/4, and returns the last two bits of n.
//
// It is the method of Payne and Hanek. x is an integer times a power of two, so the early digits of 2/π add only multiples
// of 4 to x·2/π, which are whole turns. The next 192 give the quadrant and 128 bits of the fraction.
func rareReduce(x float64) (quadrant uint64, hi, lo float64) {
	digits := math.Float64bits(x)&(1<<52-1) | 1<<52
	exponent := int(math.Float64bits(x)>>52) - 1023 - 52
	skip := exponent - 2 + 64
	var window [3]uint64
	for i := range window {
		window[i] = twoOverPi[skip/64+i]<<(skip%64) | twoOverPi[skip/64+i+1]>>(64-skip%64)
	}
	carried, low := bits.Mul64(digits, window[2])
	top, middle := bits.Mul64(digits, window[1])
	middle, carry := bits.Add64(middle, carried, 0)
	top += digits*window[0] + carry

	quadrant = top >> 62
	top, middle = top<<2|middle>>62, middle<<2|low>>62
	scale := 1.0
	if top>>63 == 1 { // The next multiple is nearer.
		quadrant, top, middle, scale = quadrant+1, ^top, ^middle, -1
	}

	const quarterPi = 0xc90fdaa22168c235 // π/4 · 2⁶⁴
	zeros := bits.LeadingZeros64(top)
	rest, _ := bits.Mul64(top<<zeros|middle>>(64-zeros), quarterPi)
	scale = math.Ldexp(scale, -63-zeros)
	hi, lo = exactSum(mul(float64(int64(rest>>11)), mul(scale, 1<<11)), mul(float64(int64(rest&(1<<11-1))), scale))
	return quadrant, hi, lo
}
