package inspect_test

import (
	"context"
	"errors"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// waitingPrograms are the ways to take some steps that a pause holds up.
var waitingPrograms = map[string]func(ctx context.Context, s *scheduler.Scheduler, steps int) error{
	"Run": func(ctx context.Context, s *scheduler.Scheduler, steps int) error { return s.Run(ctx, steps) },
	"shared Run": func(ctx context.Context, s *scheduler.Scheduler, steps int) error {
		s.Share()
		return s.Run(ctx, steps)
	},
	"Step": func(_ context.Context, s *scheduler.Scheduler, steps int) (err error) {
		for ; steps > 0 && err == nil; steps-- {
			err = s.Step()
		}
		return err
	},
}

// paused starts a program that is held before its first step.
func paused(t *testing.T, p *pond, program func(context.Context) error, options ...inspect.Option) (c client, resume func()) {
	c = client{t, inspect.Handler(p.Scheduler, append(options, inspect.Paused())...)}
	wait := background(t, program)
	return c, func() {
		t.Helper()
		c.do("pause", "on", "false")
		if err := wait(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPausingSteppingAndGoingBackLeaveARunItsResult(t *testing.T) {
	want := hashAfter(t, 20)
	for name, program := range waitingPrograms {
		for _, watched := range []bool{false, true} {
			p := newPond(t)
			c, resume := paused(t, p, func(ctx context.Context) error { return program(ctx, p.Scheduler, 20) })
			if watched {
				c.do("watch", "entity", p.Fish[0].String())
			}
			x := func() string { return c.rows(p.Fish[0])["Position.X"].Text }
			if st := c.step("6"); st.Step != "6" || !st.Paused || st.Back != 6 || x() != "6" {
				t.Errorf("%s: after 6 single steps: %+v", name, st)
			}
			if st := c.do("back", "steps", "4"); st.Step != "2" || st.Behind != 4 || st.Back != 2 || x() != "2" {
				t.Errorf("%s: after going back by 4: %+v", name, st)
			}
			if st := c.step("1"); st.Step != "3" || st.Behind != 3 || x() != "3" {
				t.Errorf("%s: after one more: %+v", name, st)
			}
			c.refused("3 steps are kept", post, "back", "steps", "4")
			resume()
			// Systems run again only if somebody is watching them.
			runs := map[bool]uint64{false: 20, true: 24}[watched]
			if p.World.Steps() != 20 || p.World.Hash() != want || p.Scheduler.Stats()[0].Runs != runs {
				t.Errorf("%s, watched %t: it ended at step %d after %d runs, hash %x, want %x", name, watched, p.World.Steps(), p.Scheduler.Stats()[0].Runs, p.World.Hash(), want)
			}
		}
	}
}

func TestGoingBackKeepsWhatTheProgramDidBetweenSteps(t *testing.T) {
	program := func(p *pond) error {
		for range 8 {
			ecs.BundleOf[reed](p.World).Spawn(reed{})
			must(p.Scheduler.Step())
		}
		return nil
	}
	alone, p := newPond(t), newPond(t)
	must(program(alone))
	c, resume := paused(t, p, func(context.Context) error { return program(p) })
	c.step("5")
	c.do("back", "steps", "5")
	c.do("watch", "entity", p.Fish[0].String())
	if resume(); p.World.Hash() != alone.World.Hash() {
		t.Errorf("the world ends with %d entities, and %d when left alone", p.World.Len(), alone.World.Len())
	}
}

func TestAnEditInThePastIsCarriedForward(t *testing.T) {
	p := newPond(t)
	c, resume := paused(t, p, func(ctx context.Context) error { return p.Scheduler.Run(ctx, 10) }, inspect.Editable())
	c.step("6")
	c.do("back", "steps", "4")
	c.do("edit", "entity", p.Fish[0].String(), "name", "Velocity", "path", ".X", "value", "100")
	if resume(); p.World.Steps() != 10 || ecs.ComponentOf[Position](p.World).Get(p.Fish[0]).X != 2+8*100 {
		t.Errorf("at step %d: %s", p.World.Steps(), p.World.Describe(p.Fish[0]))
	}
}

func TestCancellingAPausedRunReturnsTheWorldAsTheProgramLeftIt(t *testing.T) {
	p := newPond(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := client{t, inspect.Handler(p.Scheduler, inspect.Paused())}
	wait := background(t, func(context.Context) error { return p.Scheduler.Run(ctx, 10) })
	c.step("4")
	c.do("back", "steps", "3")
	cancel()
	if err := wait(); !errors.Is(err, context.Canceled) || p.World.Hash() != hashAfter(t, 4) {
		t.Errorf("got %v at step %d", err, p.World.Steps())
	}
}

// during takes frames until a request has been answered.
func during(frame func(), ask func() reply) reply {
	answer := make(chan reply, 1)
	go func() { answer <- ask() }()
	for len(answer) == 0 {
		frame()
		runtime.Gosched()
	}
	return <-answer
}

func TestAGameKeepsDrawingWhilePaused(t *testing.T) {
	for _, name := range []string{"Advance", "Step"} {
		p := newPond(t)
		clock, options := scheduler.NewClock(p.Scheduler, 10*time.Millisecond, 5), []inspect.Option{inspect.Paused()}
		counted := 0
		frame := func() {
			steps, err := clock.Advance(7 * time.Millisecond)
			counted += steps
			must(err)
		}
		if name == "Step" {
			frame, options = func() { must(p.Scheduler.Step()) }, append(options, inspect.KeepDrawing())
		}
		c := client{t, inspect.Handler(p.Scheduler, options...)}
		do := func(action string, pairs ...string) {
			during(frame, func() reply { return c.try(post, action, pairs...) })
			for range 10 {
				frame()
			}
		}
		if do("step", "steps", "3"); p.World.Steps() != 3 || name == "Advance" && (counted != 3 || clock.Fraction() < 0.999) {
			t.Errorf("%s: at step %d, with %d counted and a fraction of %v", name, p.World.Steps(), counted, clock.Fraction())
		}
		if do("back", "steps", "2"); p.World.Hash() != hashAfter(t, 1) {
			t.Errorf("%s: after going back, the game draws step %d", name, p.World.Steps())
		}
		do("step")
		if st := during(frame, func() reply { return c.try(get, "status") }).Status; st.Step != "2" || st.Behind != 0 {
			t.Errorf("%s: the game has not gone on from where it was taken: %+v", name, st)
		}
		if do("pause", "on", "false"); p.World.Steps() < 8 || p.World.Hash() != hashAfter(t, int(p.World.Steps())) {
			t.Errorf("%s: after resuming it is at step %d", name, p.World.Steps())
		}
	}
}

func TestFramesWithoutAStepAnswerRequests(t *testing.T) {
	p := newPond(t)
	c, clock := client{t, inspect.Handler(p.Scheduler)}, scheduler.NewClock(p.Scheduler, time.Second, 1)
	done, cancel := context.WithCancel(t.Context())
	cancel()
	for name, frame := range map[string]func(){
		"Advance": func() { _, _ = clock.Advance(0) },
		"Wait":    func() { must(inspect.Wait(done, p.Scheduler)) },
	} {
		if got := during(frame, func() reply { return c.try(get, "world") }); got.Code != http.StatusOK || got.Status.Step != "0" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestWaitShowsARunThatHasFailedAndCanRepeatItsLastStep(t *testing.T) {
	p, broken := newPond(t), errors.New("broken")
	p.Scheduler.Add("break", func(*scheduler.System) scheduler.Job { return scheduler.Serial(func() error { return broken }) },
		scheduler.When(func() bool { return p.World.Steps() == 3 }))
	c := client{t, inspect.Handler(p.Scheduler, inspect.History(1<<20))}
	if err := p.Scheduler.Run(t.Context(), 10); !errors.Is(err, broken) {
		t.Fatal(err)
	}
	wait := background(t, func(ctx context.Context) error { return inspect.Wait(ctx, p.Scheduler) })
	if st := c.do("back"); !st.Idle || st.Step != "3" || c.rows(p.Fish[0])["Position.X"].Text != "3" {
		t.Errorf("before the step that failed: %+v", st)
	}
	c.do("watch", "entity", p.Fish[0].String())
	if c.do("step"); !errors.Is(wait(), broken) {
		t.Errorf("Wait returned %v", wait())
	}
}

func TestWaitEndsWithTheWorldAsTheProgramLeftIt(t *testing.T) {
	p := newPond(t)
	c := client{t, inspect.Handler(p.Scheduler, inspect.History(1<<20))}
	must(p.Scheduler.Run(t.Context(), 5))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	wait := background(t, func(context.Context) error { return inspect.Wait(ctx, p.Scheduler) })
	c.do("back", "steps", "4")
	c.do("pause", "on", "false")
	c.until(func(st status) bool { return st.Step == "5" }) // resuming goes no further
	c.do("back", "steps", "2")
	if cancel(); wait() != nil || p.World.Hash() != hashAfter(t, 5) {
		t.Errorf("got %v at step %d", wait(), p.World.Steps())
	}
}

func TestWhatAPageTurnedOnEndsWhenItVanishes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPond(t, scheduler.Workers(1))
		c := idle(t, p.Scheduler)
		for _, action := range []string{"pause", "history", "timing", "curve", "watch"} {
			c.do(action, "on", "true", "field", "Census.Births", "entity", p.Fish[0].String())
		}
		wait := background(t, func(ctx context.Context) error { return p.Scheduler.Run(ctx, 5) })
		for range 10 { // a hidden page
			time.Sleep(time.Minute)
			if st := c.status(); st.Step != "0" || !st.Timing {
				t.Fatalf("with the page still there: %+v", st)
			}
		}
		began := time.Now()
		must(wait())
		st := c.status()
		if time.Since(began) > 4*time.Minute || st.Paused || st.History.On || st.History.Bytes > 0 || st.Timing || st.Watched != "" || len(view[[]curveView](c, "curves")) > 0 {
			t.Errorf("%v after the page vanished: %+v", time.Since(began), st)
		}
	})
}

func TestAStopAtNaNWaitsForAPageThatComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPond(t, scheduler.Workers(1))
		p.Spoil(p.Fish[7], 2)
		c := idle(t, p.Scheduler)
		c.do("nan", "on", "true")
		c.do("history", "on", "true")
		time.Sleep(time.Hour)
		background(t, func(ctx context.Context) error { return p.Scheduler.Run(ctx, 9) })
		time.Sleep(time.Hour)
		if st := c.status(); st.Step != "3" || st.NaN.Found == nil || st.Back != 3 {
			t.Errorf("got %+v", st)
		}
	})
}

func TestRequestsToAProgramThatDoesNotStepGiveUpAndSayWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPond(t, scheduler.Workers(1))
		c, replies := client{t, inspect.Handler(p.Scheduler)}, make(chan reply)
		for range 33 {
			go func() { replies <- c.try(get, "world") }()
		}
		if got := <-replies; got.Code != http.StatusTooManyRequests {
			t.Errorf("the request over the limit got %+v", got)
		}
		for range 32 {
			if got := <-replies; got.Code != http.StatusServiceUnavailable || !strings.Contains(got.Error, "inspect.Wait") {
				t.Errorf("got %+v", got)
			}
		}
		if p.Scheduler.Close(); c.try(get, "world").Code != http.StatusGone {
			t.Errorf("after Close: %+v", c.try(get, "world"))
		}
	})
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // empties the pools
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestTheHistoryStaysWithinItsBudget(t *testing.T) {
	const budget = 8 << 20
	p := newPond(t)
	ecs.BundleOf[reed](p.World).SpawnN(20_000, reed{})
	space.NewGrid[float64](p.World, space.Lattice{X: 250, Y: 250}) // as large again, and outside the tables
	must(p.Scheduler.Step())
	c, before := idle(t, p.Scheduler, inspect.History(budget)), liveHeap()
	must(p.Scheduler.Run(t.Context(), 30))
	kept := c.status().Back
	st := c.do("back", "steps", strconv.Itoa(kept))
	if used := liveHeap() - before; used > budget*5/4 || used < budget/2 || st.History.Bytes > budget || st.Step != strconv.Itoa(31-kept) {
		t.Errorf("%d steps take %d bytes, for a budget of %d: %+v", kept, used, budget, st)
	}
	runtime.KeepAlive(c)
}

func TestAHistoryThatCannotBeKeptSaysWhyAndStopsNothing(t *testing.T) {
	type Callback struct{ Call func() }
	for cause, budget := range map[string]int64{"must hold two": 5000, "Callback": 1 << 20} {
		p := newPond(t)
		ecs.ComponentOf[Callback](p.World).Set(p.Fish[0], Callback{})
		c := idle(t, p.Scheduler, inspect.History(budget))
		must(p.Scheduler.Run(t.Context(), 2))
		if st := c.status(); st.Step != "2" || st.History.On || !strings.Contains(st.History.Problem, cause) {
			t.Errorf("got %+v, want %q in it", st, cause)
		}
	}
	c := idle(t, newPond(t).Scheduler, inspect.History(0))
	c.refused("History(0)", post, "back")
	c.refused("History(0)", post, "history", "on", "true")
}

func TestAnInspectorThatNobodyWatchesAllocatesNothingInAStep(t *testing.T) {
	s := scheduler.New(ecs.NewWorld())
	c := idle(t, s)
	c.do("pause", "on", "true")
	c.do("pause", "on", "false")
	if n := testing.AllocsPerRun(20, func() { must(s.Step()) }); n != 0 {
		t.Errorf("a step allocates %v times", n)
	}
}
