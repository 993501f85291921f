package dish

import (
	"image/color"
	"math"
	"path/filepath"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestPlainAndCompiledEndOnTheSameBits(t *testing.T) {
	for _, addSystems := range []func(*scheduler.Scheduler){addPlain, AddCompiled} {
		for _, option := range []scheduler.Option{scheduler.Workers(3), scheduler.Checked()} {
			w := New(5, 0.15, 1)
			s := scheduler.New(w, option)
			addSystems(s)
			check.OK(t, s.Run(t.Context(), 10))
			s.Close()
			if got := w.Hash(); got != 0x38cd51363cefe7b7 {
				t.Errorf("the hash is %#x", got)
			}
		}
	}
}

func TestLookCountsWhatAllPairsDo(t *testing.T) {
	const side = 4
	w := New(side, 0.15, 1)
	s := scheduler.New(w)
	defer s.Close()
	s.Add("look", Look)
	check.OK(t, s.Step())

	q := ecs.NewQuery(w)
	pos, strains := ecs.Read[Position](q), ecs.Read[Strain](q)
	strain, crowd := ecs.ComponentOf[Strain](w), ecs.ComponentOf[Crowd](w)
	for e, p := range ecs.Each(pos) {
		want := Crowd{All: -1} // a cell is not its own neighbour
		for at, other := range ecs.Zip(pos, strains) {
			if math.Hypot(math.Remainder(float64(at.X-p.X), side), math.Remainder(float64(at.Y-p.Y), side)) > 1 {
				continue
			}
			if want.All++; *other == (*strain.Get(e)+1)%3 {
				want.Enemies++
			}
		}
		if got := *crowd.Get(e); got != want {
			t.Fatalf("%v has %+v, want %+v", e, got, want)
		}
	}
}

func TestDrawShowsEachStrain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dish.png")
	check.OK(t, Draw(New(5, 0.15, 1), path))
	img := check.PNG(t, path, 50, 50)
	for _, c := range []color.RGBA{{255, 190, 60, 255}, {230, 70, 110, 255}, {50, 170, 230, 255}} {
		if n := check.Near(img, c); n < 50*50/8 {
			t.Errorf("only %d pixels are %v", n, c)
		}
	}
}
