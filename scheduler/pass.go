package scheduler

import (
	"cmp"
	"iter"
	"math"
	"math/bits"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/scope"
)

var tuned = scope.Tuning{Parallel: 30e3, Grain: 8e3}

const (
	tasksPerWorker = 32 // at most; bounds both the lanes and the wait for the last task
	rowAlignment   = 16 // cuts at multiples of this keep cache lines and SIMD lanes whole
)

type pass struct {
	members set
	spans   []span
	tiler   tiler
}

type span struct {
	block   *archetype.Block
	members set
}

func first(s set) int { return bits.TrailingZeros64(s) }

func several(s set) bool { return s&(s-1) != 0 }

// each yields the members of s in order.
func each(s set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(first(s)); s &= s - 1 {
		}
	}
}

// width returns the bytes of one row, over all the columns of members.
func (st *stage) width(members set) (bytes int) {
	seen := map[*scope.Component]bool{}
	for m := range each(members) {
		for _, u := range st.systems[m].uses {
			if u.local && !seen[u.Component] {
				seen[u.Component] = true
				bytes = min(bytes+u.Component.Type().Size(), math.MaxInt32/2)
			}
		}
	}
	return bytes
}

// list merges the blocks of the members' queries, which share one order, and
// counts the rows of each member.
func (p *pass) list(st *stage) {
	p.spans = p.spans[:0]
	switch sys := st.systems[first(p.members)]; {
	case sys.filter == nil:
		sys.meter.rows = 1
		return
	case !several(p.members):
		sys.meter.rows = 0
		for _, b := range sys.filter.Blocks() {
			p.spans = append(p.spans, span{b, p.members})
			sys.meter.rows += b.Len()
		}
		return
	}
	var rest [maxStage][]*archetype.Block
	var left set
	for m := range each(p.members) {
		st.systems[m].meter.rows = 0
		if rest[m] = st.systems[m].filter.Blocks(); len(rest[m]) > 0 {
			left |= 1 << m
		}
	}
	for left != 0 {
		next := span{block: rest[first(left)][0]}
		for m := range each(left) {
			if b := rest[m][0]; b == next.block {
				next.members |= 1 << m
			} else if b.Order() < next.block.Order() {
				next = span{b, 1 << m}
			}
		}
		for m := range each(next.members) {
			st.systems[m].meter.rows += next.block.Len()
			if rest[m] = rest[m][1:]; len(rest[m]) == 0 {
				left &^= 1 << m
			}
		}
		p.spans = append(p.spans, next)
	}
}

// whole returns the task of running the active members over all of p.
func (p *pass) whole(active set, tuning *scope.Tuning) task {
	return task{pass: p, members: active, end: place{span: len(p.spans)}, tile: cmp.Or(tuning.TileRows, p.tiler.rows[p.tiler.best])}
}

// A place is a row of one of a pass's spans.
type place struct{ span, row int }

// cut appends the tasks of the active members of p. They are of about equal
// cost, however uneven the tables and whichever members match each.
func (s *Scheduler) cut(tasks []task, st *stage, p *pass, active set) []task {
	next := p.whole(active, s.tuning)
	leader := st.systems[first(active)]
	if leader.job.serial != nil {
		return append(tasks, next)
	}
	total := 0.0
	for m := range each(active) {
		total += st.systems[m].meter.expected()
	}
	if total == 0 {
		return tasks
	}
	// A power of two, so that noise seldom moves commands to buffers that must grow.
	n := 1 << bits.Len(uint(min(total/s.tuning.Grain/2, maxWorkers*tasksPerWorker)))
	n = min(n, s.workers*tasksPerWorker)
	if leader.confined != "" {
		n = 1
	}
	share, spent, cuts := total/float64(n), 0.0, 1
	for i, sp := range p.spans {
		perRow := 0.0
		for m := range each(sp.members & active) {
			perRow += st.systems[m].meter.perRow
		}
		rows := sp.block.Len()
		cost := float64(perRow * float64(rows))
		for ; cuts < n; cuts++ {
			goal := float64(share*float64(cuts)) - spent
			if goal >= cost || cost == 0 {
				break
			}
			at := place{i, int(max(goal, 0) / perRow)}
			if leader.job.reducer != nil {
				at.row = 0
			} else if share > 8*rowAlignment*perRow {
				at.row &^= rowAlignment - 1
			}
			if at != next.start {
				tasks = append(tasks, next)
				tasks[len(tasks)-1].end, next.start = at, at
				next.lane++
			}
		}
		spent += cost
	}
	for m := range each(active) {
		st.systems[m].needLanes(int(next.lane) + 1)
	}
	return append(tasks, next)
}
