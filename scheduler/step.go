package scheduler

import (
	"fmt"
	"runtime/pprof"
	"runtime/trace"
	"slices"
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

// drive marks the query of a job whose chunks are being dealt out. A loop over it
// would reach rows that the plan takes to be out of reach.
func (sys *System) drive(on bool) {
	if sys.driver != nil && sys.confined == "" {
		sys.driver.Driven = on
	}
}

func (s *Scheduler) runStage(st *stage) *Error {
	b, leader := &s.batch, st.systems[0]
	s.runtime.Busy, s.current, s.alone = st.busy, leader, nil
	active := ^set(0) >> (maxStage - len(st.systems))
	if st.gated {
		if active = s.due(st); active == 0 {
			return nil
		}
	}
	if version := s.runtime.Store.Version(); !st.listed || st.version != version {
		for i := range st.passes {
			st.passes[i].list(st, &s.tuning)
		}
		st.listed, st.version = true, version
	}
	if st.reduces {
		for i := range st.passes {
			if r := st.systems[first(st.passes[i].members)].job.reducer; r != nil {
				r.begin(len(st.passes[i].spans))
			}
		}
	}
	if s.checker != nil {
		s.checker.arm(s.runtime, leader)
	}
	if leader.job.serial != nil && !leader.overlap {
		s.alone = leader
	}

	expected, timed := 0.0, b.traced
	for m := range each(active) {
		sys := st.systems[m]
		sys.drive(true)
		sys.meter.runs++
		expected += sys.meter.expected()
		timed = timed || sys.meter.runs >= sys.meter.timeAt
	}
	long := expected >= s.tuning.parallel
	b.stage, b.timed = st, timed || long
	failure, failed := s.runTasks(st, active, long && s.workers > 1)
	for m := range each(active) {
		st.systems[m].drive(false)
	}
	if b.timed {
		s.collect(st, active)
	}

	if s.checker != nil && failure == nil {
		if failure = s.check(leader); failure != nil {
			return failure
		}
	}
	if st.reduces {
		if earlier := s.reduce(st, active&(1<<failed-1)); earlier != nil {
			return earlier
		}
	}
	m := len(st.systems) - 1 // no other can have commands that are not deferred
	if last := st.systems[m]; last.records() && !last.deferred && active>>m != 0 && failure == nil {
		s.runtime.Busy = ""
		return s.apply(last, b.timed)
	}
	return failure
}

// due returns the systems of st that run in this step. Only the first can have conditions.
func (s *Scheduler) due(st *stage) (active set) {
	for m, sys := range st.systems {
		if !sys.due(s.runtime.Steps) {
			continue
		}
		if len(sys.conditions) > 0 {
			pprof.SetGoroutineLabels(sys.labels)
		}
		if !slices.ContainsFunc(sys.conditions, func(holds func() bool) bool { return !holds() }) {
			active |= 1 << m
		}
	}
	return active
}

// runTasks runs the jobs of a stage, and returns as [batch.verdict] does.
func (s *Scheduler) runTasks(st *stage, active set, spread bool) (*Error, int) {
	b := &s.batch
	b.tasks = b.tasks[:0]
	for i := range st.passes {
		switch p := &st.passes[i]; {
		case p.members&active == 0:
		case spread:
			b.tasks = s.cut(b.tasks, st, p, p.members&active)
		default:
			t := task{pass: p, members: p.members & active, end: place{span: len(p.spans)}}
			if b.attempt(0, &t); t.failure != nil {
				b.tasks = append(b.tasks, t)
			}
		}
	}
	switch {
	case len(b.tasks) == 0:
		return nil, maxStage
	case spread && len(b.tasks) == 1:
		b.attempt(0, &b.tasks[0])
	case spread:
		s.pool.Run(b, len(b.tasks))
	}
	return b.verdict()
}

// collect moves the workers' times to the systems' meters.
func (s *Scheduler) collect(st *stage, active set) {
	spent := s.batch.spent
	for m := range each(active) {
		for w := 1; w < len(spent); w++ {
			spent[0][m] += spent[w][m]
			spent[w][m] = 0
		}
		st.systems[m].meter.record(spent[0][m])
		spent[0][m] = 0
	}
}

// reduce ends the reductions among members.
func (s *Scheduler) reduce(st *stage, members set) *Error {
	for m := range each(members) {
		sys := st.systems[m]
		if sys.job.reducer == nil {
			continue
		}
		checked := s.checker != nil && sys.overlap
		if checked {
			s.checker.arm(s.runtime, sys)
		}
		s.finish(sys, s.batch.timed, sys.job.reducer.end)
		if checked {
			return s.check(sys)
		}
	}
	return nil
}

func (s *Scheduler) apply(sys *System, timed bool) (failure *Error) {
	s.finish(sys, timed, func() {
		if err := sys.apply(); err != nil {
			failure = s.failure(sys, err)
		}
	})
	return failure
}

// finish runs a part of sys that follows its job, alone.
func (s *Scheduler) finish(sys *System, timed bool, part func()) {
	s.current, s.alone = sys, sys
	pprof.SetGoroutineLabels(sys.labels)
	if !timed {
		part()
		return
	}
	began := now()
	trace.WithRegion(sys.labels, sys.name(), part)
	sys.meter.extend(now() - began)
}
