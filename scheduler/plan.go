package scheduler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The words of planning and running:
//
//	stage  consecutive systems that run with no wait between them
//	pass   one system of a stage, or several fused; no two passes of a stage conflict
//	span   a block, and the systems of a pass that match it
//	task   a part of a pass, contiguous in iteration order, that one worker runs
//	lane   the number of a task within its pass, and of its command buffer
//	tile   the rows that each system of a pass gets before any sees the next
//
// Stages and passes follow from the declarations. Tasks and tiles follow from
// measured cost and the columns' widths, and no result depends on them.

// A set has a bit for each system of a stage.
type set = uint64

const maxStage = 64

type stage struct {
	systems []*System
	passes  []pass
	busy    string // for scope.Runtime.Busy
	waits   string // why the first system is not in the stage before
	gated   bool   // some system does not run in every step
	reduces bool
	listed  bool   // the passes' spans are those of the store
	version uint64 // at this version
}

// replan makes the stages anew, if systems were added, paused or resumed.
func (s *Scheduler) replan() error {
	if !s.stale.Swap(false) {
		return nil
	}
	order, err := s.sorted()
	if err != nil {
		s.stale.Store(true)
		return err
	}
	s.stages, s.deferred = nil, nil
	var current *stage
	for _, sys := range order {
		if sys.paused.Load() {
			continue
		}
		waits := ""
		if current != nil {
			waits = s.obstacle(current, sys)
		}
		if current == nil || waits != "" {
			current = &stage{waits: waits}
			s.stages = append(s.stages, current)
		}
		s.join(current, sys)
		if sys.deferred {
			s.deferred = append(s.deferred, sys)
		}
	}
	return nil
}

// obstacle says why sys cannot join st, or returns "".
func (s *Scheduler) obstacle(st *stage, sys *System) string {
	last := st.systems[len(st.systems)-1]
	switch {
	case s.checker != nil:
		return "Checked runs one system at a time"
	case last.exclusive():
		return fmt.Sprintf("%q runs alone", last.name())
	case sys.exclusive():
		return fmt.Sprintf("%q runs alone", sys.name())
	case last.job.reducer != nil && !last.overlap:
		return fmt.Sprintf("the done of %q runs alone", last.name())
	case last.records() && !last.deferred:
		return fmt.Sprintf("the commands of %q apply first", last.name())
	case len(sys.conditions) > 0:
		return fmt.Sprintf("the condition of %q runs alone", sys.name())
	case len(st.systems) == maxStage:
		return fmt.Sprintf("a stage holds at most %d systems", maxStage)
	}
	for _, earlier := range st.systems {
		u, v, found := conflict(earlier, sys, s.fusible(earlier, sys))
		if !found {
			continue
		}
		reason := fmt.Sprintf("%q %v and %q %v", earlier.name(), u, sys.name(), v)
		switch {
		case !u.local || !v.local:
			return reason
		case !s.fusion:
			return reason + ", and fusion is off"
		case earlier.tiled():
			return fmt.Sprintf("%s, and %q does not fuse", reason, sys.name())
		default:
			return fmt.Sprintf("%s, and %q does not fuse", reason, earlier.name())
		}
	}
	return ""
}

func (s *Scheduler) fusible(a, b *System) bool { return s.fusion && a.tiled() && b.tiled() }

// join adds sys to st, in one pass with every system that it shares a column
// with. That covers all that it conflicts with, as obstacle found nothing.
func (s *Scheduler) join(st *stage, sys *System) {
	var partners set
	for i, earlier := range st.systems {
		if s.fusible(earlier, sys) && share(earlier, sys) {
			partners |= 1 << i
		}
	}
	members := set(1) << len(st.systems)
	st.systems = append(st.systems, sys)
	st.passes = slices.DeleteFunc(st.passes, func(p pass) bool {
		if p.members&partners == 0 {
			return false
		}
		members |= p.members
		return true
	})
	st.passes = append(st.passes, pass{members: members, tiler: newTiler(st.width(members))})
	st.gated = st.gated || sys.startup || sys.every > 1 || len(sys.conditions) > 0
	st.reduces = st.reduces || sys.job.reducer != nil
	st.busy = "a step is running"
	if len(st.systems) == 1 {
		st.busy = fmt.Sprintf("system %q is running", sys.name())
	}
}

// Plan describes how a step runs. Its stages run one after another, each with
// the reason why it waits; the lines within a stage overlap, and the systems on
// one line are fused. The wording may change. The error matches [ErrOrder], or
// is [ErrClosed].
func (s *Scheduler) Plan() (string, error) {
	if s.closed {
		return "", ErrClosed
	}
	if !s.stepping {
		if err := s.replan(); err != nil {
			return "", err
		}
	}
	var text strings.Builder
	for i, st := range s.stages {
		fmt.Fprintf(&text, "stage %d", i+1)
		if st.waits != "" {
			fmt.Fprintf(&text, " waits: %s", st.waits)
		}
		text.WriteByte('\n')
		for _, p := range st.passes {
			var names []string
			for m := range each(p.members) {
				names = append(names, st.systems[m].describe())
			}
			fmt.Fprintf(&text, "  %s: %s\n", strings.Join(names, " + "), st.systems[first(p.members)].manner(len(names) > 1))
		}
	}
	for _, sys := range s.systems {
		if sys.paused.Load() {
			fmt.Fprintf(&text, "paused: %q\n", sys.name())
		}
	}
	return text.String(), nil
}

func (sys *System) describe() string {
	var notes []string
	if sys.startup {
		notes = append(notes, "at start-up")
	}
	if sys.every > 1 {
		notes = append(notes, fmt.Sprintf("every %d steps", sys.every))
	}
	if len(sys.conditions) > 0 {
		notes = append(notes, "on a condition")
	}
	if sys.deferred {
		notes = append(notes, "commands deferred")
	}
	if notes == nil {
		return strconv.Quote(sys.name())
	}
	return fmt.Sprintf("%q (%s)", sys.name(), strings.Join(notes, ", "))
}

func (sys *System) manner(fused bool) string {
	switch {
	case fused:
		return "fused, on all workers"
	case sys.job.serial != nil:
		return "serial"
	case sys.confined != "":
		return "on one worker, because " + sys.confined
	case sys.job.reducer != nil:
		return "reduced on all workers"
	default:
		return "on all workers"
	}
}
