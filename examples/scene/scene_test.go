package main

import (
	"errors"
	"hash/crc32"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestPictureShowsEveryShape(t *testing.T) {
	if testing.Short() {
		t.Skip("draws at full size")
	}
	path := filepath.Join(t.TempDir(), "scene.png")
	check.OK(t, run([]string{"-o", path}, io.Discard))
	img := check.PNG(t, path, 800, 600)

	for name, match := range map[string]func(r, g, b int) bool{
		"brick square":         func(r, g, b int) bool { return r > 100 && r > 4*b && 2*g < r },
		"checked square":       func(r, _, b int) bool { return b > 100 && b > 5*r },
		"0.8 clay + 0.2 blue":  func(r, g, b int) bool { return r == 156 && g == 70 && b == 76 },
		"0.8 clay + 0.2 white": func(r, g, b int) bool { return r == 202 && g == 106 && b == 86 },
		"gold pyramid":         func(r, g, b int) bool { return g > 3*b && r > g },
	} {
		if n := check.Count(img, match); n < 3000 {
			t.Errorf("%s: only %d pixels", name, n)
		}
	}
	if r, g, b, _ := img.At(340, 460).RGBA(); r != g || g != b || r>>8 < 100 {
		t.Errorf("the cube is %v, want the default grey", img.At(340, 460))
	}

	// The triangle's apex is 1.2 above its origin. Turned by 45°, and seen from 5
	// away with a field of 65°, its tip points up and to the left.
	perUnit := 300 / math.Tan(32.5*math.Pi/180) / 5
	x, y := int(400+perUnit*(-0.2-1.2*math.Sqrt2/2)), int(300-perUnit*(1.5+1.2*math.Sqrt2/2))
	if inside, outside := img.At(x+4, y+4), img.At(x-2, y-2); inside == color.Color(night) || outside != color.Color(night) {
		t.Errorf("no tip at %d,%d: %v inside and %v outside", x, y, inside, outside)
	}
}

func TestHeightFollowsWidthUnlessGiven(t *testing.T) {
	t.Chdir(t.TempDir())
	check.OK(t, run([]string{"-width", "120"}, io.Discard))
	check.PNG(t, "scene.png", 120, 90)
	check.OK(t, run([]string{"-width", "120", "-height", "64"}, io.Discard))
	check.PNG(t, "scene.png", 120, 64)
}

func TestChildFollowsItsParent(t *testing.T) {
	w := ecs.NewWorld()
	check.OK(t, populate(w))
	_, err := shoot(w, 180, 64, 64, scheduler.Checked())
	check.OK(t, err)

	q := ecs.NewQuery(w, ecs.With[ecs.ChildOf]())
	transform := ecs.Read[Transform](q)
	if q.Count() != 1 {
		t.Fatalf("%d children, want 1", q.Count())
	}
	// Half a turn takes it from the right of the cube to the left.
	want := Vector{-0.8 - 3.6*0.55, -1.4, 0}
	for _, child := range ecs.Each(transform) {
		if child.Origin.Sub(want).Len() > 1e-9 {
			t.Errorf("the child is at %v, want %v", child.Origin, want)
		}
	}
}

func TestRenderNeedsACamera(t *testing.T) {
	if _, err := shoot(ecs.NewWorld(), 1, 64, 64, scheduler.Checked()); !errors.Is(err, errCamera) {
		t.Errorf("got %v, want %v", err, errCamera)
	}
}

func TestSamePixelsOnEveryArchitecture(t *testing.T) {
	w := ecs.NewWorld()
	check.OK(t, populate(w))
	img, err := shoot(w, 30, 200, 150, scheduler.Checked())
	check.OK(t, err)
	if got, want := crc32.ChecksumIEEE(img.Pix), uint32(0x6edfb6c6); got != want {
		t.Errorf("checksum %#x, want %#x", got, want)
	}
}
