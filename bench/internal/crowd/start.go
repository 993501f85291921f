package crowd

import (
	"math"
	"math/rand/v2"
)

// FlockSteps is how long a flock flies before it is scattered again. Birds gather as they
// fly, and some time after that they would no longer have nine neighbours each.
const FlockSteps = 16

// SkySide returns the side of the square in which so many birds have nine neighbours each.
func SkySide(birds int) float32 { return float32(math.Sqrt(float64(birds) * (math.Pi / 9))) }

// share returns a number from 0 up to 1 that is the same on every architecture and in every version of Go.
func share(r *rand.PCG) float32 { return float32(float32(r.Uint64()>>40) / (1 << 24)) }

// NewBird returns a bird at a random place, so that rows are in no order of space.
func NewBird(r *rand.PCG, side float32) (Place, Heading) {
	x, y := share(r)-0.5, share(r)-(0.5-0x1p-25) // y is never 0
	length := sqrt(float32(x*x) + float32(y*y))
	return Place{share(r) * side, share(r) * side}, Heading{x / length, y / length}
}

const (
	spacing     = 1.6795961913825073 // the side of a cube that holds four atoms at a density of 0.8442
	temperature = 1.44
)

// A Crystal is a cube of face-centred cubic cells, with four sites in each.
type Crystal struct{ cells, atoms int }

// NewCrystal returns the smallest crystal that holds the atoms, and is over twice as wide as the cut-off.
func NewCrystal(atoms int) Crystal {
	c := Crystal{3, atoms}
	for c.sites() < int64(atoms) {
		c.cells++
	}
	return c
}

func (c Crystal) sites() int64 { return 4 * int64(c.cells*c.cells*c.cells) }

// Side returns the size of the periodic box.
func (c Crystal) Side() float64 { return float64(spacing * float64(c.cells)) }

// Atom returns the ith atom, hot enough to melt the crystal. Any spare sites are spread evenly.
func (c Crystal) Atom(i int, r *rand.PCG) (Site, Momentum) {
	site := int(int64(i) * c.sites() / int64(c.atoms))
	halves, cell := [4][3]int{{0, 0, 0}, {1, 1, 0}, {1, 0, 1}, {0, 1, 1}}[site%4], site/4
	along := func(axis, cell int) float64 { return float64(2*cell+halves[axis]) * (spacing / 2) }
	// The variance of a uniform number is a twelfth of its range's square, and must be the temperature.
	speed := func() float64 { return float64(share(r)-0.5) * math.Sqrt(12*temperature) }
	return Site{along(0, cell%c.cells), along(1, cell/c.cells%c.cells), along(2, cell/c.cells/c.cells)}, Momentum{speed(), speed(), speed()}
}
