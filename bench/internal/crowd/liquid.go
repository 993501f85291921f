package crowd

import (
	"math"

	"github.com/colonnade-ecs/colonnade/bench/internal/cellsort"
)

// A Liquid is the grid of the hand-written liquid. The zero value is ready to use.
//
// An atom near a face of the box has an image beyond the opposite face, so that no pair needs
// a test for wrapping. The images fill one more layer of cells around the box.
type Liquid struct {
	cellsort.Sort
	entries []entry // atoms and images, in order of row

	sites  []Site // the same in order of cell
	rows   []int32
	forces []Force
	hits   []int32

	inside int // the number of cells along Y or Z that the box reaches into
	width  int // and of all cells along X
}

type entry struct {
	Site
	row int32 // or isImage
}

const (
	isImage = -1

	cellSide        = Cutoff * slack
	perUnit, perX   = 1 / cellSide, fine / cellSide
	border, borderX = 2, 2 * fine // cells before the box: one layer for images, and an empty one
)

// Step moves the atoms once, in a periodic cube.
func (g *Liquid) Step(ss []Site, ms []Momentum, fs []Force, side float64) {
	DriftLoop(ss, ms, fs, side)
	g.sort(ss, side)
	clear(g.forces)
	for i, row := range g.rows {
		repel(g.sites, g.forces, i, g.laterNeighbours(i))
		if row != isImage {
			fs[row] = g.forces[i]
		}
	}
	KickLoop(ms, fs)
}

func floor(x float64) int { return int(math.Floor(x)) }

// line returns the number of the cell in which the box begins, in a row of cells.
func (g *Liquid) line(y, z int) int {
	return ((z+border)*(g.inside+2*border)+y+border)*g.width + borderX
}

func (g *Liquid) sort(ss []Site, side float64) {
	// shifted returns a coordinate and, if it is near a face, that of its image.
	shifted := func(x float64) ([2]float64, int) {
		if x < cellSide {
			return [2]float64{x, x + side}, 2
		}
		return [2]float64{x, x - side}, 1 + oneIf(x >= side-cellSide)
	}
	g.inside, g.width = floor(side*perUnit)+1, floor(side*perX)+1+2*borderX
	g.entries, g.Cells = g.entries[:0], g.Cells[:0]
	for row, s := range ss {
		xs, nx := shifted(s.X)
		ys, ny := shifted(s.Y)
		zs, nz := shifted(s.Z)
		for _, z := range zs[:nz] {
			for _, y := range ys[:ny] {
				for _, x := range xs[:nx] {
					g.entries = append(g.entries, entry{Site{x, y, z}, int32(row)})
					g.Cells = append(g.Cells, int32(g.line(floor(y*perUnit), floor(z*perUnit))+floor(x*perX)))
					row = isImage
				}
			}
		}
	}
	n := len(g.entries)
	g.sites, g.rows, g.forces, g.hits = cellsort.Resized(g.sites, n), cellsort.Resized(g.rows, n), cellsort.Resized(g.forces, n), cellsort.Resized(g.hits, n)
	g.Count(g.line(0, g.inside+border))
	for k, e := range g.entries {
		i := g.Take(g.Cells[k])
		g.sites[i], g.rows[i] = e.Site, e.row
	}
}

// laterNeighbours returns the entries after the ith that are within the cut-off of it.
// Those of an image need only include the atoms.
func (g *Liquid) laterNeighbours(i int) []int32 {
	s, image, found := g.sites[i], g.rows[i] == isImage, 0
	y, z := floor(s.Y*perUnit), floor(s.Z*perUnit)
	below, above, beyond := s.Y-float64(y)*cellSide, float64(y+1)*cellSide-s.Y, float64(z+1)*cellSide-s.Z
	// The entry's own row of cells, and the four later ones that touch it.
	steps := [5][2]int{{0, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}
	gaps := [5]float64{0, above * above, below*below + beyond*beyond, beyond * beyond, above*above + beyond*beyond}
	for k := range steps {
		y, z, room := y+steps[k][0], z+steps[k][1], cellSide*cellSide-gaps[k]
		if room < 0 || image && (uint(y) >= uint(g.inside) || uint(z) >= uint(g.inside)) {
			continue
		}
		// This is how far along X the sphere reaches, in that row.
		reach, line := math.Sqrt(room), g.line(y, z)-borderX
		first, last := int((s.X-reach)*perX+borderX), int((s.X+reach)*perX+borderX)
		if image {
			first, last = max(first, borderX), min(last, g.width-borderX-1)
		}
		found = siftSites(g.hits, found, g.sites, s, max(i+1, int(g.Starts[line+first])), int(g.Starts[line+last+1]))
	}
	return g.hits[:found]
}

// siftSites adds to the hits found so far those of a run that are within the cut-off of s.
// Inlined, it would have to share its registers.
//
//go:noinline
func siftSites(hits []int32, found int, sites []Site, s Site, from, to int) int {
	sites = sites[:to]
	for j := max(from, 0); j < len(sites); j++ {
		other := &sites[j]
		hits[found] = int32(j)
		found += oneIf(square(s.X-other.X, s.Y-other.Y, s.Z-other.Z) <= Cutoff*Cutoff)
	}
	return found
}

// repel is [Push] in both directions, between entry i and each of the others.
func repel(sites []Site, forces []Force, i int, others []int32) {
	forces = forces[:len(sites)]
	s, f := sites[i], forces[i]
	for _, j := range others {
		other, back := &sites[j], &forces[j]
		dx, dy, dz := s.X-other.X, s.Y-other.Y, s.Z-other.Z
		k := strength(square(dx, dy, dz))
		x, y, z := float64(dx*k), float64(dy*k), float64(dz*k)
		f = Force{f.X + x, f.Y + y, f.Z + z}
		back.X, back.Y, back.Z = back.X-x, back.Y-y, back.Z-z
	}
	forces[i] = f
}
