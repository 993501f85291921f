// Package cull lists the points that are near a group of others.
//
// Of the candidates in the cells around a group of entities, over half are out of reach of
// every one of them. A law would spend all its arithmetic on each. Here only the distance is
// computed, and roughly, in 16 bits. The test may pass too many points and never too few, so
// it changes no result, and a processor that it is not written for goes without. In a plane
// the test rules out too few to pay, so there [All] just lists them.
package cull

import "math"

// Spare is how many elements a slice of coordinates, and a list of places, must have
// past the last that counts.
const Spare = 32

// Points holds coordinates by axis, each as Scale.Units gives it.
type Points struct {
	X, Y, Z []uint16
	Scale   Scale
	limit   int // the square of the radius in units, divided by 2¹⁶
}

// SetRadius chooses the scale at which the radius is from 4096 up to 8192 units.
func (p *Points) SetRadius(radius float64) {
	_, exponent := math.Frexp(radius)
	p.Scale = Scale(math.Ldexp(1, 13-exponent))
	// Whole units can make a distance up to one longer along each axis, so up to √3 in all.
	// Two more units cover that, and the rounding of the law's own test.
	units := radius*float64(p.Scale) + 2
	p.limit = int(units * units / (1 << 16))
}

// A Scale is the number of units in a length of 1. It is a power of two, so that a product
// with it is exact.
type Scale float64

// Units returns a coordinate in whole units, modulo 2¹⁶. Differences are taken modulo 2¹⁶ too,
// so points far apart may seem near, but two never seem over a unit further apart than they are.
// That holds past ±2⁶³ as well, since amd64 converts all those numbers to −2⁶³.
func (s Scale) Units(x float64) uint16 { return uint16(int64(x * float64(s))) }

// Works reports whether [Points.Near] can be used on this processor.
func Works() bool { return hasAssembly }

// Near fills places with those in the runs that may be within the radius of a point from first up
// to end, and returns how many there are. That group has 1 to 16 points. runs holds the start
// and the end of each range, and none is empty. places needs room for all of them, and [Spare].
func (p *Points) Near(places []int32, runs []int, first, end int) int {
	if hasWide {
		return nearWide(p, &places[0], runs, first, end, p.limit)
	}
	return near(p, &places[0], runs, first, end, p.limit)
}

// All fills places with all those in the runs, and returns how many there are. It needs the
// same room as [Points.Near].
func All(places []int32, runs []int) (count int) {
	if hasAssembly {
		return all(&places[0], runs)
	}
	for ; len(runs) > 0; runs = runs[2:] {
		list, first := places[count:][:runs[1]-runs[0]], runs[0]
		for i := range list {
			list[i] = int32(first + i)
		}
		count += len(list)
	}
	return count
}
