package growth_test

import (
	"bytes"
	"math/bits"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// scattered returns a world of n bodies, each in a table of its own. Entity i has the
// components that the low bits of i name, and the complement of each that they do
// not, so that tables are equally wide at any n.
func scattered(n int) *sample {
	const width = 12
	if bits.Len(uint(n)) > width {
		panic("too many tables")
	}
	s := populated(n)
	kinds := s.define(2 * width)
	for i, e := range s.entities {
		for bit := range width {
			give(kinds[2*bit+i>>bit&1], e)
		}
	}
	return s
}

// wandered returns a world whose few bodies have gained and lost n components at
// random, and so have left about n empty tables behind.
func wandered(n int) *sample {
	s := populated(8)
	kinds, random := s.define(24), uint32(1)
	for i := range n {
		random = random*1664525 + 1013904223
		if kind, e := kinds[random>>16%24], s.entities[i%8]; !kind.Remove(e) {
			give(kind, e)
		}
	}
	return s
}

// laden returns a world with one body that has n more components.
func laden(n int) (*sample, []ecs.Dynamic) {
	s := populated(1)
	kinds := s.define(n)
	var scene bytes.Buffer // a scene gives them all at once
	scene.WriteString(`{"entities":[{"id":"1v1","components":{"position":{},"health":{}`)
	for _, kind := range kinds {
		scene.WriteString(`,"` + kind.Name() + `":`)
		if kind.Type().Size() == 8 {
			scene.WriteString("0")
		} else {
			scene.WriteString("[]")
		}
	}
	scene.WriteString("}}]}")
	must(s.ImportJSON(&scene))
	return s, kinds
}

var tableTrials = []trial{
	{"one entity among many tables", constant, 200, func(n int) func() { return scattered(n).useOne }},
	{"making many tables", linear, 200, func(n int) func() { return func() { scattered(n) } }},
	{"loops over many tables", linear, 200, func(n int) func() { return scattered(n).loopOver }},
	{"bulk changes to many tables", linear, 200, func(n int) func() { return scattered(n).changeAll }},

	{"one entity among many empty tables", constant, 2000, func(n int) func() { return wandered(n).useOne }},
	{"leaving many empty tables", linear, 2000, func(n int) func() { return func() { wandered(n) } }},
	{"a loop beside many empty tables", constant, 2000, func(n int) func() {
		q := ecs.NewQuery(wandered(n))
		return func() { expect(q.Count(), 8) }
	}},

	{"one entity among many types", constant, 300, func(n int) func() {
		s := populated(1)
		s.define(n)
		return s.useOne
	}},
	// A mask takes a bit for each type before its newest, which begins to show past these sizes.
	{"many types, each on one entity", linear, 100, func(n int) func() {
		s := populated(n)
		return func() {
			for i, kind := range s.define(n) {
				give(kind, s.entities[i])
			}
			s.changeAll()
		}
	}},
	{"a query of many terms", linear, 1000, func(n int) func() {
		s, kinds := laden(n)
		return func() {
			var with, without []ecs.Term
			for _, kind := range kinds {
				with, without = append(with, kind.With()), append(without, kind.Without())
			}
			exact := ecs.NewQuery(s, append(with, ecs.With[position](), ecs.With[health](), ecs.Exactly())...)
			for _, kind := range kinds {
				kind.Read(exact)
			}
			expect(exact.Count()+ecs.NewQuery(s, ecs.AnyOf(with...)).Count()+ecs.NewQuery(s, without...).Count(), 2)
		}
	}},
	{"many queries", linear, 300, func(n int) func() {
		s := populated(10)
		return func() {
			for range n {
				expect(ecs.NewQuery(s, ecs.With[health]()).Count(), 10)
				s.Despawn(s.Spawn())
			}
		}
	}},

	{"changes to an entity of many components", linear, 300, func(n int) func() {
		s, kinds := laden(n)
		e := s.entities[0]
		return func() {
			s.label.Set(e, label{})
			kinds[n/2].Remove(e)
			s.Clone(e, 1)
			_, _ = s.Describe(e), s.Components(e)
			s.Despawn(e)
			s.changeAll()
		}
	}},
	// Each Set moves the whole row to another table, so n of them copy n²/2 values.
	{"giving one entity many components in turn", quadratic, 60, func(n int) func() {
		s := populated(1)
		kinds := s.define(n)
		return func() {
			for _, kind := range kinds {
				give(kind, s.entities[0])
			}
		}
	}},
}
