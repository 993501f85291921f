package scheduler

import (
	"context"
	"fmt"
	"runtime/pprof"
	"time"

	"github.com/colonnade-ecs/colonnade/internal/monitor"
)

// Run takes the given number of steps. It stops early with the error of a step,
// or with ctx.Err(), which it looks at before each. It leaves the goroutine with
// the pprof labels of ctx, and panics if steps is negative.
func (s *Scheduler) Run(ctx context.Context, steps int) error {
	if steps < 0 {
		panic(fmt.Errorf("scheduler: Run of %d steps: pass 0 or more, or use RunUntil", steps))
	}
	return s.RunUntil(ctx, func() bool {
		steps--
		return steps < 0
	})
}

// RunUntil takes steps until stop returns true, and is otherwise like
// [Scheduler.Run]. It calls stop before each step, with the world unlocked. With
// a nil stop it runs until ctx is done.
func (s *Scheduler) RunUntil(ctx context.Context, stop func() bool) error {
	defer pprof.SetGoroutineLabels(ctx)
	s.turn.Enter() // stop may use the world
	defer s.turn.Leave()
	for stop == nil || !stop() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.step(ctx, monitor.Run); err != nil {
			return err
		}
	}
	return nil
}

// A Clock turns the uneven frames of a game loop into steps of a fixed length.
type Clock struct {
	scheduler *Scheduler
	step      time.Duration
	limit     int
	owed      time.Duration // less than step
}

// NewClock returns a clock that steps s once for each step of time, and at most
// limit times in one [Clock.Advance]. It panics unless both are positive.
func NewClock(s *Scheduler, step time.Duration, limit int) *Clock {
	if step <= 0 || limit <= 0 {
		panic(fmt.Errorf("scheduler: NewClock with a step of %v and a limit of %d: both must be positive", step, limit))
	}
	return &Clock{scheduler: s, step: step, limit: limit}
}

// Advance takes the steps that elapsed pays for, and returns how many succeeded.
// A fraction of a step is kept for the next call. Whole steps past the limit, or
// past a failure, are dropped, so a slow frame does not make the next slower
// still. A negative elapsed counts as none.
func (c *Clock) Advance(elapsed time.Duration) (steps int, err error) {
	total := uint64(c.owed) + uint64(max(elapsed, 0))
	c.owed = time.Duration(total % uint64(c.step))
	due := int(min(total/uint64(c.step), uint64(c.limit)))
	if due == 0 {
		c.scheduler.letInspectorIn()
	}
	for ; steps < due; steps++ {
		if err := c.scheduler.step(context.Background(), monitor.Advance); err == errHeld { //nolint:errorlint // it is never wrapped
			c.owed = c.step - 1 // so that the game draws the latest state, and holds still
			break
		} else if err != nil {
			return steps, err
		}
	}
	return steps, nil
}

// Fraction returns how much of the next step has elapsed, from 0 up to 1: the
// weight with which to draw between the last two states. While the scheduler has only
// groups, and all are paused or held by their conditions, it stays just under 1, so
// that the picture holds still.
func (c *Clock) Fraction() float64 {
	if c.scheduler.standsStill() {
		return float64(c.step-1) / float64(c.step)
	}
	return float64(c.owed) / float64(c.step)
}
