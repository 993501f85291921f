package scheduler

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dgryski/go-farm"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/base/pool"
	"github.com/colonnade-ecs/colonnade/internal/base/turn"
	"github.com/colonnade-ecs/colonnade/internal/monitor"
	"github.com/colonnade-ecs/colonnade/internal/side/schedule"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Scheduler runs the systems of one world. Like the world, it is for one
// goroutine at a time; others get their turn through [Scheduler.Between].
type Scheduler struct {
	world      *world.World
	turn       *turn.Turn // the world's
	name       string     // empty unless Named
	notSaved   bool
	cells      *schedule.Cells
	loads      uint64 // cells.Loads, when the scheduler last looked
	taken      uint64 // the root clock's Taken, after this scheduler's last step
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

	root      group
	systems   []*System          // in the order added, removed ones too
	groups    []*group           // but for the root
	placed    []*System          // systems and the heads of groups, in the order that Before and After start from
	named     map[string]*System // systems and heads
	stale     atomic.Bool        // the groups' parts and marks are out of date
	marks     []mark
	leaving   []*System // to be removed when the step ends
	leavingMu sync.Mutex
	common    *[]any // see access.System.Shared; apart, so that the world does not hold the scheduler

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
		world: (*world.World)(w), turn: driving.Turn, tuning: driving.Tuning, now: monotonic,
		fusion: true, labels: context.Background(), named: map[string]*System{}, common: new([]any),
	}
	s.open, s.markClosed = context.WithCancel(context.Background())
	for _, option := range options {
		option(s)
	}
	s.openRoot()
	s.openPort()
	if s.workers == 0 {
		s.workers = min(runtime.GOMAXPROCS(0), maxWorkers)
	}
	s.pool = pool.New(s.workers)
	s.batch = batch{scheduler: s, sheets: make([]timesheet, s.workers)}
	return s
}

// Add calls setup, which declares the system's handles and returns its job, and
// puts the system last in the order, or in its group. The name keys the system's random numbers.
// Add panics if the name is empty or taken, during a step, and after Close. If
// setup panics, the scheduler is left as it was.
func (s *Scheduler) Add(name string, setup func(*System) Job, options ...SystemOption) {
	s.admit("Add", name)
	if setup == nil {
		panic(fmt.Errorf("scheduler: Add(%q) needs a set-up function, and got nil", name))
	}
	sys := s.newSystem(name, nil, options)
	if sys.repeat > 0 {
		panic(fmt.Errorf("scheduler: system %q has Repeat: give that to a Group, and put the system in it", name))
	}
	defer func() {
		sys.declared.Open = false
		if s.named[name] != sys {
			sys.release()
		}
	}()
	sys.bind(setup(sys))
	s.admit("Add", name) // setup may itself have called Add, Remove or Close
	if head := sys.parent.head; head != nil && head.removed() {
		panic(fmt.Errorf("scheduler: the set-up of system %q removed its group %q", name, head.name()))
	}
	s.enrol(sys)
	s.place(sys)
	s.systems = append(s.systems, sys)
}

// newSystem returns a system, or the head of g if that is not nil, with its options applied.
func (s *Scheduler) newSystem(name string, g *group, options []SystemOption) *System {
	if old := s.named[name]; old != nil { // it is removed, and its trackers and inboxes have the keys that the new one needs
		s.forget(old)
	}
	sys := &System{
		scheduler: s, group: g,
		declared: &access.System{Name: name, Open: g == nil, Shared: s.common},
		key:      farm.Fingerprint64([]byte(name)),
	}
	if s.name != "" { // so that two schedulers draw different numbers for systems of one name
		sys.key = mix(sys.key) ^ farm.Fingerprint64([]byte(s.name))
	}
	*hidden.Of(&sys.hiddenScope) = world.Scope{World: s.world, System: sys.declared}
	sys.enter(&s.root)
	for _, option := range options {
		option(sys)
	}
	return sys
}

// enrol gives sys its name, its state in the world, and its group.
func (s *Scheduler) enrol(sys *System) {
	key := schedule.Key{Scheduler: s.name, Name: sys.name(), NotSaved: s.notSaved}
	if old := s.named[key.Name]; old != nil { // the set-up has added and removed it
		s.forget(old)
	}
	if (sys.group != nil || sys.upon) && s.cells.Claimed(key) {
		panic(fmt.Errorf("scheduler: %s", sharedName(key.Name)))
	}
	sys.cell = s.cells.Claim(key)
	sys.declared.Removed = &sys.cell.Removed
	cells, cell := s.cells, sys.cell // the world may hold this function, and must not hold the scheduler
	sys.declared.Release = append(sys.declared.Release, func() { cells.Release(cell) })
	s.named[key.Name], sys.parent.members = sys, append(sys.parent.members, sys)
	s.stale.Store(true)
}

func (s *Scheduler) admit(operation, name string) {
	switch {
	case s.closed:
		panic(fmt.Errorf("%w: %s(%q) needs a new one", ErrClosed, operation, name))
	case s.world.Stepping():
		panic(fmt.Errorf("scheduler: %s(%q) during a step: add it between steps, or add it first and use When", operation, name))
	case name == "":
		panic(fmt.Errorf("scheduler: %s with an empty name: give each system its own", operation))
	case s.named[name] != nil && !s.named[name].removed():
		panic(fmt.Errorf("scheduler: two systems are named %q: give each its own name", name))
	}
}

// Pause leaves the named system or group out, from the next step until [Scheduler.Resume].
// Both may be called from a job, and panic if nothing has the name.
//
// The pause of a group stops its time, and is saved with the world. That of a single
// system does neither: it is for debugging, and a checkpoint does not record it.
func (s *Scheduler) Pause(name string) { s.pause("Pause", name, true) }

// Resume undoes [Scheduler.Pause], from the next step.
func (s *Scheduler) Resume(name string) { s.pause("Resume", name, false) }

func (s *Scheduler) pause(operation, name string, paused bool) {
	switch sys := s.find(operation, name); {
	case sys.removed():
		panic(fmt.Errorf("scheduler: %s(%q): it has been removed", operation, name))
	case sys.group != nil:
		sys.cell.Paused.Store(paused)
	case sys.paused.Swap(paused) != paused:
		s.stale.Store(true)
	}
}

func (s *Scheduler) find(operation, name string) *System {
	sys := s.named[name]
	if sys == nil {
		panic(fmt.Errorf("scheduler: %s(%q): no system has that name", operation, name))
	}
	return sys
}

// Close ends the workers and releases what the systems hold in the world, which
// stays usable. It may be called again, and panics during a step. The workers of
// a scheduler that is dropped without Close end when it is collected, but its
// trackers and inboxes, being part of checkpoints, last as long as the world. Step counts
// and the other state of groups always stay, for the next scheduler with the same names.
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
		s.finishRemovals() // while the cells are still its own
		s.cells.Release(s.root.clock)
	}
	s.closed, s.shared = true, false
	s.markClosed()
	s.pool.Close()
	for _, sys := range s.named {
		sys.release()
	}
}
