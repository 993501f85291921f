package ecs

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/scope"
)

// parts is what one operation acts on: a component, a bundle or an event type.
// Typed handles and commands both come down to it.
type parts struct {
	world    *World
	bundle   *archetype.Bundle
	typ      *column.Type   // of the value that the operation takes
	label    string         // for messages
	relation *relation      // if the one component is a relation's tag
	channel  *channel       // if this is an event type
	scratch  column.Pointer // the value that SpawnFunc hands out
}

// has reports whether the component with the given id is one of p. A mask would
// cost each component a bit for every one before it.
func (p *parts) has(id int) bool {
	return slices.ContainsFunc(p.bundle.Fields(), func(f archetype.Field) bool { return f.Component.ID() == id })
}

// A kind is one component type of one world.
type kind struct {
	parts
	scope.Component
	name   string    // the stable name
	isData bool      // some handle can add it, so it cannot become a relation
	copies sync.Pool // of single values, for Dynamic.Set
}

// disabledID is the id of [Disabled], which a world meets before any other type.
const disabledID = 0

// kindOf returns the kind for t, and registers it if it is new.
func (w *World) kindOf(t reflect.Type) *kind {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.kindLocked(t)
}

func (w *World) kindLocked(t reflect.Type) *kind {
	if k := w.byType[t]; k != nil {
		return k
	}
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		panic(misuse("%v is a pointer type and cannot be a component: use %v, which Get and Set hand out by pointer, or put the pointer in a struct", t, t.Elem()))
	}
	k := w.register(t, t.String(), stableName(t))
	w.byType[t] = k
	if t.Implements(cascadeType) {
		w.relate(k)
	}
	return k
}

// register adds a kind. The caller holds w.mu.
func (w *World) register(t reflect.Type, label, name string) *kind {
	if t.Implements(cascadeType) && t.Size() != 0 {
		panic(notMarker(label))
	}
	if w.byType == nil {
		w.byType = map[reflect.Type]*kind{}
		disabled := w.kindLocked(reflect.TypeFor[Disabled]())
		disabled.isData = true
		if name == disabled.name && t == disabled.typ.Reflect() {
			return disabled
		}
	}
	c := w.store.NewComponent(column.TypeOf(t))
	k := &kind{
		parts:     parts{world: w, bundle: archetype.NewBundle(archetype.Field{Component: c}), typ: c.Type(), label: label},
		Component: scope.Component{Component: c, Label: label},
		name:      name,
	}
	if w.byName[name] == nil {
		remember(&w.byName, name, k)
	}
	w.kinds, w.rt.Components = append(w.kinds, k), append(w.rt.Components, &k.Component)
	return k
}

// asData returns k for a handle that reads or adds its values. It panics, naming
// op, if k is a relation: the tag must come and go with the link.
func (k *kind) asData(op string) *kind {
	k.world.mu.Lock()
	defer k.world.mu.Unlock()
	if k.relation != nil {
		panic(misuse("%s[%s]: the type is a relation: use RelationOf to link, and With or Without to query", op, k.label))
	}
	k.isData = true
	return k
}

// at returns the address of e's value, or nil. Hot paths use a constant size.
func (k *kind) at(e Entity) column.Pointer {
	return k.world.store.At(k.Component.Component, e, uintptr(k.typ.Size()))
}

type stablyNamed interface{ StableName() string }

// stableName returns the name by which checkpoints know t: what its StableName
// method returns, or else its package path and name.
func stableName(t reflect.Type) string {
	if t == reflect.TypeFor[Disabled]() || t == reflect.TypeFor[ChildOf]() || t.PkgPath() == "" {
		return t.String()
	}
	if name := declaredName(t); name != "" {
		return name
	}
	name := t.PkgPath() + "." + t.Name()
	if strings.HasPrefix(t.String(), "main.") {
		// The path of package main is "main" in a program, but its import path under
		// go test. A test must be able to load what the program saved.
		return strings.ReplaceAll(name, t.PkgPath()+".", "main.")
	}
	return name
}

// declaredName calls t's StableName, unless t merely inherits it from a field.
func declaredName(t reflect.Type) string {
	named, ok := reflect.New(t).Interface().(stablyNamed)
	if !ok {
		return ""
	}
	var inherited []string
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		f := t.Field(i)
		if kind := f.Type.Kind(); f.Anonymous && (kind == reflect.Pointer || kind == reflect.Interface) && f.Type.Implements(reflect.TypeFor[stablyNamed]()) {
			return "" // the method could only be tried on a nil field
		}
		if inner, ok := reflect.New(f.Type).Interface().(stablyNamed); ok && f.Anonymous {
			inherited = append(inherited, inner.StableName())
		}
	}
	if name := named.StableName(); !slices.Contains(inherited, name) {
		return name
	}
	return ""
}
