package render

import (
	"fmt"
	"io"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
)

// Table writes the results for a reader, ending with any recommendation.
func Table(w io.Writer, s *results.Set) error {
	p := NewPage(w)
	p.Lines(s.Environment()...)
	if s.Sweep != nil {
		sweepTables(p, s)
	} else {
		for _, group := range s.Cases() {
			p.Heading("%s", group[0].Case)
			caseTable(p, group)
		}
	}
	p.Paragraph(s.Notes()...)
	for _, rec := range s.Recommendations {
		p.Heading("Recommendation for %s", rec.Case)
		p.Lines(rec.Text)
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
