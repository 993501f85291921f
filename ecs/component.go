package ecs

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Component is the handle for the components of type T in one world. It is
// cheap to copy; make it once, outside any loop.
type Component[T any] struct {
	store     *archetype.Store
	index     *archetype.Component
	component *world.Component
}

// ComponentOf returns the handle for T, which may be any type but a relation or
// an unnamed pointer type. A type of size zero is a tag, and takes no memory. A
// struct is one component whatever its fields: to add each field, use [BundleOf].
//
// In a system it declares no access: a per-chunk job uses only the methods that
// end in Later, and a [Lookup] for the rest.
//
// Checkpoints know T by its package path and name. To survive a move or a
// renaming, give T a method "StableName() string".
func ComponentOf[T any](s Scope) Component[T] {
	w := worldOfScope(s)
	c := w.ComponentOf(reflect.TypeFor[T]()).AsData("ComponentOf")
	return Component[T]{w.Store(), c.Stored, c}
}

// Get returns e's T, or nil if e is not alive or has none. The pointer is valid
// until the next structural change. A per-chunk job uses a [Lookup] instead.
func (c Component[T]) Get(e Entity) *T {
	return column.As[T](c.store.At(c.index, e, column.SizeOf[T]()))
}

// Has reports whether e is alive and has a T.
func (c Component[T]) Has(e Entity) bool { return c.store.At(c.index, e, 0) != nil }

// Set gives e a T or replaces the one it has, and returns it as Get would. Only
// adding is structural. Set panics if e is not alive.
func (c Component[T]) Set(e Entity, value T) *T {
	if c.index.Toggled() {
		if p := column.As[T](c.component.Toggle(e, column.SizeOf[T]())); p != nil {
			*p = value
			return p
		}
	}
	if p := c.Get(e); p != nil {
		*p = value
		return p
	}
	if p := column.As[T](tryAdd(c.component, e, column.SizeOf[T]())); p != nil {
		*p = value
		return p
	}
	p, before := c.component.Add(e, column.SizeOf[T]())
	*column.As[T](p) = value
	return column.As[T](c.component.Added(e, before))
}

// tryAdd is not generic, for the reason that [loop] gives.
func tryAdd(c *world.Component, e Entity, size uintptr) column.Pointer { return c.TryAdd(e, size) }

// Remove takes e's T away, and reports whether it had one.
func (c Component[T]) Remove(e Entity) bool { return c.component.Remove(e) }

// SetAll is [Component.Set] for every entity that q matches, and returns their
// number. Where the table that they move to is empty, it takes over their blocks
// and nothing is copied.
func (c Component[T]) SetAll(q *Query, value T) int {
	return c.component.SetAll(q.core(), column.Addr(&value))
}

// RemoveAll is [Component.Remove] for every entity that q matches, at the cost
// of [Component.SetAll]. It returns the number that had a T.
func (c Component[T]) RemoveAll(q *Query) int { return c.component.RemoveAll(q.core()) }

// SetLater records [Component.Set] in cmds.
func (c Component[T]) SetLater(cmds *Commands, e Entity, value T) {
	cmds.core().Record(world.OpSet, &c.component.Bundle, e, column.Addr(&value))
}

// RemoveLater records [Component.Remove] in cmds.
func (c Component[T]) RemoveLater(cmds *Commands, e Entity) {
	cmds.core().Record(world.OpRemove, &c.component.Bundle, e, nil)
}
