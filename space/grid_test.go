package space_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

func gridMust(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func gridRandomLattice(r *rand.Rand) space.Lattice {
	return space.Lattice{X: 1 + r.IntN(6), Y: 1 + r.IntN(6), Z: r.IntN(5), WrapX: r.IntN(2) == 0, WrapY: r.IntN(2) == 0, WrapZ: r.IntN(2) == 0}
}

// gridNeighbours finds a cell's neighbours by measuring the way to every other.
func gridNeighbours(l space.Lattice, cell, radius int, summed bool) (cells []int) {
	size, wraps := [3]int{l.X, l.Y, max(l.Z, 1)}, [3]bool{l.WrapX, l.WrapY, l.WrapZ}
	at := func(cell int) [3]int { return [3]int{cell % l.X, cell / l.X % l.Y, cell / l.X / l.Y} }
	offsets := map[int][]int{} // along Z, Y and X
	for other := range l.Len() {
		sum, most := 0, 0
		for axis := 2; axis >= 0; axis-- {
			d := at(other)[axis] - at(cell)[axis]
			if wraps[axis] { // the shorter way, and forward if they are equal
				if d = (d + size[axis]) % size[axis]; 2*d > size[axis] {
					d -= size[axis]
				}
			}
			offsets[other], sum, most = append(offsets[other], d), sum+max(d, -d), max(most, d, -d)
		}
		if other != cell && (sum <= radius || !summed && most <= radius) {
			cells = append(cells, other)
		}
	}
	slices.SortFunc(cells, func(a, b int) int { return slices.Compare(offsets[a], offsets[b]) })
	return cells
}

func TestNeighboursAreThoseWithinTheRadiusOnceEachInOrder(t *testing.T) {
	r, stream := rand.New(rand.NewPCG(1, 2)), new(scheduler.Rand)
	for round := range 4000 {
		l, radius, summed := gridRandomLattice(r), []int{1, 1, 2, 3, 7, math.MaxInt}[r.IntN(6)], r.IntN(2) == 0
		cell, around := r.IntN(l.Len()), space.Moore(radius)
		if summed {
			around = space.VonNeumann(radius)
		}
		want := gridNeighbours(l, cell, radius, summed)
		if got := slices.Collect(l.Neighbours(cell, around)); !slices.Equal(got, want) {
			t.Fatalf("%+v around cell %d of %+v: got %v, want %v", around, cell, l, got, want)
		}
		for first := range l.Neighbours(cell, around) {
			if first != want[0] {
				t.Fatalf("the first is %d, want %d", first, want[0])
			}
			break
		}
		if round%60 == 0 || len(want) == 0 {
			gridWantUniform(t, want, func() int { return l.RandomNeighbour(cell, around, stream) })
		}
	}
}

// gridWantUniform fails unless pick gives each of cells about equally often, and nothing
// else. If there are none it must give -1.
func gridWantUniform(t *testing.T, cells []int, pick func() int) {
	t.Helper()
	const each = 400 // with a standard deviation of 20 at most
	if len(cells) == 0 {
		cells = []int{-1}
	}
	counts := map[int]int{}
	for range each * len(cells) {
		counts[pick()]++
	}
	if len(counts) != len(cells) || slices.ContainsFunc(cells, func(cell int) bool { return counts[cell] < each-100 || counts[cell] > each+100 }) {
		t.Fatalf("picked %v, want about %d each of %v", counts, each, cells)
	}
}

func TestCellsAndCoordinatesAreInverses(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		l := gridRandomLattice(r)
		for cell := range l.Len() {
			x, y, z := l.Coordinates(cell)
			turns := []int{-1000, -1, 1, 77}[r.IntN(4)]
			for _, c := range []struct {
				got   int
				there bool
			}{
				{l.Cell(x, y, z), true},
				{l.Cell(x+turns*l.X, y, z), l.WrapX},
				{l.Cell(x, y+turns*l.Y, z), l.WrapY},
				{l.Cell(x, y, z+turns*max(l.Z, 1)), l.WrapZ},
			} {
				if x != cell%l.X || c.there && c.got != cell || !c.there && c.got != -1 {
					t.Fatalf("cell %d of %+v is at %d, %d, %d, and %d turns on is %+v", cell, l, x, y, z, turns, c)
				}
			}
		}
	}
}

func TestTheLastCellOfTheLongestRingTouchesTheFirst(t *testing.T) {
	l := space.Lattice{X: math.MaxInt32, Y: 1, WrapX: true}
	if got := slices.Collect(l.Neighbours(l.X-1, space.Moore(2))); !slices.Equal(got, []int{l.X - 3, l.X - 2, 0, 1}) {
		t.Errorf("got %v", got)
	}
}

type gridAlive bool

func gridLife(now *space.Grid[gridAlive], next []gridAlive, from, to int) {
	for cell := from; cell < to; cell++ {
		living := 0
		for other := range now.Neighbours(cell, space.Moore(1)) {
			if now.Cells[other] {
				living++
			}
		}
		next[cell] = living == 3 || living == 2 && now.Cells[cell]
	}
}

func TestAGliderGoesRoundATorusOnAllWorkers(t *testing.T) {
	for _, options := range [][]scheduler.Option{{scheduler.Workers(1)}, {scheduler.Workers(5)}, {scheduler.Checked()}} {
		w := gridEagerWorld(0)
		g := space.NewGrid[gridAlive](w, space.Lattice{X: 12, Y: 12, WrapX: true, WrapY: true})
		glider := func(shift int) []gridAlive {
			cells := make([]gridAlive, g.Len())
			for _, at := range [][2]int{{1, 0}, {2, 1}, {0, 2}, {1, 2}, {2, 2}} {
				cells[g.Cell(at[0]+shift, at[1]+shift, 0)] = true
			}
			return cells
		}
		g.Cells = glider(0)
		s := scheduler.New(w, options...)
		defer s.Close()
		s.Add("life", func(sys *scheduler.System) scheduler.Job {
			ecs.ReadResource[space.Grid[gridAlive]](sys) // does no harm
			return space.PerCell(sys, gridLife)
		})
		for shift := 1; shift <= 12; shift++ {
			if gridMust(t, s.Run(t.Context(), 4)); !slices.Equal(g.Cells, glider(shift)) {
				t.Fatalf("after %d steps: %v", 4*shift, g.Cells)
			}
		}
		if plan, _ := s.Plan(); !strings.Contains(plan, "on all workers") || strings.Contains(plan, "on one worker") {
			t.Errorf("the job is confined:\n%s", plan)
		}
	}
}

// gridStepper returns a world with a grid of ten numbers, and a scheduler that runs rule on it.
func gridStepper(t *testing.T, rule func(*space.Grid[int], []int, int, int), options ...scheduler.Option) (*ecs.World, *scheduler.Scheduler) {
	w := gridEagerWorld(0)
	space.NewGrid[int](w, space.Lattice{X: 5, Y: 2})
	s := scheduler.New(w, options...)
	t.Cleanup(s.Close)
	s.Add("rule", func(sys *scheduler.System) scheduler.Job { return space.PerCell(sys, rule) })
	return w, s
}

func gridCountUp(_ *space.Grid[int], next []int, from, to int) {
	for cell := from; cell < to; cell++ {
		next[cell]++
	}
}

func TestPerCellThatFailsLeavesTheGridAsItWas(t *testing.T) {
	fails := false
	w, s := gridStepper(t, func(now *space.Grid[int], next []int, from, to int) {
		if gridCountUp(now, next, from, to); fails && to == 10 {
			panic("it fails")
		}
	})
	gridMust(t, s.Step())
	if fails = true; s.Step() == nil {
		t.Fatal("the step did not fail")
	}
	fails = false
	gridMust(t, s.Step())
	if got := ecs.ReadResource[space.Grid[int]](w).Cells; !slices.Equal(got, slices.Repeat([]int{2}, 10)) {
		t.Errorf("got %v", got)
	}
}

func TestPerCellFollowsAGridThatIsReplaced(t *testing.T) {
	w, s := gridStepper(t, func(now *space.Grid[int], next []int, from, to int) {
		for cell := from; cell < to; cell++ {
			next[cell] = now.Cells[(cell+now.Len()-1)%now.Len()] + 1
		}
	})
	gridMust(t, s.Step())
	g := space.NewGrid[int](w, space.Lattice{X: 2, Y: 2})
	first := g.Cells
	for range 2 { // the second time, the slice is the one that the job has kept
		g.Cells = first
		if gridMust(t, s.Step()); !slices.Equal(g.Cells, []int{1, 1, 1, 1}) {
			t.Errorf("got %v", g.Cells)
		}
	}
}

func TestCheckedFindsARuleThatWritesThePresentCells(t *testing.T) {
	_, s := gridStepper(t, func(now *space.Grid[int], _ []int, from, to int) { gridCountUp(now, now.Cells, from, to) }, scheduler.Checked())
	if err := s.Step(); !errors.Is(err, scheduler.ErrAccess) {
		t.Errorf("got %v", err)
	}
}

func TestCellsHaveRandomStreamsOfTheirOwn(t *testing.T) {
	w, seen := ecs.NewWorld(), map[uint64]bool{}
	entities := []ecs.Entity{{}, w.Spawn(), w.Spawn()}
	s := scheduler.New(w)
	defer s.Close()
	s.Add("draw", func(sys *scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error {
			for cell, e := range entities {
				ofCell, ofEntity := space.CellRand(sys, cell), sys.Rand(e)
				seen[ofCell.Uint64()], seen[ofEntity.Uint64()] = true, true
			}
			return nil
		})
	})
	if gridMust(t, s.Run(t.Context(), 2)); len(seen) != 12 {
		t.Errorf("%d different numbers, want 12", len(seen))
	}
}

func TestGridMisuseIsLoud(t *testing.T) {
	l := space.Lattice{X: 5, Y: 2}
	w, s := gridStepper(t, gridCountUp)
	g, hash := ecs.WriteResource[space.Grid[int]](w), w.Hash()
	for want, misuse := range map[string]func(){
		"NewGrid[int]: the lattice is 0 × 2 × 0": func() { space.NewGrid[int](w, space.Lattice{Y: 2}) },
		"Z at least 0":                  func() { space.NewGrid[int](w, space.Lattice{X: 1, Y: 1, Z: -1}) },
		"the limit is 2147483647 cells": func() { space.NewGrid[int](w, space.Lattice{X: math.MaxInt, Y: math.MaxInt, Z: 4}) },
		"no cell 10 in a lattice of 10": func() { l.Coordinates(10) },
		"-1 stands for none":            func() { _ = slices.Collect(l.Neighbours(-1, space.Moore(1))) },
		"test for it before using":      func() { space.CellRand(nil, -1) },
		"radius of at least 1":          func() { space.VonNeumann(0) },
		"make it with Moore":            func() { l.RandomNeighbour(0, space.Neighbourhood{}, new(scheduler.Rand)) },
		"needs a system and a function": func() { space.PerCell(nil, gridCountUp) },
	} {
		wantPanic(t, want, misuse)
	}
	if w.Hash() != hash {
		t.Error("the world has changed")
	}
	for want, broken := range map[string]space.Grid[int]{"call NewGrid": {}, "has 3 values for a lattice of 5 × 2": {Lattice: l, Cells: make([]int, 3)}} {
		if *g = broken; !strings.Contains(fmt.Sprint(s.Step()), want) {
			t.Errorf("got %v, want an error that says %q", s.Step(), want)
		}
	}
}

// BenchmarkDiffusion gives the time for a cell, of a step over a million.
func BenchmarkDiffusion(b *testing.B) {
	type grid = space.Grid[float32]
	const side = 1000
	byRows := func(now *grid, next []float32, from, to int) {
		for ; from < to; from += side - from%side {
			y, first := from/side, from%side
			row, out := now.Cells[y*side:][:side], next[y*side:min(to, (y+1)*side)]
			up, down := now.Cells[now.Cell(0, y-1, 0):][:side], now.Cells[now.Cell(0, y+1, 0):][:side]
			for x := first; x < len(out); x++ {
				left, right := x-1, x+1
				if x == 0 {
					left = side - 1
				} else if x == side-1 {
					right = 0
				}
				out[x] = (up[x] + row[left] + row[right] + down[x]) / 4
			}
		}
	}
	byNeighbours := func(now *grid, next []float32, from, to int) {
		for cell := from; cell < to; cell++ {
			sum := float32(0)
			for other := range now.Neighbours(cell, space.VonNeumann(1)) {
				sum += now.Cells[other]
			}
			next[cell] = sum / 4
		}
	}
	for name, rule := range map[string]func(*grid, []float32, int, int){"rows": byRows, "neighbours": byNeighbours} {
		for workers := 1; workers <= 2; workers++ {
			b.Run(fmt.Sprint(name, "/workers=", workers), func(b *testing.B) {
				w := ecs.NewWorld()
				space.NewGrid[float32](w, space.Lattice{X: side, Y: side, WrapX: true, WrapY: true})
				s := scheduler.New(w, scheduler.Workers(workers))
				defer s.Close()
				s.Add("diffuse", func(sys *scheduler.System) scheduler.Job { return space.PerCell(sys, rule) })
				for b.Loop() {
					gridMust(b, s.Step())
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/side/side, "ns/cell")
			})
		}
	}
}
