package ecs_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// eachBuffer runs test with a user's buffer and with an observer's. apply has
// record fill the buffer, and applies it.
func eachBuffer[T any](t *testing.T, test func(r *rig[T], apply func(record func(*ecs.Commands)) error)) {
	for name, run := range map[string]func(*rig[T], func(*ecs.Commands)) error{"command": byCommand[T], "observer": byObserver[T]} {
		t.Run(name, func(t *testing.T) {
			eachSize(t, func(r *rig[T]) { test(r, func(record func(*ecs.Commands)) error { return run(r, record) }) })
		})
	}
}

func TestCommandsApplyInTheOrderRecorded(t *testing.T) {
	eachBuffer(t, func(r *rig[alpha], apply func(func(*ecs.Commands)) error) {
		es := numbered(r, 4)
		must(r.T, apply(func(c *ecs.Commands) {
			r.value.RemoveLater(c, es[0])
			r.value.SetLater(c, es[0], alpha{2})
			r.value.SetLater(c, es[0], alpha{3})

			r.pair.RemoveLater(c, es[1])
			r.pair.SetLater(c, es[1], pair[alpha]{alpha{2}, six})
			r.dynamic().SetLater(c, es[1], reflect.ValueOf(alpha{3}))

			r.value.SetLater(c, es[2], alpha{3})
			r.dynamic().RemoveLater(c, es[2])

			r.parent.SetLater(c, es[3], es[0])
			r.parent.RemoveLater(c, es[3])
			c.Despawn(es[2])
		}))
		wantWhole(r, es[0], 3)
		wantWhole(r, es[1], 3)
		wantEqual(r.T, "alive", r.w.Alive(es[2]), false)
		wantEqual(r.T, "parent", targetOf(r.parent, es[3]), ecs.Entity{})
	})
}

func TestCommandForADeadEntityIsSkippedAndCounted(t *testing.T) {
	eachRoute(t, despawns, func(r *rig[alpha]) {
		c, e, f := ecs.NewCommands(r.w), r.w.Spawn(), r.w.Spawn()
		r.value.SetLater(c, e, alpha{1})
		r.beta.SetLater(c, f, six)
		r.value.RemoveLater(c, e)
		r.value.RemoveLater(c, f) // f is alive, so this one is not skipped
		r.parent.SetLater(c, e, f)
		c.Despawn(e)
		r.despawn(e)
		heirs := []ecs.Entity{r.w.Spawn(), r.w.Spawn(), r.w.Spawn()}
		wantEqual(r.T, "waiting", c.Len(), 6)
		must(r.T, c.Apply())
		wantEqual(r.T, "f", r.w.Describe(f), f.String()+" {ecs_test.beta: {N:6 M:-6}}")
		for _, heir := range heirs {
			wantEqual(r.T, "a later entity", r.w.Describe(heir), heir.String()+" {}")
		}
		wantEqual(r.T, "skipped", c.Skipped(), 4)
		wantEqual(r.T, "waiting", c.Len(), 0)
	})
}

func TestCommandNeverLinksToADeadParent(t *testing.T) {
	eachBuffer(t, func(r *rig[alpha], apply func(func(*ecs.Commands)) error) {
		es := numbered(r, 3)
		must(r.T, apply(func(c *ecs.Commands) {
			r.parent.SetLater(c, es[2], es[0])
			c.Despawn(es[0])
			r.pair.SpawnLater(c, pair[alpha]{})
			r.parent.SetLater(c, es[1], es[0])
		}))
		wantWhole(r, es[1], 1)
		wantEqual(r.T, "the earlier child is alive", r.w.Alive(es[2]), false)
		wantEqual(r.T, "children", ecs.NewQuery(r.w, ecs.With[ecs.ChildOf]()).Count(), 0)
	})
}

func TestApplyGoesOnAfterAnErrorAndJoinsThem(t *testing.T) {
	eachBuffer(t, func(r *rig[alpha], apply func(func(*ecs.Commands)) error) {
		e, failure := r.spawn(alpha{}), errors.New("failure")
		err := apply(func(c *ecs.Commands) {
			r.parent.SetLater(c, e, e)
			c.Call(func(*ecs.World) error { return failure })
			r.value.SetLater(c, e, alpha{1})
			c.Call(func(w *ecs.World) error { w.Compact(); w.Clone(e, 2); return nil })
		})
		if !errors.Is(err, ecs.ErrCycle) || !errors.Is(err, failure) {
			r.T.Fatalf("got %v", err)
		}
		wantWhole(r, e, 1)
		wantEqual(r.T, "entities", r.w.Len(), 3)
	})
}

func TestPanicInApplyDiscardsTheRest(t *testing.T) {
	eachBuffer(t, func(r *rig[alpha], apply func(func(*ecs.Commands)) error) {
		e := r.spawn(alpha{})
		var reserved ecs.Entity
		_ = wantPanic(r.T, func() {
			_ = apply(func(c *ecs.Commands) {
				r.value.SetLater(c, e, alpha{1})
				c.Call(func(*ecs.World) error { return c.Apply() })
				reserved = c.Reserve()
				c.Despawn(e)
			})
		}, "same buffer")
		must(r.T, apply(func(c *ecs.Commands) { r.pair.SpawnLater(c, pair[alpha]{}) }))
		wantWhole(r, e, 1)
		wantEqual(r.T, "entities", r.w.Len(), 2)
		if err := wantPanic(r.T, func() { r.value.Set(reserved, alpha{}) }, "World.Alive"); !errors.Is(err, ecs.ErrDead) {
			r.T.Fatal(err)
		}
	})
}

func TestReservedHandleLivesOnlyAfterApply(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		dropped := r.cmds.Reserve()
		r.cmds.Discard()
		lost := r.cmds.Reserve()
		wantEqual(r.T, "a discarded handle's slot is reused", lost.Slot(), dropped.Slot())
		r.w.Reset()
		e := r.cmds.Reserve()
		r.pair.SetLater(r.cmds, e, pair[alpha]{alpha{1}, six})
		wantAbsent(r, e)
		_ = wantPanic(r.T, func() { r.value.Set(e, alpha{}) }, "only reserved", "SetLater")
		must(r.T, r.cmds.Apply())
		wantWhole(r, e, 1)
		wantAbsent(r, dropped)
		wantAbsent(r, lost)
		wantEqual(r.T, "skipped", r.cmds.Skipped(), 1)
		_ = wantPanic(r.T, func() { r.cmds.Call(nil) }, "nil function")
	})
}
