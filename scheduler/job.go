package scheduler

import (
	"errors"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// A Job is what a system does in a step. [Serial], [PerChunk], [PerRange] and
// [Reduce] make one, and [Phases] joins several.
type Job struct{ phases []recipe }

// Serial returns a job that calls run once in each step. Unless its system has
// the [Overlap] option it runs alone, on the goroutine that called
// [Scheduler.Step], and may touch any variable. An error fails the step.
func Serial(run func() error) Job {
	if run == nil {
		panic(errors.New("scheduler: Serial needs a function, and got nil"))
	}
	return Job{[]recipe{{work: &serialWork{call: run}, split: unsplit}}}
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
	return Job{[]recipe{{work: &chunkWork{tile: run}, split: byRow, query: q, tile: run}}}
}

// Reduce returns a job that folds each chunk of q to a value, merges the values
// into initial in iteration order, and passes the result to done. The chunks are
// those of [ecs.Query.Chunks], so a float sum has the same bits at any worker count.
// They have up to 4,032 rows, and each goes to one worker: see [FoldRows].
//
// fold is bound as the function of [PerChunk] is. merge and done run alone and
// may touch any variable, unless the system has the [Overlap] option. done is
// called even if q is empty. Every step begins from a shallow copy of initial, so
// merge must not write to what initial points to.
func Reduce[A any](q *ecs.Query, initial A, fold func(ecs.Chunk) A, merge func(A, A) A, done func(A)) Job {
	if q == nil || fold == nil || merge == nil || done == nil {
		panic(errors.New("scheduler: Reduce needs a query and three functions, and got nil"))
	}
	return Job{[]recipe{{work: &reduction[A]{initial: initial, fold: fold, join: merge, done: done}, split: byBlock, query: q}}}
}

// PerRange returns a job that calls count, alone, and then run on ranges that
// together hold each index from 0 up to that number once. run is bound as the
// function of [PerChunk] is, and may also write the elements from from up to to of
// slices that only its system uses. A negative count fails the step.
func PerRange(count func() int, run func(from, to int)) Job {
	if count == nil || run == nil {
		panic(errors.New("scheduler: PerRange needs two functions, and got nil"))
	}
	return Job{[]recipe{{work: &rangeWork{count: count, each: run}, split: byIndex}}}
}

// Phases returns a job that runs jobs in turn, each to its end before the next
// begins: for instance one that gathers on all workers, a [Serial] one that sums,
// and one that writes back. If one fails, the rest do not run.
//
// Together they are one system: its conditions are tried once, its random streams
// are the same in all, and its commands apply after the last. Each has all of the
// system's handles, except that a job on several workers must leave alone the queries
// that drive the others. Phases panics if it gets no job, or the zero Job.
func Phases(jobs ...Job) Job {
	if len(jobs) == 0 || slices.ContainsFunc(jobs, func(j Job) bool { return j.phases == nil }) {
		panic(errors.New("scheduler: Phases needs one or more jobs, and none may be the zero Job"))
	}
	var all Job
	for _, job := range jobs {
		all.phases = append(all.phases, job.phases...)
	}
	return all
}
