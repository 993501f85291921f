package world

import (
	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
	"github.com/colonnade-ecs/colonnade/internal/base/paged"
)

// A Batch is the entities that one operation acts on. A despawn or a clone begins
// with those that the caller named, and the sides add whatever goes with them.
//
// To tell quickly whether an entity is a member, the batch keeps a mark for each
// member's slot. Most operations never ask, so the marks are made on the first question.
type Batch struct {
	members []Entity
	orphans []orphan
	marks   paged.Array[uint32] // by slot: one more than the index in members
	marked  int                 // how many members have their mark
}

// An orphan outlives the entity that it is linked to, and so loses its marker.
type orphan struct {
	source Entity
	marker *Component
}

// newBatch returns the world's one batch, emptied.
func (w *World) newBatch() *Batch {
	b := &w.scratch.batch
	for _, e := range b.members[:b.marked] {
		*b.marks.At(e.Slot()) = 0
	}
	b.members, b.orphans, b.marked = b.members[:0], b.orphans[:0], 0
	return b
}

// Members returns the entities. The caller must not change the slice.
func (b *Batch) Members() []Entity { return b.members }

// index returns the index of the member in slot, or -1.
func (b *Batch) index(slot uint32) int {
	for ; b.marked < len(b.members); b.marked++ {
		*b.marks.At(b.members[b.marked].Slot()) = uint32(b.marked + 1)
	}
	return int(b.marks.Get(slot)) - 1
}

// Has reports whether the entity in slot is a member.
func (b *Batch) Has(slot uint32) bool { return b.index(slot) >= 0 }

// Add makes the living entity e a member, unless it is one.
func (b *Batch) Add(e Entity) {
	if !b.Has(e.Slot()) {
		b.members = append(b.members, e)
	}
}

// Orphan notes that source, which is no member, loses marker when the members die.
func (b *Batch) Orphan(source Entity, marker *Component) {
	b.orphans = append(b.orphans, orphan{source, marker})
}

func (b *Batch) addTables(tables ...*archetype.Table) {
	for _, t := range tables {
		b.members = AppendLast(b.members, t, t.Len())
	}
}

// addDependents has the sides add to b, breadth first, until none has more to add.
func (w *World) addDependents(b *Batch) (mayOrphan bool) {
	inline.Inner(func() {
		for done := 0; done < len(b.members); {
			newest := b.members[done:]
			done = len(b.members)
			for i := range w.followers {
				mayOrphan = w.followers[i].AddDependents(b, newest) || mayOrphan
			}
		}
	})
	return mayOrphan
}
