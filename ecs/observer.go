package ecs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// MaxObserverDepth is the number of rounds for which observers' commands may
// trigger observers that record more commands.
const MaxObserverDepth = 1000

// maxObserverGrowth stops observers that multiply, and would exhaust memory long
// before they reached the depth: no round may have this many commands more than
// sixteen times the first.
const maxObserverGrowth = 1 << 20

type observer struct {
	kind *kind
	call func(Entity, column.Pointer, *Commands) // nil once cancelled
}

// A reaction holds what observers have recorded.
type reaction struct {
	due         bool // an observer has run since the last settle
	settling    bool
	next, spare *Commands
	kept        int // how many of next were recorded for operations that have ended
	first       int // how many commands the first round had
}

func (r *reaction) overgrown() bool { return (r.next.Len()-maxObserverGrowth)/16 > r.first }

// OnAdd calls fn whenever an entity gains a T, by any route but loading or
// restoring. Replacing a value is no gain. T may be a relation.
//
// fn runs once the operation is complete, with the world locked. It may read
// anything and write values, and records structural changes in the given buffer,
// which it must not keep. They apply before the operation returns, and may
// trigger observers in turn. Past [MaxObserverDepth] rounds, or if the rounds
// multiply beyond a million commands, the rest is dropped with [ErrUnsettled]. An
// operation that can return such an error does, and any other panics with it.
//
// For each entity, observers run in the order registered. If one panics, the
// others are skipped, what they recorded is dropped, and the world stays valid.
// Call cancel to stop.
func OnAdd[T any](w *World, fn func(Entity, *T, *Commands)) (cancel func()) {
	return observe(w, &w.onAdd, fn)
}

// OnRemove calls fn whenever an entity is about to lose its T, also by being
// despawned. Nothing has changed yet when fn runs, so the entity is whole, and if
// fn panics the operation does not happen. Otherwise it is like [OnAdd].
func OnRemove[T any](w *World, fn func(Entity, *T, *Commands)) (cancel func()) {
	return observe(w, &w.onRemove, fn)
}

func observe[T any](w *World, list *[]*observer, fn func(Entity, *T, *Commands)) func() {
	k := w.kindOf(reflect.TypeFor[T]())
	if fn == nil {
		panic(misuse("an observer of %s is nil: pass a function", k.label))
	}
	o := &observer{k, func(e Entity, p column.Pointer, c *Commands) { fn(e, column.As[T](p), c) }}
	w.mu.Lock()
	defer w.mu.Unlock()
	*list = append(slices.Clip(*list), o)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		o.call = nil
		*list = slices.DeleteFunc(slices.Clone(*list), func(other *observer) bool { return other == o })
	}
}

// concerns reports whether o watches one of p, or of any component if p is nil,
// that the table before did not have.
func (o *observer) concerns(p *parts, before *archetype.Table) bool {
	id := o.kind.ID()
	return o.call != nil && (p == nil || p.has(id)) && (before == nil || !before.Mask().Has(id))
}

func watched(list []*observer, p *parts) bool {
	return slices.ContainsFunc(list, func(o *observer) bool { return o.concerns(p, nil) })
}

// notify calls, for each of entities, the observers that the change concerns
// and whose component the entity has.
func (w *World) notify(list []*observer, p *parts, before *archetype.Table, entities ...Entity) {
	if !watched(list, p) {
		return
	}
	if w.reaction.next == nil {
		w.reaction.next, w.reaction.spare = NewCommands(w), NewCommands(w)
	}
	w.reaction.due = true
	w.whileLocked("an observer is running", func() {
		for _, e := range entities {
			for _, o := range list {
				if o.concerns(p, before) {
					if value := o.kind.at(e); value != nil {
						o.call(e, value, w.reaction.next)
					}
				}
			}
		}
	})
}

// whileLocked runs user code with the world locked. If it does not return, what
// observers have recorded for the present operation is dropped.
func (w *World) whileLocked(reason string, run func()) {
	outer, returned := w.rt.Busy, false
	defer func() {
		w.rt.Busy = outer
		switch r := &w.reaction; {
		case returned || !r.due:
		case r.settling:
			r.next.truncate(r.kept)
		default:
			r.next.Discard()
			r.due = false
		}
	}()
	w.rt.Busy = reason
	run()
	returned = true
}

// finish ends an operation that cannot return an error.
func (w *World) finish() {
	if w.reaction.due {
		w.mustSettle()
	}
}

func (w *World) mustSettle() {
	if err := w.settle(); err != nil {
		panic(err)
	}
}

// settle applies what observers have recorded, round by round. An operation
// within a round leaves its observers' commands for the next.
func (w *World) settle() (err error) {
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
				ErrUnsettled, depth, r.next.Len(), r.next.list[0]))
		}
		r.next, r.spare, r.kept = r.spare, r.next, 0
		err = errors.Join(err, r.spare.Apply())
	}
	return err
}
