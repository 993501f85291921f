package scheduler

import (
	"fmt"
	"runtime/pprof"
	"runtime/trace"
)

// Step runs each system that is due, and adds one to the world's step count.
// Once warm it does not allocate.
//
// If a system returns an error or panics, or one of its commands fails, the step
// stops and returns an [*Error]: the one that running the systems one by one
// would meet first. Commands not yet applied are dropped and the step count
// stays. The world is unlocked and its structure valid, but the values written
// in that step are unspecified. A job that calls [runtime.Goexit] fails the step
// in the same way, and if it ran on the caller's goroutine ends that too.
//
// Other errors match [ErrBusy], [ErrClosed] or [ErrOrder], and mean that nothing ran.
func (s *Scheduler) Step() (err error) {
	switch rt := s.runtime; {
	case s.closed:
		return ErrClosed
	case rt.Stepping:
		return fmt.Errorf("%w: Step was called inside a step", ErrBusy)
	case rt.Busy != "":
		return fmt.Errorf("%w: Step was called while %s", ErrBusy, rt.Busy)
	case s.stale.Load():
		if err := s.replan(); err != nil {
			return err
		}
	}
	s.stepping, s.runtime.Stepping = true, true
	returned := false
	defer func() {
		if !returned {
			err = s.interrupted(s.current, recover())
		}
		if err != nil {
			s.abandon()
		}
		s.stepping, s.runtime.Stepping, s.runtime.Busy, s.alone = false, false, "", nil
		pprof.SetGoroutineLabels(s.labels)
	}()
	if failure := s.step(); failure != nil {
		err = failure
	}
	returned = true
	return err
}

func (s *Scheduler) step() *Error {
	s.batch.traced = trace.IsEnabled()
	for _, st := range s.stages {
		if failure := s.runStage(st); failure != nil {
			return failure
		}
	}
	s.runtime.Busy = ""
	for _, sys := range s.deferred {
		if failure := s.apply(sys, sys.meter.timedAt == sys.meter.runs && sys.due(s.runtime.Steps)); failure != nil {
			return failure
		}
	}
	s.runtime.Steps++
	return nil
}

// abandon undoes what a failed step has left half done.
func (s *Scheduler) abandon() {
	if s.checker != nil {
		s.checker.disarm(s.runtime)
	}
	clear(s.batch.spent)
	for _, sys := range s.systems {
		sys.discard()
		sys.drive(false)
	}
}
