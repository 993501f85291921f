package inspect

import (
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

const (
	defaultBudget = 256 << 20
	maxSnapshots  = 1000
	weighEvery    = 16      // steps
	bookkeeping   = 4 << 10 // bytes that even the smallest snapshot takes
)

// A history is a ring of snapshots, each of the world as one of some consecutive steps began.
type history struct {
	on, lasting   bool // lasting: the program turned it on, so it stays on without a page
	budget, bytes int64
	problem       string // why it turned itself off
	first         int    // the tick of snapshots[0]
	snapshots     []*snapshot

	outside   int64 // see weigh
	weighedAt int
}

type snapshot struct {
	ecs.Snapshot
	bytes int64
}

func (h *history) has(tick int) bool { return tick >= h.first && tick < h.first+len(h.snapshots) }

// before returns the number of steps that can be undone from tick.
func (h *history) before(tick int) int {
	if !h.has(tick - 1) {
		return 0
	}
	return tick - h.first
}

func (h *history) restore(w *ecs.World, tick int) error {
	return w.Restore(&h.snapshots[tick-h.first].Snapshot)
}

// record keeps the world as it is at tick, in the memory of the oldest snapshot if the
// ring is full. It leaves room for one more: stepping back must first keep the present.
func (h *history) record(w *ecs.World, tick int) {
	if h.budget == 0 || h.has(tick) {
		return
	}
	size := h.weigh(w, tick)
	var spare *snapshot
	for len(h.snapshots) > 0 && (h.bytes+2*size > h.budget || len(h.snapshots) >= maxSnapshots) {
		spare = h.snapshots[0]
		h.snapshots, h.first, h.bytes = slices.Delete(h.snapshots, 0, 1), h.first+1, h.bytes-spare.bytes
	}
	if spare != nil && h.bytes+spare.bytes+size > h.budget {
		spare = nil // the world has shrunk, and it would keep its large buffers
	}
	var err error
	if 2*size > h.budget {
		err = fmt.Errorf("a snapshot takes %d bytes, and the budget of %d must hold two: raise it with inspect.History", size, h.budget)
	} else {
		err = h.add(w, tick, spare)
	}
	if h.problem = ""; err != nil {
		h.clear()
		h.on, h.lasting, h.problem = false, false, err.Error()
	}
}

// add keeps the world as it is at tick, unless that is kept already. spare may be nil.
func (h *history) add(w *ecs.World, tick int, spare *snapshot) error {
	if h.has(tick) {
		return nil
	}
	if spare == nil {
		spare = new(snapshot)
	}
	if err := w.Snapshot(&spare.Snapshot); err != nil {
		return err
	}
	spare.bytes = max(spare.bytes, h.weigh(w, tick))
	if len(h.snapshots) == 0 {
		h.first = tick
	}
	h.snapshots, h.bytes = append(h.snapshots, spare), h.bytes+spare.bytes
	return nil
}

// weigh estimates the memory of a snapshot. Stats is quick, but misses what lies outside the
// tables, such as a grid or a tracker's copy. So now and then a checkpoint is written to
// nowhere, and what it has beyond the tables is added.
func (h *history) weigh(w *ecs.World, tick int) int64 {
	tables := int64(w.Stats().Memory.Used)
	if h.weighedAt == 0 || tick+1 < h.weighedAt || tick+1 >= h.weighedAt+weighEvery {
		const recordBytes = 8 // for each entity, in Stats and not in a checkpoint
		var written counter
		_ = w.Save(&written) // Snapshot reports what cannot be saved
		h.outside, h.weighedAt = max(int64(written)+recordBytes*int64(w.Len())-tables, 0), tick+1
	}
	return tables + h.outside + bookkeeping
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// truncate drops the snapshots of tick and later.
func (h *history) truncate(tick int) {
	keep := min(max(tick-h.first, 0), len(h.snapshots))
	for _, dropped := range h.snapshots[keep:] {
		h.bytes -= dropped.bytes
	}
	h.snapshots = slices.Delete(h.snapshots, keep, len(h.snapshots))
}

func (h *history) clear() { h.snapshots, h.bytes, h.weighedAt = nil, 0, 0 }
