package report

import (
	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
)

// A partsTable has a column for each strategy, and a row for each part of a step.
type partsTable struct {
	Unit       string
	Strategies []string
	Rows       []partsRow
}

type partsRow struct {
	Label string
	Total bool
	Cells []partsCell
}

// A partsCell's Share is a percentage of the sum of its strategy's parts.
type partsCell struct {
	Time  string
	Share float64
}

// newPartsTable returns nil for results with no parts.
func newPartsTable(group []results.Result) *partsTable {
	if len(group[0].Parts) == 0 {
		return nil
	}
	unit, ns := results.PartsUnit(group)
	t := &partsTable{Unit: unit}
	for _, p := range group[0].Parts {
		t.Rows = append(t.Rows, partsRow{Label: p.Label()})
	}
	sum, step := partsRow{Label: "Sum of the parts", Total: true}, partsRow{Label: "Whole step", Total: true}
	for _, r := range group {
		t.Strategies = append(t.Strategies, r.Strategy)
		for i, p := range r.Parts {
			t.Rows[i].Cells = append(t.Rows[i].Cells, partsCell{count.Figure(p.NsPerOp / ns), percent(p.NsPerOp, max(r.PartsTime(), 1))})
		}
		sum.Cells = append(sum.Cells, partsCell{Time: count.Figure(r.PartsTime() / ns)})
		step.Cells = append(step.Cells, partsCell{Time: count.Figure(r.NsPerOp / ns)})
	}
	t.Rows = append(t.Rows, sum, step)
	return t
}
