package ecs

import (
	"iter"
	"reflect"
	"strconv"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/side/backlog"
	"github.com/colonnade-ecs/colonnade/internal/side/backlog/shadow"
)

// A ChangeKind says what happened to a component.
type ChangeKind uint8

// The kinds of change.
const (
	Added ChangeKind = iota + 1
	Changed
	Removed
)

// String returns the name of the constant.
func (k ChangeKind) String() string {
	if k < Added || k > Removed {
		return "ChangeKind(" + strconv.Itoa(int(k)) + ")"
	}
	return [...]string{Added: "Added", Changed: "Changed", Removed: "Removed"}[k]
}

// A Change is the net difference in one entity's T since a tracker last reported
// on it. Old is zero for [Added], and New for [Removed].
type Change[T any] struct {
	Entity   Entity
	Kind     ChangeKind
	Old, New T
}

// A Tracker reports what has happened to the components of type T, however they
// were written. It keeps a copy of them all and compares, so writers pay nothing,
// and reading costs a pass over the column and the copy.
//
// Numbers are compared bit for bit, and strings, slices, maps, marshalers and registered
// interfaces by content: the copy is deep, and a change's Old is the caller's to keep. A pointer,
// any other interface, a func or a channel is compared by identity, so a write through one
// is not seen.
type Tracker[T any] struct {
	store   *archetype.Store
	shadow  *shadow.Shadow
	targets *backlog.Targets // in place of shadow, if T is a Target
}

// NewTracker returns a tracker that will first report every T as [Added]. To track
// where the links of a relation lead, let T be a [Target].
//
// A system's tracker is part of a checkpoint, and goes back in time with the
// world. So it is blind to the fields that are not saved, and they are zero in Old.
// One made on the world is not saved, and compares those fields too, by identity.
// After loading, it reports how the loaded state differs from what it last saw,
// which keeps an outside mirror in step.
func NewTracker[T any](s Scope) *Tracker[T] {
	t := reflect.TypeFor[T]()
	w, sys := open(s, "NewTracker", t.String())
	if target, ok := any(new(T)).(targetType); ok {
		if r := target.relationOf(target, s); r != nil {
			return &Tracker[T]{store: w.Store(), targets: backlog.NewTargets(r, column.TypeOf(t), sys)}
		}
	}
	return &Tracker[T]{store: w.Store(), shadow: backlog.NewTracker(w.ComponentOf(t), sys)}
}

// Changes yields the removals, by slot, and then the additions and changes in
// iteration order. Each is reported once, and those after a break are kept for
// the next call. It panics if the loop's body makes a structural change and goes on.
func (t *Tracker[T]) Changes() iter.Seq[Change[T]] {
	return func(yield func(Change[T]) bool) {
		loop := beginLoop(t.store)
		visit := func(e Entity, old, now column.Pointer) bool {
			change := Change[T]{Entity: e, Kind: Changed}
			if old == nil {
				change.Kind = Added
			} else {
				change.Old = *column.As[T](old)
			}
			if now == nil {
				change.Kind = Removed
			} else {
				change.New = *column.As[T](now)
			}
			more := yield(change)
			if more {
				loop.goOn()
			}
			return more
		}
		if t.targets != nil {
			t.targets.Changes(visit)
		} else {
			t.shadow.Changes(visit)
		}
	}
}
