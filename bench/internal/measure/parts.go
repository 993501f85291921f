package measure

import (
	"math"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/render"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

// sampleParts times each part of a step, over steps that take about the given time.
//
// These steps are no part of any sample, since the clocks stop fusion. But they are of the
// same world in the same rounds, so that the sum of the parts can be set against the whole.
func (c *contender) sampleParts(length time.Duration) {
	times := make([]time.Duration, len(c.trial.Parts))
	play := func() {
		c.reset()
		c.trial.TimedOp(times)
	}
	if !c.partsWarm || c.opTime < length {
		play()
		clear(times)
		c.partsWarm = true
	}
	ops := 0
	for start := c.clock.Now(); ops == 0 || c.clock.Since(start) < max(length, c.clock.Tick); ops++ {
		play()
	}
	sample := make([]float64, len(times))
	for i, t := range times {
		sample[i] = float64(t) / float64(ops)
	}
	c.partSamples = append(c.partSamples, sample)
}

// parts returns the median time of each part so far. On a coarse clock it returns the
// mean, since most readings of a short part are then 0.
func (c *contender) parts() (parts []results.Part) {
	if len(c.partSamples) == 0 {
		return nil
	}
	for i, p := range c.trial.Parts {
		times, sum := make([]float64, len(c.partSamples)), 0.0
		for k, sample := range c.partSamples {
			times[k], sum = sample[i], sum+sample[i]
		}
		ns := sum / float64(len(times))
		if c.clock.Tick == 0 {
			ns, _ = stats.Summarize(times)
		}
		part := results.Part{Kind: string(p.Kind), NsPerOp: significant(math.Round(ns))}
		if part.Kind == results.SystemPart {
			part.Name = render.Plain(p.Name)
		}
		parts = append(parts, part)
	}
	return parts
}
