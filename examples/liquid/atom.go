package main

// The physics of one atom, and of one pair. From each marked function, go generate makes
// one that runs with an atom in each SIMD lane. The units are Lennard-Jones's: an atom's
// mass and diameter, the depth of the attraction and Boltzmann's constant are all 1.

//go:generate go tool kernelgen

// Real is the precision. With float32, twice as many atoms fit in a register.
type Real = float64

// A Vector is a point or a direction in space.
type Vector struct{ X, Y, Z Real }

// The components.
type (
	Position Vector
	Velocity Vector
	Force    Vector
	// Potential is an atom's half of the energy of each pair that it is in.
	Potential Real
)

// Seen is the bundle of what one atom sees of another.
type Seen struct{ Position }

const (
	cutoff = 2.5 // atoms further apart do not feel each other
	dt     = 0.005
)

// push adds the force of one neighbour, which is the slope of the energy 4(r⁻¹² − r⁻⁶).
// It need not know that the box is periodic: other is the nearest image.
//
//ecs:pairs
func push(f *Force, self, other *Seen) {
	dx, dy, dz := self.X-other.X, self.Y-other.Y, self.Z-other.Z
	inverse2 := 1 / (dx*dx + dy*dy + dz*dz)
	inverse6 := inverse2 * inverse2 * inverse2
	strength := 48 * inverse6 * (inverse6 - 0.5) * inverse2
	f.X += dx * strength
	f.Y += dy * strength
	f.Z += dz * strength
}

// bind adds half the energy of a pair, since the other atom adds the rest.
//
//ecs:pairs
func bind(u *Potential, self, other *Seen) {
	dx, dy, dz := self.X-other.X, self.Y-other.Y, self.Z-other.Z
	inverse2 := 1 / (dx*dx + dy*dy + dz*dz)
	inverse6 := inverse2 * inverse2 * inverse2
	*u += Potential(2 * inverse6 * (inverse6 - 1))
}

// kick applies the force for half a step.
//
//ecs:rows
func kick(v *Velocity, f *Force) {
	v.X += f.X * (dt / 2)
	v.Y += f.Y * (dt / 2)
	v.Z += f.Z * (dt / 2)
}

// drift moves an atom for a whole step, in a periodic cube of the given side.
//
//ecs:rows
func drift(p *Position, v *Velocity, side Real) {
	p.X = wrap(p.X+v.X*dt, side)
	p.Y = wrap(p.Y+v.Y*dt, side)
	p.Z = wrap(p.Z+v.Z*dt, side)
}

func wrap(x, side Real) Real {
	if x < 0 {
		x += side
	}
	if x >= side {
		x -= side
	}
	return x
}
