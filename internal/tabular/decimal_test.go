package tabular

import (
	"bytes"
	"flag"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

var stride = flag.Int("stride", 20_011, "try one in so many of the float32 values that have no exponent, and as many float64")

func TestPlainFloatsHaveTheDigitsOfStrconv(t *testing.T) {
	var got, want []byte
	try := func(f float64, width int) {
		if size := math.Abs(f); size < leastPlain || size >= beyondPlain {
			return
		}
		got, want = AppendFloat(got[:0], f, width), strconv.AppendFloat(want[:0], f, 'f', -1, width)
		if !bytes.Contains(want, []byte(".")) {
			want = append(want, ".0"...)
		}
		if !bytes.Equal(got, want) {
			t.Fatalf("%x of %d bits: got %s, want %s", f, width, got, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for pattern := math.Float32bits(leastPlain); pattern <= math.Float32bits(beyondPlain); pattern += uint32(*stride) {
		f := float64(math.Float32frombits(pattern))
		try(f, 32)
		// Low bits that are zero make ties.
		try(-math.Float64frombits(math.Float64bits(f)|random.Uint64N(1<<29)<<random.IntN(29)%(1<<29)), 64)
	}
	for power := -20; power < 60; power++ {
		for _, f := range []float64{math.Ldexp(1, power), math.Pow10(power), 3 * math.Pow10(power), 123456789 * math.Pow10(power)} {
			for _, toward := range []float64{0, f, math.Inf(1)} {
				try(math.Nextafter(f, toward), 64)
				try(float64(math.Nextafter32(float32(f), float32(toward))), 32)
			}
		}
	}
}

func TestAppendUint32SpellsEveryLength(t *testing.T) {
	for digits := range 10 {
		power := uint32(math.Pow10(digits))
		for _, n := range []uint32{power - 1, power, power + 1, math.MaxUint32 / power} {
			if got := string(AppendUint32([]byte("x"), n)); got != "x"+strconv.FormatUint(uint64(n), 10) {
				t.Errorf("%d became %s", n, got)
			}
		}
	}
}
