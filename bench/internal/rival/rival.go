// Package rival holds the storage designs that archetype tables are measured against.
//
// Each is written as its advocate would write it. No interface or closure is
// called for each entity, except by the tree's library. Handles carry a
// generation, and every use checks it. A rule, or a system between two Pairs, runs as a
// hand-written loop wherever that is the faster form. Any other system first
// collects a tile of matching rows and then runs each term over the tile, so
// that layouts known only at run time cost a rival no more than they cost tables.
// A search for neighbours, in search.go, reaches the entities by the same tiles.
package rival

import (
	"slices"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// tileRows is the number of entities that a system collects before its terms run.
const tileRows = 128

// spare is the most that a slice grown by append exceeds its length by, once large.
const spare = 1.25

// base is the part of a store that does not depend on its design.
type base struct {
	model.Handles[handle]
	model.Config
	// run runs consecutive systems; a design that can do so fuses them.
	run   func([]model.System)
	tally uint64
	// searches holds that of each system, and is nil if none has one.
	searches []*search
	// tile locates, by component, the entities that a system has collected.
	tile []model.Scattered
}

func newBase(cfg model.Config, run func([]model.System)) base {
	b := base{Config: cfg, run: run, tile: make([]model.Scattered, len(cfg.Components)), searches: newSearches(cfg.Model)}
	b.Handles.Slots = slices.Repeat([]handle{nobody}, cfg.Slots)
	return b
}

func (b *base) Step() {
	for from, to := 0, 0; from < len(b.Systems); from = to {
		// A search needs all entities at once, so fusion stops before it.
		for to++; b.Fusion && to < len(b.Systems) && b.Systems[to].Search == nil; {
			to++
		}
		b.runFused(from, to)
	}
}

func (b *base) StepTimed(times []time.Duration) {
	for i := range b.Systems {
		start := time.Now()
		b.runFused(i, i+1)
		times[i] += time.Since(start)
	}
}

// runFused runs consecutive systems, of which only the first may have a search.
func (b *base) runFused(from, to int) {
	if b.Systems[from].Search != nil {
		b.searches[from].do(b.run)
	}
	b.run(b.Systems[from:to])
}

func (b *base) Tally() uint64 { return b.tally }
func (b *base) Close()        {}

// runTile runs sys over the entities in b.tile.
func (b *base) runTile(sys *model.System) {
	if sys.Rule != 0 {
		rules[sys.Rule].gathered(b.tile)
	}
	if sys.Visit != nil {
		sys.Visit(b.tile)
	}
	for i := range sys.Terms {
		t := &sys.Terms[i]
		// A term never looks at its missing side, so any component may stand in.
		b.tally += t.Gather(&b.tile[max(t.Dst, 0)], &b.tile[max(t.Src, 0)])
	}
}
