package scheduler_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	wave  struct{ Size int }
	death struct{ Of ecs.Entity }
	score struct{ Waves, Crowds, Deaths int }
)

// A game has a schedule for frames, with a menu, and one for fixed steps.
type game struct {
	*ecs.World
	frame, fixed *scheduler.Scheduler
	menus        int // how often the menu has opened
}

func newGame(t *testing.T, options ...scheduler.Option) *game {
	w := ecs.NewWorld(ecs.Seed(7))
	g := &game{World: w, frame: scheduler.New(w, scheduler.Named("frame"), scheduler.NotSaved()), fixed: scheduler.New(w, append(options, scheduler.Named("fixed"))...)}
	t.Cleanup(g.frame.Close)
	t.Cleanup(g.fixed.Close)
	points, nothing := ecs.WriteResource[score](w), serial(func() {})

	g.fixed.Add("input", nothing)
	play := g.fixed.Group("play")
	g.fixed.Add("first wave", func(sys *scheduler.System) scheduler.Job {
		return serial(func() { ecs.EventsOf[wave](sys).After(2).SendLater(sys.Commands(), wave{3}) })(sys)
	}, play, scheduler.Startup())
	g.fixed.Add("waves", func(sys *scheduler.System) scheduler.Job {
		inbox, bodies, cmds := ecs.NewInbox[wave](sys, 4), ecs.BundleOf[abc](sys), sys.Commands()
		return serial(func() {
			for next := range inbox.Read() {
				points.Waves++
				for range next.Size {
					bodies.SpawnLater(cmds, abc{})
				}
				ecs.EventsOf[wave](sys).After(9).SendLater(cmds, wave{next.Size + 1})
			}
		})(sys)
	}, play)
	// The observer's handle is the world's, so it goes by the system that spawned.
	ecs.OnAdd(w, func(e ecs.Entity, _ *A, cmds *ecs.Commands) {
		ecs.EventsOf[death](w).After(14).SendLater(cmds, death{e})
	})
	g.fixed.Add("wander", func(sys *scheduler.System) scheduler.Job {
		return writing(func(c ecs.Chunk, as []A) {
			for i, e := range c.Entities() {
				r := sys.Rand(e)
				as[i].X += r.Float64()
			}
		})(sys)
	}, g.fixed.Group("physics", play, scheduler.Repeat(3)))
	g.fixed.Add("bury", func(sys *scheduler.System) scheduler.Job {
		inbox, cmds := ecs.NewInbox[death](sys, 64), sys.Commands()
		return serial(func() {
			for d := range inbox.Read() {
				points.Deaths++
				cmds.Despawn(d.Of)
			}
		})(sys)
	}, play, scheduler.Every(4))
	g.fixed.Add("crowd", serial(func() { points.Crowds++ }), play, scheduler.Upon(func() bool { return w.Len() > 9 }))

	paused := func() bool { return g.fixed.Status("play").Paused }
	g.frame.Add("open menu", serial(func() { g.menus++ }), scheduler.Upon(paused))
	g.frame.Add("blink", nothing, g.frame.Group("menu", scheduler.When(paused)), scheduler.Every(2))
	g.frame.Add("draw", nothing, scheduler.Every(2))
	return g
}

// playTo runs frames of one length until the game has taken so many steps.
func (g *game) playTo(step uint64, frame time.Duration) {
	for clock := scheduler.NewClock(g.fixed, 10*time.Millisecond, 1); g.fixed.Status("play").Steps < step; must(g.frame.Step()) {
		_, err := clock.Advance(frame)
		must(err)
	}
}

func TestGameEndsOnOneHashWithAndWithoutPausesSavesAndRollbacks(t *testing.T) {
	const end, tick = 70, 10 * time.Millisecond
	headless := newGame(t, scheduler.Workers(1), scheduler.Checked())
	steps(t, headless.fixed, end)
	if s := *ecs.ReadResource[score](headless.World); s.Waves != 8 || s.Crowds < 2 || s.Deaths < 20 {
		t.Fatalf("the game is not the one meant: %+v", s)
	}
	pause := func(g *game, frames int) {
		g.fixed.Pause("play")
		for range frames {
			must(g.fixed.Step())
			must(g.frame.Step())
		}
	}
	resume := func(save func(*ecs.World, *bytes.Buffer) error, load func(*ecs.World, *bytes.Buffer) error) func(*game) *game {
		return func(g *game) *game {
			g.playTo(23, tick)
			pause(g, 5)
			var file bytes.Buffer
			must(save(g.World, &file))
			g = newGame(t, scheduler.Checked())
			must(load(g.World, &file))
			steps(t, g.fixed, 3)
			if must(g.frame.Step()); g.menus != 1 || g.fixed.Status("play") != (scheduler.Status{Steps: 23, Paused: true}) || g.fixed.Status("").Steps != 31 {
				t.Errorf("loaded %+v in step %d, and the menu opened %d times", g.fixed.Status("play"), g.fixed.Status("").Steps, g.menus)
			}
			g.fixed.Resume("play")
			return g
		}
	}
	for name, history := range map[string]func(*game) *game{
		"a high frame rate": func(g *game) *game { g.playTo(40, 3*time.Millisecond); return g },
		"pauses": func(g *game) *game {
			for step := range uint64(20) {
				g.playTo(3*step, tick)
				pause(g, 1+int(step))
				g.fixed.Resume("play")
			}
			return g
		},
		"a save in a pause":    resume(func(w *ecs.World, f *bytes.Buffer) error { return w.Save(f) }, func(w *ecs.World, f *bytes.Buffer) error { return w.Load(f) }),
		"an export in a pause": resume(func(w *ecs.World, f *bytes.Buffer) error { return w.ExportJSON(f) }, func(w *ecs.World, f *bytes.Buffer) error { return w.ImportJSON(f) }),
		"rollbacks": func(g *game) *game {
			var ring [9]ecs.Snapshot
			for step := range uint64(end + 1) {
				g.playTo(step, tick)
				if must(g.Snapshot(&ring[step%9])); step >= 8 {
					must(g.Restore(&ring[(step-8)%9]))
					steps(t, g.fixed, 8)
				}
			}
			return g
		},
	} {
		g := history(newGame(t, scheduler.Workers(3), scheduler.Eager()))
		if g.playTo(end, tick); g.Hash() != headless.Hash() {
			differences, err := ecs.Diff(headless.World, g.World, 5)
			t.Errorf("with %s: %v %v", name, differences, err)
		}
	}
}
