package scheduler

import (
	"fmt"
	"iter"
	"math"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// Weighted returns an index of weights, each with a chance in proportion to its weight, or
// -1 if no weight is positive. It takes time linear in their number, and panics if one is
// negative, infinite or NaN.
func (r *Rand) Weighted(weights []float64) int {
	largest := 0.0
	for i, weight := range weights {
		if !(weight >= 0 && weight <= math.MaxFloat64) {
			panic(fmt.Errorf("scheduler: Rand.Weighted with %v at index %d: a weight must be finite and not negative", weight, i))
		}
		if weight > largest {
			largest = weight
		}
	}
	// Scaling by a power of two keeps the total from overflowing, or from being too small to subdivide.
	scale := 1.0
	switch {
	case largest == 0:
		return -1
	case largest > 0x1p500:
		scale = 0x1p-600
	case largest < 0x1p-500:
		scale = 0x1p600
	}
	total := 0.0
	for _, weight := range weights {
		total += mul(weight, scale)
	}
	// The target is less than the total, which the same sum reaches again at the last positive weight.
	i, target := -1, mul(r.Float64(), total)
	for sum := 0.0; sum <= target; sum += mul(weights[i], scale) {
		i++
	}
	return i
}

// Shuffle puts n things in a random order, each order as likely as another, by calling
// swap n − 1 times with two indexes. It panics if n is negative.
func (r *Rand) Shuffle(n int, swap func(i, j int)) {
	if n < 0 {
		panic(fmt.Errorf("scheduler: Rand.Shuffle(%d): the number of things cannot be negative", n))
	}
	for ; n > 1; n-- {
		swap(n-1, r.IntN(n))
	}
}

// Shuffled is [ecs.Each] in a random order, each as likely as another: the loop of a model
// whose agents act one after another. It takes linear time, moves no row, and once warm does
// not allocate.
//
// The call draws one number from r, so the loop's body may go on drawing from it. Which of
// two entities comes first depends on that number and their handles alone: not on their rows,
// nor on what other entities there are.
func Shuffled[T any](col ecs.Column[T], r *Rand) iter.Seq2[ecs.Entity, *T] {
	draw := r.Uint64()
	return func(yield func(ecs.Entity, *T) bool) {
		// The hash is one to one, so there are no ties for the rows to break.
		ecs.SortedBy(col, func(c ecs.Chunk, row int) uint64 { return ticket(draw, c, row) })(yield)
	}
}

// ticket hashes twice, since the handles of a query differ in only a few bits.
func ticket(draw uint64, c ecs.Chunk, row int) uint64 {
	return mix(draw + mix(c.Entities()[row].Bits()))
}
