package results

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

// A Comparison sets scenarios that were timed in the same rounds against each other. It goes
// by the time of a step, since two designs of one simulation may differ in their number of entities.
type Comparison struct {
	// Verdict is on each scenario with its fastest strategy. The recommended ones would not do: SIMD may
	// just earn its place in one scenario and just miss it in a twin, which would then seem slower.
	Verdict
	// ByStrategy has a verdict for each strategy that ran two or more of them.
	ByStrategy []Verdict `json:"by_strategy,omitempty"`
}

// A Verdict says which scenario is the fastest, and whether by a real margin.
type Verdict struct {
	Entries  []Entry  `json:"entries"`         // in the order that the scenarios were given
	Scenario string   `json:"scenario"`        // the one with the lowest time
	Tied     []string `json:"tied,omitempty"`  // the next fastest, for as long as none has a real margin over another
	Noisy    bool     `json:"noisy,omitempty"` // the tie may hide a real margin
	// Over is the fastest scenario over which it has a real margin.
	Over   string  `json:"over,omitempty"`
	Margin float64 `json:"margin,omitempty"` // Over's time divided by Scenario's
	Text   string  `json:"text"`

	tooFew bool // samples, to tell anything
}

// An Entry is one scenario on one strategy.
type Entry struct {
	Case
	Strategy string  `json:"strategy"`
	NsPerOp  float64 `json:"ns_per_op"`
	Ratio    float64 `json:"ratio"` // to the fastest entry
}

// A finalist is one scenario's results in a comparison.
type finalist struct {
	best Result
	all  []Result
}

func compare(heat []finalist) Comparison {
	var best, all []Result
	for _, f := range heat {
		best, all = append(best, f.best), append(all, f.all...)
	}
	c := Comparison{Verdict: newVerdict(best)}
	for _, same := range groupBy(all, strategyOf) {
		if len(same) > 1 {
			c.ByStrategy = append(c.ByStrategy, newVerdict(same))
		}
	}
	return c
}

func newVerdict(field []Result) Verdict {
	s := judge(field)
	best := s.leaders[0]
	v := Verdict{Scenario: best.Workload, Tied: namesOf(s.leaders[1:], workloadOf), Noisy: s.noisy}
	for _, r := range field {
		v.Entries = append(v.Entries, Entry{r.Case, r.Strategy, r.NsPerOp, math.Round(1e4*r.NsPerOp/best.NsPerOp) / 1e4})
	}
	if len(s.beaten) > 0 {
		v.Over, v.Margin = s.beaten[0].Workload, s.beaten[0].NsPerOp/best.NsPerOp
	}
	leaders := list(namesOf(s.leaders, workloadOf), "and")
	switch {
	case best.Interval == nil:
		v.tooFew = true
		v.Text = fmt.Sprintf("It takes %d samples to tell %s apart.", stats.MinSamples, leaders)
	case len(v.Tied) == 0:
		v.Text = fmt.Sprintf("%s is faster, by a margin of %s× over %s.", v.Scenario, count.Figure(v.Margin), v.Over)
	default:
		v.Text = fmt.Sprintf("No real margin was shown between %s (%s).", leaders, s.whyTied())
		if v.Over != "" {
			v.Text += fmt.Sprintf(" %s has one of %s× over %s.", v.Scenario, count.Figure(v.Margin), v.Over)
		}
	}
	v.Text += s.doubts(workloadOf)
	return v
}

// Title names the scenarios, and the settings that they share.
func (c Comparison) Title() string {
	shared := c.Entries[0].Case
	var names []string
	for _, e := range c.Entries {
		if names = append(names, e.Workload); e.Entities != shared.Entities {
			shared.Entities = 0
		}
	}
	shared.Workload = list(names, "and")
	return "Comparison of " + shared.String()
}

// Summary gives the verdict, and says which strategies it is on.
func (c Comparison) Summary() string {
	var times []string
	for _, e := range c.Entries {
		times = append(times, fmt.Sprintf("%s takes %s a step with %s", e.Workload, count.Nanoseconds(e.NsPerOp), e.Strategy))
	}
	return c.Text + " " + strings.Join(times, "; ") + "."
}

// Table returns a header, and for each strategy the time of each scenario's step and the outcome.
func (c Comparison) Table() (header []string, rows [][]string) {
	header = []string{"strategy"}
	for _, e := range c.Entries {
		header = append(header, e.Workload)
	}
	for _, v := range c.ByStrategy {
		row := make([]string, len(header), len(header)+1)
		for _, e := range v.Entries {
			row[0], row[1+slices.Index(header[1:], e.Workload)] = e.Strategy, count.Nanoseconds(e.NsPerOp)
		}
		rows = append(rows, append(row, v.outcome(len(c.Entries))))
	}
	return append(header, "faster"), rows
}

// outcome puts the verdict in a few words, for a table of the given number of scenarios.
func (v Verdict) outcome(scenarios int) string {
	switch {
	case v.tooFew:
		return "too few samples"
	case v.Over == "" && v.Noisy:
		return "too noisy to tell"
	case v.Over == "":
		return "a tie"
	}
	words := fmt.Sprintf("%s, by %s×", v.Scenario, count.Figure(v.Margin))
	if scenarios > 2 {
		words += " over " + v.Over
	}
	if len(v.Tied) > 0 {
		words += "; no margin over " + list(v.Tied, "or")
	}
	return words
}
