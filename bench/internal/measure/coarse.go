package measure

import (
	"math/rand/v2"
	"time"
)

// A coarse clock stands still for longer than most ops take, and sometimes for
// longer than a sample. One reading of an op is then 0 or a whole tick. The
// functions here take as many ops as it needs to get the mean right all the same.

const (
	// precision is the fewest ticks, or ops from tick to tick, that make a sample.
	precision = 50
	// mostTicks ends a sample whose resets take so long that ticks seldom fall in an op.
	mostTicks = 1000
)

// timeFromTickToTick starts at a tick, and stops at the first reading after
// another. The time is then short by no more than the last batch of ops, and by
// less than a tick.
func (c *contender) timeFromTickToTick(length time.Duration) (ops int, timed time.Duration) {
	op, tick := c.trial.Op, c.clock.Tick
	if c.opTime < length {
		op() // brings the world back into the cache
	}
	start := c.clock.NextTick()
	for {
		// Batches that grow with the count keep the clock's own cost out of short ops.
		batch := 1 + ops/(2*precision)
		for range batch {
			op()
		}
		ops += batch
		before := timed
		timed = c.clock.Since(start)
		if timed > before && timed >= length && (ops >= precision || timed >= precision*tick) {
			return ops, timed
		}
	}
}

// timeByCountingTicks is for ops with a reset between them. A tick falls within
// an op as often as its length deserves, so the sum of many readings is fair.
//
// That fails if the ops keep step with the clock, so each starts after a random
// pause. Pauses are shorter than a tick, and are measured out in readings of the clock.
func (c *contender) timeByCountingTicks(length time.Duration) (ops int, timed time.Duration) {
	tick, readingsInTick := c.clock.Tick, 1.0
	for from := c.clock.NextTick(); c.clock.Now() == from; {
		readingsInTick++
	}
	pauses := rand.New(rand.NewPCG(uint64(len(c.result.Samples)), 0))
	for start := c.clock.Now(); ; {
		ops, timed = ops+1, timed+c.play()
		spent := c.clock.Since(start)
		if spent >= length && (timed >= precision*tick || spent >= mostTicks*tick) {
			return ops, max(timed, tick)
		}
		longest := min(1, float64(spent)/float64(ops)/float64(tick)) // the time from op to op, in ticks
		for range int(pauses.Float64() * longest * readingsInTick) {
			c.clock.Now()
		}
	}
}
