package ecs_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// churning returns a scheduler whose every step replaces, tags and links some of
// w's entities, with an observer, a tracker and an inbox listening.
func churning(w *ecs.World) *scheduler.Scheduler {
	s, random, es := scheduler.New(w, scheduler.Workers(1)), rand.New(rand.NewPCG(5, 6)), make([]ecs.Entity, 32)
	bundle, tag, deaths := ecs.BundleOf[pair[alpha]](w), ecs.ComponentOf[flagged](w), ecs.EventsOf[alpha](w)
	ecs.OnRemove(w, func(_ ecs.Entity, a *alpha, c *ecs.Commands) { deaths.SendLater(c, *a) })
	s.Add("churn", func(sys *scheduler.System) scheduler.Job {
		c, like := sys.Commands(), ecs.RelationOf[likes](sys)
		return scheduler.Serial(func() error {
			i, other := random.IntN(len(es)), es[random.IntN(len(es))]
			c.Despawn(es[i])
			es[i] = c.Reserve()
			bundle.SetLater(c, es[i], pair[alpha]{alpha{random.Int64()}, six})
			if i%2 == 0 {
				like.SetLater(c, es[i], other)
			} else {
				tag.SetLater(c, other, flagged{})
			}
			return nil
		})
	})
	s.Add("listen", func(sys *scheduler.System) scheduler.Job {
		tracker, inbox, total := ecs.NewTracker[alpha](sys), ecs.NewInbox[alpha](sys, 100), ecs.WriteResource[alpha](sys)
		return scheduler.Serial(func() error {
			if w.Steps()%16 == 0 {
				for c := range tracker.Changes() {
					total.N += c.New.N - c.Old.N
				}
				for a := range inbox.Read() {
					total.N ^= a.N
				}
			}
			return nil
		})
	})
	return s
}

func stepN(t testing.TB, s *scheduler.Scheduler, n int) {
	for range n {
		if err := s.Step(); err != nil {
			t.Error(err)
			return
		}
	}
}

func TestMillionStepsOfChurnHoldAFlatHeap(t *testing.T) {
	w := worldOf(8)
	s := churning(w)
	defer s.Close()
	stepN(t, s, 10_000)
	before := liveHeap()
	stepN(t, s, scaled(1_000_000, 20_000))
	wantAtMost(t, "growth in bytes", liveHeap()-before, 16_000)
	wantEqual(t, "entities", w.Len(), 32)
	must(t, w.Check())
}

// The time of a step should not depend on how many came before.
func BenchmarkChurn(b *testing.B) {
	for _, age := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint("after=", age), func(b *testing.B) {
			s := churning(ecs.NewWorld())
			defer s.Close()
			stepN(b, s, age)
			for b.Loop() {
				stepN(b, s, 1)
			}
		})
	}
}

func TestWhatIsMadeAndDroppedLeaksNothing(t *testing.T) {
	r := newRig[alpha](t, ecs.NewWorld())
	numbered(r, 3)
	events := ecs.EventsOf[alpha](r.w)
	for name, use := range map[string]func(){
		"queries":   func() { q := ecs.NewQuery(r.w); ecs.Read[alpha](q); q.Count() },
		"trackers":  func() { ecs.NewTracker[alpha](r.w).Changes()(func(change) bool { return true }) },
		"inboxes":   func() { ecs.NewInbox[alpha](r.w, 10) },
		"observers": func() { ecs.OnAdd(r.w, func(ecs.Entity, *alpha, *ecs.Commands) {})() },
		"buffers":   func() { c := ecs.NewCommands(r.w); c.Reserve(); c.Discard() },
		"worlds":    func() { w := ecs.NewWorld(); ecs.ComponentOf[alpha](w).Set(w.Spawn(), alpha{}) },
		"schedulers": func() {
			s := scheduler.New(r.w)
			s.Add("listen", func(sys *scheduler.System) scheduler.Job {
				ecs.NewTracker[alpha](sys)
				return scheduler.Serial(func() error { return nil })
			})
			s.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			use()
			before, goroutines := liveHeap(), runtime.NumGoroutine()
			for range scaled(100_000, 5000) {
				use()
			}
			runtime.GC()
			events.Send(alpha{}) // finds out which inboxes are gone
			wantAtMost(t, "growth in bytes", liveHeap()-before, 32_000)
			wantAtMost(t, "more goroutines", float64(runtime.NumGoroutine()-goroutines), 0)
		})
	}
	must(t, r.w.Check())
}

func TestWorldsInParallelShareNothing(t *testing.T) {
	run := func() uint64 {
		w := ecs.NewWorld()
		s := churning(w)
		defer s.Close()
		stepN(t, s, 300)
		w.Compact()
		return w.Hash()
	}
	hashes := make([]uint64, 32)
	var worlds sync.WaitGroup
	for i := range hashes {
		worlds.Go(func() { hashes[i] = run() })
	}
	worlds.Wait()
	alone := run()
	for _, hash := range hashes {
		wantEqual(t, "hash", hash, alone)
	}
}
