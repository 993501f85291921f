package main

import "math"

// A Vector is a point or a direction in the plane.
type Vector struct{ X, Y float32 }

// Add returns a + b.
func (a Vector) Add(b Vector) Vector { return Vector{a.X + b.X, a.Y + b.Y} }

// Sub returns a - b.
func (a Vector) Sub(b Vector) Vector { return Vector{a.X - b.X, a.Y - b.Y} }

// Times returns k times a. Converting each product rounds it, so that Go cannot fuse it with
// a later addition on the processors that could. Only calls from outside kernels need that.
func (a Vector) Times(k float32) Vector { return Vector{float32(k * a.X), float32(k * a.Y)} }

// Dot returns the scalar product.
func (a Vector) Dot(b Vector) float32 { return float32(a.X*b.X) + float32(a.Y*b.Y) }

// Unit returns a with length 1, or the zero Vector if it has no direction.
func (a Vector) Unit() Vector {
	length := float32(math.Sqrt(float64(a.Dot(a))))
	if length == 0 {
		return Vector{}
	}
	return Vector{a.X / length, a.Y / length}
}
