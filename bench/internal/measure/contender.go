package measure

import (
	"fmt"
	"math"
	"runtime"
	"runtime/metrics"
	"strconv"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/clock"
	"github.com/colonnade-ecs/colonnade/bench/internal/plan"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
)

// A world is warmed with warmOps. The checksum is taken after exactly
// checkedOps, so that it does not depend on the machine's speed.
const (
	warmOps    = 2
	checkedOps = 4
)

// A contender is one strategy's world for a job, and what is known of it so far.
type contender struct {
	job    *plan.Job
	entry  plan.Contender
	trial  *suite.Trial
	clock  clock.Clock
	result results.Result
	moved  int64     // bytes that an op reads and writes
	allocs []float64 // of the last op of each sample

	partSamples [][]float64 // nanoseconds an op, by sample and then by part
	partsWarm   bool        // whether this world has run a timed op

	opTime    time.Duration // of the latest ops
	buildTime time.Duration // what it took to build the world
	used      time.Duration // how long it has been sampled since
}

func (c *contender) build() error {
	start := c.clock.Now()
	trial, err := c.job.Work.Prepare(c.entry.Strategy, c.job.Params)
	if err != nil {
		return err
	}
	c.trial, c.partsWarm = trial, false
	for range warmOps {
		c.opTime = c.play()
	}
	runtime.GC()
	c.buildTime, c.used = c.clock.Since(start), 0
	return nil
}

func (c *contender) close() {
	if c.trial != nil {
		c.trial.Close()
		c.trial = nil
	}
}

func (c *contender) reset() {
	if c.trial.Reset != nil {
		c.trial.Reset()
	}
}

// play runs one op and returns its time.
func (c *contender) play() time.Duration {
	c.reset()
	start := c.clock.Now()
	c.trial.Op()
	return c.clock.Since(start)
}

// start builds the first world, and records all that is not a time.
func (c *contender) start() error {
	var before, after runtime.MemStats
	// The second collection frees what the first only took out of pools.
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&before)
	if err := c.build(); err != nil {
		return err
	}
	runtime.ReadMemStats(&after)
	t := c.trial
	live := max(0, int64(after.HeapAlloc)-int64(before.HeapAlloc)-t.Overhead)

	for range checkedOps - warmOps {
		c.opTime = c.play()
	}
	c.moved = t.Bytes
	c.result = results.Result{
		Case: c.job.Case, Strategy: c.entry.Label, Design: c.entry.Design, Floor: c.entry.AppendOnly, Parallel: c.entry.Parallel,
		BytesPerEntity: math.Round(10*float64(live)/float64(max(t.Population, 1))) / 10,
		DataBytes:      t.Touched,
		Checksum:       fmt.Sprintf("%016x", t.Checksum()),
	}
	return nil
}

// isDue reports whether the world should be built again. Where it lies in memory
// can move its time, so it is rebuilt as often as doubling the run's
// time pays for. A world with churn is kept: growing old is part of that work.
func (c *contender) isDue() bool {
	return c.used >= c.buildTime && !c.job.Work.Honours(suite.AxisChurn)
}

// sample adds one sample that takes about the given time, and at least one op.
// With parts it then times those too.
func (c *contender) sample(length time.Duration, parts bool) {
	allocated := allocatedBytes()
	var timed time.Duration
	ops, start := 0, c.clock.Now()
	switch coarse := c.clock.Tick > 0; {
	case coarse && c.trial.Reset == nil:
		ops, timed = c.timeFromTickToTick(length)
		c.opTime = timed / time.Duration(ops)
	case coarse:
		ops, timed = c.timeByCountingTicks(length)
	case c.opTime < length:
		c.play() // brings the world back into the cache that the others have used
		for began := c.clock.Now(); timed == 0 || c.clock.Since(began) < length; {
			n, elapsed := c.batch(length / 4)
			ops, timed = ops+n, timed+elapsed
		}
	}
	// Counting allocations stops the world, which only a long op can ignore.
	if last := c.playCounting(); ops == 0 {
		ops, timed, c.opTime = 1, max(last, 1), last
	}
	c.used += c.clock.Since(start)
	c.result.Ops += ops
	c.result.Samples = append(c.result.Samples, significant(float64(timed)/float64(ops)/float64(c.trial.Units)))
	if parts {
		c.sampleParts(length / 2)
	}
	if allocatedBytes()-allocated > 1<<20 {
		runtime.GC() // or the next contender would pay for this one's garbage
	}
}

// playCounting is play that also counts the op's allocations.
func (c *contender) playCounting() time.Duration {
	var before, after runtime.MemStats
	c.reset()
	runtime.ReadMemStats(&before)
	start := c.clock.Now()
	c.trial.Op()
	elapsed := c.clock.Since(start)
	runtime.ReadMemStats(&after)
	c.allocs = append(c.allocs, float64(after.Mallocs-before.Mallocs))
	return elapsed
}

// batch times as many ops as fit in length between two readings of the clock,
// or one op if each needs a reset.
func (c *contender) batch(length time.Duration) (int, time.Duration) {
	if c.trial.Reset != nil {
		c.opTime = c.play()
		return 1, c.opTime
	}
	n, op := int(min(max(1, length/max(c.opTime, 1)), 1<<20)), c.trial.Op
	if c.opTime == 0 {
		n = 16 // the clock was too coarse to tell
	}
	start := c.clock.Now()
	for range n {
		op()
	}
	elapsed := c.clock.Since(start)
	c.opTime = elapsed / time.Duration(n)
	return n, elapsed
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// significant rounds v to five digits, which is more than any run can tell.
func significant(v float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 4, 64), 64)
	return rounded
}
