package scheduler

import (
	"context"
	"fmt"
	"runtime/pprof"
	"runtime/trace"

	"github.com/colonnade-ecs/colonnade/internal/monitor"
)

// Step runs each system that is due, and adds one to the step count: the world's,
// or the scheduler's own if it is [Named].
// Once warm it does not allocate.
//
// If a system returns an error or panics, or one of its commands fails, the step
// stops and returns an [*Error]: the one that running the systems one by one
// would meet first, though of several panics in one scatter it may be any. Commands not yet
// applied are dropped and the step counts stay, those of groups too. The world is unlocked and
// its structure valid, but the values written in that step are unspecified. A job that calls [runtime.Goexit] fails the step
// in the same way, and if it ran on the caller's goroutine ends that too.
//
// Other errors match [ErrBusy], [ErrClosed], [ErrOrder] or [ErrMissed], and mean that nothing ran.
func (s *Scheduler) Step() error {
	if err := s.step(context.Background(), monitor.Step); err != errHeld { //nolint:errorlint // it is never wrapped
		return err
	}
	return nil
}

// step is Step for any caller. An inspector may make it wait, until ctx is done, or return errHeld.
func (s *Scheduler) step(ctx context.Context, by monitor.Caller) (err error) {
	if s.turn.Shared() {
		s.turn.Enter()
		defer s.turn.Leave()
	}
	w := s.world
	switch reason, locked := w.Locked(); {
	case s.closed:
		return ErrClosed
	case w.Stepping():
		return fmt.Errorf("%w: Step was called inside a step", ErrBusy)
	case locked:
		return fmt.Errorf("%w: Step was called while %s", ErrBusy, reason)
	case w.Settling():
		return fmt.Errorf("%w: Step was called from a command of an observer", ErrBusy)
	case s.turn.Asked():
		s.turn.Offer()
	}
	if s.port.Engaged {
		if err := s.askGate(ctx, by); err != nil {
			return err
		}
	}
	if s.port.Probed() {
		if err := s.port.Probe(""); err != nil {
			return err
		}
	}
	if s.loads != s.cells.Loads {
		s.noteLoad()
	}
	if s.stale.Load() {
		if err := s.replan(); err != nil {
			return err
		}
	}
	if !s.noted || s.taken != s.root.clock.Taken || *s.root.clock.Steps == 0 {
		if err := s.noteSteps(); err != nil {
			return err
		}
	}
	s.setMarks()
	s.stepping = true
	w.SetStepping(true)
	returned := false
	defer func() {
		if !returned {
			err = s.interrupted(s.current, recover())
		}
		if err != nil {
			s.abandon()
		}
		s.stepping, s.alone, s.cells.Running = false, nil, nil
		s.cells.EndStep()
		w.SetStepping(false)
		w.Unlock()
		pprof.SetGoroutineLabels(s.labels)
	}()
	if failure := s.runStages(); failure != nil {
		err = failure
	}
	returned = true
	return err
}

func (s *Scheduler) runStages() *Error {
	s.batch.traced = trace.IsEnabled()
	if failure := s.runParts(&s.root); failure != nil {
		return failure
	}
	s.taken, s.noted = s.root.clock.Taken, true
	return nil
}

// runParts takes one step of g.
func (s *Scheduler) runParts(g *group) *Error {
	for _, p := range g.parts {
		st := p.stage
		if st == nil {
			if failure := s.runGroup(p.group); failure != nil {
				return failure
			}
			continue
		}
		if failure := s.runStage(st); failure != nil {
			return failure
		}
		if s.probed {
			if failure := s.probeAfter(st); failure != nil {
				return failure
			}
		}
	}
	s.world.Unlock()
	for _, sys := range g.deferred {
		last := sys.phases[len(sys.phases)-1]
		if failure := s.apply(last, last.meter.timedAt == last.meter.runs && sys.due()); failure != nil {
			return failure
		}
		if s.probed {
			if failure := s.probe(sys); failure != nil {
				return failure
			}
		}
	}
	g.clock.Tick()
	return nil
}

// abandon undoes what a failed step has left half done.
func (s *Scheduler) abandon() {
	if s.checker != nil {
		s.checker.disarm(s.world)
	}
	clear(s.batch.sheets)
	s.rewind()
	for _, sys := range s.systems {
		sys.discard()
		for _, ph := range sys.phases {
			ph.drive(false)
		}
	}
}
