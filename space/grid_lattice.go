package space

import (
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A Lattice is a box of cells, in two dimensions or three. A cell goes by its number,
// from 0 up to [Lattice.Len]: X runs fastest, then Y, then Z. Where there is no
// cell to give, a function returns -1.
type Lattice struct {
	X, Y, Z             int  // the cells along each axis; Z is 0 in two dimensions
	WrapX, WrapY, WrapZ bool // the last cell along the axis lies next to the first
}

// gridMaxCells lets a cell's number fit 32 bits.
const gridMaxCells = math.MaxInt32

// check returns an error unless l has from 1 to gridMaxCells cells.
func (l Lattice) check() error {
	if l.X < 1 || l.Y < 1 || l.Z < 0 {
		return fmt.Errorf("the lattice is %d × %d × %d: X and Y must be at least 1, and Z at least 0", l.X, l.Y, l.Z)
	}
	if l.X > gridMaxCells/l.Y/max(l.Z, 1) {
		return fmt.Errorf("the lattice is %d × %d × %d, and the limit is %d cells", l.X, l.Y, l.Z, gridMaxCells)
	}
	return nil
}

// Len returns the number of cells.
func (l Lattice) Len() int { return l.X * l.Y * max(l.Z, 1) }

// Cell returns the cell at the coordinates. Along an axis that wraps they may be
// any integer; along another, one outside the lattice gives -1. In two dimensions z is 0.
func (l Lattice) Cell(x, y, z int) int {
	x, y, z = gridFold(x, l.X, l.WrapX), gridFold(y, l.Y, l.WrapY), gridFold(z, max(l.Z, 1), l.WrapZ)
	if x|y|z < 0 {
		return -1
	}
	return (z*l.Y+y)*l.X + x
}

// gridFold brings a coordinate onto an axis of that size, or returns -1.
func gridFold(at, size int, wraps bool) int {
	switch {
	case at >= 0 && at < size:
		return at
	case !wraps || size < 1:
		return -1
	case at%size < 0:
		return at%size + size
	}
	return at % size
}

// Coordinates is the inverse of [Lattice.Cell]. It panics if there is no such cell.
func (l Lattice) Coordinates(cell int) (x, y, z int) {
	if uint(cell) >= uint(l.Len()) {
		panic(gridNoCell{cell, l.Len()})
	}
	// Dividing 32 bits is the faster.
	row := int(uint32(cell) / uint32(l.X))
	if l.Z > 1 {
		z = int(uint32(row) / uint32(l.Y))
	}
	return cell - row*l.X, row - z*l.Y, z
}

type gridNoCell struct{ cell, cells int }

func (e gridNoCell) Error() string {
	switch {
	case e.cells == 0:
		return "space: the lattice has no cells: call NewGrid or NewOccupancy first, or load a checkpoint that has it"
	case e.cell == -1:
		return "space: cell -1 stands for none: test for it before using the cell"
	}
	return fmt.Sprintf("space: there is no cell %d in a lattice of %d: get cells from Lattice.Cell", e.cell, e.cells)
}

// A Neighbourhood says which cells around a cell are its neighbours.
type Neighbourhood struct {
	radius int
	summed bool // the radius bounds the sum of the distances along the axes, and not each
}

// Moore is the cells at most radius away along each axis: with a radius of 1, eight
// in two dimensions and 26 in three. It panics unless the radius is at least 1.
func Moore(radius int) Neighbourhood { return Neighbourhood{gridRadius(radius), false} }

// VonNeumann is the cells at most radius steps away: with a radius of 1, four in two
// dimensions and six in three. It panics unless the radius is at least 1.
func VonNeumann(radius int) Neighbourhood { return Neighbourhood{gridRadius(radius), true} }

var errGridRadius = errors.New("space: a neighbourhood needs a radius of at least 1: make it with Moore or VonNeumann")

func gridRadius(radius int) int {
	if radius < 1 {
		panic(errGridRadius)
	}
	return radius
}

// after returns how far the other axes may go, out of radius, once one has gone by offset.
func (n Neighbourhood) after(radius, offset int) int {
	if n.summed {
		return radius - max(offset, -offset)
	}
	return radius
}

// gridReach returns the least and the greatest offset from a coordinate that is within
// radius. On an axis that wraps they stop half way around, so no cell is reached twice
// and each by the shorter way.
func gridReach(at, size int, wraps bool, radius int) (low, high int) {
	if wraps {
		return -min(radius, (size-1)>>1), min(radius, size>>1)
	}
	return -min(radius, at), min(radius, size-1-at)
}

// gridShift returns the coordinate at an offset that gridReach allows.
func gridShift(at, offset, size int) int {
	switch {
	case offset < -at:
		return at + offset + size
	case offset >= size-at:
		return at - size + offset
	}
	return at + offset
}

// Neighbours yields the neighbours of cell, by ascending offset along Z, then Y, then
// X. It never yields the cell itself, nor any cell twice, however small a lattice that
// wraps. The loop does not allocate, and panics if there is no such cell.
func (l Lattice) Neighbours(cell int, n Neighbourhood) iter.Seq[int] {
	// This is small, and calls yield in one place, so that Go inlines it and the caller's loop.
	return func(yield func(int) bool) {
		var w gridWalk
		for {
			for i := range w.fill(&l, cell, n) {
				if !yield(int(w.list[i%gridBatch])) {
					return
				}
			}
			if !w.more {
				return
			}
		}
	}
}

const gridBatch = 32

// A gridWalk lists the neighbours of a cell, a batch at a time.
type gridWalk struct {
	list       [gridBatch]int32
	more       bool  // the list was too short, and
	dx, dy, dz int32 // this is the offset at which to go on
}

// fill lists the next neighbours, and returns their number. It has a short way for the usual
// case: a radius of 1, and a cell that is on no edge.
func (w *gridWalk) fill(l *Lattice, cell int, n Neighbourhood) uint {
	list, c, row, plane := &w.list, int32(cell), int32(l.X), int32(l.X*l.Y)
	if n.radius != 1 || uint(cell) >= uint(l.X*l.Y*max(l.Z, 1)) {
		return w.fillAny(l, cell, n)
	}
	x, inPlane := int32(uint32(c)%uint32(row)), c
	if l.Z > 1 {
		inPlane = int32(uint32(c) % uint32(plane))
	}
	switch {
	case x == 0 || x == row-1 || inPlane < row || inPlane >= plane-row:
		return w.fillAny(l, cell, n)
	case l.Z <= 1 && n.summed:
		list[0], list[1], list[2], list[3] = c-row, c-1, c+1, c+row
		return 4
	case l.Z <= 1:
		list[0], list[1], list[2], list[3] = c-row-1, c-row, c-row+1, c-1
		list[4], list[5], list[6], list[7] = c+1, c+row-1, c+row, c+row+1
		return 8
	case c < plane || cell >= (l.Z-1)*int(plane):
		return w.fillAny(l, cell, n)
	case n.summed:
		list[0], list[1], list[2], list[3], list[4], list[5] = c-plane, c-row, c-1, c+1, c+row, c+plane
		return 6
	}
	// The second half mirrors the first.
	for i, offset := range [13]int32{
		plane + row + 1, plane + row, plane + row - 1, plane + 1, plane, plane - 1, plane - row + 1, plane - row, plane - row - 1,
		row + 1, row, row - 1, 1,
	} {
		list[i], list[25-i] = c-offset, c+offset
	}
	return 26
}

// fillAny is fill for any case.
func (w *gridWalk) fillAny(l *Lattice, cell int, n Neighbourhood) (count uint) {
	x, y, z := l.Coordinates(cell)
	depth := max(l.Z, 1)
	dz, lastZ := gridReach(z, depth, l.WrapZ, gridRadius(n.radius))
	if w.more {
		dz = int(w.dz)
	}
	for ; dz <= lastZ; dz++ {
		plane, radius := gridShift(z, dz, depth)*l.Y, n.after(n.radius, dz)
		dy, lastY := gridReach(y, l.Y, l.WrapY, radius)
		if w.more {
			dy = int(w.dy)
		}
		for ; dy <= lastY; dy++ {
			row := (plane + gridShift(y, dy, l.Y)) * l.X
			dx, lastX := gridReach(x, l.X, l.WrapX, n.after(radius, dy))
			if w.more {
				dx, w.more = int(w.dx), false
			}
			for ; dx <= lastX; dx++ {
				if count >= gridBatch {
					w.more, w.dx, w.dy, w.dz = true, int32(dx), int32(dy), int32(dz)
					return count
				}
				if other := row + gridShift(x, dx, l.X); other != cell {
					w.list[count] = int32(other)
					count++
				}
			}
		}
	}
	return count
}

// RandomNeighbour returns one of [Lattice.Neighbours], each as likely as another, or -1
// in a lattice of one cell. On average it takes constant time, whatever the radius.
func (l Lattice) RandomNeighbour(cell int, n Neighbourhood, r *scheduler.Rand) int {
	x, y, z := l.Coordinates(cell)
	radius, depth := gridRadius(n.radius), max(l.Z, 1)
	if l.Len() == 1 {
		return -1
	}
	draw := func(at, size int, wraps bool) int {
		if low, high := gridReach(at, size, wraps, radius); low < high {
			return low + r.IntN(high-low+1)
		}
		return 0
	}
	// Draw from the box around the cell until that hits a neighbour. A sixth or more do.
	for {
		dx, dy, dz := draw(x, l.X, l.WrapX), draw(y, l.Y, l.WrapY), draw(z, depth, l.WrapZ)
		if dx|dy|dz != 0 && n.after(n.after(n.after(radius, dx), dy), dz) >= 0 {
			return (gridShift(z, dz, depth)*l.Y+gridShift(y, dy, l.Y))*l.X + gridShift(x, dx, l.X)
		}
	}
}

// CellRand is [scheduler.System.Rand] with a cell in place of the entity. No entity has
// the same stream.
// It panics on a number that no lattice has a cell for, such as -1.
func CellRand(sys *scheduler.System, cell int) scheduler.Rand {
	if uint(cell) >= gridMaxCells {
		panic(gridNoCell{cell, gridMaxCells})
	}
	// No entity has generation 0, and the zero Entity is left its own stream.
	return sys.Rand(archetype.EntityOf(uint64(uint32(cell) + 1)))
}
