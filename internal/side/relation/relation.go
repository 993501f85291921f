// Package relation is the side that keeps links between entities.
//
// A relation is two things that must agree. Its marker is a tag that each source
// has, which is how queries see it. Its links.Graph says which target each source
// has; so targets play no part in the choice of table, and a million different
// parents make no more tables than one.
package relation

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/side/relation/links"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

var kind = world.Register(checkpoint.LinksName, func(w *world.World) *side { return &side{world: w} })

// ErrCycle is exported and documented by package ecs.
var ErrCycle = errors.New("the link would close a cycle")

type entity = world.Entity

var entityType = column.TypeOf(reflect.TypeFor[entity]())

// A Relation is the links of one marker type in one world.
type Relation struct {
	Links   links.Graph
	Store   *archetype.Store
	Marker  *world.Component
	Later   world.Action // Set, as a command whose value is the target
	cascade bool

	installs uint64   // how often the world has been replaced
	spawners sync.Map // from a *world.Bundle to its *Spawner
}

// A Version stands for the links of a relation at one time.
type Version struct{ installs, edits uint64 }

// Version returns a value that differs from all earlier ones once a link has changed.
// It is never the zero Version, which can therefore stand for links not yet seen.
func (r *Relation) Version() Version { return Version{r.installs + 1, r.Links.Edits()} }

// Of returns the relation whose marker is c, or nil if c is in use as data.
func Of(c *world.Component) *Relation { return kind.Of(c.World).relationOf(c) }

// All returns the relations that w has met, by name. The caller must not change the slice.
func All(w *world.World) []*Relation { return kind.Peek(w).all() }

func (s *side) relationOf(c *world.Component) *Relation {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r, ok := c.Keeper().(*Relation); ok {
		return r
	}
	r := &Relation{Store: s.world.Store(), Marker: c, cascade: s.world.Cascades(c.Type.Reflect())}
	if !c.AsMarker(r) {
		return nil
	}
	r.Later = world.Action{Name: "SetLater", Label: c.Label, Type: entityType, Runner: r}
	s.world.AddAction(&r.Later)
	s.relations = append(slices.Clip(s.relations), r)
	slices.SortStableFunc(s.relations, func(a, b *Relation) int { return world.ByName(a.Marker, b.Marker) })
	return r
}

// Set links source to target, in place of any target that it had.
func (r *Relation) Set(source, target entity) error {
	w := r.Marker.World
	w.RequireUnlocked("Set", r.Marker.Label, source, "record it with SetLater")
	if err := r.set(source, target); err != nil {
		return err
	}
	return w.Settle()
}

// Run is Set as a command.
func (r *Relation) Run(source entity, value column.Pointer) (alive bool, err error) {
	target := *column.As[entity](value)
	if !r.Store.Alive(source) || !r.Store.Alive(target) {
		return false, nil
	}
	return true, r.set(source, target)
}

func (r *Relation) set(source, target entity) error {
	var cause error
	switch {
	case !r.Store.Alive(source):
		cause = fmt.Errorf("source: %w", world.ErrDead)
	case !r.Store.Alive(target):
		cause = fmt.Errorf("target: %w", world.ErrDead)
	case r.cascade && r.Links.WouldCycle(source.Slot(), target.Slot()):
		cause = ErrCycle
	default:
		r.Marker.Mark(source, func() {
			if r.Links.Target(source.Slot()) != target.Slot() {
				r.Links.Link(source.Slot(), target.Slot())
			}
		})
		return nil
	}
	return fmt.Errorf("ecs: Set[%s] from %v to %v: %w", r.Marker.Label, source, target, cause)
}

// Target returns source's target, or zero if it has none or is not alive.
func (r *Relation) Target(source entity) entity {
	if r.Store.Alive(source) {
		return r.Store.InSlot(r.Links.Target(source.Slot()))
	}
	return entity{}
}

// Detach drops source's link, and leaves its marker to the world.
func (r *Relation) Detach(source entity) { r.Links.Unlink(source.Slot()) }

// check verifies the links, and that exactly their sources have the marker.
func (r *Relation) check() error {
	if err := r.Links.Check(func(slot uint32) bool { return r.Store.InSlot(slot) != entity{} }, r.cascade); err != nil {
		return err
	}
	tagged := 0
	for t := range r.Store.Occupied() {
		if !t.Mask().Has(r.Marker.ID()) {
			continue
		}
		for _, e := range world.AppendLast(nil, t, t.Len()) {
			if tagged++; r.Links.Target(e.Slot()) == 0 {
				return fmt.Errorf("entity %v has the tag and no target", e)
			}
		}
	}
	if tagged != r.Links.Len() {
		return fmt.Errorf("%d links, but %d entities have the tag", r.Links.Len(), tagged)
	}
	return nil
}
