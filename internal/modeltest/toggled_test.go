package modeltest

// Each run toggles some of the components, chosen at random. The library then gets marked[T]
// in place of T. The model differs only in the order of rows and in where chunks begin:
// a toggled component is in no table.

import (
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// marked is the toggled twin of T, and is laid out as T is.
type marked[T any] struct {
	ecs.Toggled
	Value T
}

func twinOf[T any](c coding[T]) coding[marked[T]] {
	return coding[marked[T]]{
		func(v uint8) marked[T] { return marked[T]{Value: c.make(v)} },
		func(p *marked[T]) (uint8, bool) { return c.whole(&p.Value) },
	}
}

// twins has the toggled twin of each component but Disabled, with the number of rows in a
// strip of its values: as many as fit in 4,096 bytes, rounded down to a power of two.
var twins = [kChildOf]struct {
	componentType
	stripRows int
}{
	kTag:         {typedType(twinOf(marker[tag]())), 4096},
	kBytes1:      {typedType(twinOf(cBytes1)), 4096},
	kBytes3:      {typedType(twinOf(cBytes3)), 1024},
	kBytes4:      {typedType(twinOf(cBytes4)), 1024},
	kBytes12:     {typedType(twinOf(cBytes12)), 256},
	kBytes24:     {typedType(twinOf(cBytes24)), 128},
	kBytes32:     {typedType(twinOf(cBytes32)), 128},
	kBytes200:    {typedType(twinOf(cBytes200)), 16},
	kPosition:    {typedType(twinOf(cPosition)), 256},
	kPadded:      {typedType(twinOf(cPadded)), 512},
	kLabel:       {typedType(twinOf(cLabel)), 256},
	kList:        {typedType(twinOf(cList)), 128},
	kMixed:       {typedType(twinOf(cMixed)), 32},
	kMoment:      {typedType(twinOf(cMoment)), 128},
	kDefined:     {definedType("script.number", twinOf(cBytes4)), 1024},
	kDefinedText: {definedType("script.text", twinOf(cText)), 128},
}

const toggleable = set(1)<<kChildOf - 1 - 1<<kDisabled

// drawToggled leaves one run in three without toggled components.
func drawToggled(d *dice) set {
	some, others := set(d.next()), set(d.next())
	return toggleable & choose(d, 0, 0, everything, some, others, some&others)
}

func (r *library) typeOf(k shape) componentType {
	if r.toggled.has(k) {
		return twins[k].componentType
	}
	return components[k]
}

// bundleOfTwins is ecs.BundleOf[B], but with the twin of each field that r toggles. A Go
// type for every choice would be too many, so the struct is made at run time. It is laid
// out as B is, so a handle for B can carry its values.
func bundleOfTwins[B any](r *library, members set) ecs.Bundle[B] {
	if members&r.toggled == 0 {
		return ecs.BundleOf[B](r.World)
	}
	var fields []reflect.StructField
	for f := range reflect.TypeFor[B]().Fields() {
		k := kindByLabel()[f.Type.String()]
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", len(fields)), Type: r.component(k).dynamic().Type()})
	}
	layout := reflect.StructOf(fields)
	expect(layout.Size() == reflect.TypeFor[B]().Size(), "a bundle of twins is laid out as the original")
	// Safety: a Bundle is one such pointer.
	return *column.As[ecs.Bundle[B]](column.Addr(new(r.core().BundleOf(layout))))
}

// toggledOn returns the toggled components that e has, and meets none.
func (r *library) toggledOn(e entity) (members set) {
	store := r.core().Store()
	for c := range store.BlockOf(e).Toggled() {
		if store.Value(c, e) != nil {
			members |= r.kindOf(c.ID()).set()
		}
	}
	return members
}

// cut returns the chunks into which the query cuts the rows of one block.
func (q *modelQuery) cut(block []entity) (chunks [][]entity) {
	for row, e := range block {
		switch last := len(chunks) - 1; {
		case !q.Matches(e):
		case row > 0 && q.Matches(block[row-1]) && !q.parts(block[row-1], e, row):
			chunks[last] = block[row-len(chunks[last]) : row+1]
		default:
			chunks = append(chunks, block[row:row+1])
		}
	}
	return chunks
}

// parts reports whether a toggled column keeps e, in the given row, from the entity before it.
func (q *modelQuery) parts(before, e entity, row int) bool {
	for _, c := range q.columns {
		has := q.m.componentsOf(e).has(c.kind)
		if q.m.toggled.has(c.kind) && (has != q.m.componentsOf(before).has(c.kind) || has && row%twins[c.kind].stripRows == 0) {
			return true
		}
	}
	return false
}
