// Package stats summarises and compares timings without assuming a distribution.
// Every sample given to it must be finite, and every time positive.
package stats

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

const (
	// MinSamples is the fewest samples that give a 95% interval for a median.
	MinSamples = 6
	// Margin is the relative difference below which two contenders tie however
	// steady they are: where code and data land in memory moves a time that much.
	Margin = 0.05
	// Worthwhile is the least relative difference that a decision should rest on. Two runs of
	// one program can differ by Margin, and a scenario is only a likeness of the real program.
	Worthwhile = 0.10
	// Alpha is the p-value below which a change between two runs is significant.
	Alpha = 0.05
)

// Interval is a confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Spread returns how far the interval reaches from center, as a fraction of center.
func (i Interval) Spread(center float64) float64 {
	return max(i.High/center-1, 1-i.Low/center)
}

// Summarize returns the median of at least one sample and its 95% confidence
// interval, which is nil with fewer than MinSamples.
func Summarize(samples []float64) (float64, *Interval) {
	s := benchmath.AssumeNothing.Summary(sorted(samples), 0.95)
	if math.IsInf(s.Lo, 0) || math.IsInf(s.Hi, 0) {
		return s.Center, nil
	}
	return s.Center, &Interval{s.Lo, s.Hi}
}

// Beats reports whether a is shown to be faster than b, given one sample of each
// for every round. It looks at the ratio within each round, so that a drift in
// the machine's speed cancels: the median ratio must pass Margin, and its 99%
// interval must exclude 1. With 6 or 7 rounds, all of them must agree.
func Beats(a, b []float64) bool {
	ratio, ok := pairedRatio(a, b)
	return ok && ratio.Center > 1+Margin && ratio.Lo > 1
}

// Outruns is Beats for a decision: both the median ratio and the ratio of the medians must pass Worthwhile.
func Outruns(a, b []float64) bool {
	ratio, ok := pairedRatio(a, b)
	if !ok {
		return false
	}
	medianA, _ := Summarize(a)
	medianB, _ := Summarize(b)
	return min(ratio.Center, medianB/medianA) > 1+Worthwhile && ratio.Lo > 1
}

// Close reports whether a and b, paired as for Beats, are within Margin of each
// other with too little noise to hide a difference of 25%.
func Close(a, b []float64) bool { return within(Margin, a, b) }

// Alike is Close for a decision, with Worthwhile in place of Margin.
func Alike(a, b []float64) bool { return within(Worthwhile, a, b) }

func within(margin float64, a, b []float64) bool {
	ratio, ok := pairedRatio(a, b)
	return ok && max(ratio.Center, 1/ratio.Center) <= 1+margin && max(ratio.Hi, 1/ratio.Lo) < 1.25
}

// pairedRatio summarises b/a round by round. It fails with too few rounds.
func pairedRatio(a, b []float64) (benchmath.Summary, bool) {
	ratios := make([]float64, min(len(a), len(b)))
	if len(ratios) < MinSamples {
		return benchmath.Summary{}, false
	}
	for i := range ratios {
		ratios[i] = b[i] / a[i]
	}
	s := benchmath.AssumeNothing.Summary(sorted(ratios), 0.99)
	s.Lo, s.Hi = max(s.Lo, slices.Min(ratios)), min(s.Hi, slices.Max(ratios))
	return s, true
}

// Significance returns the p-value of a Mann-Whitney test on two separate runs.
// It is not testable if so few samples could never give a p-value below Alpha.
func Significance(a, b []float64) (p float64, testable bool) {
	// The least p-value is 2 in the number of ways to interleave the samples.
	orderings := 1.0
	for i := 1; i <= len(a) && orderings < 1e6; i++ {
		orderings *= float64(len(b)+i) / float64(i)
	}
	testable = 2/orderings < Alpha
	if max(len(a), len(b)) <= mostExact {
		return exactP(a, b), testable
	}
	return min(1, benchmath.AssumeNothing.Compare(sorted(a), sorted(b)).P), testable
}

// Up to mostExact samples a side, benchmath doubles one tail of the exact
// distribution. With ties that is lopsided, so the answer depends on which side
// comes first, and can pass 1. With more samples its methods are sound.
const mostExact = 25

// exactP returns the share of all ways to deal the samples into groups of these
// sizes in which a group's sum of ranks is at least as far from its mean as a's is.
func exactP(a, b []float64) float64 {
	all := slices.Sorted(slices.Values(slices.Concat(a, b)))
	// Tied samples share the mean of their ranks. Twice that is a whole number.
	rank := func(v float64) int {
		below, _ := slices.BinarySearch(all, v)
		upTo, _ := slices.BinarySearch(all, math.Nextafter(v, math.Inf(1)))
		return below + 1 + upTo
	}
	// ways[k][sum] counts the groups of k samples, of those seen, with that sum of ranks.
	ways := make([][]float64, len(a)+1)
	for k := range ways {
		ways[k] = make([]float64, 2*k*len(all)+1)
	}
	ways[0][0] = 1
	for _, v := range all {
		for k, r := len(a), rank(v); k > 0; k-- {
			for sum, n := range ways[k-1] {
				ways[k][sum+r] += n
			}
		}
	}
	mean, seen := len(a)*(len(all)+1), 0
	for _, v := range a {
		seen += rank(v)
	}
	var asFar, total float64
	for sum, n := range ways[len(a)] {
		total += n
		if max(sum-mean, mean-sum) >= max(seen-mean, mean-seen) {
			asFar += n
		}
	}
	return asFar / total
}

// sorted copies the samples, because benchmath sorts them in place.
func sorted(samples []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(samples), &benchmath.DefaultThresholds)
}
