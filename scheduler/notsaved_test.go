package scheduler_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// busyFrames returns a scheduler that is not saved, and has each kind of state after one step.
// Its systems note what they see in log.
func busyFrames(t *testing.T, w *ecs.World, log *[]string) *scheduler.Scheduler {
	s := scheduler.New(w, scheduler.Named("frame"), scheduler.NotSaved(), scheduler.Checked())
	t.Cleanup(s.Close)
	note := func(what string) setup { return serial(func() { *log = append(*log, what) }) }
	s.Add("start", func(sys *scheduler.System) scheduler.Job {
		timers, cmds := ecs.EventsOf[wave](sys), sys.Commands()
		return serial(func() { timers.After(2).SendLater(cmds, wave{}) })(sys)
	}, scheduler.Startup())
	s.Add("upon", note("upon"), scheduler.Upon(func() bool { return true }))
	s.Add("menu item", note("menu"), s.Group("menu"))
	s.Add("gone", note("gone"))
	s.Add("watch", func(sys *scheduler.System) scheduler.Job {
		inbox, values, links := ecs.NewInbox[wave](sys, 4), ecs.NewTracker[A](sys), ecs.NewTracker[ecs.Target[ecs.ChildOf]](sys)
		return serial(func() {
			for range inbox.Read() {
				*log = append(*log, "event")
			}
			for change := range values.Changes() {
				*log = append(*log, "value "+change.Kind.String())
			}
			for change := range links.Changes() {
				*log = append(*log, "link "+change.Kind.String())
			}
		})(sys)
	})
	s.Pause("menu")
	s.Remove("gone")
	return s
}

// family spawns a parent, and a child that has an A.
func family(w *ecs.World) {
	ecs.SpawnLinked(ecs.ComponentOf[A](w).Bundle(), A{}, ecs.RelationOf[ecs.ChildOf](w), w.Spawn())
}

func TestANotSavedSchedulerAddsNothingToACheckpointOrTheHash(t *testing.T) {
	var files [2]bytes.Buffer
	var hashes [2]uint64
	for i := range files {
		w := ecs.NewWorld()
		if i == 1 {
			steps(t, busyFrames(t, w, new([]string)), 1)
		}
		family(w)
		ecs.EventsOf[wave](w).Send(wave{})
		must(w.Save(&files[i]))
		hashes[i] = w.Hash()
	}
	if hashes[0] != hashes[1] || !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
		t.Errorf("the hashes are %x, and the files have %d and %d bytes", hashes, files[0].Len(), files[1].Len())
	}
}

func TestANotSavedSchedulerGoesOnThroughARollbackOrALoad(t *testing.T) {
	for _, route := range []string{"Restore", "Load", "ImportJSON"} {
		w := ecs.NewWorld()
		var snapshot ecs.Snapshot
		var file, text bytes.Buffer
		must(w.Snapshot(&snapshot))
		must(w.Save(&file))
		must(w.ExportJSON(&text))

		var log []string
		s := busyFrames(t, w, &log)
		family(w)
		steps(t, s, 1)
		ecs.EventsOf[wave](w).Send(wave{})
		switch log = nil; route {
		case "Restore":
			must(w.Restore(&snapshot))
		case "Load":
			must(w.Load(&file))
		default:
			must(w.ImportJSON(&text))
		}
		steps(t, s, 4)
		want := []string{"event", "value " + ecs.Removed.String(), "link " + ecs.Removed.String(), "event"}
		if count := s.Status("").Steps; !slices.Equal(log, want) || count != 5 {
			t.Errorf("after %s it saw %q and counts %d steps, want %q and 5", route, log, count, want)
		}
	}
}

func TestANotSavedSchedulerNeedsANameOfItsOwn(t *testing.T) {
	w := ecs.NewWorld()
	wantPanic(t, func() { scheduler.New(w, scheduler.NotSaved()) }, "NotSaved", "add Named")
	busyFrames(t, w, nil)
	wantPanic(t, func() { scheduler.New(w, scheduler.Named("frame")) }, `two open schedulers of one world are named "frame"`)
	wantPanic(t, func() { scheduler.New(w, scheduler.Named("frame"), scheduler.NotSaved()) }, "two open schedulers")
}
