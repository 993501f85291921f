package space

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// A Point is a place, or a size. In two dimensions Z is ignored.
type Point struct{ X, Y, Z float64 }

func (p Point) array() [3]float64 { return [3]float64{p.X, p.Y, p.Z} }

// An Option changes how [Interact] or [NewIndex] sees the world.
type Option struct{ apply func(*config) }

// Periodic makes space wrap around, in a box from 0 up to size. An axis of size 0 is
// open. A position outside the box counts as its image inside.
func Periodic(size Point) Option { return Option{func(c *config) { c.period = size.array() }} }

// Where leaves out the entities that do not meet all the terms.
func Where(terms ...ecs.Term) Option {
	terms = slices.Clone(terms)
	return Option{func(c *config) { c.terms = append(c.terms, terms...) }}
}

// A config is all that decides what a copy of the world holds, besides its bundle.
type config struct {
	dims   int
	wide   bool // whether positions are float64
	radius float64
	period [3]float64
	terms  []ecs.Term
}

// configure checks the arguments of the function named op. It rounds the lengths to
// the type of the position.
func configure(op string, bundle reflect.Type, radius float64, options []Option) config {
	c := config{}
	for _, o := range options {
		if o.apply == nil {
			panic(fmt.Errorf("space: %s with the zero Option: make options with Periodic or Where", op))
		}
		o.apply(&c)
	}
	var kinds []reflect.Kind
	if bundle.NumField() > 0 {
		kinds = numbersIn(bundle.Field(0).Type)
	}
	c.dims, c.wide = len(kinds), slices.Contains(kinds, reflect.Float64)
	if kinds = slices.Compact(kinds); c.dims < 2 || c.dims > 3 || len(kinds) > 1 || !c.wide && kinds[0] != reflect.Float32 {
		panic(fmt.Errorf("space: %s: the first field of %v must be the position: two or three floats of one kind, as a struct or an array", op, bundle))
	}
	// The squares of distances near the radius must keep their precision.
	least, most := 1e-150, 1e150
	if !c.wide {
		least, most = 1e-18, 1e18
	}
	if !(radius >= least && radius <= most) {
		panic(fmt.Errorf("space: %s with a radius of %v: give one from %v to %v", op, radius, least, most))
	}
	c.radius = c.round(radius)
	for axis, size := range c.period {
		if c.period[axis] = c.round(size); axis >= c.dims {
			c.period[axis] = 0
		} else if !(size >= 0) || math.IsInf(c.period[axis], 0) {
			panic(fmt.Errorf("space: %s: the period along %c is %v: give the box's size, or 0 for an open axis", op, 'X'+axis, size))
		}
	}
	c.checkFits(op, c.radius)
	return c
}

func (c *config) round(x float64) float64 {
	if c.wide {
		return x
	}
	return float64(float32(x))
}

// checkFits panics if a search of that radius would go more than once around the box.
func (c *config) checkFits(op string, radius float64) {
	for axis, size := range c.period {
		if size > 0 && radius > size/2 {
			panic(fmt.Errorf("space: %s: the radius %v is over half the period of %v along %c, so an entity would have two images within it: use a smaller radius or a larger box",
				op, radius, size, 'X'+axis))
		}
	}
}

// numbersIn lists the kinds of the values that t is made of. It stops counting past four.
func numbersIn(t reflect.Type) (kinds []reflect.Kind) {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			kinds = append(kinds, numbersIn(field.Type)...)
		}
		return kinds
	case reflect.Array:
		return slices.Repeat(numbersIn(t.Elem()), min(t.Len(), 4))
	}
	return []reflect.Kind{t.Kind()}
}
