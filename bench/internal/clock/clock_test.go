package clock

import (
	"testing"
	"time"
)

func TestTheTickIsLearntDespiteAStall(t *testing.T) {
	for step, want := range map[time.Duration]time.Duration{
		1: 0, time.Microsecond: 0, time.Millisecond: time.Millisecond, 15625 * time.Microsecond: 15625 * time.Microsecond,
	} {
		var now time.Duration
		readings := 0
		c := New(func() time.Duration {
			if readings++; readings == 3 {
				now += time.Second
			}
			now += 100
			return now.Truncate(step)
		})
		if c.Tick != want {
			t.Errorf("a clock with steps of %v: Tick = %v, want %v", step, c.Tick, want)
		}
	}
}
