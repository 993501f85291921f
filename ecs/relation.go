package ecs

import (
	"iter"
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/side/relation"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// Cascade, embedded in a relation's marker type, makes sources die with their
// target, and forbids cycles.
type Cascade struct{}

func (Cascade) cascades() {}

// ChildOf is the built-in relation from a child to its parent.
type ChildOf struct{ Cascade }

// A Relation is the handle for the links of marker type R. Each source has at
// most one target, and a target any number of sources. When a target dies, its
// sources lose the link, or die too if R embeds [Cascade].
//
// A link costs 16 bytes for each entity that takes part, and never makes a table.
// [With] and [Without] select by whether an entity is a source.
type Relation[R any] struct {
	relation *relation.Relation
}

// RelationOf returns the handle for R, and in a system declares that it is read.
// It panics if R takes memory, or is in use as a component.
func RelationOf[R any](s Scope) Relation[R] {
	t := reflect.TypeFor[R]()
	w, sys := open(s, "RelationOf", t.String())
	world.RequireMarker(t)
	c := w.ComponentOf(t)
	r := relation.Of(c)
	if r == nil {
		panic(world.Misuse("RelationOf[%v]: the type is in use as a component: give the relation a type of its own", t))
	}
	sys.Declare(access.Use{Via: access.ViaRelation, Label: c.Label, Component: c.Stored})
	return Relation[R]{r}
}

// Set links source to target, in place of any target that it had. It returns
// [ErrDead] or [ErrCycle] with nothing changed. The search for a cycle costs the
// lesser of target's depth and the size of source's subtree.
func (r Relation[R]) Set(source, target Entity) error { return r.relation.Set(source, target) }

// Remove unlinks source in constant time, and reports whether it had a target.
func (r Relation[R]) Remove(source Entity) bool { return r.relation.Marker.Remove(source) }

// SetLater records [Relation.Set] in cmds. It is skipped if either entity is not
// alive by then.
func (r Relation[R]) SetLater(cmds *Commands, source, target Entity) {
	cmds.core().RecordAction(&r.relation.Later, source, column.Addr(&target))
}

// RemoveLater records [Relation.Remove] in cmds.
func (r Relation[R]) RemoveLater(cmds *Commands, source Entity) {
	cmds.core().Record(world.OpRemove, &r.relation.Marker.Bundle, source, nil)
}

// Target returns source's target, which is alive, and whether it has one. A
// [Lookup] leads on to the target's components.
func (r Relation[R]) Target(source Entity) (Entity, bool) {
	target := r.relation.Target(source)
	return target, target != Entity{}
}

// Sources yields the entities linked to target, in the order linked. It panics
// if the loop's body makes a structural change and goes on.
func (r Relation[R]) Sources(target Entity) iter.Seq[Entity] { return sources(r.relation, target) }

// sources is not generic, for the reason that [loop] gives.
func sources(r *relation.Relation, target Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		store := r.Store
		if !store.Alive(target) {
			return
		}
		loop := beginLoop(store)
		for s := r.Links.First(target.Slot()); s != 0 && yield(store.InSlot(s)); s = r.Links.Next(s) {
			loop.goOn()
		}
	}
}

// TopDown yields every link as source and target, depth first, so that a target's
// own link comes before those of its sources. Links that lead into a cycle, which
// only a relation without [Cascade] can have, come last. It uses no stack, and
// has the rule of [Relation.Sources].
func (r Relation[R]) TopDown() iter.Seq2[Entity, Entity] { return topDown(r.relation) }

func topDown(r *relation.Relation) iter.Seq2[Entity, Entity] {
	return func(yield func(source, target Entity) bool) {
		store := r.Store
		loop := beginLoop(store)
		r.Links.TopDown(func(s uint32) bool {
			more := yield(store.InSlot(s), store.InSlot(r.Links.Target(s)))
			if more {
				loop.goOn()
			}
			return more
		})
	}
}
