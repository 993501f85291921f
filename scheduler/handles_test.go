package scheduler_test

import (
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestSystemSpawnsAndSendsWithoutBeingGivenTheWorld(t *testing.T) {
	type age int
	type young struct{ Age age }
	w := ecs.NewWorld()
	births := ecs.NewInbox[age](w, 1)
	s := scheduler.New(w, scheduler.Checked())
	defer s.Close()
	s.Add("breed", func(sys *scheduler.System) scheduler.Job {
		bundle, events, cmds := ecs.BundleOf[young](sys), ecs.EventsOf[age](sys), sys.Commands()
		return scheduler.Serial(func() error {
			bundle.SpawnLater(cmds, young{3})
			events.SendLater(cmds, 3)
			return nil
		})
	})
	if err := s.Step(); err != nil {
		t.Fatal(err)
	}
	if got := slices.Collect(births.Read()); w.Len() != 1 || !slices.Equal(got, []age{3}) {
		t.Errorf("%d entities and events %v, want one of each", w.Len(), got)
	}
}

func TestComponentOfASystemRecordsButDeclaresNoAccess(t *testing.T) {
	w, s := start(t, 3, scheduler.Checked())
	s.Add("mark", func(sys *scheduler.System) scheduler.Job {
		q, cmds, d := ecs.NewQuery(sys), sys.ChunkCommands(), ecs.ComponentOf[D](sys)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for _, e := range c.Entities() {
				if w.Steps() == 1 {
					d.Get(e)
				}
				d.SetLater(cmds.Of(c), e, D{1})
				ecs.ComponentOf[A](sys).RemoveLater(cmds.Of(c), e) // never too late
			}
		})
	})
	steps(t, s, 1)
	if n := ecs.NewQuery(w, ecs.With[D](), ecs.Without[A]()).Count(); n != 3 {
		t.Errorf("%d of 3 entities gained D and lost A", n)
	}
	_ = wantFailure(t, w, s, "mark", "looked up scheduler_test.D", "ReadLookup(sys)")
}

func TestChunkCommandsRefuseAChunkOnceTheFoldsHaveEnded(t *testing.T) {
	w, s := start(t, 3)
	s.Add("count", func(sys *scheduler.System) scheduler.Job {
		q, cmds := ecs.NewQuery(sys), sys.ChunkCommands()
		return scheduler.Reduce(q, 0, ecs.Chunk.Len, func(a, b int) int { return a + b }, func(int) {
			for c := range q.Chunks() {
				cmds.Of(c).Despawn(c.Entities()[0])
			}
		})
	})
	_ = wantFailure(t, w, s, "count", "the done of a Reduce uses Commands")
}
