// Package crowd holds two models in which entities affect their neighbours: a flock and a
// liquid. Each is written three times: in this file as laws and kernels, which kernelgen
// compiles to SIMD; in plain.go as the same in ordinary Go; and in flock.go and liquid.go by
// hand, with a grid and no library. The checksum of every run shows that all give the same bits.
package crowd

import "math"

//go:generate go tool kernelgen

// The components of a bird. The unit of length is as far as it can see.
type (
	Place struct{ X, Y float32 }
	// Heading has length 1.
	Heading struct{ X, Y float32 }
	// A View sums a bird's neighbours: their offsets in Middle, their headings in Flow, and
	// in Room the way out from each that is too close.
	View struct{ Count, MiddleX, MiddleY, FlowX, FlowY, RoomX, RoomY float32 }
)

// A Bird is what one bird sees of another.
type Bird struct {
	Place   Place
	Heading Heading
}

// The components of an atom, in Lennard-Jones units.
type (
	Site     struct{ X, Y, Z float64 }
	Momentum struct{ X, Y, Z float64 }
	Force    struct{ X, Y, Z float64 }
)

// An Atom is what one atom sees of another.
type Atom struct{ Site }

// The radii within which birds see each other, birds make room, and atoms feel each other.
const (
	Sight    = 1
	TooClose = 0.4
	Cutoff   = 2.5
)

const (
	cohesion, alignment, separation = 0.03, 0.05, 0.25
	stride                          = 0.05 // how far a bird flies in a step

	dt = 0.005 // of the liquid
)

// Look adds one neighbour to a bird's view.
//
//ecs:pairs
func Look(v *View, self, other *Bird) {
	dx, dy := other.Place.X-self.Place.X, other.Place.Y-self.Place.Y
	v.Count++
	v.MiddleX += dx
	v.MiddleY += dy
	v.FlowX += other.Heading.X
	v.FlowY += other.Heading.Y
	if dx*dx+dy*dy < TooClose*TooClose {
		v.RoomX -= dx
		v.RoomY -= dy
	}
}

// Fly turns a bird by its view and moves it. It bounces off the edges of a square sky.
//
//ecs:rows
func Fly(p *Place, h *Heading, v *View, side float32) {
	share := 1 / max(v.Count, 1)
	x := h.X + (cohesion*v.MiddleX+alignment*v.FlowX+separation*v.RoomX)*share
	y := h.Y + (cohesion*v.MiddleY+alignment*v.FlowY+separation*v.RoomY)*share
	unit := 1 / sqrt(x*x+y*y)
	p.X, h.X = advance(p.X, x*unit, side)
	p.Y, h.Y = advance(p.Y, y*unit, side)
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// advance moves along one axis, or else turns back where that would leave the sky.
func advance(at, heading, side float32) (float32, float32) {
	if next := at + float32(heading*stride); next >= 0 && next < side {
		return next, heading
	}
	return at, -heading
}

// Push adds the Lennard-Jones force of one neighbour.
//
//ecs:pairs
func Push(f *Force, self, other *Atom) {
	dx, dy, dz := self.X-other.X, self.Y-other.Y, self.Z-other.Z
	k := strength(dx*dx + dy*dy + dz*dz)
	f.X += dx * k
	f.Y += dy * k
	f.Z += dz * k
}

// strength returns the force between two atoms over their distance, given the distance's square.
func strength(square float64) float64 {
	inverse2 := 1 / square
	inverse6 := float64(inverse2 * inverse2 * inverse2)
	return 48 * inverse6 * (inverse6 - 0.5) * inverse2
}

// Kick applies the force for half a step. A step of velocity Verlet is Drift, new forces, and Kick.
//
//ecs:rows
func Kick(m *Momentum, f *Force) {
	m.X += f.X * (dt / 2)
	m.Y += f.Y * (dt / 2)
	m.Z += f.Z * (dt / 2)
}

// Drift kicks an atom, and moves it for a whole step in a periodic cube.
//
//ecs:rows
func Drift(s *Site, m *Momentum, f *Force, side float64) {
	Kick(m, f)
	s.X = wrap(s.X+m.X*dt, side)
	s.Y = wrap(s.Y+m.Y*dt, side)
	s.Z = wrap(s.Z+m.Z*dt, side)
}

func wrap(x, side float64) float64 {
	if x < 0 {
		x += side
	}
	if x >= side {
		x -= side
	}
	return x
}
