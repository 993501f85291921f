package world

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// SpawnN spawns n entities with the components in value, a column at a time.
func (b *Bundle) SpawnN(n int, value column.Pointer) {
	w := b.World
	b.requireUnlocked("SpawnN", Entity{}, useSpawnLater)
	requireCount("SpawnN", b.Label, n)
	t := w.store.SpawnN(n, b.fields, value)
	if w.onAdd.watch(b) {
		batch := w.newBatch()
		batch.members = AppendLast(batch.members, t, n)
		w.notify(&w.onAdd, b, nil, batch.members...)
	}
	w.finish()
}

// SpawnFunc spawns n entities with the bundle b of type B. Each has its handle
// reserved, and comes alive with the value that fill leaves.
func SpawnFunc[B any](b *Bundle, n int, fill func(i int, e Entity, value *B)) {
	w := b.World
	b.requireUnlocked("SpawnFunc", Entity{}, useSpawnLater)
	requireCount("SpawnFunc", b.Label, n)
	w.store.Grow(n)
	if b.blank == nil {
		b.blank = b.Type.New(1, 0)
	}
	w.WhileLocked("SpawnFunc is running", func() {
		var e Entity
		var zero B
		// Safety: b is the bundle of B, so blank was allocated as one.
		value := column.As[B](b.blank)
		defer func() {
			*value = zero
			w.store.Cancel(e)
		}()
		for i := range n {
			e, *value = w.store.Reserve(), zero
			fill(i, e, value)
			// This is w.spawn, which the user's package, where this is compiled, cannot inline.
			if w.store.Spawn(e, b.fields, b.blank); w.onAdd.live != 0 {
				w.added(e, b, nil)
			}
		}
	})
	w.finish()
}

// SetAll adds or replaces c on every entity that q matches, and returns their number.
func (c *Component) SetAll(q *Query, value column.Pointer) (n int) {
	w := c.World
	c.requireUnlocked("SetAll", Entity{}, UseCall)
	tables := w.TablesOf(q, "SetAll")
	if c.Stored.Toggled() || q.declared.Filter.Sifts() {
		return c.setSelected(q.declared.Filter, len(tables), value)
	}
	w.headroomToMove(tables)
	gained, observed := w.newBatch(), w.onAdd.watch(&c.Bundle)
	// Replacing comes first, or it would go over the rows that moved in.
	for _, t := range tables {
		n += t.Len()
		if t.Mask().Has(c.ID()) {
			w.store.InsertAll(t, c.fields, value)
		}
	}
	for _, t := range tables {
		if !t.Mask().Has(c.ID()) {
			if observed {
				gained.addTables(t)
			}
			w.store.InsertAll(t, c.fields, value)
		}
	}
	w.notify(&w.onAdd, &c.Bundle, nil, gained.members...)
	w.finish()
	return n
}

// RemoveAll removes c, which is no marker, from every entity that q matches, and
// returns the number that had it.
func (c *Component) RemoveAll(q *Query) (n int) {
	w := c.World
	c.requireUnlocked("RemoveAll", Entity{}, UseCall)
	tables := w.TablesOf(q, "RemoveAll")
	if c.Stored.Toggled() || q.declared.Filter.Sifts() {
		return c.removeSelected(q.declared.Filter, len(tables))
	}
	w.headroomToMove(tables)
	if w.onRemove.watch(&c.Bundle) {
		losing := w.newBatch()
		losing.addTables(tables...)
		w.notify(&w.onRemove, &c.Bundle, nil, losing.members...)
	}
	for _, t := range tables {
		if t.Mask().Has(c.ID()) {
			n += t.Len()
			w.store.RemoveAll(t, c.fields)
		}
	}
	w.finish()
	return n
}

// Reorder puts n of t's entities first, with entityAt(i) in row i. The others follow in
// the order that they had. The caller has checked the lock.
func (w *World) Reorder(t *archetype.Table, n int, entityAt func(i int) Entity) {
	order := w.newBatch()
	for i := range n {
		order.members = append(order.members, entityAt(i))
	}
	for _, b := range t.Blocks() {
		for i := 0; n < t.Len() && i < b.Len(); i++ {
			order.Add(b.Entities()[i])
		}
	}
	rest := order.members
	for _, b := range t.Blocks() {
		if !slices.Equal(b.Entities(), rest[:b.Len()]) {
			w.store.Reorder(t, order.members)
			return
		}
		rest = rest[b.Len():]
	}
}

// headroomToMove checks for the blocks that a bulk move can need. A table gives
// back its own, but for the first, once its rows are copied.
func (w *World) headroomToMove(tables []*archetype.Table) {
	largest := 0
	for _, t := range tables {
		largest = max(largest, t.Len())
	}
	w.store.Headroom(largest+len(tables)+2, len(tables)+3)
}

// AppendLast appends the entities in the last n rows of t.
func AppendLast(dst []Entity, t *archetype.Table, n int) []Entity {
	blocks := t.Blocks()
	first, skip := len(blocks), -n
	for skip < 0 {
		first--
		skip += blocks[first].Len()
	}
	for _, b := range blocks[first:] {
		dst, skip = append(dst, b.Entities()[skip:]...), 0
	}
	return dst
}
