package bench

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/machine"
	"github.com/colonnade-ecs/colonnade/bench/internal/measure"
	"github.com/colonnade-ecs/colonnade/bench/internal/output"
	"github.com/colonnade-ecs/colonnade/bench/internal/plan"
	"github.com/colonnade-ecs/colonnade/bench/internal/render"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
)

const (
	defaultSamples = 15
	maxSamples     = 10_000
	defaultSample  = 5 * time.Millisecond
)

// RunOptions are the options of [Run].
type RunOptions struct {
	Selection
	// Samples is the number of samples of each strategy on each case, by default 15.
	Samples int
	// Time is how long those samples take together, by default 5 ms for each.
	Time time.Duration
	// Format is "table", "json", "csv" or "go". It defaults to what the extension
	// of Out implies, and otherwise to "table".
	Format string
	// Out is a file to get the results in Format. The writer then gets the table.
	Out string
	// Report is a file to get the HTML report.
	Report string
	// Progress gets a progress bar if it is a terminal.
	Progress io.Writer
}

// Run measures the selection and writes the results. Output files are checked
// before anything is measured, and replaced atomically.
//
// If ctx is cancelled, Run writes what is finished, replaces no existing file
// with it, and returns ctx's error. One op may still be ending in the background.
func Run(ctx context.Context, w io.Writer, o RunOptions) error {
	p, err := plan.Run(plan.Request(o.Selection))
	if err != nil {
		return err
	}
	return o.carryOut(ctx, w, p, "")
}

// SweepOptions are the options of [Sweep].
type SweepOptions struct {
	RunOptions
	// Vary is "entities" (the default), "tables", "width", "churn" or "workers".
	Vary string
	// Values are what to try: a width in bytes, a churn in percent of the entities
	// a step, and otherwise a count.
	Values []float64
	// Plot is a file to get the time curves of one workload as SVG.
	Plot string
}

// Sweep is [Run] at each value of one setting. It also measures the machine's
// streaming bandwidth, and finds where the strategies cross over.
func Sweep(ctx context.Context, w io.Writer, o SweepOptions) error {
	p, err := plan.Sweep(plan.Request(o.Selection), o.Vary, o.Values)
	if err != nil {
		return err
	}
	if o.Plot != "" && p.Jobs[0].Workload != p.Jobs[len(p.Jobs)-1].Workload {
		return usage.Errorf("a plot shows one workload: choose one, or use --report")
	}
	return o.carryOut(ctx, w, p, o.Plot)
}

func (o RunOptions) carryOut(ctx context.Context, w io.Writer, p *plan.Plan, plot string) error {
	settings, err := o.settings()
	if err != nil {
		return err
	}
	out, err := output.Check(output.Request{Format: o.Format, Out: o.Out, Report: o.Report, Plot: plot, Inputs: plan.Request(o.Selection).Files()})
	if err != nil {
		return err
	}
	set := &results.Set{
		Version: results.Version, Date: time.Now().UTC().Format(time.RFC3339),
		Machine: machine.Describe(), Build: measure.Build(), Seed: o.Seed, Fusion: !o.NoFusion, Skipped: p.Skipped,
	}
	bar := render.NewProgress(o.Progress)
	settings.Progress = func(c results.Case, done float64) { bar.Show(c.String(), done) }
	settings.Parts = p.Axis == ""
	if p.Axis != "" {
		bar.Show("streaming bandwidth", 0)
		set.Sweep = &results.Sweep{Axis: p.Axis, Bandwidth: machine.MeasureBandwidth(ctx, set.Machine)}
	}
	set.Results, err = measure.Run(ctx, p.Jobs, settings)
	bar.Clear()
	if len(set.Results) == 0 {
		return err
	}
	set.Interrupted = err != nil
	set.Conclude(p.Scenarios...)
	return errors.Join(err, out.Write(w, set))
}

func (o RunOptions) settings() (measure.Settings, error) {
	if o.Samples < 0 || o.Samples > maxSamples {
		return measure.Settings{}, usage.Errorf("samples must be from 1 to %d, not %d", maxSamples, o.Samples)
	}
	if o.Time < 0 {
		return measure.Settings{}, usage.Errorf("the time must be positive, not %v", o.Time)
	}
	s := measure.Settings{Rounds: cmp.Or(o.Samples, defaultSamples), Sample: defaultSample}
	if o.Time > 0 {
		s.Sample = o.Time / time.Duration(s.Rounds)
	}
	return s, nil
}
