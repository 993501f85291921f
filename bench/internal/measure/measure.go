// Package measure times the jobs of a plan.
//
// All the contenders of a job are built first and must agree on a checksum. They
// are then timed in rounds: one short sample each, in a shuffled order. A change
// in the machine's speed thus falls on all alike, and cancels in their ratios.
// Jobs that are joined share their rounds, so that the same holds between them.
package measure

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/clock"
	"github.com/colonnade-ecs/colonnade/bench/internal/machine"
	"github.com/colonnade-ecs/colonnade/bench/internal/plan"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

// Settings say how long to measure.
type Settings struct {
	Rounds int
	Sample time.Duration // the length of one sample
	// Parts asks for the time of each system and of the changes, where an op is a step.
	Parts bool
	// Progress, if not nil, is told between samples of the case in hand and the
	// share of the work done, from 0 to 1. It is not called once Run has returned.
	Progress func(c results.Case, done float64)
}

// Run measures the jobs and returns their ranked results.
//
// If ctx is cancelled, Run returns at once with ctx's error and the results of
// every whole round. The op or set-up under way cannot be stopped, and ends in
// the background.
func Run(ctx context.Context, jobs []plan.Job, s Settings) ([]results.Result, error) {
	r := &runner{Settings: s}
	for i := range jobs {
		for _, c := range jobs[i].Contenders {
			r.total += r.startCost(c) + float64(s.Rounds)*r.sampleCost(c)
		}
	}
	defer machine.LimitHeap()()
	finished := make(chan error, 1)
	go func() { finished <- r.runAll(ctx, jobs) }()
	var err error
	select {
	case err = <-finished:
	case <-ctx.Done():
		err = ctx.Err()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Progress = nil
	var all []results.Result
	for _, group := range r.groups {
		all = append(all, summarize(group)...)
	}
	return all, err
}

// A tally is what a contender has to show after a whole round.
type tally struct {
	results.Result
	units  int
	moved  int64
	allocs []float64
}

type runner struct {
	Settings

	mu          sync.Mutex // guards Progress and what follows
	groups      [][]tally  // one for each job with a whole round
	done, total float64    // rough nanoseconds
}

// The progress estimate takes a nanosecond for each byte of a world as the time of an op.
func (r *runner) startCost(c plan.Contender) float64 { return 15 * float64(c.Bytes) }
func (r *runner) sampleCost(c plan.Contender) float64 {
	return float64(r.Sample) + float64(c.Bytes)
}

func (r *runner) advance(c results.Case, cost float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done += cost
	if r.Progress != nil {
		r.Progress(c, r.done/r.total)
	}
}

func (r *runner) runAll(ctx context.Context, jobs []plan.Job) error {
	for first, end := 0, 0; first < len(jobs); first = end {
		for end++; end < len(jobs) && jobs[end].Joined; {
			end++
		}
		if err := r.run(ctx, first, jobs[first:end]); err != nil {
			return err
		}
	}
	return nil
}

// run times jobs in the same rounds. index is that of the first among all jobs.
func (r *runner) run(ctx context.Context, index int, jobs []plan.Job) error {
	var field []contender
	defer func() {
		for i := range field {
			field[i].close()
		}
	}()
	for i := range jobs {
		job, first := &jobs[i], len(field)
		r.advance(job.Case, 0)
		for _, entry := range job.Contenders {
			if err := ctx.Err(); err != nil {
				return err
			}
			field = append(field, contender{job: job, entry: entry, clock: clock.System()})
			if err := field[len(field)-1].start(); err != nil {
				return err
			}
			r.advance(job.Case, r.startCost(entry))
		}
		if err := agree(field[first:]); err != nil {
			return err
		}
	}
	order := rand.New(rand.NewPCG(jobs[0].Params.Seed, uint64(index)))
	hasParts := r.Parts && jobs[0].Work.HasParts()
	for round := range r.Rounds {
		if err := rebuild(ctx, field, order.Perm(len(field))); err != nil {
			return err
		}
		for _, i := range order.Perm(len(field)) {
			if err := ctx.Err(); err != nil {
				return err
			}
			field[i].sample(r.Sample, hasParts && round%2 == 0)
			r.advance(jobs[0].Case, r.sampleCost(field[i].entry))
		}
		r.publish(index, field)
	}
	return nil
}

// rebuild frees all the worlds that are due before it builds any, in the given
// order. One freed and built alone would get the same memory back.
func rebuild(ctx context.Context, field []contender, order []int) error {
	due := slices.DeleteFunc(order, func(i int) bool { return !field[i].isDue() })
	for _, i := range due {
		field[i].close()
	}
	if len(due) > 0 {
		runtime.GC()
	}
	for _, i := range due {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := field[i].build(); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) publish(index int, field []contender) {
	var groups [][]tally
	for i := range field {
		c := &field[i]
		if i == 0 || c.job != field[i-1].job {
			groups = append(groups, nil)
		}
		t := tally{c.result, c.trial.Units, c.moved, c.allocs}
		t.Parts = c.parts()
		groups[len(groups)-1] = append(groups[len(groups)-1], t)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.groups = append(r.groups[:index], groups...)
}

// agree fails unless every contender reached the same state.
func agree(field []contender) error {
	first := field[0].result
	if !slices.ContainsFunc(field, func(c contender) bool { return c.result.Checksum != first.Checksum }) {
		return nil
	}
	var sums []string
	for _, c := range field {
		sums = append(sums, c.result.Strategy+" "+c.result.Checksum)
	}
	return fmt.Errorf("%s: the strategies reached different checksums, so one of them is wrong: %s", first.Case, strings.Join(sums, ", "))
}

func summarize(tallies []tally) []results.Result {
	group := make([]results.Result, len(tallies))
	for i, t := range tallies {
		r := t.Result
		median, interval := stats.Summarize(r.Samples)
		r.NsPerEntity, r.Interval = significant(median), interval
		r.NsPerOp = math.Round(1e6*r.NsPerEntity*float64(t.units)) / 1e6
		allocs, _ := stats.Summarize(t.allocs)
		r.AllocsPerOp = math.Floor(allocs)
		r.GBPerS = significant(float64(t.moved) / r.NsPerOp)
		group[i] = r
	}
	results.Rank(group)
	return group
}
