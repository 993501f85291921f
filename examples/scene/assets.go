package main

import (
	"image"
	"image/color"
)

// A Vertex is a corner of a model, with its place in a texture: U and V run from
// 0 at the top left to 1.
type Vertex struct {
	At   Vector
	U, V float64
}

// A Triangle is visible from both sides.
type Triangle [3]Vertex

func triangle() Model {
	return Model{[]Triangle{{{Vector{-1, -0.8, 0}, 0, 1}, {Vector{1, -0.8, 0}, 1, 1}, {Vector{0, 1.2, 0}, 0.5, 0}}}}
}

func square() Model {
	a, b := Vertex{Vector{-1, -1, 0}, 0, 1}, Vertex{Vector{1, -1, 0}, 1, 1}
	c, d := Vertex{Vector{1, 1, 0}, 1, 0}, Vertex{Vector{-1, 1, 0}, 0, 0}
	return Model{[]Triangle{{a, b, c}, {a, c, d}}}
}

func cube() Model {
	return repeat(square(), move(0, 0, 1), turnY(0), turnY(90), turnY(180), turnY(270), turnX(90), turnX(270))
}

func pyramid() Model {
	side := Model{[]Triangle{{{At: Vector{-1, -1, 1}}, {At: Vector{1, -1, 1}}, {At: Vector{0, 1, 0}}}}}
	sides := repeat(side, scale(1), turnY(0), turnY(90), turnY(180), turnY(270))
	base := repeat(square(), move(0, 0, 1), turnX(90))
	return Model{append(sides.Triangles, base.Triangles...)}
}

// repeat places face, and makes one copy of that for each turn.
func repeat(face Model, place Matrix, turns ...Matrix) (m Model) {
	for _, turn := range turns {
		for _, t := range face.Triangles {
			for i := range t {
				t[i].At = turn.Point(place.Point(t[i].At))
			}
			m.Triangles = append(m.Triangles, t)
		}
	}
	return m
}

var (
	grey   = color.RGBA{200, 200, 200, 255}
	gold   = color.RGBA{250, 200, 50, 255}
	clay   = color.RGBA{190, 70, 45, 255}
	mortar = color.RGBA{225, 210, 185, 255}
	blue   = color.RGBA{20, 70, 200, 255}
	white  = color.RGBA{250, 250, 250, 255}
	night  = color.RGBA{30, 36, 50, 255}
)

func plain(c color.RGBA) *image.RGBA {
	return texture(func(int, int) color.RGBA { return c })
}

func bricks() *image.RGBA {
	return texture(func(x, y int) color.RGBA {
		course := y / 8
		if y%8 == 0 || (x+8*course)%16 == 4 {
			return mortar
		}
		return clay
	})
}

func checks() *image.RGBA {
	return texture(func(x, y int) color.RGBA {
		if (x/8+y/8)%2 == 0 {
			return white
		}
		return blue
	})
}

func texture(texel func(x, y int) color.RGBA) *image.RGBA {
	const size = 64
	img := image.NewRGBA(image.Rect(0, 0, size, size))
	for y := range size {
		for x := range size {
			img.SetRGBA(x, y, texel(x, y))
		}
	}
	return img
}
