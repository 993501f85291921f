package rival

import (
	"github.com/tidwall/btree"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// Tree keeps every component in one B-tree, ordered by entity and then by type.
var Tree = model.Strategy{
	Name:        "tree",
	Description: "all components in one B-tree keyed by entity and type; a system scans each entity's range",
	New: func(cfg model.Config) model.Store {
		s := &treeStore{slabs: newSlabs(cfg.Model)}
		s.base = newBase(cfg, s.runSystems)
		return s
	},
	Memory: func(_ *model.Model, l model.Load) float64 {
		// An item takes 16 bytes, in a node that is half full after a split.
		return spare*(l.Bytes+4*l.Values+12*l.Entities) + 40*l.Values
	},
}

func treeKey(h handle, c int) uint64 { return uint64(h.index())*model.MaxComponents + uint64(c) }

type treeStore struct {
	base
	entities registry
	tree     btree.Map[uint64, uint32] // to a row of the component's slab
	slabs    []slab

	// The entities that a scan has passed and not yet run the systems on.
	masks   []model.Set
	found   [][tileRows]uint32 // by component, then as masks
	matched []uint32
}

func (s *treeStore) Len() int { return s.entities.live }

func (s *treeStore) Apply(events []model.Event) {
	for i := range events {
		switch e := &events[i]; e.Op {
		case model.Spawn:
			s.spawn(s.Of(e), e.Set)
		default:
			s.change(s.Of(e), e.Op, int(e.Component))
		}
	}
}

func (s *treeStore) spawn(handles []handle, set model.Set) {
	for i := range handles {
		handles[i] = s.entities.create()
		for c := range set.All() {
			// Load is Set with a short cut for a key past the last.
			s.tree.Load(treeKey(handles[i], c), s.slabs[c].take())
		}
	}
}

func (s *treeStore) change(handles []handle, op model.Op, c int) {
	for _, h := range handles {
		if !s.entities.alive(h) {
			continue
		}
		switch op {
		case model.Add:
			s.tree.Set(treeKey(h, c), s.slabs[c].take())
		case model.Remove:
			s.remove(h, c)
		default:
			for c := range s.components(h).All() {
				s.remove(h, c)
			}
			s.entities.destroy(h)
		}
	}
}

// components scans the range of h.
func (s *treeStore) components(h handle) (has model.Set) {
	first := treeKey(h, 0)
	s.tree.Ascend(first, func(key uint64, _ uint32) bool {
		if key-first >= model.MaxComponents {
			return false
		}
		has |= 1 << (key - first)
		return true
	})
	return has
}

func (s *treeStore) remove(h handle, c int) {
	if row, ok := s.tree.Delete(treeKey(h, c)); ok {
		s.slabs[c].give(row)
	}
}

func (s *treeStore) find(h handle, c int) (row uint32, ok bool) {
	if !s.entities.alive(h) {
		return 0, false
	}
	return s.tree.Get(treeKey(h, c))
}

func (s *treeStore) Get(slot, c int) ([]byte, bool) {
	if row, ok := s.find(s.Handles.Slots[slot], c); ok {
		return model.Raw(s.slabs[c].at(row)), true
	}
	return nil, false
}

func (s *treeStore) Sum(c int) (sum float64) {
	for _, h := range s.Picked {
		if row, ok := s.find(h, c); ok {
			sum += s.slabs[c].first(row)
		}
	}
	return sum
}

// runSystems serves all the systems from one scan.
func (s *treeStore) runSystems(systems []model.System) {
	s.masks, s.matched = extend(s.masks, tileRows), extend(s.matched, tileRows)
	s.found = extend(s.found, len(s.Components))
	masks, found := s.masks, s.found
	n, current := 0, ^uint64(0)
	s.tree.Scan(func(key uint64, row uint32) bool {
		if index := key / model.MaxComponents; index != current {
			if n == tileRows {
				s.flush(systems, masks)
				n = 0
			}
			current, masks[n] = index, 0
			n++
		}
		c := key % model.MaxComponents
		masks[n-1] |= 1 << c
		found[c][n-1] = row
		return true
	})
	s.flush(systems, masks[:n])
}

func (s *treeStore) flush(systems []model.System, masks []model.Set) {
	for i := range systems {
		sys := &systems[i]
		matched := matching(sys, masks, 0, s.matched)
		for c := range (sys.Reads | sys.Writes).All() {
			found, rows := &s.found[c], extend(s.tile[c].Rows, len(matched))[:len(matched)]
			for j, at := range matched {
				rows[j] = found[at]
			}
			s.tile[c] = s.slabs[c].scattered(rows)
		}
		s.runTile(sys)
	}
}
