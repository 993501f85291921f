// Package synthetic is the made-up work that stands in for a scenario's systems: a given
// amount of arithmetic, and a search for neighbours. This file has what kernelgen compiles,
// and grid.go has the search by hand, for the strategies that do not use Colonnade.
//
// Each product is converted before it is added, or Go would fuse the two operations on
// some processors and change the bits.
package synthetic

//go:generate go tool kernelgen

// RoundSize is the number of additions and multiplications in a round of Grind.
const RoundSize = 8

// Grind does at least one round of arithmetic on x. The result is of about x's size, and
// depends on every round. There are four separate chains of operations, because real
// code also gives a processor several things to do at once.
func Grind(x float64, rounds int32) float64 {
	a, b, c, d := x, x-1, x+1, x+3
	for range rounds - 1 {
		a = float64(a*0.9999) + 0.1
		b = float64(b*0.9998) + 0.2
		c = float64(c*0.9997) + 0.4
		d = float64(d*0.9996) + 0.3
	}
	return a - b + c + d
}

// Work adds a small share of Grind's result to a value.
//
//ecs:rows
func Work(x *float64, gain float64, rounds int32) {
	*x += float64(gain * Grind(*x, rounds))
}

// The components that a scenario's entities get if they take part in a search.
type (
	// A Place is where an entity is.
	Place struct{ X, Y float64 }
	// Found is the sum over an entity's neighbours, from the latest search.
	Found struct{ Sum float64 }
)

// Seen is what one entity sees of another.
type Seen struct{ Place Place }

// Square returns the square of the distance between two places.
func (p Place) Square(q Place) float64 {
	dx, dy := q.X-p.X, q.Y-p.Y
	return float64(dx*dx) + float64(dy*dy)
}

// Feel adds one neighbour to a sum. scale is 1 over the square of the radius.
//
//ecs:pairs
func Feel(f *Found, self, other *Seen, scale float64, rounds int32) {
	x := float64(self.Place.Square(other.Place) * scale)
	if rounds > 0 {
		x = Grind(x, rounds)
	}
	f.Sum += Exact(x)
}

// PlainFeel returns Feel for space.LawOf. It repeats the body, since Feel is too long to be inlined.
//
//go:noinline
func PlainFeel(scale float64, rounds int32) func(f *Found, self, other *Seen) {
	return func(f *Found, self, other *Seen) {
		x := float64(self.Place.Square(other.Place) * scale)
		if rounds > 0 {
			x = Grind(x, rounds)
		}
		f.Sum += Exact(x)
	}
}

// Exact returns x + 1, rounded to a multiple of 2⁻²⁴.
//
// Each strategy meets an entity's neighbours in an order of its own, and a sum of floats
// usually depends on the order. But a sum of such multiples has no rounding at all, up to
// 2²⁹. So all reach one checksum, and none pays for sorting the neighbours.
func Exact(x float64) float64 {
	const shift = 1 << 28
	return x + (shift + 1) - shift
}
