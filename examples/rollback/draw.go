package main

import (
	"fmt"
	"image"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/colonnade-ecs/colonnade/examples/internal/chart"
)

var (
	names   = [2]string{"A", "B"}
	colours = [2]color.Color{chart.Blue, chart.Red}
)

// drawMatch shows each peer's arena, and under it the peer's rewinds.
func drawMatch(peers [2]*peer, width int) image.Image {
	canvas := chart.NewCanvas(width, width*7/10)
	gap := vg.Points(10)
	columns := draw.Tiles{Rows: 1, Cols: 2, PadX: 2 * gap, PadLeft: gap, PadRight: gap, PadTop: gap, PadBottom: gap}
	for i, p := range peers {
		column := columns.At(draw.New(canvas), i, 0)
		height := column.Size().Y
		p.plotArena().Draw(draw.Crop(column, 0, 0, height*3/10+gap, 0))
		p.plotRewinds().Draw(draw.Crop(column, 0, 0, 0, -height*7/10))
	}
	return canvas.Image()
}

// plotArena draws the ships' final paths, and where the peer first showed them.
func (p *peer) plotArena() *plot.Plot {
	pl := chart.New(fmt.Sprintf("Peer %s ends on hash %016x", names[p.me], p.world.Hash()), "", "")
	guesses := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: chart.Grey, Radius: 1.2, Shape: draw.CircleGlyph{}}}
	pl.Add(guesses)
	for player, colour := range colours {
		var path plotter.XYs
		for step, final := range p.played {
			path = append(path, plotter.XY(final.ships[player]))
			if shown := p.shown[step].ships[player]; shown != final.ships[player] {
				guesses.XYs = append(guesses.XYs, plotter.XY(shown))
			}
		}
		chart.Line(pl, "ship "+names[player], colour, path)
	}
	pl.Legend.Add("guessed, then corrected", guesses)
	pl.X.Min, pl.X.Max, pl.Y.Min, pl.Y.Max = 0, arena, 0, 1.17*arena // room for the legend
	return pl
}

func (p *peer) plotRewinds() *plot.Plot {
	pl := chart.New(fmt.Sprintf("%d rewinds; %d of %d hashes agree", len(p.rewinds), p.agreed, len(p.played)), "step", "steps replayed")
	for _, r := range p.rewinds {
		chart.Line(pl, "", colours[p.me], plotter.XYs{{X: float64(r.at)}, {X: float64(r.at), Y: float64(r.depth)}})
	}
	pl.X.Min, pl.X.Max, pl.Y.Min, pl.Y.Max = 0, float64(len(p.played)), 0, float64(len(p.snapshots))
	return pl
}
