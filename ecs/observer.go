package ecs

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// MaxObserverDepth is the number of rounds for which observers' commands may
// trigger observers that record more commands.
const MaxObserverDepth = world.MaxObserverDepth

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
	return w.core().OnAdd(observer(w, fn))
}

// OnRemove calls fn whenever an entity is about to lose its T, also by being
// despawned. Nothing has changed yet when fn runs, so the entity is whole, and if
// fn panics the operation does not happen. Otherwise it is like [OnAdd].
func OnRemove[T any](w *World, fn func(Entity, *T, *Commands)) (cancel func()) {
	return w.core().OnRemove(observer(w, fn))
}

// observer returns T's component, and fn without its types.
func observer[T any](w *World, fn func(Entity, *T, *Commands)) (*world.Component, world.Observer) {
	c := w.core().ComponentOf(reflect.TypeFor[T]())
	if fn == nil {
		panic(world.Misuse("an observer of %s is nil: pass a function", c.Label))
	}
	return c, func(e Entity, value column.Pointer, cmds *world.Commands) {
		fn(e, column.As[T](value), (*Commands)(cmds))
	}
}
