package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

// Recommendation says which strategy to choose for a case, and by what margin.
type Recommendation struct {
	Case
	Strategy string   `json:"strategy"`       // the fastest
	Tied     []string `json:"tied,omitempty"` // those that it is not shown to beat
	// Over is the fastest strategy that it beats, of another design if there is one.
	Over   string  `json:"over,omitempty"`
	Margin float64 `json:"margin,omitempty"` // Over's time divided by Strategy's
	// Mark is the components to embed ecs.Toggled in, if that is how Colonnade does best.
	Mark []string `json:"mark,omitempty"`
	Text string   `json:"text"`
}

// toggledStrategy is Colonnade with the components that come and go marked as toggled.
const toggledStrategy = "archetype-toggled"

func isToggled(strategy string) bool {
	name, _, _ := strings.Cut(strategy, "#")
	return name == toggledStrategy
}

// adviseMarking names the changing components if toggling them makes the fastest strategy,
// or at least beats every other way to use Colonnade.
func (rec *Recommendation) adviseMarking(group []Result, changing []string) {
	field := FastestFirst(designs(group))
	i := slices.IndexFunc(field, func(r Result) bool { return isToggled(r.Strategy) })
	if i < 0 || len(changing) == 0 || field[i].Interval == nil {
		return
	}
	toggled, gain := field[i], ""
	if k := slices.IndexFunc(field, func(r Result) bool { return r.Design == toggled.Design && !isToggled(r.Strategy) }); k >= 0 {
		if !stats.Beats(toggled.Samples, field[k].Samples) {
			return
		}
		gain = fmt.Sprintf(", which makes it %s× as fast", count.Figure(field[k].NsPerEntity/toggled.NsPerEntity))
	} else if i > 0 {
		return
	}
	rec.Mark = changing
	rec.Text += fmt.Sprintf(" With Colonnade, embed ecs.Toggled in %s%s.", list(changing, "and"), gain)
}

// Conclude finds the crossovers of a sweep, and recommends a strategy for each
// case of the named scenario, if there is one. changing names its components that come and go.
func (s *Set) Conclude(scenario string, changing ...string) {
	if s.Sweep != nil {
		s.Sweep.Crossovers = s.findCrossovers(s.Sweep.Axis)
	}
	for _, group := range s.Cases() {
		if group[0].Workload != scenario {
			continue
		}
		if rec, ok := recommend(group); ok {
			rec.adviseMarking(group, changing)
			s.Recommendations = append(s.Recommendations, rec)
		}
	}
}

// recommend chooses among one case's ranked results. It never chooses a floor,
// and reports false if that leaves nothing.
func recommend(group []Result) (Recommendation, bool) {
	field := FastestFirst(designs(group))
	if len(field) == 0 {
		return Recommendation{}, false
	}
	best := field[0]
	rec := Recommendation{Case: best.Case, Strategy: best.Strategy}
	var beaten []Result
	noisy := false
	for _, r := range field[1:] {
		if stats.Beats(best.Samples, r.Samples) {
			beaten = append(beaten, r)
			continue
		}
		rec.Tied = append(rec.Tied, r.Strategy)
		noisy = noisy || !stats.Close(best.Samples, r.Samples)
	}
	switch {
	case len(field) == 1:
		rec.Text = fmt.Sprintf("Only %s was measured: add strategies to get a margin.", best.Strategy)
		return rec, true
	case best.Interval == nil:
		rec.Text = fmt.Sprintf("%s had the lowest time, %s× as fast as %s, but it takes %d samples to recommend it.",
			best.Strategy, count.Figure(field[1].NsPerEntity/best.NsPerEntity), field[1].Strategy, stats.MinSamples)
		return rec, true
	}
	rec.Text = "Use " + list(append([]string{best.Strategy}, rec.Tied...), "or")
	if noisy {
		rec.Text += " (too noisy to tell apart)"
	} else if len(rec.Tied) > 0 {
		rec.Text += " (a tie)"
	}
	rec.Text += fmt.Sprintf(": %s a step", count.Nanoseconds(best.NsPerOp))
	if len(beaten) > 0 {
		over := beaten[max(0, slices.IndexFunc(beaten, func(r Result) bool { return r.Design != best.Design }))]
		rec.Over, rec.Margin = over.Strategy, over.NsPerEntity/best.NsPerEntity
		rec.Text += fmt.Sprintf(", a margin of %s× over %s, with %.0f bytes an entity against %.0f",
			count.Figure(rec.Margin), over.Strategy, best.BytesPerEntity, over.BytesPerEntity)
	}
	rec.Text += "."
	return rec, true
}
