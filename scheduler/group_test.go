package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A diary notes which systems run, and at what count.
type diary struct{ lines []string }

func (d *diary) add(s *scheduler.Scheduler, name string, options ...scheduler.SystemOption) {
	s.Add(name, func(sys *scheduler.System) scheduler.Job {
		return serial(func() { d.lines = append(d.lines, fmt.Sprint(name, sys.Steps())) })(sys)
	}, options...)
}

// want takes steps, in which just those systems must run.
func (d *diary) want(t *testing.T, s *scheduler.Scheduler, n int, want string) {
	t.Helper()
	d.lines = nil
	if steps(t, s, n); strings.Join(d.lines, " ") != want {
		t.Errorf("ran %q, want %q", strings.Join(d.lines, " "), want)
	}
}

func TestNamedSchedulersKeepTheirOwnCountsAndNumbers(t *testing.T) {
	w, plain := start(t, 0, scheduler.Checked())
	var d diary
	numbers := map[uint64]bool{}
	all := []*scheduler.Scheduler{plain, scheduler.New(w, scheduler.Named("frame"), scheduler.Checked()), scheduler.New(w, scheduler.Named("fixed"), scheduler.Checked())}
	for _, s := range all {
		d.add(s, "start", scheduler.Startup())
		d.add(s, "even", scheduler.Every(2))
		s.Add("draw", func(sys *scheduler.System) scheduler.Job {
			return serial(func() { r := sys.Rand(ecs.Entity{}); numbers[r.Uint64()] = true })(sys)
		})
	}
	for _, want := range []string{"start0 even0", "", "even2"} {
		for _, s := range all {
			d.want(t, s, 1, want)
			if text := plan(t, s); strings.Contains(text, "warning") {
				t.Error(text)
			}
		}
	}
	if w.Steps() != 3 || len(numbers) != 9 {
		t.Errorf("the world took %d steps, and %d numbers differ", w.Steps(), len(numbers))
	}
	all[1].Close()
	all[2].Close()
	again := scheduler.New(w, scheduler.Named("frame"), scheduler.Checked())
	defer again.Close()
	d.add(again, "start", scheduler.Startup())
	d.add(again, "next")
	d.want(t, again, 1, "next3")
}

func TestGroupRunsInThePlaceOfItsFirstMemberAndMovesAsOne(t *testing.T) {
	_, s := start(t, 0)
	var d diary
	late, early := s.Group("late"), s.Group("early")
	inner := s.Group("inner", early)
	s.Group("empty")
	d.add(s, "a")
	d.add(s, "b", early)
	d.add(s, "c", late)
	d.add(s, "d", inner)
	d.add(s, "e")
	d.want(t, s, 1, "a0 b0 d0 c0 e0")
	d.add(s, "f", inner, scheduler.Before("a"), scheduler.Before("b"))
	d.add(s, "g", scheduler.Before("late"))
	d.add(s, "h", late, scheduler.After("empty"))
	d.want(t, s, 1, "d1 f1 b1 a1 g1 e1 c1 h1")

	for option, want := range map[string]string{"early": "one is a group around the other", "a": `"early" is after "a"`} {
		d.add(s, "wrong", inner, scheduler.After(option))
		if err := s.Step(); !errors.Is(err, scheduler.ErrOrder) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		s.Remove("wrong")
		must(s.Step())
	}
}

func TestSubStepsFuseAndAskTheirConditionOnce(t *testing.T) {
	w, s := start(t, 3, scheduler.Named("fixed"))
	asked := 0
	physics := s.Group("physics", scheduler.Repeat(3), scheduler.When(func() bool { asked++; return true }))
	s.Add("before", writing(func(ecs.Chunk, []A) {}))
	s.Add("add", writing(func(_ ecs.Chunk, as []A) {
		for i := range as {
			as[i].X++
		}
	}), physics)
	s.Add("double", writing(func(_ ecs.Chunk, as []A) {
		for i := range as {
			as[i].X *= 2
		}
	}), physics)
	s.Add("after", writing(func(ecs.Chunk, []A) {}), scheduler.Upon(func() bool { return true }))
	steps(t, s, 2)
	for _, a := range ecs.Each(ecs.Read[A](ecs.NewQuery(w))) {
		if a.X != 126 || asked != 2 {
			t.Errorf("got %v, with the condition asked %d times", a.X, asked)
		}
	}
	if stats := s.Stats(); len(stats) != 4 || stats[0].Runs != 2 || stats[2].Runs != 6 || stats[2].Group != "physics" || stats[3].Group != "" {
		t.Errorf("got %+v", stats)
	}
	s.Pause("physics")
	wantText(t, plan(t, s), `scheduler "fixed"
stage 1
  "before": on all workers
group "physics" (on a condition, 3 sub-steps, paused)
  stage 2
    "add" + "double": fused, on all workers
stage 3 waits: group "physics" ends first
  "after" (when a condition becomes true): on all workers
`)
}

func TestFailedStepRepeatsWhatItsGroupsAndConditionsDid(t *testing.T) {
	w, s := start(t, 0, scheduler.Named("fixed"))
	var d diary
	failing, twice := true, s.Group("twice", scheduler.Repeat(2))
	d.add(s, "once", scheduler.Upon(func() bool { return true }))
	d.add(s, "sub", twice)
	s.Add("trip", func(sys *scheduler.System) scheduler.Job {
		return serial(func() {
			if failing && sys.Steps() == 1 {
				panic("tripped")
			}
		})(sys)
	}, twice)
	var failure *scheduler.Error
	if !errors.As(s.Step(), &failure) {
		t.Fatal("the step did not fail")
	}
	wantText(t, failure, `system "trip" panicked in step 1 of group "twice" of scheduler "fixed": tripped`)
	failing = false
	d.want(t, s, 2, "once0 sub0 sub1 sub2 sub3")

	w, s = start(t, 0)
	d.add(s, "never", s.Group("greedy", scheduler.When(func() bool { w.Spawn(); return true })))
	_ = wantFailure(t, w, s, "greedy", `while the condition of group "greedy" is running`)
}

func TestStartupSystemThatJoinsAGroupLateIsReported(t *testing.T) {
	_, s := start(t, 0, scheduler.Checked())
	var d diary
	running, waiting := s.Group("running"), s.Group("waiting")
	s.Pause("waiting")
	steps(t, s, 2)
	d.add(s, "in time", waiting, scheduler.Startup())
	s.Resume("waiting")
	d.want(t, s, 2, "in time0")
	d.add(s, "late", running, scheduler.Startup())
	if err := s.Step(); !errors.Is(err, scheduler.ErrMissed) {
		t.Errorf("got %v, want ErrMissed", err)
	}
	wantText(t, plan(t, s), `warning: "late" never runs`)
	s.Remove("late")
	must(s.Step())
}

func TestClockHoldsThePictureStillInAPause(t *testing.T) {
	_, s := start(t, 0, scheduler.Named("fixed"))
	s.Add("move", serial(func() {}), s.Group("play"))
	clock := scheduler.NewClock(s, 1000, 5)
	advance := func(by time.Duration, want float64) {
		t.Helper()
		if _, err := clock.Advance(by); err != nil || clock.Fraction() != want {
			t.Errorf("got %v and %v, want %v", clock.Fraction(), err, want)
		}
	}
	advance(1250, 0.25)
	s.Pause("play")
	advance(250, 0.5)
	advance(750, 0.999)
	advance(250, 0.999)
	s.Resume("play")
	advance(750, 0.25)
}

func TestBetweenOfOneNamedSchedulerGetsItsTurnFromAnother(t *testing.T) {
	w, frame := start(t, 0, scheduler.Named("frame"))
	fixed := scheduler.New(w, scheduler.Named("fixed"))
	defer fixed.Close()
	fixed.Group("play")
	done := make(chan error)
	go func() { done <- fixed.Between(context.Background(), func() { fixed.Pause("play") }) }()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	must(frame.RunUntil(ctx, func() bool { time.Sleep(time.Millisecond); return fixed.Status("play").Paused }))
	must(<-done)
}

func TestProfilesNameTheSchedulerAndTheGroup(t *testing.T) {
	_, s := start(t, 0, scheduler.Named("fixed"))
	var profile strings.Builder
	s.Add("look", serial(func() { must(pprof.Lookup("goroutine").WriteTo(&profile, 1)) }), s.Group("inner", s.Group("outer")))
	steps(t, s, 1)
	wantText(t, profile.String(), `{"group":"inner", "scheduler":"fixed", "system":"look"}`)
}

func TestGroupsAndTimedEventsDoNotAllocate(t *testing.T) {
	w, s := start(t, 10, scheduler.Named("fixed"), scheduler.Workers(1))
	physics, received, on := s.Group("physics", s.Group("play"), scheduler.Repeat(2)), 0, false
	s.Add("send", func(sys *scheduler.System) scheduler.Job {
		events, cmds := ecs.EventsOf[A](sys), sys.ChunkCommands()
		return writing(func(c ecs.Chunk, as []A) {
			for i, a := range as {
				events.After(1+i).SendLater(cmds.Of(c), a)
			}
		})(sys)
	}, physics)
	s.Add("receive", func(sys *scheduler.System) scheduler.Job {
		inbox := ecs.NewInbox[A](sys, 64)
		return serial(func() {
			for range inbox.Read() {
				received++
			}
		})(sys)
	}, scheduler.Upon(func() bool { on = !on; return on }))
	var snapshot ecs.Snapshot
	frame := func() {
		must(w.Snapshot(&snapshot))
		must(s.Step())
		s.Pause("play")
		must(s.Step())
		must(w.Restore(&snapshot))
		must(s.Step())
	}
	for range 20 {
		frame()
	}
	if allocations := testing.AllocsPerRun(20, frame); allocations != 0 || received == 0 {
		t.Errorf("%v allocations, and %d events", allocations, received)
	}
}

func TestOptionOfTheUsersMayDeclareHandles(t *testing.T) {
	_, s := start(t, 0)
	s.Add("own", serial(func() {}), func(sys *scheduler.System) {
		ecs.NewInbox[A](sys, 1)
		sys.Streams()
	}, scheduler.Overlap())
	s.Add("next", serial(func() {}), func(sys *scheduler.System) { ecs.NewInbox[B](sys, 1) }, scheduler.Overlap())
	wantText(t, plan(t, s), `"next" receives scheduler_test.B`)
}

func TestMisuseOfGroupsSaysWhatToDo(t *testing.T) {
	w, s := start(t, 0)
	other, named := scheduler.New(w), scheduler.New(w, scheduler.Named("fixed"))
	defer other.Close()
	defer named.Close()
	nothing, yes := serial(func() {}), func() bool { return true }
	play, menu, gone := s.Group("play"), s.Group("menu"), s.Group("gone")
	s.Remove("gone")
	closed := scheduler.New(w)
	closed.Close()
	s.Add("twin", nothing)
	other.Add("twin", nothing)
	for want, misuse := range map[string]func(){
		"Named with an empty name":        func() { scheduler.Named("") },
		"or close the first":              func() { scheduler.New(w, scheduler.Named("fixed")) },
		"at least 1 sub-step":             func() { scheduler.Repeat(0) },
		"nothing to remove it from":       func() { closed.Remove("x") },
		"Upon(nil)":                       func() { scheduler.Upon(nil) },
		"join them in one function":       func() { s.Add("x", nothing, scheduler.Upon(yes), scheduler.Upon(yes)) },
		"give that to a Group":            func() { s.Add("x", nothing, scheduler.Repeat(2)) },
		"give those to its systems":       func() { s.Group("x", scheduler.DeferCommands()) },
		"Group with an empty name":        func() { s.Group("") },
		`two systems are named "play"`:    func() { s.Add("play", nothing) },
		"of another scheduler":            func() { named.Add("x", nothing, play) },
		"put one group in the other":      func() { s.Add("x", nothing, play, menu) },
		"call Group again":                func() { s.Add("x", nothing, gone) },
		`Pause("gone"): it has been`:      func() { s.Pause("gone") },
		`Remove("x"): no system has`:      func() { s.Remove("x") },
		`Status("x"): no system has`:      func() { s.Status("x") },
		`has a "play" too`:                func() { other.Group("play") },
		`has a "twin" too`:                func() { s.Remove("twin") },
		"cannot arrive before it is sent": func() { ecs.EventsOf[A](w).After(-1) },
		`system "x" removed its group "y"`: func() {
			s.Add("x", func(sys *scheduler.System) scheduler.Job { s.Remove("y"); return nothing(sys) }, s.Group("y"))
		},
	} {
		wantPanic(t, misuse, want)
		must(s.Step())
	}
}
