package ecs_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// heatOf is a key with many ties, both zeros and NaN.
func heatOf(a *ablaze) float32 { return float32(a.Heat) }

// fires returns the column of a toggled component that most rows of two tables have, in
// runs both shorter and longer than a page, and its entities by heatOf.
func fires(w *ecs.World) (q *ecs.Query, col ecs.Column[ablaze], want []ecs.Entity) {
	heats := []float64{2, math.NaN(), math.Copysign(0, -1), -3, 0, math.Inf(-1), 0.5}
	burning := ecs.ComponentOf[ablaze](w)
	for i := range 900 {
		e := w.Spawn()
		if i >= 500 {
			ecs.ComponentOf[plot](w).Set(e, plot{i})
		}
		if i%100 > 20 || i%3 == 0 {
			burning.Set(e, ablaze{Heat: heats[i%len(heats)]})
		}
	}
	q = ecs.NewQuery(w)
	col = ecs.Read[ablaze](q)
	want = entitiesOf(q)
	slices.SortStableFunc(want, func(a, b ecs.Entity) int { return cmp.Compare(heatOf(burning.Get(a)), heatOf(burning.Get(b))) })
	return q, col, want
}

func TestSortedLoopsNestAndOutlastAPanicOfTheKey(t *testing.T) {
	w := ecs.NewWorld()
	q, col, want := fires(w)
	failing := func(*ablaze) float32 { panic(ecs.ErrDead) }
	before := entitiesOf(q)
	_ = wantPanic(t, func() { ecs.Sort(col, failing) })
	_ = wantPanic(t, func() { ecs.Sorted(col, failing)(nil) })
	wantList(t, "rows after the panics", entitiesOf(q), before...)

	var outer, inner []ecs.Entity
	for e, a := range ecs.Sorted(col, heatOf) {
		wantEqual(t, "value", a, ecs.ComponentOf[ablaze](w).Get(e))
		if outer = append(outer, e); len(outer) == 9 {
			for e := range ecs.SortedBy(col, func(c ecs.Chunk, row int) float32 { return heatOf(&col.Of(c)[row]) }) {
				inner = append(inner, e)
			}
		}
	}
	wantList(t, "outer loop", outer, want...)
	wantList(t, "inner loop", inner, want...)
	w.Spawn() // the world was not left locked
}

func TestSortedStopsWhenItsKeyOrBodyTogglesAComponent(t *testing.T) {
	w := ecs.NewWorld()
	_, col, want := fires(w)
	burning := ecs.ComponentOf[ablaze](w)
	_ = wantPanic(t, func() {
		for range ecs.Sorted(col, func(*ablaze) int { burning.Remove(want[0]); return 0 }) {
			t.Error("the loop began")
		}
	}, "changed inside a loop")
	_ = wantPanic(t, func() {
		for range ecs.Sorted(col, heatOf) {
			burning.Remove(want[5])
		}
	}, "changed inside a loop")
}
