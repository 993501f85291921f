package world

// The bulk operations of bulk.go and despawn.go take whole tables. Those here serve where a
// query selects only some of a table's rows, or the component is toggled. Where a query
// happens to select whole tables, both ways leave rows and free slots in the same order.

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// addSelected adds the entities that f has just selected.
func (b *Batch) addSelected(f *archetype.Filter) {
	for i := range f.NumChunks() {
		b.members = append(b.members, f.ChunkAt(i).Entities()...)
	}
}

// setSelected is SetAll for the rows that f has just selected, in so many tables.
func (c *Component) setSelected(f *archetype.Filter, tables int, value column.Pointer) int {
	w, n, toggled := c.World, f.Count(), c.Stored.Toggled()
	gained := w.newBatch()
	if !toggled || w.onAdd.watch(&c.Bundle) {
		gained.addSelected(f)
	}
	if !toggled {
		w.store.Headroom(n, tables)
	}
	lacking := gained.members[:0]
	for _, e := range gained.members {
		if w.store.Value(c.Stored, e) == nil {
			lacking = append(lacking, e)
		}
		if !toggled {
			w.store.Insert(e, c.fields, value)
		}
	}
	if toggled {
		w.store.ToggleAll(f, c.Stored, value)
	}
	w.notify(&w.onAdd, &c.Bundle, nil, lacking...)
	w.finish()
	return n
}

// removeSelected is RemoveAll for the rows that f has just selected, in so many tables.
func (c *Component) removeSelected(f *archetype.Filter, tables int) (n int) {
	w, toggled := c.World, c.Stored.Toggled()
	losing := w.newBatch()
	if !toggled || w.onRemove.watch(&c.Bundle) {
		losing.addSelected(f)
	}
	if !toggled {
		w.store.Headroom(len(losing.members), tables)
	}
	w.notify(&w.onRemove, &c.Bundle, nil, losing.members...)
	if toggled {
		n = w.store.ToggleAll(f, c.Stored, nil)
	}
	for i := 0; !toggled && i < len(losing.members); i++ {
		if w.store.Remove(losing.members[i], c.fields) {
			n++
		}
	}
	w.finish()
	return n
}

// despawnSelected despawns the entities that f has just selected, and returns their number.
func (w *World) despawnSelected(f *archetype.Filter) int {
	b := w.newBatch()
	b.addSelected(f)
	n := len(b.members)
	if w.despawnsAreWatched() {
		w.prepareDespawn(b)
	}
	for _, e := range slices.Backward(b.members[:n]) {
		w.store.Despawn(e)
	}
	w.completeDespawn(b.members[n:], b.orphans)
	return n
}
