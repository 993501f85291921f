// Package plan turns what a user asked for into jobs, and refuses what cannot
// run before anything is built. All its errors match usage.Err.
package plan

import (
	"cmp"
	"slices"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/machine"
	"github.com/colonnade-ecs/colonnade/bench/internal/render"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
)

const defaultEntities = 16_000

// defaultWorkloads has one workload of each sort of storage work, and the models.
var defaultWorkloads = []string{
	"iterate", "iterate-fragmented", "random-access", "spawn", "add-remove", "despawn", "frame", "mixed",
	"ballistic", "seek", "neuron", "flock", "liquid",
}

// Request is what the user asked for. An empty field takes its default.
type Request struct {
	Workloads  []string
	Scenario   string
	Scenarios  []string
	Strategies []string
	Entities   []int
	Workers    []int
	Seed       uint64
	NoFusion   bool
}

// Plan is the jobs of one command, in order.
type Plan struct {
	Jobs      []Job
	Skipped   []results.Skip
	Axis      results.Axis       // set for a sweep
	Scenarios []results.Scenario // the workloads that came from files
}

// Job is one case and the strategies that compete on it.
type Job struct {
	results.Case
	Work       suite.Workload
	Params     suite.Params
	Contenders []Contender
	// Joined says that the job is timed in the same rounds as the one before it.
	Joined bool
}

// Contender is a strategy entered in a job.
type Contender struct {
	suite.Strategy
	Label  string // the name, with "#2" for the second entry of a strategy
	Design string // the name of the strategy that this is a variant of
	Bytes  int64  // the estimate of its heap
}

// Run plans every workload at every number of entities and of workers.
func Run(req Request) (*Plan, error) {
	works, err := req.workloads(defaultWorkloads)
	if err != nil {
		return nil, err
	}
	return req.expand(works, func(c results.Case) []results.Case { return []results.Case{c} })
}

// One plans a single strategy on a single case.
func One(req Request) (Job, error) {
	if len(req.Workloads) == 0 && len(req.Files()) == 0 {
		req.Workloads = []string{"frame"}
	}
	req.Strategies = orElse(req.Strategies, StrategyNames()[0])
	p, err := Run(req)
	if err != nil {
		return Job{}, err
	}
	if len(p.Jobs) > 1 || len(p.Jobs[0].Contenders) > 1 || len(p.Skipped) > 0 {
		return Job{}, usage.Errorf("a profile is of one workload or scenario, on one strategy, at one number of entities and of workers")
	}
	return p.Jobs[0], nil
}

// expand makes a job of each case that vary derives from the request's own cases.
func (req Request) expand(works []suite.Workload, vary func(results.Case) []results.Case) (*Plan, error) {
	entered, err := req.contenders()
	if err != nil {
		return nil, err
	}
	p, available := &Plan{}, machine.AvailableMemory()
	// A heat is jobs that share their rounds: one of a built-in workload, or one of each scenario.
	var heats, scenarioHeats [][]Job
	for i, w := range works {
		jobs, err := req.jobs(w, p.able(w, entered), vary)
		if err != nil {
			return nil, err
		}
		if i < len(works)-len(req.Files()) {
			heats = slices.AppendSeq(heats, slices.Chunk(jobs, 1))
			continue
		}
		p.Scenarios = append(p.Scenarios, describeScenario(w))
		for n, job := range jobs {
			if job.Joined = n < len(scenarioHeats); !job.Joined {
				scenarioHeats = append(scenarioHeats, nil)
			}
			scenarioHeats[n] = append(scenarioHeats[n], job)
		}
	}
	for _, heat := range append(heats, scenarioHeats...) {
		if err := estimate(heat, available); err != nil {
			return nil, err
		}
		p.Jobs = append(p.Jobs, heat...)
	}
	if len(p.Jobs) == 0 && entered[0].Toggles {
		return nil, usage.Errorf("%s has no component to toggle in %s: choose a workload that adds and removes one, or a scenario with [changing]", p.Skipped[0].Strategy, p.Skipped[0].Workload)
	}
	if len(p.Jobs) == 0 {
		return nil, usage.Errorf("%s cannot do %s: choose another strategy or workload", p.Skipped[0].Strategy, p.Skipped[0].Workload)
	}
	return p, nil
}

func describeScenario(w suite.Workload) results.Scenario {
	s := results.Scenario{Name: w.Name}
	for _, name := range w.Volatile() {
		s.Changing = append(s.Changing, render.Plain(name))
	}
	for _, name := range w.Searching() {
		s.Searching = append(s.Searching, render.Plain(name))
	}
	return s
}

// jobs returns the jobs of one workload, which are none if no contender can do it.
func (req Request) jobs(w suite.Workload, able []Contender, vary func(results.Case) []results.Case) (jobs []Job, err error) {
	if len(able) == 0 {
		return nil, nil
	}
	cases, err := req.cases(w)
	for _, base := range cases {
		for _, c := range vary(base) {
			jobs = append(jobs, Job{Case: c, Work: w, Params: req.params(c), Contenders: slices.Clone(able)})
		}
	}
	return jobs, err
}

// able returns the contenders that can do w, and records the others as skipped.
func (p *Plan) able(w suite.Workload, entered []Contender) []Contender {
	var able []Contender
	for _, c := range entered {
		if w.Supports(c.Strategy) {
			able = append(able, c)
		} else {
			p.Skipped = append(p.Skipped, results.Skip{Workload: w.Name, Strategy: c.Label})
		}
	}
	return able
}

func (req Request) cases(w suite.Workload) ([]results.Case, error) {
	var cases []results.Case
	for _, n := range orElse(req.Entities, cmp.Or(w.Entities, defaultEntities)) {
		for _, workers := range orElse(req.Workers, 1) {
			if workers < 1 || workers > suite.MaxWorkers {
				return nil, usage.Errorf("workers must be from 1 to %d, not %d", suite.MaxWorkers, workers)
			}
			if !w.Honours(suite.AxisWorkers) {
				workers = 1
			}
			if c := (results.Case{Workload: w.Name, Entities: n, Workers: workers}); !slices.Contains(cases, c) {
				cases = append(cases, c)
			}
		}
	}
	return cases, nil
}

func (req Request) params(c results.Case) suite.Params {
	p := suite.Params{
		Entities: c.Entities, Workers: c.Workers, Tables: c.Tables, Width: c.Width,
		Seed: req.Seed, Fusion: !req.NoFusion,
	}
	if c.Churn > 0 {
		p.Churn = new(c.Churn / 100)
	}
	return p
}

// estimate fills in the size of each contender of a heat, and fails if they do not fit together.
func estimate(heat []Job, available int64) error {
	var total int64
	var largest Contender
	for _, j := range heat {
		for i := range j.Contenders {
			c := &j.Contenders[i]
			bytes, err := j.Work.Estimate(c.Strategy, j.Params)
			if err != nil {
				return usage.Errorf("%w", err)
			}
			c.Bytes = bytes + bytes/4 // room for the collector to work in
			total += c.Bytes
			if c.Bytes > largest.Bytes {
				largest = *c
			}
		}
	}
	switch j := heat[0]; {
	case total <= available:
		return nil
	case len(heat) > 1:
		return usage.Errorf("%s and the scenarios beside it need about %s of memory together, and %s is available: use fewer entities, strategies or scenarios",
			j.Case, count.Bytes(total), count.Bytes(available))
	case len(j.Contenders) == 1:
		return usage.Errorf("%s needs about %s of memory, and %s is available: use fewer entities",
			j.Case, count.Bytes(total), count.Bytes(available))
	default:
		return usage.Errorf("%s needs about %s of memory (%s of it for %s), and %s is available: use fewer entities or strategies",
			j.Case, count.Bytes(total), count.Bytes(largest.Bytes), largest.Label, count.Bytes(available))
	}
}

func orElse[T any](values []T, fallback T) []T {
	if len(values) == 0 {
		return []T{fallback}
	}
	return values
}
