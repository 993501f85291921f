package space

import (
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/space/internal/cull"
	"github.com/colonnade-ecs/colonnade/space/internal/fetch"
)

// groupRuns is appendRows for all rows, and quicker where none passes the end of the ring.
// It also returns how many entries the runs hold.
func (t *table) groupRuns(room *[mostRuns]int, first, count int64) (runs []int, total int) {
	starts, n := t.starts, 0
	for _, distance := range t.around {
		from, to := uint64(first+distance), uint64(first+distance+count)
		if from >= uint64(len(starts)) || to >= uint64(len(starts)) {
			runs, total = t.appendRows(room[:0], first, count, allRows), 0
			for i := 0; i < len(runs); i += 2 {
				total += runs[i+1] - runs[i]
			}
			return runs, total
		}
		if start, end := int(starts[from]), int(starts[to]); start < end {
			room[n], room[n+1] = start, end
			n, total = n+2, total+end-start
		}
	}
	return room[:n], total
}

// fetchAfter prefetches for the batch that follows the entry last. Batches move along the ring, and
// the rows around them move in step. So only the row furthest ahead is new to the cache: an
// earlier batch has read the others. That row's starts and bundles are fetched, and the batch's entries.
func (t *table) fetchAfter(last int) {
	// All sizes are in bytes. Most rings have fewer than two slots for an entry.
	const entrySize, startsEach, cacheLine, mostFetched = 8, 2 * 4, 64, 2048
	slot := t.wrap(int64(t.entries[last].slot) + t.around[len(t.around)-1])
	fetch.Range(column.Addr(&t.entries[last]), entrySize, batchSize*entrySize)
	fetch.Range(column.Addr(&t.starts[slot]), cacheLine, batchSize*startsEach)
	fetch.Range(t.positions, uintptr(t.starts[slot])*t.stride, min(batchSize*t.stride, mostFetched))
}

// sizePoints makes room for the points of all entries.
func (t *table) sizePoints() {
	p, n := &t.points, len(t.entries)+cull.Spare
	p.SetRadius(t.radius)
	p.X, p.Y, p.Z = resized(p.X, n), resized(p.Y, n), resized(p.Z, n)
}

// copyPoints fills the points of some entries. If it were inlined into generic code that another
// package compiles, the calls in its loop would no longer be inlined.
//
//go:noinline
func (t *table) copyPoints(from, to int) {
	if t.wide {
		copyPointsOf[float64](t, from, to)
	} else {
		copyPointsOf[float32](t, from, to)
	}
}

func copyPointsOf[F float](t *table, from, to int) {
	// Safety: from is at most the number of entries, and the sorted bundles go on past those.
	first, stride, scale := column.At(t.positions, uintptr(from), t.stride), t.stride, t.points.Scale
	xs, ys, zs := t.points.X[from:to], t.points.Y[from:to], t.points.Z[from:to]
	for i := range xs {
		// Safety: there are at least to entries, and each starts with three values of type F.
		at := (*[3]F)(column.At(first, uintptr(i), stride))
		xs[i], ys[i], zs[i] = scale.Units(float64(at[0])), scale.Units(float64(at[1])), scale.Units(float64(at[2]))
	}
}
