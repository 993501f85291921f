// Package rule holds three small models of the kind that programs really run, with
// square roots, divisions and branches. Each is written twice: in this file as a
// kernel, which kernelgen compiles to SIMD, and in plain.go as ordinary Go. The
// checksum of every run shows that the two give the same bits.
package rule

import "math"

//go:generate go tool kernelgen

// A Vec3 is in metres, or metres a second. Y is up, and the ground is at 0.
type Vec3 struct{ X, Y, Z float32 }

// A Vec2 is a place or a velocity on a map.
type Vec2 struct{ X, Y float32 }

// The components.
type (
	Position3 Vec3
	Velocity3 Vec3
	Position2 Vec2
	Velocity2 Vec2

	// A Fighter walks at Speed until its goal is within Range. There it fires each
	// time that its Cooldown, in seconds, runs out.
	Fighter struct {
		Speed, Range, Cooldown float32
		Ammunition             int32
	}

	// A Cell is a neuron in Izhikevich's model, with a steady input Current.
	// Its units are millivolts and milliseconds.
	Cell struct{ Voltage, Recovery, Current float64 }
)

const (
	gravity = -9.8
	drag    = 0.01 // the deceleration at a speed of 1, which grows with the speed's square
	rebound = 0.9  // the share of its vertical speed that a ball keeps in a bounce

	reload = 1 // seconds between shots

	peak, rest = 30, -65 // the voltage at which a cell spikes, and that to which it then falls
	fatigue    = 8       // what a spike adds to Recovery
)

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Ballistic moves a ball under gravity and drag, and bounces it off the ground.
//
//ecs:rows
func Ballistic(p *Position3, v *Velocity3, dt float32) {
	resistance := drag * sqrt(v.X*v.X+v.Y*v.Y+v.Z*v.Z)
	v.X -= resistance * v.X * dt
	v.Y += (gravity - resistance*v.Y) * dt
	v.Z -= resistance * v.Z * dt
	p.X += v.X * dt
	p.Y += v.Y * dt
	p.Z += v.Z * dt
	if p.Y < 0 {
		p.Y = -p.Y
		v.Y *= -rebound
	}
}

// Seek steers a fighter towards the goal or, if that is in range, has it stand and fire.
//
//ecs:rows
func Seek(p *Position2, v *Velocity2, f *Fighter, goal Vec2, dt float32) {
	dx, dy := goal.X-p.X, goal.Y-p.Y
	if distance := sqrt(dx*dx + dy*dy); distance > f.Range {
		pace := f.Speed / distance
		*v = Velocity2{dx * pace, dy * pace}
		return
	}
	*v = Velocity2{}
	f.Cooldown -= dt
	if f.Cooldown < 0 {
		f.Cooldown = reload
		f.Ammunition--
	}
}

// Neuron advances a cell by twice dt. The voltage changes fast, so it takes two steps
// to the recovery's one.
//
//ecs:rows
func Neuron(c *Cell, dt float64) {
	c.Voltage += dt * c.slope()
	c.Voltage += dt * c.slope()
	c.Recovery += 2 * dt * 0.02 * (0.2*c.Voltage - c.Recovery)
	if c.Voltage >= peak {
		c.Voltage = rest
		c.Recovery += fatigue
	}
}

// slope returns the rate at which the voltage changes.
func (c *Cell) slope() float64 {
	return 0.04*c.Voltage*c.Voltage + 5*c.Voltage + 140 - c.Recovery + c.Current
}
