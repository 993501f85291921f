// Package render writes results as text: tables for people, and CSV, JSON and
// the Go benchmark format for programs.
package render

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
)

// Plain makes a name from a user's file safe to print: a control character
// could otherwise start a new line or command the terminal.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Noncharacter_Code_Point) {
			return ' '
		}
		return r
	}, text)
}

// cell keeps a spreadsheet from reading text as a formula, also where it splits
// a line at semicolons.
func cell(text string) string {
	parts := strings.Split(Plain(text), ";")
	for i, part := range parts {
		if rest := strings.TrimLeft(part, ` "`); rest != "" && strings.ContainsRune("=+-@", rune(rest[0])) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

func decimal(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// optional leaves a cell empty where the value does not apply.
func optional(v float64) string {
	if v == 0 {
		return ""
	}
	return decimal(v)
}

// CSV writes a header and a row for each result. Every row repeats the run, the
// machine and the build, so that rows from several runs can be joined.
func CSV(w io.Writer, s *results.Set) error {
	rows := [][]string{strings.Fields(`workload strategy entities workers tables width churn
		ns_per_entity interval_low interval_high ratio rank noisy allocs_per_op bytes_per_entity
		gb_per_s checksum samples seed fusion interrupted date cpu cores os arch caches go simd commit kernels
		ns_per_op systems_ns lookups_ns changes_ns each_system_ns recommended`)}
	var caches []string
	for _, c := range s.Machine.Caches {
		caches = append(caches, fmt.Sprintf("%s=%d", c.Name, c.Bytes))
	}
	for _, r := range s.Results {
		var low, high float64
		if r.Interval != nil {
			low, high = r.Interval.Low, r.Interval.High
		}
		rows = append(rows, []string{
			cell(r.Workload), cell(r.Strategy), strconv.Itoa(r.Entities), strconv.Itoa(r.Workers),
			optional(float64(r.Tables)), optional(float64(r.Width)), optional(r.Churn),
			decimal(r.NsPerEntity), optional(low), optional(high), decimal(r.Ratio), strconv.Itoa(r.Rank),
			strconv.FormatBool(r.Noisy), decimal(r.AllocsPerOp), decimal(r.BytesPerEntity), optional(r.GBPerS),
			r.Checksum, strconv.Itoa(len(r.Samples)), strconv.FormatUint(s.Seed, 10),
			strconv.FormatBool(s.Fusion), strconv.FormatBool(s.Interrupted), s.Date,
			cell(s.Machine.CPU), strconv.Itoa(s.Machine.Cores), s.Machine.OS, s.Machine.Arch,
			strings.Join(caches, " "), s.Build.Go, s.Build.SIMD, s.Build.Commit, s.Build.Kernels,
			decimal(r.NsPerOp), optional(r.PartsTime(results.SystemPart)), optional(r.PartsTime(results.LookupsPart)),
			optional(r.PartsTime(results.ChangesPart)), eachSystem(r), recommended(s, r),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// eachSystem returns the time of each system as a JSON object, so that every file has the same
// columns. It has no semicolon, at which some spreadsheets would start a cell.
func eachSystem(r results.Result) string {
	var members []string
	for _, p := range r.Parts {
		if p.Kind == results.SystemPart {
			name, _ := json.Marshal(p.Name) // a string does not fail
			members = append(members, strings.ReplaceAll(string(name), ";", `\u003b`)+":"+decimal(p.NsPerOp))
		}
	}
	if members == nil {
		return ""
	}
	return "{" + strings.Join(members, ",") + "}"
}

// recommended says whether r is among the strategies recommended for its case, if any are.
func recommended(s *results.Set, r results.Result) string {
	for _, rec := range s.Recommendations {
		if rec.Case == r.Case && r.Interval != nil {
			return strconv.FormatBool(r.Strategy == rec.Strategy || slices.Contains(rec.Tied, r.Strategy))
		}
	}
	return ""
}

// Go writes a line for each sample, in the format of go test -bench.
func Go(w io.Writer, s *results.Set) error {
	var b strings.Builder
	m := s.Machine
	fmt.Fprintf(&b, "goos: %s\ngoarch: %s\ncpu: %s\n", m.OS, m.Arch, m.CPU)
	// benchstat compares only files whose "key: value" lines agree, so what
	// differs between the runs that one compares goes in lines that it ignores.
	fmt.Fprintf(&b, "# cores: %d\n# caches: %s\n# go: %s\n# simd: %s\n# commit: %s\n# seed: %d\n# fusion: %t\n",
		m.Cores, m.CacheSizes(), s.Build.Go, s.Build.SIMD, s.Build.Commit, s.Seed, s.Fusion)
	if s.Build.Kernels != "" {
		fmt.Fprintf(&b, "# kernels: %s\n", s.Build.Kernels)
	}
	if s.Interrupted {
		b.WriteString("# interrupted: true\n")
	}
	for _, r := range s.Results {
		for _, ns := range r.Samples {
			fmt.Fprintf(&b, "Benchmark%s%s\t%d\t%.2f ns/op\t%s ns/entity\t%s B/entity\t%s allocs/op\n",
				r.BenchmarkName(), s.ProcsSuffix(), max(1, r.Ops/len(r.Samples)),
				ns*r.EntitiesPerOp(), decimal(ns), decimal(r.BytesPerEntity), decimal(r.AllocsPerOp))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
