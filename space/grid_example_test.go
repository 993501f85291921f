package space_test

import (
	"context"
	"fmt"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// Heat spreads from one cell of a plate whose edges let none out.
func ExamplePerCell() {
	type Heat float64
	w := ecs.NewWorld()
	plate := space.NewGrid[Heat](w, space.Lattice{X: 7, Y: 5})
	plate.Cells[plate.Cell(3, 2, 0)] = 512

	s := scheduler.New(w)
	defer s.Close()
	s.Add("diffuse", func(sys *scheduler.System) scheduler.Job {
		return space.PerCell(sys, func(now *space.Grid[Heat], next []Heat, from, to int) {
			for cell := from; cell < to; cell++ {
				for other := range now.Neighbours(cell, space.VonNeumann(1)) {
					next[cell] += (now.Cells[other] - now.Cells[cell]) / 8
				}
			}
		})
	})
	if err := s.Run(context.Background(), 3); err != nil {
		panic(err)
	}
	for y := range plate.Y {
		fmt.Printf("%3.0f\n", plate.Cells[plate.Cell(0, y, 0):][:plate.X])
	}
	// Output:
	// [  0   0   3  13   3   0   0]
	// [  0   3  24  57  24   3   0]
	// [  1  12  57 112  57  12   1]
	// [  0   3  24  57  24   3   0]
	// [  0   0   3  13   3   0   0]
}

// Schelling's model: households that want only four in ten of their neighbours
// to be of their own group end up with far more.
func ExampleOccupancy() {
	type Household struct{ Group int }
	w := ecs.NewWorld(ecs.Seed(1))
	town := space.NewOccupancy[Household](w, space.Lattice{X: 48, Y: 12, WrapX: true, WrapY: true}, 1)
	households := ecs.ComponentOf[Household](w)
	for i := range town.Len() * 8 / 10 {
		households.Set(w.Spawn(), Household{Group: i % 2})
	}

	s := scheduler.New(w)
	defer s.Close()
	s.Add("move", func(sys *scheduler.System) scheduler.Job {
		town := ecs.WriteResource[space.Occupancy[Household]](sys)
		all, lookup := ecs.Read[Household](ecs.NewQuery(sys)), ecs.ReadLookup[Household](sys)
		content := func(cell, group int) bool {
			alike, neighbours := 0, 0
			for other := range town.Neighbours(cell, space.Moore(1)) {
				if h := lookup.Get(town.First(other)); h != nil {
					if neighbours++; h.Group == group {
						alike++
					}
				}
			}
			return 10*alike >= 4*neighbours
		}
		return scheduler.Serial(func() error {
			for e, h := range ecs.Each(all) {
				if cell := town.CellOf(e); cell < 0 || !content(cell, h.Group) {
					r := sys.Rand(e)
					town.Set(e, town.RandomEmpty(&r))
				}
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 40); err != nil {
		panic(err)
	}
	for cell := range town.Len() {
		if h := households.Get(town.First(cell)); h != nil {
			fmt.Printf("%c", "#o"[h.Group])
		} else {
			fmt.Print(".")
		}
		if x, _, _ := town.Coordinates(cell); x == town.X-1 {
			fmt.Println()
		}
	}
	// Output:
	// .######oooooo.o.o.o##..oooo.ooo..oo###.#.ooo.###
	// #.######.oo.ooo.ooo###oo.ooooooooo.######.o#####
	// ########ooo....ooo.#.##oooooooo.o###########.###
	// #########o..ooooo.######ooo..oo.#####.###.#####.
	// #...#...#..oooooo.#####...oo.ooo####.oo#########
	// #.######...o.#oooo.o.###oooo.ooo####o.oo#..#.###
	// ######.#oooo###ooooo.###oo.oooooo##o.oo...######
	// #######o.oo.###.oo.#.###oooooo.oooooooo.####.###
	// .#####.ooo.o.#.ooo####oo.o.##ooo.oo.oo.oo#.#####
	// .#######o.o..oooooo##ooooo####.oooo#..oooo######
	// .##ooo##.oo..ooo.oooooooooo##oooo.###o.oooo#.###
	// ##.oooooo.oooo.oooo.oo...oooooooo.#.#.oo..oo#.##
}
