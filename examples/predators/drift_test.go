package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A marked sheep hands its marker down, and no system looks at it.
type marked struct{ Marker bool }

// grazeByRow is the rule to avoid: the sheep in the earlier row eats.
func grazeByRow(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys, ecs.With[marked]())
	rows := ecs.Zip(ecs.Read[Position](q), ecs.Write[Energy](q))
	grass, meadow := ecs.WriteLookup[Grass](sys), ecs.ReadResource[Meadow](sys)
	return scheduler.Serial(func() error {
		for p, energy := range rows {
			if patch := grass.Get(meadow.Patches[meadow.cell(*p)]); patch.Regrowth == 0 {
				patch.Regrowth, *energy = regrowth, *energy+sheep.meal
			}
		}
		return nil
	})
}

// markedShare marks the first half of the sheep, and returns the percentage that is marked 100 steps later.
func markedShare(t *testing.T, seed uint64, grazing func(*scheduler.System) scheduler.Job) float64 {
	w := ecs.NewWorld(ecs.Seed(seed))
	s := scheduler.New(w)
	defer s.Close()
	s.Add("grow", grow)
	s.Add("sheep wander", wander[marked](sheep))
	s.Add("wolves wander", wander[Wolf](wolves))
	s.Add("graze", grazing)
	s.Add("hunt", hunt[marked])
	s.Add("sheep breed", breedOrStarve[marked](sheep))
	s.Add("wolves breed", breedOrStarve[Wolf](wolves))
	populate(w, 200) // its plain sheep take no part
	release[marked](w, species{crowding: 0.3, fertile: sheep.fertile}, ecs.ReadResource[Meadow](w), rand.New(rand.NewPCG(seed, 1)))

	q := ecs.NewQuery(w)
	markers, row, count := ecs.Write[marked](q), 0, 0
	for _, m := range ecs.Each(markers) {
		m.Marker, row = row < q.Count()/2, row+1
	}
	check.OK(t, s.Run(t.Context(), 100))
	for _, m := range ecs.Each(markers) {
		if m.Marker {
			count++
		}
	}
	return 100 * float64(count) / float64(q.Count())
}

func TestANeutralMarkerDoesNotSpread(t *testing.T) {
	if testing.Short() {
		t.Skip("runs sixteen meadows")
	}
	const seeds, chance = 8, 3 // percent: about three standard errors of the mean
	var fair, byRow float64
	for seed := range uint64(seeds) {
		fair += markedShare(t, seed, graze[marked]) / seeds
		byRow += markedShare(t, seed, grazeByRow) / seeds
	}
	if math.Abs(fair-50) > chance || byRow-50 <= chance {
		t.Errorf("from 50%%, the marker went to %.1f%% with a draw, and to %.1f%% where the earlier row eats", fair, byRow)
	}
}
