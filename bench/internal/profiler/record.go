// Package profiler records a profile of one workload on one strategy.
//
// The world is built and warmed before recording starts. What cannot be kept
// out by timing, the reset before each op and the profiler's own work, is taken
// out of the profile afterwards by its stack.
package profiler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"time"

	pprofile "github.com/google/pprof/profile"
	"github.com/pkg/profile"

	"github.com/colonnade-ecs/colonnade/bench/internal/machine"
	"github.com/colonnade-ecs/colonnade/bench/internal/plan"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
	"github.com/colonnade-ecs/colonnade/internal/atomicfile"
)

// Kinds lists the kinds of profile.
var Kinds = []string{"cpu", "mem", "allocs", "block", "mutex", "trace"}

// recording is held while a profile is recorded.
var recording sync.Mutex

// A kind says how to record one sort of profile.
type kind struct {
	options []func(*profile.Profile)
	written string // the name that pkg/profile gives the file
	// running names the runtime's profile if it accumulates over the life of the
	// process, so that what it held before has to be subtracted.
	running string
	value   string // the sample type to show
	heading string
	empty   string // what a profile with no samples means
}

// allocRate records every allocation, and heapRate enough of a world to weigh its parts.
const allocRate, heapRate = 1, 512

func kindNamed(name string) kind {
	type options = []func(*profile.Profile)
	return map[string]kind{
		"cpu": {options{profile.CPUProfile}, "cpu.pprof", "", "cpu", "CPU time", "No samples: record for longer."},
		"mem": {
			options{profile.MemProfileHeap, profile.MemProfileRate(heapRate)}, "mem.pprof", "heap",
			"inuse_space", "live memory", "The world holds too little memory to be sampled.",
		},
		"allocs": {
			options{profile.MemProfileAllocs, profile.MemProfileRate(allocRate)}, "mem.pprof", "allocs",
			"alloc_space", "bytes allocated", "The ops allocated nothing.",
		},
		"block": {options{profile.BlockProfile}, "block.pprof", "block", "delay", "time blocked", "No goroutine blocked."},
		"mutex": {options{profile.MutexProfile}, "mutex.pprof", "mutex", "delay", "time waiting for locks", "No lock was contended."},
		"trace": {written: "trace.out"},
	}[name]
}

// Recording is a finished profile.
type Recording struct {
	job     plan.Job
	kind    kind
	path    string
	profile *pprofile.Profile // nil for a trace
	ops     int
	elapsed time.Duration // in the ops
	units   int
	parts   []suite.Part
	times   []time.Duration // of each part, in one op
}

// Record profiles the job's first contender for the given time, or until ctx is
// cancelled, and writes KIND.pprof or trace.out in dir, which it creates.
// Only one recording can be under way in a process. If it would collide with one
// of the calling program's own, that is an error, and the other goes on.
func Record(ctx context.Context, job plan.Job, kindName, dir string, length time.Duration, progress func(done float64)) (*Recording, error) {
	i, err := usage.Choose("profile kind", kindName, Kinds)
	if err != nil {
		return nil, err
	}
	r := &Recording{job: job, kind: kindNamed(Kinds[i]), path: filepath.Join(dir, Kinds[i]+".pprof")}
	if r.isTrace() {
		r.path = filepath.Join(dir, r.kind.written)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, usage.Errorf("cannot make the directory for the profile: %w", err)
	}
	if err := atomicfile.Check(r.path); err != nil {
		return nil, usage.Errorf("%w", err)
	}
	if !recording.TryLock() {
		return nil, errors.New("another profile is being recorded")
	}
	defer recording.Unlock()
	defer machine.LimitHeap()()
	run := func(trial *suite.Trial) {
		r.units = trial.Units
		r.ops, r.elapsed = play(ctx, trial, length, progress)
	}
	if r.isTrace() {
		err = r.recordTrace(ctx, run)
	} else {
		err = r.recordProfile(ctx, dir, run)
	}
	if err != nil {
		return nil, err
	}
	if ctx.Err() == nil {
		err = r.timeSystems(ctx, length/10)
	}
	return r, err
}

// recordTrace does without pkg/profile, which drops the errors of writing: a
// trace that was cut short cannot be told from a whole one afterwards. The
// runtime drops them too, but atomicfile's writer keeps the first.
func (r *Recording) recordTrace(ctx context.Context, run func(*suite.Trial)) error {
	trial, err := r.warmed(r.job.Params)
	if err != nil {
		return err
	}
	defer trial.Close()
	runtime.GC()
	if err := ctx.Err(); err != nil {
		return err
	}
	return atomicfile.Write(r.path, func(w io.Writer) error {
		if trace.Start(w) != nil {
			return errors.New("this process is already recording a trace, and Go allows only one")
		}
		defer trace.Stop()
		run(trial)
		return nil
	})
}

func (r *Recording) recordProfile(ctx context.Context, dir string, run func(*suite.Trial)) error {
	// pkg/profile writes in place, under a fixed name.
	scratch, err := os.MkdirTemp(dir, ".recording")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	base, err := r.record(ctx, scratch, run)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(filepath.Join(scratch, r.kind.written))
	if err != nil {
		return err
	}
	// A profile is compressed with a checksum, so one that was cut short does not parse.
	if r.profile, err = r.clean(data, base); err != nil {
		return fmt.Errorf("the profile was not written whole; is the disk full? %w", err)
	}
	return atomicfile.Write(r.path, r.profile.Write)
}

func (r *Recording) isTrace() bool { return r.kind.value == "" }
func (r *Recording) isHeap() bool  { return r.kind.running == "heap" }

// record runs the ops under the profiler, and returns the profile to subtract, if any.
func (r *Recording) record(ctx context.Context, scratch string, run func(*suite.Trial)) (base []byte, err error) {
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 0
	if r.isHeap() {
		// The world is what this profile is of, so sampling begins before it is built.
		base = r.snapshot(heapRate)
	}
	trial, err := r.warmed(r.job.Params)
	if err != nil {
		return nil, err
	}
	defer trial.Close()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.kind.running == "allocs" {
		base = r.snapshot(allocRate)
	} else if !r.isHeap() {
		base = r.snapshot(0)
	}
	stop, err := r.kind.start(scratch)
	if err != nil {
		return nil, err
	}
	defer stop()
	run(trial)
	if runtime.MemProfileRate > 0 {
		runtime.GC() // a memory profile is as of the last collection
	}
	return base, nil
}

// snapshot sets the rate of memory sampling, which scales what the runtime
// writes, and returns the running profile as it stands.
func (r *Recording) snapshot(rate int) []byte {
	runtime.MemProfileRate = rate
	runtime.GC()
	if r.kind.running == "" {
		return nil
	}
	var b bytes.Buffer
	_ = pprof.Lookup(r.kind.running).WriteTo(&b, 0) // a Buffer does not fail
	return b.Bytes()
}

func (r *Recording) warmed(p suite.Params) (*suite.Trial, error) {
	trial, err := r.job.Work.Prepare(r.job.Contenders[0].Strategy, p)
	if err != nil {
		return nil, err
	}
	trial.Play(2)
	return trial, nil
}

// play runs ops for about the given time, and returns their number and their own time.
func play(ctx context.Context, t *suite.Trial, length time.Duration, progress func(float64)) (ops int, elapsed time.Duration) {
	for start, n := time.Now(), 1; ops == 0 || time.Since(start) < length && ctx.Err() == nil; {
		if t.Reset != nil {
			aside(func() { trace.WithRegion(ctx, "reset", t.Reset) })
		}
		began := time.Now()
		for range n {
			t.Op()
		}
		took := time.Since(began)
		ops, elapsed = ops+n, elapsed+took
		if t.Reset == nil && took < time.Millisecond {
			n *= 2 // keeps the clock out of the profile
		}
		aside(func() { progress(float64(began.Sub(start)) / float64(length)) })
	}
	return ops, elapsed
}

// aside runs f under a frame that marks its samples for removal.
//
//go:noinline
func aside(f func()) { f() }

// timeSystems times each system in a world of its own, because the clocks would show in the profile.
func (r *Recording) timeSystems(ctx context.Context, length time.Duration) error {
	runtime.GC() // the estimate allowed for one world
	trial, err := r.warmed(r.job.Params)
	if err != nil {
		return err
	}
	defer trial.Close()
	if trial.TimedOp == nil {
		return nil
	}
	r.parts, r.times = trial.Parts, make([]time.Duration, len(trial.Parts))
	trial.Op = func() { trial.TimedOp(r.times) }
	trial.Play(2)
	clear(r.times)
	ops, _ := play(ctx, trial, length, func(float64) {})
	for i := range r.times {
		r.times[i] /= time.Duration(ops)
	}
	return nil
}
