package scheduler_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func explode() { panic(io.ErrUnexpectedEOF) }

// onCaller reports whether this goroutine is the one that called Step.
func onCaller() bool {
	return strings.Contains(string(debug.Stack()), "(*Scheduler).step")
}

// split adds a system whose two rows run at once, one on each kind of goroutine.
func split(t *testing.T, caller, worker func()) (*ecs.World, *scheduler.Scheduler) {
	w, s := start(t, 2, scheduler.Workers(2), scheduler.Eager())
	meet := meeting()
	s.Add("split", writing(func(ecs.Chunk, []A) {
		meet()
		choose(onCaller(), caller, worker)()
	}))
	return w, s
}

func TestAPanicOnAWorkerComesBackWithNameAndStack(t *testing.T) {
	w, s := split(t, func() {}, explode)
	for range 3 {
		failure := wantFailure(t, w, s, "split", "unexpected EOF")
		wantText(t, failure, "panicked", "scheduler_test.explode")
		if !errors.Is(failure, io.ErrUnexpectedEOF) || failure.Panic == nil {
			t.Errorf("the value is lost: %#v", failure)
		}
	}
}

func TestGoexitOnAWorkerFailsTheStepAndTheWorkerIsReplaced(t *testing.T) {
	w, s := split(t, func() {}, runtime.Goexit)
	for range 3 {
		_ = wantFailure(t, w, s, "split", "Goexit")
	}
}

func TestGoexitOnTheCallerWaitsForTheWorkersAndUnlocksTheWorld(t *testing.T) {
	var exiting, finished atomic.Bool
	w, s := split(t, func() { exiting.Store(true); runtime.Goexit() }, func() {
		eventually(t, "the caller exits", exiting.Load)
		for range 1000 {
			runtime.Gosched()
		}
		finished.Store(true)
	})
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		t.Error("Step returned", s.Step())
	}()
	<-ended
	if !finished.Load() || w.Steps() != 0 || !w.Despawn(w.Spawn()) {
		t.Errorf("worker finished: %t, steps: %d", finished.Load(), w.Steps())
	}
}

func TestAFailureAnywhereStopsTheStepAndDropsItsCommands(t *testing.T) {
	type fault = func(s *scheduler.Scheduler, trip func())
	reduce := func(fold, merge, done func()) setup {
		return func(sys *scheduler.System) scheduler.Job {
			return scheduler.Reduce(ecs.NewQuery(sys), 0,
				func(ecs.Chunk) int { fold(); return 0 }, func(int, int) int { merge(); return 0 }, func(int) { done() })
		}
	}
	nothing := func() {}
	for name, add := range map[string]fault{
		"serial": func(s *scheduler.Scheduler, trip func()) { s.Add("bad", serial(trip)) },
		"chunk":  func(s *scheduler.Scheduler, trip func()) { s.Add("bad", writing(func(ecs.Chunk, []A) { trip() })) },
		"fold":   func(s *scheduler.Scheduler, trip func()) { s.Add("bad", reduce(trip, nothing, nothing)) },
		"merge":  func(s *scheduler.Scheduler, trip func()) { s.Add("bad", reduce(nothing, trip, nothing)) },
		"done":   func(s *scheduler.Scheduler, trip func()) { s.Add("bad", reduce(nothing, nothing, trip)) },
		"condition": func(s *scheduler.Scheduler, trip func()) {
			s.Add("bad", serial(nothing), scheduler.When(func() bool { trip(); return true }))
		},
		"command": func(s *scheduler.Scheduler, trip func()) {
			s.Add("bad", func(sys *scheduler.System) scheduler.Job {
				return scheduler.Serial(func() error {
					sys.Commands().Call(func(*ecs.World) error { trip(); return nil })
					return nil
				})
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, s := start(t, 1)
			var reserved ecs.Entity
			armed, later := false, 0
			s.Add("early", func(sys *scheduler.System) scheduler.Job {
				return scheduler.Serial(func() error { reserved = sys.Commands().Reserve(); return nil })
			}, scheduler.DeferCommands())
			add(s, func() {
				if armed {
					panic("tripped")
				}
			})
			s.Add("later", serial(func() { later++ }))
			for round := range 3 { // cold, and then warm
				armed = true
				_ = wantFailure(t, w, s, "bad", "tripped")
				dropped := reserved
				armed = false
				steps(t, s, 10)
				if want := 10 * (round + 1); later != want || w.Len() != 1+want || w.Alive(dropped) {
					t.Fatalf("later ran %d times, with %d entities; the dropped one alive: %t", later, w.Len(), w.Alive(dropped))
				}
			}
		})
	}
}

func TestAReturnedErrorKeepsItsIdentity(t *testing.T) {
	for _, warm := range []int{0, 10} {
		w, s := start(t, 0)
		var result error
		s.Add("io", func(*scheduler.System) scheduler.Job { return scheduler.Serial(func() error { return result }) })
		steps(t, s, warm)
		result = io.EOF
		if failure := wantFailure(t, w, s, "io", "EOF"); !errors.Is(failure, io.EOF) || failure.Stack != nil {
			t.Errorf("got %#v", failure)
		}
	}
}

func TestAFailingCommandLetsTheSystemsOthersApply(t *testing.T) {
	for _, options := range [][]scheduler.SystemOption{nil, {scheduler.DeferCommands()}} {
		w, s := start(t, 40, scheduler.Workers(3), scheduler.Eager())
		s.Add("link", func(sys *scheduler.System) scheduler.Job {
			cmds, parent, d := sys.ChunkCommands(), ecs.RelationOf[ecs.ChildOf](sys), ecs.ComponentOf[D](w)
			return scheduler.PerChunk(ecs.NewQuery(sys), func(c ecs.Chunk) {
				for _, e := range c.Entities() {
					parent.SetLater(cmds.Of(c), e, e)
					d.SetLater(cmds.Of(c), e, D{})
				}
			})
		}, options...)
		failure := wantFailure(t, w, s, "link")
		errs, set := strings.Count(failure.Error(), "\n")+1, ecs.NewQuery(w, ecs.With[D]()).Count()
		if errs != 40 || set != 40 {
			t.Errorf("%d errors and %d components set, want 40 of each", errs, set)
		}
	}
}

func TestAStepInsideAStepOrAnObserverIsRefused(t *testing.T) {
	w, s := start(t, 1)
	var errs []error
	other := scheduler.New(w)
	s.Add("outer", serial(func() { errs = append(errs, s.Step(), other.Step()) }))
	steps(t, s, 1)
	ecs.OnAdd(w, func(ecs.Entity, *D, *ecs.Commands) { errs = append(errs, s.Step()) })
	ecs.ComponentOf[D](w).Set(w.Spawn(), D{})
	if len(errs) != 3 || w.Steps() != 1 {
		t.Fatalf("%d errors after %d steps", len(errs), w.Steps())
	}
	for _, err := range errs {
		if !errors.Is(err, scheduler.ErrBusy) {
			t.Errorf("got %v", err)
		}
	}
}

func TestMisuseInAJobFailsTheStepAndNamesTheRemedy(t *testing.T) {
	type env struct {
		w   *ecs.World
		s   *scheduler.Scheduler
		sys *scheduler.System
		q   *ecs.Query
		a   ecs.Column[A]
		cc  scheduler.ChunkCommands
		c   ecs.Chunk
	}
	for want, misuse := range map[string]func(env){
		`while system "job" is running`: func(e env) { e.w.Spawn() },
		"Reserve in a chunk buffer":     func(e env) { e.cc.Of(e.c).Reserve() },
		"or ChunkCommands":              func(e env) { e.sys.Commands() },
		"after its set-up":              func(e env) { ecs.ReadLookup[A](e.sys) },
		"add it between steps":          func(e env) { e.s.Add("more", serial(func() {})) },
		"Close during a step":           func(e env) { e.s.Close() },
		"needs the chunk":               func(e env) { e.cc.Of(ecs.Chunk{}) },
		"declare a second query":        func(e env) { e.q.Chunks()(func(ecs.Chunk) bool { return true }) },
		"a second query":                func(e env) { ecs.Each(e.a)(func(ecs.Entity, *A) bool { return true }) },
		"second query":                  func(e env) { ecs.Zip(e.a, e.a)(func(*A, *A) bool { return true }) },
	} {
		for _, warm := range []uint64{0, 10} {
			w, s := start(t, 1)
			var q *ecs.Query
			s.Add("job", func(sys *scheduler.System) scheduler.Job {
				q = ecs.NewQuery(sys)
				e := env{w: w, s: s, sys: sys, q: q, a: ecs.Read[A](q), cc: sys.ChunkCommands()}
				return scheduler.PerChunk(q, func(c ecs.Chunk) {
					if e.c = c; w.Steps() == warm && q.Count() == 1 {
						misuse(e)
					}
				})
			})
			steps(t, s, int(warm))
			_ = wantFailure(t, w, s, "job", want)
			for range q.Chunks() { // the query is free again
			}
		}
	}
}

func TestASystemThatOverlapsCannotReserveOrDeclareLate(t *testing.T) {
	for want, job := range map[string]func(*scheduler.System) func(){
		"Reserve in the buffer": func(sys *scheduler.System) func() { cmds := sys.Commands(); return func() { cmds.Reserve() } },
		"scheduler: Commands":   func(sys *scheduler.System) func() { return func() { sys.Commands() } },
		"ChunkCommands of":      func(sys *scheduler.System) func() { return func() { sys.ChunkCommands() } },
	} {
		w, s := start(t, 0)
		s.Add("job", func(sys *scheduler.System) scheduler.Job { return serial(job(sys))(sys) }, scheduler.Overlap())
		_ = wantFailure(t, w, s, "job", want)
	}
}

func TestBadArgumentsPanicAndChangeNothing(t *testing.T) {
	w, s := start(t, 1)
	var owned *ecs.Query
	s.Add("taken", func(sys *scheduler.System) scheduler.Job {
		owned = ecs.NewQuery(sys)
		return scheduler.PerChunk(owned, func(ecs.Chunk) {})
	})
	before, idle := plan(t, s), serial(func() {})
	over := func(q *ecs.Query) setup {
		return func(*scheduler.System) scheduler.Job { return scheduler.PerChunk(q, func(ecs.Chunk) {}) }
	}
	for want, misuse := range map[string]func(){
		"New needs a world":             func() { scheduler.New(nil) },
		"Workers(-1)":                   func() { scheduler.Workers(-1) },
		"Workers(1025)":                 func() { scheduler.Workers(1025) },
		"Labels(nil)":                   func() { scheduler.Labels(context.Context(nil)) },
		"Every(0)":                      func() { scheduler.Every(0) },
		"When(nil)":                     func() { scheduler.When(nil) },
		"Serial needs":                  func() { scheduler.Serial(nil) },
		"PerChunk needs":                func() { scheduler.PerChunk(owned, nil) },
		"Reduce needs":                  func() { scheduler.Reduce(owned, 0, nil, blend, nil) },
		"Run of -1 steps":               func() { must(s.Run(t.Context(), -1)) },
		"must be positive":              func() { scheduler.NewClock(s, 0, 1) },
		`Pause("x")`:                    func() { s.Pause("x") },
		"empty name":                    func() { s.Add("", idle) },
		`two systems are named "taken"`: func() { s.Add("taken", idle) },
		"needs a set-up":                func() { s.Add("x", nil) },
		"the zero Job":                  func() { s.Add("x", func(*scheduler.System) scheduler.Job { return scheduler.Job{} }) },
		"another world":                 func() { s.Add("x", over(ecs.NewQuery(ecs.NewWorld()))) },
		`a query of system "taken"`:     func() { s.Add("x", over(owned)) },
		"Serial job and ChunkCommands":  func() { declare(s, "x", "serial chunkcommands") },
		"unexpected EOF": func() {
			s.Add("x", func(sys *scheduler.System) scheduler.Job {
				ecs.NewTracker[A](sys)
				sys.Commands().Reserve()
				explode()
				return idle(sys)
			})
		},
	} {
		wantPanic(t, misuse, want)
	}
	if after := plan(t, s); after != before {
		t.Errorf("the plan became\n%s", after)
	}
	declare(s, "x", "track:A")
	steps(t, s, 1)
	must(w.Check())
}

func TestAClosedSchedulerSaysSo(t *testing.T) {
	_, s := start(t, 0)
	s.Close()
	if _, err := s.Plan(); !errors.Is(err, scheduler.ErrClosed) || !errors.Is(s.Step(), scheduler.ErrClosed) {
		t.Errorf("got %v and %v", err, s.Step())
	}
	wantPanic(t, func() { s.Add("late", serial(func() {})) }, "closed")
}
