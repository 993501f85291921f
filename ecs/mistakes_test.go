package ecs_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestBeginnersMistakeGetsAMessageThatSaysWhatToDo(t *testing.T) {
	inSystem := func(r *rig[alpha], job func(*scheduler.System)) {
		s := scheduler.New(r.w)
		defer s.Close()
		s.Add("spread", func(sys *scheduler.System) scheduler.Job {
			return scheduler.Serial(func() error { job(sys); return nil })
		})
		panic(s.Step())
	}
	for _, m := range []struct {
		name, cause, remedy string
		make                func(r *rig[alpha], e ecs.Entity)
	}{
		{"a pointer type as a component", "*ecs_test.alpha is a pointer type", "use ecs_test.alpha", func(r *rig[alpha], _ ecs.Entity) {
			ecs.ComponentOf[*alpha](r.w)
		}},
		{"a pointer type as a resource", "WriteResource[*ecs_test.alpha]", "use ecs_test.alpha", func(r *rig[alpha], _ ecs.Entity) {
			ecs.WriteResource[*alpha](r.w)
		}},
		{"a component as a bundle", "field N is a bare int64", "use ComponentOf", func(r *rig[alpha], _ ecs.Entity) {
			ecs.BundleOf[alpha](r.w)
		}},
		{"a spawn inside a loop", "changed inside a loop", "record the change in a Commands", func(r *rig[alpha], _ ecs.Entity) {
			for range ecs.NewQuery(r.w).Chunks() {
				r.w.Spawn()
			}
		}},
		{"a chunk kept past a move", "after a structural change", "take chunks afresh", func(r *rig[alpha], e ecs.Entity) {
			q := ecs.NewQuery(r.w)
			col := ecs.Read[alpha](q)
			kept := slices.Collect(q.Chunks())
			r.beta.Remove(e)
			col.Of(kept[0])
		}},
		{"a column declared inside the loop", "Read[ecs_test.alpha] on a query that has already run", "right after NewQuery", func(r *rig[alpha], _ ecs.Entity) {
			q := ecs.NewQuery(r.w)
			for c := range q.Chunks() {
				ecs.Read[alpha](q).Of(c)
			}
		}},
		{"a column of another query", "another query", "the query that made the column", func(r *rig[alpha], _ ecs.Entity) {
			col := ecs.Read[alpha](ecs.NewQuery(r.w))
			for c := range ecs.NewQuery(r.w).Chunks() {
				col.Of(c)
			}
		}},
		{"a handle from another world", "Set[ecs_test.alpha] on entity 1v1", "the world that made it", func(_ *rig[alpha], e ecs.Entity) {
			ecs.ComponentOf[alpha](ecs.NewWorld()).Set(e, alpha{})
		}},
		{"a despawned entity", "not alive", "World.Alive", func(r *rig[alpha], e ecs.Entity) {
			r.w.Despawn(e)
			r.value.Set(e, alpha{})
		}},
		{"a forgotten Apply", "only reserved", "Apply first", func(r *rig[alpha], _ ecs.Entity) {
			r.value.Set(r.cmds.Reserve(), alpha{})
		}},
		{"adding a component in a system", `Set[ecs_test.flagged] on entity 1v1 while system "spread"`, "SetLater", func(r *rig[alpha], e ecs.Entity) {
			inSystem(r, func(*scheduler.System) { ecs.ComponentOf[flagged](r.w).Set(e, flagged{}) })
		}},
		{"a query made inside the job", `NewQuery on system "spread"`, "before returning the job", func(r *rig[alpha], _ ecs.Entity) {
			inSystem(r, func(sys *scheduler.System) { ecs.NewQuery(sys) })
		}},
		{"a toggled tag as a bundle", "embeds Toggled", "use ComponentOf", func(r *rig[alpha], _ ecs.Entity) {
			ecs.BundleOf[struct{ ecs.Toggled }](r.w)
		}},
		{"Toggled itself as a component", "Toggled cannot be a component", "embed it", func(r *rig[alpha], _ ecs.Entity) {
			ecs.NewQuery(r.w, ecs.With[ecs.Toggled]())
		}},
		{"a column of targets", "is not a component", "Relation.Target", func(r *rig[alpha], _ ecs.Entity) {
			ecs.Read[ecs.Target[ecs.ChildOf]](ecs.NewQuery(r.w))
		}},
		{"a relation as a component", "is a relation", "use RelationOf", func(r *rig[alpha], _ ecs.Entity) {
			ecs.ComponentOf[ecs.ChildOf](r.w)
		}},
	} {
		t.Run(m.name, func(t *testing.T) {
			r := newRig[alpha](t, ecs.NewWorld())
			e := r.spawn(alpha{})
			_ = wantPanic(t, func() { m.make(r, e) }, m.cause, m.remedy)
			wantWhole(r, r.spawn(alpha{1}), 1)
			must(t, r.w.Check())
		})
	}
}

// No check can catch this mistake, so the least it must be is memory-safe.
func TestCollectorSurvivesASliceKeptPastAMove(t *testing.T) {
	eachSize(t, func(r *rig[boxed]) {
		r.pair.SpawnN(3, pair[boxed]{Value: boxed{new(cargo)}})
		q := ecs.NewQuery(r.w)
		col := ecs.Write[boxed](q)
		kept := col.Of(slices.Collect(q.Chunks())[0])
		r.w.Reset()
		r.w.Compact()
		runtime.GC()
		wantList(r.T, "the stale rows", kept, boxed{}, boxed{}, boxed{})
		var h hold
		kept[2].P = h.load()
		h.wantKept(r.T, 1)
		runtime.KeepAlive(kept)
	})
}
