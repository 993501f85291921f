package workload

import (
	"fmt"
	"math"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/synthetic"
)

// maxOperations bounds the arithmetic and the searches of one step. The limits of a scenario's keys
// multiply, and that many take a core some tens of seconds, in a run that has hundreds of steps.
const maxOperations = 100e9

// checkWork refuses a size at which a step has over maxOperations.
func (s *Simulation) checkWork(entities int) error {
	var total, most float64
	var heaviest string
	for i := range s.Model.Systems {
		sys := &s.Model.Systems[i]
		work := s.operations(sys, float64(entities))
		if total += work; work > most {
			most, heaviest = work, sys.Name
		}
	}
	if total <= maxOperations {
		return nil
	}
	return fmt.Errorf("a step of %s would take about %.0f billion operations, most of all in system %q; the limit is %.0f billion: use fewer entities or neighbours, or less arithmetic",
		s.Name, total/1e9, heaviest, maxOperations/1e9)
}

// operations returns about the arithmetic of a system in one step. Finding a neighbour counts as one round.
func (s *Simulation) operations(sys *model.System, entities float64) float64 {
	rounds := 0.0 // for each entity visited
	for _, t := range sys.Terms {
		rounds += float64(t.Rounds)
	}
	if search := sys.Search; search != nil {
		// The whole square's area is the number of entities.
		found := search.Share * min(math.Pi*search.Radius*search.Radius, entities)
		rounds += found * float64(1+search.Rounds)
	}
	return entities * s.share(sys.Require, sys.Exclude) * rounds * synthetic.RoundSize
}

// share returns the share of all entities that have all of with and none of without.
func (s *Simulation) share(with, without model.Set) float64 {
	var matching, total float64
	for k, kind := range s.Kinds {
		matching, total = matching+float64(s.Chance(k, with, without)*kind.Share), total+kind.Share
	}
	return matching / total
}
