package dish

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// Draw writes a PNG file with a dot for each cell.
func Draw(w *ecs.World, path string) error {
	const scale = 10 // pixels to a unit of length
	colours := color.Palette{color.Black, color.RGBA{255, 190, 60, 255}, color.RGBA{230, 70, 110, 255}, color.RGBA{50, 170, 230, 255}}
	size := int(scale * ecs.ReadResource[Settings](w).Side)
	img := image.NewPaletted(image.Rect(0, 0, size, size), colours)
	q := ecs.NewQuery(w)
	for p, strain := range ecs.Zip(ecs.Read[Position](q), ecs.Read[Strain](q)) {
		x, y := int(scale*p.X), size-int(scale*p.Y)
		draw.Draw(img, image.Rect(x-2, y-2, x+2, y+2), image.NewUniform(colours[1+*strain]), image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, img); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}
