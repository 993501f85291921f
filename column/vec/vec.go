package vec

import (
	"fmt"
	"math"
	"unsafe"
)

// Float is the element type of a column.
type Float interface{ ~float32 | ~float64 }

// Path names the code that does the arithmetic in this process: "avx2", "neon"
// or "go". It affects speed, never a result.
func Path() string {
	if simd {
		return simdName
	}
	return "go"
}

// Each function below picks its kernel itself, so that a short tile pays for
// one Go call and no more. The test of F's width is resolved when compiling.
// A long slice takes the way through long.go, which comes back with its pieces.

// Add sets dst[i] += src[i]. It panics if the lengths differ.
func Add[F Float](dst, src []F) {
	d, s, n := start(dst), start(src), len(dst)*width[F]()
	switch {
	case len(dst) != len(src):
		panic(mismatch("Add", len(dst), len(src)))
	case !simd || feedsBack(d, s, n):
		addGo(dst, src)
	case isLong(dst):
		addLong(dst, src)
	case width[F]() == 4:
		add32(d, s, n)
	default:
		add64(d, s, n)
	}
}

// AddScaled sets dst[i] += k*src[i], rounding the product before it is added.
// It panics if the lengths differ.
func AddScaled[F Float](dst, src []F, k F) {
	d, s, n := start(dst), start(src), len(dst)*width[F]()
	switch {
	case len(dst) != len(src):
		panic(mismatch("AddScaled", len(dst), len(src)))
	case !simd || feedsBack(d, s, n):
		addScaledGo(dst, src, k)
	case isLong(dst):
		addScaledLong(dst, src, k)
	case width[F]() == 4:
		addScaled32(d, s, n, float32(k))
	default:
		addScaled64(d, s, n, float64(k))
	}
}

// Mul sets dst[i] *= src[i]. It panics if the lengths differ.
func Mul[F Float](dst, src []F) {
	d, s, n := start(dst), start(src), len(dst)*width[F]()
	switch {
	case len(dst) != len(src):
		panic(mismatch("Mul", len(dst), len(src)))
	case !simd || feedsBack(d, s, n):
		mulGo(dst, src)
	case isLong(dst):
		mulLong(dst, src)
	case width[F]() == 4:
		mul32(d, s, n)
	default:
		mul64(d, s, n)
	}
}

// Scale sets dst[i] *= k.
func Scale[F Float](dst []F, k F) {
	switch {
	case !simd:
		scaleGo(dst, k)
	case isLong(dst):
		scaleLong(dst, k)
	case width[F]() == 4:
		scale32(start(dst), len(dst)*4, float32(k))
	default:
		scale64(start(dst), len(dst)*8, float64(k))
	}
}

// Clamp sets each element below lo to lo, and each above hi to hi. The others
// keep their bits, among them NaNs, and a zero when a bound is the other zero.
// A bound may be infinite. Clamp panics if lo > hi or either is NaN.
func Clamp[F Float](dst []F, lo, hi F) {
	switch {
	case !(lo <= hi):
		panic(fmt.Errorf("vec: Clamp to [%v, %v]: the bounds must be numbers, the lower one first", lo, hi))
	case !simd:
		clampGo(dst, lo, hi)
	case isLong(dst):
		clampLong(dst, lo, hi)
	case width[F]() == 4:
		clamp32(start(dst), len(dst)*4, float32(lo), float32(hi))
	default:
		clamp64(start(dst), len(dst)*8, float64(lo), float64(hi))
	}
}

// Fill sets every element of dst to k.
func Fill[F Float](dst []F, k F) {
	switch {
	case !simd:
		fillGo(dst, k)
	case isLong(dst):
		fillLong(dst, k)
	case width[F]() == 4:
		fill32(start(dst), len(dst)*4, float32(k))
	default:
		fill64(start(dst), len(dst)*8, float64(k))
	}
}

// Sum returns the sum of x, or 0 if x is empty.
//
// The order of the additions depends only on len(x). There are L partial sums
// that start at 0: 16 for float64, 32 for float32. Each whole group of L
// elements is added to them, its j-th element to the j-th sum. Then the upper
// half of the sums is added to the lower half, again and again until one is
// left. The elements after the last whole group are added to that one by one.
func Sum[F Float](x []F) F {
	var sum F
	n := grouped(x)
	switch {
	case n == 0:
	case !simd:
		sum = sumGo(x[:n])
	case isLong(x):
		sum = sumLong(x[:n])
	case width[F]() == 4:
		sum = F(sum32(start(x), n*4))
	default:
		sum = F(sum64(start(x), n*8))
	}
	for _, v := range x[n:] {
		sum += v
	}
	return canonical(sum)
}

// Dot returns what [Sum] would for the rounded products x[i]*y[i]. It panics if
// the lengths differ.
func Dot[F Float](x, y []F) F {
	var sum F
	n := grouped(x)
	switch {
	case len(x) != len(y):
		panic(mismatch("Dot", len(x), len(y)))
	case n == 0:
	case !simd:
		sum = dotGo(x[:n], y[:n])
	case isLong(x):
		sum = dotLong(x[:n], y[:n])
	case width[F]() == 4:
		sum = F(dot32(start(x), start(y), n*4))
	default:
		sum = F(dot64(start(x), start(y), n*8))
	}
	for i := n; i < len(x); i++ {
		sum += F(x[i] * y[i])
	}
	return canonical(sum)
}

// Min returns the least element of x, or +Inf if x is empty. As with the
// built-in min, any NaN makes the result NaN, and -0 is less than +0.
func Min[F Float](x []F) F {
	least, n := F(infinity), grouped(x)
	switch {
	case !simd || n == 0:
		n = 0
	case isLong(x):
		least = minLong(x[:n])
	case width[F]() == 4:
		least = F(min32(start(x), n*4))
	default:
		least = F(min64(start(x), n*8))
	}
	for _, v := range x[n:] {
		least = min(least, v)
	}
	return canonical(least)
}

// Max returns the greatest element of x, or -Inf if x is empty. As with the
// built-in max, any NaN makes the result NaN, and +0 is greater than -0.
func Max[F Float](x []F) F {
	greatest, n := F(-infinity), grouped(x)
	switch {
	case !simd || n == 0:
		n = 0
	case isLong(x):
		greatest = maxLong(x[:n])
	case width[F]() == 4:
		greatest = F(max32(start(x), n*4))
	default:
		greatest = F(max64(start(x), n*8))
	}
	for _, v := range x[n:] {
		greatest = max(greatest, v)
	}
	return canonical(greatest)
}

// groupBytes is the size of the group of elements that a reduction takes at once.
const groupBytes = 128

// grouped returns how many elements of x lie in whole groups.
func grouped[F Float](x []F) int {
	return len(x) &^ (groupBytes/width[F]() - 1)
}

// canonical returns x, or the NaN with every bit set if x is any NaN. That NaN
// is the cheapest for a kernel: it is the mask that a vector comparison yields.
func canonical[F Float](x F) F {
	if x == x {
		return x
	}
	// Safety: ones is at least as large and as aligned as F. math.Float64frombits
	// would stop this from inlining in packages that do not import math.
	ones := uint64(math.MaxUint64)
	return *(*F)(unsafe.Pointer(&ones))
}

var infinity = math.Inf(1)

// width returns the size of F in bytes.
func width[F Float]() int {
	// Safety: Sizeof touches no memory.
	return int(unsafe.Sizeof(F(0)))
}

// start returns the address of x's elements, for a kernel.
func start[F Float](x []F) unsafe.Pointer {
	// Safety: a kernel gets this address with at most x's size in bytes, touches
	// nothing outside that range, and keeps no pointer.
	return unsafe.Pointer(unsafe.SliceData(x))
}

// feedsBack reports whether dst starts after src and at most n bytes on. A
// plain loop may then read what it has just written, which a kernel would miss.
func feedsBack(dst, src unsafe.Pointer, n int) bool {
	// Safety: the addresses are only compared. The difference wraps round to a
	// huge number when dst <= src.
	return uintptr(dst)-uintptr(src)-1 < uintptr(n)
}

//go:noinline
func mismatch(op string, first, second int) error {
	return fmt.Errorf("vec: %s on slices of %d and %d floats: they must have the same length", op, first, second)
}
