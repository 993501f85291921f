package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/render"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
)

// workloads returns the named workloads and the scenario, or else the defaults.
func (req Request) workloads(defaults []string) ([]suite.Workload, error) {
	names := req.Workloads
	if len(names) == 0 && req.Scenario == "" {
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
	if req.Scenario == "" {
		return works, nil
	}
	w, err := suite.LoadScenario(req.Scenario)
	if err != nil {
		return nil, usage.Errorf("%w", err)
	}
	w.Name = render.Plain(w.Name)
	if slices.ContainsFunc(works, func(o suite.Workload) bool { return o.Name == w.Name }) {
		return nil, usage.Errorf("%s: the scenario has the name of the workload %q: rename it, or run them apart", req.Scenario, w.Name)
	}
	return append(works, w), nil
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
