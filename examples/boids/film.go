package main

import (
	"image"
	"image/color"
	"image/gif"
	"io"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/picture"
)

// palette is black, white, and then a colour for each of the headings in compass.
var palette, compass = func() (color.Palette, []Vector) {
	colours, headings := color.Palette{color.Black, color.White}, []Vector(nil)
	h, turn := Vector{X: 1}, Vector{0.9238795, 0.38268343} // a sixteenth of a circle
	for range 16 {
		channel := func(towards Vector) uint8 { return uint8(150 + float32(104*h.Dot(towards))) }
		colours = append(colours, color.RGBA{channel(Vector{1, 0}), channel(Vector{-0.5, 0.866}), channel(Vector{-0.5, -0.866}), 255})
		headings = append(headings, h)
		h = h.Times(turn.X).Add(Vector{-h.Y, h.X}.Times(turn.Y))
	}
	return colours, headings
}()

// colourOf returns the place in the palette of the nearest heading.
func colourOf(h Vector) uint8 {
	best, bestDot := 0, float32(-1)
	for i, towards := range compass {
		if dot := h.Dot(towards); dot > bestDot {
			best, bestDot = i, dot
		}
	}
	return uint8(2 + best)
}

// A film is the frames of an animation: the whole sky, and a close-up that follows one boid.
type film struct {
	gif     gif.GIF
	width   int
	sky     *Sky
	pos     ecs.Column[Position]
	heading ecs.Column[Heading]

	positions ecs.Component[Position]
	star      ecs.Entity // the boid in the close-up
}

func newFilm(w *ecs.World, width int) *film {
	q := ecs.NewQuery(w)
	f := &film{
		width: width, sky: ecs.ReadResource[Sky](w),
		pos: ecs.Read[Position](q), heading: ecs.Read[Heading](q), positions: ecs.ComponentOf[Position](w),
	}
	for f.star = range ecs.Each(f.pos) {
		break
	}
	return f
}

func (f *film) shoot(caption string) {
	frame := image.NewPaletted(image.Rect(0, 0, f.width, f.width*f.sky.Height/f.sky.Width), palette)
	scale := float32(f.width) / float32(f.sky.Width)
	f.paint(frame, Vector{float32(f.sky.Width), float32(f.sky.Height)}.Times(0.5), scale)

	const closeUp = 20 // pixels to a unit of length
	if scale < closeUp/2 {
		inset := image.Rectangle{frame.Rect.Max.Mul(7).Div(10), frame.Rect.Max}.Sub(image.Pt(8, 8))
		picture.Fill(frame, inset.Inset(-1), color.White)
		picture.Fill(frame, inset, color.Black)
		f.paint(frame.SubImage(inset).(*image.Paletted), f.positions.Get(f.star).Vector, closeUp)
	}
	picture.Label(frame, image.Pt(f.width/2, 0), caption)
	f.gif.Image, f.gif.Delay = append(f.gif.Image, frame), append(f.gif.Delay, 8)
}

// paint draws the sky around middle, at scale pixels to a unit of length. Where there is
// room, a boid gets a tail and a white head.
func (f *film) paint(dst *image.Paletted, middle Vector, scale float32) {
	centre := Vector{float32(dst.Rect.Min.X + dst.Rect.Max.X), float32(dst.Rect.Min.Y + dst.Rect.Max.Y)}.Times(0.5)
	length := max(int(scale/3), 1)
	for p, h := range ecs.Zip(f.pos, f.heading) {
		head := p.Sub(middle).Times(scale).Add(centre)
		if !image.Pt(int(head.X), int(head.Y)).In(dst.Rect) {
			continue
		}
		colour := colourOf(h.Vector)
		for i := range length {
			at := head.Sub(h.Times(float32(i)))
			dst.SetColorIndex(int(at.X), int(at.Y), colour)
		}
		if length > 3 {
			dst.SetColorIndex(int(head.X), int(head.Y), 1)
		}
	}
}

func (f *film) encode(w io.Writer) error { return gif.EncodeAll(w, &f.gif) }
