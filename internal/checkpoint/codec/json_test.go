package codec

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

func TestJSONKeepsEveryKind(t *testing.T) {
	value := sample()
	text, err := typeOf[everything](t).AppendJSON(nil, ref(&value))
	if err != nil {
		t.Fatal(err)
	}
	got, err := fromJSON[everything](t, string(text), false)
	wantEqual(t, got, err, value)
}

func TestJSONKeepsEveryBitOfANumber(t *testing.T) {
	type numbers struct {
		F float64
		G float32
		I int64
		U uint64
	}
	patterns := []uint64{0, 1, 1 << 63, 1<<53 + 1, math.MaxUint64, nan64, nan32 << 32, 0x7ff << 52, 0xfff << 52, 0x7f800001 << 32}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		patterns = append(patterns, random.Uint64())
	}
	var values []numbers
	for _, bits := range patterns {
		values = append(values, numbers{math.Float64frombits(bits), math.Float32frombits(uint32(bits >> 32)), int64(bits), bits})
	}
	text, _ := typeOf[[]numbers](t).AppendJSON(nil, ref(&values))
	got, err := fromJSON[[]numbers](t, string(text), false)
	want, _ := save(t, values)
	if again, _ := save(t, got); err != nil || !bytes.Equal(again, want) {
		t.Fatalf("the numbers changed; error %v", err)
	}
}

func TestJSONTakesWhatPeopleWrite(t *testing.T) {
	ints, err := fromJSON[[]int64](t, `[1.0, 1e18, -0.0, "7", 9007199254740993, -9007199254740993.0]`, false)
	wantEqual(t, ints, err, []int64{1, 1e18, 0, 7, 9007199254740993, -9007199254740993})
	floats, err := fromJSON[[3]float32](t, `[Infinity, "-inf"]`, false)
	wantEqual(t, floats, err, [3]float32{float32(math.Inf(1)), float32(math.Inf(-1))})
	keyed, err := fromJSON[map[int]bool](t, `{"-3": true}`, false)
	wantEqual(t, keyed, err, map[int]bool{-3: true})
}

func jsonLoses[T any](t *testing.T, text string, want T, message string) {
	t.Helper()
	_, err := fromJSON[T](t, text, false)
	wantError(t, err, wire.ErrDataLoss, message)
	got, err := fromJSON[T](t, text, true)
	wantEqual(t, got, err, want)
}

func TestJSONLossNeedsConsent(t *testing.T) {
	jsonLoses(t, `{"x": 1, "Y": 2}`, struct{ X, Y int }{0, 2}, `no saved field "x"; it has X, Y`)
	jsonLoses(t, `{"x": 1}`, struct{}{}, "it has none")
	jsonLoses(t, `[1, 2]`, [1]int{1}, "$.v[1]")
	jsonLoses(t, `256`, uint8(255), "256 does not fit uint8")
	jsonLoses(t, `-1`, uint8(0), "-1 does not fit")
	jsonLoses(t, `1.5`, 1, "1.5 does not fit")
	jsonLoses(t, `1e-999999999`, 0, "does not fit")
	jsonLoses(t, `1e999999999`, int8(127), "does not fit")
	jsonLoses(t, `18446744073709551616`, uint64(math.MaxUint64), "does not fit")
	jsonLoses(t, `1e39`, float32(math.Inf(1)), "does not fit float32")
}

func jsonRefuses[T any](t *testing.T, text, message string) {
	t.Helper()
	_, err := fromJSON[T](t, text, true)
	wantError(t, err, wire.ErrCorrupt, message)
}

// initial takes for granted that its text is not empty.
type initial struct{ counter counter }

func (i initial) MarshalBinary() ([]byte, error)     { return i.counter.MarshalBinary() }
func (i *initial) UnmarshalBinary(data []byte) error { return i.counter.UnmarshalBinary(data) }
func (i *initial) UnmarshalText(text []byte) error   { return i.UnmarshalBinary([]byte{text[0]}) }

func TestJSONRefusesWrongValues(t *testing.T) {
	jsonRefuses[initial](t, `""`, "UnmarshalText of codec.initial panicked")
	jsonRefuses[float64](t, `null`, "found null")
	jsonRefuses[int](t, `"ten"`, `"ten" is not a number`)
	jsonRefuses[float64](t, `"1,5"`, "not a number")
	jsonRefuses[float64](t, `"NaN(0x1)"`, "not a number")
	jsonRefuses[string](t, `{}`, "expected a string or")
	jsonRefuses[string](t, `{"base64": "?"}`, "illegal base64")
	jsonRefuses[counter](t, `"7"`, "has no UnmarshalText")
	jsonRefuses[counter](t, `{"base64": "Dg=="}`, "unlucky")
	jsonRefuses[time.Time](t, `"noon"`, "parsing time")
	jsonRefuses[map[int]int](t, `{"1": 1, "01": 2}`, "appears twice")
	jsonRefuses[map[float64]int](t, `[["NaN", 1], ["NaN", 2]]`, "appears twice")
	jsonRefuses[map[int]int](t, `[1]`, "expected an array")
}
