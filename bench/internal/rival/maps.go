package rival

import "github.com/colonnade-ecs/colonnade/bench/internal/model"

// Map keeps a Go map for each component.
var Map = model.Strategy{
	Name:        "map",
	Description: "a Go map for each component, from handle to a row of a slab; a system ranges over its smallest map",
	New: func(cfg model.Config) model.Store {
		s := &mapStore{slabs: newSlabs(cfg.Model), maps: make([]map[handle]uint32, len(cfg.Components))}
		s.base = newBase(cfg, s.runSystems)
		for c := range s.maps {
			s.maps[c] = map[handle]uint32{}
		}
		return s
	},
	Memory: func(_ *model.Model, l model.Load) float64 {
		// A slot of the runtime's map takes 17 bytes, and 7 in 16 are in use just after it grows.
		return spare*(l.Bytes+4*l.Values+12*l.Entities) + 42*l.Values
	},
}

// The key is the whole handle, so a lookup checks the generation for nothing.
type mapStore struct {
	base
	entities registry
	maps     []map[handle]uint32
	slabs    []slab
}

func (s *mapStore) Len() int { return s.entities.live }

func (s *mapStore) Apply(events []model.Event) {
	for i := range events {
		e := &events[i]
		handles := s.Of(e)
		for j, h := range handles {
			switch {
			case e.Op == model.Spawn:
				h = s.entities.create()
				handles[j] = h
				for c := range e.Set.All() {
					s.maps[c][h] = s.slabs[c].take()
				}
			case !s.entities.alive(h):
			case e.Op == model.Add:
				s.maps[e.Component][h] = s.slabs[e.Component].take()
			case e.Op == model.Remove:
				s.remove(h, int(e.Component))
			default:
				for c := range s.maps {
					s.remove(h, c)
				}
				s.entities.destroy(h)
			}
		}
	}
}

func (s *mapStore) remove(h handle, c int) {
	if row, ok := s.maps[c][h]; ok {
		delete(s.maps[c], h)
		s.slabs[c].give(row)
	}
}

func (s *mapStore) Get(slot, c int) ([]byte, bool) {
	row, ok := s.maps[c][s.Handles.Slots[slot]]
	if !ok {
		return nil, false
	}
	return model.Raw(s.slabs[c].at(row)), true
}

func (s *mapStore) Sum(c int) (sum float64) {
	rows, values := s.maps[c], &s.slabs[c]
	for _, h := range s.Picked {
		if row, ok := rows[h]; ok {
			sum += values.first(row)
		}
	}
	return sum
}

func (s *mapStore) runSystems(systems []model.System) {
	for i := range systems {
		s.join(&systems[i])
	}
}

func (s *mapStore) join(sys *model.System) {
	lead := smallest(sys.Require, func(c int) int { return len(s.maps[c]) })
	probed := (sys.Require | sys.Exclude) &^ model.SetOf(lead)
	s.openTile(sys.Require | sys.Exclude)
	n := 0
entities:
	for h, row := range s.maps[lead] {
		s.tile[lead].Rows[n] = row
		for c := range probed.All() {
			row, ok := s.maps[c][h]
			if ok != sys.Require.Has(c) {
				continue entities
			}
			s.tile[c].Rows[n] = row
		}
		if n++; n == tileRows {
			s.runTile(sys)
			n = 0
		}
	}
	for c := range sys.Require.All() {
		s.tile[c].Rows = s.tile[c].Rows[:n]
	}
	s.runTile(sys)
}

// openTile points the tile at the slabs of set, with room for tileRows entities.
func (s *mapStore) openTile(set model.Set) {
	for c := range set.All() {
		s.tile[c] = s.slabs[c].scattered(extend(s.tile[c].Rows, tileRows))
	}
}
