package tables

import (
	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/synthetic"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// search returns the job that sets the Found of each entity that sys visits.
func (s *store) search(scope *scheduler.System, sys *model.System) scheduler.Job {
	search := sys.Search
	pool := space.Where(s.filter(search.With, search.Without)...)
	radius, scale, rounds := search.Radius, search.Scale(), search.Rounds
	if search.Mutual && s.compiles(sys) {
		return space.Interact(scope, radius, synthetic.FeelPairs(scale, rounds), pool)
	}
	if search.Mutual {
		return space.Interact(scope, radius, space.LawOf(synthetic.PlainFeel(scale, rounds)), pool)
	}
	q := ecs.NewQuery(scope, s.filter(sys.Require&^model.SetOf(s.config.Found()), sys.Exclude)...)
	places, sums := ecs.Read[synthetic.Place](q), ecs.Write[synthetic.Found](q)
	index := space.NewIndex[synthetic.Seen](scope, search.Reach, pool)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		found := sums.Of(c)
		for i, at := range places.Of(c) {
			sum := 0.0
			for _, other := range index.Within(space.Point{X: at.X, Y: at.Y}, radius) {
				// This is synthetic.Feel, which is too long to be inlined.
				x := float64(at.Square(other.Place) * scale)
				if rounds > 0 {
					x = synthetic.Grind(x, rounds)
				}
				sum += synthetic.Exact(x)
			}
			found[i].Sum = sum
		}
	})
}
