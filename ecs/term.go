package ecs

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Term is one condition of a [Query].
type Term struct {
	op        termOp
	goType    reflect.Type
	component *world.Component // in place of goType, from a [Dynamic]
	choices   []Term
}

type termOp uint8

const (
	termWith termOp = iota + 1
	termWithout
	termAnyOf
	termExactly
	termDisabled
)

// With requires T: a component, or a relation of which the entity is a source.
func With[T any]() Term { return Term{op: termWith, goType: reflect.TypeFor[T]()} }

// Without excludes T, a component or a relation.
func Without[T any]() Term { return Term{op: termWithout, goType: reflect.TypeFor[T]()} }

// AnyOf requires at least one of choices. It panics unless there is one, and
// all come from [With].
func AnyOf(choices ...Term) Term {
	for _, c := range choices {
		if c.op != termWith {
			panic(world.Misuse("AnyOf takes only With terms: pass the others to NewQuery"))
		}
	}
	if len(choices) == 0 {
		panic(world.Misuse("AnyOf with no choice would match nothing: give it a With term"))
	}
	return Term{op: termAnyOf, choices: append([]Term(nil), choices...)}
}

// Exactly excludes every component and relation that the query does not name in
// a term or a column.
func Exactly() Term { return Term{op: termExactly} }

// IncludeDisabled matches entities whether or not they are [Disabled].
func IncludeDisabled() Term { return Term{op: termDisabled} }

func (t Term) addTo(q *world.Query) {
	switch w := q.World(); t.op {
	case termWith:
		q.Require(t.resolve(w))
	case termWithout:
		q.Exclude(t.resolve(w))
	case termAnyOf:
		choices := make([]*world.Component, len(t.choices))
		for i, choice := range t.choices {
			choices[i] = choice.resolve(w)
		}
		q.RequireAny(choices)
	case termExactly:
		q.Exactly()
	case termDisabled:
		q.Tolerate(world.DisabledID)
	default:
		panic(world.Misuse("NewQuery with a zero Term: make terms with With, Without, AnyOf, Exactly or IncludeDisabled"))
	}
}

func (t Term) resolve(w *world.World) *world.Component {
	if t.component == nil {
		return w.ComponentOf(t.goType)
	}
	if t.component.World != w {
		panic(world.ForeignError("NewQuery", "", "a term"))
	}
	return t.component
}
