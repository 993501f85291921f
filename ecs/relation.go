package ecs

import (
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/links"
	"github.com/colonnade-ecs/colonnade/internal/scope"
)

// Cascade, embedded in a relation's marker type, makes sources die with their
// target, and forbids cycles.
type Cascade struct{}

func (Cascade) cascades() {}

// ChildOf is the built-in relation from a child to its parent.
type ChildOf struct{ Cascade }

var (
	cascadeType = reflect.TypeFor[interface{ cascades() }]()
	entityType  = column.TypeOf(reflect.TypeFor[Entity]())
)

// A relation is the links of one marker type. A source also has the marker as a
// tag, which is how queries see it; targets play no part in the choice of table.
type relation struct {
	links.Graph
	kind    *kind
	cascade bool
}

// relate makes k a relation. The caller holds w.mu.
func (w *World) relate(k *kind) {
	k.relation = &relation{kind: k, cascade: k.typ.Reflect().Implements(cascadeType)}
	w.relations = append(slices.Clip(w.relations), k.relation)
	slices.SortStableFunc(w.relations, func(a, b *relation) int { return byName(a.kind, b.kind) })
}

func notMarker(label string) error {
	return misuse("the relation %s has fields that take memory: make it an empty struct, and put the data in a component of the source", label)
}

// A Relation is the handle for the links of marker type R. Each source has at
// most one target, and a target any number of sources. When a target dies, its
// sources lose the link, or die too if R embeds [Cascade].
//
// A link costs 16 bytes for each entity that takes part, and never makes a table.
// [With] and [Without] select by whether an entity is a source.
type Relation[R any] struct {
	links *relation
}

// RelationOf returns the handle for R, and in a system declares that it is read.
// It panics if R takes memory, or is in use as a component.
func RelationOf[R any](s Scope) Relation[R] {
	t := reflect.TypeFor[R]()
	w, sys := open(s, "RelationOf", t.String())
	if t.Size() != 0 {
		panic(notMarker(t.String()))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	k := w.kindLocked(t)
	if k.isData {
		panic(misuse("RelationOf[%v]: the type is in use as a component: give the relation a type of its own", t))
	}
	if k.relation == nil {
		w.relate(k)
	}
	declare(sys, scope.Access{Via: scope.ViaRelation, Label: k.label, Component: &k.Component})
	return Relation[R]{k.relation}
}

// Set links source to target, in place of any target that it had. It returns
// [ErrDead] or [ErrCycle] with nothing changed. The search for a cycle costs the
// lesser of target's depth and the size of source's subtree.
func (r Relation[R]) Set(source, target Entity) error {
	w := r.links.kind.world
	w.unlocked("Set", &r.links.kind.parts, source, "record it with SetLater")
	if err := r.links.set(source, target); err != nil {
		return err
	}
	return w.settle()
}

func (r *relation) set(source, target Entity) error {
	w := r.kind.world
	var cause error
	switch {
	case !w.Alive(source):
		cause = fmt.Errorf("source: %w", ErrDead)
	case !w.Alive(target):
		cause = fmt.Errorf("target: %w", ErrDead)
	case r.cascade && r.WouldCycle(source.Slot(), target.Slot()):
		cause = ErrCycle
	default:
		w.link(r, source, target)
		return nil
	}
	return fmt.Errorf("ecs: Set[%s] from %v to %v: %w", r.kind.label, source, target, cause)
}

// Remove unlinks source in constant time, and reports whether it had a target.
func (r Relation[R]) Remove(source Entity) bool { return r.links.kind.remove(source) }

// SetLater records [Relation.Set] in cmds. It is skipped if either entity is not
// alive by then.
func (r Relation[R]) SetLater(cmds *Commands, source, target Entity) {
	cmds.record(opLink, &r.links.kind.parts, source, column.Addr(&target))
}

// RemoveLater records [Relation.Remove] in cmds.
func (r Relation[R]) RemoveLater(cmds *Commands, source Entity) {
	cmds.record(opRemove, &r.links.kind.parts, source, nil)
}

// Target returns source's target, which is alive, and whether it has one. A
// [Lookup] leads on to the target's components.
func (r Relation[R]) Target(source Entity) (Entity, bool) {
	target := r.links.targetOf(source)
	return target, target != Entity{}
}

func (r *relation) targetOf(source Entity) Entity {
	if store := r.kind.world.store; store.Alive(source) {
		return store.InSlot(r.Target(source.Slot()))
	}
	return Entity{}
}

// Sources yields the entities linked to target, in the order linked. It panics
// if the loop's body makes a structural change and goes on.
func (r Relation[R]) Sources(target Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		store := r.links.kind.world.store
		if !store.Alive(target) {
			return
		}
		loop := beginLoop(store)
		for s := r.links.First(target.Slot()); s != 0 && yield(store.InSlot(s)); s = r.links.Next(s) {
			loop.goOn()
		}
	}
}

// TopDown yields every link as source and target, depth first, so that a target's
// own link comes before those of its sources. Links that lead into a cycle, which
// only a relation without [Cascade] can have, come last. It uses no stack, and
// has the rule of [Relation.Sources].
func (r Relation[R]) TopDown() iter.Seq2[Entity, Entity] {
	return func(yield func(source, target Entity) bool) {
		store := r.links.kind.world.store
		loop := beginLoop(store)
		r.links.TopDown(func(s uint32) bool {
			more := yield(store.InSlot(s), store.InSlot(r.links.Target(s)))
			if more {
				loop.goOn()
			}
			return more
		})
	}
}

func (w *World) hasSources(entities []Entity) bool {
	for _, r := range w.relations {
		for i := 0; r.Len() > 0 && i < len(entities); i++ {
			if r.First(entities[i].Slot()) != 0 {
				return true
			}
		}
	}
	return false
}

// mark notes for each of work.entities, from the given index on, one more than
// its index.
func (w *World) mark(from int) {
	for i := from; i < len(w.work.entities); i++ {
		*w.work.marks.At(w.work.entities[i].Slot()) = uint32(i + 1)
	}
}

func (w *World) unmark() {
	for _, e := range w.work.entities {
		*w.work.marks.At(e.Slot()) = 0
	}
}

// descend appends to work.entities, breadth first, all that reach them through
// cascading relations, and marks the lot. The marks matter: two such relations
// together may form a cycle.
func (w *World) descend() {
	w.mark(0)
	for i := 0; i < len(w.work.entities); i++ {
		for _, r := range w.relations {
			for s := r.First(w.work.entities[i].Slot()); r.cascade && s != 0; s = r.Next(s) {
				if w.work.marks.Get(s) == 0 {
					w.work.entities = append(w.work.entities, w.store.InSlot(s))
					w.mark(len(w.work.entities) - 1)
				}
			}
		}
	}
}

// check verifies the links, and that exactly their sources have the tag.
func (r *relation) check() error {
	store := r.kind.world.store
	if err := r.Check(func(slot uint32) bool { return store.InSlot(slot) != Entity{} }, r.cascade); err != nil {
		return err
	}
	tagged := 0
	for _, t := range store.Tables() {
		if !t.Mask().Has(r.kind.ID()) {
			continue
		}
		for _, e := range appendLast(nil, t, t.Len()) {
			if tagged++; r.Target(e.Slot()) == 0 {
				return fmt.Errorf("entity %v has the tag and no target", e)
			}
		}
	}
	if tagged != r.Len() {
		return fmt.Errorf("%d links, but %d entities have the tag", r.Len(), tagged)
	}
	return nil
}
