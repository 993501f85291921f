package modeltest

import (
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	core "github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"pgregory.net/rapid"
)

// A schedule is one way to run a step.
type schedule struct {
	name                    string // for Named, unless empty
	workers, tileRows       int
	unfused, eager, checked bool // eager spreads even the shortest stage over the workers
}

// schedules begins with the plainest.
var schedules = []schedule{
	{workers: 1, unfused: true},
	{workers: 1, tileRows: 1},
	{workers: 2, eager: true, unfused: true},
	{workers: 3, eager: true, tileRows: 2},
	{workers: 8, eager: true, tileRows: 7},
	{workers: 2, eager: true},
	{},
}

func (s schedule) newScheduler(w *ecs.World) *scheduler.Scheduler {
	tuning := &(*core.World)(w).Driving().Tuning
	if tuning.TileRows = s.tileRows; s.eager {
		tuning.Parallel, tuning.Grain = 0, 1e-6
	}
	options := []scheduler.Option{scheduler.Workers(s.workers), scheduler.Fusion(!s.unfused)}
	if s.name != "" {
		options = append(options, scheduler.Named(s.name))
	}
	if s.checked {
		options = append(options, scheduler.Checked())
	}
	return scheduler.New(w, options...)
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
