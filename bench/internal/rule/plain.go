package rule

import "github.com/colonnade-ecs/colonnade/internal/base/inline"

// The kernels again, as someone would write them for speed in plain Go. Values stay in
// variables until they are final, and inline.Do puts the body inside each strategy's
// own loop, as if it had been written there. Each product is converted before it is
// added, or Go would fuse the two operations on some processors and change the bits.

// PlainBallistic is [Ballistic].
func PlainBallistic(p *Position3, v *Velocity3, dt float32) {
	inline.Do(func() {
		x, y, z := v.X, v.Y, v.Z
		resistance := drag * sqrt(float32(x*x)+float32(y*y)+float32(z*z))
		x -= float32(resistance * x * dt)
		y += float32((gravity - float32(resistance*y)) * dt)
		z -= float32(resistance * z * dt)
		p.X += float32(x * dt)
		p.Z += float32(z * dt)
		height := p.Y + float32(y*dt)
		if height < 0 {
			height, y = -height, y*-rebound
		}
		p.Y, v.X, v.Y, v.Z = height, x, y, z
	})
}

// PlainSeek is [Seek].
func PlainSeek(p *Position2, v *Velocity2, f *Fighter, goal Vec2, dt float32) {
	inline.Do(func() {
		dx, dy := goal.X-p.X, goal.Y-p.Y
		if distance := sqrt(float32(dx*dx) + float32(dy*dy)); distance > f.Range {
			pace := f.Speed / distance
			v.X, v.Y = dx*pace, dy*pace
			return
		}
		cooldown := f.Cooldown - dt
		if cooldown < 0 {
			cooldown = reload
			f.Ammunition--
		}
		*v, f.Cooldown = Velocity2{}, cooldown
	})
}

// PlainNeuron is [Neuron].
func PlainNeuron(c *Cell, dt float64) {
	inline.Do(func() {
		voltage, recovery := c.Voltage, c.Recovery
		voltage += float64(dt * plainSlope(voltage, recovery, c.Current))
		voltage += float64(dt * plainSlope(voltage, recovery, c.Current))
		recovery += float64(2 * dt * 0.02 * (float64(0.2*voltage) - recovery))
		if voltage >= peak {
			voltage, recovery = rest, recovery+fatigue
		}
		c.Voltage, c.Recovery = voltage, recovery
	})
}

func plainSlope(voltage, recovery, current float64) float64 {
	return float64(0.04*voltage*voltage) + float64(5*voltage) + 140 - recovery + current
}

// BallisticLoop is the bare loop that [BallisticRows] replaces.
//
//go:noinline
func BallisticLoop(ps []Position3, vs []Velocity3, dt float32) {
	vs = vs[:len(ps)]
	for i := range ps {
		PlainBallistic(&ps[i], &vs[i], dt)
	}
}

// SeekLoop is the bare loop that [SeekRows] replaces.
//
//go:noinline
func SeekLoop(ps []Position2, vs []Velocity2, fs []Fighter, goal Vec2, dt float32) {
	vs, fs = vs[:len(ps)], fs[:len(ps)]
	for i := range ps {
		PlainSeek(&ps[i], &vs[i], &fs[i], goal, dt)
	}
}

// NeuronLoop is the bare loop that [NeuronRows] replaces.
//
//go:noinline
func NeuronLoop(cs []Cell, dt float64) {
	for i := range cs {
		PlainNeuron(&cs[i], dt)
	}
}
