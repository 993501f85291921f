package scheduler_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// listening is a system that counts the changes and the events that it is told of.
func listening(changes, events *int) setup {
	return func(sys *scheduler.System) scheduler.Job {
		tracker, inbox := ecs.NewTracker[A](sys), ecs.NewInbox[B](sys, 8)
		return serial(func() {
			*changes, *events = len(slices.Collect(tracker.Changes())), len(slices.Collect(inbox.Read()))
		})(sys)
	}
}

func TestRemovedSystemLeavesCheckpointsAndARollbackBringsItBack(t *testing.T) {
	w, s := start(t, 3, scheduler.Named("fixed"))
	var changes, events int
	s.Add("listen", listening(&changes, &events))
	steps(t, s, 1)
	w.Spawn()
	ecs.ComponentOf[A](w).Set(w.Spawn(), A{})
	ecs.EventsOf[B](w).Send(B{})
	var before ecs.Snapshot
	must(w.Snapshot(&before))

	s.Remove("listen")
	s.Remove("listen")
	ecs.EventsOf[B](w).Send(B{})
	if steps(t, s, 1); changes != 3 || len(s.Stats()) != 0 || strings.Contains(plan(t, s), "listen") {
		t.Errorf("the system still runs, or is listed: %d changes, %v\n%s", changes, s.Stats(), plan(t, s))
	}
	without, _ := start(t, 3)
	without.Spawn()
	ecs.ComponentOf[A](without).Set(without.Spawn(), A{})
	if w.Hash() != without.Hash() {
		t.Error(ecs.Diff(w, without, 3))
	}
	var file bytes.Buffer
	must(w.Save(&file))
	must(without.Load(&file))

	must(w.Restore(&before))
	wantText(t, plan(t, s), `"listen"`)
	if steps(t, s, 1); changes != 1 || events != 1 {
		t.Errorf("after a rollback it saw %d changes and %d events, want one of each", changes, events)
	}
}

func TestRemovalFromAJobWaitsForTheEndOfTheStepAndKeepsTheOrder(t *testing.T) {
	_, s := start(t, 100, scheduler.Workers(4), scheduler.Eager())
	var d diary
	d.add(s, "a", scheduler.After("b"))
	s.Add("prune", writing(func(ecs.Chunk, []A) { s.Remove("b"); s.Remove("prune") }))
	d.add(s, "c")
	d.add(s, "b")
	d.want(t, s, 2, "c0 b0 a0 c1 a1")
}

func TestRemovalFromAnotherSchedulersJobWaitsForTheEndOfThatStep(t *testing.T) {
	w, s := start(t, 1000, scheduler.Workers(4), scheduler.Eager())
	menu := scheduler.New(w, scheduler.Named("menu"))
	defer menu.Close()
	var d diary
	d.add(menu, "title")
	d.add(menu, "options")
	d.want(t, menu, 1, "title0 options0")
	s.Add("prune", writing(func(ecs.Chunk, []A) {
		if menu.Remove("title"); menu.Status("title").Removed {
			t.Error("a job sees a removal of its own step, so its neighbours may or may not")
		}
	}))
	if steps(t, s, 1); !menu.Status("title").Removed {
		t.Error("the system is still there after the step")
	}
	d.want(t, menu, 1, "options1")
}

func TestRemovalOutlastsACloseInTheSameStep(t *testing.T) {
	var hashes [2]uint64
	for i, inJob := range []bool{false, true} {
		w, s := start(t, 1)
		menu := scheduler.New(w, scheduler.Named("menu"))
		menu.Add("title", serial(func() {}))
		leave := func() { menu.Remove("title"); menu.Close() }
		if inJob {
			s.Add("leave", serial(leave))
		} else {
			leave()
		}
		steps(t, s, 1)
		hashes[i] = w.Hash()
	}
	if hashes[0] != hashes[1] {
		t.Error("the world has lost the removal")
	}
}

func TestGroupThatIsMadeAgainStartsAfresh(t *testing.T) {
	w, s := start(t, 0)
	var d diary
	inbox := ecs.NewInbox[A](w, 8)
	for range 2 {
		level := s.Group("level")
		d.add(s, "load", level, scheduler.Startup())
		d.add(s, "play", s.Group("inner", level))
		s.Add("fuse", func(sys *scheduler.System) scheduler.Job {
			return serial(func() { ecs.EventsOf[A](sys).After(2).SendLater(sys.Commands(), A{float64(sys.Steps())}) })(sys)
		}, level)
		d.want(t, s, 2, "load0 play0 play1")
		s.Pause("level")
		s.Remove("level")
		d.want(t, s, 3, "")
		if got := slices.Collect(inbox.Read()); !slices.Equal(got, []A{{0}}) || s.Status("play") != (scheduler.Status{Removed: true}) {
			t.Errorf("got the events %v, and %+v", got, s.Status("play"))
		}
	}
}
