package synthetic

import (
	"math/rand/v2"
	"testing"
)

func TestGridFindsWhatTryingEveryPairFinds(t *testing.T) {
	const side = 15
	r := rand.New(rand.NewPCG(1, 2))
	var g Grid
	for _, n := range []int{200, 0, 1, 30} {
		places, sums := make([]Place, n), make([]*float64, n)
		for i := range places {
			places[i], sums[i] = Place{(side+2)*r.Float64() - 1, (side+2)*r.Float64() - 1}, new(float64) // some are outside
		}
		for _, law := range []Law{{0.2, 0}, {1.5, 3}, {100, 1}} {
			g.Sort(places, side, law.Radius)
			g.Mutual(sums, law)
			for i, self := range places {
				var others, itself Found
				for k, other := range places {
					if k == i {
						Feel(&itself, &Seen{self}, &Seen{other}, law.Scale(), law.Rounds)
					} else if self.Square(other) <= law.Radius*law.Radius {
						Feel(&others, &Seen{self}, &Seen{other}, law.Scale(), law.Rounds)
					}
				}
				if around := g.Around(self, law); *sums[i] != others.Sum || around != others.Sum+itself.Sum {
					t.Fatalf("%d places, %+v: got %v and %v, want %v, and %v more", n, law, *sums[i], around, others.Sum, itself.Sum)
				}
			}
		}
	}
}

// Or a strategy could leave out some of the work, and still reach the checksum.
func TestEveryRoundShowsInTheResult(t *testing.T) {
	for _, rounds := range []int32{1, 2, 100, 1249} {
		a, b := 1.5, 1.5
		Work(&a, 1e-6, rounds)
		Work(&b, 1e-6, rounds+1)
		if a == b || Exact(Grind(0.5, rounds)) == Exact(Grind(0.5, rounds+1)) {
			t.Errorf("round %d changes nothing", rounds+1)
		}
	}
}
