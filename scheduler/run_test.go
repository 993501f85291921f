package scheduler_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestALaterSystemSeesCommandsInTheSameStepUnlessTheyAreDeferred(t *testing.T) {
	for want, options := range map[int][]scheduler.SystemOption{1: nil, 0: {scheduler.DeferCommands()}} {
		w, s := start(t, 1)
		s.Add("set", func(sys *scheduler.System) scheduler.Job {
			cmds, ds := sys.ChunkCommands(), ecs.ComponentOf[D](w)
			return scheduler.PerChunk(ecs.NewQuery(sys), func(c ecs.Chunk) { ds.SetLater(cmds.Of(c), c.Entities()[0], D{}) })
		}, options...)
		seen := 0
		s.Add("filter", func(sys *scheduler.System) scheduler.Job {
			return scheduler.PerChunk(ecs.NewQuery(sys, ecs.With[D]()), func(c ecs.Chunk) { seen += c.Len() })
		})
		steps(t, s, 1)
		if set := ecs.NewQuery(w, ecs.With[D]()).Count(); seen != want || set != 1 {
			t.Errorf("saw %d of %d, want %d of 1", seen, set, want)
		}
	}
}

func TestEveryRowRunsOnceHoweverFewThereAre(t *testing.T) {
	for _, n := range []int{0, 1, 7, 4032, 4033, 30_000} {
		w, s := start(t, n, scheduler.Workers(8), scheduler.Eager())
		for _, name := range []string{"one", "two"} {
			s.Add(name, writing(func(_ ecs.Chunk, as []A) {
				for i := range as {
					as[i].X++
				}
			}))
		}
		total := -1
		s.Add("count", func(sys *scheduler.System) scheduler.Job {
			return scheduler.Reduce(ecs.NewQuery(sys), 100, ecs.Chunk.Len, func(a, b int) int { return a + b }, func(n int) { total = n })
		})
		steps(t, s, 6)
		for e, a := range ecs.Each(ecs.Read[A](ecs.NewQuery(w))) {
			if a.X != 12 {
				t.Fatalf("of %d entities, %v ran %v times, want 12", n, e, a.X)
			}
		}
		if total != 100+n {
			t.Errorf("counted %d, want %d", total, 100+n)
		}
	}
}

func TestWhenASystemRunsFollowsTheWorldsStepCount(t *testing.T) {
	for from, want := range map[uint64]string{
		0: "[start0 third0 both0 third3 third6 both6]",
		2: "[third3 third6 both6]",
	} {
		w, s := start(t, 0)
		scheduler.SetSteps(w, from)
		var ran []string
		note := func(name string) setup { return serial(func() { ran = append(ran, fmt.Sprint(name, w.Steps())) }) }
		asked := 0
		s.Add("start", note("start"), scheduler.Startup())
		s.Add("third", note("third"), scheduler.Every(3))
		s.Add("both", note("both"), scheduler.Every(2),
			scheduler.When(func() bool { return w.Steps()%3 == 0 }), scheduler.When(func() bool { asked++; return true }))
		steps(t, s, 7)
		if fmt.Sprint(ran) != want || uint64(asked) != s.Stats()[2].Runs {
			t.Errorf("from step %d: ran %v and asked %d times, want %s", from, ran, asked, want)
		}
	}
}

func TestAResumedRunMatchesAnUnbrokenOne(t *testing.T) {
	for seed := range uint64(20) {
		specs, unbroken, resumed := generate(seed, false), populate(seed), populate(seed)
		first, second := schedule(unbroken, specs), schedule(resumed, specs, scheduler.Workers(3), scheduler.Eager())
		steps(t, first, 4)
		steps(t, second, 1)
		var file bytes.Buffer
		must(unbroken.world.Save(&file))
		must(resumed.world.Load(&file))
		resumed.plain = unbroken.plain
		steps(t, first, 3)
		steps(t, second, 3)
		if !slices.Equal(unbroken.dump(true), resumed.dump(true)) {
			t.Errorf("seed %d: the runs differ", seed)
		}
		first.Close()
		second.Close()
	}
}

func TestPauseTakesEffectFromTheNextStep(t *testing.T) {
	w, s := start(t, 0)
	var ran []uint64
	s.Add("control", serial(func() {
		if w.Steps() == 1 {
			s.Pause("worker")
			wantText(t, plan(t, s), `"worker": serial`)
		}
	}))
	s.Add("worker", serial(func() { ran = append(ran, w.Steps()) }))
	steps(t, s, 4)
	wantText(t, plan(t, s), `paused: "worker"`)
	s.Resume("worker")
	steps(t, s, 1)
	if !slices.Equal(ran, []uint64{0, 1, 4}) {
		t.Errorf("ran in steps %v", ran)
	}
}

func TestRunStopsAtTheCountTheConditionTheContextOrAFailure(t *testing.T) {
	w, s := start(t, 0)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.Add("cancel", serial(cancel), scheduler.When(func() bool { return w.Steps() == 9 }))
	s.Add("fail", serial(explode), scheduler.When(func() bool { return w.Steps() == 12 }))
	expect := func(err error, ok bool, count uint64) {
		t.Helper()
		if !ok || w.Steps() != count {
			t.Errorf("got %v after %d steps, want %d", err, w.Steps(), count)
		}
	}
	err := s.Run(ctx, 3)
	expect(err, err == nil, 3)
	err = s.RunUntil(ctx, func() bool { return w.Steps() == 5 })
	expect(err, err == nil, 5)
	err = s.RunUntil(ctx, nil)
	expect(err, errors.Is(err, context.Canceled), 10)
	err = s.Run(t.Context(), 100)
	expect(err, errors.As(err, new(*scheduler.Error)), 12)
}

func TestClockKeepsFractionsAndDropsWhatIsPastTheLimit(t *testing.T) {
	w, s := start(t, 0)
	s.Add("fail", serial(explode), scheduler.When(func() bool { return w.Steps() == 11 }))
	clock := scheduler.NewClock(s, 10, 4)
	for _, frame := range []struct {
		elapsed  time.Duration
		steps    int
		fraction float64
	}{{4, 0, 0.4}, {7, 1, 0.1}, {-50, 0, 0.1}, {1004, 4, 0.5}, {0, 0, 0.5}, {math.MaxInt64, 4, 0.2}, {38, 2, 0}} {
		n, err := clock.Advance(frame.elapsed)
		if n != frame.steps || clock.Fraction() != frame.fraction || (err != nil) != (frame.elapsed == 38) {
			t.Errorf("%+v: took %d steps with %v left, and %v", frame, n, clock.Fraction(), err)
		}
	}
}
