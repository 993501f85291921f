package ecs_test

import (
	"encoding/json"
	"errors"
	"fmt"
	oldrand "math/rand"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func TestAbsentComponentIsExactlyNilInEveryRow(t *testing.T) {
	eachRoute(t, spawns|sets, func(r *rig[alpha]) {
		tag, lookup := ecs.ComponentOf[flagged](r.w), ecs.ReadLookup[alpha](r.w)
		es := numbered(r, 20)
		for _, e := range es {
			r.remove(e)
		}
		for _, e := range es {
			if r.value.Get(e) != nil || lookup.Get(e) != nil || tag.Get(e) != nil || r.dynamic().Get(e).IsValid() || r.dynamic().Bytes(e) != nil {
				r.T.Fatalf("%s has a value that it should lack", r.w.Describe(e))
			}
			if r.value.Has(e) || lookup.Has(e) || tag.Has(e) || r.dynamic().Has(e) || *r.beta.Get(e) != six {
				r.T.Fatalf("Has disagrees with %s", r.w.Describe(e))
			}
		}
	})
}

// defineMany defines n components of eight bytes.
func defineMany(t testing.TB, w *ecs.World, n int) []ecs.Dynamic {
	kinds := make([]ecs.Dynamic, n)
	for i := range kinds {
		var err error
		kinds[i], err = ecs.Define(w, fmt.Sprint("c", i), reflect.TypeFor[int64]())
		must(t, err)
	}
	return kinds
}

// Every move makes a table and a block, so each internal list passes each of its
// capacities in the middle of one.
func TestMoveThatMakesATableKeepsTheEntityWhole(t *testing.T) {
	eachRoute(t, sets, func(r *rig[alpha]) {
		q := ecs.NewQuery(r.w, ecs.With[alpha]())
		var es []ecs.Entity
		for i, k := range defineMany(r.T, r.w, scaled(140, 70)) {
			e := r.w.Spawn()
			r.beta.Set(e, six)
			k.Set(e, reflect.ValueOf(int64(-i)))
			r.set(e, alpha{int64(i)})
			es = append(es, e)
			wantList(r.T, "matches", entitiesOf(q), es...)
			wantEqual(r.T, "the value that moved", k.Get(e).Int(), int64(-i))
		}
		for i, e := range es {
			wantWhole(r, e, i)
		}
	})
}

func TestBulkMoveKeepsOrderAndValuesAtEveryFillOfTheDestination(t *testing.T) {
	for there := range 8 {
		for _, moving := range []int{1, 3, 7, 70} {
			eachSize(t, func(r *rig[alpha]) {
				tag := ecs.ComponentOf[flagged](r.w)
				es := numbered(r, there)
				tag.SetAll(ecs.NewQuery(r.w), flagged{})
				for i := range moving {
					es = append(es, r.spawn(alpha{int64(there + i)}))
				}
				wantEqual(r.T, "set", tag.SetAll(ecs.NewQuery(r.w), flagged{}), len(es))
				wantList(r.T, "order", entitiesOf(ecs.NewQuery(r.w, ecs.With[flagged]())), es...)
				must(r.T, r.w.Check())

				for _, e := range es[:there] {
					r.beta.Remove(e)
				}
				wantEqual(r.T, "removed", r.beta.RemoveAll(ecs.NewQuery(r.w)), moving)
				wantEqual(r.T, "set again", r.beta.SetAll(ecs.NewQuery(r.w), six), len(es))
				for i, e := range es {
					wantWhole(r, e, i)
				}
			})
		}
	}
}

func TestSetReplacesInPlace(t *testing.T) {
	eachRoute(t, sets, func(r *rig[alpha]) {
		es := numbered(r, 7)
		r.set(es[4], alpha{40})
		for i, n := range []int{0, 1, 2, 3, 40, 5, 6} {
			wantWhole(r, es[i], n)
		}
	})
}

func TestDespawnAmongTagsLeavesTheOthersWhole(t *testing.T) {
	eachRoute(t, spawns|despawns, func(r *rig[alpha]) {
		tag := ecs.ComponentOf[flagged](r.w)
		es, bare := numbered(r, 5), r.w.Spawn()
		for _, e := range append(es, bare) {
			tag.Set(e, flagged{})
		}
		r.despawn(es[2])
		r.despawn(bare)
		wantEqual(r.T, "entities", r.w.Len(), 4)
		wantEqual(r.T, "tagged", ecs.NewQuery(r.w, ecs.With[flagged]()).Count(), 4)
		for _, i := range []int{0, 1, 3, 4} {
			wantWhole(r, es[i], i)
		}
	})
}

// wantAbsent fails unless e reads as absent and no call with it changes anything.
func wantAbsent(r *rig[alpha], e ecs.Entity) {
	r.T.Helper()
	_, linked := r.parent.Target(e)
	if r.w.Alive(e) || r.value.Get(e) != nil || r.value.Has(e) || linked || ecs.NewQuery(r.w).Matches(e) ||
		r.w.Components(e) != nil || slices.Collect(r.parent.Sources(e)) != nil || r.w.Describe(e) != e.String()+" (not alive)" {
		r.T.Fatalf("%v does not read as absent", e)
	}
	if r.value.Remove(e) || r.pair.Remove(e) || r.parent.Remove(e) || r.w.Despawn(e) {
		r.T.Fatalf("something was taken from %v", e)
	}
	for _, f := range []func(){
		func() { r.value.Set(e, alpha{}) },
		func() { r.pair.Set(e, pair[alpha]{}) },
		func() { r.w.Clone(e, 1) },
	} {
		if err := wantPanic(r.T, f, e.String()); !errors.Is(err, ecs.ErrDead) {
			r.T.Fatalf("want ErrDead, got %v", err)
		}
	}
}

func TestOldHandleStaysDeadWhenItsSlotIsReused(t *testing.T) {
	reuse := func(r *rig[alpha], destroy func(...ecs.Entity)) {
		old := numbered(r, 5)
		destroy(old...)
		// Enough to drain the free list, and all linked, so that a stale handle has something to find.
		var fresh []ecs.Entity
		for i := range 20 {
			fresh = append(fresh, r.pair.Spawn(pair[alpha]{alpha{int64(i)}, six}))
			if i > 0 {
				must(r.T, r.parent.Set(fresh[i], fresh[i-1]))
			}
		}
		for _, e := range old {
			if !slices.ContainsFunc(fresh, func(f ecs.Entity) bool { return f.Slot() == e.Slot() }) {
				r.T.Fatalf("the slot of %v was not reused", e)
			}
			wantAbsent(r, e)
		}
		for i, e := range fresh {
			wantWhole(r, e, i)
		}
		wantEqual(r.T, "links", ecs.NewQuery(r.w, ecs.With[ecs.ChildOf]()).Count(), 19)
	}
	eachRoute(t, spawns|despawns, func(r *rig[alpha]) { reuse(r, r.despawn) })
	t.Run("reset", func(t *testing.T) {
		eachSize(t, func(r *rig[alpha]) { reuse(r, func(...ecs.Entity) { r.w.Reset() }) })
	})
}

func TestMadeUpHandleIsNeverAlive(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		es := numbered(r, 10)
		r.despawn(es[7:]...)
		r.cmds.Reserve()
		bits := []uint64{0, 1<<64 - 1, 1<<32 | 1<<31, 1<<32 | (1<<32 - 1)}
		for slot := range uint64(14) {
			bits = append(bits, slot, 1<<32|slot, 2<<32|slot, 3<<32|slot)
		}
		random := rand.New(rand.NewPCG(1, 2))
		for range 100 {
			bits = append(bits, random.Uint64())
		}
		for _, b := range bits {
			var e ecs.Entity
			must(r.T, e.UnmarshalText(fmt.Appendf(nil, "%dv%d", uint32(b), b>>32)))
			if !slices.Contains(es[:7], e) {
				wantAbsent(r, e)
			}
		}
		wantEqual(r.T, "entities", r.w.Len(), 7)
	})
}

func TestHandleSurvivesJSON(t *testing.T) {
	e := ecs.NewWorld().Spawn()
	text, err := json.Marshal(map[ecs.Entity]ecs.Entity{e: e})
	must(t, err)
	wantEqual(t, "JSON", string(text), `{"1v1":"1v1"}`)
	var back map[ecs.Entity]ecs.Entity
	must(t, json.Unmarshal(text, &back))
	wantEqual(t, "decoded", back[e], e)
}

func TestHandleOfAnotherWorldPanics(t *testing.T) {
	r, other := newRig[alpha](t, ecs.NewWorld()), newRig[alpha](t, ecs.NewWorld())
	e := numbered(r, 1)[0]
	numbered(other, 1)
	q, foreign := ecs.NewQuery(r.w), ecs.NewQuery(other.w)
	col, optional, defaulted, dynamic := ecs.Read[alpha](q), ecs.ReadOptional[flagged](q), ecs.ReadOr(q, flagged{}), r.dynamic().Read(q)
	foreignCol := ecs.Read[beta](foreign)
	chunk := slices.Collect(foreign.Chunks())[0]
	for name, f := range map[string]func(){
		"DespawnAll":        func() { r.w.DespawnAll(foreign) },
		"SetAll":            func() { r.value.SetAll(foreign, alpha{9}) },
		"RemoveAll":         func() { r.value.RemoveAll(foreign) },
		"Column":            func() { col.Of(chunk) },
		"Optional":          func() { optional.Of(chunk) },
		"Defaulted":         func() { defaulted.Of(chunk) },
		"DynamicColumn":     func() { dynamic.Bytes(chunk) },
		"Zip":               func() { ecs.Zip(col, foreignCol)(func(*alpha, *beta) bool { return true }) },
		"term":              func() { ecs.NewQuery(other.w, r.dynamic().With()) },
		"dynamic column":    func() { r.dynamic().Write(ecs.NewQuery(other.w)) },
		"SetLater":          func() { r.value.SetLater(other.cmds, e, alpha{}) },
		"RemoveLater":       func() { r.value.RemoveLater(other.cmds, e) },
		"SpawnLater":        func() { r.pair.SpawnLater(other.cmds, pair[alpha]{}) },
		"Relation.SetLater": func() { r.parent.SetLater(other.cmds, e, e) },
		"SendLater":         func() { ecs.EventsOf[alpha](r.w).SendLater(other.cmds, alpha{}) },
	} {
		t.Run(name, func(t *testing.T) { _ = wantPanic(t, f, "another world") })
	}
	wantWhole(r, e, 0)
	wantWhole(other, e, 0)
	wantEqual(t, "commands", other.cmds.Len(), 0)
}

func TestLateTypesLeaveMatchesUnchanged(t *testing.T) {
	eachRoute(t, spawns, func(r *rig[alpha]) {
		es := numbered(r, 4)
		with, without := ecs.NewQuery(r.w, ecs.With[alpha]()), ecs.NewQuery(r.w, ecs.Without[flagged]())
		exact := ecs.NewQuery(r.w, ecs.With[alpha](), ecs.With[beta](), ecs.Exactly())
		tagged := ecs.NewQuery(r.w, ecs.AnyOf(ecs.With[flagged]()))
		counts := func() [4]int { return [4]int{with.Count(), without.Count(), exact.Count(), tagged.Count()} }
		wantEqual(r.T, "counts", counts(), [4]int{4, 4, 4, 0})
		for i, k := range defineMany(r.T, r.w, 260) {
			k.Set(es[0], reflect.ValueOf(int64(i)))
			wantEqual(r.T, k.Name()+" added", counts(), [4]int{4, 4, 3, 0})
			wantList(r.T, k.Name(), entitiesOf(ecs.NewQuery(r.w, k.With())), es[0])
			k.Remove(es[0])
			wantEqual(r.T, k.Name()+" removed", counts(), [4]int{4, 4, 4, 0})
		}
	})
}

func TestTypesOfOneNameAreDistinctComponents(t *testing.T) {
	wantEqual(t, "names", reflect.TypeFor[oldrand.Zipf]().String(), reflect.TypeFor[rand.Zipf]().String())
	w := ecs.NewWorld()
	e, outer := w.Spawn(), ecs.ComponentOf[alpha](w)
	ecs.ComponentOf[oldrand.Zipf](w).Set(e, oldrand.Zipf{})
	outer.Set(e, alpha{1})
	type alpha struct{ N int64 }
	if ecs.ComponentOf[rand.Zipf](w).Has(e) || ecs.ComponentOf[alpha](w).Has(e) {
		t.Fatal("a type is taken for another of the same name")
	}
	ecs.ComponentOf[alpha](w).Set(e, alpha{2})
	wantEqual(t, "the outer alpha", outer.Get(e).N, 1)
}

func TestUnfitBundlePanics(t *testing.T) {
	w := ecs.NewWorld()
	_ = wantPanic(t, func() { ecs.BundleOf[struct{ A, B alpha }](w) }, "fields A and B", "ecs_test.alpha", "its own type")
	_ = wantPanic(t, func() { ecs.BundleOf[struct{ A *alpha }](w) }, "field A is a pointer", "by value")
	_ = wantPanic(t, func() { ecs.BundleOf[struct{ E ecs.Entity }](w) }, "field E", "use ComponentOf")
	_ = wantPanic(t, func() { ecs.BundleOf[[]alpha](w) }, "a bundle is a struct")
	_ = wantPanic(t, func() { ecs.BundleOf[struct{ ecs.ChildOf }](w) }, "is a relation", "RelationOf")
}
