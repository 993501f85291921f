package scheduler_test

// These tests are of cases in which a result could come to depend on the workers, or on Checked.

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestAFailedStepLeavesLaterSystemsTheirEventsAndChanges(t *testing.T) {
	withAndWithoutChecked(func(_ bool, options ...scheduler.Option) {
		for _, job := range []string{"chunk", "overlap"} {
			w, s := start(t, 1, options...)
			failing, seen := true, 0
			s.Add("fails", writing(func(ecs.Chunk, []A) {
				if failing {
					explode()
				}
			}))
			s.Add("beside", writing(func(ecs.Chunk, []B) {}))
			reader := func(read func(ecs.Scope) func()) setup {
				return func(sys *scheduler.System) scheduler.Job {
					run := read(sys)
					return choose(job == "chunk", scheduler.PerChunk(ecs.NewQuery(sys), func(ecs.Chunk) { run() }), serial(run)(sys))
				}
			}
			s.Add("inbox", reader(func(sys ecs.Scope) func() {
				in := ecs.NewInbox[D](sys, 1)
				return func() { seen += len(slices.Collect(in.Read())) }
			}), scheduler.Overlap())
			s.Add("tracker", reader(func(sys ecs.Scope) func() {
				tracker := ecs.NewTracker[C](sys)
				return func() { seen += 10 * len(slices.Collect(tracker.Changes())) }
			}), scheduler.Overlap())
			ecs.EventsOf[D](w).Send(D{})
			_ = wantFailure(t, w, s, "fails")
			failing, seen = false, 0
			if steps(t, s, 1); seen != 11 || s.Stats()[1].Runs != 1 {
				t.Errorf("%s: the repeated step saw %d, want 11, with %v", job, seen, s.Stats())
			}
		}
	})
}

func TestAChunkBufferIsOnlyForRecordingInItsJob(t *testing.T) {
	type env struct {
		w    *ecs.World
		cc   scheduler.ChunkCommands
		c    ecs.Chunk
		cmds *ecs.Commands
	}
	inCall := func(do func(env)) func(env) {
		return func(e env) { e.cmds.Call(func(*ecs.World) error { do(e); return nil }) }
	}
	const late = "in a chunk buffer after its job"
	for _, test := range []struct {
		want   string
		misuse func(env)
	}{
		{"Discard of a chunk buffer", func(e env) { e.cmds.Discard() }},
		{"Discard of a chunk buffer", inCall(func(e env) { e.cmds.Discard() })},
		{"Apply of a chunk buffer", inCall(func(e env) { must(e.cmds.Apply()) })},
		{"needs the chunk", inCall(func(e env) { e.cc.Of(e.c) })},
		{late, inCall(func(e env) { e.cmds.Despawn(ecs.Entity{}) })},
		{late, inCall(inCall(func(env) {}))},
		{late, inCall(func(e env) { ecs.BundleOf[abc](e.w).SpawnLater(e.cmds, abc{}) })},
		{late, inCall(func(e env) { ecs.EventsOf[D](e.w).SendLater(e.cmds, D{}) })},
	} {
		for _, options := range [][]scheduler.Option{{scheduler.Workers(3), scheduler.Eager()}, {scheduler.Threshold(math.Inf(1))}} {
			for _, warm := range []uint64{0, 10} {
				w, s := start(t, 20, options...)
				s.Add("job", func(sys *scheduler.System) scheduler.Job {
					cc := sys.ChunkCommands()
					return scheduler.PerChunk(ecs.NewQuery(sys), func(c ecs.Chunk) {
						if w.Steps() == warm {
							test.misuse(env{w, cc, c, cc.Of(c)})
						}
					})
				})
				steps(t, s, int(warm))
				_ = wantFailure(t, w, s, "job", test.want)
			}
		}
	}
}

func TestAFoldCannotTakeTheBufferThatItsDoneAskedFor(t *testing.T) {
	w, s := start(t, 1)
	s.Add("sum", func(sys *scheduler.System) scheduler.Job {
		return scheduler.Reduce(ecs.NewQuery(sys), 0, func(ecs.Chunk) float64 {
			if w.Steps() > 0 {
				sys.Commands()
			}
			return 0
		}, blend, func(float64) { sys.Commands() })
	})
	steps(t, s, 1)
	_ = wantFailure(t, w, s, "sum", "or ChunkCommands")
}

func TestAStepFromAnObserversCommandIsRefused(t *testing.T) {
	w, s := start(t, 1)
	var errs []error
	step := func(*ecs.World) error {
		errs = append(errs, s.Step(), s.Run(t.Context(), 1))
		return nil
	}
	ecs.OnAdd(w, func(_ ecs.Entity, _ *D, cmds *ecs.Commands) { cmds.Call(step) })
	ecs.ComponentOf[D](w).Set(w.Spawn(), D{})
	if len(errs) != 2 || !errors.Is(errs[0], scheduler.ErrBusy) || !errors.Is(errs[1], scheduler.ErrBusy) || w.Steps() != 0 {
		t.Errorf("got %v, and %d steps", errs, w.Steps())
	}
	cmds := ecs.NewCommands(w) // in a program's own buffer, observers settle as usual
	cmds.Call(step)
	if must(cmds.Apply()); w.Steps() != 2 {
		t.Errorf("got %v, and %d steps", errs, w.Steps())
	}
}

func TestAJobOnOneWorkerMayLoopOverAQueryThatDrivesAnotherToo(t *testing.T) {
	withAndWithoutChecked(func(_ bool, options ...scheduler.Option) {
		for _, order := range [][]string{{"all", "one"}, {"one", "all"}} {
			w, s := start(t, 5, options...)
			q := ecs.NewQuery(w)
			as := ecs.Read[A](q)
			for _, name := range order {
				s.Add(name, func(sys *scheduler.System) scheduler.Job {
					if name == "all" {
						return scheduler.PerChunk(q, func(ecs.Chunk) {})
					}
					count := ecs.WriteResource[D](sys)
					return scheduler.PerChunk(q, func(ecs.Chunk) {
						for range ecs.Each(as) {
							count.X++
						}
					})
				})
			}
			if steps(t, s, 2); ecs.ReadResource[D](w).X != 10 {
				t.Errorf("%v: counted %v", order, ecs.ReadResource[D](w).X)
			}
		}
	})
}

// summing is a Reduce that appends each step's sum of A to sums.
func summing(visit func(), sums *[]float64) setup {
	return func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		as := ecs.Read[A](q)
		return scheduler.Reduce(q, 0, func(c ecs.Chunk) (sum float64) {
			visit()
			for _, a := range as.Of(c) {
				sum += a.X
			}
			return sum
		}, func(a, b float64) float64 { return a + b }, func(sum float64) { *sums = append(*sums, sum) })
	}
}

func TestFoldRowsCutsByRowNumberAndTheDefaultIsTheBlock(t *testing.T) {
	const n = 5000
	for _, rows := range []int{0, 1, 100, 4032, math.MaxInt} {
		want, part := 0.0, 0.0
		for i := range n {
			if row := i % 4032; row == 0 || rows > 0 && row%rows == 0 {
				want, part = want+part, 0
			}
			part += 1 / float64(i+1)
		}
		want += part
		for name, options := range settings(0) {
			w, s := start(t, 0, options...)
			ecs.BundleOf[abc](w).SpawnFunc(n, func(i int, _ ecs.Entity, v *abc) { v.A.X = 1 / float64(i+1) })
			var sums []float64
			if rows == 0 {
				s.Add("sum", summing(func() {}, &sums))
			} else {
				s.Add("sum", summing(func() {}, &sums), scheduler.FoldRows(rows))
			}
			if steps(t, s, 2); !slices.Equal(sums, []float64{want, want}) {
				t.Errorf("%s, %d rows: got %v, want %v", name, rows, sums, want)
			}
		}
	}
}

func TestFoldRowsSpreadsAReduceOverFewEntitiesAndPlanSaysWhich(t *testing.T) {
	var sums []float64
	for _, n := range []int{4000, 4100} {
		_, s := start(t, n, scheduler.Workers(2))
		s.Add("whole", summing(func() {}, &sums))
		wantText(t, plan(t, s), `"whole": reduced on 1 of 2 workers`, fmt.Sprintf("of its %d rows: see FoldRows", n))
	}
	_, s := start(t, 4000, scheduler.Workers(2), scheduler.Eager())
	s.Add("halves", summing(meeting(), &sums), scheduler.FoldRows(2000))
	wantText(t, plan(t, s), `"halves": reduced on all workers`)
	steps(t, s, 1)

	wantPanic(t, func() { scheduler.FoldRows(0) }, "FoldRows(0)")
	wantPanic(t, func() { s.Add("x", serial(func() {}), scheduler.FoldRows(1)) }, "FoldRows and no Reduce")
}
