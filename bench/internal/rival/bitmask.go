package rival

import "github.com/colonnade-ecs/colonnade/bench/internal/model"

// Bitmask keeps an array for each component, indexed by entity, and a mask for each entity.
var Bitmask = model.Strategy{
	Name:        "bitmask",
	Description: "arrays indexed by entity, and a mask for each entity that every system tests on its relevant bits",
	New: func(cfg model.Config) model.Store {
		s := &bitmaskStore{columns: make([]column, len(cfg.Components))}
		s.base = newBase(cfg, s.runSystems)
		for c := range s.columns {
			s.columns[c].initial = cfg.Components[c].Initial
		}
		return s
	},
	Memory: func(m *model.Model, l model.Load) float64 {
		return spare * l.Entities * float64(20+m.Bytes(m.All()))
	},
}

type bitmaskStore struct {
	base
	entities registry
	masks    []model.Set // empty at a free index
	columns  []column
	rows     []uint32
}

func (s *bitmaskStore) Len() int { return s.entities.live }

func (s *bitmaskStore) Apply(events []model.Event) {
	for i := range events {
		e := &events[i]
		switch handles := s.Of(e); e.Op {
		case model.Spawn:
			s.spawn(handles, e)
		case model.Despawn:
			for _, h := range handles {
				if s.entities.alive(h) {
					s.masks[h.index()] = 0
					s.entities.destroy(h)
				}
			}
		case model.Add:
			col, bit := &s.columns[e.Component], model.Set(1)<<e.Component
			for _, h := range handles {
				if s.entities.alive(h) {
					s.masks[h.index()] |= bit
					put(col.at(h.index()), col.initial)
				}
			}
		case model.Remove:
			bit := model.Set(1) << e.Component
			for _, h := range handles {
				if s.entities.alive(h) {
					s.masks[h.index()] &^= bit
				}
			}
		}
	}
}

func (s *bitmaskStore) spawn(handles []handle, e *model.Event) {
	if n := s.entities.reach(e.N); n > len(s.masks) {
		s.masks = extend(s.masks, n)
		for c := range s.columns {
			col := &s.columns[c]
			col.data = extend(col.data, n*len(col.initial))
		}
	}
	for i := range handles {
		handles[i] = s.entities.create()
		s.masks[handles[i].index()] = e.Set
	}
	for c := range e.Set.All() {
		col := &s.columns[c]
		for _, h := range handles {
			put(col.at(h.index()), col.initial)
		}
	}
}

func (s *bitmaskStore) Get(slot, c int) ([]byte, bool) {
	h := s.Handles.Slots[slot]
	if !s.entities.alive(h) || !s.masks[h.index()].Has(c) {
		return nil, false
	}
	return model.Raw(s.columns[c].at(h.index())), true
}

func (s *bitmaskStore) Sum(c int) (sum float64) {
	generations, bit := s.entities.generations, model.SetOf(c)
	masks, data, lanes := s.masks[:len(generations)], s.columns[c].data, len(s.columns[c].initial)
	for _, h := range s.Picked {
		if i := int(h.index()); i < len(generations) && generations[i] == h.generation() && masks[i]&bit != 0 {
			sum += data[i*lanes]
		}
	}
	return sum
}

func (s *bitmaskStore) runSystems(systems []model.System) {
	if loops, want := ruleOf(systems); loops != nil {
		loops.masked(s.columns, s.masks, want)
		return
	}
	s.rows = extend(s.rows, tileRows)
	for lo := 0; lo < len(s.masks); lo += tileRows {
		masks := s.masks[lo:min(lo+tileRows, len(s.masks))]
		for i := range systems {
			sys := &systems[i]
			if t, ok := sys.PairTerm(); ok {
				dst, src := model.Pairs(s.columns[t.Dst].data), model.Pairs(s.columns[t.Src].data)
				maskedPairs(sys, masks, dst[lo:], src[lo:], t.K)
				continue
			}
			rows := matching(sys, masks, uint32(lo), s.rows)
			for c := range (sys.Reads | sys.Writes).All() {
				s.tile[c] = s.columns[c].scattered(rows)
			}
			s.runTile(sys)
		}
	}
}

//go:noinline
func maskedPairs(sys *model.System, masks []model.Set, dst, src []model.Pair, k float64) {
	relevant, want := sys.Require|sys.Exclude, sys.Require
	dst, src = dst[:len(masks)], src[:len(masks)]
	for i, has := range masks {
		if has&relevant == want {
			dst[i] = dst[i].Plus(src[i], k)
		}
	}
}

// matching lists in rows the indices that sys visits, where masks[0] is that of first.
func matching(sys *model.System, masks []model.Set, first uint32, rows []uint32) []uint32 {
	relevant, want, n := sys.Require|sys.Exclude, sys.Require, 0
	for i, has := range masks {
		rows[n] = first + uint32(i)
		if has&relevant == want {
			n++
		}
	}
	return rows[:n]
}
