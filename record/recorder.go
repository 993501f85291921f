package record

import (
	"errors"
	"fmt"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

var (
	// ErrOtherRun means that a file holds something that this run did not write, or that
	// another run has it open. The file was left as it was.
	ErrOtherRun = errors.New("the file is not of this run")
	// ErrMissing means that a file lacks rows of steps that the world has already taken.
	ErrMissing = errors.New("rows are missing")
	// ErrInterrupted means that [Recorder.RunTo] stopped early, and saved a checkpoint.
	ErrInterrupted = errors.New("interrupted")
)

// A Recorder writes the files of one scheduler's run. Like the world, it is for one
// goroutine at a time.
type Recorder struct {
	world     *ecs.World
	scheduler *scheduler.Scheduler
	tables    []*table
	continues string // the checkpoint of the last RunTo, unless that left the world in a failed step
}

// New returns a recorder for s, which is a scheduler of w. It has no files yet.
func New(w *ecs.World, s *scheduler.Scheduler) *Recorder {
	return &Recorder{world: w, scheduler: s}
}

// steps returns the scheduler's step count, which is the world's unless it is [scheduler.Named].
func (r *Recorder) steps() uint64 { return r.scheduler.Status("").Steps }

// An Option configures one file.
type Option func(*table)

// Every records only when the step count is a multiple of n: in the first step, and every
// nth after it. It panics if n is less than 1.
func Every(n int) Option {
	if n < 1 {
		panic(fmt.Errorf("record: Every(%d): pass 1 or more", n))
	}
	return func(t *table) { t.every = uint64(n) }
}

// Where narrows [Entities] to the entities that also meet the terms.
func Where(terms ...ecs.Term) Option {
	return func(t *table) { t.terms = append(t.terms, terms...) }
}

// Overwrite gives up the guard against destroying another run's results. A new run
// replaces whatever file it finds, and a resumed run drops the rows that follow its
// checkpoint without comparing them with its own.
func Overwrite() Option { return func(t *table) { t.overwrite = true } }

// add puts the system of t last in the order. It runs in every step, and not only in those
// that it records, because only then does it see every rollback.
func (r *Recorder) add(path string, options []Option, setup func(*table, *scheduler.System)) {
	t := &table{recorder: r, path: path, every: 1}
	for _, option := range options {
		option(t)
	}
	r.scheduler.Add("record "+path, func(sys *scheduler.System) scheduler.Job {
		t.system, t.added = sys, sys.Steps()
		setup(t, sys)
		return scheduler.Serial(func() error { return t.guard(t.step) })
	})
	r.tables = append(r.tables, t)
}

// Close drops the rows of steps that were rolled back or failed, and finishes and closes
// the files. A Parquet file cannot be read until then. Call it between steps, and check its
// error. It may be called again, and a later step opens the files anew.
func (r *Recorder) Close() error { return r.close(false) }

// close is Close, for a run that is either over or will be resumed.
func (r *Recorder) close(willResume bool) (err error) {
	for _, t := range r.tables {
		err = errors.Join(err, t.guard(func(now uint64) error { return t.finish(now, willResume) }))
	}
	return err
}
