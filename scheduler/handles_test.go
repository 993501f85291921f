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
