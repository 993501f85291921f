package world

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/fieldtag"
)

// A Component is one component type of one world. It is also the bundle of itself.
type Component struct {
	Bundle
	Stored  *archetype.Component
	Name    string // the stable name
	toggled bool   // as Stored is; the copy saves a load

	role    role      // guarded by World.mu
	defined bool      // it is known by name alone, not by Go type
	spares  sync.Pool // of single values
}

// A role is what a component is for. A term such as With[T] does not tell, so the
// first handle that does decides, for good.
type role uint8

const (
	undecided role = iota
	asData         // handles add and remove it freely
	asMarker       // it is a relation's tag, and comes and goes with the link
)

// A Keeper is the state that a marker stands for. Its methods get living entities.
type Keeper interface {
	// Target returns the entity that source is linked to, or zero.
	Target(source Entity) Entity
	// Detach drops source's link, if it has one, as it is about to lose the marker.
	Detach(source Entity)
}

// DisabledID is the id of ecs.Disabled, which a world meets before any other type.
const DisabledID = 0

// ID returns the component's bit in masks.
func (c *Component) ID() int { return c.Stored.ID() }

// at returns the address of e's value, or nil.
func (c *Component) at(e Entity) column.Pointer {
	return c.store.At(c.Stored, e, uintptr(c.Type.Size()))
}

// ByName orders components by their stable names.
func ByName(a, b *Component) int { return strings.Compare(a.Name, b.Name) }

// ComponentOf returns the component for t, and registers it if it is new.
func (w *World) ComponentOf(t reflect.Type) *Component {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.componentOf(t)
}

// componentOf is ComponentOf for a caller that holds w.mu.
func (w *World) componentOf(t reflect.Type) *Component {
	if c := w.byType[t]; c != nil {
		return c
	}
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		panic(Misuse("%v is a pointer type and cannot be a component: use %v, which Get and Set hand out by pointer, or put the pointer in a struct", t, t.Elem()))
	}
	if absentType(t) != nil {
		panic(Misuse("%v cannot be a component: it serves only as a field of a bundle that is set on entities", t))
	}
	if t == reflect.TypeFor[archetype.Toggled]() {
		panic(Misuse("ecs.Toggled cannot be a component: embed it in the type of one"))
	}
	// Package reflect knows an instance of a generic type only by its name.
	if t.PkgPath() == w.builtins.ChildOf.PkgPath() && strings.HasPrefix(t.Name(), "Target[") {
		panic(Misuse("%v is not a component, and serves only NewTracker: select sources by With of the relation, and read their targets with Relation.Target", t))
	}
	if w.Cascades(t) {
		RequireMarker(t)
	}
	c := w.register(t, t.String(), w.StableName(t))
	if w.byType[t] = c; w.Cascades(t) {
		c.role = asMarker
	}
	return c
}

// register adds a component. The caller holds w.mu.
func (w *World) register(t reflect.Type, label, name string) *Component {
	if w.byType == nil {
		w.byType = map[reflect.Type]*Component{}
		disabled := w.componentOf(w.builtins.Disabled)
		disabled.role = asData
		if name == disabled.Name && t == w.builtins.Disabled {
			return disabled
		}
	}
	stored := w.store.NewComponent(column.TypeOf(t))
	c := &Component{
		Bundle: Bundle{World: w, store: w.store, fields: archetype.NewBundle(archetype.Field{Component: stored}), Type: stored.Type(), Label: label},
		Stored: stored, Name: name,
	}
	if c.toggled = stored.Toggled(); c.toggled {
		c.role = asData
	}
	if w.byName[name] == nil {
		remember(&w.byName, name, c)
	}
	w.components = append(w.components, c)
	return c
}

// Define returns a component that is known by name, with values of the given layout.
func (w *World) Define(name string, layout reflect.Type) (*Component, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var cause string
	switch c := w.byName[name]; {
	case c != nil && c.defined && c.Type.Reflect() == layout:
		return c, nil
	case c != nil || name == w.builtins.Disabled.String() || name == w.builtins.ChildOf.String():
		cause = "another component has that name"
	case name == "":
		cause = "it needs a name"
	case layout == nil || w.Cascades(layout):
		cause = "its layout is nil or a relation"
	case layout.Size() > column.MaxSize:
		cause = fmt.Sprintf("it takes %d bytes and the limit is %d", layout.Size(), column.MaxSize)
	case len(w.components) >= archetype.MaxComponents:
		cause = fmt.Sprintf("the limit is %d component types", archetype.MaxComponents)
	default:
		c = w.register(layout, name, name)
		c.role, c.defined = asData, true
		return c, nil
	}
	return nil, fmt.Errorf("ecs: Define %q: %w: %s", name, ErrDefinition, cause)
}

// Named returns the first component met that has the stable name, or nil.
func (w *World) Named(name string) *Component {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.byName[name]
}

// Components returns every component that the world has met, by id. The caller
// must not change the slice.
func (w *World) Components() []*Component {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.components
}

// ComponentsOf returns t's components by name. No table has a toggled one.
func (w *World) ComponentsOf(t *archetype.Table) []*Component { return w.byStableName(t.Components()) }

// ComponentsOn returns e's components by name, or none if it is not alive.
func (w *World) ComponentsOn(e Entity) []*Component {
	b := w.store.BlockOf(e)
	if b == nil {
		return nil
	}
	stored := slices.Clone(b.Table().Components())
	for c := range b.Toggled() {
		if w.store.Value(c, e) != nil {
			stored = append(stored, c)
		}
	}
	slices.SortFunc(stored, func(a, b *archetype.Component) int { return a.ID() - b.ID() })
	return w.byStableName(stored)
}

func (w *World) byStableName(stored []*archetype.Component) []*Component {
	all, list := w.Components(), make([]*Component, len(stored))
	for i, c := range stored {
		list[i] = all[c.ID()]
	}
	slices.SortStableFunc(list, ByName)
	return list
}

// Cascades reports whether t embeds ecs.Cascade, which makes it a relation.
func (w *World) Cascades(t reflect.Type) bool { return t.Implements(w.builtins.Cascade) }

// RequireMarker panics if t takes memory or is toggled, and so cannot mark a relation.
func RequireMarker(t reflect.Type) {
	if fieldtag.Marked[archetype.Toggled](t) {
		panic(Misuse("the relation %s embeds Toggled, which only a component can: leave it out, since changing a target moves no row anyway", t))
	}
	if t.Size() != 0 {
		panic(Misuse("the relation %s has fields that take memory: make it an empty struct, and put the data in a component of the source", t))
	}
}

// AsData returns c for a handle that reads or adds its values. It panics, naming
// op, if c is a marker.
func (c *Component) AsData(op string) *Component {
	c.World.mu.Lock()
	defer c.World.mu.Unlock()
	if c.role == asMarker {
		panic(Misuse("%s[%s]: the type is a relation: use RelationOf to link, and With or Without to query", op, c.Label))
	}
	c.role = asData
	return c
}

// AsMarker makes c the marker of k, and reports false if it is in use as data.
func (c *Component) AsMarker(k Keeper) bool {
	c.World.mu.Lock()
	defer c.World.mu.Unlock()
	if c.role == asData {
		return false
	}
	c.role, c.keeper = asMarker, k
	return true
}

// Keeper returns the state that c marks, or nil.
func (c *Component) Keeper() Keeper { return c.keeper }

// Borrow returns room for one value, to be given back with [Component.Return].
func (c *Component) Borrow() column.Pointer {
	if spare, ok := c.spares.Get().(column.Pointer); ok {
		return spare
	}
	return c.Type.New(1, 0)
}

// Return takes back what Borrow gave.
func (c *Component) Return(value column.Pointer) {
	c.Type.Release(value, 1)
	c.spares.Put(value)
}

// remember stores value under key, in a map that may be nil, and returns it.
func remember[K comparable, V any](m *map[K]V, key K, value V) V {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
	return value
}
