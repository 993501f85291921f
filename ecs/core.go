package ecs

// This file is the one path for adding and removing. Every route (direct, bundle,
// bulk, command, cascade, reset) ends here, so none can miss a link or an
// observer. Cloning, in clone.go, copies rows and links itself and then notifies
// in the same way. Callers have checked the lock, and afterwards call finish or
// settle to apply what observers recorded.
//
// OnRemove observers run before anything changes, and OnAdd observers after
// everything has, so an observer that panics leaves the operation either not
// begun or complete.

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/inline"
)

// create spawns one entity, under the reserved handle e unless that is zero.
func (w *World) create(e Entity, p *parts, value column.Pointer) Entity {
	return inline.Call(func() Entity {
		e := w.store.Spawn(e, p.bundle, value)
		if len(w.onAdd) != 0 {
			w.added(e, p, nil)
		}
		return e
	})
}

func (w *World) createN(n int, p *parts, value column.Pointer) {
	t := w.store.SpawnN(n, p.bundle, value)
	if watched(w.onAdd, p) {
		w.work.entities = appendLast(w.work.entities[:0], t, n)
		w.notify(w.onAdd, p, nil, w.work.entities...)
	}
}

// insert adds or replaces p on e, and reports whether e is alive.
func (w *World) insert(e Entity, p *parts, value column.Pointer) bool {
	before := w.store.Insert(e, p.bundle, value)
	if len(w.onAdd) != 0 && before != nil {
		w.added(e, p, before)
	}
	return before != nil
}

// insertValue is insert for a component that e lacks, and returns its address, or
// nil. Knowing the type saves a call and a copy.
func insertValue[T any](e Entity, p *parts, value *T) *T {
	return inline.Call(func() *T {
		before, at := p.world.store.Add(e, p.bundle, column.SizeOf[T]())
		if before == nil {
			return nil
		}
		*column.As[T](at) = *value
		if len(p.world.onAdd) != 0 {
			p.world.added(e, p, before)
		}
		return column.As[T](at)
	})
}

// added tells the observers that e, which was in the table before, has got p.
//
//go:noinline
func (w *World) added(e Entity, p *parts, before *archetype.Table) { w.notify(w.onAdd, p, before, e) }

// insertAll adds or replaces k on every entity in tables, and returns their number.
func (w *World) insertAll(tables []*archetype.Table, k *kind, value column.Pointer) (n int) {
	w.headroomToMove(tables)
	entities, observed := w.work.entities[:0], watched(w.onAdd, &k.parts)
	// Replacing comes first, or it would go over the rows that moved in.
	for _, t := range tables {
		n += t.Len()
		if t.Mask().Has(k.ID()) {
			w.store.InsertAll(t, k.bundle, value)
		}
	}
	for _, t := range tables {
		if !t.Mask().Has(k.ID()) {
			if observed {
				entities = appendLast(entities, t, t.Len())
			}
			w.store.InsertAll(t, k.bundle, value)
		}
	}
	w.work.entities = entities
	w.notify(w.onAdd, &k.parts, nil, entities...)
	return n
}

// headroomToMove checks for the blocks that a bulk move can need. A table gives
// back its own, but for the first, once its rows are copied.
func (w *World) headroomToMove(tables []*archetype.Table) {
	largest := 0
	for _, t := range tables {
		largest = max(largest, t.Len())
	}
	w.rt.Private.Headroom(largest+len(tables)+2, len(tables)+3)
}

// extract removes p from e, and reports whether e had any of it.
func (w *World) extract(e Entity, p *parts) (had bool) {
	inline.Do(func() {
		if len(w.onRemove) != 0 || p.relation != nil {
			w.detach(e, p)
		}
		had = w.store.Remove(e, p.bundle)
	})
	return had
}

// detach tells the observers that e is about to lose p, and cuts p's link.
func (w *World) detach(e Entity, p *parts) {
	w.rt.Private.Headroom(1, 1)
	w.notify(w.onRemove, p, nil, e)
	if p.relation != nil && w.store.Alive(e) {
		p.relation.Unlink(e.Slot())
	}
}

// extractAll removes k, which is no relation, from every entity in tables, and
// returns the number that had it.
func (w *World) extractAll(tables []*archetype.Table, k *kind) (n int) {
	w.headroomToMove(tables)
	if watched(w.onRemove, &k.parts) {
		w.notify(w.onRemove, &k.parts, nil, w.entitiesOf(tables)...)
	}
	for _, t := range tables {
		if t.Mask().Has(k.ID()) {
			n += t.Len()
			w.store.RemoveAll(t, k.bundle)
		}
	}
	return n
}

// link points source at target, both alive and closing no forbidden cycle.
func (w *World) link(r *relation, source, target Entity) {
	before := w.store.Insert(source, r.kind.bundle, nil)
	w.store.Touch()
	if r.Target(source.Slot()) != target.Slot() {
		r.Link(source.Slot(), target.Slot())
	}
	w.notify(w.onAdd, &r.kind.parts, before, source)
}

// entangled reports whether a despawn can concern more than the store.
func (w *World) entangled() bool { return len(w.onRemove)|len(w.relations) != 0 }

func (w *World) destroy(e Entity) bool {
	return inline.Call(func() bool {
		if w.entangled() {
			return w.destroyEntangled(e)
		}
		return w.store.Despawn(e)
	})
}

func (w *World) destroyEntangled(e Entity) bool {
	if !w.store.Alive(e) {
		return false
	}
	w.work.entities = append(w.work.entities[:0], e)
	w.bury(w.condemn())
	return true
}

// destroyAll despawns every entity in tables, and returns their number.
func (w *World) destroyAll(tables []*archetype.Table) (n int) {
	var doomed []Entity
	var orphans []orphan
	for _, t := range tables {
		n += t.Len()
	}
	if w.entangled() {
		w.entitiesOf(tables)
		doomed, orphans = w.condemn()
		doomed = doomed[n:]
	}
	for _, t := range slices.Backward(tables) {
		w.store.DespawnAll(t)
	}
	w.bury(doomed, orphans)
	return n
}

// An orphan outlives its target, and so loses the link.
type orphan struct {
	source   Entity
	relation *relation
}

// condemn extends work.entities by all that cascades from them, tells the
// observers, and cuts every link from or to them.
func (w *World) condemn() ([]Entity, []orphan) {
	orphans := w.work.orphans[:0]
	if w.hasSources(w.work.entities) {
		w.descend()
		for _, r := range w.relations {
			for i := 0; !r.cascade && i < len(w.work.entities); i++ {
				for s := r.First(w.work.entities[i].Slot()); s != 0; s = r.Next(s) {
					if w.work.marks.Get(s) == 0 {
						orphans = append(orphans, orphan{w.store.InSlot(s), r})
					}
				}
			}
		}
		w.unmark()
	}
	doomed := w.work.entities
	w.work.orphans = orphans
	if len(orphans) > 0 {
		// Each relation can take the orphans of each table, old or new, to one more.
		w.rt.Private.Headroom(len(orphans), min(len(w.store.Tables()), 1<<20)<<min(len(w.relations), 10))
	}
	w.notify(w.onRemove, nil, nil, doomed...)
	for _, o := range orphans {
		w.notify(w.onRemove, &o.relation.kind.parts, nil, o.source)
	}
	for _, o := range orphans {
		o.relation.Unlink(o.source.Slot())
	}
	for _, r := range w.relations {
		for i := 0; r.Len() > 0 && i < len(doomed); i++ {
			r.Unlink(doomed[i].Slot())
		}
	}
	return doomed, orphans
}

// bury makes in the store the changes that condemn has prepared.
func (w *World) bury(doomed []Entity, orphans []orphan) {
	for _, e := range doomed {
		w.store.Despawn(e)
	}
	for _, o := range orphans {
		w.store.Remove(o.source, o.relation.kind.bundle)
	}
}

// entitiesOf sets work.entities to the entities in tables, and returns it.
func (w *World) entitiesOf(tables []*archetype.Table) []Entity {
	w.work.entities = w.work.entities[:0]
	for _, t := range tables {
		w.work.entities = appendLast(w.work.entities, t, t.Len())
	}
	return w.work.entities
}

// appendLast appends the entities in the last n rows of t.
func appendLast(dst []Entity, t *archetype.Table, n int) []Entity {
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
