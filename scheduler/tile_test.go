package scheduler

import (
	"testing"
	"time"
)

func TestTilesFollowTheWidthOfARow(t *testing.T) {
	for width, want := range map[int][4]int{0: {4032, 4032, 4032, 4032}, 80: {64, 128, 256, 4032}, 1 << 24: {32, 32, 32, 32}} {
		if got := newTiler(width).rows; got != want {
			t.Errorf("rows of %d bytes: got %v, want %v", width, got, want)
		}
	}
}

func TestTrialsFindTheFastestTileDespiteAStalledTask(t *testing.T) {
	tiler, tasks := newTiler(80), make([]task, 32)
	for _, fastest := range []int{128, 4032, 64} {
		for range 4 * timeEvery {
			if !tiler.trial() {
				continue
			}
			tiler.enter(tasks)
			stall := time.Second
			for i := range tasks {
				if tasks[i].elapsed = 120; tasks[i].tile == fastest {
					tasks[i].elapsed, stall = 100+stall, 0
				}
			}
			tiler.judge(tasks)
		}
		if got := tiler.rows[tiler.best]; got != fastest {
			t.Errorf("chose %d rows, want %d", got, fastest)
		}
	}
}

func TestAMeterChargesUntimedRunsAtTheLastRate(t *testing.T) {
	m := meter{runs: 1}
	m.record(10)
	m.extend(5)
	m.runs += 4
	m.record(1000)
	if m.total != 15+3*15+1000 {
		t.Errorf("got %d", m.total)
	}
}
