package scheduler

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/dgryski/go-farm"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/base/pool"
	"github.com/colonnade-ecs/colonnade/internal/base/turn"
	"github.com/colonnade-ecs/colonnade/internal/monitor"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Scheduler runs the systems of one world. Like the world, it is for one
// goroutine at a time; others get their turn through [Scheduler.Between].
type Scheduler struct {
	world      *world.World
	turn       *turn.Turn // the world's
	driving    *world.Driving
	taken      uint64 // driving.Taken, after this scheduler's last step
	noted      bool   // that step was of the present plan
	now        func() time.Duration
	workers    int
	fusion     bool
	checker    *checker // nil unless Checked
	labels     context.Context
	tuning     world.Tuning
	pool       *pool.Pool
	closed     bool
	shared     bool            // see Share
	open       context.Context // done once closed
	markClosed context.CancelFunc

	systems  []*System // in the order added
	named    map[string]*System
	stale    atomic.Bool // stages and deferred are out of date
	stages   []*stage
	deferred []*System
	common   *[]any // see access.System.Shared; apart, so that the world does not hold the scheduler

	hiddenPort
	port   *monitor.Port // the hidden one
	probed bool          // the stages have one phase each, for the port's probes

	stepping bool
	batch    batch
	current  *System // answers for a panic outside a task
	alone    *System // whose code is running with nothing beside it
}

// New returns a scheduler for w, with no systems. Its goroutines start when a
// step first has work for them, and sleep while there is none.
func New(w *ecs.World, options ...Option) *Scheduler {
	if w == nil {
		panic(errors.New("scheduler: New needs a world, and got nil"))
	}
	driving := (*world.World)(w).Driving()
	s := &Scheduler{
		world: (*world.World)(w), driving: driving, turn: driving.Turn, tuning: driving.Tuning, now: monotonic,
		fusion: true, labels: context.Background(), named: map[string]*System{}, common: new([]any),
	}
	s.open, s.markClosed = context.WithCancel(context.Background())
	for _, option := range options {
		option(s)
	}
	s.openPort()
	if s.workers == 0 {
		s.workers = min(runtime.GOMAXPROCS(0), maxWorkers)
	}
	s.pool = pool.New(s.workers)
	s.batch = batch{scheduler: s, sheets: make([]timesheet, s.workers)}
	driving.Open++
	return s
}

// Add calls setup, which declares the system's handles and returns its job, and
// puts the system last in the order. The name keys the system's random numbers.
// Add panics if the name is empty or taken, during a step, and after Close. If
// setup panics, the scheduler is left as it was.
func (s *Scheduler) Add(name string, setup func(*System) Job, options ...SystemOption) {
	s.admit(name)
	if setup == nil {
		panic(fmt.Errorf("scheduler: Add(%q) needs a set-up function, and got nil", name))
	}
	sys := &System{
		scheduler: s,
		declared:  &access.System{Name: name, Open: true, Shared: s.common},
		label:     newLabel(s.labels, name),
		key:       farm.Fingerprint64([]byte(name)),
	}
	*hidden.Of(&sys.hiddenScope) = world.Scope{World: s.world, System: sys.declared}
	for _, option := range options {
		option(sys)
	}
	defer func() {
		sys.declared.Open = false
		if s.named[name] != sys {
			sys.release()
		}
	}()
	sys.bind(setup(sys))
	s.admit(name) // setup may itself have called Add or Close
	sys.added = len(s.systems)
	s.systems, s.named[name] = append(s.systems, sys), sys
	s.stale.Store(true)
}

func (s *Scheduler) admit(name string) {
	switch {
	case s.closed:
		panic(fmt.Errorf("%w: Add(%q) needs a new one", ErrClosed, name))
	case s.world.Stepping():
		panic(fmt.Errorf("scheduler: Add(%q) during a step: add it between steps, or add it first and use When", name))
	case name == "":
		panic(errors.New("scheduler: Add with an empty name: give each system its own"))
	case s.named[name] != nil:
		panic(fmt.Errorf("scheduler: two systems are named %q: give each its own name", name))
	}
}

// Pause leaves the named system out, from the next step until [Scheduler.Resume].
// Both may be called from a job, and panic if no system has the name. A
// checkpoint does not record pauses: for that, use [When] with a resource.
func (s *Scheduler) Pause(name string) { s.pause("Pause", name, true) }

// Resume undoes [Scheduler.Pause], from the next step.
func (s *Scheduler) Resume(name string) { s.pause("Resume", name, false) }

func (s *Scheduler) pause(operation, name string, paused bool) {
	sys := s.named[name]
	if sys == nil {
		panic(fmt.Errorf("scheduler: %s(%q): no system has that name", operation, name))
	}
	if sys.paused.Swap(paused) != paused {
		s.stale.Store(true)
	}
}

// Close ends the workers and releases what the systems hold in the world, which
// stays usable. It may be called again, and panics during a step. The workers of
// a scheduler that is dropped without Close end when it is collected, but its
// trackers and inboxes, being part of checkpoints, last as long as the world.
func (s *Scheduler) Close() {
	if s.stepping {
		panic(errors.New("scheduler: Close during a step: call it after Step returns"))
	}
	s.turn.Enter()
	defer s.turn.Leave()
	if s.shared {
		s.turn.Share(-1)
	}
	if !s.closed {
		s.driving.Open--
	}
	s.closed, s.shared = true, false
	s.markClosed()
	s.pool.Close()
	for _, sys := range s.systems {
		sys.release()
	}
}
