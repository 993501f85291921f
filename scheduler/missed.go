package scheduler

// Startup and Every go by a step count. So a system misses steps if it is added after
// them, or if the count is the world's and another scheduler takes them. Neither can simply
// be refused, since a resumed run rightly skips its Startup systems, and two schedulers may
// well share a world. This file tells the cases apart, for Plan and Checked.

import (
	"errors"
	"fmt"

	"github.com/colonnade-ecs/colonnade/internal/side/schedule"
)

// noteSteps is called before a step if anything has happened that bears on missed
// steps. Under Checked it returns those.
func (s *Scheduler) noteSteps() error {
	var errs []error
	for _, sys := range s.placed {
		if clock := sys.parent.clock; sys.startup && sys.inTime() {
			if clock.Started == nil {
				clock.Started = map[string]bool{}
			}
			clock.Started[sys.name()] = true
		}
		if why, missed := s.missed(sys); missed {
			sys.missedBy = why
			errs = append(errs, fmt.Errorf("%w: %q %s", ErrMissed, sys.name(), why))
		}
	}
	if s.checker == nil {
		return nil
	}
	if s.cells.Stranded() {
		errs = append(errs, fmt.Errorf("%w: an event that is on its way %s", ErrMissed, schedule.NeverArrives))
	}
	return errors.Join(errs...)
}

// inTime reports whether a Startup system either runs in the next step, or is skipped
// because the run has been resumed.
func (sys *System) inTime() bool { return sys.Steps() == 0 || sys.parent.clock.Taken == 0 }

// missed reports whether sys has been due in a step that went by without it, and says why.
func (s *Scheduler) missed(sys *System) (why string, missed bool) {
	clock := sys.parent.clock
	switch {
	case sys.paused.Load() || sys.removed() || sys.inTime():
	case sys.startup && !clock.Started[sys.name()]:
		return "never runs, as step 0 went by without it: add a Startup system before the first step, to the scheduler that takes that step", true
	case !sys.startup && sys.every > 1 && sys.parent == &s.root && s.taken > 0 && (sys.Steps()-1)%sys.every < clock.Taken-s.taken:
		return fmt.Sprintf("runs every %d steps of the world, and another scheduler took such a step: use one scheduler, or make each Named", sys.every), true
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
	case sys.parent == &s.root && s.root.clock.Users > 1 && (sys.startup && sys.Steps() == 0 || sys.every > 1):
		return "may miss its steps, as the world has another open scheduler, whose steps count too", true
	}
	return "", false
}
