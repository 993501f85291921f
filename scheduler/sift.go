package scheduler

// A query that names toggled components matches only some rows of its blocks. A per-chunk
// job is still cut into tasks and tiles by block, since the jobs that are fused with it may
// match other rows there. Each tile is then narrowed to its runs of matching rows. Other
// work keeps something for each span, so there each run is a span of its own.

import (
	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/access"
)

// sift has a per-chunk job get only the rows that its query's sieve selects, if it has one.
func (ph *phase) sift() {
	if ph.tile != nil && ph.driver.HasSieve {
		ph.tile = onSelected(ph.tile)
		ph.work = &chunkWork{tile: ph.tile}
	}
}

// A closure copied by inlining its maker would have none of its own calls inlined.
//
//go:noinline
func onSelected(run func(ecs.Chunk)) func(ecs.Chunk) {
	return func(tile ecs.Chunk) {
		for c := range archetype.Chunk(tile).Selected() {
			run(ecs.Chunk(c))
		}
	}
}

// listChunks lists the spans of p, whose one member is ph, by the chunks of its query.
func (p *pass) listChunks(ph *phase) {
	ph.meter.rows = ph.filter.Count()
	for c := range access.Chunks(ph.filter) {
		b, row := c.Block()
		for done, most := 0, ph.foldRows(); done < c.Len(); done += most {
			p.spans = append(p.spans, span{b, row + done, min(most, c.Len()-done), p.members})
		}
	}
}

// costPerRow returns the phase's expected time for each row of sp, whether that matches or not.
func (ph *phase) costPerRow(sp span) float64 {
	if ph.tile == nil || !ph.filter.Sifts() {
		return ph.meter.perRow
	}
	return float64(ph.meter.perRow*float64(ph.filter.CountIn(sp.block))) / float64(sp.rows)
}
