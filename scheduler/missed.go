package scheduler

// Startup and Every go by the world's step count. So a system misses steps if it is
// added after them, or if another scheduler takes them. Neither can simply be refused,
// since a resumed run rightly skips its Startup systems, and two schedulers may well
// share a world. This file tells the cases apart, for Plan and Checked.

import (
	"errors"
	"fmt"
)

// noteSteps is called before a step if anything has happened that bears on missed
// steps. Under Checked it returns those.
func (s *Scheduler) noteSteps() error {
	var errs []error
	for _, sys := range s.systems {
		if sys.startup && s.inTime() {
			s.driving.Started[sys.name()] = true
		}
		if why, missed := s.missed(sys); missed {
			sys.missedBy = why
			errs = append(errs, fmt.Errorf("%w: %q %s", ErrMissed, sys.name(), why))
		}
	}
	if s.checker == nil {
		return nil
	}
	return errors.Join(errs...)
}

// inTime reports whether a Startup system either runs in the next step, or is skipped
// because the run has been resumed.
func (s *Scheduler) inTime() bool { return s.world.Steps() == 0 || s.driving.Taken == 0 }

// missed reports whether sys has been due in a step that went by without it, and says why.
func (s *Scheduler) missed(sys *System) (why string, missed bool) {
	steps, others := s.world.Steps(), s.driving.Taken-s.taken
	switch {
	case sys.paused.Load() || s.inTime():
	case sys.startup && !s.driving.Started[sys.name()]:
		return "never runs, as step 0 went by without it: add a Startup system before the first step, to the scheduler that takes that step", true
	case !sys.startup && sys.every > 1 && s.taken > 0 && (steps-1)%sys.every < others:
		return fmt.Sprintf("runs every %d steps of the world, and another scheduler took such a step: use one scheduler, or count steps in a resource and use When", sys.every), true
	}
	return "", false
}

// warning returns what Plan has to say of the steps that sys misses, if anything.
func (s *Scheduler) warning(sys *System) (text string, found bool) {
	switch why, missed := s.missed(sys); {
	case missed:
		return why, true
	case !sys.startup && sys.missedBy != "":
		return sys.missedBy, true
	case s.driving.Open > 1 && (sys.startup && s.world.Steps() == 0 || sys.every > 1):
		return "may miss its steps, as the world has another open scheduler, whose steps count too", true
	}
	return "", false
}
