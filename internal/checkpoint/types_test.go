package checkpoint_test

import (
	"errors"
	"io"
	"reflect"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	statsV1 struct {
		Level int16
		Speed float32
	}
	statsV2 struct {
		Added string
		Speed float64
		Level int64
	}
	statsMoved statsV1
	statsV0    struct{ Level int8 }
	leaky      struct{ Inner struct{ OnHit func() } }
	// brittle can be read back only as often as its budget allows.
	brittle struct{ budget byte }
)

func (statsV0) StableName() string    { return "stats" }
func (statsV1) StableName() string    { return "stats" }
func (statsV2) StableName() string    { return "stats" }
func (statsMoved) StableName() string { return "stats" }

var errSpent = errors.New("spent")

func (b brittle) MarshalBinary() ([]byte, error) { return []byte{b.budget}, nil }

func (b *brittle) UnmarshalBinary(data []byte) error {
	if b.budget = data[0] - 1; b.budget == 0 {
		return errSpent
	}
	return nil
}

func worldWith[T any](value T) (*ecs.World, ecs.Entity) {
	w := ecs.NewWorld()
	e := w.Spawn()
	ecs.ComponentOf[T](w).Set(e, value)
	return w, e
}

func TestTypesEvolve(t *testing.T) {
	eachFormat(t, func(t *testing.T, via route) {
		old, e := worldWith(statsV1{300, 1.5})
		*ecs.WriteResource[statsV1](old) = statsV1{-2, 0}
		into := via(t, old)

		w := ecs.NewWorld()
		stats, resource := ecs.ComponentOf[statsV2](w), ecs.ReadResource[statsV2](w)
		if must(t, into(w)); *stats.Get(e) != (statsV2{"", 1.5, 300}) || resource.Level != -2 {
			t.Errorf("got %+v and %+v", stats.Get(e), resource)
		}

		narrow, _ := worldWith(statsV0{5})
		ecs.ReadResource[statsV0](narrow)
		before := narrow.Hash()
		if wantError(t, into(narrow), ecs.ErrDataLoss, "stats.Level"); narrow.Hash() != before {
			t.Error("a refused load changed the world")
		}
		if must(t, into(narrow, ecs.AllowDataLoss())); ecs.ComponentOf[statsV0](narrow).Get(e).Level != 127 {
			t.Error("the number was not clamped")
		}
	})
}

func TestDiffAcrossGoTypes(t *testing.T) {
	a, e := worldWith(statsV1{1, 2})
	moved, _ := worldWith(statsMoved{1, 2})
	wantSame(t, a, moved)
	ecs.ComponentOf[statsMoved](moved).Get(e).Level = 3
	wantDiff(t, a, moved, `entity 1v1 stats: checkpoint_test.statsV1 {"Level": 1, "Speed": 2} != checkpoint_test.statsMoved {"Level": 3, "Speed": 2} (another type)`)
	b, _ := worldWith(statsV2{})
	a.Reset()
	b.Reset()
	wantDiff(t, a, b, "stats: checkpoint_test.statsV1 != checkpoint_test.statsV2 (another type)")
}

func TestUnknownThingsAreDroppedOnlyWithConsent(t *testing.T) {
	eachFormat(t, func(t *testing.T, via route) {
		from := startedSim(t, 4032, 20)
		into, w := via(t, from.World), newWorld(3)
		pos := ecs.ComponentOf[Position](w)
		wantError(t, into(w), ecs.ErrDataLoss, "has not met the")
		must(t, into(w, ecs.AllowDataLoss()))
		must(t, w.Check())
		for e, p := range ecs.Each(ecs.Read[Position](ecs.NewQuery(from.World))) {
			if *pos.Get(e) != *p {
				t.Errorf("%v is at %v, want %v", e, pos.Get(e), p)
			}
		}
		if w.Len() != from.Len() {
			t.Errorf("%d entities of %d", w.Len(), from.Len())
		}
		bare := ecs.NewWorld()
		ecs.WriteResource[Position](bare).X = 1
		wantError(t, via(t, bare)(w), ecs.ErrDataLoss, `resource "sim.Position": use ReadResource`)
	})
}

func inboxWorld[T any](t *testing.T, limit int) (*ecs.World, *ecs.Inbox[T]) {
	w := ecs.NewWorld()
	steps := scheduler.New(w)
	t.Cleanup(steps.Close)
	var inbox *ecs.Inbox[T]
	steps.Add("listen", func(sys *scheduler.System) scheduler.Job {
		inbox = ecs.NewInbox[T](sys, limit)
		return scheduler.Serial(func() error { return nil })
	})
	return w, inbox
}

func TestEventsNeedTheirInbox(t *testing.T) {
	from, _ := inboxWorld[int](t, 3)
	for i := range 4 {
		ecs.EventsOf[int](from).Send(i)
	}
	eachRoute(t, func(t *testing.T, via route) {
		small, _ := inboxWorld[int](t, 1)
		wantError(t, via(t, from)(ecs.NewWorld()), ecs.ErrDataLoss, `int inbox 1 of system "listen", which this world lacks`)
		wantError(t, via(t, from)(small), ecs.ErrDataLoss, "3 events and now has a limit of 1")
	})
	eachFormat(t, func(t *testing.T, via route) {
		small, inbox := inboxWorld[int](t, 1)
		must(t, via(t, from)(small, ecs.AllowDataLoss()))
		if inbox.Len() != 1 || inbox.Dropped() != 3 {
			t.Errorf("%d waiting, %d dropped", inbox.Len(), inbox.Dropped())
		}
		for event := range inbox.Read() {
			if event != 3 {
				t.Errorf("kept event %d, not the newest", event)
			}
		}
	})
}

func TestRelationAndComponentDoNotMix(t *testing.T) {
	asTag, e := worldWith(Likes{})
	asRelation := ecs.NewWorld()
	must(t, ecs.RelationOf[Likes](asRelation).Set(asRelation.Spawn(), e))
	toTag, toRelation := viaBinary(t, asRelation), viaBinary(t, asTag)
	wantError(t, toTag(asTag), ecs.ErrDataLoss, "is a relation in only one")
	wantError(t, toRelation(asRelation), ecs.ErrDataLoss, "is a relation in only one")
	wantError(t, viaSnapshot(t, asTag)(asRelation), ecs.ErrDataLoss, "is a relation in only one")
	must(t, toTag(asTag, ecs.AllowDataLoss()))
	must(t, toRelation(asRelation, ecs.AllowDataLoss()))
	must(t, asRelation.Check())
	if len(asTag.Components(e)) != 1 || len(asRelation.Components(e)) != 0 {
		t.Error("want the tag without its link, and no relation without a target")
	}
}

func TestRunTimeComponentsGoByTheirNames(t *testing.T) {
	define := func(w *ecs.World, name string, layout reflect.Type) ecs.Dynamic {
		d, err := ecs.Define(w, name, layout)
		must(t, err)
		return d
	}
	from, number := ecs.NewWorld(), reflect.TypeFor[int32]()
	e := from.Spawn()
	define(from, "mana", number).Set(e, reflect.ValueOf(int32(1)))
	define(from, "gold", number).Set(e, reflect.ValueOf(int32(2)))
	eachRoute(t, func(t *testing.T, via route) {
		w := ecs.NewWorld()
		gold, mana := define(w, "gold", number), define(w, "mana", number)
		if must(t, via(t, from)(w)); mana.Get(e).Int() != 1 || gold.Get(e).Int() != 2 {
			t.Errorf("mana %v, gold %v", mana.Get(e), gold.Get(e))
		}
	})
	other := ecs.NewWorld()
	define(other, "gold", reflect.TypeFor[string]())
	wantError(t, viaSnapshot(t, from)(other), ecs.ErrDataLoss, `"gold"`)
}

func TestUnsavableStateIsNamed(t *testing.T) {
	component, _ := worldWith(leaky{})
	resource := ecs.NewWorld()
	ecs.WriteResource[leaky](resource).Inner.OnHit = func() {}
	event, _ := inboxWorld[leaky](t, 1)
	ecs.EventsOf[leaky](event).Send(leaky{})
	for _, w := range []*ecs.World{component, resource, event} {
		_, first := ecs.Diff(w, ecs.NewWorld(), 1)
		_, second := ecs.Diff(ecs.NewWorld(), w, 1)
		for _, err := range []error{w.Save(io.Discard), w.ExportJSON(io.Discard), w.Snapshot(new(ecs.Snapshot)), first, second} {
			wantError(t, err, ecs.ErrUnsavable, "leaky.Inner.OnHit cannot be saved: func() is a func. To leave it out, tag")
		}
		wantPanic(t, "leaky.Inner.OnHit", func() { w.Hash() })
	}
	eachRoute(t, func(t *testing.T, via route) {
		wantError(t, via(t, ecs.NewWorld())(resource), ecs.ErrUnsavable, "resource checkpoint_test.leaky.Inner.OnHit")
	})
}

func TestTwoTypesWithOneName(t *testing.T) {
	w, e := worldWith(statsV1{})
	ecs.ComponentOf[statsV2](w).Set(e, statsV2{})
	wantError(t, w.Save(io.Discard), ecs.ErrUnsavable, `are both named "stats"`)
	w = ecs.NewWorld()
	ecs.WriteResource[statsV1](w).Level, ecs.WriteResource[statsV2](w).Level = 1, 1
	wantError(t, w.Save(io.Discard), ecs.ErrUnsavable, `are both named "stats"`)
}

func TestMarshalerThatFailsChangesNothing(t *testing.T) {
	w, _ := worldWith(brittle{2})
	var snapshot ecs.Snapshot
	must(t, w.Snapshot(&snapshot))
	w.Spawn()
	before := w.Hash()
	if wantError(t, w.Restore(&snapshot), errSpent, "UnmarshalBinary"); w.Hash() != before {
		t.Error("a failed restore changed the world")
	}
	w, _ = worldWith(brittle{1})
	wantError(t, viaBinary(t, w)(w), errSpent, "UnmarshalBinary")
	wantError(t, w.Snapshot(&snapshot), errSpent, "UnmarshalBinary")
	wantPanic(t, "empty Snapshot", func() { _ = w.Restore(&snapshot) })
}

func TestMisusePanics(t *testing.T) {
	w := ecs.NewWorld()
	load, restore := viaBinary(t, w), viaSnapshot(t, w)
	wantPanic(t, "limit of 0", func() { _, _ = ecs.Diff(w, w, 0) })
	steps := scheduler.New(w)
	defer steps.Close()
	steps.Add("meddle", func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error {
			wantPanic(t, "Save during a step", func() { _ = w.Save(io.Discard) })
			wantPanic(t, "Snapshot during a step", func() { _ = w.Snapshot(new(ecs.Snapshot)) })
			wantPanic(t, "Load during a step", func() { _ = load(w) })
			return nil
		})
	})
	must(t, steps.Step())
	ecs.OnAdd(w, func(_ ecs.Entity, _ *Position, cmds *ecs.Commands) {
		wantPanic(t, "Restore while", func() { _ = restore(w) })
		cmds.Call(func(w *ecs.World) error {
			wantPanic(t, "command of an observer", func() { _ = restore(w) })
			return nil
		})
	})
	if ecs.BundleOf[mover](w).Spawn(mover{}); w.Len() != 1 {
		t.Error("a refused restore changed the world")
	}
}
