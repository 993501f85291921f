package scheduler

import (
	"context"
	"errors"
	"fmt"
)

const maxWorkers = 1024

// An Option configures a scheduler. None but [Named] changes the result of a step.
type Option func(*Scheduler)

// Workers sets how many goroutines run systems, the caller of [Scheduler.Step]
// among them. Zero, the default, means [runtime.GOMAXPROCS]. It panics unless n
// is from 0 to 1,024.
func Workers(n int) Option {
	if n < 0 || n > maxWorkers {
		panic(fmt.Errorf("scheduler: Workers(%d): choose 1 to %d, or 0 for one on each core", n, maxWorkers))
	}
	return func(s *Scheduler) { s.workers = n }
}

// Fusion sets whether consecutive [PerChunk] systems that share a component run
// over one small tile of rows before the next. It is on by default.
func Fusion(on bool) Option { return func(s *Scheduler) { s.fusion = on } }

// Checked fails a step in which a system changes what it declared read-only, also
// through a slice, a map or a pointer, or, unless it runs alone, uses a query,
// lookup, tracker or inbox or changes a resource that it did not declare. The error
// matches [ErrAccess], and names the system and the type. It also refuses to step,
// with [ErrMissed], once a system has missed a step in which it was due.
//
// It is for development: systems run one at a time, and what they read is copied and
// compared. It cannot see an undeclared resource being read, or any other shared
// variable: the race detector finds those.
func Checked() Option { return func(s *Scheduler) { s.checker = new(checker) } }

// Labels sets the context to whose pprof labels each system adds system=NAME, with
// group=NAME and scheduler=NAME if it has those, and to whose trace task its regions
// belong. A step leaves the calling goroutine with the labels of ctx, which by default
// has none.
func Labels(ctx context.Context) Option {
	if ctx == nil {
		panic(errors.New("scheduler: Labels(nil): pass a context"))
	}
	return func(s *Scheduler) { s.labels = ctx }
}

// A SystemOption configures one system, or a [Scheduler.Group].
type SystemOption func(*System)

// Before moves a system up so that it runs before the named one, which may be
// added later. If that is outside the system's group, the whole group moves, as with [After].
func Before(name string) SystemOption {
	return func(sys *System) { sys.before = append(sys.before, name) }
}

// After holds a system back so that it runs after the named one, which may be
// added later.
func After(name string) SystemOption {
	return func(sys *System) { sys.after = append(sys.after, name) }
}

// Every runs a system when its [System.Steps] is a multiple of n: in the
// first step, and every nth after it. It panics if n is less than 1.
func Every(n int) SystemOption {
	if n < 1 {
		panic(fmt.Errorf("scheduler: Every(%d): the period must be at least 1", n))
	}
	return func(sys *System) { sys.every = uint64(n) }
}

// Startup runs a system only when its [System.Steps] is 0, so not again in a
// run that is resumed from a checkpoint. Add it before the first step.
func Startup() SystemOption { return func(sys *System) { sys.startup = true } }

// When runs a system only if condition returns true. The condition is called
// alone, like a [Serial] job, once the earlier systems have ended and their
// commands are applied, and only if the system is otherwise due. Several
// conditions are tried in order until one is false.
func When(condition func() bool) SystemOption {
	if condition == nil {
		panic(errors.New("scheduler: When(nil): pass a function"))
	}
	return func(sys *System) { sys.conditions = append(sys.conditions, condition) }
}

// Overlap promises that a [Serial] job, or the done of a [Reduce], reaches shared
// data only through the handles that its system declared. Systems that do not
// conflict with it may then run meanwhile. Its buffer refuses Reserve.
func Overlap() SystemOption { return func(sys *System) { sys.overlap = true } }

// FoldRows cuts the chunks of a system's [Reduce] into ones of at most n rows, so
// that a costly fold over few entities spreads over the workers. The cuts go by row
// number, so a float sum still has the same bits at any worker count, but they may
// differ from those for another n. It panics if n is less than 1, and
// [Scheduler.Add] does if the job has no Reduce.
func FoldRows(n int) SystemOption {
	if n < 1 {
		panic(fmt.Errorf("scheduler: FoldRows(%d): a chunk must have at least 1 row", n))
	}
	return func(sys *System) { sys.foldRows = n }
}

// DeferCommands applies a system's commands at the end of the step, or of its group's
// step, in the order of the systems, so that later systems need not wait for it and can
// fuse with it.
func DeferCommands() SystemOption { return func(sys *System) { sys.deferred = true } }
