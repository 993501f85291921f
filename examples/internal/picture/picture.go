// Package picture holds the drawing that the examples share.
package picture

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/colonnade-ecs/colonnade/examples/internal/cli"
)

// LineHeight is the height of a [Label], in pixels.
const LineHeight = 19

// Label writes ASCII text in white on a black box, whose top edge has its middle at top.
func Label(dst draw.Image, top image.Point, text string) {
	pen := font.Drawer{Dst: dst, Src: image.White, Face: basicfont.Face7x13}
	half := pen.MeasureString(text).Ceil() / 2
	Fill(dst, image.Rect(-half-5, 0, half+5, LineHeight).Add(top), color.Black)
	pen.Dot = fixed.P(top.X-half, top.Y+LineHeight-5)
	pen.DrawString(text)
}

// Fill paints r in one colour.
func Fill(dst draw.Image, r image.Rectangle, c color.Color) {
	draw.Draw(dst, r, image.NewUniform(c), image.Point{}, draw.Src)
}

// WritePNG stores img at path.
func WritePNG(path string, img image.Image) error {
	return cli.WriteFile(path, func(w io.Writer) error { return png.Encode(w, img) })
}
