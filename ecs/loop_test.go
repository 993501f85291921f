package ecs_test

import (
	"errors"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// eachLoop runs test with every kind of loop, over a root and its six children.
// A loop calls body at least once, and until it returns false.
func eachLoop(t *testing.T, test func(r *rig[alpha], es []ecs.Entity, loop func(body func() bool))) {
	for _, name := range []string{"Chunks", "Each", "Zip", "Sorted", "Sources", "TopDown", "Changes", "GetAll"} {
		t.Run(name, func(t *testing.T) {
			eachSize(t, func(r *rig[alpha]) {
				es := numbered(r, 7)
				for _, e := range es[1:] {
					must(r.T, r.parent.Set(e, es[0]))
				}
				q := ecs.NewQuery(r.w)
				a, b := ecs.Write[alpha](q), ecs.Read[beta](q)
				test(r, es, func(body func() bool) {
					one, two := func(ecs.Entity) bool { return body() }, func(ecs.Entity, *alpha) bool { return body() }
					switch name {
					case "Chunks":
						q.Chunks()(func(ecs.Chunk) bool { return body() })
					case "Each":
						ecs.Each(a)(two)
					case "Zip":
						ecs.Zip(a, b)(func(*alpha, *beta) bool { return body() })
					case "Sorted":
						ecs.Sorted(a, func(a *alpha) int64 { return -a.N })(two)
					case "Sources":
						r.parent.Sources(es[0])(one)
					case "TopDown":
						r.parent.TopDown()(func(_, _ ecs.Entity) bool { return body() })
					case "GetAll":
						ecs.ReadLookup[alpha](r.w).GetAll(es)(func(int, *alpha) bool { return body() })
					case "Changes":
						ecs.NewTracker[alpha](r.w).Changes()(func(ecs.Change[alpha]) bool { return body() })
					}
				})
			})
		})
	}
}

func turns(loop func(func() bool)) (n int) {
	loop(func() bool { n++; return true })
	return n
}

func TestLoopNeedsNoCleanUp(t *testing.T) {
	eachLoop(t, func(r *rig[alpha], es []ecs.Entity, loop func(func() bool)) {
		before, calls := turns(loop), 0
		for range 300 {
			loop(func() bool { calls++; return false })
		}
		wantEqual(r.T, "turns of loops that break", calls, 300)
		_ = wantPanic(r.T, func() { loop(func() bool { panic(errors.New("in the body")) }) }, "in the body")

		depth := 0
		var nest func() bool
		nest = func() bool {
			if depth++; depth < 100 {
				loop(nest)
			}
			return false
		}
		loop(nest)
		wantEqual(r.T, "depth", depth, 100)
		wantEqual(r.T, "turns", turns(loop), before)
		r.remove(es[3])
		r.set(es[3], alpha{30})
		wantWhole(r, es[3], 30)
	})
}

// structuralCalls lists every structural call, on the entities of eachLoop.
func structuralCalls(r *rig[alpha], es []ecs.Entity) map[string]func() {
	tag, q := ecs.ComponentOf[flagged](r.w), ecs.NewQuery(r.w, ecs.With[ecs.ChildOf]())
	col := ecs.Write[alpha](q)
	return map[string]func(){
		"Spawn":           func() { r.w.Spawn() },
		"Bundle.Spawn":    func() { r.pair.Spawn(pair[alpha]{}) },
		"SpawnN":          func() { r.pair.SpawnN(2, pair[alpha]{}) },
		"SpawnFunc":       func() { r.pair.SpawnFunc(2, func(int, ecs.Entity, *pair[alpha]) {}) },
		"Despawn":         func() { r.w.Despawn(es[1]) },
		"DespawnAll":      func() { r.w.DespawnAll(q) },
		"Reset":           r.w.Reset,
		"Compact":         r.w.Compact,
		"Set":             func() { tag.Set(es[1], flagged{}) },
		"Bundle.Set":      func() { ecs.BundleOf[pair[flagged]](r.w).Set(es[1], pair[flagged]{}) },
		"Dynamic.Set":     func() { ecs.DynamicOf(r.w, reflect.TypeFor[flagged]()).Set(es[1], reflect.ValueOf(flagged{})) },
		"SetAll":          func() { tag.SetAll(q, flagged{}) },
		"Remove":          func() { r.beta.Remove(es[1]) },
		"Bundle.Remove":   func() { r.pair.Remove(es[1]) },
		"RemoveAll":       func() { r.beta.RemoveAll(q) },
		"Relation.Set":    func() { must(r.T, r.parent.Set(es[1], es[2])) },
		"Relation.Remove": func() { r.parent.Remove(es[1]) },
		"Clone":           func() { r.w.Clone(es[1], 1) },
		"CloneTree":       func() { r.w.CloneTree(es[0], 1) },
		"Sort":            func() { ecs.Sort(col, func(a *alpha) int64 { return a.N }) },
		"Restore": func() {
			var now ecs.Snapshot
			must(r.T, errors.Join(r.w.Snapshot(&now), r.w.Restore(&now)))
		},
		"Load": func() { reload(r.T, r.w) },
		"Apply": func() {
			r.cmds.Despawn(es[1])
			must(r.T, r.cmds.Apply())
		},
	}
}

func structuralNames(t *testing.T) (names []string) {
	for name := range structuralCalls(newRig[alpha](t, ecs.NewWorld()), nil) {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func TestLoopThatGoesOnAfterAStructuralChangePanics(t *testing.T) {
	for _, name := range structuralNames(t) {
		t.Run(name, func(t *testing.T) {
			eachLoop(t, func(r *rig[alpha], es []ecs.Entity, loop func(func() bool)) {
				change, calls := structuralCalls(r, es)[name], 0
				_ = wantPanic(r.T, func() { loop(func() bool { calls++; change(); return true }) }, "inside a loop", "Commands")
				wantEqual(r.T, "turns", calls, 1)
			})
		})
	}
}

func TestAddingInsideALoopIsRefusedOnEveryRoute(t *testing.T) {
	eachRoute(t, sets, func(r *rig[flagged]) {
		ecs.BundleOf[pair[alpha]](r.w).SpawnN(5, pair[alpha]{})
		_ = wantPanic(r.T, func() {
			for e := range ecs.Each(ecs.Read[alpha](ecs.NewQuery(r.w))) {
				r.set(e, flagged{})
			}
		}, "Commands")
		wantEqual(r.T, "changed", ecs.NewQuery(r.w, ecs.With[flagged]()).Count(), 1)
	})
}

func TestLoopMayReplaceRecordOrChangeAndBreak(t *testing.T) {
	eachLoop(t, func(r *rig[alpha], es []ecs.Entity, loop func(func() bool)) {
		before, all := turns(loop), ecs.NewQuery(r.w)
		after := turns(func(body func() bool) {
			loop(func() bool {
				r.value.Set(es[1], alpha{10})
				r.pair.Set(es[2], pair[alpha]{alpha{20}, six})
				r.beta.SetAll(all, six)
				r.value.SetLater(r.cmds, r.cmds.Reserve(), alpha{})
				return body()
			})
		})
		wantEqual(r.T, "turns", after, before)
		wantWhole(r, es[1], 10)
		wantWhole(r, es[2], 20)
		loop(func() bool { return !r.w.Despawn(es[1]) })
		wantEqual(r.T, "entities", r.w.Len(), 6)
	})
}

func TestGoroutinesShareAQueryJustAfterANewTable(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		q := ecs.NewQuery(r.w)
		col := ecs.Read[alpha](q)
		for i, k := range defineMany(r.T, r.w, 70) {
			k.Set(r.spawn(alpha{1}), reflect.ValueOf(int64(0)))
			var readers sync.WaitGroup
			for range 4 {
				readers.Go(func() {
					sum, lookup := 0, ecs.ComponentOf[alpha](r.w)
					for e, a := range ecs.Each(col) {
						sum += int(a.N * lookup.Get(e).N)
					}
					if own := ecs.NewQuery(r.w, k.With(), ecs.Without[flagged]()); sum != i+1 || own.Count() != 1 {
						r.T.Errorf("sum %d of %d entities, and %d in the new table", sum, i+1, own.Count())
					}
				})
			}
			readers.Wait()
		}
	})
}
