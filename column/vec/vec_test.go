package vec

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// An operation pairs an exported function with its documented meaning, written
// here as a plain loop. Both update x or return a number.
type operation[F Float] struct {
	name       string
	call, want func(x, y []F, k F) F
}

func operations[F Float]() []operation[F] {
	update := func(name string, call func(x, y []F, k F), element func(x, y, k F) F) operation[F] {
		return operation[F]{
			name,
			func(x, y []F, k F) F { call(x, y, k); return 0 },
			func(x, y []F, k F) F {
				for i := range x {
					x[i] = element(x[i], y[i], k)
				}
				return 0
			},
		}
	}
	bounds := func(k F) (lo, hi F) {
		if math.IsNaN(float64(k)) {
			return -1, 2
		}
		return min(k, -k), max(k, -k)
	}
	return []operation[F]{
		update("Add", func(x, y []F, _ F) { Add(x, y) }, func(x, y, _ F) F { return oneNaN(x + y) }),
		update("AddScaled", AddScaled[F], func(x, y, k F) F { return oneNaN(x + F(k*y)) }),
		update("Mul", func(x, y []F, _ F) { Mul(x, y) }, func(x, y, _ F) F { return oneNaN(x * y) }),
		update("Scale", func(x, _ []F, k F) { Scale(x, k) }, func(x, _, k F) F { return oneNaN(x * k) }),
		update("Fill", func(x, _ []F, k F) { Fill(x, k) }, func(_, _, k F) F { return k }),
		update("Clamp", func(x, _ []F, k F) { lo, hi := bounds(k); Clamp(x, lo, hi) }, func(x, _, k F) F {
			switch lo, hi := bounds(k); {
			case x < lo:
				return lo
			case x > hi:
				return hi
			}
			return x
		}),
		{"Sum", func(x, _ []F, _ F) F { return Sum(x) }, func(x, _ []F, _ F) F {
			return documentedSum(len(x), func(i int) F { return x[i] })
		}},
		{"Dot", func(x, y []F, _ F) F { return Dot(x, y) }, func(x, y []F, _ F) F {
			return documentedSum(len(x), func(i int) F { return F(x[i] * y[i]) })
		}},
		{"Min", func(x, _ []F, _ F) F { return Min(x) }, func(x, _ []F, _ F) F {
			return oneNaN(slices.Min(append([]F{F(math.Inf(1))}, x...)))
		}},
		{"Max", func(x, _ []F, _ F) F { return Max(x) }, func(x, _ []F, _ F) F {
			return oneNaN(slices.Max(append([]F{F(math.Inf(-1))}, x...)))
		}},
	}
}

func documentedSum[F Float](n int, term func(int) F) F {
	sums := make([]F, 128/width[F]())
	whole := n - n%len(sums)
	for i := range whole {
		sums[i%len(sums)] += term(i)
	}
	for len(sums) > 1 {
		lower, upper := sums[:len(sums)/2], sums[len(sums)/2:]
		for j := range lower {
			lower[j] += upper[j]
		}
		sums = lower
	}
	for i := whole; i < n; i++ {
		sums[0] += term(i)
	}
	return oneNaN(sums[0])
}

func oneNaN[F Float](x F) F {
	if math.IsNaN(float64(x)) {
		return fromBits[F](math.MaxUint32, math.MaxUint64)
	}
	return x
}

func fromBits[F Float](narrow uint32, wide uint64) F {
	if width[F]() == 4 {
		return F(math.Float32frombits(narrow))
	}
	return F(math.Float64frombits(wide))
}

func bits[F Float](x F) uint64 {
	if width[F]() == 4 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(float64(x))
}

func specials[F Float]() []F {
	var all []F
	for _, b := range [][2]uint64{
		{0, 0},
		{1, 1},                           // least denormal
		{0x007fffff, 0x000fffffffffffff}, // greatest denormal
		{0x00800000, 0x0010000000000000}, // least normal
		{0x3f800001, 0x3ff0000000000001}, // just above 1
		{0x7f7fffff, 0x7fefffffffffffff}, // greatest finite
		{0x7f800000, 0x7ff0000000000000}, // infinity
		{0x7fc00123, 0x7ff8000000000123}, // quiet NaN
		{0x7f800456, 0x7ff0000000000456}, // signalling NaN
	} {
		all = append(all, fromBits[F](uint32(b[0]), b[1]), fromBits[F](uint32(b[0])|1<<31, b[1]|1<<63))
	}
	return all
}

// ordinary returns numbers of mixed sign and size, with full mantissas, so that
// a fused product or another order of additions changes the result.
func ordinary[F Float](seed uint64, n int) []F {
	source := rand.NewPCG(seed, 1)
	x := make([]F, n)
	for i := range x {
		r := source.Uint64()
		x[i] = fromBits[F](uint32(r)&0x81ffffff|0x3e000000, r&0x803fffffffffffff|0x3fc0000000000000)
	}
	return x
}

// check runs op on n elements of memory at the offsets x and y, and compares
// the result and all of memory with those of the plain loop.
func (op operation[F]) check(t *testing.T, memory []F, x, y, n int, k F) {
	got, want := slices.Clone(memory), slices.Clone(memory)
	op.checkIn(t, got, want, x, y, n, k)
}

func (op operation[F]) checkIn(t *testing.T, got, want []F, x, y, n int, k F) {
	g, w := op.call(got[x:x+n], got[y:y+n], k), op.want(want[x:x+n], want[y:y+n], k)
	if bits(g) != bits(w) {
		t.Fatalf("%d elements at %d and %d: result %v (%#x), want %v (%#x)", n, x, y, g, bits(g), w, bits(w))
	}
	for i := range got {
		if bits(got[i]) != bits(want[i]) {
			t.Fatalf("%d elements at %d and %d, k=%v: memory[%d] = %v (%#x), want %v (%#x)",
				n, x, y, k, i, got[i], bits(got[i]), want[i], bits(want[i]))
		}
	}
}

// forEachOperation runs the two instances of a test on every operation and path.
func forEachOperation(t *testing.T, narrow func(*testing.T, operation[float32]), wide func(*testing.T, operation[float64])) {
	forEachPath(t, func(t *testing.T) {
		for _, op := range operations[float32]() {
			t.Run(op.name+"/float32", func(t *testing.T) { narrow(t, op) })
		}
		for _, op := range operations[float64]() {
			t.Run(op.name+"/float64", func(t *testing.T) { wide(t, op) })
		}
	})
}

// longest covers two rounds of the widest loop, followed by every tail.
func longest[F Float]() int { return 3 * groupBytes / width[F]() }

func TestEveryLengthAndAlignment(t *testing.T) {
	forEachOperation(t, lengthsAndAlignments[float32], lengthsAndAlignments[float64])
}

func lengthsAndAlignments[F Float](t *testing.T, op operation[F]) {
	lanes := 32 / width[F]()
	for n := range longest[F]() + 1 {
		memory := ordinary[F](uint64(n), 2*n+4*lanes)
		for x := range lanes {
			for y := range lanes {
				if !testing.Short() || y == (x+n)%lanes {
					op.check(t, memory, x, n+2*lanes+y, n, 0.7)
				}
			}
		}
	}
	op.check(t, ordinary[F](1, 20_020), 1, 10_010, 10_007, 0.7)
}

func TestOverlapActsAsAPlainLoop(t *testing.T) {
	forEachOperation(t, overlaps[float32], overlaps[float64])
}

func overlaps[F Float](t *testing.T, op operation[F]) {
	for n := range longest[F]() {
		if testing.Short() && n > 9 && n%16 != 15 {
			continue
		}
		memory := ordinary[F](uint64(n), 3*n+2)
		for y := range 2*n + 3 {
			op.check(t, memory, n+1, y, n, 0.7)
		}
	}
}

func TestSpecialValuesGiveTheSameBits(t *testing.T) {
	forEachOperation(t, specialValues[float32], specialValues[float64])
}

func specialValues[F Float](t *testing.T, op operation[F]) {
	n := 2*groupBytes/width[F]() - 1 // passes through every loop of a kernel
	values := specials[F]()
	for i, a := range values {
		for j, b := range values {
			pairs := append(slices.Repeat([]F{a}, n), slices.Repeat([]F{b}, n)...)
			op.check(t, pairs, 0, n, n, b)
			op.check(t, pairs, 0, n, n, values[(i+j)%len(values)])
			op.check(t, pairs, 0, n, n, 0.7)
		}
	}
}

func TestOneOddElementIsSeenInEveryPosition(t *testing.T) {
	forEachOperation(t, oddElement[float32], oddElement[float64])
}

func oddElement[F Float](t *testing.T, op operation[F]) {
	n := longest[F]() - 1
	minusZero, nan := F(math.Copysign(0, -1)), F(math.NaN())
	for _, c := range [][2]F{{0, minusZero}, {minusZero, 0}, {1, nan}, {-1, -nan}, {2, 3}, {3, 2}, {-2, -3}, {-3, -2}} {
		for i := range n {
			memory := slices.Repeat(c[:1], 2*n)
			memory[i] = c[1]
			op.check(t, memory, 0, n, n, 2.5)
		}
	}
}

// The other tests compare with loops compiled for the same machine. This one
// ties all machines together.
func TestResultsMatchTheGoldenHash(t *testing.T) {
	forEachPath(t, func(t *testing.T) {
		const want = "d0a687d3f491d789 669e4195fcde70e2"
		if got := resultHash[float32]() + " " + resultHash[float64](); got != want {
			t.Errorf("hashes are %s, want %s", got, want)
		}
	})
}

func resultHash[F Float]() string {
	hash := fnv.New64a()
	for _, op := range operations[F]() {
		x, y := ordinary[F](1, 1023), ordinary[F](2, 1023)
		plain := op.call(x, y, 0.7)
		values := specials[F]()
		for i := range len(values) * len(values) {
			x[i], y[i] = values[i/len(values)], values[i%len(values)]
		}
		special := op.call(x, y, 0.7)
		for _, v := range append(x, plain, special) {
			fmt.Fprintln(hash, bits(v))
		}
	}
	return fmt.Sprintf("%016x", hash.Sum64())
}

func wantPanic(t *testing.T, text string, f func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if got, _ := recover().(error); !strings.Contains(fmt.Sprint(got), text) {
			t.Errorf("panic is %v, want an error with %q", got, text)
		}
	}()
	f()
}

func TestMisusePanicsBeforeAnythingChanges(t *testing.T) {
	long, short := []float64{1, 2, 3}, []float64{4, 5, 6}[:2]
	for name, call := range map[string]func(x, y []float64){
		"Add":       Add[float64],
		"AddScaled": func(x, y []float64) { AddScaled(x, y, 2) },
		"Mul":       Mul[float64],
		"Dot":       func(x, y []float64) { Dot(x, y) },
	} {
		wantPanic(t, "vec: "+name+" on slices of 3 and 2 floats", func() { call(long, short) })
		wantPanic(t, "vec: "+name+" on slices of 2 and 3 floats", func() { call(short, long) })
		wantPanic(t, "vec: "+name+" on slices of 0 and 3 floats", func() { call(nil, long) })
	}
	wantPanic(t, "Clamp to [2, 1]", func() { Clamp(long, 2, 1) })
	wantPanic(t, "Clamp to [NaN, 1]", func() { Clamp(long, math.NaN(), 1) })
	wantPanic(t, "Clamp to [1, NaN]", func() { Clamp(long, 1, math.NaN()) })
	if !slices.Equal(long, []float64{1, 2, 3}) || !slices.Equal(short, []float64{4, 5}) {
		t.Errorf("the slices became %v and %v", long, short)
	}
}

func TestNilSlicesAndNamedFloats(t *testing.T) {
	type metres float32
	for _, op := range operations[metres]() {
		op.check(t, nil, 0, 0, 0, 2)
		op.check(t, ordinary[metres](1, 200), 0, 100, 100, 2)
	}
}

func TestNothingAllocatesOrEscapes(t *testing.T) {
	forEachPath(t, func(t *testing.T) {
		view := ViewOf[[2]float64, float64]()
		allocs := testing.AllocsPerRun(10, func() {
			var a, b [33][2]float64
			x, y := view.Floats(a[:]), view.Floats(b[:])
			Fill(y, 2)
			Add(x, y)
			AddScaled(x, y, 2)
			Mul(x, y)
			Scale(x, 2)
			Clamp(x, 0, 20)
			if got := Sum(x) + Dot(x, y) + Min(x) + Max(y); got != 66*20+66*40+20+2 {
				t.Errorf("got %v", got)
			}
		})
		if allocs != 0 {
			t.Errorf("%v allocations, want 0", allocs)
		}
	})
}
