package inspect_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

func TestWatchNamesTheSystemBehindEachChange(t *testing.T) {
	p := newPond(t)
	e, other := p.Fish[50], p.Fish[51]
	p.Scheduler.Add("adopt", func(sys *scheduler.System) scheduler.Job {
		parents, likes, tags := ecs.RelationOf[ecs.ChildOf](sys), ecs.EdgesOf[Likes](sys), ecs.ComponentOf[Fish](p.World)
		return scheduler.Serial(func() error {
			parents.SetLater(sys.Commands(), e, other)
			likes.SetLater(sys.Commands(), e, other, Likes{Much: 2})
			tags.RemoveLater(sys.Commands(), e)
			return nil
		})
	}, scheduler.DeferCommands(), scheduler.Before("swim"))
	fused, _ := p.Scheduler.Plan()

	var got []string
	stop := inspect.Watch(p.Scheduler, e, func(c inspect.Change) { got = append(got, c.String()) })
	ecs.ComponentOf[Velocity](p.World).Get(e).Y = 0
	must(p.Scheduler.Step())
	want := []string{
		`step 0: something between steps changed Velocity.Y from 0.5 to 0`,
		`step 0: system "swim" changed Position.X from 50 to 51`,
		`step 0: system "tire" changed Energy from 1000000050 to 1000000049`,
		`step 0: system "adopt" changed ChildOf.target from absent to 52v1`,
		`step 0: system "adopt" changed Likes.to[52v1] from absent to 52v1`,
		`step 0: system "adopt" changed Likes.to[52v1].Much from absent to 2`,
		`step 0: system "adopt" changed Fish from present to absent`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}

	got = nil
	*ecs.ComponentOf[Energy](p.World).Get(e) = 1
	if must(p.Scheduler.Step()); !slices.Contains(got, `step 1: system "tire" changed alive from true to false`) {
		t.Errorf("of its death:\n%s", strings.Join(got, "\n"))
	}
	stop()
	if plan, _ := p.Scheduler.Plan(); plan != fused {
		t.Errorf("after the watch the plan is\n%s", plan)
	}
}

func TestStopAtNaNNamesTheSystemTheEntityAndTheField(t *testing.T) {
	p := newPond(t)
	p.Spoil(p.Fish[7], 2)
	stop := inspect.StopAtNaN(p.Scheduler)
	err := p.Scheduler.Run(t.Context(), 9)
	found, ok := errors.AsType[*inspect.NaNError](err)
	if !ok || found.Step != 2 || found.System != "spoil" || found.Entity != p.Fish[7] || found.Field != "Velocity.Y" || p.World.Steps() != 2 {
		t.Fatalf("got %v", err)
	}
	if err := p.Scheduler.Step(); err == nil || err.Error() != "inspect: something between steps left a NaN in Velocity.Y of entity 8v1, in step 2" {
		t.Errorf("with the NaN still there: %v", err)
	}
	stop()
	must(p.Scheduler.Step())
}

func TestStopAtNaNLooksEverywhereButWhereItIsTold(t *testing.T) {
	type Route struct {
		Legs  []Position
		Costs map[string]float64
	}
	type Weight float32
	nan := math.NaN()
	for field, test := range map[string]struct {
		except string
		spoil  func(p *pond)
	}{
		"Label.Odd[2]": {"Label.Odd", func(p *pond) {
			ecs.ComponentOf[Label](p.World).Get(p.Fish[0]).Odd[2] = nan
			ecs.ComponentOf[ecs.Disabled](p.World).Set(p.Fish[0], ecs.Disabled{})
		}},
		"Route.Legs[1].Y": {"Route.Legs.Y", func(p *pond) {
			ecs.ComponentOf[Route](p.World).Set(p.Reeds[3], Route{Legs: []Position{{}, {Y: float32(nan)}}})
		}},
		`Route.Costs["a"]`: {"Route", func(p *pond) {
			ecs.WriteResource[Route](p.World).Costs = map[string]float64{"b": nan, "a": nan, "c": 1}
		}},
		"Likes.to[31v1].Much":  {"Likes.Much", func(p *pond) { ecs.EdgesOf[Likes](p.World).Get(p.Fish[0], p.Fish[30]).Much = nan }},
		"Weight.to[1v1].value": {"Weight", func(p *pond) { must(ecs.EdgesOf[Weight](p.World).Set(p.Fish[1], p.Fish[0], Weight(nan))) }},
		"Grid[Water].Cells[17].Warmth": {"Grid[Water].Cells", func(p *pond) {
			ecs.WriteResource[space.Grid[Water]](p.World).Cells[17].Warmth = nan
		}},
	} {
		p := newPond(t)
		test.spoil(p)
		stop := inspect.StopAtNaN(p.Scheduler, "Position.X")
		if found, ok := errors.AsType[*inspect.NaNError](p.Scheduler.Step()); !ok || found.Field != field {
			t.Errorf("got %v, want %s", found, field)
		}
		stop()
		inspect.StopAtNaN(p.Scheduler, test.except)
		if err := p.Scheduler.Step(); err != nil {
			t.Errorf("except %s: %v", test.except, err)
		}
	}
}

func TestThePageFindsANaNAndThenWhatLedToIt(t *testing.T) {
	p := newPond(t)
	p.Spoil(p.Fish[7], 4)
	e := p.Fish[7].String()
	c, resume := paused(t, p, func(ctx context.Context) error { return p.Scheduler.Run(ctx, 9) })
	for _, action := range []string{"history", "nan"} {
		c.do(action, "on", "true")
	}
	c.do("pause", "on", "false")
	st := c.until(func(st status) bool { return st.Paused })
	if got := fmt.Sprint(st.NaN.Found); st.Step != "5" || got != "&{4 spoil "+e+"  Velocity.Y 1}" {
		t.Fatalf("at step %s it has found %s", st.Step, got)
	}

	c.do("back")
	c.do("watch", "entity", e)
	for range 2 { // the changes that are undone leave the list
		c.step("1")
		if got := fmt.Sprint(view[entityView](c, "entity", "entity", e).Changes); strings.Count(got, "{4 spoil Velocity.Y 0.5 NaN}") != 1 || strings.Contains(got, "{4  ") {
			t.Errorf("the changes are %s", got)
		}
		c.do("back")
	}
	c.do("watch")

	c.do("nan", "on", "true", "ignore", "true")
	c.do("pause", "on", "false")
	if st := c.until(func(st status) bool { return st.Paused }); st.NaN.Found.System != "swim" || st.NaN.Found.Field != "Position.Y" {
		t.Errorf("past the first field it has found %+v", st.NaN.Found)
	}
	c.do("nan", "on", "false")
	if resume(); p.World.Steps() != 9 {
		t.Errorf("the run ended at step %d", p.World.Steps())
	}
}

func TestThePageNamesAResourceThatHadANaNBeforeTheStep(t *testing.T) {
	p := newPond(t)
	ecs.WriteResource[space.Grid[Water]](p.World).Cells[3].Warmth = math.NaN()
	c := idle(t, p.Scheduler)
	c.do("nan", "on", "true")
	must(p.Scheduler.Step())
	if st := c.status(); !st.Paused || fmt.Sprint(st.NaN.Found) != "&{0   Grid[Water] Grid[Water].Cells[3].Warmth 1}" {
		t.Errorf("got %+v", st.NaN.Found)
	}
}

func TestMisusePanicsWithItsRemedy(t *testing.T) {
	p := newPond(t)
	for want, misuse := range map[string]func(){
		"Handler needs a scheduler": func() { inspect.Handler(nil) },
		"Watch needs a function":    func() { inspect.Watch(p.Scheduler, p.Fish[0], nil) },
		"History(-1)":               func() { inspect.History(-1) },
		"a token of 6 bytes":        func() { inspect.AllowRemote("secret") },
		"StopAtNaN during a step": func() {
			p.Scheduler.Add("late", func(*scheduler.System) scheduler.Job {
				return scheduler.Serial(func() error { inspect.StopAtNaN(p.Scheduler); return nil })
			})
			must(p.Scheduler.Step())
		},
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %s, want %q in it", got, want)
				}
			}()
			misuse()
		}()
	}
}
