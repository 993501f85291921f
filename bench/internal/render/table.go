package render

import (
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
)

// Table writes the results for a reader, ending with any recommendations and comparisons.
func Table(w io.Writer, s *results.Set) error {
	p := NewPage(w)
	p.Lines(s.Environment()...)
	if s.Sweep != nil {
		sweepTables(p, s)
	} else {
		for _, group := range s.Cases() {
			p.Heading("%s", group[0].Case)
			caseTable(p, group)
			partsTables(p, results.FastestFirst(group))
		}
	}
	p.Paragraph(s.Notes()...)
	for _, rec := range s.Recommendations {
		p.Heading("Recommendation for %s", rec.Case)
		p.Lines(rec.Text)
	}
	for _, c := range s.Comparisons {
		p.Heading("%s", c.Title())
		comparisonTable(p, c)
		p.Lines(c.Summary())
	}
	return p.Flush()
}

func tone(r results.Result) Tone {
	if r.Leads() {
		return Good
	}
	return Normal
}

func caseTable(p *Page, group []results.Result) {
	var rows []Row
	for _, r := range results.FastestFirst(group) {
		rows = append(rows, Row{tone(r), []string{
			r.Place(group), fmt.Sprintf("%-17s", r.Strategy), count.Figure(r.NsPerEntity), r.Spread(),
			count.Figure(r.Ratio) + "×", fmt.Sprintf("%.0f", r.BytesPerEntity), fmt.Sprintf("%.0f", r.AllocsPerOp),
		}})
	}
	p.Table([]string{"rank", "strategy", ">ns/entity", ">95% CI", ">ratio", ">B/entity", ">allocs/op"}, rows)
}

// lineWidth is where the columns of a table of parts go on in another table.
const lineWidth = 110

// partsTables shows where the time of each strategy's step goes.
func partsTables(p *Page, group []results.Result) {
	if len(group[0].Parts) == 0 {
		return
	}
	unit, ns := results.PartsUnit(group)
	var titles []string
	for _, part := range group[0].Parts {
		titles = append(titles, part.Label())
	}
	titles = append(titles, "(sum)", "(step)")
	cells := make([][]string, len(group))
	for i, r := range group {
		for _, part := range r.Parts {
			cells[i] = append(cells[i], count.Figure(part.NsPerOp/ns))
		}
		cells[i] = append(cells[i], count.Figure(r.PartsTime()/ns), count.Figure(r.NsPerOp/ns))
	}
	const firstWidth, figureWidth = 21, 6
	for from, to := 0, 0; from < len(titles); from = to {
		header := []string{"parts, " + unit + " a step"}
		for width := firstWidth; to < len(titles); to++ {
			if width += 2 + max(figureWidth, utf8.RuneCountInString(titles[to])); width > lineWidth && to > from {
				break
			}
			header = append(header, ">"+titles[to])
		}
		var rows []Row
		for i, r := range group {
			rows = append(rows, Row{Cells: append([]string{r.Strategy}, cells[i][from:to]...)})
		}
		p.Lines("")
		p.Table(header, rows)
	}
}

func comparisonTable(p *Page, c results.Comparison) {
	header, cells := c.Table()
	if len(cells) == 0 {
		return
	}
	for i := 1; i < len(header)-1; i++ {
		header[i] = ">" + header[i]
	}
	var rows []Row
	for _, row := range cells {
		rows = append(rows, Row{Cells: row})
	}
	p.Table(header, rows)
	p.Lines("")
}

func sweepTables(p *Page, s *results.Set) {
	if len(s.Sweep.Bandwidth) > 0 {
		p.Lines(s.Sweep.BandwidthNote())
	}
	axis := s.Sweep.Axis
	for _, curves := range s.Curves() {
		workload := curves[0][0].Workload
		var rows []Row
		for _, group := range s.Cases() {
			if group[0].Workload == workload {
				rows = append(rows, sweepRows(s, group)...)
			}
		}
		p.Heading("%s, by %s", axis.With(curves[0][0].Case, 0), axis)
		p.Table([]string{">" + string(axis), ">data", "fits in", "rank", "strategy", ">ns/entity", ">95% CI", ">ratio", ">GB/s", ">of bandwidth"}, rows)
		p.Paragraph(s.Sweep.CrossoverNotes(workload)...)
	}
}

// sweepRows gives the rows of one value of the axis, which only the first row names.
func sweepRows(s *results.Set, group []results.Result) []Row {
	var rows []Row
	for i, r := range results.FastestFirst(group) {
		var value, data, level, rate, share string
		if i == 0 {
			value = s.Sweep.Axis.Tick(s.Sweep.Axis.Of(r.Case))
			if r.DataBytes > 0 {
				data, level = count.Bytes(r.DataBytes), s.Machine.Level(r.DataBytes)
			}
		}
		if r.GBPerS > 0 {
			rate = count.Figure(r.GBPerS)
			if part := s.ShareOfBandwidth(r); part > 0 {
				share = fmt.Sprintf("%.0f%%", 100*part)
			}
		}
		rows = append(rows, Row{tone(r), []string{
			value, data, level, r.Place(group), r.Strategy, count.Figure(r.NsPerEntity), r.Spread(), count.Figure(r.Ratio) + "×", rate, share,
		}})
	}
	return rows
}
