package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAddressesStayOutOfTheTable(t *testing.T) {
	y := newToy(t)
	y.before = func(p toyParameters, _ uint64) error {
		switch p.Agents {
		case 1:
			panic(struct{ Count *int }{new(int)})
		case 2:
			return fmt.Errorf("mask 0xff of %p", y)
		}
		return errors.New("lost\n\ngoroutine 7 gp=0xc000002380 m=0 mp=0x5c9773d05c8 [running]:\nmain.main()")
	}
	mentions(t, y.do(1, 3, "-agents 1..3"), fmt.Sprintf("%p", y))
	for i, want := range []string{"panic: {0x…}", "mask 0xff of 0x…", "lost"} {
		if got := y.table("results.csv")[i]["error"]; got != want {
			t.Errorf("the error is %q, want %q", got, want)
		}
	}
}

func TestTheTablesAreAlwaysUTF8(t *testing.T) {
	y := newToy(t)
	y.Run = func(p toyParameters, _ uint64) (toyResults, error) {
		if p.Agents == 1 {
			return toyResults{}, errors.New("caf\xe9")
		}
		return toyResults{Note: "caf\xe9"}, nil
	}
	mentions(t, y.do(1, 0, "-agents 1,2"), "the result note: the text is not valid UTF-8")
	if table := y.file("results.csv"); !utf8.ValidString(table) || !strings.Contains(table, "caf\ufffd") {
		t.Errorf("the table is %q", table)
	}
	y.Defaults.Label = "caf\xe9"
	y.refuses("the default of label: the text is not valid UTF-8", "")
}

func TestTheTableHasTheLatestFailureAndTheFirstResults(t *testing.T) {
	y := newToy(t)
	for attempt := range 8 {
		y.before = func(toyParameters, uint64) error { return fmt.Errorf("attempt %d", attempt) }
		y.do(1, 1, "-shard 0/"+strconv.Itoa(8-attempt))
		y.do(1, 0, "-gather")
		mentions(t, y.file("results.csv"), fmt.Sprint("attempt ", attempt))
	}

	// Within the one run of each command, another command does that run too.
	var nest func(depth int)
	nest = func(depth int) {
		inner := newToy(t)
		inner.dir = y.dir
		inner.Run = func(toyParameters, uint64) (toyResults, error) {
			if depth < 6 {
				nest(depth + 1)
			}
			return toyResults{Note: fmt.Sprint("depth ", depth)}, nil
		}
		inner.do(0, 0, "")
	}
	nest(0)
	mentions(t, y.file("results.csv"), "depth 0")
}

func TestTheRunThatIsCutOffMostOftenGoesLast(t *testing.T) {
	y := newToy(t)
	y.before = func(toyParameters, uint64) error { return errors.New("not yet") }
	y.do(1, 3, "-agents 1..3")
	// cutOff ends a command during the first run of one of its shards, and returns what it printed.
	cutOff := func(shard string) string {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		other := newToy(t)
		other.dir = y.dir
		other.before = func(toyParameters, uint64) error { cancel(); return ctx.Err() }
		return other.doWith(ctx, 130, 1, "-resume -shard", shard)
	}
	for _, shard := range []string{"0/3", "0/3", "1/3"} {
		cutOff(shard)
	}
	mentions(t, y.do(1, 3, "-resume"), "left 2 runs unfinished", "-workers 1")
	var order []int
	y.before = func(p toyParameters, _ uint64) error { order = append(order, p.Agents); return nil }
	if y.do(0, 3, "-resume -workers 1"); fmt.Sprint(order) != "[3 2 1]" {
		t.Errorf("the order was %v", order)
	}
}

func TestAnIntervalHoldsForValuesOfAnySize(t *testing.T) {
	for _, unit := range []float64{1e-300, 1, 3e307} {
		got := estimator{}.estimate([]float64{unit, 2 * unit, 3 * unit, 4 * unit, 5 * unit})
		if !(math.Abs(got.mean/unit-3) < 1e-12 && math.Abs(got.margin/unit-2.776445*math.Sqrt(0.5)) < 1e-12) {
			t.Errorf("in units of %g: %g ± %g", unit, got.mean, got.margin)
		}
	}
}
