package crowd

import "github.com/colonnade-ecs/colonnade/internal/base/inline"

// The laws and kernels again, in plain Go. Each product is converted before it is added, or
// Go would fuse the two operations on some processors and change the bits.

// PlainLook is [Look].
func PlainLook(v *View, self, other *Bird) {
	dx, dy := other.Place.X-self.Place.X, other.Place.Y-self.Place.Y
	near := isTooClose(dx, dy)
	v.Count++
	v.MiddleX += dx
	v.MiddleY += dy
	v.FlowX += other.Heading.X
	v.FlowY += other.Heading.Y
	v.RoomX -= float32(near * dx)
	v.RoomY -= float32(near * dy)
}

// isTooClose returns 1 or 0. To multiply by that is faster than a branch that cannot be foreseen.
func isTooClose(dx, dy float32) float32 {
	return zeroOrOne[oneIf(float32(dx*dx)+float32(dy*dy) < TooClose*TooClose)&1]
}

var zeroOrOne = [2]float32{0, 1}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func plainFly(p *Place, h *Heading, v *View, side float32) {
	inline.Do(func() {
		share := 1 / max(v.Count, 1)
		x := h.X + float32((float32(cohesion*v.MiddleX)+float32(alignment*v.FlowX)+float32(separation*v.RoomX))*share)
		y := h.Y + float32((float32(cohesion*v.MiddleY)+float32(alignment*v.FlowY)+float32(separation*v.RoomY))*share)
		unit := 1 / sqrt(float32(x*x)+float32(y*y))
		p.X, h.X = advance(p.X, x*unit, side)
		p.Y, h.Y = advance(p.Y, y*unit, side)
	})
}

// FlyLoop is the bare loop that [FlyRows] replaces.
func FlyLoop(ps []Place, hs []Heading, vs []View, side float32) {
	hs, vs = hs[:len(ps)], vs[:len(ps)]
	for i := range ps {
		plainFly(&ps[i], &hs[i], &vs[i], side)
	}
}

// PlainPush is [Push].
func PlainPush(f *Force, self, other *Atom) {
	dx, dy, dz := self.X-other.X, self.Y-other.Y, self.Z-other.Z
	k := strength(square(dx, dy, dz))
	f.X += float64(dx * k)
	f.Y += float64(dy * k)
	f.Z += float64(dz * k)
}

func square(x, y, z float64) float64 { return float64(x*x) + float64(y*y) + float64(z*z) }

func plainKick(m *Momentum, f *Force) {
	m.X += float64(f.X * (dt / 2))
	m.Y += float64(f.Y * (dt / 2))
	m.Z += float64(f.Z * (dt / 2))
}

// KickLoop is the bare loop that [KickRows] replaces.
func KickLoop(ms []Momentum, fs []Force) {
	fs = fs[:len(ms)]
	for i := range ms {
		plainKick(&ms[i], &fs[i])
	}
}

// DriftLoop is the bare loop that [DriftRows] replaces.
func DriftLoop(ss []Site, ms []Momentum, fs []Force, side float64) {
	ms, fs = ms[:len(ss)], fs[:len(ss)]
	for i := range ss {
		s, m := &ss[i], &ms[i]
		plainKick(m, &fs[i])
		*s = Site{wrap(s.X+float64(m.X*dt), side), wrap(s.Y+float64(m.Y*dt), side), wrap(s.Z+float64(m.Z*dt), side)}
	}
}
