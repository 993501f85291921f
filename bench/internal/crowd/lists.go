package crowd

import "github.com/colonnade-ecs/colonnade/bench/internal/cellsort"

// Lists is the liquid as a molecular dynamics program would run it. Each atom keeps a list of
// those within the cut-off plus a skin, which holds until some atom has moved half the skin.
//
// That is faster than a [Liquid], which searches in every step. But its sums come in the order
// of an earlier step's cells, so their last bits differ, and it cannot share a checksum.
// The box must be over twice the cut-off plus the skin. The zero value is ready to use.
type Lists struct {
	grid   Liquid
	built  []Site  // where each atom was when the lists were made
	owners []int32 // the row of each entry of the grid, also of an image
	shifts []Site  // from the atom to the entry
	signs  []int8
	// Entry i's list is pairs[firsts[i]:firsts[i+1]].
	pairs, firsts []int32
}

const skin = 0.3

// Step moves the atoms once. They may then be a little outside the box.
func (l *Lists) Step(ss []Site, ms []Momentum, fs []Force, side float64) {
	stale := len(l.built) != len(ss)
	l.built = cellsort.Resized(l.built, len(ss))
	for i := range ss {
		s, m, was := &ss[i], &ms[i], &l.built[i]
		plainKick(m, &fs[i])
		*s, fs[i] = Site{s.X + m.X*dt, s.Y + m.Y*dt, s.Z + m.Z*dt}, Force{}
		stale = stale || square(s.X-was.X, s.Y-was.Y, s.Z-was.Z) > skin*skin/4
	}
	if stale {
		l.build(ss, side)
	}
	sites, forces := l.grid.sites, l.grid.forces
	for i, row := range l.owners {
		s, by := &ss[row], &l.shifts[i]
		sites[i], forces[i] = Site{s.X + by.X, s.Y + by.Y, s.Z + by.Z}, Force{}
	}
	for i, row := range l.owners {
		repel(sites, forces, i, siftList(l.grid.hits, sites, sites[i], l.pairs[l.firsts[i]:l.firsts[i+1]]))
		f, total := &forces[i], &fs[row]
		*total = Force{total.X + f.X, total.Y + f.Y, total.Z + f.Z}
	}
	KickLoop(ms, fs)
}

func (l *Lists) build(ss []Site, side float64) {
	// The grid finds pairs within the cut-off, so it is given a space shrunk by the skin.
	const shrink = Cutoff / (Cutoff + skin)
	g := &l.grid
	for i, s := range ss {
		s = Site{wrap(s.X, side), wrap(s.Y, side), wrap(s.Z, side)}
		ss[i], l.built[i] = s, Site{s.X * shrink, s.Y * shrink, s.Z * shrink}
	}
	g.sort(l.built, side*shrink)

	n := len(g.sites)
	l.owners, l.shifts, l.signs = cellsort.Resized(l.owners, n), cellsort.Resized(l.shifts, n), cellsort.Resized(l.signs, n)
	g.Count(len(g.Starts) - 2) // to take the same places again
	row := int32(0)
	for k, e := range g.entries {
		row = max(row, e.row) // images follow their atom
		sign := func(image, atom float64) int { return oneIf(image > atom) - oneIf(image < atom) }
		x, y, z := sign(e.X, l.built[row].X), sign(e.Y, l.built[row].Y), sign(e.Z, l.built[row].Z)
		i := g.Take(g.Cells[k])
		l.owners[i], l.shifts[i], l.signs[i] = row, Site{float64(x) * side, float64(y) * side, float64(z) * side}, int8(x+3*y+9*z)
	}
	copy(l.built, ss)

	// A pair across a face is found twice, with opposite shifts. The one with the positive sign is kept.
	l.pairs, l.firsts = l.pairs[:0], append(l.firsts[:0], 0)
	for i, own := range l.signs {
		if own >= 0 {
			found, kept := g.laterNeighbours(i), 0
			for _, j := range found {
				found[kept] = j
				kept += oneIf(l.signs[j] == 0 || own == 0 && l.signs[j] > 0)
			}
			l.pairs = append(l.pairs, found[:kept]...)
		}
		l.firsts = append(l.firsts, int32(len(l.pairs)))
	}
}

// siftList is [siftSites] for a list.
//
//go:noinline
func siftList(hits []int32, sites []Site, s Site, list []int32) []int32 {
	found := 0
	for _, j := range list {
		other := &sites[j]
		hits[found] = j
		found += oneIf(square(s.X-other.X, s.Y-other.Y, s.Z-other.Z) <= Cutoff*Cutoff)
	}
	return hits[:found]
}
