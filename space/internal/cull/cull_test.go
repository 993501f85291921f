package cull

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNearKeepsEveryNeighbourAndLittleElse(t *testing.T) {
	if !Works(1) {
		t.Skip("this build has no assembly for it")
	}
	const count = 300
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 400 {
		origin := []float64{0, -7, 1e3, 1e7, 1e12, -1e39}[trial%6]
		var exact [count][3]float64
		var axes [3][]float32
		for axis := range axes {
			axes[axis] = make([]float32, count+Spare)
			for i := range exact {
				exact[i][axis] = origin + float64(r.IntN(50))/10
				axes[axis][i] = float32(exact[i][axis])
			}
		}
		first, runs := r.IntN(200), []int{3, 4 + r.IntN(90), 100, 108, 291 - r.IntN(100), count}
		group := exact[first : first+1+r.IntN(1+trial%16)]
		places := make([]int32, count+Spare)
		places = places[:(&Points{axes[0], axes[1], axes[2]}).Near(places, runs, first, first+len(group), 1.5)]

		var want, allowed []int32
		for run := range slices.Chunk(runs, 2) {
			for i := run[0]; i < run[1]; i++ {
				nearest, toBox := math.Inf(1), 0.0
				for _, p := range group {
					nearest = min(nearest, math.Hypot(math.Hypot(p[0]-exact[i][0], p[1]-exact[i][1]), p[2]-exact[i][2]))
				}
				for axis, x := range exact[i] {
					low, high := math.Inf(1), math.Inf(-1)
					for _, p := range group {
						low, high = min(low, p[axis]), max(high, p[axis])
					}
					toBox = math.Hypot(toBox, max(low-x, x-high, 0))
				}
				if nearest <= 1.5+1e-9 {
					want = append(want, int32(i))
				}
				if toBox <= 1.51 || math.Abs(origin) > 1e3 {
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
