package world

// This file is the one path for adding to and removing from one entity, and bulk.go
// for many. An exported operation checks the lock, makes its change, and ends with
// finish, which applies what observers have recorded. The change itself is one of
// spawn, insert and remove, which commands call too, so that no route can miss a
// link or an observer.
//
// OnRemove observers run before anything changes, and OnAdd observers after
// everything has, so an observer that panics leaves the operation either not
// begun or complete.
//
// Where the world is unlocked and nothing watches, only the store's part is left. The
// commonest operations test for that first, in their callers where they can be inlined.

import (
	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
)

// Spawn returns a new entity with no components.
func (w *World) Spawn() Entity {
	w.RequireUnlocked("Spawn", "", Entity{}, "record it with Commands.Reserve or SpawnLater")
	return w.spawn(Entity{}, &w.empty, nil)
}

// Spawn returns a new entity with the components in value.
func (b *Bundle) Spawn(value column.Pointer) Entity {
	return inline.Call(func() Entity {
		if w := b.World; w.unwatched(&w.onAdd) {
			return b.store.Spawn(Entity{}, b.fields, value)
		}
		return b.spawnWatched(value)
	})
}

// unwatched reports whether the world is unlocked, has none of these observers, and has nothing to finish.
func (w *World) unwatched(set *observers) bool {
	return !w.lock.held && set.live == 0 && !w.reaction.due
}

func (b *Bundle) spawnWatched(value column.Pointer) Entity {
	w := b.World
	b.requireUnlocked("Spawn", Entity{}, useSpawnLater)
	e := w.spawn(Entity{}, b, value)
	w.finish()
	return e
}

// Set gives e the components in value, replacing those that it has.
func (b *Bundle) Set(e Entity, value column.Pointer) {
	w := b.World
	if b.heldBy(e) {
		b.replace(e, value)
		return
	}
	if w.lock.held || !w.insert(e, b, value) {
		panic(b.setError(e))
	}
	w.finish()
}

// Add is the first half of Set for a component that e lacks, whose values have the
// given size. The caller knows the type, and so writes the value at the address
// returned faster than a copy could. It must then call Added.
func (c *Component) Add(e Entity, size uintptr) (value column.Pointer, before *archetype.Table) {
	if !c.World.lock.held {
		before, value = c.store.Add(e, c.fields, size)
	}
	if before == nil {
		panic(c.setError(e))
	}
	return value, before
}

// TryAdd is Add with no second half. It does nothing and returns nil if e is not alive, or
// if the lock or an observer has a say.
func (c *Component) TryAdd(e Entity, size uintptr) column.Pointer {
	return inline.Call(func() (value column.Pointer) {
		if w := c.World; w.unwatched(&w.onAdd) {
			_, value = c.store.Add(e, c.fields, size)
		}
		return value
	})
}

// Toggle is a short cut for Set that the caller tries first. If c is toggled, e is alive and
// neither the lock nor an observer has a say, it gives e the component if need be, and
// returns the address at which the caller must write the value. Otherwise it returns nil.
func (c *Component) Toggle(e Entity, size uintptr) column.Pointer {
	return inline.Call(func() column.Pointer {
		if w := c.World; c.toggled && w.unwatched(&w.onAdd) {
			return c.store.AddToggled(e, c.Stored, size)
		}
		return nil
	})
}

// Added is the second half of Add. Observers may move e, so it returns the
// value's address anew, or nil if they have taken it away.
func (c *Component) Added(e Entity, before *archetype.Table) column.Pointer {
	w := c.World
	w.notify(&w.onAdd, &c.Bundle, before, e)
	w.finish()
	return c.at(e)
}

// Mark gives the living entity e the marker c, has link record what that stands
// for, and then tells the observers. The caller has checked the lock, and unless it
// is a command ends with [World.Settle].
func (c *Component) Mark(e Entity, link func()) {
	w := c.World
	before := w.store.Insert(e, c.fields, nil)
	w.store.Touch()
	link()
	w.notify(&w.onAdd, &c.Bundle, before, e)
}

// Remove takes away those of b's components that e has, and reports whether it had any.
func (b *Bundle) Remove(e Entity) bool {
	w := b.World
	b.requireUnlocked("Remove", e, "record it with RemoveLater")
	had := w.remove(e, b)
	w.finish()
	return had
}

// Remove is [Bundle.Remove], with a short cut for a world in which nothing watches.
func (c *Component) Remove(e Entity) bool {
	switch w := c.World; {
	case !w.unwatched(&w.onRemove) || c.keeper != nil:
		return c.Bundle.Remove(e)
	case c.toggled:
		return c.store.RemoveToggled(e, c.Stored)
	default:
		return c.store.Remove(e, c.fields)
	}
}

// requireUnlocked is [World.RequireUnlocked], but reads the label only to panic.
func (b *Bundle) requireUnlocked(op string, e Entity, remedy string) {
	inline.Do(func() {
		if b.World.lock.held {
			panic(b.World.lockedError(op, b.Label, e, remedy))
		}
	})
}

// setError explains a Set on an entity that is dead, or in a world that is locked.
func (b *Bundle) setError(e Entity) error {
	if !b.World.store.Alive(e) {
		return b.World.deadError("Set", b.Label, e)
	}
	return b.World.lockedError("Set", b.Label, e, "record it with SetLater")
}

// spawn makes one entity, under the reserved handle e unless that is zero.
func (w *World) spawn(e Entity, b *Bundle, value column.Pointer) Entity {
	return inline.Call(func() Entity {
		e := b.store.Spawn(e, b.fields, value)
		if w.onAdd.live != 0 {
			w.added(e, b, nil)
		}
		return e
	})
}

// insert adds or replaces b on e, and reports whether e is alive.
func (w *World) insert(e Entity, b *Bundle, value column.Pointer) bool {
	if b.absent != nil {
		b.absent.leaving(e)
	}
	if w.onAdd.live != 0 {
		return w.insertObserved(e, b, value)
	}
	return b.store.Insert(e, b.fields, value) != nil
}

// insertObserved finds the observers of what e gains while it still lacks that.
func (w *World) insertObserved(e Entity, b *Bundle, value column.Pointer) bool {
	list := w.onAdd.ofBundle(b, func(c *archetype.Component) bool { return w.store.Value(c, e) == nil }, &w.scratch.due)
	if w.store.Insert(e, b.fields, value) == nil {
		return false
	}
	if len(list) > 0 {
		w.tell(&w.onAdd, list, e)
	}
	return true
}

// added tells the observers that e, which was in the table before, has got b.
//
//go:noinline
func (w *World) added(e Entity, b *Bundle, before *archetype.Table) { w.notify(&w.onAdd, b, before, e) }

// remove takes b from e, and reports whether e had any of it.
func (w *World) remove(e Entity, b *Bundle) (had bool) {
	inline.Do(func() {
		if w.onRemove.live != 0 || b.keeper != nil {
			w.removing(e, b)
		}
		had = b.store.Remove(e, b.fields)
	})
	return had
}

// removing tells the observers, and then b's keeper, that e is about to lose b.
func (w *World) removing(e Entity, b *Bundle) {
	w.store.Headroom(1, 1)
	w.notify(&w.onRemove, b, nil, e)
	if b.keeper != nil && w.store.Alive(e) {
		b.keeper.Detach(e)
	}
}
