package rival

import (
	"github.com/colonnade-ecs/colonnade/bench/internal/crowd"
	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// Slices keeps bare slices for each kind of entity. It has no safe handles and
// cannot remove an entity, so it is a floor, not a design to choose.
var Slices = model.Strategy{
	Name:        "slices",
	Description: "bare slices with no handles and no removal, one plain loop for each system: the floor",
	AppendOnly:  true,
	Neighbours:  true,
	New: func(cfg model.Config) model.Store {
		s := &sliceStore{bySet: map[model.Set]int{}, grid: gridFor(cfg.Model)}
		s.base = newBase(cfg, s.runSystems)
		return s
	},
	Memory: func(m *model.Model, l model.Load) float64 {
		return spare*l.Bytes + l.Tables*float64(64+48*len(m.Components))
	},
}

func gridFor(m *model.Model) func([]column) {
	switch m.Rule() {
	case model.Flock:
		g := new(crowd.Flock)
		return func(c []column) { g.Step(as[crowd.Place](c[0].data), as[crowd.Heading](c[1].data), float32(m.Side)) }
	case model.Liquid:
		g := new(crowd.Liquid)
		return func(c []column) {
			g.Step(as[crowd.Site](c[0].data), as[crowd.Momentum](c[1].data), as[crowd.Force](c[2].data), m.Side)
		}
	}
	return nil
}

// A group is the entities of one kind.
type group struct {
	has     model.Set
	rows    int
	columns []column
}

// A handle here is a row, with the number of its group where the generation would be.
type sliceStore struct {
	base
	groups []*group
	bySet  map[model.Set]int
	live   int
	// grid is the hand-written step of a rule with neighbours, and otherwise nil.
	grid func(columns []column)
	// inOrder is 0, 1, 2 and so on: the rows of a tile, counted from its first.
	inOrder []uint32
}

func (s *sliceStore) Len() int { return s.live }

func (s *sliceStore) Apply(events []model.Event) {
	for i := range events {
		switch e := &events[i]; {
		case e.Op == model.Spawn:
			s.spawn(s.Of(e), e.Set)
		case e.Op == model.Despawn && e.Whole:
			for _, g := range s.groups {
				g.rows = 0
				for c := range g.columns {
					g.columns[c].data = g.columns[c].data[:0]
				}
			}
			s.live = 0
		default:
			panic("rival: bare slices can only append and clear: check Strategy.AppendOnly first")
		}
	}
}

func (s *sliceStore) spawn(handles []handle, set model.Set) {
	number, ok := s.bySet[set]
	if !ok {
		number = len(s.groups)
		s.bySet[set] = number
		s.groups = append(s.groups, &group{has: set, columns: make([]column, len(s.Components))})
	}
	g := s.groups[number]
	for i := range handles {
		handles[i] = newHandle(uint32(g.rows+i), uint32(number))
	}
	g.rows += len(handles)
	s.live += len(handles)
	for c := range set.All() {
		// Rows lie side by side, as in a slice of the component's type, even if they end within a lane.
		col, size := &g.columns[c], s.Components[c].Size()
		col.initial = s.Components[c].Initial
		col.data = extend(col.data, (g.rows*size+model.LaneBytes-1)/model.LaneBytes)
		fresh := model.Raw(col.data)[(g.rows-len(handles))*size : g.rows*size]
		for n := copy(fresh, model.Raw(col.initial)[:size]); n < len(fresh); {
			n += copy(fresh[n:], fresh[:min(n, tileRows*size)])
		}
	}
}

func (s *sliceStore) Get(slot, c int) ([]byte, bool) {
	h := s.Handles.Slots[slot]
	g := s.groups[h.generation()]
	if !g.has.Has(c) || int(h.index()) >= g.rows {
		return nil, false
	}
	size := s.Components[c].Size()
	return model.Raw(g.columns[c].data)[int(h.index())*size:][:size], true
}

func (s *sliceStore) Sum(c int) (sum float64) {
	if len(s.groups) == 1 && s.groups[0].has.Has(c) {
		col := s.groups[0].columns[c]
		for _, h := range s.Picked {
			sum += col.first(h.index())
		}
		return sum
	}
	for _, h := range s.Picked {
		if g := s.groups[h.generation()]; g.has.Has(c) {
			sum += g.columns[c].first(h.index())
		}
	}
	return sum
}

func (s *sliceStore) runSystems(systems []model.System) {
	for i := range systems {
		sys := &systems[i]
		for _, g := range s.groups {
			if !sys.Matches(g.has) {
				continue
			}
			if s.grid != nil {
				s.grid(g.columns)
			} else if sys.Rule != 0 {
				rules[sys.Rule].packed(g.columns)
			} else if sys.Visit != nil {
				s.visit(sys, g)
			}
			for j := range sys.Terms {
				t := &sys.Terms[j]
				s.tally += t.Packed(g.columns[max(t.Dst, 0)].data, g.columns[max(t.Src, 0)].data)
			}
		}
	}
}

func (s *sliceStore) visit(sys *model.System, g *group) {
	for len(s.inOrder) < tileRows {
		s.inOrder = append(s.inOrder, uint32(len(s.inOrder)))
	}
	for first := 0; first < g.rows; first += tileRows {
		for c := range (sys.Reads | sys.Writes).All() {
			s.tile[c] = g.columns[c].scattered(s.inOrder[:min(tileRows, g.rows-first)])
			s.tile[c].Data = s.tile[c].Data[first*s.tile[c].Stride:]
		}
		sys.Visit(s.tile)
	}
}
