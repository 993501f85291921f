package inspect_test

// Stepping back beside the library's other features.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/monitor"
	"github.com/colonnade-ecs/colonnade/record"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestARecordingStaysWholeWhenOnlySomeUndoneStepsAreWatched(t *testing.T) {
	recorded := func(p *pond) (finish func() string) {
		path, rec := filepath.Join(t.TempDir(), "fish.csv"), record.New(p.World, p.Scheduler)
		record.Entities[fish](rec, path)
		return func() string {
			closed := rec.Close()
			rows, err := os.ReadFile(path)
			if err := errors.Join(closed, err); err != nil {
				t.Fatal(err)
			}
			return string(rows)
		}
	}
	for _, cancelled := range []bool{false, true} {
		p, alone := newPond(t), newPond(t)
		got, want := recorded(p), recorded(alone)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c := client{t, inspect.Handler(p.Scheduler, inspect.Paused())}
		wait := background(t, func(context.Context) error { return p.Scheduler.Run(ctx, 8) })
		c.step("6")
		c.do("back", "steps", "4")
		c.do("watch", "entity", p.Fish[0].String())
		c.step("1")
		c.do("watch")
		steps := 8
		if cancelled {
			steps = 6
			cancel()
		} else {
			c.do("pause", "on", "false")
		}
		if err := wait(); !errors.Is(err, ctx.Err()) {
			t.Fatal(err)
		}
		if must(alone.Scheduler.Run(t.Context(), steps)); got() != want() || p.World.Hash() != alone.World.Hash() {
			t.Errorf("cancelled %t: at step %d, the file or the hash differs from that of a run alone", cancelled, p.World.Steps())
		}
	}
}

func TestARunThatIsCancelledAfterAnEditInThePastEndsAtThePresent(t *testing.T) {
	p := newPond(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := client{t, inspect.Handler(p.Scheduler, inspect.Paused(), inspect.Editable())}
	wait := background(t, func(context.Context) error { return p.Scheduler.Run(ctx, 10) })
	c.step("6")
	c.do("back", "steps", "4")
	c.do("edit", "entity", p.Fish[0].String(), "name", "Velocity", "path", ".X", "value", "100")
	cancel()
	if err := wait(); !errors.Is(err, context.Canceled) || p.World.Steps() != 6 || ecs.ComponentOf[Position](p.World).Get(p.Fish[0]).X != 2+4*100 {
		t.Errorf("got %v at step %d: %s", err, p.World.Steps(), p.World.Describe(p.Fish[0]))
	}
}

func TestGoingBackWhileAnotherSchedulerStepsLosesNoneOfItsSteps(t *testing.T) {
	p := newPond(t)
	other := scheduler.New(p.World, scheduler.Named("other"))
	defer other.Close()
	c := client{t, inspect.Handler(p.Scheduler, inspect.History(1<<20))}
	must(p.Scheduler.Run(t.Context(), 3))
	var taken uint64
	wait := background(t, func(ctx context.Context) error {
		// The inspector sets TimeAll with the pause, so the request is met here, and not at the gate.
		for port := hidden.Of[monitor.Port](p.Scheduler); !port.TimeAll; taken++ {
			must(other.Step())
			runtime.Gosched()
		}
		return p.Scheduler.Run(ctx, 1)
	})
	if st := c.do("back", "steps", "2"); st.Step != "1" {
		t.Errorf("after going back: %+v", st)
	}
	c.do("pause", "on", "false")
	if must(wait()); p.World.Steps() != 4 || other.Status("").Steps != taken {
		t.Errorf("at step %d, the other scheduler has %d of its %d steps", p.World.Steps(), other.Status("").Steps, taken)
	}
}

func TestGoingBackUndoesToggledComponentsAndEdges(t *testing.T) {
	build := func() *pond {
		p := newPond(t)
		hunger, likes := ecs.ComponentOf[Hungry](p.World), ecs.EdgesOf[Likes](p.World)
		p.Scheduler.Add("mood", func(sys *scheduler.System) scheduler.Job {
			return scheduler.Serial(func() error {
				e := p.Fish[50+p.World.Steps()]
				hunger.SetLater(sys.Commands(), e, Hungry{Since: 1})
				likes.SetLater(sys.Commands(), e, p.Fish[0], Likes{Much: 1})
				return nil
			})
		})
		return p
	}
	p, alone := build(), build()
	c, resume := paused(t, p, func(ctx context.Context) error { return p.Scheduler.Run(ctx, 8) })
	c.step("6")
	c.do("back", "steps", "4")
	if _, likes := c.rows(p.Fish[52])["Likes.to[1v1]"]; likes || c.count("Hungry") != 2 {
		t.Errorf("at step 2, %d are hungry, and the next has %v", c.count("Hungry"), c.rows(p.Fish[52]))
	}
	c.do("nan", "on", "true")
	resume()
	if must(alone.Scheduler.Run(t.Context(), 8)); p.World.Hash() != alone.World.Hash() {
		t.Error("the hash differs from that of a run alone")
	}
}

type Counted int

var namings atomic.Int32

func (Counted) String() string { namings.Add(1); return "counted" }

func TestAWatchCallsNoMethodOfAValue(t *testing.T) {
	p := newPond(t)
	ecs.ComponentOf[Counted](p.World).Set(p.Fish[0], 1)
	defer inspect.Watch(p.Scheduler, p.Fish[0], func(inspect.Change) {})()
	if must(p.Scheduler.Step()); namings.Load() != 0 {
		t.Errorf("String was called %d times", namings.Load())
	}
}
