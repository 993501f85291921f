package main

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A plainBird has its position and heading as complex numbers.
type plainBird struct{ at, heading complex128 }

func plainBirds(w *ecs.World) map[ecs.Entity]plainBird {
	birds := map[ecs.Entity]plainBird{}
	for e, f := range ecs.Each(ecs.Read[Flight](ecs.NewQuery(w))) {
		at := ecs.ComponentOf[Vector](w).Get(e)
		birds[e] = plainBird{complex(at.X, at.Y), complex(f.Heading.X, f.Heading.Y)}
	}
	return birds
}

func shorterWay(from, to complex128, side float64) complex128 {
	fold := func(d float64) float64 { return d - side*math.Round(d/side) }
	return complex(fold(real(to-from)), fold(imag(to-from)))
}

// fly is the rule as it is declared, with three sums and no index.
func fly(birds map[ecs.Entity]plainBird, e ecs.Entity, p Params) {
	var cohere, separate, match complex128
	bird, n := birds[e], 0.0
	for other, b := range birds {
		if way := shorterWay(bird.at, b.at, p.Side); other != e && cmplx.Abs(way) <= p.Vision {
			if cohere, match, n = cohere+way, match+b.heading, n+1; cmplx.Abs(way) < p.Separation {
				separate -= way
			}
		}
	}
	mean := func(sum complex128, factor float64) complex128 { return sum * complex(factor/max(n, 1), 0) }
	heading := (bird.heading + mean(cohere, p.Cohere) + mean(separate, p.Separate) + mean(match, p.Match)) / 2
	heading /= complex(cmplx.Abs(heading), 0)
	birds[e] = plainBird{bird.at + heading*complex(p.Speed, 0), heading}
}

func TestBirdsFlyAsIfEachLookedAtAllTheOthersInTurn(t *testing.T) {
	p := Params{Side: 20, Birds: 60, Habits: habits(5)}
	w, s := check.Start(t, p.build, 1)
	// A system of the same name, in a twin of the world, draws the same order.
	twin, _ := check.Start(t, p.build, 1)
	want, turns := plainBirds(twin), scheduler.New(twin)
	defer turns.Close()
	turns.Add("fly", func(sys *scheduler.System) scheduler.Job {
		birds := ecs.Read[Flight](ecs.NewQuery(sys))
		return scheduler.Serial(func() error {
			for e := range scheduler.Shuffled(birds, new(sys.Rand(ecs.Entity{}))) {
				fly(want, e, p)
			}
			return nil
		})
	})
	check.OK(t, s.Run(t.Context(), 10))
	check.OK(t, turns.Run(t.Context(), 10))
	for e, got := range plainBirds(w) {
		inside := min(real(got.at), imag(got.at)) >= 0 && max(real(got.at), imag(got.at)) < p.Side
		if off := cmplx.Abs(shorterWay(got.at, want[e].at, p.Side)) + cmplx.Abs(got.heading-want[e].heading); !inside || !(off < 1e-9) {
			t.Fatalf("%v is %v, want %v", e, got, want[e])
		}
	}
}

func TestNeighboursComeToFlyTheSameWay(t *testing.T) {
	w, s := check.Start(t, small.build, 1)
	before := agreement(w)
	check.OK(t, s.Run(t.Context(), model.Steps))
	if after := agreement(w); math.Abs(before) > 0.2 || after < 0.5 {
		t.Errorf("the agreement went from %.2f to %.2f", before, after)
	}
}

func TestOneChecksum(t *testing.T) { check.OneHash(t, small.build, 10, 0x7e6bd9724d671d99) }

func TestCommandLine(t *testing.T) {
	check.Prints(t, model, "-large -steps 1", "step 0: 400 birds", "step 1: ")
}

func TestModelIsShort(t *testing.T) { check.Lines(t, "flocking", 136) }
