package scheduler_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func stirA(a *A, x float64) { stir(&a.X, x) }

func entitiesOf(w *ecs.World) (all []ecs.Entity) {
	for c := range ecs.NewQuery(w).Chunks() {
		all = append(all, c.Entities()...)
	}
	return all
}

// sending is a system in which each entity calls send, with a scatter to A and one to the Field.
func sending(apply func(*A, float64), send func(ecs.Entity, scheduler.Sender[float64], scheduler.CellSender[float64])) setup {
	return func(sys *scheduler.System) scheduler.Job {
		toEntities, toCells := scheduler.NewScatter(sys, apply), scheduler.NewCellScatter(sys, fieldCells, stir)
		return scheduler.PerChunk(ecs.NewQuery(sys), func(c ecs.Chunk) {
			for _, e := range c.Entities() {
				send(e, toEntities.Of(c), toCells.Of(c))
			}
		})
	}
}

func TestAScatterEqualsThePlainLoopInRealBlocks(t *testing.T) {
	const n = 20_000
	for name, options := range settings(3) {
		w, s := start(t, n, options...)
		all, field := entitiesOf(w), ecs.WriteResource[Field](w)
		// Steps differ in how many targets there are, down to one that gets everything.
		var targets int
		aim := func(e ecs.Entity) (int, float64) { return int(e.Slot()) * 7919 % targets, 1 / float64(e.Slot()) }
		s.Add("send", sending(stirA, func(e ecs.Entity, to scheduler.Sender[float64], cells scheduler.CellSender[float64]) {
			i, x := aim(e)
			to.Send(all[i], x)
			cells.Send(i, x)
		}))
		as := make([]float64, n)
		for _, targets = range []int{5000, 1, 37, n} {
			field.Cells = make([]float64, targets)
			cells := make([]float64, targets)
			for _, e := range all {
				i, x := aim(e)
				stir(&as[i], x)
				stir(&cells[i], x)
			}
			steps(t, s, 1)
			if !slices.Equal(field.Cells, cells) || !slices.EqualFunc(all, as, func(e ecs.Entity, x float64) bool { return ecs.ComponentOf[A](w).Get(e).X == x }) {
				t.Fatalf("%s: %d targets differ from the loop's", name, targets)
			}
		}
	}
}

func TestSendsOfAllPhasesApplyAfterTheLastAndBeforeCommands(t *testing.T) {
	withAndWithoutChecked(func(_ bool, options ...scheduler.Option) {
		type log struct{ text string }
		w, s := start(t, 3, options...)
		logs, target := ecs.ComponentOf[log](w), entitiesOf(w)[2]
		logs.Set(target, log{})
		note := func(l *log, text string) { l.text += text }
		s.Add("phases", func(sys *scheduler.System) scheduler.Job {
			q, first, second := ecs.NewQuery(sys), scheduler.NewScatter(sys, note), scheduler.NewScatter(sys, note)
			send := func(scatter scheduler.Scatter[string], name string) scheduler.Job {
				return scheduler.PerChunk(q, func(c ecs.Chunk) {
					for _, e := range c.Entities() {
						scatter.Of(c).Send(target, fmt.Sprint(name, e.Slot()))
					}
				})
			}
			return scheduler.Phases(send(second, "c"), send(first, "a"), send(first, "b"), scheduler.Serial(func() error {
				note(logs.Get(target), "<")
				sys.Commands().Call(func(*ecs.World) error { note(logs.Get(target), ">"); return nil })
				return nil
			}))
		})
		if steps(t, s, 1); logs.Get(target).text != "<a1a2a3b1b2b3c1c2c3>" {
			t.Errorf("got %s", logs.Get(target).text)
		}
	})
}

func TestSendsToTheDeadAreSkippedAndCounted(t *testing.T) {
	withAndWithoutChecked(func(_ bool, options ...scheduler.Option) {
		w, s := start(t, 10, options...)
		all := entitiesOf(w)
		w.Despawn(all[0])
		heir := w.Spawn() // in the same slot
		ecs.ComponentOf[A](w).Set(heir, A{})
		ecs.ComponentOf[A](w).Remove(all[1])
		madeUp := ecs.Entity{}
		must(madeUp.UnmarshalText([]byte("4000000000v1")))
		s.Add("send", sending(func(a *A, x float64) { a.X += x }, func(_ ecs.Entity, to scheduler.Sender[float64], _ scheduler.CellSender[float64]) {
			for _, target := range []ecs.Entity{all[0], all[1], {}, madeUp, all[2]} {
				to.Send(target, 1)
			}
		}))
		steps(t, s, 2)
		if as := ecs.ComponentOf[A](w); s.Stats()[0].Skipped != 80 || as.Get(heir).X != 0 || as.Get(all[2]).X != 20 {
			t.Errorf("%v; the heir has %v, and the living target %v", s.Stats(), as.Get(heir), as.Get(all[2]))
		}
	})
}

func TestAFailedStepDropsItsSends(t *testing.T) {
	for _, where := range []string{"earlier", "job", "apply", "goexit"} {
		withAndWithoutChecked(func(_ bool, options ...scheduler.Option) {
			w, s := start(t, 500, options...)
			all, field, failing := entitiesOf(w), ecs.WriteResource[Field](w), true
			field.Cells = []float64{0}
			trip := func(here string) {
				if failing && where == here {
					choose(here == "goexit", runtime.Goexit, explode)()
				}
			}
			s.Add("earlier", writing(func(ecs.Chunk, []B) { trip("earlier") }))
			s.Add("send", sending(func(a *A, x float64) { trip("apply"); trip("goexit"); a.X += x },
				func(e ecs.Entity, to scheduler.Sender[float64], cells scheduler.CellSender[float64]) {
					if to.Send(all[0], 1); e == all[400] {
						cells.Send(0, 1)
						trip("job")
					}
				}))
			ended := make(chan error)
			go func() {
				defer close(ended)
				ended <- s.Step()
			}()
			var failure *scheduler.Error
			if err, returned := <-ended; returned && (!errors.As(err, &failure) || failure.System != choose(where == "earlier", where, "send")) {
				t.Fatalf("%s: got %v", where, err)
			}
			failing = false
			if steps(t, s, 1); w.Steps() != 1 || ecs.ComponentOf[A](w).Get(all[0]).X != 500 || field.Cells[0] != blend(0, 1) {
				t.Errorf("%s: the repeated step left %v and %v", where, ecs.ComponentOf[A](w).Get(all[0]), field.Cells)
			}
		})
	}
}

func TestSendsApplyOnSeveralWorkersAtOnce(t *testing.T) {
	w, s := start(t, 2, scheduler.Workers(2), scheduler.Eager())
	meet, all := meeting(), entitiesOf(w)
	s.Add("send", sending(func(*A, float64) { meet() }, func(e ecs.Entity, to scheduler.Sender[float64], _ scheduler.CellSender[float64]) {
		to.Send(choose(e == all[0], all[1], all[0]), 1)
	}))
	steps(t, s, 3)
}

func TestAScatterStopsFusionOnlyWhereItMust(t *testing.T) {
	for systems, want := range map[string]string{
		"write:A | read:A scatter:A":                `"a" + "b": fused, on all workers` + "\n" + `  then "b" scatters to A: on all workers`,
		"write:B scatter:A | write:B":               `"a" + "b": fused`,
		"write:B scatter:A | write:B scatter:A":     `"a" + "b": fused`,
		"write:B cells | write:B cells":             `"a" + "b": fused`,
		"write:B resource:A | write:B cells":        `"a" + "b": fused`,
		"write:A lookup:B scatter:B":                `"a": on all workers`,
		"write:B scatter:A | write:B read:A":        `stage 2 waits: "a" scatters to A and "b" reads A`,
		"scatter:A defer | lookup:A":                `stage 2 waits: "a" scatters to A and "b" reads A through a lookup`,
		"cells | resource:A":                        `stage 2 waits: "a" scatters to the resource A and "b" reads the resource A`,
		"serial overlap writeresource:A | cells":    `stage 2 waits: "a" writes the resource A and "b" scatters to the resource A`,
		"scatter:A | write:B | reduce write:A read": `stage 2 waits: "a" scatters to A and "c" writes A`,
	} {
		if got := planOf(t, systems); !strings.Contains(got, want) || strings.Contains(got, "stage 2") != strings.Contains(want, "stage 2") {
			t.Errorf("%s: want %s, got\n%s", systems, want, got)
		}
	}
}

func TestCheckedHoldsAScatterToItsTarget(t *testing.T) {
	for want, test := range map[string]struct{ job, apply func(*ecs.World, ecs.Entity) }{
		"looked up scheduler_test.A by": {job: func(w *ecs.World, e ecs.Entity) { ecs.ComponentOf[A](w).Get(e).X++ }},
		"in scheduler_test.Field":       {job: func(w *ecs.World, _ ecs.Entity) { ecs.WriteResource[Field](w).Cells[0]++ }},
		"looked up scheduler_test.A":    {apply: func(w *ecs.World, e ecs.Entity) { ecs.ComponentOf[A](w).Get(e) }},
		"changed scheduler_test.D":      {apply: func(w *ecs.World, _ ecs.Entity) { ecs.WriteResource[D](w).X++ }},
	} {
		w, s := start(t, 1, scheduler.Checked())
		ecs.WriteResource[Field](w).Cells = []float64{0}
		try := func(trespass func(*ecs.World, ecs.Entity), e ecs.Entity) {
			if trespass != nil {
				trespass(w, e)
			}
		}
		only := entitiesOf(w)[0]
		s.Add("send", func(sys *scheduler.System) scheduler.Job {
			ecs.WriteResource[D](sys) // for the job, which is then on one worker, but not for apply
			return sending(func(*A, float64) { try(test.apply, only) }, func(e ecs.Entity, to scheduler.Sender[float64], _ scheduler.CellSender[float64]) {
				to.Send(e, 1)
				try(test.job, e)
			})(sys)
		})
		if failure := wantFailure(t, w, s, "send", want); !errors.Is(failure, scheduler.ErrAccess) {
			t.Errorf("%v is not ErrAccess", failure)
		}
	}
}

func TestMisuseOfAScatterNamesTheRemedy(t *testing.T) {
	type env struct {
		sys     *scheduler.System
		scatter scheduler.CellScatter[float64]
		c       ecs.Chunk
		sender  scheduler.CellSender[float64]
	}
	for _, test := range []struct {
		want   string
		inDone bool
		misuse func(env)
	}{
		{"Send to cell 3 of 3", false, func(e env) { e.sender.Send(3, 1) }},
		{"Send to cell -1 of 3", false, func(e env) { e.sender.Send(-1, 1) }},
		{"needs the chunk", false, func(e env) { e.scatter.Of(ecs.Chunk{}) }},
		{"needs the chunk", false, func(e env) { scheduler.Scatter[int]{}.Of(e.c) }},
		{"needs the chunk", true, func(e env) { e.scatter.Of(e.c) }},
		{"take the sender anew", true, func(e env) { e.sender.Send(0, 1) }},
		{"after its set-up", true, func(e env) { scheduler.NewScatter(e.sys, stirA) }},
	} {
		w, s := start(t, 1)
		ecs.WriteResource[Field](w).Cells = make([]float64, 3)
		s.Add("send", func(sys *scheduler.System) scheduler.Job {
			e := env{sys: sys, scatter: scheduler.NewCellScatter(sys, fieldCells, stir)}
			return scheduler.Reduce(ecs.NewQuery(sys), 0, func(c ecs.Chunk) float64 {
				e.c, e.sender = c, e.scatter.Of(c)
				if e.sender.Send(0, 1); !test.inDone {
					test.misuse(e)
				}
				return 0
			}, blend, func(float64) { test.misuse(e) })
		})
		_ = wantFailure(t, w, s, "send", test.want)
	}
	_, s := start(t, 1)
	wantPanic(t, func() { declare(s, "x", "serial scatter:A") }, "no per-chunk job")
	wantPanic(t, func() { scheduler.NewScatter(nil, stirA) }, "NewScatter needs")
}

func TestWarmScattersAndContestsDoNotAllocate(t *testing.T) {
	for name, options := range map[string][]scheduler.Option{
		"short":  {scheduler.Threshold(math.Inf(1))},
		"spread": {scheduler.Workers(3), scheduler.Eager()},
	} {
		w, s := start(t, 1000, options...)
		all := entitiesOf(w)
		ecs.WriteResource[Field](w).Cells = make([]float64, 1000)
		s.Add("send", sending(stirA, func(e ecs.Entity, to scheduler.Sender[float64], cells scheduler.CellSender[float64]) {
			r := scheduler.RandAt(e.Bits() ^ w.Steps()<<40) // other targets in every step
			to.Send(all[r.IntN(len(all))], 1)
			cells.Send(r.IntN(1000), 1)
		}))
		s.Add("contend", contending(func(e ecs.Entity) int { return int(uint64(e.Slot()) * w.Steps() % 501) }, func(ecs.Entity, int) {}))
		run := func() {
			for range 40 {
				must(s.Step())
			}
		}
		if allocs := testing.AllocsPerRun(3, run); allocs != 0 {
			t.Errorf("%s: %v allocations in 40 steps", name, allocs)
		}
	}
}

func TestAScatterLetsGoOfWhatItHasDelivered(t *testing.T) {
	_, s := start(t, 1)
	var sent weak.Pointer[[64]byte]
	s.Add("send", func(sys *scheduler.System) scheduler.Job {
		scatter := scheduler.NewScatter(sys, func(*A, *[64]byte) {})
		return scheduler.PerChunk(ecs.NewQuery(sys), func(c ecs.Chunk) {
			value := new([64]byte)
			sent = weak.Make(value)
			scatter.Of(c).Send(c.Entities()[0], value)
		})
	})
	for step := range 3 {
		steps(t, s, 1)
		if runtime.GC(); sent.Value() != nil {
			t.Errorf("the value of step %d is still held", step)
		}
	}
}
