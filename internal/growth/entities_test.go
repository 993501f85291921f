package growth_test

import (
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type (
	position struct{ X, Y float64 }
	health   struct{ N int }
	label    struct{ Text string }
	marked   struct{}
	likes    struct{} // a relation
	alarm    struct{ N int }
	body     struct {
		P position
		H health
	}
)

// A sample is a world with its handles.
type sample struct {
	*ecs.World
	entities []ecs.Entity
	bodies   ecs.Bundle[body]
	health   ecs.Component[health]
	label    ecs.Component[label]
	marked   ecs.Component[marked]
	likes    ecs.Relation[likes]
	childOf  ecs.Relation[ecs.ChildOf]
	commands *ecs.Commands
}

// populated returns a world of n bodies, whose health is in no order.
func populated(n int) *sample {
	w := ecs.NewWorld(ecs.Seed(1))
	s := &sample{
		World: w, bodies: ecs.BundleOf[body](w), commands: ecs.NewCommands(w),
		health: ecs.ComponentOf[health](w), label: ecs.ComponentOf[label](w), marked: ecs.ComponentOf[marked](w),
		likes: ecs.RelationOf[likes](w), childOf: ecs.RelationOf[ecs.ChildOf](w),
	}
	s.bodies.SpawnFunc(n, func(i int, e ecs.Entity, b *body) {
		b.H.N, s.entities = i*7919%1009, append(s.entities, e)
	})
	return s
}

// define adds n components of several sizes, with names as long as a type's.
func (s *sample) define(n int) []ecs.Dynamic {
	layouts := []reflect.Type{reflect.TypeFor[[5]byte](), reflect.TypeFor[int64](), reflect.TypeFor[[2]int64]()}
	kinds := make([]ecs.Dynamic, n)
	for i := range kinds {
		var err error
		kinds[i], err = ecs.Define(s.World, fmt.Sprint("example.test/sim.Kind", i), layouts[i%len(layouts)])
		must(err)
	}
	return kinds
}

func give(kind ecs.Dynamic, e ecs.Entity) { kind.SetBytes(e, make([]byte, kind.Type().Size())) }

// useOne takes one new entity through every operation that concerns only it.
func (s *sample) useOne() {
	e, bare := s.bodies.Spawn(body{}), s.Spawn()
	s.label.Set(e, label{"one"})
	s.bodies.Set(bare, body{})
	s.bodies.Remove(bare)
	must(s.likes.Set(bare, e))
	s.likes.Target(bare)
	s.likes.Remove(bare)
	must(s.childOf.Set(bare, e))
	s.Despawn(s.Clone(e, 1)[0])
	s.Despawn(s.CloneTree(e, 1)[0])

	_, _, _, _, _ = s.Alive(e), s.Len(), s.Seed(), s.Steps(), s.Describe(e)
	_, _, _ = s.health.Get(e), s.health.Has(e), s.Components(e)
	_, _ = ecs.ReadLookup[health](s).Get(e), ecs.WriteLookup[health](s).Has(e)
	ecs.WriteResource[alarm](s).N = ecs.ReadResource[alarm](s).N + 1

	kind, _ := ecs.Named(s.World, ecs.DynamicOf(s.World, reflect.TypeFor[health]()).Name())
	kind.Set(bare, kind.Get(e))
	kind.SetBytes(bare, kind.Bytes(e))
	_, _ = kind.Has(bare), kind.Remove(bare)

	c, reserved := s.commands, s.commands.Reserve()
	s.bodies.SetLater(c, reserved, body{})
	s.label.SetLater(c, reserved, label{})
	s.label.RemoveLater(c, reserved)
	kind.SetLater(c, reserved, kind.Get(e))
	kind.RemoveLater(c, reserved)
	s.bodies.RemoveLater(c, reserved)
	s.likes.SetLater(c, reserved, e)
	s.likes.RemoveLater(c, reserved)
	c.Despawn(reserved)
	must(c.Apply())
	s.label.Remove(e)
	s.Despawn(e)
}

// loopOver goes through the bodies in every way.
func (s *sample) loopOver() {
	q := ecs.NewQuery(s, ecs.With[health](), ecs.Without[alarm](), ecs.AnyOf(ecs.With[position](), ecs.With[label]()), ecs.IncludeDisabled())
	p, h, kind := ecs.Write[position](q), ecs.Read[health](q), ecs.DynamicOf(s.World, reflect.TypeFor[health]())
	l, m, d := ecs.ReadOptional[label](q), ecs.WriteOptional[marked](q), ecs.ReadOr(q, marked{})
	read, written := kind.Read(q), kind.Write(q)
	rows := 0
	for c := range q.Chunks() {
		_, _, _, _, _, _, _ = p.Of(c), l.Of(c), m.Of(c), d.Of(c), read.Of(c), written.Bytes(c), c.Entities()
		rows += c.Len()
	}
	for range ecs.Each(h) {
		rows++
	}
	for range ecs.Zip(p, h) {
		rows++
	}
	for range ecs.Sorted(h, func(h *health) int { return h.N }) {
		rows++
	}
	for i := range ecs.ReadLookup[health](s).GetAll(s.entities) {
		if q.Matches(s.entities[i]) {
			rows++
		}
	}
	expect(rows, 5*q.Count())
}

// changeAll makes every bulk change, and leaves the world empty.
func (s *sample) changeAll() {
	q, n := ecs.NewQuery(s), s.Len()
	ecs.Sort(ecs.Read[health](ecs.NewQuery(s)), func(h *health) int { return h.N })
	expect(s.label.SetAll(q, label{}), n)
	expect(s.label.RemoveAll(q), n)
	s.Compact()
	must(s.Check())
	_ = s.Stats().String()
	expect(s.DespawnAll(q), n)
	s.bodies.SpawnN(n, body{})
	s.Reset()
}

var entityTrials = []trial{
	{"one entity among many", constant, 3000, func(n int) func() { return populated(n).useOne }},
	{"making a world and its entities", linear, 3000, func(n int) func() { return func() { populated(n) } }},
	{"loops over many entities", linear, 3000, func(n int) func() { return populated(n).loopOver }},
	{"bulk changes to many entities", linear, 3000, func(n int) func() { return populated(n).changeAll }},
	{"changes to many entities one by one", linear, 3000, func(n int) func() {
		s := populated(n)
		return func() {
			for _, e := range s.entities {
				s.label.Set(e, label{})
				s.bodies.Spawn(body{})
			}
			for _, e := range s.entities {
				s.Despawn(e)
			}
		}
	}},
	{"many copies", linear, 3000, func(n int) func() {
		s := populated(2)
		must(s.childOf.Set(s.entities[1], s.entities[0]))
		return func() {
			s.CloneTree(s.entities[0], n)
			s.Clone(s.entities[1], n)
			expect(s.Len(), 2+3*n)
		}
	}},
	{"many commands", linear, 2000, func(n int) func() {
		s := populated(n)
		record := func() {
			for _, e := range s.entities {
				s.bodies.SpawnLater(s.commands, body{})
				s.label.SetLater(s.commands, s.commands.Reserve(), label{})
				s.commands.Call(func(*ecs.World) error { return nil })
				s.commands.Despawn(e)
				s.commands.Despawn(e)
			}
			expect(s.commands.Len(), 6*n)
		}
		return func() {
			record()
			s.commands.Discard()
			record()
			must(s.commands.Apply())
			expect(s.commands.Skipped(), n)
		}
	}},
	{"many buffers of one command", linear, 1000, func(n int) func() {
		s := populated(n)
		return func() {
			for _, e := range s.entities {
				c := ecs.NewCommands(s.World)
				s.label.SetLater(c, e, label{})
				must(c.Apply())
			}
		}
	}},
}
