package kernel_test

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/big"
	"testing"

	"github.com/colonnade-ecs/colonnade/kernel"
)

// edges returns the values at which a function is likely to have a case of its own, with both signs.
func (f format) edges() []float64 {
	var all []float64
	whole := math.Ldexp(1, f.digits)
	for _, x := range []float64{
		0, math.Ldexp(1, f.min), math.Ldexp(1, f.min+f.digits-1), 0.25, 0.5, 1 - 1/whole, 1, 1 + 2/whole, 1.5, 2, 3, 4,
		89, 104, 710, 746, 4096, 1 << 26, whole/2 - 0.5, whole - 1, whole, math.Ldexp(1-1/whole, f.max),
		math.Inf(1), math.NaN(), math.Float64frombits(0x7ff0000000000001),
	} {
		all = append(all, x, math.Copysign(x, -1))
	}
	return all
}

func TestSpecialValuesAreThoseOfPackageMath(t *testing.T) {
	special := func(x float64) bool { return x == 0 || x != x || math.IsInf(x, 0) }
	for _, f := range functions {
		for _, width := range []format{format64, format32} {
			for _, a := range width.edges() {
				for _, b := range width.edges() {
					got, want := f.of64(a, b), f.inMath(a, b)
					allSet := math.Float64bits(got) == math.MaxUint64
					if width == format32 {
						narrow := f.of32(float32(a), float32(b))
						got, want, allSet = float64(narrow), float64(float32(want)), math.Float32bits(narrow) == math.MaxUint32
					}
					switch {
					case want != want:
						if !allSet {
							t.Errorf("%s(%v, %v) in %d bits is %v, not the NaN with all bits set", f.name, a, b, width.digits, got)
						}
					case special(a) || f.twoArgs && special(b):
						if math.Float64bits(got) != math.Float64bits(want) {
							t.Errorf("%s(%v, %v) in %d bits is %v, want %v", f.name, a, b, width.digits, got, want)
						}
					default:
						// Package math is not accurate enough to judge these.
						if want := f.inBig(a, b); width.ulps(got, want) >= 1 || math.Signbit(got) != want.Signbit() {
							t.Errorf("%s(%v, %v) in %d bits is %v, want %.20g", f.name, a, b, width.digits, got, want)
						}
					}
					if !f.twoArgs {
						break
					}
				}
			}
		}
	}
}

type metres float32

func TestResultsThatAFloatCanHoldAreExact(t *testing.T) {
	t.Run("float64", func(t *testing.T) { testExact[float64](t, format64) })
	t.Run("float32", func(t *testing.T) { testExact[float32](t, format32) })
	t.Run("named", func(t *testing.T) { testExact[metres](t, format32) })
}

func testExact[F kernel.Float](t *testing.T, f format) {
	same := func(what string, got, want F) {
		t.Helper()
		if got != want {
			t.Errorf("%s is %v, want %v", what, got, want)
		}
	}
	same("Exp(0)", kernel.Exp(F(0)), 1)
	same("Exp(1)", kernel.Exp(F(1)), math.E)
	same("Log(1)", kernel.Log(F(1)), 0)
	same("Log(2)", kernel.Log(F(2)), math.Ln2)
	same("Log(10)", kernel.Log(F(10)), math.Ln10)
	same("Sin(π/2)", kernel.Sin(F(math.Pi/2)), 1)
	same("Cos(π)", kernel.Cos(F(math.Pi)), -1)
	same("Atan2(3, 3)", kernel.Atan2(F(3), 3), math.Pi/4)

	pow := func(x, y, want F) {
		t.Helper()
		if got := kernel.Pow(x, y); got != want {
			t.Errorf("Pow(%v, %v) is %v, want %v", x, y, got, want)
		}
	}
	for n := f.min - 2; n <= f.max; n++ {
		pow(2, F(n), F(math.Ldexp(1, n)))
		pow(0.25, F(-n)/2, F(math.Ldexp(1, n)))
	}
	for base := int64(3); base < 1000; base++ {
		power := big.NewInt(1)
		for n := F(0); power.BitLen()-int(power.TrailingZeroBits()) <= f.digits && n < 40; n++ {
			want, _ := power.Float64()
			pow(F(base), n, F(want))
			pow(F(base*base), n/2, F(want))
			pow(F(-base), n, F(want)*F(1-int(n)%2*2))
			power.Mul(power, big.NewInt(base))
		}
	}
	s := newSource(f)
	for range 5000 {
		a, _ := drawLog(s)
		x := F(a)
		pow(x, 1, x)
		pow(-x, 1, -x)
		pow(x, 2, x*x)
		pow(x, 0.5, F(math.Sqrt(a)))
	}
}

// These hashes are a promise to users, on every architecture. If one fails, mend the code.
func TestBitsNeverChange(t *testing.T) {
	want := map[string]uint64{
		"Exp":   0x3942e84bac7f95ab,
		"Log":   0x77864498b73ba748,
		"Sin":   0x72602d64346bc30e,
		"Cos":   0x846bb2cf17471db1,
		"Pow":   0x143bd22261978c82,
		"Atan2": 0x041e4c4c44830e3a,
	}
	for _, f := range functions {
		hash := fnv.New64a()
		var buffer []byte
		add := func(a, b float64) {
			buffer = binary.LittleEndian.AppendUint64(buffer[:0], math.Float64bits(f.of64(a, b)))
			hash.Write(binary.LittleEndian.AppendUint32(buffer, math.Float32bits(f.of32(float32(a), float32(b)))))
		}
		for _, width := range []format{format64, format32} {
			s := newSource(width)
			for range 50_000 {
				add(f.draw(s))
			}
			edges := width.edges()
			for _, a := range edges {
				for _, b := range edges {
					add(a, b)
				}
			}
		}
		if got := hash.Sum64(); got != want[f.name] {
			t.Errorf("the results of %s hash to %#016x, want %#016x", f.name, got, want[f.name])
		}
	}
}

func BenchmarkFunctions(b *testing.B) {
	for _, f := range functions {
		b.Run(f.name+"/math", func(b *testing.B) { benchmark(b, f.inMath) })
		b.Run(f.name+"/float64", func(b *testing.B) { benchmark(b, f.of64) })
		b.Run(f.name+"/float32", func(b *testing.B) { benchmark(b, f.of32) })
	}
}

func benchmark[F kernel.Float](b *testing.B, f func(a, b F) F) {
	s := newSource(format32)
	var x, y [1024]F
	for i := range x {
		x[i], y[i] = F(s.between(0.01, 10)), F(s.between(-5, 5))
	}
	for i := 0; b.Loop(); i++ {
		f(x[i&1023], y[i&1023])
	}
}
