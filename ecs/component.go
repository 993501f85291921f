package ecs

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// A Component is the handle for the components of type T in one world. It is
// cheap to copy; make it once, outside any loop.
type Component[T any] struct {
	store *archetype.Store
	index *archetype.Component
	kind  *kind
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
	k := w.kindOf(reflect.TypeFor[T]()).asData("ComponentOf")
	return Component[T]{w.store, k.Component.Component, k}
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
	if p := c.Get(e); p != nil {
		*p = value
		return p
	}
	w := c.kind.world
	if w.rt.Busy != "" {
		panic(c.kind.refuseSet(e))
	}
	p := insertValue(e, &c.kind.parts, &value)
	if p == nil {
		panic(c.kind.refuseSet(e))
	}
	if w.reaction.due {
		w.mustSettle()
		return c.Get(e)
	}
	return p
}

// Remove takes e's T away, and reports whether it had one.
func (c Component[T]) Remove(e Entity) bool { return c.kind.remove(e) }

// SetAll is [Component.Set] for every entity that q matches, and returns their
// number. Where the table that they move to is empty, it takes over their blocks
// and nothing is copied.
func (c Component[T]) SetAll(q *Query, value T) int {
	w := c.kind.world
	w.unlocked("SetAll", &c.kind.parts, Entity{}, useCall)
	n := w.insertAll(w.tablesOf(q, "SetAll"), c.kind, column.Addr(&value))
	w.finish()
	return n
}

// RemoveAll is [Component.Remove] for every entity that q matches, at the cost
// of [Component.SetAll]. It returns the number that had a T.
func (c Component[T]) RemoveAll(q *Query) int {
	w := c.kind.world
	w.unlocked("RemoveAll", &c.kind.parts, Entity{}, useCall)
	n := w.extractAll(w.tablesOf(q, "RemoveAll"), c.kind)
	w.finish()
	return n
}

// SetLater records [Component.Set] in cmds.
func (c Component[T]) SetLater(cmds *Commands, e Entity, value T) {
	cmds.record(opSet, &c.kind.parts, e, column.Addr(&value))
}

// RemoveLater records [Component.Remove] in cmds.
func (c Component[T]) RemoveLater(cmds *Commands, e Entity) {
	cmds.record(opRemove, &c.kind.parts, e, nil)
}

// set is Set for every kind of handle.
func (p *parts) set(e Entity, value column.Pointer) {
	w := p.world
	if p.heldBy(e) {
		p.replace(e, value)
		return
	}
	if w.rt.Busy != "" || !w.insert(e, p, value) {
		panic(p.refuseSet(e))
	}
	w.finish()
}

// heldBy reports whether e is alive and has all of p.
func (p *parts) heldBy(e Entity) bool {
	for _, f := range p.bundle.Fields() {
		if p.world.store.Value(f.Component, e) == nil {
			return false
		}
	}
	return p.world.Alive(e)
}

// replace overwrites values that e has. That is not structural, so it must touch
// no cache and no observer: goroutines may call it in parallel.
func (p *parts) replace(e Entity, value column.Pointer) {
	for _, f := range p.bundle.Fields() {
		if typ := f.Component.Type(); typ.Size() != 0 {
			typ.Copy(p.world.store.At(f.Component, e, uintptr(typ.Size())), column.At(value, f.Offset, 1), 1)
		}
	}
}

// refuseSet explains a Set on an entity that is dead, or in a world that is locked.
func (p *parts) refuseSet(e Entity) error {
	if !p.world.Alive(e) {
		return p.dead("Set", e)
	}
	return p.world.locked("Set", p, e, "record it with SetLater")
}

// remove is Remove for every kind of handle.
func (p *parts) remove(e Entity) bool {
	w := p.world
	w.unlocked("Remove", p, e, "record it with RemoveLater")
	had := w.extract(e, p)
	w.finish()
	return had
}
