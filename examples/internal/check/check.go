// Package check holds what the examples' tests share.
package check

import (
	"image"
	"image/color"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/scheduler"
)

// OK ends the test if err is not nil.
func OK(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Plan fails the test unless the plan of s holds want.
func Plan(t *testing.T, s *scheduler.Scheduler, want string) {
	t.Helper()
	plan, err := s.Plan()
	OK(t, err)
	if !strings.Contains(plan, want) {
		t.Errorf("no %q in the plan:\n%s", want, plan)
	}
}

// PNG returns the picture at path, which must have the given size.
func PNG(t *testing.T, path string, width, height int) image.Image {
	t.Helper()
	file, err := os.Open(path)
	OK(t, err)
	defer file.Close()
	img, err := png.Decode(file)
	OK(t, err)
	if got := img.Bounds().Size(); got != image.Pt(width, height) {
		t.Fatalf("%s is %d×%d, want %d×%d", path, got.X, got.Y, width, height)
	}
	return img
}

// Count returns the number of pixels of img whose 8-bit channels satisfy match.
func Count(img image.Image, match func(r, g, b int) bool) (n int) {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if r, g, b, _ := img.At(x, y).RGBA(); match(int(r>>8), int(g>>8), int(b>>8)) {
				n++
			}
		}
	}
	return n
}

// Near returns the number of pixels of img whose colour is close to c.
func Near(img image.Image, c color.RGBA) int {
	return Count(img, func(r, g, b int) bool {
		r, g, b = r-int(c.R), g-int(c.G), b-int(c.B)
		return r*r+g*g+b*b < 60*60
	})
}
