// Package chart holds what the examples that use gonum/plot share.
package chart

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// Colours that stay distinct for most colour-blind readers.
var (
	Blue  = color.RGBA{0, 105, 180, 255}
	Red   = color.RGBA{215, 85, 0, 255}
	Green = color.RGBA{110, 195, 150, 255}
	Grey  = color.RGBA{130, 130, 130, 255}
)

// NewCanvas returns a canvas of the given size in pixels. Text and lines grow with the width.
func NewCanvas(width, height int) *vgimg.Canvas {
	dpi := width / 10
	length := func(pixels int) vg.Length { return vg.Length(pixels) * vg.Inch / vg.Length(dpi) }
	return vgimg.NewWith(vgimg.UseWH(length(width), length(height)), vgimg.UseDPI(dpi))
}

// New returns an empty plot with its legend at the top.
func New(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	p.Title.Padding, p.Legend.Top = vg.Points(6), true
	return p
}

// Line adds a line through points to p, and to its legend unless name is empty.
func Line(p *plot.Plot, name string, c color.Color, points plotter.XYs) {
	line := &plotter.Line{XYs: points, LineStyle: plotter.DefaultLineStyle}
	line.Color, line.Width = c, vg.Points(1.4)
	p.Add(line)
	if name != "" {
		p.Legend.Add(name, line)
	}
}
