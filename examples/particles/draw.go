package main

import (
	"image"
	"image/color"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// The part of the world that the picture shows, in metres.
const viewWidth, viewHeight = 16, 10

// draw adds up the light of the particles, each of which dims as it ages.
func draw(w *ecs.World, width int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, width*viewHeight/viewWidth))
	height, scale := img.Rect.Dy(), float32(width)/viewWidth
	light := make([][3]float32, width*height)

	q := ecs.NewQuery(w)
	pos, life, tint := ecs.Read[Position](q), ecs.Read[Life](q), ecs.Read[Tint](q)
	for c := range q.Chunks() {
		ps, ls, ts := pos.Of(c), life.Of(c), tint.Of(c)
		for i, p := range ps {
			at := image.Pt(int(p.X*scale), height-1-int(p.Y*scale))
			if p.X < 0 || !at.In(img.Rect) {
				continue
			}
			for k, channel := range [3]uint8{ts[i].R, ts[i].G, ts[i].B} {
				light[at.Y*width+at.X][k] += float32(float32(channel) * float32(ls[i]))
			}
		}
	}

	// The light that shows at half brightness, so that any count and size look alike.
	half := 300 * float32(max(q.Count(), 1)) / float32(len(light))
	expose := func(v float32) uint8 { return uint8(255 * v / (v + half)) }
	for i, l := range light {
		img.SetRGBA(i%width, i/width, color.RGBA{expose(l[0]), expose(l[1]), expose(l[2]), 255})
	}
	return img
}
