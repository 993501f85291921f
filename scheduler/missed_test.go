package scheduler_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// wantMissed checks that Plan tells of a missed step, and that under Checked nothing runs.
func wantMissed(t *testing.T, w *ecs.World, s *scheduler.Scheduler, checked bool, text string) {
	t.Helper()
	before := w.Steps()
	for range 2 {
		wantText(t, plan(t, s), "warning: "+text)
		if !checked {
			must(s.Step())
		} else if err := s.Step(); !errors.Is(err, scheduler.ErrMissed) || !strings.Contains(err.Error(), text) || w.Steps() != before {
			t.Errorf("got %v, and %d steps", err, w.Steps()-before)
		}
	}
}

// withAndWithoutChecked runs test both ways.
func withAndWithoutChecked(test func(checked bool, options ...scheduler.Option)) {
	test(false, scheduler.Workers(3), scheduler.Eager())
	test(true, scheduler.Workers(3), scheduler.Eager(), scheduler.Checked())
}

func TestAStartupSystemThatIsAddedLateIsReported(t *testing.T) {
	withAndWithoutChecked(func(checked bool, options ...scheduler.Option) {
		w, s := start(t, 1, options...)
		beginning := new(ecs.Snapshot)
		must(w.Snapshot(beginning))
		steps(t, s, 1)
		declare(s, "late", "startup")
		wantMissed(t, w, s, checked, `"late" never runs`)

		must(w.Restore(beginning))
		if steps(t, s, 3); s.Stats()[0].Runs != 1 || strings.Contains(plan(t, s), "warning") {
			t.Errorf("after a rollback to step 0: %v\n%s", s.Stats(), plan(t, s))
		}
	})
}

func TestStepsThatAnotherSchedulerTakesAreReported(t *testing.T) {
	withAndWithoutChecked(func(checked bool, options ...scheduler.Option) {
		for words, text := range map[string]string{"startup": `"a" never runs`, "every": `"a" runs every 3 steps`} {
			w, s := start(t, 1, options...)
			other := scheduler.New(w)
			declare(s, "a", words)
			wantText(t, plan(t, s), `warning: "a" may miss its steps`)
			if words == "every" {
				steps(t, s, 1)
				steps(t, other, 1)
				steps(t, s, 1) // it was not due in the step that the other took
			}
			steps(t, other, 1)
			other.Close()
			wantMissed(t, w, s, checked, text)
		}
	})
}

func TestAResumeOrAChangeOfSchedulerMissesNothing(t *testing.T) {
	for _, resumed := range []bool{true, false} {
		w := ecs.NewWorld()
		if resumed {
			scheduler.SetSteps(w, 7)
		}
		for range 2 {
			s := scheduler.New(w, scheduler.Checked())
			declare(s, "once", "startup")
			declare(s, "often", "every")
			if text := plan(t, s); strings.Contains(text, "warning") {
				t.Error(text)
			}
			steps(t, s, 4)
			s.Close()
		}
	}
}

func TestSchedulersMayTakeTurnsIfNoSystemGoesByTheCount(t *testing.T) {
	w, s := start(t, 1, scheduler.Checked())
	other := scheduler.New(w, scheduler.Checked())
	declare(s, "simulate", "write:A")
	declare(other, "draw", "read:A when")
	for range 3 {
		steps(t, s, 1)
		steps(t, other, 1)
	}
	if w.Steps() != 6 || strings.Contains(plan(t, s)+plan(t, other), "warning") {
		t.Errorf("%d steps, and the plan\n%s", w.Steps(), plan(t, s))
	}
}
