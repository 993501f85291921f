// Package rival holds the storage designs that archetype tables are measured against.
//
// Each is written as its advocate would write it. No interface or closure is
// called for each entity, except by the tree's library. Handles carry a
// generation, and every use checks it. A system between two Pairs runs as a
// hand-written loop wherever that is the faster form. Any other system first
// collects a tile of matching rows and then runs each term over the tile, so
// that layouts known only at run time cost a rival no more than they cost tables.
package rival

import (
	"math"
	"slices"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// tileRows is the number of entities that a system collects before its terms run.
const tileRows = 128

// spare is the most that a slice grown by append exceeds its length by, once large.
const spare = 1.25

// A handle is an index in its low half and a generation, never zero, in its high half.
type handle uint64

// nobody is the handle in a slot not yet filled. Its generation is never issued.
const nobody = handle(math.MaxUint32) << 32

func newHandle(index, generation uint32) handle { return handle(generation)<<32 | handle(index) }

func (h handle) index() uint32      { return uint32(h) }
func (h handle) generation() uint32 { return uint32(h >> 32) }

// recycler issues handles, and reuses their indices under a new generation.
type recycler struct {
	free       []handle
	used, live int
}

func (r *recycler) issue() handle {
	r.live++
	if last := len(r.free) - 1; last >= 0 {
		h := r.free[last]
		r.free = r.free[:last]
		return h
	}
	r.used++
	return newHandle(uint32(r.used-1), 1)
}

// release retires an index whose generations are used up.
func (r *recycler) release(h handle) {
	r.live--
	if h.generation()+1 != nobody.generation() {
		r.free = append(r.free, h+1<<32)
	}
}

// reach returns the number of indices in use once n more handles are issued.
func (r *recycler) reach(n int32) int { return r.used + max(0, int(n)-len(r.free)) }

// registry is a recycler that also knows which handles are alive.
type registry struct {
	recycler
	generations []uint32 // zero at a free index
}

func (r *registry) create() handle {
	h := r.issue()
	if int(h.index()) == len(r.generations) {
		r.generations = append(r.generations, 0)
	}
	r.generations[h.index()] = h.generation()
	return h
}

func (r *registry) alive(h handle) bool {
	return int(h.index()) < len(r.generations) && r.generations[h.index()] == h.generation()
}

func (r *registry) destroy(h handle) {
	r.generations[h.index()] = 0
	r.release(h)
}

// base is the part of a store that does not depend on its design.
type base struct {
	model.Handles[handle]
	model.Config
	// run runs consecutive systems; a design that can do so fuses them.
	run   func([]model.System)
	tally uint64
	times []time.Duration
	// tile locates, by component, the entities that a system has collected.
	tile []model.Scattered
}

func newBase(cfg model.Config, run func([]model.System)) base {
	b := base{Config: cfg, run: run, tile: make([]model.Scattered, len(cfg.Components))}
	b.Handles.Slots = slices.Repeat([]handle{nobody}, cfg.Slots)
	if cfg.TimeSystems {
		b.times = make([]time.Duration, len(cfg.Systems))
	}
	return b
}

func (b *base) Step() {
	if b.Fusion && !b.TimeSystems {
		b.run(b.Systems)
		return
	}
	for i := range b.Systems {
		if !b.TimeSystems {
			b.run(b.Systems[i : i+1])
			continue
		}
		start := time.Now()
		b.run(b.Systems[i : i+1])
		b.times[i] += time.Since(start)
	}
}

func (b *base) Tally() uint64          { return b.tally }
func (b *base) Times() []time.Duration { return b.times }
func (b *base) Close()                 {}

// runTile runs the terms of sys over the entities in b.tile.
func (b *base) runTile(sys *model.System) {
	for i := range sys.Terms {
		t := &sys.Terms[i]
		// A term never looks at its missing side, so any component may stand in.
		b.tally += t.Gather(&b.tile[max(t.Dst, 0)], &b.tile[max(t.Src, 0)])
	}
}

// A column is the values of one component, by row.
type column struct {
	data    []float64
	initial []float64
}

func (c *column) at(row uint32) []float64 {
	n := len(c.initial)
	return c.data[int(row)*n:][:n]
}

// first returns the first lane of a row.
func (c *column) first(row uint32) float64 { return c.data[int(row)*len(c.initial)] }

func (c *column) scattered(rows []uint32) model.Scattered {
	return model.Scattered{Data: c.data, Stride: len(c.initial), Rows: rows}
}

// put copies src to the start of dst, without a call if it is a Pair.
func put(dst, src []float64) {
	if len(src) == 2 {
		dst[1], dst[0] = src[1], src[0]
	} else {
		copy(dst, src)
	}
}

// extend returns s with at least n elements.
func extend[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return slices.Grow(s, n-len(s))[:n]
}

// A slab is a column whose rows never move. It gives the map and the tree values
// that can be changed in place, with no allocation and no pointer for the collector.
type slab struct {
	column
	free []uint32
	rows uint32
}

func newSlabs(m *model.Model) []slab {
	slabs := make([]slab, len(m.Components))
	for c := range slabs {
		slabs[c].initial = m.Components[c].Initial
	}
	return slabs
}

func (s *slab) take() uint32 {
	if last := len(s.free) - 1; last >= 0 {
		row := s.free[last]
		s.free = s.free[:last]
		put(s.at(row), s.initial)
		return row
	}
	s.data = append(s.data, s.initial...)
	s.rows++
	return s.rows - 1
}

func (s *slab) give(row uint32) { s.free = append(s.free, row) }
