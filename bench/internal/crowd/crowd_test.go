package crowd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestBirdsKeepNineNeighbours(t *testing.T) {
	const birds = 20_000
	ps, hs, side, r := make([]Place, birds), make([]Heading, birds), SkySide(birds), rand.NewPCG(1, 2)
	for i := range ps {
		ps[i], hs[i] = NewBird(r, side)
	}
	var g Flock
	for step := range FlockSteps {
		g.Step(ps, hs, side)
		mean := 0.0
		for _, v := range g.views {
			mean += float64(v.Count) / birds
		}
		if !(math.Abs(mean-9) < 0.3) {
			t.Errorf("step %d: a bird has %.2f neighbours", step, mean)
		}
	}
}

func TestGridAndListsMeltTheCrystalAlike(t *testing.T) {
	grid, lists := melt(t, new(Liquid).Step), melt(t, new(Lists).Step)
	for i, m := range grid {
		if !(square(m.X-lists[i].X, m.Y-lists[i].Y, m.Z-lists[i].Z) < 1e-18) {
			t.Fatalf("atom %d has momentum %v with the grid, and %v with lists", i, m, lists[i])
		}
	}
}

// melt checks the known temperatures before and after 100 steps, and returns the last momenta.
func melt(t *testing.T, step func([]Site, []Momentum, []Force, float64)) []Momentum {
	t.Helper()
	const atoms = 2048
	ss, ms, fs := make([]Site, atoms), make([]Momentum, atoms), make([]Force, atoms)
	crystal, r := NewCrystal(atoms), rand.NewPCG(1, 2)
	for i := range ss {
		ss[i], ms[i] = crystal.Atom(i, r)
	}
	check := func(want float64) {
		t.Helper()
		got := 0.0
		for _, m := range ms {
			got += square(m.X, m.Y, m.Z) / (3 * atoms)
		}
		if !(math.Abs(got-want) < 0.05) {
			t.Errorf("the temperature is %.3f, want %v", got, want)
		}
	}
	check(temperature)
	for range 100 {
		step(ss, ms, fs, crystal.Side())
	}
	check(0.76)
	return ms
}
