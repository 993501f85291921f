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
	Strategy string   `json:"strategy"`        // the fastest, leaving out those in NoGain
	Tied     []string `json:"tied,omitempty"`  // the next fastest, for as long as none has a real margin over another
	Noisy    bool     `json:"noisy,omitempty"` // noise may hide a real margin, in the tie or for one in NoGain
	// Over is a strategy over which it has a real margin: the fastest of another design, if there is one.
	Over   string  `json:"over,omitempty"`
	Margin float64 `json:"margin,omitempty"` // Over's time divided by Strategy's
	// NoGain is the ways to use Colonnade that take extra work, and differ from the plain way by no real margin.
	NoGain []string `json:"no_gain,omitempty"`
	// Toggle is the components to embed ecs.Toggled in, if that pays with Colonnade.
	Toggle []string `json:"toggle,omitempty"`
	Text   string   `json:"text"`
}

// A Scenario is a workload that came from a user's file.
type Scenario struct {
	Name      string
	Changing  []string // its components that come and go
	Searching []string // its systems that search for neighbours
}

// Conclude finds the crossovers of a sweep, recommends a strategy for each case of
// the scenarios, and compares them. The nth cases of all must be from the same rounds.
func (s *Set) Conclude(scenarios ...Scenario) {
	if s.Sweep != nil {
		s.Sweep.Crossovers = s.findCrossovers(s.Sweep.Axis)
	}
	var heats [][]finalist
	seen := map[string]int{} // cases, by scenario
	for _, group := range s.Cases() {
		i := slices.IndexFunc(scenarios, func(sc Scenario) bool { return sc.Name == group[0].Workload })
		if i < 0 {
			continue
		}
		best := FastestFirst(group)[0] // which is a floor, if nothing else was measured
		if field := FastestFirst(designs(group)); len(field) > 0 {
			best = field[0]
			rec := recommend(field, scenarios[i].Searching)
			rec.adviseMarking(field, scenarios[i].Changing)
			s.Recommendations = append(s.Recommendations, rec)
		}
		n := seen[best.Workload]
		if seen[best.Workload]++; n == len(heats) {
			heats = append(heats, nil)
		}
		heats[n] = append(heats[n], finalist{best, group})
	}
	for _, heat := range heats {
		if len(heat) > 1 {
			s.Comparisons = append(s.Comparisons, compare(heat))
		}
	}
}

// The plain way to use Colonnade, and those that ask more of the programmer: to write kernels, and to mark components.
const (
	plainStrategy   = "archetype"
	simdStrategy    = "archetype-simd"
	toggledStrategy = "archetype-toggled"
)

// is reports whether a label, which may end as in "#2", is that of the strategy.
func is(label, strategy string) bool {
	name, _, _ := strings.Cut(label, "#")
	return name == strategy
}

func (r Result) takesWork() bool {
	return is(r.Strategy, simdStrategy) || is(r.Strategy, toggledStrategy)
}

// plainForm returns the first result of r's design that takes no extra work, if r does.
func plainForm(field []Result, r Result) (Result, bool) {
	i := slices.IndexFunc(field, func(o Result) bool { return o.Design == r.Design && !o.takesWork() })
	if i < 0 || !r.takesWork() {
		return Result{}, false
	}
	return field[i], true
}

// recommend chooses among one case's results, which come fastest first.
func recommend(field []Result, searching []string) Recommendation {
	best := field[0]
	rec := Recommendation{Case: best.Case, Strategy: best.Strategy}
	switch {
	case len(field) == 1:
		rec.Text = fmt.Sprintf("Only %s was measured: add strategies to get a margin.", best.Strategy)
		return rec
	case best.Interval == nil:
		rec.Tied, rec.Noisy = namesOf(field[1:], strategyOf), true
		rec.Text = fmt.Sprintf("%s had the lowest time, %s× as fast as %s, but it takes %d samples to recommend it.",
			best.Strategy, count.Figure(field[1].NsPerEntity/best.NsPerEntity), field[1].Strategy, stats.MinSamples)
		return rec
	}
	field, why := rec.setAsideNoGain(field)
	s := judge(field)
	best = s.leaders[0]
	rec.Strategy, rec.Tied, rec.Noisy = best.Strategy, namesOf(s.leaders[1:], strategyOf), rec.Noisy || s.noisy
	rec.Text = "Use " + list(namesOf(s.leaders, strategyOf), "or")
	if len(rec.Tied) > 0 {
		rec.Text += fmt.Sprintf(" (%s): %s takes", s.whyTied(), best.Strategy)
	} else {
		rec.Text += ":"
	}
	rec.Text += fmt.Sprintf(" %s a step", count.Nanoseconds(best.NsPerOp))
	if len(s.beaten) > 0 {
		over := s.beaten[max(0, slices.IndexFunc(s.beaten, func(r Result) bool { return r.Design != best.Design }))]
		rec.Over, rec.Margin = over.Strategy, over.NsPerEntity/best.NsPerEntity
		rec.Text += fmt.Sprintf(", a margin of %s× over %s, with %.0f bytes an entity against %.0f",
			count.Figure(rec.Margin), over.Strategy, best.BytesPerEntity, over.BytesPerEntity)
		why = searchCaveat(best, over, searching) + why
	}
	rec.Text += "." + why + s.doubts(strategyOf)
	return rec
}

// searchCaveat returns a sentence, after a space, if most of best's lead is in systems that search.
// Colonnade searches with package space and all its rivals with one grid, so a lead of one side
// over the other there is no reason to store entities its way.
func searchCaveat(best, over Result, searching []string) string {
	if (best.Design == plainStrategy) == (over.Design == plainStrategy) {
		return ""
	}
	var ahead []string
	lead := 0.0
	for i, p := range best.Parts {
		if p.Kind != SystemPart || !slices.Contains(searching, p.Name) {
			continue
		}
		gap := over.Parts[i].NsPerOp - p.NsPerOp
		if lead += gap; gap > 0 {
			ahead = append(ahead, p.Name)
		}
	}
	if lead <= (over.NsPerOp-best.NsPerOp)/2 {
		return ""
	}
	return fmt.Sprintf(" Most of that margin is in %s, where the two search for neighbours by different code, so it may not be due to storage.", list(ahead, "and"))
}

// setAsideNoGain returns the field without the strategies whose extra work makes no real
// difference, and a sentence on each. If SIMD does pay, a sentence says by how much.
func (rec *Recommendation) setAsideNoGain(field []Result) (kept []Result, why string) {
	for _, r := range field {
		plain, ok := plainForm(field, r)
		if !ok || r.outruns(plain) || plain.outruns(r) {
			kept = append(kept, r)
			// adviseMarking speaks for toggling.
			if ok && is(r.Strategy, simdStrategy) && r.outruns(plain) {
				why += fmt.Sprintf(" With Colonnade, SIMD makes a step %s× as fast.", count.Figure(plain.NsPerEntity/r.NsPerEntity))
			}
			continue
		}
		rec.NoGain = append(rec.NoGain, r.Strategy)
		format := " %s is not worth its extra work: it is %s× as fast as %s."
		if r.NsPerEntity < plain.NsPerEntity && !stats.Alike(r.Samples, plain.Samples) {
			format = " %s is too noisy to judge: it seems %s× as fast as %s, so take more samples."
			rec.Noisy = true
		}
		why += fmt.Sprintf(format, r.Strategy, count.Figure(plain.NsPerEntity/r.NsPerEntity), plain.Strategy)
	}
	return kept, why
}

// adviseMarking names the changing components if toggling them has a real margin over
// the plain way to use Colonnade or, if that was not measured, over the next strategy.
func (rec *Recommendation) adviseMarking(field []Result, changing []string) {
	i := slices.IndexFunc(field, func(r Result) bool { return is(r.Strategy, toggledStrategy) })
	if i < 0 || len(changing) == 0 {
		return
	}
	toggled, gain := field[i], ""
	if plain, ok := plainForm(field, toggled); ok && toggled.outruns(plain) {
		gain = fmt.Sprintf(", which makes it %s× as fast", count.Figure(plain.NsPerEntity/toggled.NsPerEntity))
	} else if ok || i > 0 || len(field) == 1 || !toggled.outruns(field[1]) {
		return
	}
	if slices.ContainsFunc(field[:i], func(r Result) bool { return is(r.Strategy, simdStrategy) }) {
		gain += " without SIMD (the two were not timed together)"
	}
	rec.Toggle = changing
	rec.Text += fmt.Sprintf(" With Colonnade, embed ecs.Toggled in %s%s.", list(changing, "and"), gain)
}
