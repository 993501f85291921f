package main

import "math"

// A Vector is a point or a direction. X is to the right and Y is up.
type Vector struct{ X, Y, Z float64 }

// Add returns a + b.
func (a Vector) Add(b Vector) Vector { return Vector{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a - b.
func (a Vector) Sub(b Vector) Vector { return Vector{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Times returns k times a. Converting each product rounds it, which keeps the
// compiler from fusing it with a later addition on the processors that could.
func (a Vector) Times(k float64) Vector {
	return Vector{float64(k * a.X), float64(k * a.Y), float64(k * a.Z)}
}

// Dot returns the scalar product.
func (a Vector) Dot(b Vector) float64 {
	return float64(a.X*b.X) + float64(a.Y*b.Y) + float64(a.Z*b.Z)
}

// Cross returns the vector product.
func (a Vector) Cross(b Vector) Vector {
	return Vector{det(a.Y, a.Z, b.Y, b.Z), det(a.Z, a.X, b.Z, b.X), det(a.X, a.Y, b.X, b.Y)}
}

// Len returns the length of a.
func (a Vector) Len() float64 { return math.Sqrt(a.Dot(a)) }

func det(a, b, c, d float64) float64 { return float64(a*d) - float64(b*c) }

// A Matrix is an affine map, given by where it takes the axes and the origin.
type Matrix struct{ X, Y, Z, Origin Vector }

// Direction maps a direction, and so ignores the origin.
func (m Matrix) Direction(v Vector) Vector {
	return m.X.Times(v.X).Add(m.Y.Times(v.Y)).Add(m.Z.Times(v.Z))
}

// Point maps a point.
func (m Matrix) Point(p Vector) Vector { return m.Direction(p).Add(m.Origin) }

// Local undoes Point, if m only turns and moves.
func (m Matrix) Local(p Vector) Vector {
	p = p.Sub(m.Origin)
	return Vector{m.X.Dot(p), m.Y.Dot(p), m.Z.Dot(p)}
}

// Mul returns the map that applies n and then m.
func (m Matrix) Mul(n Matrix) Matrix {
	return Matrix{m.Direction(n.X), m.Direction(n.Y), m.Direction(n.Z), m.Point(n.Origin)}
}

func scale(k float64) Matrix { return Matrix{X: Vector{X: k}, Y: Vector{Y: k}, Z: Vector{Z: k}} }

func move(x, y, z float64) Matrix {
	m := scale(1)
	m.Origin = Vector{x, y, z}
	return m
}

func turnX(degrees float64) Matrix {
	sin, cos := sincos(degrees)
	return Matrix{X: Vector{X: 1}, Y: Vector{0, cos, sin}, Z: Vector{0, -sin, cos}}
}

func turnY(degrees float64) Matrix {
	sin, cos := sincos(degrees)
	return Matrix{X: Vector{cos, 0, -sin}, Y: Vector{Y: 1}, Z: Vector{sin, 0, cos}}
}

func turnZ(degrees float64) Matrix {
	sin, cos := sincos(degrees)
	return Matrix{X: Vector{cos, sin, 0}, Y: Vector{-sin, cos, 0}, Z: Vector{Z: 1}}
}

// sincos sums the two Taylor series, because the last bit of [math.Sincos]
// depends on the architecture.
func sincos(degrees float64) (sin, cos float64) {
	x := math.Remainder(degrees, 360) * (math.Pi / 180)
	term := 1.0
	for n := 1.0; n < 32; n += 2 {
		cos += term
		term = term * x / n
		sin += term
		term = -term * x / (n + 1)
	}
	return sin, cos
}
