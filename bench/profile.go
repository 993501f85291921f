package bench

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/plan"
	"github.com/colonnade-ecs/colonnade/bench/internal/profiler"
	"github.com/colonnade-ecs/colonnade/bench/internal/render"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
)

// ProfileOptions are the options of [Profile].
type ProfileOptions struct {
	// Selection must come to one workload, strategy, size and number of workers.
	// The defaults are the workload "frame" and the strategy "archetype".
	Selection
	// Kind is "cpu" (the default), "mem", "allocs", "block", "mutex" or "trace".
	Kind string
	// Time is how long to record, by default 3 s.
	Time time.Duration
	// Out is the directory to get KIND.pprof or trace.out, by default the current one.
	Out string
	// Progress gets a progress bar if it is a terminal.
	Progress io.Writer
}

// Profile records a profile with set-up left out, and writes a summary of it.
// If ctx is cancelled while it records, it keeps what it has and returns ctx's error.
//
// If the program is already recording a profile that this one would disturb, Profile
// returns an error and leaves that running. It puts back the rates of memory and mutex
// profiling. The rate of block profiling cannot be read, so the kind "block" leaves it off.
func Profile(ctx context.Context, w io.Writer, o ProfileOptions) error {
	if o.Time < 0 {
		return usage.Errorf("the time must be positive, not %v", o.Time)
	}
	job, err := plan.One(plan.Request(o.Selection))
	if err != nil {
		return err
	}
	bar := render.NewProgress(o.Progress)
	rec, err := profiler.Record(ctx, job, cmp.Or(o.Kind, "cpu"), cmp.Or(o.Out, "."), cmp.Or(o.Time, 3*time.Second),
		func(done float64) { bar.Show("recording", done) })
	bar.Clear()
	if err != nil {
		return err
	}
	return errors.Join(ctx.Err(), rec.Write(w))
}
