// Package compare reads two results files and tells what changed between them.
package compare

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/render"
	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

// factNames lists what two runs should share: first the facts of the machine, then of the run.
var factNames = []string{"CPU", "OS", "architecture", "cores", "caches", "SIMD path", "kernel path", "Go version", "seed", "fusion"}

const machineFacts = 5

// Comparison is what changed from one file to another.
type Comparison struct {
	Warnings    []string
	Regressions int // benchmarks that are slower by more than the threshold

	threshold float64
	rows      []render.Row
	notes     []string
}

// Paths is Files for the files at two paths, where "-" is standard input.
func Paths(before, after string, threshold float64) (*Comparison, error) {
	if before == "-" && after == "-" {
		return nil, errors.New("only one of the two files can be standard input")
	}
	a, err := load(before)
	if err != nil {
		return nil, err
	}
	b, err := load(after)
	if err != nil {
		return nil, err
	}
	return Files(a, b, threshold)
}

// Files compares the benchmarks that two files share, and fails if there are
// none. One regresses if its median time rose by more than threshold, a
// fraction, and the rise is significant or has too few samples to be tested.
func Files(before, after *File, threshold float64) (*Comparison, error) {
	c := &Comparison{threshold: threshold, Warnings: slices.Concat(before.warnings, after.warnings), notes: slices.Concat(before.notes, after.notes)}
	c.compareFacts(before, after)
	m, sameProcs := match(before, after)
	if len(m.pairs) == 0 {
		return nil, fmt.Errorf("%s and %s have no benchmark in common: one begins with %q, the other with %q",
			before.name, after.name, label(before.series[0].name), label(after.series[0].name))
	}
	if !sameProcs && !before.bare && !after.bare {
		c.Warnings = append(c.Warnings, "the results may be from different machines: GOMAXPROCS differs")
	}
	c.Warnings = append(c.Warnings, m.doubts...)
	untested, logRatio := 0, 0.0
	for _, p := range m.pairs {
		ratio, tested := c.add(p)
		logRatio += math.Log(ratio)
		if !tested {
			untested++
		}
		if differ(p.before.checksum, p.after.checksum) {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s did different work: its checksum changed", p.label))
		}
	}
	if untested > 0 {
		c.Warnings = append(c.Warnings, fmt.Sprintf(
			"%d of %d benchmarks have too few samples to test: take %d or more, as with go test -count=10",
			untested, len(m.pairs), stats.MinSamples))
	}
	if n := len(m.onlyBefore); n > 0 {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s lacks %d of the benchmarks in %s", after.name, n, before.name))
	}
	for _, name := range m.onlyBefore {
		c.notes = append(c.notes, fmt.Sprintf("Only in %s: %s", before.name, name))
	}
	for _, name := range m.onlyAfter {
		c.notes = append(c.notes, fmt.Sprintf("Only in %s: %s", after.name, name))
	}
	c.notes = append(c.notes, fmt.Sprintf("Geometric mean %s. Slower by more than %.4g%%: %d of %d.",
		percent(math.Exp(logRatio/float64(len(m.pairs)))), 100*threshold, c.Regressions, len(m.pairs)))
	return c, nil
}

// Write prints the table of changes.
func (c *Comparison) Write(w io.Writer) error {
	p := render.NewPage(w)
	p.Table([]string{"benchmark", ">old", ">new", ">change", ">p", ">samples", "verdict", "allocs/op"}, c.rows)
	p.Paragraph(c.notes...)
	return p.Flush()
}

func (c *Comparison) compareFacts(before, after *File) {
	for i, name := range factNames {
		a, b := before.facts[name], after.facts[name]
		if !differ(a, b) {
			continue
		}
		subject := "the results are from different machines"
		if i >= machineFacts {
			subject = "the runs differ"
		}
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s: %s %q against %q", subject, name, a, b))
	}
}

// add appends the row of one pair, and returns its new time over its old.
func (c *Comparison) add(p pair) (ratio float64, tested bool) {
	oldNs, oldText := summarize(p.before.ns)
	newNs, newText := summarize(p.after.ns)
	ratio = newNs / oldNs
	pValue, tested := stats.Significance(p.before.ns, p.after.ns)
	verdict, tone, pText := "no change shown", render.Normal, fmt.Sprintf("%.3f", pValue)
	if !tested {
		verdict, pText = "untested", "?"
	}
	significant := tested && pValue < stats.Alpha
	switch past := ratio > 1+c.threshold+1e-12; {
	case past && (significant || !tested):
		c.Regressions++
		verdict, tone = "REGRESSION", render.Bad
	case past:
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s is at %s, but passes because its samples are too noisy to show it", p.label, percent(ratio)))
	case significant && ratio > 1:
		verdict = "slower"
	case significant && ratio < 1:
		verdict, tone = "faster", render.Good
	}
	c.rows = append(c.rows, render.Row{Tone: tone, Cells: []string{
		p.label, oldText, newText, percent(ratio), pText,
		fmt.Sprintf("%d+%d", len(p.before.ns), len(p.after.ns)), verdict, allocChange(p),
	}})
	return ratio, tested
}

func summarize(ns []float64) (float64, string) {
	median, interval := stats.Summarize(ns)
	if interval == nil {
		return median, count.Nanoseconds(median)
	}
	return median, fmt.Sprintf("%s %4s", count.Nanoseconds(median), fmt.Sprintf("±%.0f%%", 100*interval.Spread(median)))
}

func allocChange(p pair) string {
	if len(p.before.allocs) == 0 || len(p.after.allocs) == 0 {
		return ""
	}
	a, b := slices.Min(p.before.allocs), slices.Min(p.after.allocs)
	if math.Abs(a-b) < 1 {
		return ""
	}
	return fmt.Sprintf("%.0f → %.0f", a, b)
}

func percent(ratio float64) string { return fmt.Sprintf("%+.1f%%", 100*(ratio-1)) }
