package modeltest

import (
	"bytes"
	"iter"
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// expect fails the test on what only the library's side can see. A player does
// not recover a string.
func expect(ok bool, what string) {
	if !ok {
		panic("expected that " + what)
	}
}

// A componentType introduces one component or relation to a world. Its terms let a
// query name the type before any handle exists.
type componentType struct {
	meet          func(*ecs.World) component
	with, without ecs.Term
}

// A part is what components and bundles share.
type part interface {
	set(entity, uint8, route)
	setLater(*ecs.Commands, entity, uint8, route)
	remove(entity, route) bool
	removeLater(*ecs.Commands, entity, route)
}

type component interface {
	part
	dynamic() ecs.Dynamic
	relation() relation
	get(entity, route) int
	getAll([]entity) iter.Seq2[int, int]
	poke(entity, uint8, route)
	setAll(*ecs.Query, uint8) int
	removeAll(*ecs.Query) int
	bind(*ecs.Query, mode) realColumn
	lookup(ecs.Scope) func(entity) int
	observe(w *ecs.World, removal bool, fn func(entity, int, *ecs.Commands) uint8) func()
	track(ecs.Scope) iter.Seq[change]
}

type remover interface {
	Remove(entity) bool
	RemoveLater(*ecs.Commands, entity)
}

type relation interface {
	remover
	Set(source, target entity) error
	SetLater(cmds *ecs.Commands, source, target entity)
	Target(entity) (entity, bool)
	Sources(entity) iter.Seq[entity]
	TopDown() iter.Seq2[entity, entity]
}

// handles are all the ways to one component. A relation has no static, and a
// defined component has only byID.
type handles[T any] struct {
	coding[T]
	byID     ecs.Dynamic
	static   *ecs.Component[T]
	byLookup *ecs.Lookup[T]
	links    relation
	removers []remover
}

func typedType[T any](c coding[T]) componentType {
	return componentType{with: ecs.With[T](), without: ecs.Without[T](), meet: func(w *ecs.World) component {
		h := &handles[T]{coding: c, static: new(ecs.ComponentOf[T](w)), byLookup: new(ecs.WriteLookup[T](w)), byID: ecs.DynamicOf(w, reflect.TypeFor[T]())}
		h.removers = []remover{h.byID, *h.static}
		return h
	}}
}

func relationType[R any]() componentType {
	return componentType{with: ecs.With[R](), without: ecs.Without[R](), meet: func(w *ecs.World) component {
		h := &handles[R]{coding: marker[R](), byID: ecs.DynamicOf(w, reflect.TypeFor[R]()), byLookup: new(ecs.ReadLookup[R](w)), links: ecs.RelationOf[R](w)}
		h.removers = []remover{h.byID, h.links}
		return h
	}}
}

func definedType[T any](name string, c coding[T]) componentType {
	return componentType{meet: func(w *ecs.World) component {
		d, err := ecs.Define(w, name, reflect.TypeFor[T]())
		expect(err == nil, "Define succeeds")
		return &handles[T]{coding: c, byID: d, removers: []remover{d}}
	}}
}

func (h *handles[T]) dynamic() ecs.Dynamic { return h.byID }
func (h *handles[T]) relation() relation   { return h.links }

func (h *handles[T]) pointer(e entity, r route) (p *T) {
	var has bool
	switch {
	case r%3 == 0 && h.static != nil:
		p, has = h.static.Get(e), h.static.Has(e)
	case r%3 != 2 && h.byLookup != nil:
		p, has = h.byLookup.Get(e), h.byLookup.Has(e)
	default:
		if v := h.byID.Get(e); v.IsValid() {
			p = v.Addr().Interface().(*T)
		}
		has = h.byID.Has(e)
		if plain[T]() {
			raw := h.byID.Bytes(e)
			expect(p == nil && raw == nil || p != nil && bytes.Equal(raw, bytesOf(p)), "Bytes agrees with Get")
		}
	}
	expect(has == (p != nil), "Has agrees with Get")
	return p
}

func plain[T any]() bool {
	return !column.TypeOf(reflect.TypeFor[T]()).HasPointers()
}

func (h *handles[T]) get(e entity, r route) int { return h.read(h.pointer(e, r)) }

func (h *handles[T]) getAll(entities []entity) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		h.byLookup.GetAll(entities)(func(i int, p *T) bool { return yield(i, h.read(p)) })
	}
}

func (h *handles[T]) poke(e entity, v uint8, r route) {
	if p := h.pointer(e, r); p != nil {
		*p = h.make(v)
	}
}

func (c coding[T]) add(p *T, n uint8) int {
	if n != 0 {
		*p = c.make(uint8(c.read(p)) + n)
	}
	return c.read(p)
}

func (h *handles[T]) set(e entity, v uint8, r route) {
	if r == 0 && plain[T]() {
		h.byID.SetBytes(e, bytesOf(new(h.make(v))))
		return
	}
	if r%2 == 0 || h.static == nil {
		h.byID.Set(e, reflect.ValueOf(h.make(v)))
		return
	}
	p := h.static.Set(e, h.make(v))
	now := h.static.Get(e)
	expect(p == now || p != nil && now != nil && len(bytesOf(p)) == 0, "Set returns what Get does")
}

func (h *handles[T]) setLater(cmds *ecs.Commands, e entity, v uint8, r route) {
	if r%2 == 0 || h.static == nil {
		h.byID.SetLater(cmds, e, reflect.ValueOf(h.make(v)))
	} else {
		h.static.SetLater(cmds, e, h.make(v))
	}
}

func (h *handles[T]) remove(e entity, r route) bool {
	return h.removers[int(r)%len(h.removers)].Remove(e)
}

func (h *handles[T]) removeLater(cmds *ecs.Commands, e entity, r route) {
	h.removers[int(r)%len(h.removers)].RemoveLater(cmds, e)
}

func (h *handles[T]) setAll(q *ecs.Query, v uint8) int { return h.static.SetAll(q, h.make(v)) }
func (h *handles[T]) removeAll(q *ecs.Query) int       { return h.static.RemoveAll(q) }

func (h *handles[T]) lookup(s ecs.Scope) func(entity) int {
	l := ecs.ReadLookup[T](s)
	return func(e entity) int { return h.read(l.Get(e)) }
}

func (h *handles[T]) observe(w *ecs.World, removal bool, fn func(entity, int, *ecs.Commands) uint8) func() {
	on := ecs.OnAdd[T]
	if removal {
		on = ecs.OnRemove[T]
	}
	return on(w, func(e entity, p *T, cmds *ecs.Commands) { h.add(p, fn(e, h.read(p), cmds)) })
}

func (h *handles[T]) track(s ecs.Scope) iter.Seq[change] {
	tracker := ecs.NewTracker[T](s)
	return func(yield func(change) bool) {
		for c := range tracker.Changes() {
			if !yield(change{c.Entity, c.Kind, h.read(&c.Old), h.read(&c.New)}) {
				return
			}
		}
	}
}

type bundleType struct {
	members set
	meet    func(*library) bundle
}

type bundle interface {
	part
	spawn(uint8) entity
	spawnN(int, uint8)
	spawnFunc(int, func(int, entity) uint8)
	spawnLater(*ecs.Commands, uint8)
}

type realBundle[B any] struct {
	ecs.Bundle[B]
	make func(uint8) B
}

func bundleTypeOf[B any](members set, build func(uint8) B) bundleType {
	return bundleType{members, func(r *library) bundle { return realBundle[B]{bundleOfTwins[B](r, members), build} }}
}

func (b realBundle[B]) spawn(v uint8) entity                           { return b.Spawn(b.make(v)) }
func (b realBundle[B]) spawnN(n int, v uint8)                          { b.SpawnN(n, b.make(v)) }
func (b realBundle[B]) spawnLater(c *ecs.Commands, v uint8)            { b.SpawnLater(c, b.make(v)) }
func (b realBundle[B]) set(e entity, v uint8, _ route)                 { b.Set(e, b.make(v)) }
func (b realBundle[B]) remove(e entity, _ route) bool                  { return b.Remove(e) }
func (b realBundle[B]) removeLater(c *ecs.Commands, e entity, _ route) { b.RemoveLater(c, e) }

func (b realBundle[B]) setLater(c *ecs.Commands, e entity, v uint8, _ route) {
	b.SetLater(c, e, b.make(v))
}

func (b realBundle[B]) spawnFunc(n int, fill func(int, entity) uint8) {
	b.SpawnFunc(n, func(i int, e entity, value *B) {
		expect(reflect.ValueOf(value).Elem().IsZero(), "SpawnFunc hands out a zero value")
		*value = b.make(fill(i, e))
	})
}
