// Scene draws a small 3D scene to a PNG, with a software renderer. It shows a
// system with required and optional components, and a hierarchy of transforms.
//
// Start reading at scene.go.
package main

import (
	"fmt"
	"io"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/cli"
	"github.com/colonnade-ecs/colonnade/examples/internal/picture"
)

func main() { cli.Main(run) }

func run(args []string, out io.Writer) error {
	flags := cli.NewFlags("scene", "Draws a small 3D scene with a software renderer.")
	path := flags.File("o", "scene.png", "`file` for the picture")
	width := flags.Range("width", 800, 64, 4096, "width of the picture in `pixels`")
	height := flags.Range("height", 600, 64, 4096, "height of the picture in `pixels` (3/4 of -width unless given)")
	steps := flags.Range("steps", 30, 1, 100_000, "`number` of steps, in each of which the cube turns by a degree")
	if err := flags.Parse(args, out); err != nil {
		return err
	}
	if !flags.Given("height") {
		*height = *width * 3 / 4
	}

	w := ecs.NewWorld()
	if err := populate(w); err != nil {
		return err
	}
	img, err := shoot(w, *steps, *width, *height)
	if err != nil {
		return err
	}
	if err := picture.WritePNG(*path, img); err != nil {
		return err
	}
	fmt.Fprintf(out, "wrote %s, %d×%d\n", *path, *width, *height)
	return nil
}
