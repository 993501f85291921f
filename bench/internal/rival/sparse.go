package rival

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// SparseSet keeps a packed array and a sparse index for each component.
var SparseSet = model.Strategy{
	Name:        "sparse-set",
	Description: "a packed array and a sparse index for each component; a system walks its smallest set and probes the others",
	New: func(cfg model.Config) model.Store {
		s := &sparseStore{pools: make([]pool, len(cfg.Components))}
		s.base = newBase(cfg, s.runSystems)
		for c := range s.pools {
			s.pools[c].initial = cfg.Components[c].Initial
		}
		return s
	},
	Memory: func(m *model.Model, l model.Load) float64 {
		return spare * (l.Bytes + 4*l.Values + l.Entities*float64(12+8*len(m.Components)))
	},
}

// An entry holds the generation beside the row, so that a lookup by handle checks
// both with one load. The zero entry is an absent component.
type entry struct{ generation, row uint32 }

type pool struct {
	column
	sparse []entry
	owners []uint32 // the index of each row's entity
	found  []uint32 // its rows in the tile of a join
}

func (p *pool) find(h handle) (row uint32, ok bool) {
	if int(h.index()) >= len(p.sparse) {
		return 0, false
	}
	e := p.sparse[h.index()]
	return e.row, e.generation == h.generation()
}

func (p *pool) holds(index uint32) bool {
	return int(index) < len(p.sparse) && p.sparse[index].generation != 0
}

// add appends a row for each live handle.
func (p *pool) add(r *registry, handles []handle) {
	p.sparse = extend(p.sparse, r.used)
	row, lanes := len(p.owners), len(p.initial)
	sparse, owners, data := p.sparse, extend(p.owners, row+len(handles)), extend(p.data, (row+len(handles))*lanes)
	for _, h := range handles {
		if r.alive(h) {
			sparse[h.index()], owners[row] = entry{h.generation(), uint32(row)}, h.index()
			put(data[row*lanes:], p.initial)
			row++
		}
	}
	p.owners, p.data = owners[:row], data[:row*lanes]
}

// remove fills each gap with the last row. It goes backwards, so that entities
// added together leave with no row moved.
func (p *pool) remove(handles []handle) {
	sparse, rows, lanes := p.sparse, len(p.owners), len(p.initial)
	for _, h := range slices.Backward(handles) {
		i := int(h.index())
		if i >= len(sparse) || sparse[i].generation != h.generation() {
			continue
		}
		row := sparse[i].row
		sparse[i] = entry{}
		if rows--; int(row) != rows {
			moved := p.owners[rows]
			p.owners[row], sparse[moved].row = moved, row
			put(p.at(row), p.at(uint32(rows)))
		}
	}
	p.owners, p.data = p.owners[:rows], p.data[:rows*lanes]
}

type sparseStore struct {
	base
	entities registry
	pools    []pool
	rows     []uint32 // of the pool that leads a join
}

func (s *sparseStore) Len() int { return s.entities.live }

func (s *sparseStore) Apply(events []model.Event) {
	for i := range events {
		e := &events[i]
		switch handles := s.Of(e); e.Op {
		case model.Spawn:
			for j := range handles {
				handles[j] = s.entities.create()
			}
			for c := range e.Set.All() {
				s.pools[c].add(&s.entities, handles)
			}
		case model.Despawn:
			for c := range s.pools {
				s.pools[c].remove(handles)
			}
			for _, h := range handles {
				if s.entities.alive(h) {
					s.entities.destroy(h)
				}
			}
		case model.Add:
			s.pools[e.Component].add(&s.entities, handles)
		case model.Remove:
			s.pools[e.Component].remove(handles)
		}
	}
}

func (s *sparseStore) Get(slot, c int) ([]byte, bool) {
	row, ok := s.pools[c].find(s.Handles.Slots[slot])
	if !ok {
		return nil, false
	}
	return model.Raw(s.pools[c].at(row)), true
}

func (s *sparseStore) Sum(c int) (sum float64) {
	sparse, data, lanes := s.pools[c].sparse, s.pools[c].data, len(s.pools[c].initial)
	for _, h := range s.Picked {
		if i := int(h.index()); i < len(sparse) && sparse[i].generation == h.generation() {
			sum += data[int(sparse[i].row)*lanes]
		}
	}
	return sum
}

func (s *sparseStore) runSystems(systems []model.System) {
	for i := range systems {
		sys := &systems[i]
		switch t, pairs := sys.PairTerm(); {
		case sys.Rule != 0:
			rules[sys.Rule].joined(s.pools)
		case sys.Exclude == 0 && sys.Require.Len() == 1:
			// There is nothing to join, so the packed array is all that the system needs.
			data := s.pools[max(sys.Terms[0].Dst, sys.Terms[0].Src)].data
			for j := range sys.Terms {
				s.tally += sys.Terms[j].Packed(data, data)
			}
		case sys.Exclude == 0 && sys.Require.Len() == 2 && pairs:
			joinPairs(&s.pools[t.Dst], &s.pools[t.Src], t.K)
		default:
			s.join(sys)
		}
	}
}

// joinPairs walks the smaller pool and probes the other.
//
//go:noinline
func joinPairs(dst, src *pool, k float64) {
	d, s := model.Pairs(dst.data), model.Pairs(src.data)
	if len(s) <= len(d) {
		sparse := dst.sparse
		for row, index := range src.owners[:len(s)] {
			if int(index) < len(sparse) && sparse[index].generation != 0 {
				p := &d[sparse[index].row]
				*p = p.Plus(s[row], k)
			}
		}
		return
	}
	sparse := src.sparse
	for row, index := range dst.owners[:len(d)] {
		if int(index) < len(sparse) && sparse[index].generation != 0 {
			d[row] = d[row].Plus(s[sparse[index].row], k)
		}
	}
}

// join narrows each tile of the smallest pool's rows by one other pool at a time.
// It never reads that pool's own sparse index.
func (s *sparseStore) join(sys *model.System) {
	lead := smallest(sys.Require, func(c int) int { return len(s.pools[c].owners) })
	owners, others := s.pools[lead].owners, ^model.SetOf(lead)
	s.rows = extend(s.rows, tileRows)
	for first := 0; first < len(owners); first += tileRows {
		kept := s.rows[:min(tileRows, len(owners)-first)]
		for i := range kept {
			kept[i] = uint32(first + i)
		}
		for c := range ((sys.Require | sys.Exclude) & others).All() {
			kept = s.pools[c].keep(kept, owners, sys.Require.Has(c))
		}
		s.tile[lead] = s.pools[lead].scattered(kept)
		for c := range ((sys.Reads | sys.Writes) & others).All() {
			p := &s.pools[c]
			p.found = extend(p.found, tileRows)
			rows := p.found[:len(kept)]
			for i, row := range kept {
				rows[i] = p.sparse[owners[row]].row
			}
			s.tile[c] = p.scattered(rows)
		}
		s.runTile(sys)
	}
}

// keep filters another pool's rows, in place, to those whose owners p holds or to
// those whose owners it does not.
func (p *pool) keep(rows, owners []uint32, held bool) []uint32 {
	n := 0
	for _, row := range rows {
		rows[n] = row
		if p.holds(owners[row]) == held {
			n++
		}
	}
	return rows[:n]
}

// smallest returns the component of set that the fewest entities have.
func smallest(set model.Set, count func(component int) int) int {
	best := model.None
	for c := range set.All() {
		if best == model.None || count(c) < count(best) {
			best = c
		}
	}
	return best
}
