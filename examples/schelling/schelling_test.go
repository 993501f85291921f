package main

import (
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/space"
)

// alike returns the share of next-door neighbours that are of the same group.
func alike(w *ecs.World) float64 {
	town, households := ecs.ReadResource[space.Occupancy[Household]](w), ecs.ComponentOf[Household](w)
	same, pairs := 0.0, 0.0
	for e, h := range ecs.Each(ecs.Read[Household](ecs.NewQuery(w))) {
		for cell := range town.Neighbours(town.CellOf(e), space.Moore(1)) {
			if other := households.Get(town.First(cell)); other != nil {
				if pairs++; other.Group == h.Group {
					same++
				}
			}
		}
	}
	return same / pairs
}

func TestAMixedTownSegregates(t *testing.T) {
	w, s := check.Start(t, small.build, 1)
	before := alike(w)
	check.OK(t, s.Run(t.Context(), model.Steps))
	if after := alike(w); before < 0.45 || before > 0.55 || after < 0.8 {
		t.Errorf("%.2f of neighbours were alike, and %.2f are now", before, after)
	}
}

// A household in the corner has three of its group within two cells, and a fourth just beyond.
func TestAHouseholdStaysOnlyAmongEnoughOfItsGroup(t *testing.T) {
	for wanted, stays := range map[int]bool{3: true, 4: false} {
		w, s := check.Start(t, Params{Side: 9, Radius: 2, Wanted: wanted}.build, 1)
		town, households := ecs.WriteResource[space.Occupancy[Household]](w), ecs.ComponentOf[Household](w)
		settle := func(x, y, group int) ecs.Entity {
			e := households.Bundle().Spawn(Household{Group: group})
			town.Set(e, town.Cell(x, y, 0))
			return e
		}
		corner := settle(0, 0, 1)
		for _, other := range [][3]int{{1, 0, 1}, {0, 2, 1}, {2, 2, 1}, {3, 0, 1}, {8, 0, 1}, {1, 1, 2}} {
			ecs.ComponentOf[ecs.Disabled](w).Set(settle(other[0], other[1], other[2]), ecs.Disabled{}) // so that it takes no turn
		}
		check.OK(t, s.Step())
		if happy, cell := households.Get(corner).Happy, town.CellOf(corner); happy != stays || (cell == 0) != stays {
			t.Errorf("wanting %d, it is in cell %d, and happy is %t", wanted, cell, happy)
		}
	}
}

func TestOneChecksum(t *testing.T) { check.OneHash(t, small.build, 6, 0x84eebd12b945b15c) }

func TestCommandLine(t *testing.T) {
	check.Prints(t, model, "-large -steps 1", "step 0: 0 of 8000 households are happy", "step 1: ")
}

func TestModelIsShort(t *testing.T) { check.Lines(t, "schelling", 75) }
