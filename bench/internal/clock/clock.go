// Package clock tells the time for measurements, and knows how finely it can.
package clock

import (
	"math"
	"sync"
	"time"
)

// A Clock reads the time since some fixed moment.
type Clock struct {
	Now func() time.Duration
	// Tick is the step by which a coarse clock advances: from 0.5 to 15.6 ms on
	// Windows. It is 0 for a clock that is fine enough to time any sample.
	Tick time.Duration
}

// finestTick is the least step that counts as coarse.
const finestTick = 20 * time.Microsecond

// System returns the clock of this machine.
var System = sync.OnceValue(func() Clock {
	start := time.Now()
	return New(func() time.Duration { return time.Since(start) })
})

// New watches now for a few ticks to learn their length.
func New(now func() time.Duration) Clock {
	c, least := Clock{Now: now}, time.Duration(math.MaxInt64)
	// A wait for the processor can make a step look longer, but never shorter.
	for range 4 {
		from := c.NextTick()
		if least = min(least, c.after(from)-from); least < finestTick {
			return c
		}
	}
	c.Tick = least
	return c
}

// NextTick waits until the clock advances, and returns the new reading. At that
// moment even a coarse clock is right.
func (c Clock) NextTick() time.Duration { return c.after(c.Now()) }

func (c Clock) after(reading time.Duration) time.Duration {
	for {
		if now := c.Now(); now != reading {
			return now
		}
	}
}

// Since returns the time that has passed since an earlier reading.
func (c Clock) Since(reading time.Duration) time.Duration { return c.Now() - reading }
