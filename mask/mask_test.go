package mask_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/colonnade-ecs/colonnade/mask"
)

// ids favours the edges of words, and repeats often enough for masks to overlap.
var ids = rapid.OneOf(rapid.SampledFrom([]int{0, 1, 63, 64, 65, 127, 128, 1023, 1024, 65_535}), rapid.IntRange(0, 300))

type set map[int]bool

func (s set) sorted() []int { return slices.Sorted(maps.Keys(s)) }

// history builds a mask by random operations, beside the set that it should be.
func history(t *rapid.T) (m mask.Mask, s set) {
	s = set{}
	for _, id := range rapid.SliceOfN(ids, 0, 12).Draw(t, "ids") {
		before, text := m, m.String()
		switch rapid.IntRange(0, 3).Draw(t, "op") {
		case 0:
			m, s[id] = m.With(id), true
		case 1:
			m, s[id] = m.Without(id), false
		case 2:
			m, s[id] = m.Toggle(id), !s[id]
		default:
			m, s[id] = m.Union(mask.Of(id)), true
		}
		if before.String() != text {
			t.Fatalf("the receiver changed from %s to %v", text, before)
		}
	}
	maps.DeleteFunc(s, func(_ int, in bool) bool { return !in })
	return m, s
}

func TestMaskIsItsIDsWhateverItsHistory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, s := history(t)
		id := ids.Draw(t, "id")
		if !slices.Equal(slices.Collect(m.All()), s.sorted()) || m.Has(id) != s[id] || m.String() != fmt.Sprint(s.sorted()) {
			t.Fatalf("got %v, want %v", m, s.sorted())
		}
		for _, same := range []mask.Mask{mask.Of(s.sorted()...), m.With(100_000).Without(100_000), m.Toggle(id).Toggle(id), m.Union(m), mask.FromWords(append(m.AppendWords(nil), 0))} {
			if !m.Equal(same) || !same.Equal(m) || m.Hash() != same.Hash() || m.Hash() != mask.HashWords(same.AppendWords(nil)) {
				t.Fatalf("%v and %v differ", m, same)
			}
		}
		if other := m.Toggle(id); m.Equal(other) || m.Hash() == other.Hash() {
			t.Fatalf("%v and %v are alike", m, other)
		}
	})
}

func TestComparisonsAgreeWithSets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, x := history(t)
		b, y := history(t)
		relevant, r := history(t)
		union := maps.Clone(x)
		maps.Copy(union, y)
		equalOn := !slices.ContainsFunc(r.sorted(), func(id int) bool { return x[id] != y[id] })
		if len(r) == 0 {
			equalOn = maps.Equal(x, y)
		}
		got := [...]bool{a.Equal(b), a.Contains(b), a.Intersects(b), a.EqualOn(b, relevant), a.Union(b).Equal(mask.Of(union.sorted()...))}
		want := [...]bool{maps.Equal(x, y), len(union) == len(x), len(union) < len(x)+len(y), equalOn, true}
		if got != want {
			t.Fatalf("%v and %v on %v: got %v, want %v", a, b, relevant, got, want)
		}
	})
}

func TestEqualOnNothingComparesEverything(t *testing.T) {
	if a := mask.Of(1, 200); a.EqualOn(mask.Of(1), mask.Of(7).Without(7)) || !a.EqualOn(a, mask.Mask{}) || !a.EqualOn(mask.Of(1), mask.Of(1, 900)) {
		t.Fatal("EqualOn compares the wrong ids")
	}
}

func TestIDOutOfRangeIsAbsentAndCannotBeAdded(t *testing.T) {
	m := mask.Of(0, mask.MaxID)
	for _, id := range []int{-1, mask.MaxID + 1, math.MinInt, math.MaxInt} {
		if m.Has(id) || !m.Without(id).Equal(m) {
			t.Errorf("id %d is present", id)
		}
		for _, add := range []func(int) mask.Mask{m.With, m.Toggle, func(id int) mask.Mask { return mask.Of(id) }} {
			func() {
				defer func() {
					if text := fmt.Sprint(recover()); !strings.Contains(text, fmt.Sprint("id ", id, " is outside")) {
						t.Errorf("adding %d: %s", id, text)
					}
				}()
				add(id)
			}()
		}
	}
}

func TestComparingDoesNotAllocate(t *testing.T) {
	a, b := mask.Of(1, 70, 4095), mask.Of(70)
	if n := testing.AllocsPerRun(10, func() {
		if !a.Has(1) || !a.Contains(b) || !a.Intersects(b) || a.Equal(b) || !a.EqualOn(b, b) {
			t.Fatal("a wrong answer")
		}
	}); n != 0 {
		t.Fatalf("%v allocations", n)
	}
}

func TestAllStopsAtABreak(t *testing.T) {
	var seen []int
	mask.Of(200, 1, 70).All()(func(id int) bool { seen = append(seen, id); return id < 70 })
	if !slices.Equal(seen, []int{1, 70}) {
		t.Fatal(seen)
	}
}
