package results_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/results/resultstest"
)

// colonnade returns r as one of the ways to use Colonnade.
func colonnade(r results.Result) results.Result {
	r.Design = "archetype"
	return r
}

func advise(group ...results.Result) results.Recommendation {
	s := resultstest.Run(group)
	s.Conclude(results.Scenario{Name: "game"})
	return s.Recommendations[0]
}

func TestSIMDIsRecommendedOnlyOnARealMargin(t *testing.T) {
	simd := func(ns float64) results.Result { return colonnade(steady("archetype-simd", ns)) }
	for _, c := range []struct {
		simd         results.Result
		choice, text string
	}{
		{simd(1 / 1.03), "archetype", "archetype-simd is not worth its extra work: it is 1.03× as fast as archetype."},
		{simd(1 / 1.09), "archetype", "is not worth its extra work"},
		{colonnade(resultstest.Of(game, "archetype-simd", 0.5, 0.5, 3, 0.5, 0.5, 3)), "archetype", "too noisy to judge"},
		{simd(1 / 1.2), "archetype-simd", "With Colonnade, SIMD makes a step 1.20× as fast."},
	} {
		rec := advise(c.simd, colonnade(steady("archetype", 1)), steady("map", 4))
		if rec.Strategy != c.choice || rec.Tied != nil || rec.Over != "map" || !strings.Contains(rec.Text, c.text) || (rec.NoGain == nil) != (c.choice != "archetype") {
			t.Errorf("got %+v, want %s and %q", rec, c.choice, c.text)
		}
	}
}

func TestANoisySlowStrategyIsNotATie(t *testing.T) {
	rec := advise(steady("a", 1), steady("b", 1.3), erratic("c"))
	if rec.Tied != nil || rec.Over != "b" || !strings.HasSuffix(rec.Text, "c took longer, but no real margin was shown.") {
		t.Errorf("got %+v", rec)
	}
}

// randomResult has a median from 1 to about 2, and anything from no noise to wild outliers.
func randomResult(r *rand.Rand, c results.Case, strategy string, rounds int) results.Result {
	ns, noise, outliers := 1+r.Float64()*r.Float64(), []float64{0.005, 0.03, 0.2}[r.IntN(3)], []float64{0, 0, 0.3}[r.IntN(3)]
	samples := make([]float64, rounds)
	for i := range samples {
		if samples[i] = ns * math.Exp(noise*r.NormFloat64()); r.Float64() < outliers {
			samples[i] *= math.Exp(r.NormFloat64())
		}
	}
	return resultstest.Of(c, strategy, samples...)
}

// checkAdvice tests what all advice promises, given the time of each name.
func checkAdvice(times map[string]float64, chosen string, tied []string, over string, margin float64) error {
	for _, name := range tied {
		if times[name] < times[chosen] || over != "" && times[name] > times[over] {
			return fmt.Errorf("%s is a tie, and is not between the choice and what is beaten", name)
		}
	}
	if over != "" && (margin <= 1.1 || math.Abs(margin*times[chosen]/times[over]-1) > 1e-9) {
		return fmt.Errorf("the margin is %v", margin)
	}
	return nil
}

func TestNoSlowerStrategyTiesWhileAFasterOneIsBeaten(t *testing.T) {
	r, telling := rand.New(rand.NewPCG(1, 2)), 0
	for range 400 {
		var group []results.Result
		times, rounds := map[string]float64{}, 6+r.IntN(12)
		for _, name := range []string{"archetype", "archetype-simd", "archetype-toggled", "bitmask", "map", "tree"} {
			result := randomResult(r, game, name, rounds)
			result.Design, _, _ = strings.Cut(name, "-")
			group, times[name] = append(group, result), result.NsPerOp
		}
		rec := advise(group...)
		if err := checkAdvice(times, rec.Strategy, rec.Tied, rec.Over, rec.Margin); err != nil {
			t.Fatalf("%v: %+v, of %v", err, rec, times)
		}
		recommended := append(rec.Tied, rec.Strategy)
		for name, ns := range times {
			chosen := slices.Contains(recommended, name)
			if chosen && strings.Contains(name, "-") && times["archetype"] <= 1.1*ns {
				t.Fatalf("%s is recommended on no real margin: %+v, of %v", name, rec, times)
			}
			if !chosen && !slices.Contains(rec.NoGain, name) && slices.ContainsFunc(recommended, func(o string) bool { return times[o] > ns }) {
				t.Fatalf("%s is passed over for a slower one: %+v, of %v", name, rec, times)
			}
		}
		if rec.Tied != nil && rec.Over != "" {
			telling++
		}
	}
	if telling < 40 {
		t.Errorf("only %d draws had both a tie and a margin", telling)
	}
}

func compared(groups ...[]results.Result) []results.Comparison {
	var scenarios []results.Scenario
	for _, g := range groups {
		scenarios = append(scenarios, results.Scenario{Name: g[0].Workload})
	}
	s := resultstest.Run(groups...)
	s.Conclude(scenarios...)
	return s.Comparisons
}

func TestNoSlowerScenarioTiesWhileAFasterOneIsBeaten(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var groups [][]results.Result
		times := map[string]float64{}
		for _, name := range []string{"a", "b", "c", "d"} {
			result := randomResult(r, results.Case{Workload: name, Entities: 900 + r.IntN(200)}, "map", 10)
			groups, times[name] = append(groups, []results.Result{result}), result.NsPerOp
		}
		c := compared(groups...)[0]
		if err := checkAdvice(times, c.Scenario, c.Tied, c.Over, c.Margin); err != nil || c.Tied == nil && c.Over == "" {
			t.Fatalf("%v: %+v", err, c)
		}
	}
}

func TestScenariosAreComparedByTheirSteps(t *testing.T) {
	few, many := results.Case{Workload: "few", Entities: 1000}, results.Case{Workload: "many", Entities: 4000}
	// An entity of many costs half as much, and its step twice as much.
	c := compared(
		[]results.Result{resultstest.Steady(many, "bitmask", 1), resultstest.Steady(many, "map", 2), resultstest.Steady(many, "tree", 9)},
		[]results.Result{resultstest.Steady(few, "bitmask", 2), resultstest.Steady(few, "map", 8.24)},
	)[0]
	const want = "few is faster, by a margin of 2.00× over many. many takes 4.00 µs a step with bitmask; few takes 2.00 µs a step with bitmask."
	if c.Summary() != want || c.Title() != "Comparison of many and few" {
		t.Errorf("got %q: %q", c.Title(), c.Summary())
	}
	if got := fmt.Sprint(c.Table()); got != "[strategy many few faster] [[bitmask 4.00 µs 2.00 µs few, by 2.00×] [map 8.00 µs 8.24 µs a tie]]" {
		t.Errorf("got the table %s", got)
	}
	if got := c.ByStrategy[1].Text; got != "No real margin was shown between many and few (a tie, within 10%)." {
		t.Errorf("got %q", got)
	}
}

// testdata/v1-scenarios.json stands for the files that users keep. Never record it again.
func TestPartsAndComparisonsLoadWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/v1-scenarios.json")
	if err != nil {
		t.Fatal(err)
	}
	s, _, err := results.Parse("v1-scenarios.json", data, 0)
	if err != nil {
		t.Fatal(err)
	}
	var again bytes.Buffer
	if err := s.WriteJSON(&again); err != nil || !slices.Equal(strings.Fields(again.String()), strings.Fields(string(data))) {
		t.Errorf("%v: the file was read as:\n%s", err, &again)
	}
}

func TestScenariosAreComparedOnTheirFastestStrategies(t *testing.T) {
	a, b := results.Case{Workload: "a", Entities: 1000}, results.Case{Workload: "b", Entities: 1000}
	group := func(plain float64, simd results.Result) []results.Result {
		return []results.Result{colonnade(resultstest.Steady(simd.Case, "archetype", plain)), colonnade(simd)}
	}
	// SIMD is recommended for b alone, though the two differ by little on either strategy.
	for why, simd := range map[string]results.Result{
		"a small gain": resultstest.Steady(a, "archetype-simd", 0.92),
		"a noisy gain": resultstest.Of(a, "archetype-simd", 0.88, 0.88, 3, 0.88, 0.88, 3, 0.88, 0.88, 0.88, 0.88),
	} {
		c := compared(group(1, simd), group(1, resultstest.Steady(b, "archetype-simd", 0.88)))[0]
		if c.Over != "" || c.Entries[0].Strategy != "archetype-simd" {
			t.Errorf("with %s: %s", why, c.Summary())
		}
	}
}

func TestTheTableGivesAMarginOnlyToTheScenarioThatHasIt(t *testing.T) {
	on := func(name string, samples ...float64) []results.Result {
		c := results.Case{Workload: name, Entities: 1000}
		if len(samples) > 1 {
			return []results.Result{resultstest.Of(c, "map", samples...)}
		}
		return []results.Result{resultstest.Steady(c, "map", samples[0])}
	}
	for want, c := range map[string]results.Comparison{
		"a, by 1.12× over c; no margin over b": compared(on("a", 1), on("b", 1.08), on("c", 1.12))[0],
		"too few samples":                      compared(on("a", 1, 1), on("b", 9, 9))[0],
	} {
		if _, rows := c.Table(); rows[0][len(rows[0])-1] != want {
			t.Errorf("got %q, want %q", rows, want)
		}
	}
}

func TestAGainThatIsTooNoisyToJudgeMarksTheAdviceNoisy(t *testing.T) {
	plain := colonnade(steady("archetype", 1))
	if rec := advise(plain, colonnade(resultstest.Of(game, "archetype-simd", 0.5, 0.5, 3, 0.5, 0.5, 3)), steady("map", 4)); !rec.Noisy {
		t.Errorf("got %+v", rec)
	}
	if rec := advise(plain, colonnade(steady("archetype-simd", 0.97)), steady("map", 4)); rec.Noisy {
		t.Errorf("got %+v", rec)
	}
}

func TestAMarginThatComesFromTheSearchIsNotCreditedToStorage(t *testing.T) {
	timed := func(strategy string, jostle, move float64) results.Result {
		r := steady(strategy, jostle+move)
		r.Parts = []results.Part{{Kind: results.SystemPart, Name: "jostle", NsPerOp: 1000 * jostle}, {Kind: results.SystemPart, Name: "move", NsPerOp: 1000 * move}}
		return r
	}
	for _, c := range []struct {
		group []results.Result
		said  bool
	}{
		{[]results.Result{timed("bitmask", 4, 2), timed("archetype", 9, 1)}, true},
		{[]results.Result{timed("bitmask", 9, 2), timed("archetype", 4, 1)}, true},
		{[]results.Result{timed("bitmask", 5, 6), timed("archetype", 4, 1)}, false},
		{[]results.Result{timed("bitmask", 4, 1), timed("map", 9, 1)}, false}, // these share a grid
		{[]results.Result{steady("bitmask", 4), steady("archetype", 9)}, false},
	} {
		s := resultstest.Run(c.group)
		s.Conclude(results.Scenario{Name: "game", Searching: []string{"jostle"}})
		if text := s.Recommendations[0].Text; strings.Contains(text, " Most of that margin is in jostle, where") != c.said {
			t.Errorf("got %q", text)
		}
	}
}
