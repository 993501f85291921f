package cull

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNearKeepsEveryNeighbourAndLittleElse(t *testing.T) {
	if !Works() {
		t.Skip("this build has no assembly for it")
	}
	const count = 300
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 336 {
		// Points lie on a lattice, so that many pairs are on the radius. At 2⁵¹ the units pass 2⁶³.
		radius := []float64{1, 1.5, 1.9}[trial%3]
		origin := []float64{0, -2.5, 1e3, -1e12, 0x1p51 - 2, -0x1p51 - 2, 1e300}[trial%7]
		var exact [count][3]float64
		points := Points{X: make([]uint16, count+Spare), Y: make([]uint16, count+Spare), Z: make([]uint16, count+Spare)}
		points.SetRadius(radius)
		for axis, units := range [][]uint16{points.X, points.Y, points.Z} {
			for i := range exact {
				exact[i][axis] = origin + float64(r.IntN(50))/10
				units[i] = points.Scale.Units(exact[i][axis])
			}
		}
		first, runs := r.IntN(200), []int{3, 4 + r.IntN(90), 100, 116, 291 - r.IntN(100), count}
		group := exact[first : first+1+trial%16]
		places := make([]int32, count+Spare)
		places = places[:points.Near(places, runs, first, first+len(group))]

		var want, allowed []int32
		for run := range slices.Chunk(runs, 2) {
			for i := run[0]; i < run[1]; i++ {
				nearest := math.Inf(1)
				for _, p := range group {
					nearest = min(nearest, math.Hypot(math.Hypot(p[0]-exact[i][0], p[1]-exact[i][1]), p[2]-exact[i][2]))
				}
				if nearest <= radius*(1+1e-6) {
					want = append(want, int32(i))
				}
				if nearest <= radius*1.01 || math.Abs(origin) > 1e12 {
					allowed = append(allowed, int32(i))
				}
			}
		}
		within := func(some, all []int32) bool {
			return !slices.ContainsFunc(some, func(i int32) bool { return !slices.Contains(all, i) })
		}
		if !slices.IsSorted(places) || !within(want, places) || !within(places, allowed) {
			t.Fatalf("trial %d: got %v\nwant all of %v\nand no more than %v", trial, places, want, allowed)
		}
	}
}

func TestAllListsEveryPlaceOfEachRun(t *testing.T) {
	for length := 1; length <= 70; length++ {
		runs := []int{900, 900 + length, 5, 6, 100, 171 - length}
		var want []int32
		for run := range slices.Chunk(runs, 2) {
			for i := run[0]; i < run[1]; i++ {
				want = append(want, int32(i))
			}
		}
		const untouched = -1
		places := slices.Repeat([]int32{untouched}, len(want)+Spare+1)
		if got := places[:All(places[:len(places)-1], runs)]; !slices.Equal(got, want) || places[len(places)-1] != untouched {
			t.Fatalf("runs %v: got %v", runs, places)
		}
	}
}
