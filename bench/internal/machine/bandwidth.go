package machine

import (
	"context"
	"sync"

	"github.com/colonnade-ecs/colonnade/bench/internal/clock"
	"github.com/colonnade-ecs/colonnade/column/vec"
)

// Bandwidth is how fast the machine streams data that fits in one level.
type Bandwidth struct {
	Level  string  `json:"level"` // a cache's name, or "memory"
	Bytes  int64   `json:"bytes"` // the size of the data streamed
	Cores  int     `json:"cores"`
	GBPerS float64 `json:"gb_per_s"`
}

const (
	minMemoryBytes = 64 << 20
	maxMemoryBytes = 2 << 30
	// trialBytes is the least that one trial streams, so that starting it costs nothing to speak of.
	trialBytes = 64 << 20
	// trialTicks is the least that it lasts on a coarse clock.
	trialTicks = 20
	trials     = 5
)

// MeasureBandwidth measures one core in each cache, with data of half the
// cache's size, and then main memory with one core and with all of them.
// If ctx is cancelled it returns the levels finished so far.
func MeasureBandwidth(ctx context.Context, f Facts) []Bandwidth {
	var levels []Bandwidth
	large := int64(minMemoryBytes)
	for _, c := range f.Caches {
		levels = append(levels, Bandwidth{Level: c.Name, Bytes: c.Bytes / 2, Cores: 1})
		large = max(large, 4*c.Bytes)
	}
	large = max(min(large, maxMemoryBytes, AvailableMemory()/4), 1<<20)
	levels = append(levels, Bandwidth{Level: "memory", Bytes: large, Cores: 1})
	if f.GOMAXPROCS > 1 {
		levels = append(levels, Bandwidth{Level: "memory", Bytes: large, Cores: f.GOMAXPROCS})
	}
	data := make([]float64, large/8)
	vec.Fill(data, 1) // untouched pages would all map to one page of zeros
	for i, l := range levels {
		if ctx.Err() != nil {
			return levels[:i]
		}
		levels[i].GBPerS = stream(data[:min(l.Bytes, large)/8], l.Cores)
	}
	return levels
}

// stream returns the best rate of two kernels, counting the bytes that the
// program reads and writes. The best, not the median: this is a ceiling.
func stream(data []float64, cores int) float64 {
	kernels := []struct {
		run      func(dst, src []float64)
		accesses int // for each element of dst
	}{
		{func(dst, src []float64) { copy(dst, src) }, 2},
		{vec.Add[float64], 3},
	}
	n := len(data) / 2 / cores
	passes := max(1, trialBytes/(8*len(data)))
	best := 0.0
	for range trials {
		for _, k := range kernels {
			ns := timePass(clock.System(), &passes, func() {
				var wg sync.WaitGroup
				for core := range cores {
					part := data[2*n*core:]
					wg.Go(func() {
						for range passes {
							k.run(part[:n], part[n:2*n])
						}
					})
				}
				wg.Wait()
			})
			best = max(best, 8*float64(k.accesses)*float64(n*cores)/ns)
		}
	}
	return best
}

// timePass returns the nanoseconds for one of the passes that trial makes. It
// raises their number until the trial is long enough for the clock.
func timePass(c clock.Clock, passes *int, trial func()) float64 {
	for ; ; *passes *= 2 {
		start := c.Now()
		trial()
		if elapsed := c.Since(start); elapsed > trialTicks*c.Tick {
			return float64(elapsed) / float64(*passes)
		}
	}
}
