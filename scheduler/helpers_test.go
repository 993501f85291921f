package scheduler_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	A struct{ X float64 }
	B struct{ X float64 }
	C struct{ X float64 }
	D struct{ X float64 }

	abc struct {
		A
		B
		C
	}
	setup = func(*scheduler.System) scheduler.Job
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// start returns a world of n entities with A, B and C, and its scheduler.
func start(t testing.TB, n int, options ...scheduler.Option) (*ecs.World, *scheduler.Scheduler) {
	w := ecs.NewWorld()
	ecs.BundleOf[abc](w).SpawnN(n, abc{})
	s := scheduler.New(w, options...)
	t.Cleanup(s.Close)
	return w, s
}

func serial(run func()) setup {
	return func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error { run(); return nil })
	}
}

// writing is a per-chunk system with a column of T.
func writing[T any](run func(ecs.Chunk, []T)) setup {
	return func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		column := ecs.Write[T](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { run(c, column.Of(c)) })
	}
}

func steps(t testing.TB, s *scheduler.Scheduler, n int) {
	t.Helper()
	if err := s.Run(t.Context(), n); err != nil {
		t.Fatal(err)
	}
}

func plan(t testing.TB, s *scheduler.Scheduler) string {
	t.Helper()
	text, err := s.Plan()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func wantText(t testing.TB, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("got %s\nwant it to contain %q", text, part)
		}
	}
}

func wantPanic(t testing.TB, run func(), parts ...string) {
	t.Helper()
	defer func() {
		t.Helper()
		wantText(t, recover(), parts...)
	}()
	run()
}

// wantFailure takes a step that the named system must fail, and checks that the
// world is left valid and unlocked.
func wantFailure(t testing.TB, w *ecs.World, s *scheduler.Scheduler, system string, parts ...string) *scheduler.Error {
	t.Helper()
	before := w.Steps()
	var failure *scheduler.Error
	if err := s.Step(); !errors.As(err, &failure) || failure.System != system {
		t.Fatalf("got %v, want a failure of %q", err, system)
	}
	wantText(t, failure.Err, parts...)
	wantText(t, failure, fmt.Sprintf("%q", system))
	if w.Steps() != before || failure.Step != before {
		t.Errorf("step %d failed as step %d and left the count at %d", before, failure.Step, w.Steps())
	}
	w.Despawn(w.Spawn())
	must(w.Check())
	return failure
}

// meeting returns a function that blocks until two goroutines are in it, or
// panics if the second never comes.
func meeting() func() {
	met := make(chan struct{})
	return func() {
		select {
		case met <- struct{}{}:
		case <-met:
		case <-time.After(20 * time.Second):
			panic("nothing ran meanwhile")
		}
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened:", what)
		}
	}
}
