package scheduler

// Every kind of job does its work in three parts, which is all that running one
// needs to know of it:
//
//	begin ─┬─ run, run, …   worker 1 ─┬─ merge
//	       └─ run, run, …   worker 2 ─┘
//
// begin and merge run on the goroutine that steps, with no task under way.

import (
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// A recipe is one phase of a Job, not yet bound to a system.
type recipe struct {
	tile  func(ecs.Chunk) // if the work can be fused: runs it on any rows of query
	mail  mailer          // a post of its own that it fills, if any
	owner *System         // the one system that may run it, if any
	work  work
	query *ecs.Query // whose chunks are dealt out, if any
	split split
}

// A split says where a phase's work may be cut into tasks.
type split uint8

const (
	unsplit split = iota
	byRow
	byBlock // so that what is merged does not depend on the workers
	byIndex
)

type work interface {
	// fresh returns the work for one more system, so that two share no state.
	fresh() work
	// begin gets the spans that are about to run. Work without a query has one, and
	// may set its length.
	begin(spans []span)
	// run does the rows or indexes from from up to to of one span; c is those rows,
	// if there is a query. Pieces that do not overlap may run at once.
	run(c ecs.Chunk, span, from, to int) error
	// merge ends a run in which every piece was done.
	merge()
}

// plain is embedded by work that has nothing to begin or merge.
type plain struct{}

func (plain) begin([]span) {}
func (plain) merge()       {}

type serialWork struct {
	plain
	call func() error
}

func (w *serialWork) fresh() work                        { return w }
func (w *serialWork) run(ecs.Chunk, int, int, int) error { return w.call() }

type chunkWork struct {
	plain
	tile func(ecs.Chunk)
}

func (w *chunkWork) fresh() work { return w }

func (w *chunkWork) run(c ecs.Chunk, _, _, _ int) error {
	w.tile(c)
	return nil
}

type rangeWork struct {
	plain
	count func() int
	each  func(from, to int)
}

func (w *rangeWork) fresh() work { return w }

func (w *rangeWork) begin(spans []span) {
	if spans[0].rows = w.count(); spans[0].rows < 0 {
		panic(fmt.Errorf("scheduler: the count of PerRange returned %d: return 0 or more", spans[0].rows))
	}
}

func (w *rangeWork) run(_ ecs.Chunk, _, from, to int) error {
	w.each(from, to)
	return nil
}

type reduction[A any] struct {
	initial A
	fold    func(ecs.Chunk) A
	join    func(A, A) A
	done    func(A)
	folded  []A // by span
}

func (r reduction[A]) fresh() work { return &r }

func (r *reduction[A]) begin(spans []span) {
	r.folded = slices.Grow(r.folded[:0], len(spans))[:len(spans)]
}

func (r *reduction[A]) run(c ecs.Chunk, span, _, _ int) error {
	r.folded[span] = r.fold(c)
	return nil
}

func (r *reduction[A]) merge() {
	total := r.initial
	for _, value := range r.folded {
		total = r.join(total, value)
	}
	clear(r.folded)
	r.done(total)
}
