package bench

import (
	"io"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/plan"
	"github.com/colonnade-ecs/colonnade/bench/internal/render"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
)

// List describes the workloads and the strategies.
func List(w io.Writer) error {
	var workloads, strategies []render.Row
	for _, work := range suite.Workloads() {
		axes := slices.DeleteFunc(slices.Clone(plan.Axes), func(a string) bool { return !work.Honours(suite.Axis(a)) })
		workloads = append(workloads, render.Row{Cells: []string{work.Name, work.Description, strings.Join(axes, ", ")}})
	}
	for _, s := range suite.Strategies() {
		strategies = append(strategies, render.Row{Cells: []string{s.Name, s.Description}})
	}
	p := render.NewPage(w)
	p.Heading("Workloads")
	p.Table([]string{"name", "one op", "a sweep can vary"}, workloads)
	p.Heading("Strategies")
	p.Table([]string{"name", "storage"}, strategies)
	return p.Flush()
}
