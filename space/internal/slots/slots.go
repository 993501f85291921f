// Package slots finds the slots of many positions at once, with compiled kernels.
// The file cells.go of package space says what a slot is.
package slots

import "math"

//go:generate go tool kernelgen

// Hard stands for the slot of a position that these kernels leave to the caller.
const Hard = -1

// A Ring is the numbers that turn a position into a slot. Origin, Size and each Per are whole.
type Ring struct {
	X, Y, Z      Axis
	Origin, Size float64
}

// An Axis has Scale cells in a unit of length, and each moves the slot on by Per. A position is
// hard unless it lies between Low and High. Those must keep the sum over the axes below 2⁵²,
// so that a float64 holds it exactly.
type Axis struct{ Low, High, Scale, Per float64 }

func (a Axis) isEasy(at float64) bool { return at > a.Low && at < a.High }

func (a Axis) part(at float64) float64 { return math.Floor(at*a.Scale) * a.Per }

// slot returns the slot for a sum of parts.
func (r Ring) slot(sum float64, easy bool) int32 {
	sum -= r.Origin
	sum -= math.Floor(sum*(1/r.Size)) * r.Size
	// The quotient may have been out by one.
	if sum < 0 {
		sum += r.Size
	}
	if sum >= r.Size {
		sum -= r.Size
	}
	if !easy {
		sum = Hard
	}
	return int32(sum)
}

func (r Ring) flat(x, y float64) int32 {
	return r.slot(r.X.part(x)+r.Y.part(y), r.X.isEasy(x) && r.Y.isEasy(y))
}

func (r Ring) solid(x, y, z float64) int32 {
	return r.slot(r.X.part(x)+r.Y.part(y)+r.Z.part(z), r.X.isEasy(x) && r.Y.isEasy(y) && r.Z.isEasy(z))
}

// Flat32 sets the slot of two float32s.
//
//ecs:rows
func Flat32(slot *int32, at *[2]float32, r Ring) { *slot = r.flat(float64(at[0]), float64(at[1])) }

// Flat64 sets the slot of two float64s.
//
//ecs:rows
func Flat64(slot *int32, at *[2]float64, r Ring) { *slot = r.flat(at[0], at[1]) }

// Solid32 sets the slot of three float32s.
//
//ecs:rows
func Solid32(slot *int32, at *[3]float32, r Ring) {
	*slot = r.solid(float64(at[0]), float64(at[1]), float64(at[2]))
}

// Solid64 sets the slot of three float64s.
//
//ecs:rows
func Solid64(slot *int32, at *[3]float64, r Ring) { *slot = r.solid(at[0], at[1], at[2]) }
