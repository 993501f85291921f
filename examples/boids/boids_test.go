package main

import (
	"image"
	"image/gif"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func positionsOf(w *ecs.World) (all []Vector) {
	for _, p := range ecs.Each(ecs.Read[Position](ecs.NewQuery(w))) {
		all = append(all, p.Vector)
	}
	return all
}

// company returns the mean number of other boids within a distance of a boid.
func company(all []Vector, distance float32) float64 {
	pairs := 0
	for i, a := range all {
		for _, b := range all[:i] {
			if d := a.Sub(b); d.Dot(d) < distance*distance {
				pairs++
			}
		}
	}
	return 2 * float64(pairs) / float64(len(all))
}

func TestBoidsFlock(t *testing.T) {
	w, s := newFlock(1000, 1, scheduler.Checked())
	defer s.Close()
	order, sky := ecs.ReadResource[Order](w), ecs.ReadResource[Sky](w)

	check.OK(t, s.Step())
	scattered := positionsOf(w)
	if order.Alignment > 0.1 {
		t.Errorf("alignment begins at %.2f", order.Alignment)
	}
	check.OK(t, s.Run(t.Context(), 100))
	flocked := positionsOf(w)
	if order.Alignment < 0.9 {
		t.Errorf("alignment reaches only %.2f", order.Alignment)
	}
	if before, after := company(scattered, 1), company(flocked, 1); after < 2*before {
		t.Errorf("they do not gather: neighbours went from %.1f to %.1f", before, after)
	}
	if touching := company(flocked, 0.1); touching > 0.3 {
		t.Errorf("they do not keep apart: each touches %.2f others", touching)
	}
	for _, p := range flocked {
		if !(p.X > -margin && p.X < float32(sky.Width+margin) && p.Y > -margin && p.Y < float32(sky.Height+margin)) {
			t.Fatalf("a boid has left the sky, to %v", p)
		}
	}
}

func TestEachBoidSeesAllWithinSight(t *testing.T) {
	w, s := newFlock(500, 2)
	defer s.Close()
	check.OK(t, s.Run(t.Context(), 16))
	s.Pause("fly")
	check.OK(t, s.Step())

	all, q := positionsOf(w), ecs.NewQuery(w)
	for p, view := range ecs.Zip(ecs.Read[Position](q), ecs.Read[View](q)) {
		want := float32(-1) // the loop counts the boid itself
		for _, other := range all {
			d := other.Sub(p.Vector)
			want += max(1-d.Dot(d), 0)
		}
		if math.Abs(float64(view.Weight-want)) > 1e-4 {
			t.Fatalf("the boid at %v sees a weight of %v, want %v", *p, view.Weight, want)
		}
	}
}

func TestTheLawIsCompiledAndTheSumIsParallel(t *testing.T) {
	_, s := newFlock(10, 1)
	defer s.Close()
	check.Plan(t, s, "its law is compiled")
	check.Plan(t, s, `"measure": reduced on`)
}

func TestSameBitsHoweverItRuns(t *testing.T) {
	const want = 0x11a6fc1be818ee21
	for _, workers := range []int{1, 3} {
		w, s := newFlock(9000, 1, scheduler.Workers(workers))
		check.OK(t, s.Run(t.Context(), 5))
		s.Close()
		if got := w.Hash(); got != want {
			t.Errorf("%d workers: hash %#x, want %#x", workers, got, uint64(want))
		}
	}
}

func TestCommandWritesAnAnimation(t *testing.T) {
	t.Chdir(t.TempDir())
	var out strings.Builder
	check.OK(t, run(strings.Fields("-n 2000 -steps 10 -frames 3 -width 320"), &out))
	if !strings.Contains(out.String(), "step 10,") || !strings.Contains(out.String(), "steps per second") {
		t.Errorf("it printed:\n%s", &out)
	}
	file, err := os.Open("boids.gif")
	check.OK(t, err)
	defer file.Close()
	film, err := gif.DecodeAll(file)
	check.OK(t, err)
	if len(film.Image) != 3 {
		t.Fatalf("%d frames, want 3", len(film.Image))
	}
	var previous []uint8
	for i, frame := range film.Image {
		coloured := check.Count(frame, func(r, g, b int) bool { return r != g || g != b })
		if frame.Rect != image.Rect(0, 0, 320, 240) || coloured < 1500 {
			t.Errorf("frame %d is %v, with %d coloured pixels", i, frame.Rect, coloured)
		}
		belowCaption := frame.Pix[frame.PixOffset(0, 40):]
		if slices.Equal(belowCaption, previous) {
			t.Errorf("nothing moved in frame %d", i)
		}
		previous = belowCaption
	}
}
