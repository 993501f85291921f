package record

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// RunTo takes steps until the scheduler's step count is steps, and then closes the files.
// If the checkpoint exists, the run first resumes from it. So set the world up as for a new
// run, and call RunTo last.
// A second call with the same checkpoint loads it only if a step of the first failed.
//
// It saves the checkpoint after the first step, whenever interval has passed since it last did,
// and at the end. The checkpoint stays, so a finished run can be extended; delete it to start afresh.
// One with another seed than the world's, or with no steps of this scheduler, is refused with
// [ErrOtherRun]. So a scheduler that is [scheduler.NotSaved] cannot resume.
//
// On Ctrl-C, on SIGTERM or when ctx is done, RunTo finishes the step, saves, and returns
// [ErrInterrupted]. A second signal ends the process at once. A step that fails is not saved.
// RunTo panics if steps or interval is negative.
func (r *Recorder) RunTo(ctx context.Context, steps int, checkpoint string, interval time.Duration) error {
	if steps < 0 || interval < 0 {
		panic(fmt.Errorf("record: RunTo of %d steps with an interval of %v: neither may be negative", steps, interval))
	}
	stopped, restoreSignals := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer restoreSignals()
	context.AfterFunc(stopped, restoreSignals)

	// All that touches the world is done in a stop function, which has its turn even if the scheduler is shared.
	ctx = context.WithoutCancel(ctx)
	run := run{Recorder: r, end: uint64(steps), checkpoint: checkpoint, interval: interval, stopped: stopped}
	var err error
	_ = r.scheduler.RunUntil(ctx, func() bool { err = run.load(); return true }) // takes no step
	if err != nil {
		return errors.Join(err, r.abandon())
	}
	failure := r.scheduler.RunUntil(ctx, func() (over bool) { over, err = run.betweenSteps(); return over || err != nil })
	_ = r.scheduler.RunUntil(ctx, func() bool {
		if r.continues = checkpoint; failure != nil {
			r.continues = ""
		}
		err = errors.Join(failure, err)
		err = errors.Join(err, r.close(err != nil))
		return true
	})
	return err
}

// A run is the state of one call of RunTo.
type run struct {
	*Recorder
	end        uint64
	checkpoint string
	interval   time.Duration
	stopped    context.Context

	first   uint64    // the step count that it began with
	savedAt time.Time // zero until there is a checkpoint
}

func (r *run) load() error {
	seed := r.world.Seed()
	_, err := os.Stat(r.checkpoint)
	resumes := !errors.Is(err, fs.ErrNotExist) && r.checkpoint != r.continues
	if resumes {
		if err := r.LoadFile(r.checkpoint); err != nil {
			return err
		}
		r.savedAt = time.Now()
	}
	switch r.first = r.steps(); {
	case r.world.Seed() != seed:
		return fmt.Errorf("record: checkpoint %s: %w: it has the seed %d, and this run has %d; move or delete it", r.checkpoint, ErrOtherRun, r.world.Seed(), seed)
	case resumes && r.first == 0:
		return fmt.Errorf("record: checkpoint %s: %w: it has no steps of this scheduler, which may have another name now or be NotSaved; "+
			"to start from a saved world, load that first, and give RunTo a file of its own", r.checkpoint, ErrOtherRun)
	case r.first > r.end:
		return fmt.Errorf("record: the run of %s is already at step %d, and cannot end at %d", r.checkpoint, r.first, r.end)
	}
	return nil
}

// betweenSteps saves if it is time to, and reports whether the run is over.
func (r *run) betweenSteps() (over bool, err error) {
	now := r.steps()
	interrupted := now < r.end && r.stopped.Err() != nil
	over = now >= r.end || interrupted
	// Before the first step there is nothing to lose, and the files have not been checked.
	if now != r.first && (over || r.savedAt.IsZero() || time.Since(r.savedAt) >= r.interval) {
		if err := r.SaveFile(r.checkpoint); err != nil {
			return true, err
		}
		r.savedAt = time.Now()
	}
	if interrupted {
		err = fmt.Errorf("%w at step %d (%w): run again to resume from %s", ErrInterrupted, now, context.Cause(r.stopped), r.checkpoint)
	}
	return over, err
}

// abandon closes the files as they are, since the world is not one that they should follow.
func (r *Recorder) abandon() (err error) {
	for _, t := range r.tables {
		t.settled = true
		err = errors.Join(err, t.release())
	}
	return err
}

// SaveFile is [ecs.World.SaveFile] for a program that has a loop of its own. It first makes
// the rows so far survive a power cut, and notes beside each file that this checkpoint is of
// its run. That costs one [ecs.World.Hash].
func (r *Recorder) SaveFile(path string) error {
	if len(r.tables) == 0 {
		return r.world.SaveFile(path)
	}
	hash, err := r.hash()
	if err != nil {
		return err
	}
	for _, t := range r.tables {
		if err := t.guard(func(now uint64) error { return t.mark(now, hash) }); err != nil {
			return err
		}
	}
	if err := r.world.SaveFile(path); err != nil {
		return err
	}
	for _, t := range r.tables {
		if t.owned {
			t.savedMark = t.last.mark(hash)
		}
	}
	return nil
}

// LoadFile is [ecs.World.LoadFile]. If the checkpoint is the latest of [Recorder.SaveFile], the
// files are known to be this run's, so the rows that follow it are dropped and not compared.
// A run that does not repeat itself exactly, as one that records the time of day, needs that.
func (r *Recorder) LoadFile(path string, options ...ecs.LoadOption) error {
	if err := r.world.LoadFile(path, options...); err != nil || len(r.tables) == 0 {
		return err
	}
	hash, err := r.hash()
	for _, t := range r.tables {
		t.loaded, t.settled = hash, false
	}
	return err
}

// hash returns the error with which Hash panics if the world cannot be saved.
func (r *Recorder) hash() (hash uint64, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ = cause.(error); !errors.Is(err, ecs.ErrUnsavable) {
				panic(cause)
			}
		}
	}()
	return r.world.Hash(), nil
}

// mark prepares the table for a checkpoint of the world with the given hash. The mark of
// the checkpoint before stays, since the process may be killed before that is replaced.
func (t *table) mark(now, hash uint64) error {
	if err := t.moveTo(now); err != nil || !t.owned {
		return err
	}
	t.journal.header.Marks = [2]uint64{t.last.mark(hash), t.savedMark}
	if err := t.journal.writeHeader(); err != nil {
		return err
	}
	return errors.Join(t.stream.Sync(), t.journal.file.Sync())
}
