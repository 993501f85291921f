package main

import (
	"fmt"
	"image"
	"image/gif"
	"io"
	"math"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/picture"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

const screenWidth, screenHeight = 400, 250

// A film is the frames of an animation, whose camera follows the hero.
type film struct {
	*game
	width int
	gif   gif.GIF
}

// A screen is one frame, before it is enlarged.
type screen struct{ *image.Paletted }

// draw is the system that adds a frame.
func (f *film) draw(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	sprites, pos := ecs.Read[Sprite](q), ecs.Read[Position](q)
	burning, chilled := ecs.ReadLookup[Burning](sys), ecs.ReadLookup[Chilled](sys)
	type depth struct {
		Layer int8
		Y     float32
	}
	backToFront := func(c ecs.Chunk, row int) depth { return depth{sprites.Of(c)[row].Layer, pos.Of(c)[row].Y} }
	return scheduler.Serial(func() error {
		s := screen{image.NewPaletted(image.Rect(0, 0, screenWidth, screenHeight), palette)}
		corner := pixel(f.hero()).Sub(s.Rect.Max.Div(2))
		s.ground(corner)
		for e, sprite := range ecs.SortedBy(sprites, backToFront) {
			at, tint := pixel(f.positions.Get(e).Vector).Sub(corner), ""
			switch {
			case !at.In(s.Rect.Inset(-8)):
				continue
			case burning.Has(e):
				tint = "oyo"
			case chilled.Has(e):
				tint = "ccb"
			}
			s.stamp(sprite.Image, at, tint)
		}
		f.overlay(s)
		f.gif.Image, f.gif.Delay = append(f.gif.Image, s.enlarged(f.width)), append(f.gif.Delay, 8)
		return nil
	})
}

// overlay draws the hero's health and inventory, the score and the menu.
func (f *film) overlay(s screen) {
	s.bar(image.Rect(-9, 9, 9, 11).Add(s.Rect.Max.Div(2)), f.health.Get(f.run.Hero).Points/fullHealth, 'r')
	picture.Fill(s, image.Rect(0, 0, screenWidth, picture.LineHeight), palette[ink('k')])
	picture.Label(s, image.Pt(80, 0), fmt.Sprintf("level %-2d  kills %-4d", f.run.Level, f.run.Kills))
	picture.Label(s, image.Pt(230, 0), fmt.Sprintf("wave %d", f.run.Waves))
	x := screenWidth - 90
	for item, stack := range f.carries.From(f.run.Hero) {
		kind := f.items.Get(item).Kind
		picture.Label(s, image.Pt(x+20, 0), fmt.Sprintf("%-3d", stack.Count))
		s.stamp(images[string(kind)], image.Pt(x, 9), "")
		if x += 48; kind == "gem" {
			s.bar(image.Rect(0, 0, screenWidth, 3).Add(image.Pt(0, picture.LineHeight)), float32(stack.Count)/float32(f.run.price()), 'f')
		}
	}
	if f.paused() {
		box := image.Rect(-60, 40, 60, 110).Add(image.Pt(screenWidth/2, 0))
		picture.Fill(s, box.Inset(-1), palette[ink('y')])
		picture.Fill(s, box, palette[ink('k')])
		for i, line := range []string{"PAUSED", "> resume", "  save  "} {
			picture.Label(s, image.Pt(screenWidth/2, box.Min.Y+5+i*20), line)
		}
	}
}

func (f *film) encode(w io.Writer) error { return gif.EncodeAll(w, &f.gif) }

func pixel(v Vector) image.Point {
	return image.Pt(int(math.Floor(float64(v.X))), int(math.Floor(float64(v.Y))))
}

// ground draws the tiles, whose scenery follows from their places.
func (s screen) ground(corner image.Point) {
	const side = 32
	for y := corner.Y &^ (side - 1); y < corner.Y+screenHeight; y += side {
		for x := corner.X &^ (side - 1); x < corner.X+screenWidth; x += side {
			tile := image.Rect(x, y, x+side, y+side).Sub(corner)
			if (x^y)&side == 0 {
				picture.Fill(s.Paletted, tile, palette[ink('g')])
			}
			r, scenery := scheduler.NewRand(uint64(x)<<32+uint64(y)), "tuft"
			if r.IntN(9) == 0 {
				scenery = "grave"
			}
			s.stamp(images[scenery], tile.Min.Add(image.Pt(4+r.IntN(side-8), 4+r.IntN(side-8))), "")
		}
	}
}

// stamp draws img around middle. The letters of a tint take the place of its colours, except black.
func (s screen) stamp(img *image.Paletted, middle image.Point, tint string) {
	corner := middle.Sub(img.Rect.Max.Div(2))
	for i, colour := range img.Pix {
		if tint != "" && colour > ink('k') {
			colour = ink(tint[int(colour)%len(tint)])
		}
		if colour != 0 {
			s.SetColorIndex(corner.X+i%img.Stride, corner.Y+i/img.Stride, colour)
		}
	}
}

// bar fills a share of box with the colour of a letter.
func (s screen) bar(box image.Rectangle, share float32, letter byte) {
	picture.Fill(s, box, palette[ink('d')])
	box.Max.X = box.Min.X + int(min(share, 1)*float32(box.Dx()))
	picture.Fill(s, box, palette[ink(letter)])
}

func (s screen) enlarged(width int) *image.Paletted {
	big := image.NewPaletted(image.Rect(0, 0, width, width*screenHeight/screenWidth), palette)
	for y := range big.Rect.Dy() {
		from, to := s.Pix[y*screenWidth/width*s.Stride:], big.Pix[y*big.Stride:]
		for x := range width {
			to[x] = from[x*screenWidth/width]
		}
	}
	return big
}
