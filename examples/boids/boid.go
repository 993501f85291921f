package main

// The rules for one boid. From each marked function, go generate makes one that runs
// with a boid in each SIMD lane. The unit of length is as far as a boid can see.

//go:generate go tool kernelgen

// The components.
type (
	Position struct{ Vector }
	// Heading has length 1.
	Heading struct{ Vector }
	// A View is what a boid sees of its neighbours. Each field is a sum over them, in
	// which the nearer count for more.
	View struct {
		Weight float32
		Flow   Vector // of their headings
		Middle Vector // of their offsets
		Crowd  Vector // of the offsets of the very closest
	}
	// Agreement is the cosine of the angle between a boid's heading and its
	// neighbours', or 0 if it is alone.
	Agreement float32
)

// Seen is the bundle of what one boid sees of another. The position must come first.
type Seen struct {
	Position Position
	Heading  Heading
}

// Sky is the resource that gives the size of the world.
type Sky struct{ Width, Height int }

const (
	sight  = 1
	speed  = 0.35
	margin = 3 // within this distance of an edge, boids turn back

	// How strongly a boid turns, against 1 for keeping its heading.
	alignment  = 0.8  // the way its neighbours fly
	cohesion   = 0.4  // towards their middle
	separation = 1.3  // away from each that is very close
	avoidance  = 0.25 // away from an edge
)

// look adds one neighbour to a boid's view.
//
//ecs:pairs
func look(view *View, self, other *Seen) {
	offset := other.Position.Sub(self.Position.Vector)
	weight := sight*sight - offset.Dot(offset)
	view.Weight += weight
	view.Flow = view.Flow.Add(other.Heading.Times(weight))
	view.Middle = view.Middle.Add(offset.Times(weight))
	view.Crowd = view.Crowd.Add(offset.Times(weight * weight * weight * weight))
}

//ecs:rows
func steer(h *Heading, agreement *Agreement, p *Position, view *View, sky Sky) {
	flow := view.Flow.Unit()
	middle := view.Middle.Times(1 / (view.Weight + 1)) // the 1 is the boid itself
	away := Vector{inward(p.X, float32(sky.Width)), inward(p.Y, float32(sky.Height))}
	*agreement = Agreement(flow.Dot(h.Vector))
	h.Vector = h.
		Add(flow.Times(alignment)).
		Add(middle.Times(cohesion)).
		Sub(view.Crowd.Times(separation)).
		Add(away.Times(avoidance)).
		Unit()
}

// inward returns how far x must move to be clear of the margins of 0 and size.
func inward(x, size float32) float32 { return min(max(x, margin), size-margin) - x }

//ecs:rows
func fly(p *Position, h *Heading) { p.Vector = p.Add(h.Times(speed)) }
