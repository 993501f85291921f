package rule

import "math/rand/v2"

// The dt that each model runs with.
const (
	BallisticDT = 0.002
	SeekDT      = 0.016
	NeuronDT    = 0.25
)

// BallisticSteps is how long a throw lasts, about eight seconds. Balls lose energy, and
// some time after that they would lie on the ground, where none of them flies and
// their speeds shrink to subnormal numbers. The other models can run for ever.
const BallisticSteps = 4096

// Goal is what fighters seek. About a quarter of them are in range of it.
var Goal = Vec2{4, 4}

// between returns a number from low up to high that is the same on every architecture
// and in every version of Go.
func between(r *rand.PCG, low, high float32) float32 {
	share := float32(r.Uint64()>>40) / (1 << 24)
	return low + float32((high-low)*share)
}

// NewBall returns a ball in flight, so that some bounce in every step from the first.
func NewBall(r *rand.PCG) (Position3, Velocity3) {
	return Position3{between(r, 0, 9), between(r, 0, 9), between(r, 0, 9)},
		Velocity3{between(r, -9, 9), between(r, -9, 9), between(r, -9, 9)}
}

// NewFighter returns a fighter, and its place. Nothing moves it from there, so the
// same share of them walks, and of them fires, however long the model runs.
func NewFighter(r *rand.PCG) (Position2, Fighter) {
	return Position2{between(r, 0, 9), between(r, 0, 9)},
		Fighter{Speed: 2, Range: 2.5, Cooldown: between(r, 0, reload), Ammunition: 100}
}

// NewCell returns a cell. About two in three have the current to spike for ever, and
// they start at different distances from a spike, so that they do not spike together.
func NewCell(r *rand.PCG) Cell {
	current := float64(between(r, 0, 12))
	return Cell{Voltage: float64(between(r, rest, rest+10)), Recovery: current + float64(between(r, -17, -9)), Current: current}
}
