package main

import (
	"image"
	"image/color"

	"github.com/colonnade-ecs/colonnade/examples/internal/picture"
)

const (
	samples = 2   // along each side of a pixel, to smooth the edges
	near    = 0.1 // a triangle that comes closer to the camera is left out
)

// A raster draws triangles in perspective, with a depth buffer.
type raster struct {
	colour   *image.RGBA
	nearness []float32 // 1/depth of each sample, so 0 is infinitely far
	camera   Matrix
	focal    float64 // the distance from the eye to the screen, in samples
}

func newRaster(width, height int, fieldOfView float64, camera Matrix) *raster {
	width, height = width*samples, height*samples
	sin, cos := sincos(fieldOfView / 2)
	r := &raster{
		colour:   image.NewRGBA(image.Rect(0, 0, width, height)),
		nearness: make([]float32, width*height),
		camera:   camera,
		focal:    float64(height) / 2 * cos / sin,
	}
	picture.Fill(r.colour, r.colour.Rect, night)
	return r
}

// project returns the sample at which p appears, with 1/depth for Z.
func (r *raster) project(p Vector) (at Vector, visible bool) {
	p = r.camera.Local(p)
	depth, middle := -p.Z, r.colour.Rect.Max.Div(2)
	return Vector{float64(middle.X) + r.focal*p.X/depth, float64(middle.Y) - r.focal*p.Y/depth, 1 / depth}, depth >= near
}

// pixel returns where p appears in the finished picture.
func (r *raster) pixel(p Vector) (at image.Point, visible bool) {
	p, visible = r.project(p)
	return image.Pt(int(p.X), int(p.Y)).Div(samples), visible
}

func (r *raster) draw(model Model, transform Matrix, material Material) {
	for _, t := range model.Triangles {
		for i := range t {
			t[i].At = transform.Point(t[i].At)
		}
		r.fill(t, material)
	}
}

func (r *raster) fill(t Triangle, material Material) {
	// The light shines the way the camera looks.
	normal := t[1].At.Sub(t[0].At).Cross(t[2].At.Sub(t[0].At))
	facing := normal.Dot(r.camera.Z) / normal.Len()
	light := 0.4 + float64(0.6*max(facing, -facing))

	a, aVisible := r.project(t[0].At)
	b, bVisible := r.project(t[1].At)
	c, cVisible := r.project(t[2].At)
	whole := area(a, b, c)
	if !aVisible || !bVisible || !cVisible || whole == 0 {
		return
	}
	box := image.Rect(
		int(min(a.X, b.X, c.X)), int(min(a.Y, b.Y, c.Y)),
		int(max(a.X, b.X, c.X))+1, int(max(a.Y, b.Y, c.Y))+1,
	).Intersect(r.colour.Rect)

	// Texture coordinates are linear on the screen only once divided by depth.
	depths := Vector{a.Z, b.Z, c.Z}
	us := Vector{t[0].U * a.Z, t[1].U * b.Z, t[2].U * c.Z}
	vs := Vector{t[0].V * a.Z, t[1].V * b.Z, t[2].V * c.Z}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			p := Vector{X: float64(x) + 0.5, Y: float64(y) + 0.5}
			weights := Vector{area(p, b, c), area(p, c, a), area(p, a, b)}.Times(1 / whole)
			nearness, nearest := weights.Dot(depths), &r.nearness[y*r.colour.Rect.Dx()+x]
			if min(weights.X, weights.Y, weights.Z) < 0 || float32(nearness) <= *nearest {
				continue
			}
			*nearest = float32(nearness)
			r.colour.SetRGBA(x, y, rgba(material.at(weights.Dot(us)/nearness, weights.Dot(vs)/nearness).Times(light)))
		}
	}
}

// area returns twice the signed area of a triangle on the screen.
func area(a, b, c Vector) float64 { return det(b.X-a.X, b.Y-a.Y, c.X-a.X, c.Y-a.Y) }

// resolve averages the samples of each pixel.
func (r *raster) resolve() *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: r.colour.Rect.Max.Div(samples)})
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			var sum Vector
			for i := range samples * samples {
				sum = sum.Add(channels(r.colour.RGBAAt(x*samples+i%samples, y*samples+i/samples)))
			}
			img.SetRGBA(x, y, rgba(sum.Times(1.0/(samples*samples))))
		}
	}
	return img
}

// at returns the material's red, green and blue at a texture coordinate.
func (m Material) at(u, v float64) Vector {
	if m.Overlay == nil {
		return texel(m.Base, u, v)
	}
	return texel(m.Base, u, v).Times(1 - m.Mix).Add(texel(m.Overlay, u, v).Times(m.Mix))
}

func texel(texture *image.RGBA, u, v float64) Vector {
	w, h := texture.Rect.Dx(), texture.Rect.Dy()
	return channels(texture.RGBAAt(min(int(u*float64(w)), w-1), min(int(v*float64(h)), h-1)))
}

func channels(c color.RGBA) Vector { return Vector{float64(c.R), float64(c.G), float64(c.B)} }

func rgba(v Vector) color.RGBA {
	return color.RGBA{uint8(v.X + 0.5), uint8(v.Y + 0.5), uint8(v.Z + 0.5), 255}
}
