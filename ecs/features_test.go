package ecs_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func TestSpawnFuncHandsOutZeroValuesAndKeepsThoseBeforeAPanic(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		var es []ecs.Entity
		_ = wantPanic(r.T, func() {
			r.pair.SpawnFunc(10, func(i int, e ecs.Entity, p *pair[alpha]) {
				wantEqual(r.T, "the value handed out", *p, pair[alpha]{})
				if es, *p = append(es, e), (pair[alpha]{alpha{int64(i)}, six}); i == 7 {
					r.w.Spawn()
				}
			})
		}, "while SpawnFunc is running")
		for i, e := range es[:7] {
			wantWhole(r, e, i)
		}
		wantAbsent(r, es[7])
		wantEqual(r.T, "the next slot", r.w.Spawn().Slot(), es[7].Slot())
	})
}

func TestInboxKeepsTheNewestEventsInOrder(t *testing.T) {
	w := ecs.NewWorld()
	events, cmds := ecs.EventsOf[int](w), ecs.NewCommands(w)
	events.Send(-1)
	small, large := ecs.NewInbox[int](w, 3), ecs.NewInbox[int](w, 100)
	events.SendLater(cmds, 4)
	for i := range 4 {
		events.Send(i)
	}
	must(t, cmds.Apply())
	wantList(t, "the small inbox", slices.Collect(small.Read()), 2, 3, 4)
	wantEqual(t, "dropped", small.Dropped(), 2)
	for range large.Read() {
		break
	}
	wantEqual(t, "waiting after a break", large.Len(), 4)
	for n := range large.Read() {
		events.Send(10 * n)
	}
	wantList(t, "sent during the loop", slices.Collect(large.Read()), 10, 20, 30, 40)
	_ = wantPanic(t, func() { ecs.NewInbox[int](w, 0) }, "at least one")
}

func TestResourceHasOneAddressInEachWorld(t *testing.T) {
	w := ecs.NewWorld()
	p := ecs.WriteResource[alpha](w)
	p.N = 1
	w.Reset()
	w.Compact()
	reload(t, w)
	wantEqual(t, "address", ecs.ReadResource[alpha](w), p)
	wantEqual(t, "value", p.N, 1)
	wantEqual(t, "in another world", ecs.ReadResource[alpha](ecs.NewWorld()).N, 0)
}

func TestDefinedComponentsMayShareALayout(t *testing.T) {
	w, layout := ecs.NewWorld(), reflect.TypeFor[int64]()
	kinds, e := defineMany(t, w, 2), w.Spawn()
	ecs.ComponentOf[int64](w).Set(e, 1)
	kinds[1].Set(e, reflect.ValueOf(int64(2)))
	kinds[0].Set(e, kinds[1].Get(e)) // from a row that moves meanwhile
	kinds[1].Get(e).SetInt(3)
	wantEqual(t, "entity", w.Describe(e), "1v1 {c0: 2, c1: 3, int64: 1}")
	wantList(t, "components", w.Components(e), kinds[0], kinds[1], ecs.DynamicOf(w, layout))
	wantList(t, "defined again", defineMany(t, w, 2), kinds...)
	if named, ok := ecs.Named(w, "c1"); !ok || named != kinds[1] {
		t.Fatal("c1 is not found by name")
	}
	if _, ok := ecs.Named(w, "c2"); ok {
		t.Fatal("c2 is found by name")
	}
	for name, layout := range map[string]reflect.Type{
		"": layout, "int64": layout, "ecs.ChildOf": layout, "c0": reflect.TypeFor[int32](), "nil": nil, "link": reflect.TypeFor[ecs.ChildOf](),
	} {
		if _, err := ecs.Define(w, name, layout); !errors.Is(err, ecs.ErrDefinition) {
			t.Errorf("Define %q: got %v", name, err)
		}
	}
	_ = wantPanic(t, func() { kinds[0].Set(e, reflect.ValueOf("text")) }, "Set[c0]", "type string", "pass a int64")
	_ = wantPanic(t, func() { kinds[0].Set(e, reflect.Value{}) }, "zero reflect.Value")
	_ = wantPanic(t, func() { ecs.DynamicOf(w, reflect.TypeFor[boxed]()).Bytes(e) }, "holds pointers")
}

type renamed struct{}

func (renamed) StableName() string { return "old.Name" }

func TestStableNameIsNotInherited(t *testing.T) {
	type (
		byValue   struct{ renamed }
		byPointer struct{ *renamed }
	)
	name := func(t reflect.Type) string { return ecs.DynamicOf(ecs.NewWorld(), t).Name() }
	const path = "github.com/colonnade-ecs/colonnade/ecs_test."
	wantEqual(t, "declared", name(reflect.TypeFor[renamed]()), "old.Name")
	wantEqual(t, "embedded", name(reflect.TypeFor[byValue]()), path+"byValue")
	wantEqual(t, "embedded by pointer", name(reflect.TypeFor[byPointer]()), path+"byPointer")
}

func TestStatsCountWhatTheWorldHolds(t *testing.T) {
	r := newRig[alpha](t, worldOf(4))
	r.pair.SpawnN(7, pair[alpha]{alpha{1}, six})
	es := entitiesOf(ecs.NewQuery(r.w))
	must(t, r.parent.Set(es[1], es[0]))
	odd, err := ecs.Define(r.w, "two\nlines", reflect.TypeFor[flagged]())
	must(t, err)
	odd.Set(es[1], reflect.ValueOf(flagged{}))
	wantEqual(t, "entity", r.w.Describe(es[1]), `2v1 {ecs.ChildOf: 1v1, ecs_test.alpha: {N:1}, ecs_test.beta: {N:6 M:-6}, "two\nlines"}`)

	stats := r.w.Stats()
	first := stats.Tables[0]
	wantList(t, "census", []int{stats.Entities, len(stats.Tables), len(stats.Components), first.Rows, first.Blocks}, 7, 3, 4, 6, 2)
	wantEqual(t, "the first table", first.Memory, ecs.Memory{Used: 6 * 24, Reserved: 8 * 24})
	wantEqual(t, "bytes used", stats.Memory.Used, 7*(8+24)+16)
	wantEqual(t, "alpha", stats.Components[1], ecs.ComponentStats{Name: r.dynamic().Name(), Size: 8, Tables: 3, Rows: 7, Memory: ecs.Memory{Used: 56, Reserved: 80}})
	text := strings.Join(strings.Fields(stats.String()), " ")
	for _, line := range []string{"7 entities in 3 tables", "6 2 144 192 {ecs_test.alpha, ecs_test.beta}", "7 3 8 56 80 ecs_test.alpha"} {
		if !strings.Contains(text, line) {
			t.Errorf("no %q in\n%v", line, stats)
		}
	}
}

func TestCheckNoticesAWriteToTheEntitiesOfAChunk(t *testing.T) {
	w := ecs.NewWorld()
	w.Spawn()
	w.Spawn()
	for c := range ecs.NewQuery(w).Chunks() {
		slices.Reverse(c.Entities())
	}
	if err := w.Check(); err == nil || !strings.Contains(err.Error(), "record disagrees") {
		t.Fatalf("got %v", err)
	}
}

func TestHashIgnoresTheOrderInWhichResourcesWereMet(t *testing.T) {
	a, b := ecs.NewWorld(), ecs.NewWorld()
	ecs.ReadResource[beta](b)
	for _, w := range []*ecs.World{a, b} {
		*ecs.WriteResource[alpha](w), *ecs.WriteResource[beta](w) = alpha{1}, six
		reload(t, w)
	}
	wantEqual(t, "hash", a.Hash(), b.Hash())
}

func TestGetAllAgreesWithGetAcrossBatches(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		es, next := append(numbered(r, 1000), ecs.Entity{}), 0
		r.despawn(es[1])
		r.remove(es[700])
		for i, a := range ecs.ReadLookup[alpha](r.w).GetAll(es) {
			wantEqual(r.T, "index", i, next)
			wantEqual(r.T, "value", a, r.value.Get(es[i]))
			next++
		}
		wantEqual(r.T, "entities visited", next, len(es))
	})
}

func TestSpawnFuncAppliesObserversCommandsOnlyIfItEnds(t *testing.T) {
	w := ecs.NewWorld()
	betas, bundle := ecs.ComponentOf[beta](w), ecs.BundleOf[struct{ A alpha }](w)
	marked, seen := ecs.NewQuery(w, ecs.With[beta]()), 0
	ecs.OnAdd(w, func(e ecs.Entity, _ *alpha, cmds *ecs.Commands) {
		seen++
		betas.SetLater(cmds, e, six)
	})
	fill := func(i int, _ ecs.Entity, _ *struct{ A alpha }) {
		wantEqual(t, "observed so far", seen, i)
		wantEqual(t, "marked so far", marked.Count(), 0)
		if i == 3 {
			w.Spawn()
		}
	}
	_ = wantPanic(t, func() { bundle.SpawnFunc(5, fill) }, "while SpawnFunc is running")
	seen = 0
	bundle.SpawnFunc(2, fill)
	wantEqual(t, "entities", w.Len(), 5)
	wantEqual(t, "marked", marked.Count(), 2)
}
