package rival

import (
	"math"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// Objects keeps one struct for each entity, with a field for every component of the workload.
var Objects = model.Strategy{
	Name:        "objects",
	Description: "one struct for each entity, holding every field and a mask of those in use, side by side in one array",
	New: func(cfg model.Config) model.Store {
		s := &objectStore{size: headerLanes, offsets: make([]int, len(cfg.Components))}
		s.base = newBase(cfg, s.runSystems)
		for c, component := range cfg.Components {
			s.offsets[c] = s.size
			s.size += component.Lanes()
		}
		return s
	},
	Memory: func(m *model.Model, l model.Load) float64 {
		return spare * l.Entities * float64(8+headerLanes*model.LaneBytes+m.Bytes(m.All()))
	},
}

// The struct's fields differ by workload, so it is laid out by hand: the bits of
// its mask, the bits of its handle, then the components. Both are zero when it is free.
const (
	maskLane = iota
	handleLane
	headerLanes
)

// header is those two lanes, for a loop that knows the rest of the struct.
type header struct {
	has model.Set
	_   handle
}

type object []float64

func (o object) mask() model.Set       { return model.Set(math.Float64bits(o[maskLane])) }
func (o object) setMask(has model.Set) { o[maskLane] = math.Float64frombits(uint64(has)) }

type objectStore struct {
	base
	entities recycler
	data     []float64
	size     int   // lanes in an object
	offsets  []int // the first lane of each component
	rows     []uint32
	// blank holds the initial value of every field.
	blank object
}

func (s *objectStore) Len() int { return s.entities.live }

// find returns the array from h's object on, or nil if h is dead.
func (s *objectStore) find(h handle) object {
	at := int(h.index()) * s.size
	if at >= len(s.data) || handle(math.Float64bits(s.data[at+handleLane])) != h {
		return nil
	}
	return s.data[at:]
}

func (s *objectStore) Apply(events []model.Event) {
	for i := range events {
		e := &events[i]
		switch handles, bit := s.Of(e), model.Set(1)<<e.Component; e.Op {
		case model.Spawn:
			s.spawn(handles, e)
		case model.Despawn:
			for _, h := range handles {
				if o := s.find(h); o != nil {
					o[handleLane], o[maskLane] = 0, 0
					s.entities.release(h)
				}
			}
		case model.Add:
			offset, initial := s.offsets[e.Component], s.Components[e.Component].Initial
			for _, h := range handles {
				if o := s.find(h); o != nil {
					o.setMask(o.mask() | bit)
					put(o[offset:], initial)
				}
			}
		case model.Remove:
			for _, h := range handles {
				if o := s.find(h); o != nil {
					o.setMask(o.mask() &^ bit)
				}
			}
		}
	}
}

func (s *objectStore) spawn(handles []handle, e *model.Event) {
	if s.blank == nil {
		s.blank = make(object, headerLanes, s.size)
		for _, component := range s.Components {
			s.blank = append(s.blank, component.Initial...)
		}
	}
	s.blank.setMask(e.Set)
	s.data = extend(s.data, s.entities.reach(e.N)*s.size)
	for i := range handles {
		h := s.entities.issue()
		o := s.data[int(h.index())*s.size:]
		copy(o, s.blank)
		o[handleLane] = math.Float64frombits(uint64(h))
		handles[i] = h
	}
}

func (s *objectStore) Get(slot, c int) ([]byte, bool) {
	o := s.find(s.Handles.Slots[slot])
	if o == nil || !o.mask().Has(c) {
		return nil, false
	}
	return model.Raw(o[s.offsets[c]:][:s.Components[c].Lanes()]), true
}

func (s *objectStore) Sum(c int) (sum float64) {
	data, size, offset, bit := s.data, s.size, s.offsets[c], uint64(model.SetOf(c))
	for _, h := range s.Picked {
		at := int(h.index()) * size
		if at < len(data) && handle(math.Float64bits(data[at+handleLane])) == h && math.Float64bits(data[at+maskLane])&bit != 0 {
			sum += data[at+offset]
		}
	}
	return sum
}

func (s *objectStore) runSystems(systems []model.System) {
	if loops, want := ruleOf(systems); loops != nil {
		loops.objects(s.data, want)
		return
	}
	s.rows = extend(s.rows, tileRows)
	for lo, step := 0, tileRows*s.size; lo < len(s.data); lo += step {
		tile := s.data[lo:min(lo+step, len(s.data))]
		for i := range systems {
			sys := &systems[i]
			if t, ok := sys.PairTerm(); ok {
				objectPairs(sys, tile, s.size, s.offsets[t.Dst], s.offsets[t.Src], t.K)
				continue
			}
			rows := s.matching(sys, tile)
			for c := range (sys.Reads | sys.Writes).All() {
				s.tile[c] = model.Scattered{Data: tile[s.offsets[c]:], Stride: s.size, Rows: rows}
			}
			s.runTile(sys)
		}
	}
}

//go:noinline
func objectPairs(sys *model.System, tile []float64, size, dst, src int, k float64) {
	relevant, want := sys.Require|sys.Exclude, sys.Require
	for at := 0; at < len(tile); at += size {
		if model.Set(math.Float64bits(tile[at+maskLane]))&relevant == want {
			tile[at+dst] += float64(k * tile[at+src])
			tile[at+dst+1] += float64(k * tile[at+src+1])
		}
	}
}

func (s *objectStore) matching(sys *model.System, tile []float64) []uint32 {
	relevant, want, rows, n := sys.Require|sys.Exclude, sys.Require, s.rows, 0
	for at, row := 0, uint32(0); at < len(tile); at, row = at+s.size, row+1 {
		rows[n] = row
		if model.Set(math.Float64bits(tile[at+maskLane]))&relevant == want {
			n++
		}
	}
	return rows[:n]
}
