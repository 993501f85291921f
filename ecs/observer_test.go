package ecs_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func TestOnAddSeesTheWholeBundle(t *testing.T) {
	eachRoute(t, spawns, func(r *rig[alpha]) {
		numbered(r, 2)
		calls := map[ecs.Entity]int{}
		ecs.OnAdd(r.w, func(e ecs.Entity, a *alpha, _ *ecs.Commands) {
			calls[e]++
			wantEqual(r.T, "the value given", a, r.value.Get(e))
			wantWhole(r, e, 5)
		})
		for range 5 {
			wantEqual(r.T, "calls", calls[r.spawn(alpha{5})], 1)
		}
	})
}

func TestObserversFireOnGainAndLossAlone(t *testing.T) {
	eachRoute(t, sets, func(r *rig[alpha]) {
		e := numbered(r, 5)[2]
		var log []string
		watch := func(name string) func(ecs.Entity, *alpha, *ecs.Commands) {
			return func(got ecs.Entity, a *alpha, _ *ecs.Commands) {
				wantEqual(r.T, "entity", got, e)
				log = append(log, fmt.Sprint(name, a.N))
			}
		}
		cancel := ecs.OnAdd(r.w, watch("first "))
		ecs.OnAdd(r.w, watch("second "))
		ecs.OnRemove(r.w, watch("lost "))
		r.set(e, alpha{7})
		r.beta.Remove(e)
		r.remove(e)
		r.remove(e)
		r.set(e, alpha{8})
		r.pair.Set(e, pair[alpha]{alpha{9}, six})
		cancel()
		cancel()
		r.remove(e)
		r.set(e, alpha{10})
		wantList(r.T, "calls", log, "lost 7", "first 8", "second 8", "lost 9", "second 10")
	})
}

func TestBulkCallsTellOfEachEntityOnce(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		numbered(r, 2)
		var added, removed []ecs.Entity
		ecs.OnAdd(r.w, func(e ecs.Entity, _ *alpha, _ *ecs.Commands) { added = append(added, e) })
		ecs.OnRemove(r.w, func(e ecs.Entity, _ *alpha, _ *ecs.Commands) { removed = append(removed, e) })
		q := ecs.NewQuery(r.w, ecs.With[alpha]())
		r.pair.SpawnN(8, pair[alpha]{})
		r.w.Clone(added[0], 4)
		r.beta.Set(r.w.Spawn(), six)
		r.w.Spawn()
		r.value.SetAll(ecs.NewQuery(r.w), alpha{1})
		all := entitiesOf(q)
		r.value.RemoveAll(ecs.NewQuery(r.w))
		wantList(r.T, "removed", removed, all...)
		wantEqual(r.T, "entities", len(all), 16)
		bySlot := func(a, b ecs.Entity) int { return int(a.Slot()) - int(b.Slot()) }
		wantList(r.T, "added", slices.SortedFunc(slices.Values(added), bySlot), slices.SortedFunc(slices.Values(all[2:]), bySlot)...)
	})
}

func TestOnRemoveSeesEachDyingEntityOnceAndWhole(t *testing.T) {
	watch := func(r *rig[alpha], destroy func(...ecs.Entity)) {
		es, q := numbered(r, 7), ecs.NewQuery(r.w, ecs.With[alpha]())
		must(r.T, errors.Join(r.parent.Set(es[5], es[0]), r.parent.Set(es[6], es[5]), r.parent.Set(es[1], es[2])))
		calls := make([]int, len(es))
		ecs.OnRemove(r.w, func(e ecs.Entity, a *alpha, _ *ecs.Commands) {
			calls[a.N]++
			wantWhole(r, e, slices.Index(es, e))
			wantEqual(r.T, "times in a query", len(slices.DeleteFunc(entitiesOf(q), func(o ecs.Entity) bool { return o != e })), 1)
			if e == es[6] {
				wantEqual(r.T, "parent", targetOf(r.parent, e), es[5])
			}
			must(r.T, r.w.Check())
		})
		destroy(es[:5]...)
		wantList(r.T, "calls", calls, 1, 1, 1, 1, 1, 1, 1)
		wantEqual(r.T, "entities", r.w.Len(), 0)
	}
	eachRoute(t, despawns, func(r *rig[alpha]) { watch(r, r.despawn) })
	t.Run("reset", func(t *testing.T) {
		eachSize(t, func(r *rig[alpha]) { watch(r, func(...ecs.Entity) { r.w.Reset() }) })
	})
}

func TestOnRemoveFiresInAWorldWithoutRelations(t *testing.T) {
	w := ecs.NewWorld()
	b, calls := ecs.BundleOf[pair[alpha]](w), 0
	ecs.OnRemove(w, func(ecs.Entity, *alpha, *ecs.Commands) { calls++ })
	w.Despawn(b.Spawn(pair[alpha]{}))
	b.SpawnN(3, pair[alpha]{})
	w.DespawnAll(ecs.NewQuery(w))
	wantEqual(t, "calls", calls, 4)
}

func TestObserversOfARelationSeeItsTarget(t *testing.T) {
	eachRoute(t, despawns, func(r *rig[alpha]) {
		es, like := numbered(r, 3), ecs.RelationOf[likes](r.w)
		var seen []ecs.Entity
		note := func(e ecs.Entity, _ *likes, _ *ecs.Commands) { seen = append(seen, e, targetOf(like, e)) }
		ecs.OnAdd(r.w, note)
		ecs.OnRemove(r.w, note)
		must(r.T, errors.Join(like.Set(es[0], es[1]), like.Set(es[0], es[2])))
		r.despawn(es[2])
		wantList(r.T, "sources and targets", seen, es[0], es[1], es[0], es[2])
	})
}

func TestObserverChangesItsOwnEntityAfterwards(t *testing.T) {
	eachRoute(t, spawns|sets|despawns, func(r *rig[alpha]) {
		tag, died := ecs.ComponentOf[flagged](r.w), 0
		ecs.OnAdd(r.w, func(e ecs.Entity, _ *alpha, c *ecs.Commands) {
			tag.SetLater(c, e, flagged{})
			r.beta.Set(e, six)
			r.pair.Set(e, pair[alpha]{alpha{r.value.Get(e).N + 100}, six})
		})
		ecs.OnRemove(r.w, func(e ecs.Entity, _ *alpha, c *ecs.Commands) {
			tag.RemoveLater(c, e)
			c.Call(func(*ecs.World) error { died++; return nil })
		})
		e := r.spawn(alpha{1})
		wantEqual(r.T, "tagged by spawning", tag.Has(e), true)
		r.remove(e)
		wantEqual(r.T, "tagged after removing", tag.Has(e), false)
		r.set(e, alpha{2})
		wantEqual(r.T, "tagged by setting", tag.Has(e), true)
		wantWhole(r, e, 102)
		died = 0
		r.despawn(e)
		wantEqual(r.T, "commands applied by despawning", died, 1)
	})
}

func TestStructuralCallInAnObserverPanicsAtTheCall(t *testing.T) {
	for _, name := range structuralNames(t) {
		t.Run(name, func(t *testing.T) {
			r := newRig[alpha](t, ecs.NewWorld())
			es, calls := numbered(r, 3), 0
			ecs.OnAdd(r.w, func(ecs.Entity, *trigger, *ecs.Commands) {
				calls++
				before := r.w.Stats().String()
				_ = wantPanic(t, structuralCalls(r, es)[name], "while an observer is running: ")
				wantEqual(t, "the world", r.w.Stats().String(), before)
			})
			ecs.ComponentOf[trigger](r.w).Set(es[0], trigger{})
			wantEqual(t, "calls", calls, 1)
			must(t, r.w.Check())
		})
	}
}

func TestPanicInAnObserverLeavesTheWorldValidAndUnlocked(t *testing.T) {
	eachRoute(t, spawns|sets|despawns, func(r *rig[alpha]) {
		es := numbered(r, 5)
		must(r.T, r.parent.Set(es[1], es[0]))
		r.remove(es[4])
		fail := func(_ ecs.Entity, _ *alpha, c *ecs.Commands) {
			c.Despawn(es[3])
			c.Reserve()
			panic(errors.New("in the observer"))
		}
		cancelAdd, cancelRemove := ecs.OnAdd(r.w, fail), ecs.OnRemove(r.w, fail)
		for _, change := range []func(){
			func() { r.spawn(alpha{}) },
			func() { r.set(es[4], alpha{4}) },
			func() { r.remove(es[2]) },
			func() { r.despawn(es[0]) },
		} {
			_ = wantPanic(r.T, change, "in the observer")
			must(r.T, r.w.Check())
		}
		cancelAdd()
		cancelRemove()
		wantWhole(r, r.spawn(alpha{9}), 9)
		for i, e := range es { // the addition is complete, and no removal has begun
			wantWhole(r, e, i)
		}
		wantEqual(r.T, "parent", targetOf(r.parent, es[1]), es[0])
	})
}

func TestObserverThatTriggersItselfStopsAtTheStatedDepth(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		calls, wanted := 0, 0
		ecs.OnAdd(r.w, func(e ecs.Entity, _ *alpha, c *ecs.Commands) {
			if calls++; calls != wanted {
				r.value.RemoveLater(c, e)
				r.value.SetLater(c, e, alpha{})
			}
		})
		for _, change := range []func(){
			func() { r.spawn(alpha{}) },
			func() { r.pair.SpawnN(1, pair[alpha]{}) },
			func() { r.pair.SpawnLater(r.cmds, pair[alpha]{}); panic(r.cmds.Apply()) },
		} {
			calls = 0
			err := wantPanic(r.T, change, fmt.Sprint(ecs.MaxObserverDepth, " rounds"), "RemoveLater[ecs_test.alpha]")
			wantEqual(r.T, "is ErrUnsettled", errors.Is(err, ecs.ErrUnsettled), true)
			wantEqual(r.T, "calls", calls, ecs.MaxObserverDepth+1)
		}
		calls, wanted = 0, ecs.MaxObserverDepth+1
		r.spawn(alpha{})
		wantEqual(r.T, "calls of one that stops just in time", calls, wanted)
		_ = wantPanic(r.T, func() { ecs.OnAdd[alpha](r.w, nil) }, "is nil")
	})
}

func TestObserversOfSeveralTypesKeepTheirOrderWhileOthersComeAndGo(t *testing.T) {
	r := newRig[alpha](t, ecs.NewWorld())
	var calls []int
	var cancels []func()
	for i := range 9 {
		if i%3 == 1 {
			cancels = append(cancels, ecs.OnAdd(r.w, func(ecs.Entity, *alpha, *ecs.Commands) { calls = append(calls, i) }))
		} else {
			cancels = append(cancels, ecs.OnAdd(r.w, func(ecs.Entity, *beta, *ecs.Commands) { calls = append(calls, i) }))
		}
	}
	for _, i := range []int{0, 0, 2, 4, 5} {
		cancels[i]()
	}
	e := r.pair.Spawn(pair[alpha]{})
	wantList(t, "calls", calls, 1, 3, 6, 7, 8)

	child := r.pair.Spawn(pair[alpha]{})
	must(t, r.parent.Set(child, e))
	var once func()
	once = ecs.OnAdd(r.w, func(ecs.Entity, *alpha, *ecs.Commands) {
		once()
		cancels[3]()
		ecs.OnAdd(r.w, func(ecs.Entity, *alpha, *ecs.Commands) { calls = append(calls, 9) })
	})
	calls = nil
	r.w.CloneTree(e, 1)
	wantList(t, "calls for two tables, with one observer gone and one come between them", calls, 1, 3, 6, 7, 8, 1, 6, 7, 8)
}
