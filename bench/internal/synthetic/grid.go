package synthetic

import (
	"math"

	"github.com/colonnade-ecs/colonnade/bench/internal/cellsort"
)

// A Law says who is a neighbour, and how much arithmetic each one costs.
type Law struct {
	Radius float64
	Rounds int32
}

// Scale returns the argument of that name for Feel.
func (l Law) Scale() float64 { return 1 / (l.Radius * l.Radius) }

// A Grid is the search for neighbours as one writes it by hand. It is sorted anew in each
// step, so that a row of cells is a run of places. A search first lists the candidates that are
// in reach, with no branch on the distance, since the processor could not foresee one.
// Its loops spell out Feel, which is too long to be inlined.
//
// The zero value is ready to use.
type Grid struct {
	cells          cellsort.Sort
	scaleX, scaleY float64 // cells in a unit of length
	width, height  int

	sorted  []Place
	sources []int32 // where each of sorted came from
	sums    []float64
	// The neighbours of one entity: their indexes in sorted, and a number for each.
	hits   []int32
	values []float64
}

// slack keeps rounding from hiding a neighbour's cell.
const slack = 1025.0 / 1024

// Sort fills the grid with places that lie in or near a square, for searches of up to the given radius.
func (g *Grid) Sort(places []Place, side, radius float64) {
	// Narrow cells let a search cut a row close to the radius, but empty ones are wasted work.
	n := len(places)
	spacing := side / math.Sqrt(float64(n+1))
	height := max(radius*slack*slack, spacing)
	g.scaleX, g.scaleY = 1/max(height/4, spacing*spacing/height/2), 1/height
	g.width, g.height = int(side*g.scaleX)+1, int(side*g.scaleY)+1

	g.cells.Cells, g.sorted, g.sources = cellsort.Resized(g.cells.Cells, n), cellsort.Resized(g.sorted, n), cellsort.Resized(g.sources, n)
	g.hits, g.values = cellsort.Resized(g.hits, n), cellsort.Resized(g.values, n)
	for i, p := range places {
		g.cells.Cells[i] = int32(g.row(p.Y)*g.width + g.column(p.X))
	}
	g.cells.Count(g.width * g.height)
	for source, c := range g.cells.Cells {
		i := g.cells.Take(c)
		g.sorted[i], g.sources[i] = places[source], int32(source)
	}
}

// A place outside the square counts in the nearest cell.
func (g *Grid) column(x float64) int { return min(max(int(x*g.scaleX), 0), g.width-1) }
func (g *Grid) row(y float64) int    { return min(max(int(y*g.scaleY), 0), g.height-1) }

// Around returns the sum of Feel over the grid's places that are within the radius of at.
func (g *Grid) Around(at Place, law Law) (sum float64) {
	reach, found := law.Radius*slack, 0
	left, right := g.column(at.X-reach), g.column(at.X+reach)+1
	for row, last := g.row(at.Y-reach), g.row(at.Y+reach); row <= last; row++ {
		starts := g.cells.Starts[row*g.width:]
		found = g.sift(found, at, law.Radius*law.Radius, starts[left], starts[right])
	}
	scale := law.Scale()
	for _, square := range g.values[:found] {
		x := float64(square * scale)
		if law.Rounds > 0 {
			x = Grind(x, law.Rounds)
		}
		sum += Exact(x)
	}
	return sum
}

// Mutual sets *sums[i] to the sum of Feel over the neighbours of the ith place that Sort was
// given. It visits each pair once, from the one that is sorted first, and adds to both.
func (g *Grid) Mutual(sums []*float64, law Law) {
	g.sums = cellsort.Resized(g.sums, len(g.sorted))
	clear(g.sums)
	reach, limit, scale := law.Radius*slack, law.Radius*law.Radius, law.Scale()
	starts, totals := g.cells.Starts, g.sums
	for i, at := range g.sorted {
		row, left, right := g.row(at.Y), g.column(at.X-reach), g.column(at.X+reach)+1
		found := g.sift(0, at, limit, int32(i+1), starts[row*g.width+right])
		if row++; row < g.height {
			found = g.sift(found, at, limit, starts[row*g.width+left], starts[row*g.width+right])
		}
		sum, values := totals[i], g.values[:found]
		for k, other := range g.hits[:found] {
			x := float64(values[k] * scale)
			if law.Rounds > 0 {
				x = Grind(x, law.Rounds)
			}
			x = Exact(x)
			sum += x
			totals[other] += x
		}
		*sums[g.sources[i]] = sum
	}
}

// sift adds to the hits found so far those of a run whose squared distance is within the limit.
func (g *Grid) sift(found int, at Place, limit float64, from, to int32) int {
	hits, values := g.hits, g.values[:len(g.hits)]
	for i, p := range g.sorted[from:to] {
		square := at.Square(p)
		hits[found], values[found] = from+int32(i), square
		hit := 0
		if square <= limit {
			hit = 1
		}
		found += hit
	}
	return found
}
