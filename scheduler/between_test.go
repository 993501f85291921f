package scheduler_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// counting returns a scheduler whose every step adds one to each smoothed.
func counting(w *ecs.World) *scheduler.Scheduler {
	s := scheduler.New(w, scheduler.Workers(2), scheduler.Eager())
	s.Add("count", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		counts := ecs.Write[smoothed](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for i := range counts.Of(c) {
				counts.Of(c)[i].N++
			}
		})
	})
	return s
}

// The race detector sees any visit that overlaps a step, another visit, or the program's own use.
func TestBetweenSeesOnlyWholeSteps(t *testing.T) {
	for _, shared := range []bool{false, true} {
		w := rankedWorld(200)
		s, other := counting(w), counting(w)
		if shared {
			s.Share()
		}
		var visitors sync.WaitGroup
		var left atomic.Int32
		visits := 0
		for range 3 {
			left.Add(1)
			visitors.Go(func() {
				defer left.Add(-1)
				for range 30 {
					if err := s.Between(t.Context(), func() {
						visits++
						w.Despawn(w.Spawn())
						for _, count := range ecs.Each(ecs.Read[smoothed](ecs.NewQuery(w))) {
							if uint64(count.N) != w.Steps() {
								t.Errorf("a count of %d after %d steps", count.N, w.Steps())
							}
						}
					}); err != nil {
						t.Error(err)
					}
				}
			})
		}
		for left.Load() > 0 {
			turns := 0
			if err := errors.Join(other.Step(), s.RunUntil(t.Context(), func() bool { w.Despawn(w.Spawn()); turns++; return turns > 2 })); err != nil {
				t.Fatal(err)
			}
			if runtime.Gosched(); !shared {
				w.Despawn(w.Spawn())
			}
		}
		visitors.Wait()
		other.Close()
		if s.Close(); visits != 90 {
			t.Errorf("%d visits", visits)
		}
	}
}

// visit calls Between on another goroutine, and returns once that has ended or is waiting.
func visit(ctx context.Context, s *scheduler.Scheduler, fn func()) <-chan error {
	result := make(chan error, 1)
	go func() { result <- s.Between(ctx, fn) }()
	synctest.Wait()
	return result
}

func TestBetweenRunsWhileNobodyStepsOnceShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := rankedWorld(1)
		s := counting(w)
		defer s.Close()
		early := visit(t.Context(), s, func() { w.Spawn() })
		if len(early) != 0 {
			t.Fatal("it ran while the program could be using the world")
		}
		s.Share()
		if err := errors.Join(<-early, <-visit(t.Context(), s, func() { s.Pause("count") })); err != nil || w.Len() != 2 {
			t.Fatalf("%d entities: %v", w.Len(), err)
		}
		func() {
			defer func() { _ = recover() }()
			_ = s.Between(t.Context(), func() { panic("a visitor's fault") })
		}()
		if stepOK(t, s, 1); s.Stats()[0].Runs != 0 {
			t.Error("the visitor's Pause had no effect")
		}
	})
}

func TestBetweenGivesUpWithoutCalling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := counting(rankedWorld(1))
		never := func() { t.Error("it was called") }
		ctx, cancel := context.WithCancel(t.Context())
		cancelled, orphaned := visit(ctx, s, never), visit(t.Context(), s, never)
		if cancel(); !errors.Is(<-cancelled, context.Canceled) {
			t.Error("no context.Canceled")
		}
		s.Close()
		if !errors.Is(<-orphaned, scheduler.ErrClosed) || !errors.Is(s.Between(t.Context(), never), scheduler.ErrClosed) {
			t.Error("no ErrClosed")
		}
	})
}

func TestAJobOfASharedSchedulerCannotStepOrShare(t *testing.T) {
	s := scheduler.New(ecs.NewWorld())
	defer s.Close()
	s.Add("nested", func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error {
			if err := s.Step(); !errors.Is(err, scheduler.ErrBusy) {
				t.Errorf("Step gave %v", err)
			}
			s.Share()
			return nil
		})
	})
	s.Share()
	if failure, ok := errors.AsType[*scheduler.Error](s.Step()); !ok || failure.Panic == nil {
		t.Errorf("got %v", failure)
	}
}
