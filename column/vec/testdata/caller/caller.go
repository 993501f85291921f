// Package caller uses vec from outside, for the test of what inlines.
package caller

import "github.com/colonnade-ecs/colonnade/column/vec"

type point struct{ X, Y float64 }

// Move adds vs to ps and returns the sum of the result.
func Move(view vec.View[point, float64], ps, vs []point) float64 {
	vec.Add(view.Floats(ps), view.Floats(vs))
	return vec.Sum(view.Floats(ps))
}
