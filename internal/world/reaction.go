package world

// Observers run with the world locked, so they record their changes in a buffer,
// which is applied before the operation returns. Applying it may run observers in
// turn. Two buffers therefore swap places, round after round, until one stays empty:
//
//	operation ─▶ observers ─▶ next
//	round 1:  next becomes spare and is applied ─▶ observers ─▶ the new next
//	round 2:  …

import (
	"errors"
	"fmt"
)

// MaxObserverDepth is the number of rounds for which observers' commands may
// trigger observers that record more commands.
const MaxObserverDepth = 1000

// maxObserverGrowth stops observers that multiply, and would exhaust memory long
// before they reached the depth: no round may have this many commands more than
// sixteen times the first.
const maxObserverGrowth = 1 << 20

// A reaction holds what observers have recorded.
type reaction struct {
	due         bool // an observer has run since the last settle
	settling    bool
	next, spare *Commands
	kept        int // how many of next were recorded for operations that have ended
	first       int // how many commands the first round had
}

func (r *reaction) overgrown() bool { return (r.next.Len()-maxObserverGrowth)/16 > r.first }

// finish ends an operation that cannot return an error.
func (w *World) finish() {
	if w.reaction.due {
		w.mustSettle()
	}
}

func (w *World) mustSettle() {
	if err := w.Settle(); err != nil {
		panic(err)
	}
}

// Settle applies what observers have recorded, round by round. An operation
// within a round leaves its observers' commands for the next.
func (w *World) Settle() (err error) {
	r := &w.reaction
	if !r.due {
		return nil
	}
	if r.settling {
		r.kept = r.next.Len()
		return nil
	}
	r.settling = true
	defer func() {
		r.next.Discard()
		r.due, r.settling = false, false
	}()
	r.first = r.next.Len()
	for depth := 0; r.next.Len() > 0; depth++ {
		if depth == MaxObserverDepth || r.overgrown() {
			return errors.Join(err, fmt.Errorf("ecs: %w: after %d rounds they have recorded %d more commands, the first being %v: make an observer stop short of triggering itself",
				ErrUnsettled, depth, r.next.Len(), r.next.describe(0)))
		}
		r.next, r.spare, r.kept = r.spare, r.next, 0
		err = errors.Join(err, r.spare.Apply())
	}
	return err
}

// abandon drops what observers have recorded for an operation that has panicked.
func (r *reaction) abandon() {
	switch {
	case !r.due:
	case r.settling:
		r.next.truncate(r.kept)
	default:
		r.next.Discard()
		r.due = false
	}
}
