package ecs_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type change = ecs.Change[alpha]

func drained[T any](tracker *ecs.Tracker[T]) []ecs.Change[T] {
	return slices.Collect(tracker.Changes())
}

func TestTrackerSeesEachRealWriteOnce(t *testing.T) {
	for name, write := range map[string]func(r *rig[alpha], e ecs.Entity, v alpha){
		"Get":    func(r *rig[alpha], e ecs.Entity, v alpha) { *r.value.Get(e) = v },
		"Lookup": func(r *rig[alpha], e ecs.Entity, v alpha) { *ecs.WriteLookup[alpha](r.w).Get(e) = v },
		"chunk": func(r *rig[alpha], e ecs.Entity, v alpha) {
			q := ecs.NewQuery(r.w)
			col := ecs.Write[alpha](q)
			for c := range q.Chunks() {
				if i := slices.Index(c.Entities(), e); i >= 0 {
					col.Of(c)[i] = v
				}
			}
		},
		"loop left early": func(r *rig[alpha], e ecs.Entity, v alpha) {
			for at, a := range ecs.Each(ecs.Write[alpha](ecs.NewQuery(r.w))) {
				if at == e {
					*a = v
					break
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) { eachSize(t, func(r *rig[alpha]) { wantWritesSeen(r, write) }) })
	}
	eachRoute(t, sets, func(r *rig[alpha]) { wantWritesSeen(r, r.route.set) })
}

func wantWritesSeen(r *rig[alpha], write func(*rig[alpha], ecs.Entity, alpha)) {
	es, tracker := numbered(r, 70), ecs.NewTracker[alpha](r.w)
	wantEqual(r.T, "what exists", len(drained(tracker)), len(es))
	for _, i := range []int64{0, 31, 32, 69} {
		write(r, es[i], alpha{-5})
		write(r, es[i], alpha{-1})
		wantList(r.T, "changes", drained(tracker), change{Entity: es[i], Kind: ecs.Changed, Old: alpha{i}, New: alpha{-1}})
		write(r, es[i], alpha{-1})
		wantList(r.T, "after the same value", drained(tracker))
	}
}

func TestTrackerSeesGainsAndLossesOnEveryRoute(t *testing.T) {
	eachRoute(t, spawns|sets|despawns, func(r *rig[alpha]) {
		es, tracker := numbered(r, 8), ecs.NewTracker[alpha](r.w)
		drained(tracker)
		r.despawn(es[5])
		r.remove(es[1])
		r.remove(es[2])
		r.set(es[2], alpha{2})
		r.despawn(r.spawn(alpha{50}))
		born := r.spawn(alpha{51})
		wantList(r.T, "changes", drained(tracker),
			change{Entity: es[1], Kind: ecs.Removed, Old: alpha{1}},
			change{Entity: es[5], Kind: ecs.Removed, Old: alpha{5}},
			change{Entity: born, Kind: ecs.Added, New: alpha{51}})
		ecs.Sort(ecs.Read[alpha](ecs.NewQuery(r.w)), func(a *alpha) int64 { return -a.N })
		ecs.ComponentOf[ecs.Disabled](r.w).Set(es[0], ecs.Disabled{})
		r.w.Compact()
		wantList(r.T, "after moves alone", drained(tracker))
	})
}

func TestTrackerKeepsAMirrorInStepThroughBreaks(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		random, tracker, tag := rand.New(rand.NewPCG(3, 4)), ecs.NewTracker[alpha](r.w), ecs.ComponentOf[flagged](r.w)
		es, mirror, all := numbered(r, 80), map[ecs.Entity]alpha{}, ecs.NewQuery(r.w)
		read := func(limit int) {
			for c := range tracker.Changes() {
				old, known := mirror[c.Entity]
				if known == (c.Kind == ecs.Added) || old != c.Old || c.Kind == ecs.Changed && c.Old == c.New {
					r.T.Fatalf("%v does not follow from %v, %t", c, old, known)
				}
				if mirror[c.Entity] = c.New; c.Kind == ecs.Removed {
					delete(mirror, c.Entity)
				}
				if limit--; limit == 0 {
					break
				}
			}
		}
		for step := range scaled(5000, 1000) {
			i, v := random.IntN(len(es)), alpha{random.Int64N(3)}
			switch random.IntN(12) {
			case 0, 1:
				r.despawn(es[i])
				es[i] = r.spawn(v)
			case 2:
				r.remove(es[i])
			case 3:
				tag.Set(es[i], flagged{})
			case 4:
				tag.RemoveAll(all)
			case 5:
				read(1 + random.IntN(3))
			default:
				r.set(es[i], v)
			}
			if step%50 == 0 {
				read(-1)
				actual := map[ecs.Entity]alpha{}
				for e, a := range ecs.Each(ecs.Read[alpha](ecs.NewQuery(r.w))) {
					actual[e] = *a
				}
				wantEqual(r.T, "the mirror is in step", maps.Equal(mirror, actual), true)
			}
		}
	})
}

func TestTrackerComparesBitsStringsAndIdentity(t *testing.T) {
	type mixed struct {
		F float64
		S string
		P *int
	}
	eachSize(t, func(r *rig[mixed]) {
		e, tracker := r.spawn(mixed{math.NaN(), "aa", new(int)}), ecs.NewTracker[mixed](r.w)
		drained(tracker)
		v := r.value.Get(e)
		for i, step := range []struct {
			write   func()
			changes int
		}{
			{func() { v.S, *v.P = strings.Repeat("a", 2), 1 }, 0},
			{func() { v.F = 0 }, 1},
			{func() { v.F = math.Copysign(0, -1) }, 1},
			{func() { v.S = "ab" }, 1},
			{func() { v.P = new(1) }, 1},
		} {
			step.write()
			wantEqual(r.T, fmt.Sprint("changes after write ", i), len(drained(tracker)), step.changes)
		}
	})
	wantEqual(t, "kinds", fmt.Sprint(ecs.Added, ecs.Changed, ecs.Removed, ecs.ChangeKind(0)), "Added Changed Removed ChangeKind(0)")
}

func TestNestedReadOfATrackerReportsEachChangeOnce(t *testing.T) {
	eachSize(t, func(r *rig[flagged]) {
		r.pair.SpawnN(10, pair[flagged]{})
		tracker, seen := ecs.NewTracker[flagged](r.w), 0
		for _, kind := range []ecs.ChangeKind{ecs.Added, ecs.Removed} {
			for c := range tracker.Changes() {
				wantEqual(r.T, "kind", c.Kind, kind)
				seen += 1 + len(drained(tracker))
			}
			r.w.Reset()
		}
		wantEqual(r.T, "changes", seen, 20)
	})
}
