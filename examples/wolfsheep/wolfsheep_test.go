package main

import (
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// lane returns a meadow of two cells with the given grass, so that every animal that is put
// in cell 0 walks to cell 1.
func lane(t *testing.T, grass Grass) (*ecs.World, *scheduler.Scheduler) {
	w, s := check.Start(t, Params{Side: 1, Regrowth: 7, Sheep: sheep(0, 0), Wolves: wolves(0, 0)}.build, 1)
	two := space.Lattice{X: 2, Y: 1}
	space.NewGrid[Grass](w, two).Cells[1] = grass
	space.NewOccupancy[Sheep](w, two, space.AnyNumber)
	space.NewOccupancy[Wolf](w, two, space.AnyNumber)
	return w, s
}

func put[K any](w *ecs.World, animals ...Animal) {
	for _, a := range animals {
		e := ecs.ComponentOf[Animal](w).Bundle().Spawn(a)
		ecs.ComponentOf[K](w).Set(e, *new(K))
		ecs.WriteResource[space.Occupancy[K]](w).Set(e, 0)
	}
}

// wantEnergies fails unless the species has just these animals, all in cell 1.
func wantEnergies[K any](t *testing.T, w *ecs.World, want ...float64) {
	t.Helper()
	var got []float64
	for e := range ecs.ReadResource[space.Occupancy[K]](w).In(1) {
		got = append(got, ecs.ComponentOf[Animal](w).Get(e).Energy)
	}
	if slices.Sort(got); !slices.Equal(got, want) || count[K](w) != len(want) {
		t.Errorf("%T: got the energies %v among %d animals, want %v", *new(K), got, count[K](w), want)
	}
}

func TestOnlyTheFirstSheepFindsGrass(t *testing.T) {
	w, s := lane(t, 0)
	put[Sheep](w, Animal{3, 5, 0}, Animal{3, 5, 0})
	check.OK(t, s.Step())
	wantEnergies[Sheep](t, w, 2, 7)
	if grass := ecs.ReadResource[space.Grid[Grass]](w).Cells; !slices.Equal(grass, []Grass{0, 6}) {
		t.Errorf("the grass is %v steps from grown", grass)
	}
}

func TestASheepFeedsOnlyOneWolf(t *testing.T) {
	w, s := lane(t, 3)
	put[Sheep](w, Animal{3, 5, 0})
	put[Wolf](w, Animal{3, 13, 0}, Animal{3, 13, 0})
	check.OK(t, s.Step())
	wantEnergies[Sheep](t, w)
	wantEnergies[Wolf](t, w, 2, 15)
}

func TestSheepStarveBelowOneAndWolvesBelowZero(t *testing.T) {
	w, s := lane(t, 3)
	put[Sheep](w, Animal{2, 5, 0}, Animal{1.9, 5, 1})
	check.OK(t, s.Step())
	wantEnergies[Sheep](t, w, 1)

	w, s = lane(t, 3)
	put[Wolf](w, Animal{1, 13, 0}, Animal{0.9, 13, 1})
	check.OK(t, s.Step())
	wantEnergies[Wolf](t, w, 0)
}

func TestABirthSharesTheEnergy(t *testing.T) {
	w, s := lane(t, 3)
	put[Wolf](w, Animal{10, 13, 1})
	check.OK(t, s.Step())
	wantEnergies[Wolf](t, w, 4.5, 4.5)
}

func TestWolvesKeepTheFlockDown(t *testing.T) {
	flock := func(pack int) (sheepSteps int) {
		w, s := check.Start(t, Params{Side: 40, Regrowth: 10, Sheep: sheep(160, 0.4), Wolves: wolves(pack, 0.2)}.build, 1)
		for range 40 {
			check.OK(t, s.Step())
			sheepSteps += count[Sheep](w)
		}
		return sheepSteps
	}
	if hunted, safe := flock(80), flock(0); hunted == 0 || 4*hunted > 3*safe {
		t.Errorf("sheep lived for %d steps in all among wolves, and for %d without", hunted, safe)
	}
}

func TestOneChecksum(t *testing.T) { check.OneHash(t, small.build, 30, 0x6aaed2efa103fc1b) }

func TestCommandLine(t *testing.T) {
	check.Prints(t, model, "-large -steps 1", "step 0: 1000 sheep and 500 wolves", "step 1: ")
}

func TestModelIsShort(t *testing.T) { check.Lines(t, "wolfsheep", 149) }
