package world

// insertBatch is the one way to add entities that refer to one another. It makes n
// copies of each member of a template, and only then, when every new handle is known,
// lets the template connect them. With two members and n = 3:
//
//	members   root       child
//	copies    r₀ r₁ r₂   c₀ c₁ c₂     a link from child to root becomes cᵢ → rᵢ
//
// A clone's template is entities of the world itself. The members may as well be
// handles that mean something only to the template, such as those of a scene.

import (
	"math"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
)

// A template is entities to be copied into a world.
type template interface {
	// Tables returns at least the number of tables that the copies go to.
	Tables() int
	// SpawnCopies spawns n copies of member in the store, and appends them to dst.
	SpawnCopies(dst []Entity, member Entity, n int) []Entity
	// Connect gives the copies what lies outside their rows, such as links.
	Connect(c *Copies)
}

// Copies maps each member of a template to its copies.
type Copies struct {
	*Batch
	all []Entity // n for the first member, then n for the second, and so on
	n   int
}

// Of returns the copies of the member in slot, or nil if that is no member.
func (c *Copies) Of(slot uint32) []Entity {
	if i := c.index(slot); i >= 0 {
		return c.all[i*c.n : (i+1)*c.n]
	}
	return nil
}

// insertBatch spawns n copies of b's members, which are at least one and have distinct slots.
// Observers see the copies once all are connected, and the caller applies what they record.
// It returns the copies of each member in turn, in memory that the next call reuses.
func (w *World) insertBatch(t template, b *Batch, n int) []Entity {
	members := len(b.members)
	w.store.Grow(min(n, math.MaxInt/members) * members)
	w.store.Headroom(n*members+1, min(members, t.Tables())+1)
	c := &w.scratch.copies
	*c = Copies{b, slices.Grow(c.all[:0], n*members), n}
	for _, e := range b.members {
		c.all = t.SpawnCopies(c.all, e, n)
	}
	t.Connect(c)
	w.notify(&w.onAdd, nil, nil, c.all...)
	return c.all
}

// Clone appends n copies of root to dst. With tree set, its dependents are copied too.
func (w *World) Clone(dst []Entity, op string, root Entity, n int, tree bool) []Entity {
	w.RequireUnlocked(op, "", root, UseCall)
	requireCount(op, "", n)
	t := w.store.TableOf(root)
	if t == nil {
		panic(w.deadError(op, "", root))
	}
	w.scratch.cloner = cloner{w, w.empty.fields}
	if t.Mask().Has(DisabledID) {
		w.scratch.cloner.without = w.components[DisabledID].fields
	}
	b := w.newBatch()
	if b.members = append(b.members, root); tree {
		w.addDependents(b)
	}
	dst = append(dst, w.insertBatch(&w.scratch.cloner, b, n)[:n]...)
	w.finish()
	return dst
}

// A cloner is the template whose members live in the world.
type cloner struct {
	world   *World
	without *archetype.Bundle // what the copies do not get
}

func (c *cloner) Tables() int { return c.world.store.MaxOccupied() }

func (c *cloner) SpawnCopies(dst []Entity, member Entity, n int) []Entity {
	return AppendLast(dst, c.world.store.Clone(member, n, c.without), n)
}

func (c *cloner) Connect(copies *Copies) {
	for _, f := range c.world.followers {
		f.Clone(copies)
	}
}
