package plan

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
)

func describe(p *Plan, err error) string {
	if err != nil {
		return fmt.Sprintf("%v (bad input: %v)", err, errors.Is(err, usage.Err))
	}
	var jobs []string
	for _, j := range p.Jobs {
		job := j.Case.String() + ":"
		for _, c := range j.Contenders {
			job += " " + c.Label
		}
		jobs = append(jobs, job)
	}
	return strings.Join(jobs, "; ")
}

func request(workloads, strategies string, workers ...int) Request {
	return Request{Workloads: strings.Fields(workloads), Strategies: strings.Fields(strategies), Workers: workers}
}

func TestPlans(t *testing.T) {
	for _, c := range [][2]string{
		{describe(Run(request("Frame frame", "tree TREE"))), "frame, 16k entities: tree tree#2"},
		{describe(Run(request("spawn despawn", "slices map"))), "spawn, 16k entities: slices map; despawn, 16k entities: map"},
		{describe(Run(request("spawn frame", "map", 1, 2))), "spawn, 16k entities: map; frame, 16k entities: map; frame, 16k entities, 2 workers: map"},
		{describe(Sweep(request("", "map"), "churn", []float64{10, 0.5, 10})), "mixed, 16k entities, 0.5% churn: map; mixed, 16k entities, 10% churn: map"},
		{describe(Sweep(request("", "map", 4, 1), "workers", nil)), "frame, 16k entities: map; frame, 16k entities, 4 workers: map"},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %s\nwant %s", c[0], c[1])
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, got := range map[string]string{
		"slices cannot do despawn":       describe(Run(request("despawn", "slices"))),
		"workers must be from 1 to":      describe(Run(request("spawn", "", 5000))),
		"spawn does not vary with":       describe(Sweep(request("spawn", ""), "tables", nil)),
		"two or more values":             describe(Sweep(Request{}, "", []float64{5, 5})),
		"multiple of 8":                  describe(Sweep(Request{}, "width", []float64{8, 12})),
		"positive whole number, not 1.5": describe(Sweep(Request{}, "tables", []float64{1, 1.5})),
		"percentage above 0":             describe(Sweep(Request{}, "churn", []float64{0, 1})),
		"varies only width":              describe(Sweep(request("", "", 1, 2), "width", nil)),
		"not both":                       describe(Sweep(request("", "", 1, 2), "workers", []float64{1, 2})),
		"TiB of memory":                  describe(Sweep(Request{Entities: []int{1e8}}, "width", []float64{4088, 4096})),
	} {
		if !strings.Contains(got, want) || !strings.HasSuffix(got, "(bad input: true)") {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}

func TestEverySweepHasDefaultsThatPlan(t *testing.T) {
	for _, axis := range Axes {
		if p, err := Sweep(request("", "bitmask"), axis, nil); err != nil || len(p.Jobs) < 2 {
			t.Errorf("%s: got %s", axis, describe(p, err))
		}
	}
}

func TestScenariosAreJoinedCaseByCase(t *testing.T) {
	const path = "../../scenarios/particles.toml"
	req := request("frame", "map", 1, 2)
	req.Scenario, req.Scenarios = path, []string{"../../scenarios/open-world.toml", path}
	p, err := Run(req)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, j := range p.Jobs {
		got = append(got, fmt.Sprint(j.Workload, " ", j.Workers, " ", j.Joined))
	}
	const want = "frame 1 false, frame 2 false, particles 1 false, open-world 1 true, particles#2 1 true, particles 2 false, open-world 2 true, particles#2 2 true"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
	alone := p.Jobs[2].Contenders[0].Bytes
	if estimate(p.Jobs[2:3], alone) != nil || estimate(p.Jobs[2:5], alone) == nil {
		t.Error("scenarios are not required to fit in memory together")
	}
}

// scenarioFile writes a scenario of one kind and one system, which has the given keys too.
func scenarioFile(t *testing.T, name, keys string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scenario.toml")
	text := fmt.Sprintf("name = %q\ncomponents.a = 8\nkind = [{share = 1, components = ['a']}]\n[[system]]\nname = 'think'\nwrites = ['a']\n%s", name, keys)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestScenariosKeepApartInBenchmarkNames(t *testing.T) {
	req := request("", "map")
	for _, name := range []string{"my game", "my_game", "my/game", "my  game", "other", "/", "\u202e"} {
		req.Scenarios = append(req.Scenarios, scenarioFile(t, name, ""))
	}
	p, err := Run(req)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, j := range p.Jobs {
		name := results.Result{Case: j.Case}.BenchmarkName()
		if seen[name] {
			t.Errorf("two scenarios are called %s", name)
		}
		seen[name] = true
	}
	if p.Jobs[4].Workload != "other" {
		t.Errorf("a name that no other has became %q", p.Jobs[4].Workload)
	}
}

func TestAStepThatWouldTakeMinutesIsRefused(t *testing.T) {
	const dense = "neighbours = {count = 1000, arithmetic = 10_000}"
	for _, c := range []struct {
		keys     string
		entities int
		want     string
	}{
		{dense, 100_000, `a step of game would take about 1001 billion operations, most of all in system "think"; the limit is 100 billion`},
		{"arithmetic = 10_000", 20_000_000, "about 200 billion operations"},
		{dense, 5000, "game, 5k entities: map"},
	} {
		req := request("", "map")
		req.Scenario, req.Entities = scenarioFile(t, "game", c.keys), []int{c.entities}
		if got := describe(Run(req)); !strings.Contains(got, c.want) || strings.Contains(got, "bad input: false") {
			t.Errorf("got %s, want %q", got, c.want)
		}
	}
}

func TestAPlanNamesTheSystemsThatSearch(t *testing.T) {
	p, err := Run(Request{Scenario: scenarioFile(t, "game", "neighbours.count = 1")})
	if err != nil || fmt.Sprint(p.Scenarios[0].Searching) != "[think]" {
		t.Errorf("got %+v, %v", p, err)
	}
}
