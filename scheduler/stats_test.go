package scheduler_test

import (
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestStatsTellAJobFromItsCommandsInTheLastMeanAndWorstRun(t *testing.T) {
	const ms = time.Millisecond
	clock := &coarseClock{tick: 1}
	w, s := start(t, 1, scheduler.Workers(1), scheduler.Ticking(clock.now))
	spend := func(byStep ...int) { clock.pass(time.Duration(byStep[w.Steps()]) * ms) }
	s.Add("uneven", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		ecs.Read[A](q)
		scatter := scheduler.NewScatter(sys, func(*A, int) { spend(1, 1, 4) })
		// The phases are at their worst in different runs, so the worst run is not the sum of those.
		return scheduler.Phases(
			scheduler.PerChunk(q, func(c ecs.Chunk) {
				spend(9, 1, 2)
				scatter.Of(c).Send(c.Entities()[0], 0)
			}),
			scheduler.Serial(func() error {
				spend(1, 7, 1)
				sys.Commands().Call(func(*ecs.World) error { spend(1, 10, 1); return nil })
				return nil
			}))
	})
	if before := s.Stats()[0]; before != (scheduler.Stats{Name: "uneven"}) {
		t.Errorf("before any run: %+v", before)
	}
	steps(t, s, 3)
	want := scheduler.Stats{
		Name: "uneven", Runs: 3, Time: 39 * ms,
		Job:      scheduler.Timing{Last: 3 * ms, Mean: 7 * ms, Worst: 10 * ms},
		Commands: scheduler.Timing{Last: 5 * ms, Mean: 6 * ms, Worst: 11 * ms},
	}
	if got := s.Stats()[0]; got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestStatsCountTheCommandsOfRunsThatWereNotTimed(t *testing.T) {
	const job, commands = 2 * time.Microsecond, 5 * time.Microsecond
	clock := &coarseClock{tick: 1}
	_, s := start(t, 1, scheduler.Ticking(clock.now))
	s.Add("short", func(sys *scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error {
			clock.pass(job)
			sys.Commands().Call(func(*ecs.World) error { clock.pass(commands); return nil })
			return nil
		})
	})
	steps(t, s, 90)
	if got := s.Stats()[0]; got.Job != (scheduler.Timing{Last: job, Mean: job, Worst: job}) || got.Commands != (scheduler.Timing{Last: commands, Mean: commands, Worst: commands}) {
		t.Errorf("got %+v", got)
	}
}
