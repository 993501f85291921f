package space_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

type gridWater float32

func (gridWater) StableName() string { return "inn.Water" }

// The files in testdata hold this world. They never change.
func storedInn() *ecs.World {
	w := ecs.NewWorld()
	lattice := space.Lattice{X: 3, Y: 2, WrapX: true}
	space.NewGrid[gridWater](w, lattice).Cells[4] = 2.5
	rooms := space.NewOccupancy[gridGuest](w, lattice, 2)
	first, second, third := w.Spawn(), w.Spawn(), w.Spawn()
	rooms.Set(third, 1)
	rooms.Set(first, 0)
	rooms.Set(second, 5)
	rooms.Set(first, 1)
	return w
}

func TestStoredGridsAndOccupanciesOpenWhole(t *testing.T) {
	describe := func(w *ecs.World) string {
		rooms, r := ecs.ReadResource[space.Occupancy[gridGuest]](w), scheduler.NewRand(1)
		return fmt.Sprint(*ecs.ReadResource[space.Grid[gridWater]](w), slices.Collect(rooms.In(1)), rooms.First(5), rooms.RandomEmpty(&r), w.Hash())
	}
	want := describe(storedInn())
	for _, name := range []string{"inn.checkpoint", "inn.json"} {
		stored, err := os.ReadFile("testdata/" + name)
		gridMust(t, err)
		w := ecs.NewWorld()
		ecs.ReadResource[space.Grid[gridWater]](w)
		ecs.ReadResource[space.Occupancy[gridGuest]](w)
		if name == "inn.json" {
			gridMust(t, w.ImportJSON(bytes.NewReader(stored)))
		} else {
			gridMust(t, w.Load(bytes.NewReader(stored)))
		}
		gridMust(t, w.Check())
		if got := describe(w); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
