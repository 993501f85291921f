package modeltest

import (
	"errors"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// panicOf returns the error with which f panics, or nil.
func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

// The race detector is the main judge here.
func TestGoroutinesMayReplaceValuesThroughAnyHandle(t *testing.T) {
	w := ecs.NewWorld()
	movers, byID := ecs.BundleOf[mover](w), byID[position](w)
	plain, tagged := movers.Spawn(mover{}), movers.Spawn(mover{})
	ecs.ComponentOf[tag](w).Set(tagged, tag{})
	ecs.OnAdd(w, func(entity, *position, *ecs.Commands) { t.Error("replacing a value fired OnAdd") })
	var group sync.WaitGroup
	for _, e := range []entity{plain, tagged} {
		group.Go(func() {
			for i := range 1000 {
				movers.Set(e, mover{padded: padded{B: int32(i)}})
				byID.Set(e, reflect.ValueOf(position{X: float64(e.Slot())}))
			}
		})
	}
	group.Wait()
	for _, e := range []entity{plain, tagged} {
		if b, x := ecs.ComponentOf[padded](w).Get(e).B, ecs.ComponentOf[position](w).Get(e).X; b != 999 || x != float64(e.Slot()) {
			t.Errorf("got %s", w.Describe(e))
		}
	}
	must(panicOf(w.Compact)) // the world was not left locked
}

func TestCommandsRecordedAfterDiscardInApplyAreApplied(t *testing.T) {
	w := ecs.NewWorld()
	cmds := ecs.NewCommands(w)
	var dropped, made entity
	cmds.Call(func(*ecs.World) error {
		if cmds.Len() != 1 {
			t.Errorf("Len() = %d with one command waiting", cmds.Len())
		}
		cmds.Discard()
		made = cmds.Reserve()
		return nil
	})
	dropped = cmds.Reserve()
	if err := cmds.Apply(); err != nil || w.Alive(dropped) || !w.Alive(made) {
		t.Errorf("error %v, discarded entity alive %t, later entity alive %t", err, w.Alive(dropped), w.Alive(made))
	}
}

func TestRecoveredPanicKeepsCommandsOfEarlierOperations(t *testing.T) {
	w := ecs.NewWorld()
	tags, labels, bytes := ecs.ComponentOf[tag](w), ecs.ComponentOf[label](w), ecs.ComponentOf[bytes1](w)
	ecs.OnAdd(w, func(e entity, _ *label, cmds *ecs.Commands) { bytes.SetLater(cmds, e, 1) })
	ecs.OnRemove(w, func(e entity, _ *label, cmds *ecs.Commands) {
		cmds.Despawn(e)
		panic(errThrown)
	})
	ecs.OnAdd(w, func(e entity, _ *tag, cmds *ecs.Commands) {
		labels.SetLater(cmds, e, "kept")
		cmds.Call(func(*ecs.World) error {
			if err := panicOf(func() { labels.Remove(e) }); !errors.Is(err, errThrown) {
				t.Errorf("Remove panicked with %v", err)
			}
			return nil
		})
	})
	e := w.Spawn()
	if tags.Set(e, tag{}); !bytes.Has(e) {
		t.Errorf("got %s, want what the first observer recorded and not what the second did", w.Describe(e))
	}
}

func TestResetGivesUpReservedHandlesWhenACommandFails(t *testing.T) {
	w := ecs.NewWorld()
	ecs.OnRemove(w, func(_ entity, _ *position, cmds *ecs.Commands) {
		cmds.Call(func(*ecs.World) error { return errFailed })
	})
	ecs.BundleOf[single](w).Spawn(single{})
	cmds := ecs.NewCommands(w)
	cmds.Reserve()
	if err := panicOf(w.Reset); !errors.Is(err, errFailed) {
		t.Fatalf("Reset panicked with %v", err)
	}
	if must(cmds.Apply()); w.Len() != 0 {
		t.Error("a handle reserved before Reset came alive")
	}
}

func TestEventsSentInALoopWaitEvenWhenOthersAreDropped(t *testing.T) {
	w := ecs.NewWorld()
	events, in := ecs.EventsOf[int](w), ecs.NewInbox[int](w, 2)
	events.Send(1)
	events.Send(2)
	var first []int
	for event := range in.Read() {
		first = append(first, event)
		events.Send(10 * event)
		events.Send(10*event + 1)
	}
	if second := slices.Collect(in.Read()); !slices.Equal(first, []int{1}) || !slices.Equal(second, []int{10, 11}) {
		t.Errorf("read %v and then %v, want [1] and then [10 11]", first, second)
	}
}
