package modeltest

import (
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/hidden"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"pgregory.net/rapid"
)

// schedules are ways to run a step, of which the first is the plainest.
var schedules = [][]scheduler.Option{
	{scheduler.Workers(1), scheduler.Fusion(false)},
	{scheduler.Workers(1), tiles(1)},
	{scheduler.Workers(2), eager(), scheduler.Fusion(false)},
	{scheduler.Workers(3), eager(), tiles(2)},
	{scheduler.Workers(8), eager(), tiles(7)},
	{scheduler.Workers(2), eager()},
	{},
}

func tiles(rows int) scheduler.Option {
	return func(s *scheduler.Scheduler) { hidden.Of(s).TileRows = rows }
}

// eager spreads even the shortest stage over the workers.
func eager() scheduler.Option {
	return func(s *scheduler.Scheduler) { hidden.Of(s).Parallel, hidden.Of(s).Grain = 0, 1e-6 }
}

// TestMetamorphic plays one list on several worlds. The first is left in peace.
// Each of the others has its own schedule, moves to a fresh world at each restart,
// and is compacted, or saved and loaded, at points of its own.
func TestMetamorphic(t *testing.T) {
	compared := 0
	check(t, 1, func(t *rapid.T) {
		d := drawDice(t)
		s := newSetting(&d)
		s.systems = true
		s.favour("Step", len(s.menu)/8)
		s.favour("restart", len(s.menu)/10)
		libraries := []*library{newLibrary(s, schedules[0]), newLibrary(s, choose(&d, schedules[1:]...)), newLibrary(s, choose(&d, schedules[1:]...))}
		libraries[0].stays = true
		var c realCheckpoint
		m := newMatch(t, s, libraries...)
		m.run(12, func() {
			want := libraries[0].Hash()
			for i, r := range libraries[1:] {
				if got := r.Hash(); got != want {
					differences, err := ecs.Diff(libraries[0].World, r.World, 3)
					t.Fatalf("world %d has hash %x, want %x: %v %v", i+1, got, want, differences, err)
				}
				compared++
				if d.oneIn(3) {
					r.Compact()
				}
				if d.oneIn(4) {
					c.take(r.World, d.format())
					c.put(r.World)
				}
			}
		})
	})
	t.Logf("%d hashes compared", compared)
}
