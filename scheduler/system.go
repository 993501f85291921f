package scheduler

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/hidden"
	"github.com/colonnade-ecs/colonnade/internal/scope"
)

type hiddenScope = hidden.Value[scope.Scope[*ecs.World]]

// A System is one named piece of a step. During its set-up it is an [ecs.Scope]:
// the queries, lookups, resources and trackers made on it tell the scheduler
// what it reads and writes.
type System struct {
	job    Job
	driver *scope.Query      // of a per-chunk job
	filter *archetype.Filter // the driver's
	label  *label
	meter  meter

	every      uint64
	startup    bool
	overlap    bool
	deferred   bool
	conditions []func() bool

	commands *ecs.Commands
	chunked  bool            // ChunkCommands was declared
	lanes    []*ecs.Commands // one for each task that the job has ever been cut into
	inUse    int             // the lanes from here on are empty

	hiddenScope
	scheduler     *Scheduler
	declared      *scope.System // apart, so that the world can hold it and not the scheduler
	uses          []use
	confined      string // why a per-chunk job stays on one worker, if it does
	before, after []string
	paused        atomic.Bool
	added         int    // the index in Scheduler.systems
	key           uint64 // of the name, for Rand
}

func (sys *System) name() string { return sys.declared.Name }

// Commands returns the system's buffer, which the scheduler applies when the
// system ends. It is for a [Serial] job or the done of a [Reduce], which may call
// it as they run unless they [Overlap]; otherwise it panics after the set-up.
// A per-chunk job whose set-up calls it runs alone on one worker: see
// [System.ChunkCommands].
func (sys *System) Commands() *ecs.Commands {
	if sys.commands == nil {
		if !sys.declared.Open && (sys.overlap || sys.scheduler.alone != sys) {
			panic(fmt.Errorf("scheduler: Commands of system %q after its set-up: call it there, or ChunkCommands for a per-chunk job", sys.name()))
		}
		sys.commands = ecs.NewCommands(sys.scheduler.world)
		if sys.overlap {
			hidden.Of(sys.commands).Unordered = "the buffer of a system that overlaps others"
		}
	}
	return sys.commands
}

// ChunkCommands gives each chunk of a per-chunk job a buffer to record in.
type ChunkCommands struct{ system *System }

// ChunkCommands declares that a per-chunk job records commands. They are applied
// when the system ends, in iteration order, before any in [System.Commands]. It
// panics if first called after the set-up.
//
// Record all that one entity needs before going on to the next: the order given
// by two loops over a chunk would depend on where the chunks begin.
func (sys *System) ChunkCommands() ChunkCommands {
	if !sys.chunked {
		if !sys.declared.Open {
			panic(fmt.Errorf("scheduler: ChunkCommands of system %q after its set-up: call it there", sys.name()))
		}
		sys.chunked = true
		sys.needLanes(1)
	}
	return ChunkCommands{sys}
}

// Of returns the buffer for c, for use until the job returns from c. The buffer
// refuses Reserve. Of panics unless c is a chunk that the job was given.
func (cc ChunkCommands) Of(c ecs.Chunk) *ecs.Commands {
	// A chunk that a loop yields afterwards would have the first lane, so what is
	// recorded for it would land wherever the first task happened to end.
	sys := cc.system
	if sys == nil || sys.driver == nil || archetype.Chunk(c).Filter() != sys.filter || sys.confined == "" && !*sys.driver.Driven {
		panic(errForeignChunk)
	}
	return sys.lanes[archetype.Chunk(c).Lane()]
}

var errForeignChunk = errors.New("scheduler: ChunkCommands.Of needs the chunk that was given to the per-chunk job of its own system; a Serial job or the done of a Reduce uses Commands")

func (sys *System) needLanes(n int) {
	if !sys.chunked {
		return
	}
	for sys.inUse = n; len(sys.lanes) < n; {
		lane := ecs.NewCommands(sys.scheduler.world)
		hidden.Of(lane).Unordered = "a chunk buffer"
		sys.lanes = append(sys.lanes, lane)
	}
}

func (sys *System) records() bool { return sys.chunked || sys.commands != nil }

// buffers returns the system's buffer, if it has one, after all its lanes.
func (sys *System) buffers() []*ecs.Commands {
	if sys.commands == nil {
		return sys.lanes
	}
	return append(slices.Clip(sys.lanes), sys.commands)
}

// apply applies every buffer, even past a command that fails.
func (sys *System) apply() (err error) {
	for _, lane := range sys.lanes[:sys.inUse] {
		err = applyAfter(err, lane)
	}
	sys.inUse = min(sys.inUse, 1)
	return applyAfter(err, sys.commands)
}

// applyAfter applies buffer, if there is one, and joins its errors to earlier.
func applyAfter(earlier error, buffer *ecs.Commands) error {
	if buffer == nil || buffer.Len() == 0 {
		return earlier
	}
	return errors.Join(earlier, buffer.Apply())
}

func (sys *System) discard() {
	for _, buffer := range sys.buffers() {
		buffer.Discard()
	}
}

// release gives back all that the system holds in the world.
func (sys *System) release() {
	sys.discard()
	for _, release := range sys.declared.Release {
		release()
	}
	sys.declared.Release = nil
}

// due reports whether the system runs in the given step, conditions aside.
func (sys *System) due(step uint64) bool {
	return step == 0 || !sys.startup && (sys.every <= 1 || step%sys.every == 0)
}
