package main

import (
	"fmt"
	"image"
	"io"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/colonnade-ecs/colonnade/examples/internal/chart"
	"github.com/colonnade-ecs/colonnade/record"
)

func (h *History) writeCSV(w io.Writer) error {
	type row struct{ step, grass, sheep, wolves int }
	var rows []row
	for i, c := range h.Censuses {
		rows = append(rows, row{i + 1, c.Grass, c.Sheep, c.Wolves})
	}
	return record.WriteCSV(w, rows)
}

func (h *History) plot(size int, seed uint64, width int) image.Image {
	var grass, sheep, wolves plotter.XYs
	for i, c := range h.Censuses {
		step := float64(i + 1)
		grass = append(grass, plotter.XY{X: step, Y: float64(c.Grass) / 4})
		sheep = append(sheep, plotter.XY{X: step, Y: float64(c.Sheep)})
		wolves = append(wolves, plotter.XY{X: step, Y: float64(c.Wolves)})
	}
	p := chart.New(fmt.Sprintf("Wolves, sheep and grass on %d × %[1]d cells, seed %d", size, seed), "step", "population")
	chart.Line(p, "grass ÷ 4", chart.Green, grass)
	chart.Line(p, "sheep", chart.Blue, sheep)
	chart.Line(p, "wolves", chart.Red, wolves)
	p.X.Min, p.Y.Min = 0, 0
	p.Y.Max *= 1.2 // room for the legend

	canvas := chart.NewCanvas(width, width/2)
	p.Draw(draw.Crop(draw.New(canvas), vg.Points(6), -vg.Points(12), vg.Points(6), -vg.Points(6)))
	return canvas.Image()
}
