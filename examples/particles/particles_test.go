package main

import (
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestFountainsFillAndRenewThemselves(t *testing.T) {
	const count = 2000
	w, s := newFountains(count, 1, scheduler.Checked())
	defer s.Close()
	q := ecs.NewQuery(w)
	pos, life := ecs.Read[Position](q), ecs.Read[Life](q)

	check.OK(t, s.Step())
	var first []ecs.Entity
	for e := range ecs.Each(life) {
		first = append(first, e)
	}
	survivors := func() (n int) {
		for _, e := range first {
			if w.Alive(e) {
				n++
			}
		}
		return n
	}
	check.OK(t, s.Run(t.Context(), shortest/dt-1))
	if n := survivors(); n == 0 || n != len(first) {
		t.Errorf("%d of %d particles reached the shortest lifetime", n, len(first))
	}
	check.OK(t, s.Run(t.Context(), (longest-shortest)/dt+2))
	if n := survivors(); n != 0 {
		t.Errorf("%d particles outlived the longest lifetime", n)
	}

	if n := q.Count(); n > count || n < count*99/100 {
		t.Errorf("%d particles, want %d", n, count)
	}
	var highest float32
	for p, left := range ecs.Zip(pos, life) {
		if p.Y < 0 || *left <= 0 {
			t.Fatalf("a particle at %v has life %v", *p, *left)
		}
		if p.X > 7 && p.X < 9 {
			highest = max(highest, p.Y)
		}
	}
	// Without drag, 13.5 m/s would reach 9.3 m.
	if highest < 7 || highest > 10 {
		t.Errorf("the middle fountain rises to %v m", highest)
	}
}

func TestSameBitsHoweverItRuns(t *testing.T) {
	const want = 0xa78203ad5037c6be
	for name, options := range map[string][]scheduler.Option{
		"fused":   {scheduler.Workers(3)},
		"unfused": {scheduler.Workers(1), scheduler.Fusion(false)},
	} {
		w, s := newFountains(10_000, 1, options...)
		check.OK(t, s.Run(t.Context(), 160))
		s.Close()
		if got := w.Hash(); got != want {
			t.Errorf("%s: hash %#x, want %#x", name, got, uint64(want))
		}
	}
}

func TestCommandPrintsThePlanAndWritesItsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	var out strings.Builder
	check.OK(t, run(strings.Fields("-n 5000 -steps 120 -width 160 -cpuprofile cpu.pprof"), &out))
	if want := `"accelerate" + "move"`; !strings.Contains(out.String(), want) {
		t.Errorf("the plan does not fuse %s:\n%s", want, &out)
	}

	img := check.PNG(t, "particles.png", 160, 100)
	for name, match := range map[string]func(r, g, b int) bool{
		"orange": func(r, g, b int) bool { return r > g && g > b },
		"blue":   func(r, g, b int) bool { return b > g && g > r },
		"green":  func(r, g, b int) bool { return g > b && b > r },
		"violet": func(r, g, b int) bool { return b > r && r > g },
	} {
		if n := check.Count(img, match); n < 100 {
			t.Errorf("the %s fountain has only %d pixels", name, n)
		}
	}

	file, err := os.Open("cpu.pprof")
	check.OK(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	check.OK(t, err)
	profile, err := io.ReadAll(unzipped)
	check.OK(t, err)
	if !strings.Contains(string(profile), "nanoseconds") {
		t.Error("cpu.pprof is not a CPU profile")
	}
}
