package tabular

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"
)

type point struct{ X, Y float32 }

type mood int

func (mood) MarshalText() ([]byte, error) { return []byte("calm"), nil }

type stamped struct {
	time.Time
	Count uint8
}

func TestColumnsFollowFieldsAndTags(t *testing.T) {
	row := struct {
		point
		Home    point
		Stock   [2]int16
		Label   string `column:"a name"`
		Mood    mood
		Seen    stamped
		alive   bool
		Skipped []int  `column:"-"`
		Unsaved func() `ecs:"-"`
		Asset   *int   `ecs:"shared"`
		Part    int    `ecs:"shared"` // it has nothing to share, and so is saved
		_       int
	}{point: point{1, 0.1}, Stock: [2]int16{-3, 4}, Label: "=1", Seen: stamped{time.Unix(0, 0).UTC(), 7}, alive: true}
	columns, err := Columns(reflect.TypeOf(row), "")
	if err != nil {
		t.Fatal(err)
	}
	var got []byte
	for _, c := range columns {
		got = fmt.Appendf(AppendName(got, c.Name), ":%v ", c.Of(reflect.ValueOf(&row)))
	}
	want := `X:1 Y:0.1 Home_X:0 Home_Y:0 Stock_0:-3 Stock_1:4 "a name":=1 Mood:0 ` +
		`Seen_Time:1970-01-01 00:00:00 +0000 UTC Seen_Count:7 alive:true Part:0 `
	if string(got) != want || columns[7].Kind != Marshaled {
		t.Errorf("got  %s\nwant %s\nand the kind of Mood is %d", got, want, columns[7].Kind)
	}
}

func TestTypesThatAreNoTableAreRefusedByName(t *testing.T) {
	for want, typ := range map[string]reflect.Type{
		".Path[0] is a []int":        reflect.TypeFor[struct{ Path [2][]int }](),
		".When is a *time.Time":      reflect.TypeFor[struct{ When *time.Time }](),
		"two columns are named":      reflect.TypeFor[struct{ Rate, rate int }](),
		"the limit of 16384 columns": reflect.TypeFor[[MaxColumns + 1]bool](),
	} {
		if _, err := Columns(typ, "p"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", typ, err, want)
		}
	}
}

func TestFloatsReadBackExactlyAndNeverAsIntegers(t *testing.T) {
	values := []float64{0, math.Copysign(0, -1), 1, 1e14, 1e15, 1e-5, 5e-324, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(),
		float64(float32(7.038531e-26)), -float64(float32(7.038531e-26))}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		values = append(values, math.Float64frombits(random.Uint64()), float64(math.Float32frombits(random.Uint32())), random.NormFloat64())
	}
	for _, f := range values {
		for bits, round := range map[int]func(float64) float64{
			32: func(f float64) float64 { return float64(float32(f)) },
			64: func(f float64) float64 { return f },
		} {
			want := round(f)
			cell := string(AppendFloat(nil, want, bits))
			for _, readAs := range []int{bits, 64} {
				got, err := strconv.ParseFloat(cell, readAs)
				if got = round(got); err != nil || math.Float64bits(got) != math.Float64bits(want) && (got == got || want == want) {
					t.Fatalf("%v of %d bits became %s, and then %v, %v", want, bits, cell, got, err)
				}
			}
			if !strings.ContainsAny(cell, ".eIN") || cell[0] == '+' {
				t.Fatalf("%v became %s", want, cell)
			}
		}
	}
}

func TestTextStaysTextAndIsRecovered(t *testing.T) {
	guarded := []string{"=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "\r1", "\n=1", "＝1", "'", "'=1", `="a","b"`}
	for i, text := range append(guarded, "", "a=b", " a", `"`, "a,b;c\nd", "é") {
		cells, err := csv.NewReader(bytes.NewReader(AppendText(nil, text))).Read()
		if err != nil || len(cells) != 1 || PlainText(cells[0]) != text {
			t.Fatalf("%q came back as %q, %v", text, cells, err)
		}
		if strings.HasPrefix(cells[0], "'") != (i < len(guarded)) {
			t.Errorf("%q became the cell %q", text, cells[0])
		}
	}
}
