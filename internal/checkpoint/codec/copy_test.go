package codec

import (
	"math"
	"testing"
	"time"
)

func TestDetachSharesNothing(t *testing.T) {
	original := sample()
	original.Tree.Kids[0].Node.Note = new(1)
	detached := original
	err := typeOf[everything](t).Detach(ref(&detached), 1)
	if original.Tree.Kids[0].Node.Note == nil {
		t.Error("Detach wrote to the original")
	}
	original.F[0], original.M["b"][0], original.Keys[[2]int8{}], *original.Count.n = 9, 9, "changed", 9
	original.Tree.Kids[0].Node.Name = "changed"
	wantEqual(t, detached, err, sample())
}

func TestAssignAndClearKeepWhatIsNotSaved(t *testing.T) {
	type cache struct {
		_ notSaved
		N int
	}
	type item struct {
		Saved int
		Kept  int `ecs:"-"`
		Cache cache
	}
	typ := typeOf[[2]item](t)
	dst, src := [2]item{1: {1, 2, cache{N: 3}}}, [2]item{1: {4, 5, cache{N: 6}}}
	typ.Assign(ref(&dst), ref(&src), true)
	wantEqual(t, dst, nil, [2]item{1: {4, 2, cache{N: 3}}})
	if typ.IsZero(ref(&dst)) {
		t.Error("a saved field is set, yet the value counts as zero")
	}
	typ.Clear(ref(&dst), true)
	wantEqual(t, dst, nil, [2]item{1: {0, 2, cache{N: 3}}})
	if !typ.IsZero(ref(&dst)) {
		t.Error("only unsaved fields are set, yet the value does not count as zero")
	}
}

func TestIsZeroGoesByTheSavedForm(t *testing.T) {
	for i, value := range []everything{{S: "a"}, {Empty: []int{}}, {G: [4]float32{float32(math.Copysign(0, -1))}}, {When: time.Unix(0, 0)}} {
		if typeOf[everything](t).IsZero(ref(&value)) {
			t.Errorf("value %d counts as zero", i)
		}
	}
	if !typeOf[everything](t).IsZero(ref(&everything{})) {
		t.Error("the zero value does not")
	}
}

func TestDiffNamesEachPart(t *testing.T) {
	a, b := sample(), sample()
	a.F[1], b.F[1] = math.NaN(), math.NaN()
	b.F = append(b.F, 1)
	b.G[2], b.S, b.Empty, b.Padded[1].c = float32(math.Copysign(0, -1)), "x", nil, 4
	b.M = map[string][]int32{"b": {2}, "c": nil}
	b.None, b.E, b.When, b.Tree.Note = map[int]int{}, handle{}, b.When.Add(1), new(1)
	want := []string{
		".F: length 4, length 5", ".G[2]: 0, -0.0", `.S: "é\n\"", "x"`, ".Empty: [], null", ".Padded[1].c: 0, 4",
		`.M["b"][0]: 1, 2`, `.M["c"]: absent, null`, `.M["aa"]: null, absent`, ".None: null, []", `.E: "812v3", null`,
		`.When: "2026-01-02T03:04:05.000000006Z", "2026-01-02T03:04:05.000000007Z"`,
	}
	for _, limit := range []int{2, len(want) + 1} {
		var got []string
		typeOf[everything](t).Diff(ref(&a), ref(&b), func(path, a, b string) bool {
			got = append(got, path+": "+a+", "+b)
			return len(got) < limit
		})
		wantEqual(t, got, nil, want[:min(limit, len(want))])
	}
	if brief := typeOf[everything](t).Brief(ref(&a)); len(brief) > 130 {
		t.Errorf("not brief: %s", brief)
	}
}
