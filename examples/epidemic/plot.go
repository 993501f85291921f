package main

import (
	"fmt"
	"image/color"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/colonnade-ecs/colonnade/examples/internal/chart"
	"github.com/colonnade-ecs/colonnade/examples/internal/picture"
	"github.com/colonnade-ecs/colonnade/study"
)

// A series is the runs that differ only in beta.
type series struct {
	others Parameters // with a Beta of 0
	runs   plotter.XYs
}

var colours = []color.Color{chart.Green, chart.Blue, chart.Red, color.Black}

// plot draws a dot for each run and a line for the theory, in as many series as there are colours.
func plot(dir string, rows []study.Row[Parameters, Results]) error {
	all, greatestBeta := seriesOf(rows)
	p := chart.New("Final size of an epidemic on a random network", "beta: the rate of infection, per day and infected contact", "share ever infected")
	if len(all) > len(colours) {
		p.Title.Text += fmt.Sprintf(" (the first %d of %d series)", len(colours), len(all))
		all = all[:len(colours)]
	}
	for i, s := range all {
		dots := &plotter.Scatter{XYs: s.runs, GlyphStyle: draw.GlyphStyle{Color: colours[i], Radius: vg.Points(1.8), Shape: draw.CircleGlyph{}}}
		p.Add(dots)
		p.Legend.Add(fmt.Sprintf("agents %d, recovery %g, contacts %g, initial %g", s.others.Agents, s.others.Recovery, s.others.Contacts, s.others.Initial), dots)
	}
	name := "theory"
	for _, s := range all {
		var curve plotter.XYs
		for i, at := 0, s.others; i <= 200; i++ {
			at.Beta = greatestBeta * float64(i) / 200
			curve = append(curve, plotter.XY{X: at.Beta, Y: expectedSize(at)})
		}
		chart.Line(p, name, chart.Grey, curve)
		name = ""
	}
	p.X.Min, p.Y.Min, p.Y.Max = 0, 0, 1
	p.Legend.Top, p.Legend.Padding, p.Legend.YOffs = false, vg.Points(3), vg.Points(50) // above the outbreaks that died out

	canvas := chart.NewCanvas(1200, 700)
	p.Draw(draw.Crop(draw.New(canvas), vg.Points(6), -vg.Points(12), vg.Points(6), -vg.Points(6)))
	return picture.WritePNG(filepath.Join(dir, "epidemic.png"), canvas.Image())
}

func seriesOf(rows []study.Row[Parameters, Results]) (all []series, greatestBeta float64) {
	numbers := map[Parameters]int{}
	for _, row := range slices.DeleteFunc(rows, func(r study.Row[Parameters, Results]) bool { return r.Err != nil }) {
		beta, others := row.Parameters.Beta, row.Parameters
		others.Beta, greatestBeta = 0, max(greatestBeta, beta)
		i, ok := numbers[others]
		if !ok {
			i, numbers[others] = len(all), len(all)
			all = append(all, series{others: others})
		}
		all[i].runs = append(all[i].runs, plotter.XY{X: beta, Y: row.Results.FinalSize})
	}
	return all, greatestBeta
}
