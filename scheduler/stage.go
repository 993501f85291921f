package scheduler

import (
	"runtime/trace"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func (s *Scheduler) runStage(st *stage) (failure *Error) {
	leader := st.systems[0]
	s.runtime.Busy, s.current, s.alone = st.busy, leader, nil
	active := ^set(0) >> (maxStage - len(st.systems))
	if st.gated {
		if active = s.due(st); active == 0 {
			return nil
		}
	}
	if version := s.runtime.Store.Version(); !st.listed || st.version != version {
		for i := range st.passes {
			st.passes[i].list(st)
		}
		st.listed, st.version = true, version
	}
	if leader.job.serial != nil && !leader.overlap {
		s.alone = leader
	}

	b := &s.batch
	expected, timed := 0.0, b.traced
	for m := range each(active) {
		meter := &st.systems[m].meter
		meter.runs++
		expected += meter.expected()
		timed = timed || meter.runs >= meter.timeAt
	}
	long := expected >= s.tuning.Parallel
	b.timed = timed || long
	if len(st.systems) == 1 && !b.timed && !st.reduces && s.checker == nil {
		failure = s.runShort(leader, st.passes[0].spans)
	} else {
		failure = s.runJobs(st, active, long)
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
			sys.label.set()
		}
		if !slices.ContainsFunc(sys.conditions, func(holds func() bool) bool { return !holds() }) {
			active |= 1 << m
		}
	}
	return active
}

// drive marks the query of a job whose chunks are being dealt out. A loop over it
// would reach rows that the plan takes to be out of reach.
func (sys *System) drive(on bool) {
	if sys.driver != nil && sys.confined == "" {
		*sys.driver.Driven = on
	}
}

// runShort is runJobs for a stage of one short job, for which even one task would
// cost as much as the work. It leaves a panic to Step.
func (s *Scheduler) runShort(sys *System, spans []span) *Error {
	sys.label.set()
	if sys.job.serial != nil {
		if err := sys.job.serial(); err != nil {
			return s.failure(sys, err)
		}
		return nil
	}
	sys.drive(true)
	for _, sp := range spans {
		sys.job.chunk(ecs.Chunk(sys.filter.Chunk(sp.block)))
	}
	sys.drive(false)
	return nil
}

// runJobs runs the jobs of the active systems to their ends.
func (s *Scheduler) runJobs(st *stage, active set, long bool) *Error {
	if s.checker != nil {
		s.checker.arm(s.runtime, st.systems[0])
	}
	for m := range each(active) {
		st.systems[m].drive(true)
	}
	failure, failed := s.runTasks(st, active, long)
	for m := range each(active) {
		st.systems[m].drive(false)
	}
	if s.batch.timed {
		s.collect(st, active)
	}
	if s.checker != nil && failure == nil {
		if failure = s.check(st.systems[0]); failure != nil {
			return failure
		}
	}
	if st.reduces {
		if earlier := s.reduce(st, active&(1<<failed-1)); earlier != nil {
			return earlier
		}
	}
	return failure
}

// runTasks runs every chunk of a stage, and returns as [batch.verdict] does.
func (s *Scheduler) runTasks(st *stage, active set, long bool) (*Error, int) {
	b := &s.batch
	b.stage, b.tasks, b.trials = st, b.tasks[:0], b.trials[:0]
	for i := range st.passes {
		p := &st.passes[i]
		members := p.members & active
		if members == 0 {
			continue
		}
		if r := st.systems[first(members)].job.reducer; r != nil {
			r.begin(len(p.spans))
		}
		switch from := len(b.tasks); {
		case !long:
			t := p.whole(members, s.tuning)
			if b.attempt(0, &t); t.failure != nil {
				b.tasks = append(b.tasks, t)
			}
		case several(members) && s.tuning.TileRows == 0 && !b.traced && p.tiler.trial():
			b.tasks = s.cut(b.tasks, st, p, members)
			p.tiler.enter(b.tasks[from:])
			b.trials = append(b.trials, trial{&p.tiler, from, len(b.tasks)})
		case s.workers > 1:
			b.tasks = s.cut(b.tasks, st, p, members)
		default:
			b.tasks = append(b.tasks, p.whole(members, s.tuning))
		}
	}
	switch {
	case long && len(b.tasks) == 1:
		b.attempt(0, &b.tasks[0]) // in the pool, a worker could take a Serial job from the caller
	case long && len(b.tasks) > 1:
		s.pool.Run(b, len(b.tasks))
	}
	for _, t := range b.trials {
		t.tiler.judge(b.tasks[t.from:t.to])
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
	sys.label.set()
	if !timed {
		part()
		return
	}
	began := now()
	trace.WithRegion(sys.label.Context, sys.name(), part)
	sys.meter.extend(now() - began)
}
