// Package schedule has two sides: the state of schedulers, groups and systems, and the
// events that are on their way.
//
// Each scheduler, group and system has a Cell, which the world keeps under its name. So
// the state outlasts a scheduler, and may be loaded before there is one. The Cell of a
// scheduler or a group is also a clock: it counts steps, and holds the events that wait
// for a later count.
//
//	schedule.go      the cells
//	saved.go         the cells in a checkpoint
//	timer.go         sending an event to arrive later, and delivering it
//	timer_saved.go   those events in a checkpoint
package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A world installs its sides in the order registered, and events need the counts first.
var (
	cellsKind  = world.Register("schedules", newCells)
	timersKind = world.Register("timers", func(w *world.World) *timers { return &timers{world: w} })
)

// A Key names a Cell. The zero Key is the world's own clock, which all schedulers
// without a name share.
type Key = access.ScheduleKey

func compareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Scheduler, b.Scheduler), cmp.Compare(a.Name, b.Name))
}

// Describe spells a Key for a message.
func Describe(k Key) string {
	switch {
	case k == Key{}:
		return "the world"
	case k.Name == "":
		return fmt.Sprintf("scheduler %q", k.Scheduler)
	case k.Scheduler == "":
		return fmt.Sprintf("%q", k.Name)
	}
	return fmt.Sprintf("%q of scheduler %q", k.Name, k.Scheduler)
}

// A Cell is the state of one scheduler, group or system.
type Cell struct {
	Key
	// Steps points to the count of a clock: the Cell's own, or the world's.
	Steps   *uint64
	Paused  atomic.Bool // of a group; any job may set it
	Held    bool        // the condition of Upon was true when last asked
	Removed bool

	// These are not saved, and loading leaves them alone.
	Users   int             // the open schedulers that have claimed the Cell
	Taken   uint64          // the steps that they have completed on it
	Started map[string]bool // the names of the Startup systems that were added to it in time

	steps   uint64
	queues  []*queue // one for each type of event that has waited here
	dropped bool     // Cells no longer lists it
}

// Cells is the side that holds the Cells of a world.
type Cells struct {
	world.Standalone
	// Running is the clock of the system whose commands are being applied, or nil.
	Running *Cell
	// Loads counts the checkpoints that were installed.
	Loads uint64

	mu    sync.Mutex // guards byKey, named and afterStep
	byKey map[Key]*Cell
	world *Cell // the world's own clock, which is not in byKey
	named int   // open schedulers with a name

	afterStep []func()
}

func newCells(w *world.World) *Cells { return &Cells{world: &Cell{Steps: w.StepsAt()}} }

// Of returns w's Cells.
func Of(w *world.World) *Cells { return cellsKind.Of(w) }

// cell returns the Cell of k, and makes it if need be. The caller holds s.mu.
func (s *Cells) cell(k Key) *Cell {
	if k == (Key{}) {
		return s.world
	}
	c := s.byKey[k]
	if c == nil {
		if s.byKey == nil {
			s.byKey = map[Key]*Cell{}
		}
		c = &Cell{Key: k}
		c.Steps, s.byKey[k] = &c.steps, c
	}
	return c
}

// Claimed reports whether an open scheduler has k, and has not removed it.
func (s *Cells) Claimed(k Key) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.byKey[k]
	return c != nil && c.Users > 0 && !c.Removed
}

// Claim returns the Cell of k for a scheduler's use, until Release. What was removed
// starts afresh, in a new Cell, so that it stays removed for whoever still has the old one.
func (s *Cells) Claim(k Key) *Cell {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.cell(k); old.Removed {
		s.drop(old)
	}
	c := s.cell(k)
	c.Users++
	if c.isNamedScheduler() {
		s.named++
	}
	return c
}

// Release undoes Claim. The state stays in the world.
func (s *Cells) Release(c *Cell) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.Users--
	if c.isNamedScheduler() {
		s.named--
	}
	s.dropIfBlank(c)
}

func (c *Cell) isNamedScheduler() bool { return c.Scheduler != "" && c.Name == "" }

func (s *Cells) dropIfBlank(c *Cell) {
	if c != s.world && !c.dropped && c.Users == 0 && c.Taken == 0 && c.state() == (state{}) && c.waiting() == 0 {
		s.drop(c)
	}
}

func (s *Cells) drop(c *Cell) {
	c.dropped = true
	delete(s.byKey, c.Key)
}

// Remove forgets the state and the events of c, and marks it as removed.
func (c *Cell) Remove() {
	c.set(state{removed: true})
	c.queues = nil
}

// AfterStep puts off a change of Cells until the step that is under way ends, since its
// other jobs may be reading them. The step may be that of any scheduler of the world.
func (s *Cells) AfterStep(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterStep = append(s.afterStep, change)
}

// EndStep makes the changes that were put off. No job may be running.
func (s *Cells) EndStep() {
	for _, change := range s.afterStep {
		change()
	}
	s.afterStep = nil
}

// all yields every Cell, in no order. The caller holds s.mu.
func (s *Cells) all(yield func(*Cell) bool) {
	if !yield(s.world) {
		return
	}
	for _, c := range s.byKey {
		if !yield(c) {
			return
		}
	}
}

// saved is like all, but leaves out the Cells that checkpoints neither hold nor change.
func (s *Cells) saved(yield func(*Cell) bool) {
	s.all(func(c *Cell) bool { return c.NotSaved || yield(c) })
}

// Unclaimed returns, in order, the keys under which the world holds state that this program
// has no use for so far: those of schedulers, and of the given one's groups and systems.
func (s *Cells) Unclaimed(scheduler string) (keys []Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.byKey {
		unused := c.Users == 0 && c.Taken == 0 && !c.Removed && (c.state() != state{} || c.waiting() > 0)
		if unused && (c.Scheduler == scheduler || c.Name == "") {
			keys = append(keys, c.Key)
		}
	}
	slices.SortFunc(keys, compareKeys)
	return keys
}

// worldStandsStill reports whether the program seems to have only named schedulers, so
// that nothing advances the world's own count.
func (s *Cells) worldStandsStill() bool {
	return s.world.Users == 0 && s.world.Taken == 0 && s.named > 0
}

// Stranded reports whether events wait for a step of the world that no scheduler will take.
func (s *Cells) Stranded() bool { return s.worldStandsStill() && s.world.waiting() > 0 }
