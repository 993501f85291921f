package ecs_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func TestTermsSelectTheRightTables(t *testing.T) {
	const a, b, f, d = 1, 2, 4, 8
	eachSize(t, func(r *rig[alpha]) {
		es := make([]ecs.Entity, 16) // by the set of components
		for set := range es {
			es[set] = r.w.Spawn()
			for i, typ := range []reflect.Type{reflect.TypeFor[alpha](), reflect.TypeFor[beta](), reflect.TypeFor[flagged](), reflect.TypeFor[ecs.Disabled]()} {
				if set&(1<<i) != 0 {
					ecs.DynamicOf(r.w, typ).Set(es[set], reflect.Zero(typ))
				}
			}
		}
		query := func(terms ...ecs.Term) *ecs.Query { return ecs.NewQuery(r.w, terms...) }
		columns := query(ecs.Exactly())
		ecs.Read[alpha](columns)
		ecs.WriteOptional[beta](columns)
		for name, c := range map[string]struct {
			q    *ecs.Query
			want []int
		}{
			"none":            {query(), []int{0, 1, 2, 3, 4, 5, 6, 7}},
			"With":            {query(ecs.With[alpha](), ecs.With[flagged]()), []int{a | f, a | b | f}},
			"Without":         {query(ecs.Without[alpha](), ecs.Without[flagged]()), []int{0, b}},
			"dynamic":         {query(r.dynamic().Without(), ecs.With[beta]()), []int{b, b | f}},
			"contradiction":   {query(ecs.With[alpha](), ecs.Without[alpha]()), nil},
			"two AnyOf":       {query(ecs.AnyOf(ecs.With[alpha](), ecs.With[beta]()), ecs.AnyOf(ecs.With[flagged]())), []int{a | f, b | f, a | b | f}},
			"Exactly":         {query(ecs.Exactly(), ecs.With[beta]()), []int{b}},
			"Exactly nothing": {query(ecs.Exactly()), []int{0}},
			"Exactly AnyOf":   {query(ecs.Exactly(), ecs.AnyOf(ecs.With[alpha](), ecs.With[beta]())), []int{a, b, a | b}},
			"Exactly columns": {columns, []int{a, a | b}},
			"IncludeDisabled": {query(ecs.Exactly(), ecs.With[beta](), ecs.IncludeDisabled()), []int{b, b | d}},
			"With Disabled":   {query(ecs.With[ecs.Disabled](), ecs.With[alpha](), ecs.With[beta]()), []int{a | b | d, a | b | f | d}},
		} {
			var listed []int
			for _, e := range entitiesOf(c.q) {
				listed = append(listed, slices.Index(es, e))
			}
			wantList(r.T, name, listed, c.want...)
			wantEqual(r.T, name+" count", c.q.Count(), len(c.want))
			for set, e := range es {
				wantEqual(r.T, name+" matches "+r.w.Describe(e), c.q.Matches(e), slices.Contains(c.want, set))
			}
		}
	})
}

func TestMalformedTermPanics(t *testing.T) {
	_ = wantPanic(t, func() { ecs.AnyOf() }, "no choice")
	_ = wantPanic(t, func() { ecs.AnyOf(ecs.Without[alpha]()) }, "only With")
	_ = wantPanic(t, func() { ecs.NewQuery(ecs.NewWorld(), ecs.Term{}) }, "zero Term")
	_ = wantPanic(t, func() { ecs.Chunk{}.Entities() }, "outside its loop")
}

func TestEveryKindOfColumnGivesTheRowsOfItsChunk(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		es, q := numbered(r, 11), ecs.NewQuery(r.w)
		for _, e := range es[3:7] {
			r.beta.Remove(e)
		}
		col, optional, defaulted, dynamic := ecs.Write[alpha](q), ecs.ReadOptional[beta](q), ecs.ReadOr(q, beta{N: 1}), r.dynamic().Read(q)
		var listed []*alpha
		for c := range q.Chunks() {
			wantList(r.T, "lengths", []int{len(col.Of(c)), len(defaulted.Of(c)), dynamic.Of(c).Len(), len(dynamic.Bytes(c)) / 8}, c.Len(), c.Len(), c.Len(), c.Len())
			for i, e := range c.Entities() {
				listed = append(listed, r.value.Get(e))
				wantEqual(r.T, "column", &col.Of(c)[i], r.value.Get(e))
				wantEqual(r.T, "dynamic column", dynamic.Of(c).Index(i).Addr().Interface().(*alpha), r.value.Get(e))
				if b := r.beta.Get(e); b != nil {
					wantList(r.T, "optional columns", []*beta{&optional.Of(c)[i], &defaulted.Of(c)[i]}, b, b)
				} else if optional.Of(c) != nil || defaulted.Of(c)[i] != (beta{N: 1}) {
					r.T.Fatalf("an absent column gives %v and %v", optional.Of(c), defaulted.Of(c))
				}
			}
		}
		wantEqual(r.T, "rows", len(listed), len(es))
		var each, zipped []*alpha
		for e, a := range ecs.Each(col) {
			wantEqual(r.T, "entity", e, es[a.N])
			each = append(each, a)
		}
		for a, again := range ecs.Zip(col, col) {
			wantEqual(r.T, "both columns", a, again)
			zipped = append(zipped, a)
		}
		wantList(r.T, "Each", each, listed...)
		wantList(r.T, "Zip", zipped, listed...)
	})
}

func TestSortingIsStableAndKeepsHandles(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		es, q := numbered(r, 60), ecs.NewQuery(r.w)
		col, key := ecs.Read[alpha](q), func(a *alpha) int64 { return a.N % 3 }
		for _, e := range slices.Backward(es[40:]) {
			ecs.ComponentOf[flagged](r.w).Set(e, flagged{})
		}
		byKey := func(es []ecs.Entity) []ecs.Entity {
			return slices.SortedStableFunc(slices.Values(es), func(x, y ecs.Entity) int { return int(key(r.value.Get(x)) - key(r.value.Get(y))) })
		}
		before := entitiesOf(q)
		var visited []ecs.Entity
		for e, a := range ecs.Sorted(col, key) {
			wantEqual(r.T, "value", a, r.value.Get(e))
			visited = append(visited, e)
		}
		wantList(r.T, "across tables", visited, byKey(before)...)
		wantList(r.T, "rows after Sorted", entitiesOf(q), before...)
		ecs.Sort(col, key)
		wantList(r.T, "within tables", entitiesOf(q), append(byKey(before[:40]), byKey(before[40:])...)...)
		_ = wantPanic(r.T, func() { ecs.Sort(col, func(*alpha) uint32 { return r.w.Spawn().Slot() }) }, "while Sort is reading keys")
		for i, e := range es {
			wantWhole(r, e, i)
		}
	})
}
