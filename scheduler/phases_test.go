package scheduler_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	level    struct{ N int }
	smoothed struct{ N int }
	ranked   struct {
		L level
		S smoothed
	}
)

func rankedWorld(n int) *ecs.World {
	w := ecs.NewWorld(scheduler.BlockRows(50))
	ecs.BundleOf[ranked](w).SpawnFunc(n, func(i int, _ ecs.Entity, r *ranked) { r.L.N = i * i % 97 })
	return w
}

// smooth gathers the levels by slot, sums each with its two neighbours, and writes that back.
func smooth(sys *scheduler.System) scheduler.Job {
	from, to := ecs.NewQuery(sys), ecs.NewQuery(sys)
	levels, results := ecs.Read[level](from), ecs.Write[smoothed](to)
	var gathered, sums []int
	return scheduler.Phases(
		scheduler.Serial(func() error {
			n := from.Count()
			gathered, sums = slices.Grow(gathered[:0], n+2)[:n+2], slices.Grow(sums[:0], n)[:n]
			return nil
		}),
		scheduler.PerChunk(from, func(c ecs.Chunk) {
			for i, e := range c.Entities() {
				gathered[e.Slot()] = levels.Of(c)[i].N
			}
		}),
		scheduler.PerRange(func() int { return len(sums) }, func(from, to int) {
			for i := from; i < to; i++ {
				sums[i] = gathered[i] + gathered[i+1] + gathered[i+2]
			}
		}),
		scheduler.PerChunk(to, func(c ecs.Chunk) {
			for i, e := range c.Entities() {
				results.Of(c)[i].N += sums[e.Slot()-1]
			}
		}),
	)
}

func stepOK(t *testing.T, s *scheduler.Scheduler, steps int) {
	t.Helper()
	if err := s.Run(t.Context(), steps); err != nil {
		t.Fatal(err)
	}
}

var phaseSchedules = [][]scheduler.Option{
	{scheduler.Workers(1)}, {scheduler.Workers(2)}, {scheduler.Workers(4), scheduler.Eager()}, {scheduler.Checked()},
}

func TestPhasesRunInTurnOnAllWorkers(t *testing.T) {
	const n, steps = 1000, 6
	for i, options := range phaseSchedules {
		w := rankedWorld(n)
		s := scheduler.New(w, options...)
		defer s.Close()
		s.Add("smooth", smooth)
		stepOK(t, s, steps)
		for e, got := range ecs.Each(ecs.Read[smoothed](ecs.NewQuery(w))) {
			want := 0
			for k := max(int(e.Slot())-2, 0); k <= min(int(e.Slot()), n-1); k++ {
				want += steps * (k * k % 97)
			}
			if got.N != want {
				t.Fatalf("schedule %d: entity %v has %d, want %d", i, e, got.N, want)
			}
		}
		if plan, _ := s.Plan(); strings.Count(plan, "of 4): on all workers") != 3 || s.Stats()[0].Runs != steps {
			t.Errorf("schedule %d: %d runs of\n%s", i, s.Stats()[0].Runs, plan)
		}
	}
}

func TestAWarmStepOfPhasesDoesNotAllocate(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("coverage changes what is inlined")
	}
	s := scheduler.New(rankedWorld(1000), scheduler.Workers(1))
	defer s.Close()
	s.Add("smooth", smooth)
	stepOK(t, s, 40)
	if n := testing.AllocsPerRun(50, func() { _ = s.Step() }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestPerRangeCoversEachIndexOnce(t *testing.T) {
	s := scheduler.New(ecs.NewWorld(), scheduler.Workers(3), scheduler.Eager())
	defer s.Close()
	var visits []int
	var calls atomic.Int32
	s.Add("range", func(*scheduler.System) scheduler.Job {
		return scheduler.PerRange(func() int { return len(visits) }, func(from, to int) {
			for calls.Add(1); from < to; from++ {
				visits[from]++
			}
		})
	})
	for _, n := range []int{10_007, 0, 1, 17, 5000} {
		visits = make([]int, n)
		calls.Store(0)
		stepOK(t, s, 1)
		if slices.ContainsFunc(visits, func(v int) bool { return v != 1 }) || int(calls.Load()) > n || n > 1000 && calls.Load() < 3 {
			t.Errorf("%d indexes were not each visited once, in %d calls", n, calls.Load())
		}
	}
}

func TestPhasesAreOneSystem(t *testing.T) {
	for i, options := range phaseSchedules {
		w := rankedWorld(200)
		s := scheduler.New(w, options...)
		defer s.Close()
		inbox, tried := ecs.NewInbox[int](w, 1000), 0
		s.Add("send", func(sys *scheduler.System) scheduler.Job {
			q, send, cmds := ecs.NewQuery(sys), ecs.EventsOf[int](sys), sys.ChunkCommands()
			from := func(base int) scheduler.Job {
				return scheduler.PerChunk(q, func(c ecs.Chunk) {
					for _, e := range c.Entities() {
						send.SendLater(cmds.Of(c), base+int(e.Slot()))
					}
				})
			}
			return scheduler.Phases(from(0), scheduler.Serial(func() error {
				if inbox.Len() > 0 {
					return errors.New("commands applied before the last phase")
				}
				send.SendLater(sys.Commands(), 401)
				return nil
			}), from(200))
		}, scheduler.When(func() bool { tried++; return tried == 2 }))
		s.Add("after", func(sys *scheduler.System) scheduler.Job {
			return scheduler.PerChunk(ecs.NewQuery(sys), func(ecs.Chunk) {})
		})
		stepOK(t, s, 3)
		if got := slices.Collect(inbox.Read()); tried != 3 || len(got) != 401 || !slices.IsSorted(got) {
			t.Errorf("schedule %d: the condition was tried %d times, and the events are %v", i, tried, got)
		}
	}
}

func TestAFailedPhaseEndsItsSystem(t *testing.T) {
	nothing := func(int, int) {}
	for want, failing := range map[string]scheduler.Job{
		"refused":     scheduler.Serial(func() error { return errors.New("refused") }),
		"returned -1": scheduler.PerRange(func() int { return -1 }, nothing),
		"in a range":  scheduler.PerRange(func() int { return 99 }, func(int, int) { panic("in a range") }),
	} {
		w := rankedWorld(100)
		s := scheduler.New(w, scheduler.Workers(2), scheduler.Eager())
		defer s.Close()
		s.Add("doomed", func(sys *scheduler.System) scheduler.Job {
			cmds := sys.ChunkCommands()
			return scheduler.Phases(
				scheduler.PerChunk(ecs.NewQuery(sys), func(c ecs.Chunk) { cmds.Of(c).Despawn(c.Entities()[0]) }),
				failing,
				scheduler.Serial(func() error { return errors.New("went on") }),
			)
		})
		failure, ok := errors.AsType[*scheduler.Error](s.Step())
		if !ok || failure.System != "doomed" || !strings.Contains(failure.Err.Error(), want) {
			t.Errorf("want %q, got %v", want, failure)
		}
		s.Pause("doomed")
		if stepOK(t, s, 1); w.Len() != 100 {
			t.Errorf("%s: the first phase's commands were applied", want)
		}
	}
}

func TestCheckedKeepsAPhaseOffAnotherPhasesQuery(t *testing.T) {
	s := scheduler.New(rankedWorld(10), scheduler.Checked())
	defer s.Close()
	s.Add("nosy", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		ecs.Write[level](q)
		return scheduler.Phases(scheduler.PerChunk(q, func(ecs.Chunk) {}), scheduler.PerRange(func() int { return 1 }, func(int, int) { q.Count() }))
	})
	if err := s.Step(); !errors.Is(err, scheduler.ErrAccess) {
		t.Errorf("got %v", err)
	}
}

func TestMisuseOfPhasesAndBetweenPanics(t *testing.T) {
	closed := scheduler.New(ecs.NewWorld())
	closed.Close()
	for want, misuse := range map[string]func(){
		"one or more jobs":      func() { scheduler.Phases() },
		"the zero Job":          func() { scheduler.Phases(scheduler.Job{}) },
		"PerRange needs two":    func() { scheduler.PerRange(nil, nil) },
		"Between needs a":       func() { _ = closed.Between(t.Context(), nil) },
		"Share needs a new one": closed.Share,
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("want %q, got %s", want, got)
				}
			}()
			misuse()
		}()
	}
}
