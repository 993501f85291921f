package scheduler

// Whether a system is removed is part of the world's state, so a rollback can bring it
// back. A removed system therefore stays in the scheduler, out of the plan, until its
// name is given to another or the scheduler is closed.

import (
	"fmt"
	"slices"
)

// Remove takes out the named system, or the named group with all its members, and frees
// the name. Any job of the world may call it, and the removal then waits for the end of that
// job's step. The system's trackers and inboxes leave the world's checkpoints, and the events
// that wait on a group's count are dropped. The other systems keep their order.
//
// The removal is saved with the world. So loading an earlier checkpoint brings the system
// back, and a program that adds it and then loads a later one finds it removed. For that
// the scheduler keeps the job until the name is used again.
//
// Remove does nothing the second time. It panics if the name is unknown, after Close, and
// if the scheduler is not [Named] and another such has a system of that name too.
func (s *Scheduler) Remove(name string) {
	if s.closed {
		panic(fmt.Errorf("%w: Remove(%q) has nothing to remove it from", ErrClosed, name))
	}
	sys := s.find("Remove", name)
	s.leavingMu.Lock()
	defer s.leavingMu.Unlock()
	sys.walk(func(member *System) {
		if member.cell.Users > 1 && !member.cell.Removed {
			panic(fmt.Errorf("scheduler: Remove(%q): %s", name, sharedName(member.name())))
		}
	})
	if s.leaving = append(s.leaving, sys); !s.world.Stepping() {
		s.finishRemovals()
	} else if len(s.leaving) == 1 {
		s.cells.AfterStep(s.finishRemovals)
	}
}

func sharedName(name string) string {
	return fmt.Sprintf("another open scheduler of the world has a %q too, and a checkpoint could not tell them apart: make the schedulers Named, or close the other", name)
}

func (s *Scheduler) finishRemovals() {
	for _, sys := range s.leaving {
		sys.walk(func(member *System) { member.cell.Remove() })
	}
	s.leaving = nil
	s.stale.Store(true)
}

// walk visits sys, and all that is in it if it is the head of a group.
func (sys *System) walk(visit func(*System)) {
	if visit(sys); sys.group != nil {
		for _, member := range sys.group.members {
			member.walk(visit)
		}
	}
}

// removed reports whether sys, or a group around it, is removed.
func (sys *System) removed() bool {
	return sys.cell.Removed || sys.parent.head != nil && sys.parent.head.removed()
}

// present returns the systems that are not removed, in the order added.
func (s *Scheduler) present() []*System {
	return slices.DeleteFunc(slices.Clone(s.systems), (*System).removed)
}

// noteLoad has the scheduler plan anew if a checkpoint has removed a system or brought one back.
func (s *Scheduler) noteLoad() {
	s.loads, s.noted = s.cells.Loads, false
	for _, sys := range s.named {
		if sys.plannedOut != sys.removed() {
			s.stale.Store(true)
		}
	}
}

// forget lets go of a removed system or group for good.
func (s *Scheduler) forget(old *System) {
	old.walk(func(sys *System) {
		sys.release()
		delete(s.named, sys.name())
	})
	gone := func(sys *System) bool { return s.named[sys.name()] != sys }
	s.systems, s.placed = slices.DeleteFunc(s.systems, gone), slices.DeleteFunc(s.placed, gone)
	s.groups = slices.DeleteFunc(s.groups, func(g *group) bool { return gone(g.head) })
	old.parent.members = slices.DeleteFunc(old.parent.members, gone)
	s.stale.Store(true)
}
