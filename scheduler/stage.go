package scheduler

import (
	"runtime/trace"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// runStage runs the phases of st that are due, and applies the commands that follow.
// It goes one of three ways, by the time that the stage is expected to take: straight
// through for one short phase, as a task for each pass on this goroutine, or cut up
// among the workers.
func (s *Scheduler) runStage(st *stage) (failure *Error) {
	leader := st.phases[0]
	s.world.Lock(st.lock)
	s.current, s.alone = leader.sys, nil
	active := ^set(0) >> (maxStage - len(st.phases))
	if st.gated {
		if active = s.due(st); active == 0 {
			return nil
		}
	}
	if version := s.world.Store().Version(); !st.listed || st.version != version {
		for i := range st.passes {
			st.passes[i].list(st)
		}
		st.listed, st.version = true, version
	}
	if !st.plain {
		st.begin(active)
		s.openPosts(st, active)
	}
	if leader.runsAlone {
		s.alone = leader.sys
	}

	b := &s.batch
	expected, timed := 0.0, b.traced || s.port.TimeAll
	for rest := active; rest != 0; rest &= rest - 1 {
		meter := &st.phases[first(rest)].meter
		meter.runs++
		expected += meter.expected()
		timed = timed || meter.runs >= meter.timeAt
	}
	long := expected >= s.tuning.Parallel
	b.timed = timed || long
	switch {
	case len(st.phases) > 1 || b.timed || !st.plain || s.checker != nil:
		failure = s.runJobs(st, active, long)
	case leader.tile != nil:
		leader.runShort(st.passes[0].spans)
	default:
		leader.label.set()
		if err := leader.work.run(ecs.Chunk{}, 0, 0, 1); err != nil {
			return s.failure(leader.sys, err)
		}
	}

	m := len(st.phases) - 1 // no other can have commands that are not deferred
	if last := st.phases[m]; last.sys.records() && last.last && !last.sys.deferred && active>>m != 0 && failure == nil {
		s.world.Unlock()
		return s.apply(last, b.timed)
	}
	return failure
}

// begin begins the active phases. Those that are fused have nothing to begin.
func (st *stage) begin(active set) {
	for _, ph := range st.phases {
		if !ph.first || !ph.last {
			ph.sys.running = ph
		}
	}
	for i := range st.passes {
		p := &st.passes[i]
		switch ph := st.phases[first(p.members)]; {
		case p.members&active == 0:
		case ph.split == byIndex:
			ph.label.set() // its count is the user's code
			ph.work.begin(p.spans)
			ph.meter.rows = p.spans[0].rows
		default:
			ph.work.begin(p.spans)
		}
	}
}

// openPosts begins the posts of the active phases, and sealPosts ends them.
func (s *Scheduler) openPosts(st *stage, active set) {
	for m := range each(active) {
		for _, p := range st.phases[m].posts {
			s.current = st.phases[m].sys // a scatter to cells calls the user's code
			p.begin()
		}
	}
}

func (st *stage) sealPosts(active set) {
	for m := range each(active) {
		for _, p := range st.phases[m].posts {
			p.seal()
		}
	}
}

// due returns the phases of st that run in this step. Only the first can have conditions.
func (s *Scheduler) due(st *stage) (active set) {
	for m, ph := range st.phases {
		sys := ph.sys
		if ph.first {
			sys.skipped = !sys.due() || !sys.allowed()
		}
		if !sys.skipped {
			active |= 1 << m
		}
	}
	return active
}

// runShort is runJobs for a stage of one short per-chunk job, for which even one task would
// cost as much as the work. It leaves a panic to Step.
func (ph *phase) runShort(spans []span) {
	ph.label.set()
	ph.drive(true)
	for i := range spans {
		ph.tile(ecs.Chunk(ph.filter.Chunk(spans[i].block)))
	}
	ph.drive(false)
}

// runJobs runs the active phases to their ends.
func (s *Scheduler) runJobs(st *stage, active set, long bool) *Error {
	if s.checker != nil {
		s.checker.arm(s.world, st.phases[0])
	}
	st.drive(active, true)
	failure, failed := s.runTasks(st, active, long)
	st.drive(active, false)
	if !st.plain {
		st.sealPosts(active)
	}
	if failure != nil { // one by one, the later members would not have run
		later := active &^ (1<<(failed+1) - 1)
		for m := range each(later) {
			st.phases[m].meter.runs--
		}
		active &^= later
	}
	if s.batch.timed {
		s.collect(st, active)
	}
	if s.checker != nil && failure == nil {
		if failure = s.check(st.phases[0].sys); failure != nil {
			return failure
		}
	}
	if !st.plain {
		if earlier := s.merge(st, active&(1<<failed-1)); earlier != nil {
			return earlier
		}
	}
	return failure
}

func (st *stage) drive(active set, on bool) {
	for ; active != 0; active &= active - 1 {
		st.phases[first(active)].drive(on)
	}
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
		switch from := len(b.tasks); {
		case !long:
			t := p.whole(members, &s.tuning)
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
			b.tasks = append(b.tasks, p.whole(members, &s.tuning))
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

// collect moves the workers' times to the phases' meters.
func (s *Scheduler) collect(st *stage, active set) {
	for m := range each(active) {
		meter, spent := &st.phases[m].meter, time.Duration(0)
		for w := range s.batch.sheets {
			sheet := &s.batch.sheets[w]
			spent += sheet.spent[m]
			meter.sampled += sheet.sampled[m]
			sheet.spent[m], sheet.sampled[m] = 0, 0
		}
		st.phases[m].sys.beginReading()
		meter.record(spent)
	}
}

// merge ends the phases among members that have something to merge or to deliver.
func (s *Scheduler) merge(st *stage, members set) (failure *Error) {
	for ; members != 0 && failure == nil; members &= members - 1 {
		ph := st.phases[first(members)]
		if ph.merges() {
			checked := s.checker != nil && ph.sys.overlap
			if checked {
				s.checker.arm(s.world, ph)
			}
			if s.finish(ph, s.batch.timed, ph.work.merge); checked {
				failure = s.check(ph.sys)
			}
		}
		if ph.sys.deliveries != nil && ph.last && failure == nil {
			failure = s.deliver(ph.sys)
		}
	}
	return failure
}

// apply applies the commands of the system whose last phase is ph.
func (s *Scheduler) apply(ph *phase, timed bool) (failure *Error) {
	merging := ph.meter.ending
	s.cells.Running = ph.sys.parent.clock
	s.finish(ph, timed, func() {
		if err := ph.sys.apply(); err != nil {
			failure = s.failure(ph.sys, err)
		}
	})
	ph.meter.countAsCommands(ph.meter.ending - merging)
	return failure
}

// finish runs what follows a phase's tasks, alone.
func (s *Scheduler) finish(ph *phase, timed bool, part func()) {
	s.current, s.alone = ph.sys, ph.sys
	ph.label.set()
	if !timed {
		part()
		return
	}
	began := s.now()
	trace.WithRegion(ph.label.Context, ph.name(), part)
	ph.meter.extend(s.now() - began)
}
