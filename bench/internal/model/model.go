// Package model is the vocabulary that workloads and storage strategies share:
// what a simulation is made of, the operations that a store must offer, and
// the arithmetic of a system, written once so that every store gets the same bits.
package model

import (
	"cmp"
	"iter"
	"math/bits"
)

// MaxComponents is the number of components that a Set can hold.
const MaxComponents = 64

// LaneBytes is the size of a lane, the float64 that components are made of.
const LaneBytes = 8

// A Set holds components, one bit for each index into Model.Components.
type Set uint64

// SetOf returns the set of the given components.
func SetOf(components ...int) Set {
	var s Set
	for _, c := range components {
		s |= 1 << c
	}
	return s
}

// Has reports whether component c is in s.
func (s Set) Has(c int) bool { return s>>(c&(MaxComponents-1))&1 != 0 }

// Len returns the number of components in s.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// All yields the components of s in ascending order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := uint64(s); rest != 0; rest &= rest - 1 {
			if !yield(bits.TrailingZeros64(rest)) {
				return
			}
		}
	}
}

// A Component is a named run of lanes. One with no lanes is a tag.
type Component struct {
	Name string
	// Initial is the value given by Spawn and Add. It is never nil.
	Initial []float64
	// Narrow, unless zero, says that the component is really this many 4-byte fields.
	// A store may leave out the half lane that an odd number does not fill.
	Narrow int
}

// Size returns the number of bytes that c uses.
func (c Component) Size() int { return cmp.Or(4*c.Narrow, c.Lanes()*LaneBytes) }

// Lanes returns the number of float64 values in c.
func (c Component) Lanes() int { return len(c.Initial) }

// A Model is what a store is told before its first entity.
type Model struct {
	Components []Component
	Systems    []System
	// Volatile is the components that living entities gain and lose.
	Volatile Set
	// Typed says that every component is named in this package, so that a
	// store may give each a Go type. Otherwise layouts are known only at run time.
	Typed bool
	// Scheduled says that Step is a step of a simulation, not one bare loop.
	Scheduled bool
	// Side is the size of the square or cube that holds the entities of Flock, Liquid or a Search, and otherwise zero.
	Side float64
}

// Names of the Pairs of typed models. The rest are named by Extra.
const (
	Position     = "Position"
	Velocity     = "Velocity"
	Acceleration = "Acceleration"
	Drag         = "Drag"
	Heat         = "Heat"
)

// Extras is the number of components that Extra can name.
const Extras = 12

// Extra names the ith of the components that only fill or split tables.
func Extra(i int) string { return "Extra" + string(rune('A'+i)) }

// Define appends a component and returns its index.
func (m *Model) Define(name string, lanes int) int {
	c := len(m.Components)
	initial := make([]float64, lanes)
	for lane := range initial {
		initial[lane] = float64(c+1) + float64(float64(lane)/4)
	}
	m.Components = append(m.Components, Component{Name: name, Initial: initial})
	return c
}

// All returns the set of every component.
func (m *Model) All() Set { return 1<<len(m.Components) - 1 }

// Bytes returns the size of the lanes of the components in s.
func (m *Model) Bytes(s Set) int {
	n := 0
	for c := range s.All() {
		n += m.Components[c].Lanes() * LaneBytes
	}
	return n
}
