package docs

import (
	"image"
	"image/color"
	"testing"

	"github.com/colonnade-ecs/colonnade/docs/internal/ebiten"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type Dot struct {
	X, Y, Depth int
	Colour      color.RGBA
}

type Game struct {
	systems *scheduler.Scheduler
	dots    ecs.Column[Dot] // ecs.Read[Dot](ecs.NewQuery(w))
}

func (g *Game) Update() error { return g.systems.Step() }

func (g *Game) Draw(screen *ebiten.Image) {
	for _, dot := range ecs.Sorted(g.dots, func(d *Dot) int { return d.Depth }) {
		screen.Set(dot.X, dot.Y, dot.Colour)
	}
}

func (g *Game) Layout(int, int) (int, int) { return 320, 240 }

func TestGameStepsAndDrawsInOrder(t *testing.T) {
	w, front := ecs.NewWorld(), color.RGBA{R: 255, A: 255}
	ecs.ComponentOf[Dot](w).Set(w.Spawn(), Dot{Depth: 1, Colour: front})
	ecs.ComponentOf[Dot](w).Set(w.Spawn(), Dot{Depth: 0, Colour: color.RGBA{A: 255}})
	s := scheduler.New(w)
	defer s.Close()
	var game ebiten.Game = &Game{s, ecs.Read[Dot](ecs.NewQuery(w))}
	if err := game.Update(); err != nil {
		t.Fatal(err)
	}
	width, height := game.Layout(0, 0)
	screen := image.NewRGBA(image.Rect(0, 0, width, height))
	game.Draw(screen)
	if got := screen.RGBAAt(0, 0); got != front || w.Steps() != 1 {
		t.Errorf("the pixel is %v after %d steps, want %v after 1", got, w.Steps(), front)
	}
}
