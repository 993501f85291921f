package world

// A despawn concerns only the store, unless the world has OnRemove observers or a
// side that follows entities. Then it has two halves. prepareDespawn finds all that
// dies and all that is orphaned, tells the observers while everything is still
// whole, and has the sides forget the dying. completeDespawn then changes the
// tables. No user code runs after the first change, so a panic leaves nothing half done.

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
	"github.com/colonnade-ecs/colonnade/internal/base/paged"
	"github.com/colonnade-ecs/colonnade/mask"
)

// Despawn destroys e and its dependents, and reports whether e was alive.
func (w *World) Despawn(e Entity) bool {
	return inline.Call(func() bool {
		if w.unwatched(&w.onRemove) && len(w.followers) == 0 {
			return w.store.Despawn(e)
		}
		return w.despawnAndFinish(e)
	})
}

func (w *World) despawnAndFinish(e Entity) bool {
	w.RequireUnlocked("Despawn", "", e, "record it with Commands.Despawn")
	alive := w.despawn(e)
	w.finish()
	return alive
}

// DespawnAll destroys every entity that q matches, and returns their number, not
// counting their dependents.
func (w *World) DespawnAll(q *Query) (n int) {
	w.RequireUnlocked("DespawnAll", "", Entity{}, UseCall)
	if tables := w.TablesOf(q, "DespawnAll"); q.declared.Filter.Sifts() {
		n = w.despawnSelected(q.declared.Filter)
	} else {
		n = w.despawnTables(tables)
	}
	w.finish()
	return n
}

// Reset destroys every entity, and gives up every reserved handle.
func (w *World) Reset() {
	w.RequireUnlocked("Reset", "", Entity{}, UseCall)
	w.scratch.tables = slices.AppendSeq(w.scratch.tables[:0], w.store.Occupied())
	w.despawnTables(w.scratch.tables)
	defer w.store.CancelAll() // last, since observers may have reserved handles
	w.finish()
}

// despawnsAreWatched reports whether a despawn can concern more than the store.
func (w *World) despawnsAreWatched() bool { return w.onRemove.live|len(w.followers) != 0 }

func (w *World) despawn(e Entity) bool {
	return inline.Call(func() bool {
		if w.despawnsAreWatched() {
			return w.despawnWatched(e)
		}
		return w.store.Despawn(e)
	})
}

func (w *World) despawnWatched(e Entity) bool {
	if !w.store.Alive(e) {
		return false
	}
	b := w.newBatch()
	b.members = append(b.members, e)
	w.prepareDespawn(b)
	w.completeDespawn(b.members, b.orphans)
	return true
}

// despawnTables despawns every entity in tables, and returns their number.
func (w *World) despawnTables(tables []*archetype.Table) (n int) {
	for _, t := range tables {
		n += t.Len()
	}
	b := w.newBatch()
	var dependents []Entity
	if w.despawnsAreWatched() {
		b.addTables(tables...)
		w.prepareDespawn(b)
		dependents = b.members[n:]
	}
	for _, t := range slices.Backward(tables) {
		w.store.DespawnAll(t)
	}
	w.completeDespawn(dependents, b.orphans)
	return n
}

func (w *World) prepareDespawn(b *Batch) {
	inline.Do(func() {
		if w.addDependents(b) || w.onRemove.live != 0 {
			w.announceDespawn(b)
		}
		for i := range w.followers {
			w.followers[i].Forget(b.members)
		}
	})
}

// announceDespawn finds the orphans, tells the observers, and then cuts the orphans loose.
func (w *World) announceDespawn(b *Batch) {
	for _, f := range w.followers {
		f.AddOrphans(b)
	}
	if n := len(b.orphans); n > 0 && !w.store.HasHeadroom(n, n) {
		w.store.Headroom(n, w.tablesEntered(b.orphans))
	}
	w.notify(&w.onRemove, nil, nil, b.members...)
	for _, o := range b.orphans {
		w.notify(&w.onRemove, &o.marker.Bundle, nil, o.source)
	}
	for _, o := range b.orphans {
		o.marker.keeper.Detach(o.source)
	}
}

// tablesEntered returns the number of tables that orphans pass through as they lose
// their markers one by one. It plays the moves through on masks, and changes nothing.
func (w *World) tablesEntered(orphans []orphan) int {
	// A stop is a table, which need not exist yet.
	type stop struct {
		mask mask.Mask
		next map[*Component]*stop // by the marker that is lost
	}
	stops, entered := map[string]*stop{}, map[*stop]bool{}
	stopAt := func(m mask.Mask) *stop {
		key := m.String()
		if stops[key] == nil {
			stops[key] = &stop{m, map[*Component]*stop{}}
		}
		return stops[key]
	}
	starts := map[*archetype.Table]*stop{}
	var moved paged.Array[*stop] // by slot
	for _, o := range orphans {
		at := moved.At(o.source.Slot())
		if *at == nil {
			t := w.store.TableOf(o.source)
			if starts[t] == nil {
				starts[t] = stopAt(t.Mask())
			}
			*at = starts[t]
		}
		from := *at
		if *at = from.next[o.marker]; *at == nil {
			*at = stopAt(from.mask.Without(o.marker.ID()))
			from.next[o.marker], entered[*at] = *at, true
		}
	}
	return len(entered)
}

func (w *World) completeDespawn(dying []Entity, orphans []orphan) {
	inline.Do(func() {
		for _, e := range dying {
			w.store.Despawn(e)
		}
		for _, o := range orphans {
			w.store.Remove(o.source, o.marker.fields)
		}
	})
}
