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

func TestBothWidthsListTheSamePlacesAndKeepToTheirRoom(t *testing.T) {
	if !hasWide {
		t.Skip("this build or processor has only one")
	}
	const count, untouched = 3000, -1
	r := rand.New(rand.NewPCG(3, 4))
	for trial := range 160 {
		// A small cloud fills the queue several times, and a large one wraps around.
		extent, corner := []int{3000, 9000, 20_000, 40_000, 1 << 16}[trial%5], r.IntN(1<<16)
		points := Points{X: make([]uint16, count+Spare), Y: make([]uint16, count+Spare), Z: make([]uint16, count+Spare)}
		points.SetRadius(1.5)
		for _, units := range [][]uint16{points.X, points.Y, points.Z} {
			for i := range units {
				units[i] = uint16(corner + r.IntN(extent))
			}
		}
		first, runs := r.IntN(count-16), []int{2000 + r.IntN(900), count, 7, 8 + r.IntN(70), 100, 1124}
		room := runs[1] - runs[0] + runs[3] - runs[2] + runs[5] - runs[4] + Spare
		list := func(near func(*Points, *int32, []int, int, int, int) int) []int32 {
			places := slices.Repeat([]int32{untouched}, room+1)
			n := near(&points, &places[0], runs, first, first+1+trial%16, points.limit)
			if places[room] != untouched {
				t.Fatalf("trial %d: a place past the room was written", trial)
			}
			return places[:n]
		}
		if got, want := list(nearWide), list(near); !slices.Equal(got, want) {
			t.Fatalf("trial %d: got %v\nwant %v", trial, got, want)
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
