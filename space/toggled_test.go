package space_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

type (
	flickerSpot struct {
		ecs.Toggled
		X, Y float64
	}
	flickerCharge struct {
		ecs.Toggled
		N int
	}
	flickerSum struct {
		ecs.Toggled
		N int
	}
	flickerHidden struct{ ecs.Toggled }
	flickerBody   struct {
		At     flickerSpot
		Charge flickerCharge
	}
)

func TestNeighboursAreFoundAmongToggledComponents(t *testing.T) {
	const radius = 0.08
	w, entities := ecs.NewWorld(), make([]ecs.Entity, 700)
	for i := range entities {
		entities[i] = w.Spawn()
	}
	spots, charges := ecs.ComponentOf[flickerSpot](w), ecs.ComponentOf[flickerCharge](w)
	sums, hidden := ecs.ComponentOf[flickerSum](w), ecs.ComponentOf[flickerHidden](w)
	s, visible := scheduler.New(w), space.Where(ecs.Without[flickerHidden]())
	defer s.Close()
	s.Add("sum", func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, radius, space.LawOf(func(sum *flickerSum, _, other *flickerBody) { sum.N += other.Charge.N }), visible)
	})
	indexed := 0
	s.Add("count", func(sys *scheduler.System) scheduler.Job {
		index := space.NewIndex[flickerBody](sys, 1, visible)
		return scheduler.Serial(func() error {
			indexed = 0
			for range index.Within(space.Point{X: 0.5, Y: 0.5}, 1) {
				indexed++
			}
			return nil
		})
	})
	random := rand.New(rand.NewPCG(5, 6))
	for _, gaps := range []float64{0, 0.01, 0.3} {
		for i, e := range entities {
			spots.Set(e, flickerSpot{X: random.Float64(), Y: random.Float64()})
			charges.Set(e, flickerCharge{N: i})
			sums.Set(e, flickerSum{N: -1})
			hidden.Remove(e)
			if random.Float64() < gaps {
				[]func(){func() { spots.Remove(e) }, func() { charges.Remove(e) }, func() { sums.Remove(e) }, func() { hidden.Set(e, flickerHidden{}) }}[i%4]()
			}
		}
		if err := s.Step(); err != nil {
			t.Fatal(err)
		}
		bodies := slices.DeleteFunc(slices.Clone(entities), func(e ecs.Entity) bool { return !spots.Has(e) || !charges.Has(e) || hidden.Has(e) })
		for _, e := range entities {
			want := -1
			if slices.Contains(bodies, e) {
				want = 0
				for _, other := range bodies {
					if dx, dy := spots.Get(other).X-spots.Get(e).X, spots.Get(other).Y-spots.Get(e).Y; other != e && dx*dx+dy*dy <= radius*radius {
						want += charges.Get(other).N
					}
				}
			}
			if sums.Has(e) && sums.Get(e).N != want {
				t.Fatalf("with gaps of %v, %s: want a sum of %d", gaps, w.Describe(e), want)
			}
		}
		if indexed != len(bodies) {
			t.Errorf("with gaps of %v, the index has %d of %d", gaps, indexed, len(bodies))
		}
	}
}

func TestAnIndexSeesOneEntityToggledForAnotherWithTheSameValues(t *testing.T) {
	w := ecs.NewWorld()
	entities, hidden := []ecs.Entity{w.Spawn(), w.Spawn()}, ecs.ComponentOf[flickerHidden](w)
	for _, e := range entities {
		ecs.ComponentOf[flickerSpot](w).Set(e, flickerSpot{})
		ecs.ComponentOf[flickerCharge](w).Set(e, flickerCharge{})
	}
	s := scheduler.New(w)
	defer s.Close()
	var found ecs.Entity
	s.Add("find", func(sys *scheduler.System) scheduler.Job {
		index := space.NewIndex[flickerBody](sys, 1, space.Where(ecs.Without[flickerHidden]()))
		return scheduler.Serial(func() error {
			found, _ = index.Nearest(space.Point{}, 1)
			return nil
		})
	})
	for i := range 4 {
		hidden.Set(entities[1-i%2], flickerHidden{})
		hidden.Remove(entities[i%2])
		if err := s.Step(); err != nil || found != entities[i%2] {
			t.Fatalf("step %d found %v, want %v: %v", i, found, entities[i%2], err)
		}
	}
}
