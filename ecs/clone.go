package ecs

import (
	"math"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
)

// Clone spawns n copies of e, a column at a time, and returns them. Values are
// copied as by assignment, and each copy gets e's targets. If e is [Disabled] it
// is taken for a prefab, and the copies are not. Clone panics if e is not alive.
func (w *World) Clone(e Entity, n int) []Entity { return w.clone(make([]Entity, 0, 4), e, n, false) }

// CloneTree is [World.Clone] for root and all that would die with it through
// [Cascade] relations. It returns the copies of root. A link within the tree
// points at the copy of its target, with sources in the same order, and a link
// out of it at the same target. A handle held in a component is not changed. If
// root is [Disabled], no copy is.
func (w *World) CloneTree(root Entity, n int) []Entity {
	return w.clone(make([]Entity, 0, 4), root, n, true)
}

// clone appends the copies of root to dst. Its callers are inlined, so a few
// copies that do not escape cost no allocation.
func (w *World) clone(dst []Entity, root Entity, n int, tree bool) []Entity {
	op := "Clone"
	if tree {
		op = "CloneTree"
	}
	w.unlocked(op, nil, root, useCall)
	counted(op, "", n)
	t := w.store.TableOf(root)
	if t == nil {
		panic(w.empty.dead(op, root))
	}
	without := w.empty.bundle
	if t.Mask().Has(disabledID) {
		without = w.kinds[disabledID].bundle
	}
	w.work.entities = append(w.work.entities[:0], root)
	copies := w.copyMembers(n, tree, without)
	w.notify(w.onAdd, nil, nil, copies...)
	dst = append(dst, copies[:n]...)
	w.finish()
	return dst
}

// copyMembers returns n copies of the first member of work.entities, then n of
// the second, and so on.
func (w *World) copyMembers(n int, tree bool, without *archetype.Bundle) []Entity {
	defer w.unmark()
	if tree {
		w.descend()
	} else {
		w.mark(0)
	}
	members := w.work.entities
	w.store.Grow(min(n, math.MaxInt/len(members)) * len(members))
	w.rt.Private.Headroom(n*len(members)+1, min(len(members), len(w.store.Tables()))+1)
	copies := slices.Grow(w.work.copies[:0], n*len(members))
	w.work.copies = copies
	for _, e := range members {
		copies = appendLast(copies, w.store.Clone(e, n, without), n)
	}
	copiesOf := func(slot uint32) []Entity {
		if m := int(w.work.marks.Get(slot)); m != 0 {
			return copies[(m-1)*n : m*n]
		}
		return nil
	}
	for _, r := range w.relations {
		for _, e := range members {
			if target := r.Target(e.Slot()); target != 0 && w.work.marks.Get(target) == 0 {
				for _, source := range copiesOf(e.Slot()) {
					r.Link(source.Slot(), target)
				}
			}
			for s := r.First(e.Slot()); s != 0; s = r.Next(s) {
				for i, source := range copiesOf(s) {
					r.Link(source.Slot(), copiesOf(e.Slot())[i].Slot())
				}
			}
		}
	}
	return copies
}
