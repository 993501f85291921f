package scheduler

// A scheduler's systems form a tree. Its root is the scheduler's own group, and each
// group has a clock, by which its members go:
//
//	scheduler "fixed"      step 90
//	├─ input
//	└─ group "play"        step 60, as it was paused for 30
//	   ├─ steer
//	   └─ group "physics"  step 240, as it has Repeat(4)
//	      ├─ push
//	      └─ move
//
// Towards the group around it, a group is a System without phases, its head. That gives it
// a name, a place in the order and the options that say when it runs.

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/side/schedule"
)

type group struct {
	head    *System // nil for the root
	clock   *schedule.Cell
	labels  context.Context
	lock    string    // the reason with which its conditions lock the world
	members []*System // systems and heads, removed ones too
	placed  bool      // it has its place in Scheduler.placed

	parts    []part    // the plan of one step
	deferred []*System // the members with DeferCommands

	paused bool // as the clock was when this step of the scheduler began
	still  bool // when it was last due, it was paused or its condition was false
}

// A part is a stage or a group.
type part struct {
	stage *stage
	group *group
}

// Named gives a scheduler a step count of its own, and leaves the world's alone. So
// a schedule for frames and one for fixed steps can share a world. Its systems go by
// that count in [Every], [Startup], [System.Rand] and [ecs.Events.After].
//
// The world keeps the state of the scheduler and its groups under the name, and saves it.
// Of that state [ecs.World.Hash] covers only the counts of the groups, since the frame rate
// and pauses change the rest, and they must not change a game's hash. Named panics if the
// name is empty, and [New] does if the world has an open scheduler of that name.
func Named(name string) Option {
	if name == "" {
		panic(errors.New("scheduler: Named with an empty name: give one, or leave the option out"))
	}
	return func(s *Scheduler) { s.name = name }
}

// NotSaved keeps a [Named] scheduler out of checkpoints, snapshots and the hash: its counts,
// pauses and removals, its answers to [Upon], the events that wait on its counts, and its
// systems' trackers and inboxes. A load or a rollback leaves all that as it is, and a tracker
// then reports the jump. It is for the frames of a game, which go on while the fixed steps are
// taken back. What its systems write to the world is saved as ever. [New] panics if the
// scheduler has no name.
func NotSaved() Option {
	return func(s *Scheduler) { s.notSaved = true }
}

// openRoot gives the scheduler its clock, once its options are known.
func (s *Scheduler) openRoot() {
	s.cells, s.root.labels = schedule.Of(s.world), s.labels
	if s.notSaved && s.name == "" {
		panic(errors.New("scheduler: NotSaved on a scheduler without a name, whose count is the world's: add Named"))
	}
	key := schedule.Key{Scheduler: s.name, NotSaved: s.notSaved}
	if s.name != "" {
		if s.cells.Claimed(key) || s.cells.Claimed(schedule.Key{Scheduler: s.name, NotSaved: !s.notSaved}) {
			panic(fmt.Errorf("scheduler: two open schedulers of one world are named %q: give each its own name, or close the first", s.name))
		}
		s.root.labels = pprof.WithLabels(s.labels, pprof.Labels("scheduler", s.name))
	}
	s.root.clock = s.cells.Claim(key)
}

// Group makes a group of systems, and returns the option that puts a system, or another
// group, in it. The members run one after another, in the place of the first that is
// added. They fuse and overlap with each other, and not with systems outside.
//
// A group counts its own steps, and its members go by that count in [Every], [Startup],
// [System.Rand] and [ecs.Events.After]. So while it does not run, their time stands
// still. The count is saved with the world.
//
// [Before], [After], [Every], [Startup], [When], [Upon] and [Repeat] apply to a group as a
// whole, and its name serves wherever a system's does, as in [Scheduler.Pause]. Group
// panics on any other option, and where [Scheduler.Add] would.
func (s *Scheduler) Group(name string, options ...SystemOption) SystemOption {
	s.admit("Group", name)
	g := &group{lock: fmt.Sprintf("the condition of group %q is running", name)}
	head := s.newSystem(name, g, options)
	if head.overlap || head.deferred || head.foldRows > 0 {
		panic(fmt.Errorf("scheduler: group %q has Overlap, DeferCommands or FoldRows: give those to its systems", name))
	}
	s.enrol(head)
	g.head, g.clock, g.labels = head, head.cell, head.label.Context
	s.groups = append(s.groups, g)
	return func(sys *System) {
		switch {
		case sys.scheduler != s:
			panic(fmt.Errorf("scheduler: %q is put in group %q of another scheduler: make a group on its own", sys.name(), name))
		case s.named[name] != head || head.removed():
			panic(fmt.Errorf("scheduler: %q is put in group %q, which was removed: call Group again", sys.name(), name))
		case sys.parent != &s.root && sys.parent != g:
			panic(fmt.Errorf("scheduler: %q is put in two groups, %q and %q: put one group in the other", sys.name(), sys.parent.head.name(), name))
		}
		sys.enter(g)
	}
}

// enter has sys go by the clock and the labels of g.
func (sys *System) enter(g *group) {
	labels := g.labels
	if sys.group != nil {
		labels = pprof.WithLabels(labels, pprof.Labels("group", sys.name()))
	}
	sys.parent, sys.label = g, newLabel(labels, sys.name())
	sys.steps, sys.declared.Clock = g.clock.Steps, g.clock.Key
}

// Repeat has a group take n steps of its own, called sub-steps, each time it runs. Each has
// its own random numbers, and ends with the commands that its systems deferred. The
// group's conditions are asked once for all n. Repeat panics if n is less than 1, and
// [Scheduler.Add] does if it is given to a system.
func Repeat(n int) SystemOption {
	if n < 1 {
		panic(fmt.Errorf("scheduler: Repeat(%d): a group takes at least 1 sub-step", n))
	}
	return func(sys *System) { sys.repeat = n }
}

// Upon runs a system or a group once each time that condition becomes true: if it is
// true now, and was false when last asked or has never been asked. It is asked as that
// of [When] is, and in turn with those. The last answer is saved with the world. Upon
// panics if a system is given two.
func Upon(condition func() bool) SystemOption {
	if condition == nil {
		panic(errors.New("scheduler: Upon(nil): pass a function"))
	}
	return func(sys *System) {
		if sys.upon {
			panic(fmt.Errorf("scheduler: %q has two Upon conditions: join them in one function", sys.name()))
		}
		sys.upon = true
		sys.conditions = append(sys.conditions, func() bool {
			held := sys.cell.Held
			sys.cell.Held = condition()
			return sys.cell.Held && !held
		})
	}
}

// Steps returns the step count by which the system goes: that of its group, or else of
// its [Named] scheduler, or else of the world. So it is 0 in the first step, and counts
// sub-steps. It may be called from any job.
func (sys *System) Steps() uint64 { return *sys.steps }

// A Status is how far a scheduler, a group or a system has come.
type Status struct {
	// Steps is the count of a scheduler or a group, and [System.Steps] for a system.
	Steps uint64
	// Paused and Removed are also set by a group around it.
	Paused, Removed bool
}

// Status returns the status of the named group or system, or of the scheduler itself for
// the empty name. Call it between steps or from a job. It panics if the name is unknown.
func (s *Scheduler) Status(name string) Status {
	if name == "" {
		return Status{Steps: *s.root.clock.Steps}
	}
	sys := s.find("Status", name)
	status := Status{Steps: sys.Steps(), Removed: sys.removed()}
	if sys.group != nil {
		status.Steps = *sys.cell.Steps
	}
	for ; sys != nil; sys = sys.parent.head {
		status.Paused = status.Paused || sys.paused.Load() || sys.group != nil && sys.cell.Paused.Load()
	}
	return status
}

// place gives sys its place in the order, after the groups around it that had none.
func (s *Scheduler) place(sys *System) {
	if g := sys.parent; g.head != nil && !g.placed {
		g.placed = true
		s.place(g.head)
	}
	s.placed = append(s.placed, sys)
}

// runGroup takes the steps of g, which is not the root, if it is due.
func (s *Scheduler) runGroup(g *group) *Error {
	head := g.head
	if g.paused {
		g.still = true
		return nil
	}
	if !head.due() {
		return nil
	}
	if len(head.conditions) > 0 {
		s.world.Lock(g.lock)
		s.current, s.alone = head, nil
	}
	if g.still = !head.allowed(); g.still {
		return nil
	}
	for range max(head.repeat, 1) {
		if failure := s.runParts(g); failure != nil {
			return failure
		}
	}
	return nil
}

// standsStill reports whether the scheduler has only groups, and all have stopped.
func (s *Scheduler) standsStill() bool {
	return len(s.root.parts) > 0 && !slices.ContainsFunc(s.root.parts, func(p part) bool { return p.group == nil || !p.group.still })
}

// A mark is the state of a group, or of a system with Upon, when the step began.
type mark struct {
	sys   *System
	steps uint64
	held  bool
}

// setMarks begins a step. From here on, a pause waits for the next.
func (s *Scheduler) setMarks() {
	for i := range s.marks {
		m := &s.marks[i]
		m.steps, m.held = *m.sys.cell.Steps, m.sys.cell.Held
		if g := m.sys.group; g != nil {
			g.paused = g.clock.Paused.Load()
		}
	}
}

// rewind undoes what a failed step has done to counts and conditions, so that the next repeats it.
func (s *Scheduler) rewind() {
	for _, m := range s.marks {
		*m.sys.cell.Steps, m.sys.cell.Held = m.steps, m.held
	}
}
