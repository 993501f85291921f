package space

import (
	"math"
	"slices"
)

// Space has no bounds, so its cells are folded onto a ring of slots:
//
//	slot = (x + y × perY + z × perZ − origin) mod size
//
// Entities are sorted by slot. A row of cells is then a run of entities, and the rows
// around it lie at the same distances on the ring wherever it is. So entities that are
// next to each other in the sorted order can share one search, a lane each.
//
//	slots   … | y−1: ▒▒▒▒▒▒▒▒▒ | … | y: ▒▒▒▒███▒▒▒▒ | … | y+1: ▒▒▒▒▒▒▒▒▒ | …
//	              ←────────── perY ──────────→     █ a group, ▒ its candidates
//
// If the entities fill a box, the numbers are those of a plain grid over it. If they are
// far apart, the numbers scatter the rows evenly. Either way, two cells that share a slot
// only add candidates that fail the test of distance. So the numbers affect the time
// taken and no result, and may be guessed from a sample.

const (
	// slack keeps two points within the radius in cells that touch, despite rounding.
	slack = 1025.0 / 1024
	// reach is how many cells lie along X for each one along Y or Z. Finer cells there
	// trim the ends of a run.
	reach = 4
	// near bounds the cells whose slot can be worked out with no fear of overflow.
	near = 1 << 28
)

// A ring says how cells map to slots.
type ring struct {
	scale      [3]float64 // cells in a unit of length
	size       int64
	perY, perZ int64
	origin     int64
	// around holds how far each row that touches a cell's lies from it, in the order of
	// neighbours. Runs of up to span slots at those distances do not meet.
	around []int64
	span   int64
}

// cell returns the number of the cell at x, along an axis with scale cells in a unit of length.
func cell(x, scale float64) int64 {
	if t := x * scale; t > -near && t < near {
		return floor(t)
	}
	return farCell(x, scale)
}

// farCell is cell far from the origin, where the rounding of the product can be more than slack
// allows for. One neighbour rounded down and the other up could land in cells that do not
// touch, so here the product is always rounded down.
func farCell(x, scale float64) int64 {
	t := float64(x * scale)
	if math.FMA(x, scale, -t) < 0 {
		t = math.Nextafter(t, math.Inf(-1))
	}
	// Past 2⁵², floats are whole and cells are empty between them. Counting the floats keeps the order.
	if size := math.Abs(t); size > 0x1p52 {
		return int64(math.Copysign(1, t)) * (1<<52 + int64(math.Float64bits(size)-math.Float64bits(0x1p52)))
	}
	return floor(t)
}

func floor(t float64) int64 {
	n := int64(t)
	if float64(n) > t {
		n--
	}
	return n
}

// slotAt returns the slot of a finite position.
func (r *ring) slotAt(x, y, z float64) int64 {
	return r.slot(cell(x, r.scale[0]), cell(y, r.scale[1]), cell(z, r.scale[2]))
}

func isNear(x, y, z int64) bool { return uint64(x+near)|uint64(y+near)|uint64(z+near) < 2*near }

func (r *ring) slot(x, y, z int64) int64 {
	if !isNear(x, y, z) {
		return r.wrap(x%r.size + y%r.size*r.perY%r.size + z%r.size*r.perZ%r.size - r.origin)
	}
	return r.wrap(x + y*r.perY + z*r.perZ - r.origin)
}

func (r *ring) wrap(slot int64) int64 {
	if uint64(slot) >= uint64(r.size) {
		if slot %= r.size; slot < 0 {
			slot += r.size
		}
	}
	return slot
}

// fit chooses the numbers for count entities, most of which lie between low and high.
func (r *ring) fit(dims, count int, low, high [3]float64) {
	const (
		slotsEach = 8 // for an entity, when rows are scattered
		leastSize = 1 << 10
		mostSize  = 1 << 30
	)
	var first [3]int64
	cells := [3]float64{1, 1, 1}
	for axis := range dims {
		from, to := low[axis]*r.scale[axis], high[axis]*r.scale[axis]
		margin := (to-from)/32 + 2
		if axis == 0 {
			margin += 4 * reach
		}
		cells[axis] = math.Ceil(to - from + 2*margin)
		if cells[axis] < mostSize {
			first[axis] = cell(from-margin, 1)
		}
	}
	scattered := min(mostSize, slotsEach*int64(count)+leastSize)
	if box := cells[0] * cells[1] * cells[2]; box < float64(min(mostSize, 2*scattered)) {
		r.resize(int64(box))
		r.perY, r.perZ = int64(cells[0]), int64(cells[0]*cells[1])%r.size
	} else {
		// The multiples of these fractions, from the plastic number, fill a ring most evenly.
		r.resize(scattered)
		r.perY, r.perZ = int64(0.7548776662*float64(r.size)), int64(0.5698402910*float64(r.size))
	}
	// Where it can, the origin spares the cells of the box a division.
	r.origin = 0
	if x, y, z := first[0], first[1], first[2]; isNear(x, y, z) {
		r.origin = x + y*r.perY + z*r.perZ
	}

	r.around, r.span = r.around[:0], r.size
	for z := -int64(dims - 2); z <= int64(dims-2); z++ {
		for y := int64(-1); y <= 1; y++ {
			distance := y*r.perY + z*r.perZ
			for _, other := range r.around {
				r.span = min(r.span, r.wrap(distance-other), r.wrap(other-distance))
			}
			r.around = append(r.around, distance)
		}
	}
}

// resize makes the size a prime of at least the given number, so that no regular
// spacing of entities falls into few slots. It keeps one that is near enough.
func (r *ring) resize(least int64) {
	if r.size >= least && r.size <= least+least/4 {
		return
	}
	isPrime := func(n int64) bool {
		for d := int64(3); d*d <= n; d += 2 {
			if n%d == 0 {
				return false
			}
		}
		return true
	}
	for r.size = (least + least/16) | 1; !isPrime(r.size); {
		r.size += 2
	}
}

// resized returns s with length n. It keeps the memory, and not the values.
func resized[T any](s []T, n int) []T {
	if n > cap(s) || n < cap(s)/8-1024 {
		return slices.Grow([]T(nil), n+n/8)[:n]
	}
	return s[:n]
}

// resizedValues is resized for values that may have pointers. It lets go of those past the end.
func resizedValues[T any](s []T, n int) []T {
	clear(s[min(n, len(s)):])
	return resized(s, n)
}

// emptied returns s with no elements. It keeps the memory, and lets go of what they point to.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

// withRoom returns s with room for n more. When it must grow it leaves much to spare, since
// such lists vary from step to step, and a new record would else allocate long after the start.
func withRoom[T any](s []T, n int) []T {
	if cap(s)-len(s) < n {
		return slices.Grow(s, len(s)+2*n+256)
	}
	return s
}
