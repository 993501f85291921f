package scheduler

import (
	"cmp"
	"iter"
	"math"
	"math/bits"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

const (
	tasksPerWorker = 32 // at most; bounds both the lanes and the wait for the last task
	rowAlignment   = 16 // cuts at multiples of this keep cache lines and SIMD lanes whole
)

// A pass is phases that walk their blocks together. Its spans are the union of those
// blocks, in iteration order, and it is cut into tasks wherever the expected cost
// reaches an equal share:
//
//	spans   | block 1: A B | block 2: A | block 3: A B |
//	tasks   |  0  |  1   |       2       |   3   |  4  |
type pass struct {
	members set
	spans   []span
	tiler   tiler
}

type span struct {
	block   *archetype.Block // nil for a phase without a query
	offset  int              // the row of block at which the span begins
	rows    int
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
	seen := map[*archetype.Component]bool{}
	for m := range each(members) {
		for _, u := range st.phases[m].uses {
			if u.Local && u.Component != nil && !seen[u.Component] {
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
	switch ph := st.phases[first(p.members)]; {
	case ph.filter == nil:
		p.spans, ph.meter.rows = append(p.spans, span{rows: 1, members: p.members}), 1
		return
	case ph.tile == nil && ph.driver.HasSieve:
		p.listChunks(ph)
		return
	case !several(p.members):
		for _, b := range ph.filter.Blocks() {
			for offset, most := 0, ph.foldRows(); offset < b.Len(); offset += most {
				p.spans = append(p.spans, span{b, offset, min(most, b.Len()-offset), p.members})
			}
		}
		ph.meter.rows = ph.filter.Count()
		return
	}
	var rest [maxStage][]*archetype.Block
	var left set
	for m := range each(p.members) {
		st.phases[m].meter.rows = st.phases[m].filter.Count()
		if rest[m] = st.phases[m].filter.Blocks(); len(rest[m]) > 0 {
			left |= 1 << m
		}
	}
	for left != 0 {
		next := span{block: rest[first(left)][0]}
		for m := range each(left) {
			if b := rest[m][0]; b == next.block {
				next.members |= 1 << m
			} else if b.Order() < next.block.Order() {
				next = span{block: b, members: 1 << m}
			}
		}
		next.rows = next.block.Len()
		for m := range each(next.members) {
			if rest[m] = rest[m][1:]; len(rest[m]) == 0 {
				left &^= 1 << m
			}
		}
		p.spans = append(p.spans, next)
	}
}

// whole returns the task of running the active members over all of p.
func (p *pass) whole(active set, tuning *world.Tuning) task {
	return task{pass: p, members: active, end: position{span: len(p.spans)}, tile: cmp.Or(tuning.TileRows, p.tiler.rows[p.tiler.best])}
}

// A position is a row of one of a pass's spans.
type position struct{ span, row int }

// cut appends the tasks of the active members of p. They are of about equal
// cost, however uneven the tables and whichever members match each.
func (s *Scheduler) cut(tasks []task, st *stage, p *pass, active set) []task {
	next := p.whole(active, &s.tuning)
	leader := st.phases[first(active)]
	if leader.split == unsplit {
		return append(tasks, next)
	}
	total := 0.0
	for m := range each(active) {
		total += st.phases[m].meter.expected()
	}
	if total == 0 {
		return tasks
	}
	// A power of two, so that noise seldom moves commands to buffers that must grow.
	n := 1 << bits.Len(uint(min(total/s.tuning.Grain/2, maxWorkers*tasksPerWorker)))
	n = min(n, s.workers*tasksPerWorker)
	if leader.confined {
		n = 1
	}
	share, spent, cuts := total/float64(n), 0.0, 1
	for i, sp := range p.spans {
		perRow := 0.0
		for m := range each(sp.members & active) {
			perRow += st.phases[m].costPerRow(sp)
		}
		rows := sp.rows
		cost := float64(perRow * float64(rows))
		for ; cuts < n; cuts++ {
			goal := float64(share*float64(cuts)) - spent
			if goal >= cost || cost == 0 {
				break
			}
			at := position{i, int(max(goal, 0) / perRow)}
			if leader.split == byBlock {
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
		st.phases[m].needLanes(int(next.lane) + 1)
	}
	return append(tasks, next)
}
