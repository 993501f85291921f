package scheduler

import (
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/access"
)

// The words of planning and running:
//
//	phase  a system's job, or one part of a job made by Phases
//	stage  consecutive phases that run with no wait between them
//	pass   one phase of a stage, or several fused; no two passes of a stage conflict
//	span   a block, or a part that FoldRows cuts from one, and the phases of a pass that match it
//	task   a part of a pass, contiguous in iteration order, that one worker runs
//	lane   the number of a task within its pass, and of its command buffer
//	tile   the rows that each phase of a pass gets before any sees the next
//
// Stages and passes follow from the declarations. Tasks and tiles follow from
// measured cost and the columns' widths, and no result depends on them.

// A set has a bit for each phase of a stage.
type set = uint64

const maxStage = 64

type stage struct {
	phases  []*phase
	passes  []pass
	lock    string // the reason with which it locks the world
	waits   string // why the first phase is not in the stage before; empty for the first of a group
	gated   bool   // some system does not run in every step
	plain   bool   // each phase is a whole job, with nothing to begin, merge or deliver
	listed  bool   // the passes' spans are those of the store
	version uint64 // at this version
}

// replan makes the stages anew, if systems were added, removed, paused or resumed.
func (s *Scheduler) replan() error {
	if !s.stale.Swap(false) {
		return nil
	}
	order, err := s.sorted()
	if err != nil {
		s.stale.Store(true)
		return err
	}
	s.noted, s.marks, s.root.parts, s.root.deferred = false, nil, nil, nil
	for _, g := range s.groups {
		g.parts, g.deferred = nil, nil
	}
	s.probed = s.port.Probed()
	for _, sys := range order {
		if sys.plannedOut = sys.removed(); !sys.plannedOut && !sys.paused.Load() {
			s.plan(sys.parent, sys)
		}
	}
	return nil
}

// plan puts a system, or the group that it is the head of, last in the parts of g.
func (s *Scheduler) plan(g *group, sys *System) {
	if sys.group != nil || sys.upon {
		s.marks = append(s.marks, mark{sys: sys})
	}
	if sys.group != nil {
		g.parts = append(g.parts, part{group: sys.group})
	}
	for _, ph := range sys.phases {
		reason, found := "", true
		if n := len(g.parts); n > 0 && g.parts[n-1].stage != nil {
			reason, found = s.obstacle(g.parts[n-1].stage, ph)
		} else if n > 0 {
			reason = fmt.Sprintf("group %q ends first", g.parts[n-1].group.head.name())
		}
		if found {
			g.parts = append(g.parts, part{stage: &stage{plain: true, waits: reason}})
		}
		s.join(g.parts[len(g.parts)-1].stage, ph)
	}
	if sys.deferred {
		g.deferred = append(g.deferred, sys)
	}
}

// obstacle reports whether something keeps ph from joining st, and says what.
func (s *Scheduler) obstacle(st *stage, ph *phase) (reason string, found bool) {
	last := st.phases[len(st.phases)-1]
	switch {
	case s.checker != nil:
		return "Checked runs one system at a time", true
	case s.probed:
		return "the world is inspected after each system", true
	case !ph.first:
		return fmt.Sprintf("the phases of %q run in turn", ph.name()), true
	case last.exclusive():
		return fmt.Sprintf("%q runs alone", last.name()), true
	case ph.exclusive():
		return fmt.Sprintf("%q runs alone", ph.name()), true
	case last.merges() && !last.sys.overlap:
		return fmt.Sprintf("the done of %q runs alone", last.name()), true
	case last.sys.mayRecord() && !last.sys.deferred:
		return fmt.Sprintf("the commands of %q apply first", last.name()), true
	case len(ph.sys.conditions) > 0:
		return fmt.Sprintf("the condition of %q runs alone", ph.name()), true
	case ph.split == byIndex:
		return fmt.Sprintf("the count of %q runs alone", ph.name()), true
	case len(st.phases) == maxStage:
		return fmt.Sprintf("a stage holds at most %d systems", maxStage), true
	}
	for _, earlier := range st.phases {
		u, v, found := access.Conflict(earlier.uses, ph.uses, s.fusible(earlier, ph))
		if !found {
			continue
		}
		reason := fmt.Sprintf("%q %v and %q %v", earlier.name(), u, ph.name(), v)
		switch {
		case !u.Local || !v.Local:
			return reason, true
		case !s.fusion:
			return reason + ", and fusion is off", true
		case earlier.tiled():
			return fmt.Sprintf("%s, and %q does not fuse", reason, ph.name()), true
		default:
			return fmt.Sprintf("%s, and %q does not fuse", reason, earlier.name()), true
		}
	}
	for _, earlier := range st.phases {
		if reason, found := scatterConflict(earlier, ph); found {
			return reason, true
		}
		// One of them may loop over the query, and for the other that must panic.
		if ph.driver != nil && earlier.driver == ph.driver && earlier.confined != ph.confined {
			return fmt.Sprintf("%q and %q share a query, and only one of them runs on all workers", earlier.name(), ph.name()), true
		}
	}
	for _, u := range ph.uses {
		if u.Rule().Consumes {
			return fmt.Sprintf("%q %v, and could not read that again if %q failed", ph.name(), u, last.name()), true
		}
	}
	return "", false
}

// scatterConflict reports whether a scatter keeps two phases apart, and says how. Sends
// apply after all the tasks of a stage, system by system. That is in time for a later
// system's sends, and too late for its job.
func scatterConflict(earlier, later *phase) (reason string, found bool) {
	u, v, found := access.Conflict(earlier.scattered(), later.uses, false)
	for _, d := range later.sys.deliveries {
		// A scatter to cells takes the slice's length before the tasks begin.
		if counting := d.use; !found && counting.Resource != nil {
			counting.Write = false
			u, _, found = access.Conflict(earlier.uses, []access.Use{counting}, false)
			v = d.use
		}
	}
	if !found {
		return "", false
	}
	return fmt.Sprintf("%q %v and %q %v", earlier.name(), u, later.name(), v), true
}

func (s *Scheduler) fusible(a, b *phase) bool { return s.fusion && a.tiled() && b.tiled() }

// join adds ph to st, in one pass with every phase that it shares a column
// with. That covers all that it conflicts with, as obstacle found nothing.
func (s *Scheduler) join(st *stage, ph *phase) {
	var partners set
	for i, earlier := range st.phases {
		if s.fusible(earlier, ph) && access.Share(earlier.uses, ph.uses) {
			partners |= 1 << i
		}
	}
	members := set(1) << len(st.phases)
	st.phases = append(st.phases, ph)
	st.passes = slices.DeleteFunc(st.passes, func(p pass) bool {
		if p.members&partners == 0 {
			return false
		}
		members |= p.members
		return true
	})
	st.passes = append(st.passes, pass{members: members, tiler: newTiler(st.width(members))})
	sys := ph.sys
	st.gated = st.gated || sys.startup || sys.every > 1 || len(sys.conditions) > 0
	st.plain = st.plain && len(sys.phases) == 1 && sys.deliveries == nil && (ph.split == unsplit || ph.split == byRow)
	st.lock = "a step is running"
	if len(st.phases) == 1 {
		st.lock = fmt.Sprintf("system %q is running", sys.name())
	}
}
