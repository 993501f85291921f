// Package laws holds the compiled laws that the tests of package space run.
package laws

import "github.com/colonnade-ecs/colonnade/kernel"

//go:generate go tool kernelgen

// The positions.
type (
	Flat32  struct{ X, Y float32 }
	Flat64  [2]float64
	Solid32 [3]float32
	Solid64 struct{ X, Y, Z float64 }
)

// Tag numbers an entity.
type Tag uint32

// A Body is what one entity sees of another.
type Body[P any] struct {
	At  P
	Tag Tag
}

// A Tally changes if a neighbour is missing, comes twice, comes out of order, or is at the wrong image.
type Tally struct {
	Count  int32
	Order  uint32
	Offset [3]float64
}

// Add counts a neighbour at the given offset.
func (t *Tally) Add(other Tag, dx, dy, dz float64) {
	t.Count++
	t.Order = t.Order*31 + uint32(other) + 1
	t.Offset[0] += dx
	t.Offset[1] += dy
	t.Offset[2] += dz
}

//ecs:pairs
func TallyFlat32(sum *Tally, self, other *Body[Flat32]) {
	sum.Add(other.Tag, float64(other.At.X-self.At.X), float64(other.At.Y-self.At.Y), 0)
}

//ecs:pairs
func TallyFlat64(sum *Tally, self, other *Body[Flat64]) {
	sum.Add(other.Tag, other.At[0]-self.At[0], other.At[1]-self.At[1], 0)
}

//ecs:pairs
func TallySolid32(sum *Tally, self, other *Body[Solid32]) {
	sum.Add(other.Tag, float64(other.At[0]-self.At[0]), float64(other.At[1]-self.At[1]), float64(other.At[2]-self.At[2]))
}

//ecs:pairs
func TallySolid64(sum *Tally, self, other *Body[Solid64]) {
	sum.Add(other.Tag, other.At.X-self.At.X, other.At.Y-self.At.Y, other.At.Z-self.At.Z)
}

// Heat is a sum that a law with parameters makes.
type Heat float32

// Weather is a resource.
type Weather struct{ Gain float32 }

// Warm has a parameter of each kind. It panics for a neighbour whose tag is outside the table.
//
//ecs:pairs
func Warm(sum *Heat, self, other *Body[Flat32], decay float32, weather *Weather, byTag []float32) {
	dx, dy := self.At.X-other.At.X, self.At.Y-other.At.Y
	*sum += Heat(weather.Gain * byTag[other.Tag] * kernel.Exp(-decay*(dx*dx+dy*dy)))
}
