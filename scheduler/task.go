package scheduler

import (
	"runtime/pprof"
	"runtime/trace"
	"time"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// A task is the part of a pass from start up to end.
type task struct {
	pass       *pass
	members    set
	lane       uint32
	start, end position
	tile       int           // rows
	elapsed    time.Duration // of a fused task that was timed
	// If the task failed, start is the first row that no member has been given.
	failure *Error
	failed  int // the member
}

// A batch is the tasks of one stage.
type batch struct {
	scheduler     *Scheduler
	stage         *stage
	tasks         []task
	trials        []trial
	timed, traced bool
	sheets        []timesheet // by worker
}

// A trial is the range of a batch's tasks that try out the sizes of one tiler.
type trial struct {
	tiler    *tiler
	from, to int
}

// times is indexed by the members of a stage.
type times [maxStage]time.Duration

// A timesheet is what one worker has measured in a batch.
type timesheet struct {
	spent   times
	sampled times // of fused members: what their sampled tiles say that they spent
}

// A cursor is how far a task has come: member is running, on rows before next.
type cursor struct {
	next   position
	member int
}

// Do runs a task for the pool.
func (b *batch) Do(worker, i int) {
	b.attempt(worker, &b.tasks[i])
	pprof.SetGoroutineLabels(b.scheduler.labels)
}

// attempt runs t, and records in it an error, a panic or a Goexit.
func (b *batch) attempt(worker int, t *task) {
	at, returned := cursor{t.start, first(t.members)}, false
	defer func() {
		if !returned {
			t.failure = b.scheduler.interrupted(b.stage.phases[at.member].sys, recover())
			t.start, t.failed = at.next, at.member
		}
	}()
	switch {
	case b.timed:
		b.observe(t, &at, &b.sheets[worker])
	case several(t.members):
		b.sweep(t, &at, nil)
	default:
		b.single(t, b.stage.phases[at.member], at.member)
	}
	returned = true
}

// rows returns the part of a span that belongs to t.
func (t *task) rows(span int) (from, to int) {
	to = t.pass.spans[span].rows
	if span == t.start.span {
		from = t.start.row
	}
	if span == t.end.span {
		to = t.end.row
	}
	return from, to
}

// single runs a task of one phase.
func (b *batch) single(t *task, ph *phase, member int) {
	ph.label.set()
	for i := t.start.span; i <= t.end.span && i < len(t.pass.spans); i++ {
		sp := &t.pass.spans[i]
		from, to := t.rows(i)
		if sp.members&t.members == 0 || from >= to {
			continue
		}
		var chunk ecs.Chunk
		if sp.block != nil {
			chunk = ecs.Chunk(ph.filter.Tile(sp.block, sp.offset+from, sp.offset+to, t.lane))
		}
		if err := ph.work.run(chunk, i, from, to); err != nil {
			t.failure, t.failed = b.scheduler.failure(ph.sys, err), member
			return
		}
	}
}

// sweep runs a task of fused phases. Given shares, it adds to them an estimate
// of each member's time, from the first tile of each span.
func (b *batch) sweep(t *task, at *cursor, shares *times) {
	for i := t.start.span; i <= t.end.span && i < len(t.pass.spans); i++ {
		block, members := t.pass.spans[i].block, t.pass.spans[i].members&t.members
		from, to := t.rows(i)
		if members == 0 || from >= to {
			continue
		}
		tile := t.tile
		if !several(members) || b.traced {
			tile = archetype.MaxBlockRows
		}
		at.next.span = i
		if shares != nil {
			at.next.row = min(from+tile, to)
			b.sample(t, at, members, from, to, shares)
			from = at.next.row
		}
		for phases := b.stage.phases; from < to; from += tile {
			end := min(from+tile, to)
			at.next.row = end
			for rest := members; rest != 0; rest &= rest - 1 {
				at.member = first(rest)
				ph := phases[at.member]
				ph.label.set()
				ph.tile(ecs.Chunk(ph.filter.Tile(block, from, end, t.lane)))
			}
		}
	}
}

// sample runs the tile from from to at.next under the clock and the tracer, and
// counts it for the rows up to to.
func (b *batch) sample(t *task, at *cursor, members set, from, to int, shares *times) {
	block, end := t.pass.spans[at.next.span].block, at.next.row
	before := b.scheduler.now()
	for m := range each(members) {
		at.member = m
		ph := b.stage.phases[m]
		ph.label.set()
		chunk := ecs.Chunk(ph.filter.Tile(block, from, end, t.lane))
		trace.WithRegion(ph.label.Context, ph.name(), func() { ph.tile(chunk) })
		after := b.scheduler.now()
		shares[m] += (after - before) * time.Duration(to-from) / time.Duration(end-from)
		before = after
	}
}

// observe runs t, and adds its time to sheet.
func (b *batch) observe(t *task, at *cursor, sheet *timesheet) {
	now := b.scheduler.now
	began := now()
	if ph := b.stage.phases[at.member]; !several(t.members) {
		trace.WithRegion(ph.label.Context, ph.name(), func() { b.single(t, ph, at.member) })
		sheet.spent[at.member] += now() - began
		return
	}
	var shares times
	b.sweep(t, at, &shares)
	t.elapsed = now() - began
	var total time.Duration
	for m := range each(t.members) {
		total += shares[m]
		sheet.sampled[m] += shares[m]
	}
	if total == 0 { // a coarse clock did not tick in these samples, so go by all earlier ones
		for m := range each(t.members) {
			shares[m] = b.stage.phases[m].meter.sampled + 1
			total += shares[m]
		}
	}
	for m := range each(t.members) {
		sheet.spent[m] += time.Duration(float64(t.elapsed) * float64(shares[m]) / float64(total))
	}
}

// verdict returns the failure that running the systems one by one would have met
// first, if any, and its member. For that, the members before a failed one must
// get the rows that they missed.
func (b *batch) verdict() (failure *Error, member int) {
	member = maxStage
	for i := range b.tasks {
		for t := &b.tasks[i]; t.failure != nil; {
			if t.failed < member {
				failure, member = t.failure, t.failed
			}
			t.failure, t.members = nil, t.members&(1<<member-1)
			if t.members != 0 {
				b.attempt(0, t)
			}
		}
	}
	return failure, member
}
