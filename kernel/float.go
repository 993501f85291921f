package kernel

import (
	"math"
	"unsafe"
)

// This file holds what the mathematical functions share. They all keep to three rules.
//
// Their bits never change. Users' hashes depend on them, so no coefficient and no order of operations may be altered,
// not even to be more accurate. A test pins them.
//
// Nothing is fused. Go may compute a*b + c with one rounding unless the product is converted explicitly, so every
// product goes through mul or line.
//
// They are kernels themselves: kernelgen inlines them and computes both sides of a branch. So they have no tables and no
// loops, and they make integers from floats through the bits. Only a function whose name starts with "rare" is exempt:
// kernelgen leaves a row that calls one to ordinary Go.
//
// Each polynomial is the one of its degree that makes the largest relative error of the function least on the stated
// range. It was fitted by Lawson's reweighted least squares to 300-bit values at 500 Chebyshev points. The coefficients
// were rounded one at a time from the lowest, and the rest fitted again to make up for that rounding.

// Float is a floating-point type of either width.
type Float interface{ ~float32 | ~float64 }

// Adding a rounder to a number far smaller than it leaves no bits for a fraction. So the sum holds the nearest integer,
// which can be read from the low bits of the sum, or as a float by taking the rounder away again.
const (
	rounder64 = 0x1.8p52
	rounder32 = 0x1.8p23
)

// is32 reports whether x has 32 bits. Compilers decide it, so a branch on it costs nothing.
func is32[F Float](x F) bool {
	return unsafe.Sizeof(x) == 4 // Safety: Sizeof touches no memory.
}

// nan64 and nan32 return the only NaN that the functions give out. Processors disagree on the bits of a computed one.
func nan64() float64 { return math.Float64frombits(^uint64(0)) }
func nan32() float32 { return math.Float32frombits(^uint32(0)) }

func nan[F Float]() F {
	if is32(F(0)) {
		return F(nan32())
	}
	return F(nan64())
}

func infinity[F Float]() F { return F(math.Float32frombits(0xff << 23)) }

func abs32(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func abs[F Float](x F) F {
	if is32(x) {
		return F(abs32(float32(x)))
	}
	return F(math.Abs(float64(x)))
}

// hasSign reports whether x is negative or −0.
func hasSign[F Float](x F) bool {
	if is32(x) {
		return int32(math.Float32bits(float32(x))) < 0
	}
	return int64(math.Float64bits(float64(x))) < 0
}

// head returns x with the lower half of its digits cleared, which leaves 26 bits or 12.
// The product of two heads is exact, and so is x - head(x).
func head[F Float](x F) F {
	if is32(x) {
		return F(math.Float32frombits(math.Float32bits(float32(x)) &^ (1<<12 - 1)))
	}
	return F(math.Float64frombits(math.Float64bits(float64(x)) &^ (1<<27 - 1)))
}

// mul returns a·b, rounded before anything is added to it.
func mul[F Float](a, b F) F { return F(a * b) }

// line returns a + b·x. Polynomials are built as trees of lines in x, x², x⁴ (Estrin's scheme), whose branches the
// processor computes side by side.
func line[F Float](x, a, b F) F { return a + F(b*x) }

// exactSum returns a + b and what rounding took from it. It needs |a| ≥ |b|, or that a has no digit below b's last.
func exactSum[F Float](a, b F) (sum, lost F) {
	sum = a + b
	return sum, (a - sum) + b
}
