package results_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/results/resultstest"
)

var game = results.Case{Workload: "game", Entities: 1000, Workers: 1}

func steady(strategy string, ns float64) results.Result {
	return resultstest.Steady(game, strategy, ns)
}

func erratic(strategy string) results.Result {
	return resultstest.Of(game, strategy, 0.5, 3, 0.6, 3, 0.7, 3, 0.8, 3, 0.9, 3)
}

func TestRanksSeparateOnlyWhatDiffers(t *testing.T) {
	for want, group := range map[string][]results.Result{
		"3 1 2":     {steady("a", 3), steady("b", 1), steady("c", 2)},
		"1= 1= 3":   {steady("a", 1), steady("b", 1.02), steady("c", 2)},
		"1= 1= 1=":  {steady("a", 1), steady("b", 1.04), steady("b#2", 1.06)},
		"1=? 1=? 3": {steady("a", 1), erratic("b"), steady("c", 10)},
		"? ?":       {resultstest.Of(game, "a", 1, 1), resultstest.Of(game, "b", 9, 9)},
	} {
		results.Rank(group)
		var places []string
		for _, r := range group {
			places = append(places, r.Place(group))
		}
		if got := strings.Join(places, " "); got != want {
			t.Errorf("got places %q, want %q", got, want)
		}
	}
}

func TestNoiseMakesNoLeader(t *testing.T) {
	r := resultstest.Run([]results.Result{steady("a", 1), erratic("b")}).Results
	if !r[0].Leads() || r[1].Leads() {
		t.Errorf("got %+v", r)
	}
}

func TestRecommendation(t *testing.T) {
	floor, variant := steady("floor", 0.1), steady("a-slow", 1.5)
	floor.Floor, variant.Design = true, "a"
	for want, group := range map[string][]results.Result{
		"Use a: 1.00 µs a step, a margin of 3.00× over b,":                               {floor, steady("b", 3), variant, steady("a", 1)},
		"Use a or b (a tie, within 10%): a takes 1.00 µs a step, a margin of 2.00× over": {steady("a", 1), steady("b", 1.01), steady("c", 2)},
		"Use a or b (too noisy to tell apart): a takes 1.00 µs a step.":                  {steady("a", 1), erratic("b")},
		"a had the lowest time, 9.00× as fast as b, but":                                 {resultstest.Of(game, "a", 1), resultstest.Of(game, "b", 9)},
		"Only a was measured": {floor, steady("a", 1)},
	} {
		s := resultstest.Run(group)
		s.Conclude(results.Scenario{Name: "game"})
		if len(s.Recommendations) != 1 || !strings.HasPrefix(s.Recommendations[0].Text, want) {
			t.Errorf("got %+v, want %q", s.Recommendations, want)
		}
	}
}

func TestRecommendationNamesTheComponentsToToggleWhereThatHelps(t *testing.T) {
	toggled := func(ns float64) results.Result {
		r := steady("archetype-toggled", ns)
		r.Design = "archetype"
		return r
	}
	for want, group := range map[string][]results.Result{
		". With Colonnade, embed ecs.Toggled in burning and wet, which makes it 8.00× as fast.": {steady("archetype", 8), toggled(1), steady("b", 2)},
		". With Colonnade, embed ecs.Toggled in burning and wet, which makes it 4.00× as fast.": {steady("archetype", 8), toggled(2), steady("b", 1)},
		". With Colonnade, embed ecs.Toggled in burning and wet.":                               {toggled(1), steady("b", 2)},
		"2.00× as fast without SIMD (the two were not timed together).":                         {colonnade(steady("archetype-simd", 1)), steady("archetype", 8), toggled(4)},
		"a small lead": {steady("b", 1.03), toggled(1)},
		"slower":       {steady("archetype", 1), toggled(2)},
		"a tie":        {steady("archetype", 1.01), toggled(1)},
		"beaten":       {steady("b", 1), toggled(2)},
	} {
		s := resultstest.Run(group)
		s.Conclude(results.Scenario{Name: "game", Changing: []string{"burning", "wet"}})
		rec, advised := s.Recommendations[0], want[len(want)-1] == '.'
		if advised && !strings.HasSuffix(rec.Text, want) || advised != strings.Contains(rec.Text, "embed") || advised != (len(rec.Toggle) == 2) {
			t.Errorf("got %+v, want %q", rec, want)
		}
	}
}

func TestCrossoversNeedAWinOnEachSide(t *testing.T) {
	s := resultstest.Sweep("game")
	want := []string{"level overtakes rising between 10k and 1M entities."}
	if got := s.Sweep.CrossoverNotes("game"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	last := &s.Results[len(s.Results)-3]
	*last = resultstest.Steady(last.Case, "rising", 4.1)
	if s.Conclude(); len(s.Sweep.Crossovers) != 0 {
		t.Errorf("curves that end in a tie crossed: %v", s.Sweep.Crossovers)
	}
}

func TestCachesAndBandwidth(t *testing.T) {
	s := resultstest.Sweep("game")
	curve := s.Curves()[0][0]
	if at, ok := curve.Outgrows(results.Entities, 32<<10); !ok || math.Round(at) != 1024 {
		t.Errorf("32-byte entities outgrow 32 KiB at %v, want 1024", at)
	}
	if at, ok := curve.Outgrows(results.Entities, 1<<30); ok {
		t.Errorf("outgrew 1 GiB at %v", at)
	}
	serial := curve[2] // 6 GB/s, from memory
	serial.Workers = 4
	parallel := serial
	parallel.Parallel = true
	if a, b := s.ShareOfBandwidth(serial), s.ShareOfBandwidth(parallel); math.Abs(a-6.0/16)+math.Abs(b-6.0/24) > 1e-9 {
		t.Errorf("got shares of %v and %v, want 6/16 and 6/24", a, b)
	}
}

func TestJSONRoundTrip(t *testing.T) {
	want := resultstest.Sweep("game")
	var b bytes.Buffer
	if err := want.WriteJSON(&b); err != nil {
		t.Fatal(err)
	}
	if got, _, err := results.Parse("f", b.Bytes(), 0); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// testdata/v1.json stands for the files that users keep. Never record it again.
func TestVersion1StillLoads(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	s, _, err := results.Parse("v1.json", data, 0)
	if err != nil {
		t.Fatal(err)
	}
	if r := s.Results[3]; r.Strategy != "tree" || r.Churn != 10 || len(r.Samples) != 6 || s.Sweep.Axis != results.Churn {
		t.Errorf("got %+v", r)
	}
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(results.Set)); err != nil {
		t.Errorf("a field of version 1 is gone: %v", err)
	}
}

func TestBadJSONNamesTheCause(t *testing.T) {
	const head = `{"version":1,"results":[{"workload":"w","strategy":"s","ns_per_op":1,`
	for text, want := range map[string]string{
		"{\n\"version\": 1,\n}":          "f:3: bad JSON",
		"{\n\"version\": 1,":             "f:2: the JSON is cut short",
		`{"version":2,"results":{}}`:     "version 2",
		`{"results":[]}`:                 `no "version"`,
		head + "\n" + `"samples":"x"}]}`: `f:2: "results.samples" holds a JSON string`,
		head + `"entities":100.000}]}`:   `"results.entities" holds a JSON number 100.000, where a whole number is expected`,
		head + `"samples":[1],"parts":[{"kind":"changes","ns_per_op":-1}]}]}`: `part 1 of "parts": "ns_per_op" is -1`,
		head + `"samples":[1],"parts":[{"kind":"system"}]}]}`:                 `a system has no "name"`,
		head + `"samples":[1],"parts":[{}]}]}`:                                `"kind" is missing`,
		`{"version":1,"comparisons":[{"margin":"2"}]}`:                        `f:1: "comparisons.margin" holds a JSON string`,
		head + `"samples":[]}]}`:                                              `"samples" is missing`,
		head + `"samples":[-1]}]}`:                                            "-1 is not a time",
		head + `"samples":[1],"ns_per_entity":2}]}`:                           `median of its "samples" is 1`,
		`{"version":1,"results":[{"workload":"w"}]}`:                          `"strategy" is missing`,
	} {
		if _, _, err := results.Parse("f", []byte(text), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
