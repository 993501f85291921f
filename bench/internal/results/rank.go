package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

// Rank fills in the ratio, rank and noise mark of one case's results, whose
// samples must come from the same rounds.
//
// A new rank starts only where every faster result beats every slower one, so
// two results that cannot be told apart always share a rank. Both are noisy
// unless that is because they are close.
func Rank(group []Result) {
	order := make([]*Result, len(group))
	for i := range group {
		order[i] = &group[i]
		group[i].Noisy = group[i].Interval == nil
	}
	slices.SortStableFunc(order, func(a, b *Result) int { return cmp.Compare(a.NsPerEntity, b.NsPerEntity) })
	rank, reach := 0, -1 // reach is the last place that something before it fails to beat
	for i, r := range order {
		if i > reach {
			rank = i + 1
		}
		r.Rank, r.Ratio = rank, math.Round(1e4*r.NsPerEntity/order[0].NsPerEntity)/1e4
		for j := i + 1; j < len(order); j++ {
			if !stats.Beats(r.Samples, order[j].Samples) {
				reach = max(reach, j)
				if !stats.Close(r.Samples, order[j].Samples) {
					r.Noisy, order[j].Noisy = true, true
				}
			}
		}
	}
}

// FastestFirst returns a sorted copy of one case's results.
func FastestFirst(group []Result) []Result {
	return slices.SortedStableFunc(slices.Values(group), func(a, b Result) int {
		return cmp.Compare(a.NsPerEntity, b.NsPerEntity)
	})
}

// Place writes r's rank within its case: "2", "2=" if shared, and with "?" if noisy.
func (r Result) Place(group []Result) string {
	if r.Interval == nil {
		return "?"
	}
	place := strconv.Itoa(r.Rank)
	if slices.ContainsFunc(group, func(o Result) bool { return o.Rank == r.Rank && o.Strategy != r.Strategy }) {
		place += "="
	}
	if r.Noisy {
		place += "?"
	}
	return place
}

// Leads reports whether r is the fastest of its case, or ties with it for a reason other than noise.
func (r Result) Leads() bool {
	return r.Rank == 1 && r.Interval != nil && (r.Ratio == 1 || !r.Noisy)
}

// Spread writes the reach of r's interval, such as "±3%".
func (r Result) Spread() string {
	if r.Interval == nil {
		return "±?"
	}
	return fmt.Sprintf("±%.0f%%", 100*r.Interval.Spread(r.NsPerEntity))
}

// marks explains the marks that Place puts on the results of s.
func (s *Set) marks() []string {
	var notes []string
	switch {
	case slices.ContainsFunc(s.Results, func(r Result) bool { return r.Interval == nil }):
		return []string{fmt.Sprintf("? Too few samples to rank: an interval needs %d.", stats.MinSamples)}
	case slices.ContainsFunc(s.Results, func(r Result) bool { return r.Noisy }):
		notes = append(notes, "? Too noisy to rank against a neighbour: take more samples, or quieten the machine.")
	}
	if len(groupBy(s.Results, func(r Result) string { return fmt.Sprint(r.Case, r.Rank) })) < len(s.Results) {
		notes = slices.Insert(notes, 0, fmt.Sprintf("= A tie: not shown to differ from a neighbour by more than %.0f%%.", 100*stats.Margin))
	}
	return notes
}
