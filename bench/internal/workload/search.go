package workload

import (
	"math"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// The entities of a simulation with searches lie evenly in a square, one to each unit of area.
// So a radius that finds some number of neighbours finds that many at any size of world.

// shift is how far every place moves in a step. A search may not count on places that stand still,
// but they must stay in their square for as long as a run lasts.
const shift = 0x1p-30

// LayOutSearches completes a simulation whose systems have searches. found holds, for each
// system, how many neighbours an entity should find. It gives the kinds that take part their
// Place and Found, works out each radius, and adds the system that moves the places.
func (s *Simulation) LayOutSearches(found []float64) {
	m := &s.Model
	place, sum := model.SetOf(m.Place()), model.SetOf(m.Found())
	reach := map[model.Set]float64{} // of the searches among each set of components
	for i, sys := range m.Systems {
		search := sys.Search
		if search == nil {
			continue
		}
		if search.Mutual {
			search.With, search.Without = sys.Require, sys.Exclude
		}
		for k := range s.Kinds {
			kind := &s.Kinds[k]
			if s.Chance(k, sys.Require&^sum, sys.Exclude) > 0 {
				kind.Set |= place | sum
			}
			if s.Chance(k, search.With, search.Without) > 0 {
				kind.Set |= place
			}
		}
		search.Share = s.share(search.With, search.Without)
		// A pool of under one entity in the largest world is as good as empty.
		search.Radius = math.Sqrt(found[i] / (math.Pi * max(search.Share, 1.0/MaxEntities)))
		search.Reach = search.Radius
		if !search.Mutual {
			reach[search.With] = max(reach[search.With], search.Radius)
		}
	}
	for _, sys := range m.Systems {
		if sys.Search != nil && !sys.Search.Mutual {
			sys.Search.Reach = reach[sys.Search.With]
		}
	}
	m.AddSystem(model.ShiftName, 0, place, 0, shift)
}

// place puts the entity in a slot somewhere in the square, if it has a Place.
func (r *run) place(slot int) {
	value, _ := r.store.Get(slot, r.Place())
	lanes := model.Lanes(value)
	for i := range lanes {
		lanes[i] = float64(r.rng.Uint64()>>11) * 0x1p-53 * r.Side
	}
}

// placeNewborn places the entities that the latest events spawned, which would else pile up in one spot.
func (s *stepper) placeNewborn() {
	if !s.HasSearch() {
		return
	}
	for _, e := range s.churner.events {
		if e.Op == model.Spawn {
			s.place(int(e.First))
		}
	}
}

// pools returns about the most bytes that the sorted pools of the searches take.
func (p *plan) pools() (bytes int64) {
	// Colonnade keeps a second copy of each, to time the systems one by one.
	const fixed, perEntity = 2 * 64 << 10, 2 * 128
	seen := map[model.Pool]bool{}
	for _, sys := range p.Systems {
		if s := sys.Search; s != nil && !seen[s.Pool] {
			seen[s.Pool] = true
			bytes += fixed + int64(perEntity*s.Share*float64(p.slots()))
		}
	}
	return bytes
}
