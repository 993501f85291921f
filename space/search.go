package space

import (
	"math"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/space/internal/cull"
	"github.com/colonnade-ecs/colonnade/space/internal/slots"
)

// A table is the sorted half of a snapshot, without the type of its bundle. The searches
// are its methods, since Go compiles a loop better when it has no type parameter.
type table struct {
	config
	ring
	easy slots.Ring // the ring, as its kernels take it
	// tight is set if the radius is so near half a period that two images of one entity
	// could be within it. There are then no images, and every search is a wide one.
	tight bool

	// Slot s has the entries from starts[s] up to starts[s+1].
	entries []entry
	starts  []uint32
	// The position of entry i is at positions + i × stride.
	positions column.Pointer
	stride    uintptr
	// If culled is set, points has the positions again, in 16 bits, for package cull.
	points cull.Points
	culled bool
}

// mostRuns is room for the two ends of two runs in each of nine rows.
const mostRuns = 36

// appendRuns adds the start and the end of the entries in count slots from first on, unless there
// are none. A range that passes the end of the ring gives two runs.
func (t *table) appendRuns(runs []int, first, count int64) []int {
	first = t.wrap(first)
	end := min(first+count, t.size)
	if from, to := t.starts[first], t.starts[end]; from < to {
		runs = append(runs, int(from), int(to))
	}
	if rest := first + count - end; rest > 0 && t.starts[rest] > 0 {
		runs = append(runs, 0, int(t.starts[rest]))
	}
	return runs
}

// appendRows is appendRuns for the rows around first that have a bit in rows.
func (t *table) appendRows(runs []int, first, count int64, rows uint) []int {
	for _, distance := range t.around {
		switch from := first + distance; {
		case rows&1 == 0:
		case from < 0 || from+count > t.size:
			runs = t.appendRuns(runs, from, count)
		case t.starts[from] < t.starts[from+count]:
			runs = append(runs, int(t.starts[from]), int(t.starts[from+count]))
		}
		rows >>= 1
	}
	return runs
}

const allRows = 1<<9 - 1

func (t *table) isWide(at *[3]float64, radius float64) bool {
	return radius > t.radius || t.tight || !t.isInBox(at)
}

// runsAround returns the runs of entries that a search which is not wide must test.
func (t *table) runsAround(runs []int, at *[3]float64, radius float64) []int {
	x, y, z := at[0]*t.scale[0], at[1]*t.scale[1], at[2]*t.scale[2]
	if math.Abs(x)+math.Abs(y)+math.Abs(z) >= near {
		return t.appendRows(runs, t.slotAt(at[0], at[1], at[2])-reach, 2*reach+1, allRows)
	}
	cx, cy, cz := floor(x), floor(y), floor(z)
	left, right, rows := int64(reach), int64(reach), uint(allRows)
	if radius < t.radius {
		// Squares too small to hold can make a distance of 0, so even that radius reaches a little way.
		extent := max(radius, t.radius/16) * slack
		along, across := extent*t.scale[0], extent*t.scale[1]
		left, right = min(left, cx-floor(x-along)), min(right, floor(x+along)-cx)
		// The rows on one side are left out if the search ends before them.
		for i, gap := range [...]float64{y - float64(cy), float64(cy+1) - y, z - float64(cz), float64(cz+1) - z} {
			if gap > across && i < 2*t.dims-2 {
				rows &^= [...]uint{0b001_001_001, 0b100_100_100, 0b000_000_111, 0b111_000_000}[i]
			}
		}
	}
	return t.appendRows(runs, t.wrap(cx+cy*t.perY+cz*t.perZ-t.origin)-left, left+right+1, rows)
}

// A narrow is a search that is not wide, and is under way. It is small, to lie on the stack.
type narrow struct {
	at     [3]float64
	radius float64
	// runs[done:end] are left to try.
	runs      [mostRuns]int
	done, end int
	// hits[:count] are the entries that the last call of sift found.
	hits  hitList
	count int
}

type hitList [64]uint32

func (n *narrow) begin(t *table, at *[3]float64, radius float64) {
	n.at, n.radius, n.done, n.end = *at, radius, 0, len(t.runsAround(n.runs[:0], at, radius))
}

// sift finds the next entries within the radius, perhaps none, or else reports that no run is left.
func (n *narrow) sift(t *table) bool {
	if n.done == n.end {
		return false
	}
	count, limit := 0, n.radius*n.radius
	for ; n.done < n.end && count < len(n.hits)/2; n.done += 2 {
		run := n.runs[n.done:][:2]
		from, to := run[0], min(run[1], run[0]+len(n.hits)/2)
		if t.wide {
			count = siftRun(t, &n.hits, count, from, to, &n.at, limit)
		} else {
			count = siftRun(t, &n.hits, count, from, to, &n.at, float32(limit))
		}
		if to < run[1] {
			run[0] = to
			break
		}
	}
	n.count = count
	return true
}

// siftRun has no branch that depends on the answer, which the processor could not foresee.
// It notes every entry, and counts only those that pass. No product is fused.
func siftRun[F float](t *table, hits *hitList, count, from, to int, at *[3]float64, limit F) int {
	x, y, z, positions, stride := F(at[0]), F(at[1]), F(at[2]), t.positions, t.stride
	note := func(i int, square F) {
		hits[uint(count)%uint(len(hits))] = uint32(i)
		passes := 0
		if square <= limit {
			passes = 1
		}
		count += passes
	}
	// Safety: runs hold only entries, and each starts with dims values of type F.
	if t.dims == 2 {
		for i := from; i < to; i++ {
			p := (*[2]F)(column.At(positions, uintptr(i), stride))
			dx, dy := p[0]-x, p[1]-y
			note(i, F(dx*dx)+F(dy*dy))
		}
		return count
	}
	for i := from; i < to; i++ {
		p := (*[3]F)(column.At(positions, uintptr(i), stride))
		dx, dy, dz := p[0]-x, p[1]-y, p[2]-z
		note(i, F(dx*dx)+F(dy*dy)+F(dz*dz))
	}
	return count
}

// squareDistance is what siftRun computes, for any two positions. Rounding to float64
// first changes no float32 result.
func (c *config) squareDistance(a, b *[3]float64) (square float64) {
	for axis := range c.dims {
		d := c.round(a[axis] - b[axis])
		square = c.round(square + c.round(float64(d*d)))
	}
	return square
}

// read returns the position at p.
func (c *config) read(p column.Pointer) (at [3]float64) {
	c.readInto(&at, p)
	return at
}

// readInto is read without the copy of its result, for which a processor must wait. In a plane it leaves Z alone.
func (c *config) readInto(at *[3]float64, p column.Pointer) {
	// Safety: configure saw that a bundle starts with dims floats of that width.
	for axis := range at[:c.dims] {
		if c.wide {
			at[axis] = *(*float64)(column.At(p, uintptr(axis), 8))
		} else {
			at[axis] = float64(*(*float32)(column.At(p, uintptr(axis), 4)))
		}
	}
}

// write sets the position at p.
func (c *config) write(p column.Pointer, x, y, z float64) {
	// Safety: as in read.
	switch {
	case c.wide && c.dims == 3:
		*(*[3]float64)(p) = [3]float64{x, y, z}
	case c.wide:
		*(*[2]float64)(p) = [2]float64{x, y}
	case c.dims == 3:
		*(*[3]float32)(p) = [3]float32{float32(x), float32(y), float32(z)}
	default:
		*(*[2]float32)(p) = [2]float32{float32(x), float32(y)}
	}
}

func isFinite(x, y, z float64) bool { return x*0+y*0+z*0 == 0 }

func (c *config) isInBox(at *[3]float64) bool {
	inside := func(x, size float64) bool { return size == 0 || x >= 0 && x < size }
	return inside(at[0], c.period[0]) && inside(at[1], c.period[1]) && inside(at[2], c.period[2])
}

// inBox returns the image of a finite position that lies in the box.
func (c *config) inBox(at [3]float64) [3]float64 {
	for axis, size := range c.period {
		if x := at[axis]; size > 0 && (x < 0 || x >= size) {
			if x <= -size || x >= 2*size {
				x = math.Mod(x, size)
			}
			if x < 0 {
				x += size
			} else if x >= size {
				x -= size
			}
			if at[axis] = c.round(x); at[axis] == size {
				at[axis] = 0
			}
		}
	}
	return at
}
