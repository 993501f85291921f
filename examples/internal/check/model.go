package check

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/trial"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// Start builds a model in a new world. The scheduler is closed when the test ends.
func Start(t *testing.T, build trial.Build, seed uint64, options ...scheduler.Option) (*ecs.World, *scheduler.Scheduler) {
	w := ecs.NewWorld(ecs.Seed(seed))
	s := scheduler.New(w, options...)
	t.Cleanup(s.Close)
	build(w, s)
	return w, s
}

// OneHash fails the test unless so many steps of a model end on want: with any number of
// workers, under Checked, and when a world with another seed resumes them half way.
func OneHash(t *testing.T, build trial.Build, steps int, want uint64) {
	t.Helper()
	finish := func(how string, w *ecs.World, s *scheduler.Scheduler) {
		t.Helper()
		OK(t, s.Run(t.Context(), steps-int(w.Steps())))
		if OK(t, w.Check()); w.Hash() != want {
			t.Errorf("%s: the hash is %#x", how, w.Hash())
		}
	}
	var saved bytes.Buffer
	for how, option := range map[string]scheduler.Option{
		"1 worker": scheduler.Workers(1), "2 workers": scheduler.Workers(2), "7 workers": scheduler.Workers(7), "checked": scheduler.Checked(),
	} {
		w, s := Start(t, build, 1, option)
		OK(t, s.Run(t.Context(), steps/2))
		saved.Reset()
		OK(t, w.Save(&saved))
		finish(how, w, s)
	}
	w, s := Start(t, build, 2)
	OK(t, w.Load(&saved))
	finish("resumed", w, s)
}

// Lines fails the test unless model.go has fewer lines of code than limit, and as many as
// the table in the examples' README says. Blank lines and comments are not counted.
func Lines(t *testing.T, name string, limit int) {
	t.Helper()
	code, err := os.ReadFile("model.go")
	OK(t, err)
	n := 0
	for line := range strings.Lines(string(code)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			n++
		}
	}
	if n >= limit {
		t.Errorf("model.go has %d lines of code, and should have fewer than %d", n, limit)
	}
	readme, err := os.ReadFile("../README.md")
	OK(t, err)
	if row := fmt.Sprintf("(%s/model.go) | %d |", name, n); !strings.Contains(string(readme), row) {
		t.Errorf("the README has no row with %q", row)
	}
}

// Prints fails the test unless the model's command line, given args, prints each of want.
func Prints(t *testing.T, m trial.Model, args string, want ...string) {
	t.Helper()
	var out strings.Builder
	OK(t, m.Run(strings.Fields(args), &out))
	for _, text := range want {
		if !strings.Contains(out.String(), text) {
			t.Errorf("%s %s: no %q in:\n%s", m.Name, args, text, &out)
		}
	}
}
