// Package resultstest makes up results for tests.
package resultstest

import (
	"github.com/colonnade-ecs/colonnade/bench/internal/machine"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

// Steady returns a result with ten samples within 1% of ns.
func Steady(c results.Case, strategy string, ns float64) results.Result {
	var samples []float64
	for i := range 10 {
		samples = append(samples, ns*(1+(float64(i)-4.5)/500))
	}
	return Of(c, strategy, samples...)
}

// Of returns a result with the given samples, for 32 bytes of data an entity.
func Of(c results.Case, strategy string, samples ...float64) results.Result {
	median, interval := stats.Summarize(samples)
	return results.Result{
		Case: c, Strategy: strategy, Design: strategy, Samples: samples, Ops: 100 * len(samples),
		NsPerEntity: median, Interval: interval, NsPerOp: median * float64(c.Entities),
		BytesPerEntity: 50, DataBytes: 32 * int64(c.Entities), GBPerS: 48 / median, Checksum: "00000000000000ab",
	}
}

// Run returns a set with the ranked results of each case.
func Run(cases ...[]results.Result) *results.Set {
	s := &results.Set{
		Version: results.Version, Date: "2026-01-02T03:04:05Z", Seed: 1, Fusion: true,
		Build: results.Build{Version: "v1.0.0", Commit: "0123456789ab", Go: "go1.26.0", SIMD: "avx2", Kernels: "avx512"},
		Machine: machine.Facts{
			CPU: "Test CPU", Cores: 4, GOMAXPROCS: 4, OS: "linux", Arch: "amd64",
			Caches: []machine.Cache{{Name: "L1", Bytes: 32 << 10}, {Name: "L2", Bytes: 1 << 20}},
		},
	}
	for _, group := range cases {
		results.Rank(group)
		s.Results = append(s.Results, group...)
	}
	return s
}

// Sweep returns a concluded sweep of a scenario over 100, 10k and 1M entities, in
// which "rising" is the fastest until "level" passes it after 10k.
func Sweep(workload string) *results.Set {
	var cases [][]results.Result
	for i, n := range []int{100, 10_000, 1_000_000} {
		c := results.Case{Workload: workload, Entities: n, Workers: 1}
		cases = append(cases, []results.Result{
			Steady(c, "rising", []float64{1, 2, 8}[i]), Steady(c, "level", 4), Steady(c, "archetype-columns", 300),
		})
	}
	s := Run(cases...)
	s.Sweep = &results.Sweep{Axis: results.Entities, Bandwidth: []machine.Bandwidth{
		{Level: "L1", Cores: 1, GBPerS: 96}, {Level: "L2", Cores: 1, GBPerS: 60},
		{Level: "memory", Cores: 1, GBPerS: 16}, {Level: "memory", Cores: 4, GBPerS: 24},
	}}
	s.Conclude(results.Scenario{Name: workload})
	return s
}

// Designs returns a concluded run of two scenarios on two strategies, whose steps have parts.
// The first scenario and its first system have the given name, and the second is twice as fast.
func Designs(name string) *results.Set {
	var cases [][]results.Result
	for i, workload := range []string{name, "lean"} {
		c := results.Case{Workload: workload, Entities: 1000, Workers: 1}
		group := []results.Result{Steady(c, "bitmask", 2/float64(i+1)), Steady(c, "archetype-columns", 8/float64(i+1))}
		for k := range group {
			ns := group[k].NsPerOp
			group[k].Parts = []results.Part{
				{Kind: results.SystemPart, Name: name, NsPerOp: ns / 2}, {Kind: results.SystemPart, Name: "move", NsPerOp: ns / 4},
				{Kind: results.LookupsPart, NsPerOp: ns / 10}, {Kind: results.ChangesPart, NsPerOp: ns / 5},
			}
		}
		cases = append(cases, group)
	}
	s := Run(cases...)
	s.Conclude(results.Scenario{Name: name}, results.Scenario{Name: "lean"})
	return s
}
