package scheduler

import (
	"math/bits"
	"slices"
	"time"

	"github.com/colonnade-ecs/colonnade/archetype"
)

// tileBytes are the sizes among which a fused pass chooses: three for the first
// cache, and one for the second. Small tiles keep more loads from memory in
// flight, and large ones make fewer calls. Which wins depends on the processor,
// on the jobs and on where the data lies, so it is measured.
var tileBytes = [...]int{6 << 10, 12 << 10, 24 << 10, 384 << 10}

const minTile = 32 // rows; with fewer, the calls cost more than any cache saves

// A tiler chooses the rows in a tile. Now and then it holds a trial, in which the
// tasks of one run take the sizes in turn. Tasks are of equal expected cost and
// run side by side, so a drift in the machine's speed favours no size.
type tiler struct {
	rows  [len(tileBytes)]int
	score [len(tileBytes)]float64 // a running mean of relative time
	best  int
	runs  uint // long enough to be worth a trial
	times []time.Duration
}

// newTiler returns the tiler for rows of the given width in bytes.
func newTiler(width int) tiler {
	t := tiler{best: len(tileBytes) - 1}
	for i, bytes := range tileBytes {
		rows := max(bytes/max(width, 1), minTile)
		t.rows[i] = min(1<<(bits.Len(uint(rows))-1), archetype.MaxBlockRows)
	}
	return t
}

// trial counts a run, and reports whether it is to be a trial. The first is too
// cold for one.
func (t *tiler) trial() bool {
	t.runs++
	return t.runs > 1 && t.runs <= timeFirst || t.runs%timeEvery == 0
}

// enter gives each task of a trial its size.
func (t *tiler) enter(tasks []task) {
	for i := range tasks {
		tasks[i].tile = t.rows[i%len(t.rows)]
	}
}

// judge compares the median times of the tasks that were entered.
func (t *tiler) judge(tasks []task) {
	if len(tasks) < 2*len(t.rows) {
		return
	}
	var medians [len(tileBytes)]float64
	total := 1.0
	for size := range medians {
		t.times = t.times[:0]
		for i := size; i < len(tasks); i += len(t.rows) {
			t.times = append(t.times, tasks[i].elapsed)
		}
		slices.Sort(t.times)
		medians[size] = float64(t.times[(len(t.times)-1)/2])
		if total += medians[size]; medians[size] == 0 {
			return // the clock is too coarse to tell
		}
	}
	for size, median := range medians {
		t.score[size] = float64(t.score[size]*0.75) + median/total
	}
	t.best = slices.Index(t.score[:], slices.Min(t.score[:]))
}
