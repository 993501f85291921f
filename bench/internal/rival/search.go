package rival

import (
	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/synthetic"
)

// A search is a model.Search, done with a hand-written grid.
//
// Each design reaches the entities by its own loop, through two systems that have a Visit
// and no terms: one copies out the places of the pool, and one asks the grid for each entity.
// The grid is the same for all designs, so only the way to the data differs.
type search struct {
	*model.Search
	side         float64
	place, found int
	*sortedPool
	// first says that no earlier system has the same pool, so that this one sorts it.
	first        bool
	collect, ask [1]model.System
}

type sortedPool struct {
	places []synthetic.Place
	sums   []*float64 // the Found of each of places, if the search is mutual
	grid   synthetic.Grid
}

// newSearches returns the search of each system, or nil for one that has none.
func newSearches(m *model.Model) []*search {
	if !m.HasSearch() {
		return nil
	}
	searches, pools := make([]*search, len(m.Systems)), map[model.Pool]*sortedPool{}
	for i, sys := range m.Systems {
		if sys.Search == nil {
			continue
		}
		s := &search{Search: sys.Search, side: m.Side, place: m.Place(), found: m.Found(), sortedPool: pools[sys.Search.Pool]}
		if s.first = s.sortedPool == nil; s.first {
			s.sortedPool = new(sortedPool)
			pools[s.Pool] = s.sortedPool
		}
		place, found := model.SetOf(s.place), model.SetOf(s.found)
		s.collect[0] = model.System{Require: s.With | place, Exclude: s.Without, Reads: place, Visit: s.collectTile}
		s.ask[0] = model.System{Require: sys.Require | place, Exclude: sys.Exclude, Reads: place, Writes: found, Visit: s.askTile}
		if s.Mutual {
			s.collect[0].Writes = found
		}
		searches[i] = s
	}
	return searches
}

// do carries out the search, with the function by which a design runs systems.
func (s *search) do(run func([]model.System)) {
	if s.first {
		s.places, s.sums = s.places[:0], s.sums[:0]
		run(s.collect[:])
		s.grid.Sort(s.places, s.side, s.Reach)
	}
	if s.Mutual {
		s.grid.Mutual(s.sums, s.Law)
	} else {
		run(s.ask[:])
	}
}

func (s *search) collectTile(tile []model.Scattered) {
	at, places := &tile[s.place], s.places
	for _, row := range at.Rows {
		places = append(places, placeAt(at, row))
	}
	s.places = places
	if s.Mutual {
		found, sums := &tile[s.found], s.sums
		for _, row := range found.Rows {
			sums = append(sums, &found.Data[int(row)*found.Stride])
		}
		s.sums = sums
	}
}

func (s *search) askTile(tile []model.Scattered) {
	at, found := &tile[s.place], &tile[s.found]
	for i, row := range at.Rows {
		found.Data[int(found.Rows[i])*found.Stride] = s.grid.Around(placeAt(at, row), s.Law)
	}
}

func placeAt(places *model.Scattered, row uint32) synthetic.Place {
	lanes := places.Data[int(row)*places.Stride:][:2]
	return synthetic.Place{X: lanes[0], Y: lanes[1]}
}
