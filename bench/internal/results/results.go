// Package results defines what a run found, draws conclusions from it, and
// stores it as versioned JSON.
package results

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/machine"
	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

// Version is the version of the JSON format. Adding a field keeps it; removing
// one or changing its meaning raises it, and Parse must then read both.
const Version = 1

// Set is everything that one run or sweep found.
type Set struct {
	Version         int              `json:"version"`
	Date            string           `json:"date"` // RFC 3339; text, so that a tool may respell it
	Machine         machine.Facts    `json:"machine"`
	Build           Build            `json:"build"`
	Seed            uint64           `json:"seed"`
	Fusion          bool             `json:"fusion"`
	Interrupted     bool             `json:"interrupted,omitempty"`
	Results         []Result         `json:"results"`
	Skipped         []Skip           `json:"skipped,omitempty"`
	Sweep           *Sweep           `json:"sweep,omitempty"`
	Recommendations []Recommendation `json:"recommendations,omitempty"`
	Comparisons     []Comparison     `json:"comparisons,omitempty"`
}

// Build identifies the program that measured.
type Build struct {
	Version string `json:"version"`
	Commit  string `json:"commit"`
	Go      string `json:"go"`
	// SIMD names the instructions of package vec, and Kernels those of compiled kernels.
	// Results from before there were kernels have none.
	SIMD    string `json:"simd"`
	Kernels string `json:"kernels,omitempty"`
}

// Instructions names the SIMD instructions in use, for a reader.
func (b Build) Instructions() string {
	if b.Kernels == "" || b.Kernels == b.SIMD {
		return b.SIMD
	}
	return b.SIMD + " (kernels " + b.Kernels + ")"
}

// Case is one piece of work that strategies compete on. Tables, Width and Churn
// are set only by a sweep over them.
type Case struct {
	Workload string  `json:"workload"`
	Entities int     `json:"entities"`
	Workers  int     `json:"workers"`
	Tables   int     `json:"tables,omitempty"`
	Width    int     `json:"width,omitempty"` // bytes in a component
	Churn    float64 `json:"churn,omitempty"` // percent of the entities that change in a step
}

// Result is how one strategy did on one case.
type Result struct {
	Case
	Strategy       string          `json:"strategy"`
	Design         string          `json:"design"`             // shared by the variants of one way to store entities
	Floor          bool            `json:"floor,omitempty"`    // a lower bound, not a design that one could adopt
	Parallel       bool            `json:"parallel,omitempty"` // whether the strategy uses Workers
	NsPerEntity    float64         `json:"ns_per_entity"`      // the median of Samples
	Interval       *stats.Interval `json:"interval"`           // 95%; nil with too few samples
	NsPerOp        float64         `json:"ns_per_op"`
	Ratio          float64         `json:"ratio"` // to the fastest result of the case
	Rank           int             `json:"rank"`
	Noisy          bool            `json:"noisy"`
	AllocsPerOp    float64         `json:"allocs_per_op"`
	BytesPerEntity float64         `json:"bytes_per_entity"`
	DataBytes      int64           `json:"data_bytes,omitempty"` // component data that an op touches
	GBPerS         float64         `json:"gb_per_s,omitempty"`
	Checksum       string          `json:"checksum"`
	Ops            int             `json:"ops"`     // timed, over all samples
	Samples        []float64       `json:"samples"` // ns per entity, one for each round, in order
	Parts          []Part          `json:"parts,omitempty"`
}

// Skip records that a strategy cannot do a workload.
type Skip struct {
	Workload string `json:"workload"`
	Strategy string `json:"strategy"`
}

// String describes the case for a heading.
func (c Case) String() string {
	parts := []string{c.Workload}
	for _, a := range []Axis{Entities, Tables, Width, Churn, Workers} {
		if v := a.Of(c); v != 0 && (a != Workers || v > 1) {
			parts = append(parts, a.Phrase(v))
		}
	}
	return strings.Join(parts, ", ")
}

// BenchmarkName returns r's name in the Go benchmark format, without the
// "Benchmark" before it and the GOMAXPROCS after it.
func (r Result) BenchmarkName() string {
	name := fmt.Sprintf("Workload/workload=%s/strategy=%s/entities=%d", InBenchmarkName(r.Workload), r.Strategy, r.Entities)
	for _, a := range []Axis{Tables, Width, Churn, Workers} {
		if v := a.Of(r.Case); v != 0 && (a != Workers || v > 1) {
			name += "/" + string(a) + "=" + strconv.FormatFloat(v, 'f', -1, 64)
		}
	}
	return name
}

// InBenchmarkName spells a workload's name as BenchmarkName does, which has no room for a space or a slash.
func InBenchmarkName(workload string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(workload, "/", " ")), "_")
}

// ProcsSuffix returns what go test would put after a benchmark's name.
func (s *Set) ProcsSuffix() string {
	if s.Machine.GOMAXPROCS <= 1 {
		return ""
	}
	return "-" + strconv.Itoa(s.Machine.GOMAXPROCS)
}

// Environment describes the machine and the build, in lines for a reader.
func (s *Set) Environment() []string {
	m, b := s.Machine, s.Build
	hardware := fmt.Sprintf("%s, %s", m.CPU, plural(float64(m.Cores), "core", "cores"))
	if len(m.Caches) > 0 {
		hardware += ", " + m.CacheSizes()
	}
	software := fmt.Sprintf("%s %s/%s, SIMD %s, commit %s, seed %d", b.Go, m.OS, m.Arch, b.Instructions(), b.Commit, s.Seed)
	if !s.Fusion {
		software += ", no fusion"
	}
	return []string{hardware, software}
}

// Cases groups the results by case, in the order measured.
func (s *Set) Cases() [][]Result {
	return groupBy(s.Results, func(r Result) Case { return r.Case })
}

// Notes are the footnotes of a table or report: what its marks mean, and what is not in it.
func (s *Set) Notes() []string {
	notes := s.marks()
	if slices.ContainsFunc(s.Results, func(r Result) bool { return len(r.Parts) > 0 }) {
		notes = append(notes, "Parts are timed in extra steps, one system at a time. Where a strategy fuses systems, its step can take less than their sum.")
	}
	if i := slices.IndexFunc(s.Results, func(r Result) bool { return r.Floor }); i >= 0 {
		notes = append(notes, s.Results[i].Design+" is the floor: plain loops, with no entity handles or queries.")
	}
	if i := slices.IndexFunc(s.Results, func(r Result) bool { return r.Entities > 1 && r.EntitiesPerOp() == 1 }); i >= 0 {
		notes = append(notes, s.Results[i].Workload+" makes no entities: its figures are for one world.")
	}
	if s.Sweep != nil && slices.ContainsFunc(s.Results, func(r Result) bool { return s.ShareOfBandwidth(r) > 1 }) {
		notes = append(notes, "A rate passes the bandwidth where data is reused from a nearer cache, or the machine's speed has drifted.")
	}
	var serial []string
	for _, r := range s.Results {
		if r.Workers > 1 && !r.Parallel && !slices.Contains(serial, r.Strategy) {
			serial = append(serial, r.Strategy)
		}
	}
	if serial != nil {
		notes = append(notes, list(serial, "and")+" ran on one core, whatever the number of workers.")
	}
	for _, skips := range groupBy(s.Skipped, func(k Skip) string { return k.Strategy }) {
		var workloads []string
		for _, k := range skips {
			workloads = append(workloads, k.Workload)
		}
		format := "%s cannot do %s."
		if is(skips[0].Strategy, toggledStrategy) {
			format = "%s has no component to toggle in %s."
		}
		notes = append(notes, fmt.Sprintf(format, skips[0].Strategy, list(workloads, "or")))
	}
	if s.Interrupted {
		notes = append(notes, "Interrupted: these are the measurements finished by then.")
	}
	return notes
}

// groupBy keeps groups and their members in the order first seen.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		i, ok := index[key(item)]
		if !ok {
			i, groups = len(groups), append(groups, nil)
			index[key(item)] = i
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// list joins words as a sentence would: "a, b and c".
func list(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}

func plural(n float64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return count.Format(int(n)) + " " + many
}

// designs returns the results that are not a floor.
func designs(group []Result) []Result {
	return slices.DeleteFunc(slices.Clone(group), func(r Result) bool { return r.Floor })
}
