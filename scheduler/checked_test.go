package scheduler_test

import (
	"errors"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A trespass declares handles, and returns what to do with them to one chunk.
type trespass = func(w *ecs.World, sys *scheduler.System, q *ecs.Query) func(ecs.Chunk)

var writesToReadOnly = map[string]trespass{
	"changed scheduler_test.A of entity 3v": func(_ *ecs.World, _ *scheduler.System, q *ecs.Query) func(ecs.Chunk) {
		as := ecs.Read[A](q)
		return func(c ecs.Chunk) { as.Of(c)[2].X++ }
	},
	"changed scheduler_test.B of entity 1v": func(_ *ecs.World, _ *scheduler.System, q *ecs.Query) func(ecs.Chunk) {
		bs := ecs.ReadOptional[B](q)
		return func(c ecs.Chunk) { bs.Of(c)[0].X++ }
	},
	"changed the default of scheduler_test.D": func(_ *ecs.World, _ *scheduler.System, q *ecs.Query) func(ecs.Chunk) {
		ds := ecs.ReadOr(q, D{1})
		return func(c ecs.Chunk) { ds.Of(c)[1].X++ }
	},
	"declare the lookup with WriteLookup": func(_ *ecs.World, sys *scheduler.System, _ *ecs.Query) func(ecs.Chunk) {
		cs := ecs.ReadLookup[C](sys)
		return func(c ecs.Chunk) { cs.Get(c.Entities()[0]).X++ }
	},
	"changed scheduler_test.D, which": func(_ *ecs.World, sys *scheduler.System, _ *ecs.Query) func(ecs.Chunk) {
		d := ecs.ReadResource[D](sys)
		return func(ecs.Chunk) { d.X++ }
	},
	"changed scheduler_test.C of entity 1v": func(_ *ecs.World, sys *scheduler.System, q *ecs.Query) func(ecs.Chunk) {
		ecs.Write[C](ecs.NewQuery(sys, ecs.With[D]())) // other entities
		cs := ecs.Read[C](q)
		return func(c ecs.Chunk) { cs.Of(c)[0].X++ }
	},
}

var undeclared = map[string]trespass{
	"looked up scheduler_test.A": func(w *ecs.World, _ *scheduler.System, q *ecs.Query) func(ecs.Chunk) {
		ecs.Write[A](q)
		as := ecs.ComponentOf[A](w)
		return func(c ecs.Chunk) { as.Get(c.Entities()[0]).X++ }
	},
	"looked up scheduler_test.B": func(w *ecs.World, _ *scheduler.System, _ *ecs.Query) func(ecs.Chunk) {
		bs := ecs.ComponentOf[B](w)
		return func(c ecs.Chunk) { bs.Set(c.Entities()[0], B{1}) }
	},
	"a query of scheduler_test.B, scheduler_test.C": func(w *ecs.World, _ *scheduler.System, _ *ecs.Query) func(ecs.Chunk) {
		q := ecs.NewQuery(w)
		rows := ecs.Zip(ecs.Read[B](q), ecs.Read[C](q))
		return func(ecs.Chunk) { rows(func(*B, *C) bool { return true }) }
	},
	"a tracker of scheduler_test.C": func(w *ecs.World, _ *scheduler.System, _ *ecs.Query) func(ecs.Chunk) {
		changes := ecs.NewTracker[C](w).Changes()
		return func(ecs.Chunk) { changes(func(ecs.Change[C]) bool { return true }) }
	},
	"changed scheduler_test.D, which": func(w *ecs.World, _ *scheduler.System, _ *ecs.Query) func(ecs.Chunk) {
		d := ecs.WriteResource[D](w)
		return func(ecs.Chunk) { d.X++ }
	},
}

func checked(t *testing.T, job string, do trespass) (*ecs.World, *scheduler.Scheduler) {
	w, s := start(t, 5, scheduler.Checked(), scheduler.Workers(1))
	var options []scheduler.SystemOption
	if job == "overlap" || job == "overlapping done" {
		options = append(options, scheduler.Overlap())
	}
	s.Add("innocent", writing(func(ecs.Chunk, []A) {}))
	s.Add("suspect", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		run := do(w, sys, q)
		switch job {
		case "chunk":
			return scheduler.PerChunk(q, run)
		case "fold":
			return scheduler.Reduce(q, 0, func(c ecs.Chunk) float64 { run(c); return 0 }, blend, func(float64) {})
		case "done", "overlapping done":
			return scheduler.Reduce(q, 0, func(ecs.Chunk) float64 { return 0 }, blend, func(float64) { must(loopOver(q, run)()) })
		default:
			return scheduler.Serial(loopOver(q, run))
		}
	}, options...)
	return w, s
}

func wantCaught(t *testing.T, trespasses map[string]trespass, jobs ...string) {
	for want, do := range trespasses {
		for _, job := range jobs {
			t.Run(job+"/"+want, func(t *testing.T) {
				w, s := checked(t, job, do)
				if failure := wantFailure(t, w, s, "suspect", want); !errors.Is(failure, scheduler.ErrAccess) {
					t.Errorf("%v is not ErrAccess", failure)
				}
				for e := range ecs.Each(ecs.Read[A](ecs.NewQuery(w))) {
					if !ecs.ComponentOf[B](w).Has(e) {
						t.Error("lookups are still denied")
					}
				}
			})
		}
	}
}

func TestCheckedCatchesAWriteThroughAReadOnlyHandle(t *testing.T) {
	wantCaught(t, writesToReadOnly, "chunk", "fold", "serial", "overlap", "overlapping done")
}

func TestCheckedCatchesAnUndeclaredHandle(t *testing.T) {
	wantCaught(t, undeclared, "chunk", "fold", "overlap", "overlapping done")
}

func TestCheckedLetsCodeThatRunsAloneUseAnyHandle(t *testing.T) {
	for _, do := range undeclared {
		for _, job := range []string{"serial", "done"} {
			_, s := checked(t, job, do)
			steps(t, s, 2)
		}
	}
}

func TestCheckedAllowsRelationsAndCommands(t *testing.T) {
	w, s := checked(t, "chunk", func(w *ecs.World, sys *scheduler.System, _ *ecs.Query) func(ecs.Chunk) {
		parent, cmds, ds := ecs.RelationOf[ecs.ChildOf](sys), sys.ChunkCommands(), ecs.ComponentOf[D](w)
		root := w.Spawn()
		return func(c ecs.Chunk) {
			for _, e := range c.Entities() {
				if _, linked := parent.Target(e); linked {
					ds.SetLater(cmds.Of(c), e, D{})
				} else if e != root && w.Alive(e) {
					parent.SetLater(cmds.Of(c), e, root)
				}
			}
		}
	})
	steps(t, s, 2)
	if n := ecs.NewQuery(w, ecs.With[D]()).Count(); n != 5 {
		t.Errorf("%d entities saw their parent, want 5", n)
	}
}

func TestCheckedCatchesAnUndeclaredInbox(t *testing.T) {
	for _, use := range []func(*ecs.Inbox[D]){
		func(in *ecs.Inbox[D]) { in.Read()(func(D) bool { return true }) },
		func(in *ecs.Inbox[D]) { in.Len() },
	} {
		w, s := start(t, 1, scheduler.Checked())
		outside := ecs.NewInbox[D](w, 1)
		s.Add("alone", serial(func() { use(outside) }))
		s.Add("own", func(sys *scheduler.System) scheduler.Job {
			own := ecs.NewInbox[D](sys, 1)
			return serial(func() { use(own) })(sys)
		}, scheduler.Overlap())
		steps(t, s, 2)
		s.Add("stray", writing(func(ecs.Chunk, []A) { use(outside) }))
		if failure := wantFailure(t, w, s, "stray", "an inbox of scheduler_test.D"); !errors.Is(failure, scheduler.ErrAccess) {
			t.Errorf("%v is no ErrAccess", failure)
		}
		use(outside)
	}
}
