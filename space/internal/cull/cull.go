// Package cull lists the points that are near a group of others.
//
// Of the candidates in the cells around a group of entities, about two in five are out of
// reach of its bounding box. Here each takes one lane to rule out, where a law would spend
// all its lanes on it. The test may pass too many points and never too few, so it changes
// no result, and a processor that it is not written for goes without. In a plane the test
// rules out too few to pay, so there [All] just lists them.
package cull

// Spare is how many elements a slice of coordinates, and a list of places, must have
// past the last that counts.
const Spare = 32

// Points holds coordinates by axis, rounded to float32.
type Points struct{ X, Y, Z []float32 }

// Works reports whether [Points.Near] can be used here, with that radius.
func Works(radius float64) bool { return hasAssembly && radius > 1e-15 && radius < 1e15 }

// Near fills places with those in the runs that may be within radius of a point from first up
// to end, and returns how many there are. That group has 1 to 16 points. runs holds the start
// and the end of each range.
func (p *Points) Near(places []int32, runs []int, first, end int, radius float64) int {
	// The assembly widens the box by more than the points were rounded, and this covers the rest.
	return near(p, &places[0], runs, first, end, float32(radius*radius*(1+0x1p-16)))
}

// All fills places with all those in the runs, and returns how many there are.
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
