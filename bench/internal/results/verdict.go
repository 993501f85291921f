package results

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

// A standing divides results from the same rounds by what can be said of them. All advice
// rests on one, whether it is about strategies or about scenarios.
type standing struct {
	// leaders is the fastest, and then the next for as long as no leader outruns it. So
	// every leader is at least as fast as every other result, however noisy some are.
	leaders []Result
	// noisy says that a leader is not shown to be near the fastest either.
	noisy bool
	// The others, fastest first: those that the fastest outruns, and the rest.
	beaten, unsure []Result
}

// judge returns the standing of one or more results, by the time of a whole op.
func judge(field []Result) standing {
	field = slices.SortedStableFunc(slices.Values(field), byOpTime)
	best, s := field[0], standing{leaders: field[:1]}
	for i, r := range field[1:] {
		switch {
		case len(s.leaders) == i+1 && !slices.ContainsFunc(s.leaders, func(l Result) bool { return l.outruns(r) }):
			s.leaders = field[:i+2]
			s.noisy = s.noisy || !stats.Alike(best.opTimes(), r.opTimes())
		case best.outruns(r):
			s.beaten = append(s.beaten, r)
		default:
			s.unsure = append(s.unsure, r)
		}
	}
	return s
}

// whyTied says why several lead.
func (s standing) whyTied() string {
	if s.noisy {
		return "too noisy to tell apart"
	}
	return fmt.Sprintf("a tie, within %.0f%%", 100*stats.Worthwhile)
}

// doubts returns a sentence on the results that are neither leaders nor beaten, after a space, if there are any.
func (s standing) doubts(name func(Result) string) string {
	if len(s.unsure) == 0 {
		return ""
	}
	return fmt.Sprintf(" %s took longer, but no real margin was shown.", list(namesOf(s.unsure, name), "and"))
}

func (r Result) outruns(other Result) bool { return stats.Outruns(r.opTimes(), other.opTimes()) }

// opTimes returns the samples as nanoseconds for an op.
func (r Result) opTimes() []float64 {
	times := make([]float64, len(r.Samples))
	for i, ns := range r.Samples {
		times[i] = ns * r.EntitiesPerOp()
	}
	return times
}

func byOpTime(a, b Result) int { return cmp.Compare(a.NsPerOp, b.NsPerOp) }

func strategyOf(r Result) string { return r.Strategy }
func workloadOf(r Result) string { return r.Workload }

func namesOf(rs []Result, name func(Result) string) (names []string) {
	for _, r := range rs {
		names = append(names, name(r))
	}
	return names
}
