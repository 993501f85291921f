package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/render"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
)

// Files returns the paths of the request's scenarios.
func (req Request) Files() []string {
	if req.Scenario == "" {
		return req.Scenarios
	}
	return append([]string{req.Scenario}, req.Scenarios...)
}

// workloads returns the named workloads and then the scenarios, or else the defaults.
func (req Request) workloads(defaults []string) ([]suite.Workload, error) {
	names := req.Workloads
	if len(names) == 0 && len(req.Files()) == 0 {
		names = defaults
	}
	picked, err := pick("workload", names, WorkloadNames())
	if err != nil {
		return nil, err
	}
	var works []suite.Workload
	for n, i := range picked {
		if !slices.Contains(picked[:n], i) {
			works = append(works, suite.Workloads()[i])
		}
	}
	scenarios, err := loadScenarios(req.Files())
	if err != nil {
		return nil, err
	}
	for i, w := range scenarios {
		if slices.ContainsFunc(works, func(o suite.Workload) bool { return o.Name == w.Name }) {
			return nil, usage.Errorf("%s: the scenario has the name of the workload %q: rename it, or run them apart", req.Files()[i], w.Name)
		}
	}
	return append(works, scenarios...), nil
}

// loadScenarios reads the files, and gives each scenario a name of its own. A second design
// often starts as a copy of the first, so those that share a name go by their paths.
// Names must differ even as benchmarks spell them, or compare would pool two scenarios.
func loadScenarios(paths []string) ([]suite.Workload, error) {
	spelling := results.InBenchmarkName
	works, uses := make([]suite.Workload, len(paths)), map[string]int{}
	for i, path := range paths {
		w, err := suite.LoadScenario(path)
		if err != nil {
			return nil, usage.Errorf("%w", err)
		}
		w.Name = render.Plain(w.Name)
		works[i] = w
		if !slices.Contains(paths[:i], path) {
			uses[spelling(w.Name)]++
		}
	}
	taken := map[string]bool{}
	for i := range works {
		w := &works[i]
		if uses[spelling(w.Name)] > 1 {
			w.Name = render.Plain(paths[i])
		}
		for stem, n := w.Name, 2; taken[spelling(w.Name)]; n++ {
			w.Name = fmt.Sprint(stem, "#", n)
		}
		taken[spelling(w.Name)] = true
	}
	return works, nil
}

func (req Request) contenders() ([]Contender, error) {
	names := StrategyNames()
	picked, err := pick("strategy", orElse(req.Strategies, all), names)
	if err != nil {
		return nil, err
	}
	var entered []Contender
	times := map[int]int{}
	for _, i := range picked {
		c := Contender{Strategy: suite.Strategies()[i], Label: names[i], Design: names[i]}
		if times[i]++; times[i] > 1 {
			c.Label += fmt.Sprint("#", times[i])
		}
		if stem, _, _ := strings.Cut(c.Name, "-"); slices.Contains(names, stem) {
			c.Design = stem
		}
		entered = append(entered, c)
	}
	return entered, nil
}

// all stands for every workload or every strategy.
const all = "all"

// pick returns the index in choices of each name.
func pick(what string, names, choices []string) ([]int, error) {
	var picked []int
	for _, name := range names {
		i, err := usage.Choose(what, name, append(slices.Clip(choices), all))
		if err != nil {
			return nil, err
		}
		for k := range choices {
			if k == i || i == len(choices) {
				picked = append(picked, k)
			}
		}
	}
	return picked, nil
}

// WorkloadNames lists the built-in workloads.
func WorkloadNames() []string {
	var names []string
	for _, w := range suite.Workloads() {
		names = append(names, w.Name)
	}
	return names
}

// StrategyNames lists the strategies.
func StrategyNames() []string {
	var names []string
	for _, s := range suite.Strategies() {
		names = append(names, s.Name)
	}
	return names
}
