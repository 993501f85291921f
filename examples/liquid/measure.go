package main

import (
	"math"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// Reading is the resource that holds the latest measurement. Its energies are for one atom.
type Reading struct{ Temperature, Kinetic, Potential float64 }

// square is not for kernels, so it converts each product before adding it. Go would
// otherwise fuse the two, on some processors and not on others.
func square(x, y, z Real) float64 { return float64(Real(x*x) + Real(y*y) + Real(z*z)) }

func (v Velocity) energy() float64 { return float64(square(v.X, v.Y, v.Z) / 2) }

// temperature leaves out the three ways in which the atoms could move as one, since they do not.
func temperature(kinetic float64, atoms int) float64 { return 2 * kinetic / float64(3*atoms-3) }

// read sums the energies. Reduce gives a float sum the same bits at any worker count.
func read(latest *Reading) func(*scheduler.System) scheduler.Job {
	return func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		vel, potential := ecs.Read[Velocity](q), ecs.Read[Potential](q)
		type sums struct{ kinetic, potential float64 }
		return scheduler.Reduce(q, sums{},
			func(c ecs.Chunk) (sum sums) {
				potentials := potential.Of(c)
				for i, v := range vel.Of(c) {
					sum.kinetic += v.energy()
					sum.potential += float64(potentials[i])
				}
				return sum
			},
			func(a, b sums) sums { return sums{a.kinetic + b.kinetic, a.potential + b.potential} },
			func(sum sums) {
				n := q.Count()
				*latest = Reading{temperature(sum.kinetic, n), sum.kinetic / float64(n), sum.potential / float64(n)}
			},
		)
	}
}

const (
	farthest = 4.0 // the longest distance that is counted
	bins     = 160
	binWidth = farthest / bins
)

// Distances is the resource that counts, over all atoms, the others at each distance.
type Distances struct{ Counts [bins]int64 }

// structure counts the distances. That is no sum into a component, so it asks an Index.
func structure(result *Distances, box space.Option) func(*scheduler.System) scheduler.Job {
	return func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		pos, index := ecs.Read[Position](q), space.NewIndex[Seen](sys, farthest, box)
		return scheduler.Reduce(q, Distances{},
			func(c ecs.Chunk) (d Distances) {
				for i, p := range pos.Of(c) {
					for e, other := range index.Within(space.Point{X: float64(p.X), Y: float64(p.Y), Z: float64(p.Z)}, farthest) {
						if e != c.Entities()[i] {
							distance := math.Sqrt(square(other.X-p.X, other.Y-p.Y, other.Z-p.Z))
							d.Counts[min(int(distance/binWidth), bins-1)]++
						}
					}
				}
				return d
			},
			func(a, b Distances) Distances {
				for bin, count := range b.Counts {
					a.Counts[bin] += count
				}
				return a
			},
			func(d Distances) { *result = d },
		)
	}
}

// radial returns the radial distribution function g(r) in the middle of a bin: the atoms
// found in that shell, over those that an even gas of the same density would have there.
func (d *Distances) radial(bin, atoms int) (r, g float64) {
	inner, outer := float64(bin)*binWidth, float64(bin+1)*binWidth
	shell := 4 * math.Pi / 3 * (outer*outer*outer - inner*inner*inner)
	return (inner + outer) / 2, float64(d.Counts[bin]) / (float64(atoms) * density * shell)
}
