// Package report draws results as one self-contained HTML page, and sweeps as SVG.
//
// Everything passes through html/template, so a name from a user's file stays
// text. The page has no script and loads nothing.
package report

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

//go:embed templates
var files embed.FS

func execute[T any](w io.Writer, name string, data T) error {
	t, err := template.New("").Funcs(template.FuncMap{
		"add": func(a, b float64) float64 { return math.Round(10*(a+b)) / 10 },
		"mid": func(a, b float64) float64 { return (a + b) / 2 },
	}).ParseFS(files, "templates/*")
	if err != nil {
		return err
	}
	return t.ExecuteTemplate(w, name, data)
}

type page struct {
	*results.Set
	Sweeps             []sweepSection
	Groups             []group
	Verdicts           []verdict
	Margin, Worthwhile string
	MinSamples         int
}

type sweepSection struct {
	Title      string
	Figures    []figure
	Crossovers []string
}

// A figure is a plot laid out twice, since one scaled to a phone could not be read.
type figure struct{ Wide, Narrow *plot }

type group struct {
	Title, Checksum string
	Rounds          int
	Rows            []row
	Parts           *partsTable // nil if they were not timed
}

// A verdict is a comparison of scenarios.
type verdict struct {
	Title, Summary string
	Header         []string
	Rows           [][]string
}

// A row is one strategy's bars. Lengths are percentages of the track.
type row struct {
	Place, Strategy           string
	Time, Spread, Ratio       string
	Bytes, Allocs             string
	Length, Low, High, Memory float64
	Best, Cut                 bool
}

// longestBar is the ratio to the fastest at which bars are cut, so that the leaders stay visible.
const longestBar = 10

// HTML writes the report of a run or a sweep.
func HTML(w io.Writer, s *results.Set) error {
	p := page{Set: s, Margin: fmt.Sprintf("%.0f%%", 100*stats.Margin), MinSamples: stats.MinSamples}
	p.Worthwhile = fmt.Sprintf("%.0f%%", 100*stats.Worthwhile)
	for _, c := range s.Comparisons {
		header, rows := c.Table()
		p.Verdicts = append(p.Verdicts, verdict{c.Title(), c.Summary(), header, rows})
	}
	if s.Sweep != nil {
		for _, curves := range s.Curves() {
			c := curves[0][0].Case
			section := sweepSection{
				Title:      fmt.Sprintf("%s, by %s", s.Sweep.Axis.With(c, 0), s.Sweep.Axis),
				Crossovers: s.Sweep.CrossoverNotes(c.Workload),
			}
			for _, m := range []metric{timeMetric, rateMetric, memoryMetric} {
				if f := (figure{newPlot(s, curves, m, wide), newPlot(s, curves, m, narrow)}); f.Wide != nil {
					section.Figures = append(section.Figures, f)
				}
			}
			p.Sweeps = append(p.Sweeps, section)
		}
	}
	for _, c := range s.Cases() {
		p.Groups = append(p.Groups, newGroup(c))
	}
	return execute(w, "page.html", p)
}

// SVG writes the time curves of a sweep's first workload as a picture of its own.
func SVG(w io.Writer, s *results.Set) error {
	if s.Sweep == nil || len(s.Results) == 0 {
		return errors.New("there is no sweep to plot")
	}
	p := newPlot(s, s.Curves()[0], timeMetric, wide)
	p.setCaption(fmt.Sprintf("%s, %s, SIMD %s. Medians with 95%% intervals; upright lines mark where the data outgrows a cache.",
		s.Machine.CPU, s.Build.Go, s.Build.Instructions()))
	return execute(w, "picture.svg", p)
}

func newGroup(c []results.Result) group {
	c = results.FastestFirst(c)
	var slowest float64
	for _, r := range c {
		if _, _, high := timeMetric.of(r); r.Ratio <= longestBar {
			slowest = max(slowest, min(high, 1.5*r.NsPerEntity))
		}
	}
	if c[len(c)-1].Ratio > longestBar {
		slowest = max(1.1*slowest, longestBar*c[0].NsPerEntity) // a cut bar must still be the longest
	}
	heaviest := slices.MaxFunc(c, func(a, b results.Result) int { return cmp.Compare(a.BytesPerEntity, b.BytesPerEntity) })
	g := group{Title: c[0].Case.String(), Checksum: c[0].Checksum, Rounds: len(c[0].Samples), Parts: newPartsTable(c)}
	for _, r := range c {
		ns, low, high := timeMetric.of(r)
		g.Rows = append(g.Rows, row{
			Place: r.Place(c), Strategy: r.Strategy, Best: r.Leads(), Cut: ns > slowest,
			Time: count.Figure(ns), Spread: r.Spread(), Ratio: count.Figure(r.Ratio),
			Bytes: fmt.Sprintf("%.0f", r.BytesPerEntity), Allocs: fmt.Sprintf("%.0f", r.AllocsPerOp),
			Length: percent(ns, slowest), Low: percent(low, slowest), High: percent(high, slowest),
			Memory: percent(r.BytesPerEntity, max(1, heaviest.BytesPerEntity)),
		})
	}
	return g
}

func percent(part, whole float64) float64 { return math.Round(1000*min(part/whole, 1)) / 10 }
