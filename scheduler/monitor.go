package scheduler

// This file has the scheduler's side of a monitor.Port, through which package inspect
// holds steps and looks at the world after each system.

import (
	"context"
	"errors"

	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/monitor"
)

type hiddenPort = hidden.Value[monitor.Port]

// errHeld means that an inspector has paused the steps of a caller that must not wait.
var errHeld = errors.New("scheduler: the step is held")

func (s *Scheduler) openPort() {
	s.port = hidden.Of(&s.hiddenPort)
	*s.port = monitor.Port{World: s.world, Steps: func() uint64 { return *s.root.clock.Steps }, Stale: &s.stale}
}

// askGate returns nil if the inspector lets the step be taken.
func (s *Scheduler) askGate(ctx context.Context, by monitor.Caller) error {
	admitted, err := s.port.Gate.Admit(ctx, by)
	if err == nil && !admitted {
		return errHeld
	}
	return err
}

// letInspectorIn serves an inspector's requests in a frame that is too short for a step.
func (s *Scheduler) letInspectorIn() {
	if s.turn.Shared() || !s.turn.Asked() || s.port.Gate == nil {
		return
	}
	if _, locked := s.world.Locked(); !locked && !s.world.Stepping() && !s.world.Settling() {
		s.turn.Offer()
	}
}

// probeAfter calls the probes if st, which has one phase, has just ended a system.
func (s *Scheduler) probeAfter(st *stage) *Error {
	if ph := st.phases[0]; ph.last && (!st.gated || !ph.sys.skipped) {
		return s.probe(ph.sys)
	}
	return nil
}

// probe calls the probes for what sys has just done.
func (s *Scheduler) probe(sys *System) *Error {
	s.current, s.alone = sys, nil
	s.world.Lock("a step is being inspected")
	err := s.port.Probe(sys.name())
	s.world.Unlock()
	if err != nil {
		return s.failure(sys, err)
	}
	return nil
}
