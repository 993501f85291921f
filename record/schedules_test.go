package record

import (
	"errors"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type ticks int

// newTicker returns a named scheduler with a group that counts its two sub-steps, and is paused from step 2 to 3.
func newTicker(t *testing.T) *Recorder {
	w := ecs.NewWorld()
	s := scheduler.New(w, scheduler.Named("fixed"))
	r := New(w, s)
	t.Cleanup(func() { _ = r.abandon(); s.Close() })
	physics := s.Group("physics", scheduler.Repeat(2), scheduler.When(func() bool { return r.steps()/2 != 1 }))
	s.Add("tick", func(sys *scheduler.System) scheduler.Job {
		count := ecs.WriteResource[ticks](sys)
		return scheduler.Serial(func() error { *count++; return nil })
	}, physics)
	Resource[ticks](r, "ticks.csv")
	return r
}

func TestAFileGoesByTheCountOfItsScheduler(t *testing.T) {
	t.Chdir(t.TempDir())
	r := newTicker(t)
	frames := scheduler.New(r.world)
	defer frames.Close()
	var snapshot ecs.Snapshot
	ok(t, errors.Join(r.scheduler.Step(), frames.Run(t.Context(), 50), r.world.Snapshot(&snapshot), r.scheduler.Run(t.Context(), 6)))
	ok(t, errors.Join(r.world.Restore(&snapshot), r.scheduler.Run(t.Context(), 2), r.world.SaveFile("run.ckpt")))
	ok(t, errors.Join(r.scheduler.Run(t.Context(), 2), r.abandon()))

	ok(t, newTicker(t).RunTo(t.Context(), 6, "run.ckpt", time.Hour))
	wantFile(t, "ticks.csv", "step,ticks", "0,2", "1,4", "2,4", "3,4", "4,6", "5,8")
}

func TestAFailedStepOfANamedSchedulerLeavesNoRows(t *testing.T) {
	t.Chdir(t.TempDir())
	r := newTicker(t)
	r.scheduler.Add("break", func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error { return errMood })
	}, scheduler.When(func() bool { return r.steps() == 1 }))
	wantError(t, r.RunTo(t.Context(), 6, "run.ckpt", time.Hour), errMood, "")
	wantFile(t, "ticks.csv", "step,ticks", "0,2")
}
