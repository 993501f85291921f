package ecs_test

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func ExampleSortedBy() {
	type (
		Name   string
		Layer  int8
		Feet   float32
		Figure struct {
			Name
			Layer
			Feet
		}
	)
	w := ecs.NewWorld()
	for _, f := range []Figure{{"knight", 1, 40}, {"tree", 1, 12}, {"grass", 0, 90}, {"squire", 1, 40}} {
		ecs.BundleOf[Figure](w).Spawn(f)
	}

	type depth struct {
		Layer  Layer
		Feet   Feet
		Entity ecs.Entity // so that ties do not flicker when rows move
	}
	q := ecs.NewQuery(w)
	names, layers, feet := ecs.Read[Name](q), ecs.Read[Layer](q), ecs.Read[Feet](q)
	backToFront := func(c ecs.Chunk, row int) depth {
		return depth{layers.Of(c)[row], feet.Of(c)[row], c.Entities()[row]}
	}
	for _, name := range ecs.SortedBy(names, backToFront) {
		fmt.Println(*name)
	}
	// Output:
	// grass
	// tree
	// knight
	// squire
}

func ExampleAbsent() {
	type (
		Flying  struct{ Height float64 }
		Walking struct{ Pace float64 }
	)
	w := ecs.NewWorld()
	bird := ecs.ComponentOf[Flying](w).Bundle().Spawn(Flying{30})

	type Landing struct {
		Walking
		_ ecs.Absent[Flying]
	}
	ecs.BundleOf[Landing](w).Set(bird, Landing{Walking: Walking{0.5}})

	fmt.Println(ecs.ComponentOf[Flying](w).Has(bird), ecs.ComponentOf[Walking](w).Has(bird))
	// Output: false true
}
