package scheduler

import (
	"errors"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// A Job is what a system does in a step. [Serial], [PerChunk] and [Reduce] make one.
type Job struct {
	serial  func() error
	query   *ecs.Query
	chunk   func(ecs.Chunk)
	reducer reducer
}

// Serial returns a job that calls run once in each step. Unless its system has
// the [Overlap] option it runs alone, on the goroutine that called
// [Scheduler.Step], and may touch any variable. An error fails the step.
func Serial(run func() error) Job {
	if run == nil {
		panic(errors.New("scheduler: Serial needs a function, and got nil"))
	}
	return Job{serial: run}
}

// PerChunk returns a job that calls run on chunks that together hold each entity
// of q once. The calls come from several goroutines, and where the chunks begin
// varies from step to step, so the result must not depend on it. run may reach
// shared data that changes only through the handles its system declared. To loop
// over other entities it needs a second query: a loop over q panics.
func PerChunk(q *ecs.Query, run func(ecs.Chunk)) Job {
	if q == nil || run == nil {
		panic(errors.New("scheduler: PerChunk needs a query and a function, and got nil"))
	}
	return Job{query: q, chunk: run}
}

// Reduce returns a job that folds each chunk of q to a value, merges the values
// into initial in iteration order, and passes the result to done. The chunks are
// those of [ecs.Query.Chunks], so a float sum has the same bits at any worker count.
//
// fold is bound as the function of [PerChunk] is. merge and done run alone and
// may touch any variable, unless the system has the [Overlap] option. done is
// called even if q is empty. Every step begins from a shallow copy of initial, so
// merge must not write to what initial points to.
func Reduce[A any](q *ecs.Query, initial A, fold func(ecs.Chunk) A, merge func(A, A) A, done func(A)) Job {
	if q == nil || fold == nil || merge == nil || done == nil {
		panic(errors.New("scheduler: Reduce needs a query and three functions, and got nil"))
	}
	return Job{query: q, reducer: &reduction[A]{initial: initial, fold: fold, merge: merge, done: done}}
}

// A reducer is a reduction without its type parameter.
type reducer interface {
	fresh() reducer
	begin(chunks int)
	add(i int, c ecs.Chunk)
	end()
}

type reduction[A any] struct {
	initial A
	fold    func(ecs.Chunk) A
	merge   func(A, A) A
	done    func(A)
	parts   []A
}

// fresh returns a copy, so that systems given the same Job share no parts.
func (r reduction[A]) fresh() reducer { return &r }

func (r *reduction[A]) begin(chunks int) { r.parts = slices.Grow(r.parts[:0], chunks)[:chunks] }

func (r *reduction[A]) add(i int, c ecs.Chunk) { r.parts[i] = r.fold(c) }

func (r *reduction[A]) end() {
	total := r.initial
	for _, part := range r.parts {
		total = r.merge(total, part)
	}
	clear(r.parts)
	r.done(total)
}
