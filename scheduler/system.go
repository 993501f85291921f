package scheduler

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/side/schedule"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

type hiddenScope = hidden.Value[world.Scope]

// A System is one named piece of a step. During its set-up it is an [ecs.Scope]:
// the queries, lookups, resources and trackers made on it tell the scheduler
// what it reads and writes.
type System struct {
	phases  []*phase
	running *phase // in this step, or last; nil during set-up
	label   *label
	steps   *uint64 // the count of its group's clock
	skipped bool    // it is not due in this step

	every      uint64
	foldRows   int // 0 unless FoldRows
	startup    bool
	overlap    bool
	deferred   bool
	conditions []func() bool
	upon       bool // one of them is that of Upon
	repeat     int  // 0 unless Repeat

	parent     *group
	group      *group // set if this is no system, but the head of that group
	cell       *schedule.Cell
	plannedOut bool // it was removed when the plan was made

	commands   *ecs.Commands
	deliveries []*delivery // one for each scatter
	chunked    bool        // ChunkCommands was declared

	hiddenScope
	scheduler     *Scheduler
	declared      *access.System // apart, so that the world can hold it and not the scheduler
	before, after []string
	paused        atomic.Bool
	added         int          // its index among those being sorted
	contests      uint64       // made by Contend
	undelivered   atomic.Int64 // sends and claims that met no target
	worst         worstRun     // for Stats
	missedBy      string       // why it has missed a step, if it has
	key           uint64       // of the name, for Rand
}

func (sys *System) name() string { return sys.declared.Name }

// Commands returns the system's buffer, which the scheduler applies when the
// system ends. It is for a [Serial] job or the done of a [Reduce], which may call
// it as they run unless they [Overlap]; otherwise it panics after the set-up.
// A per-chunk job whose set-up calls it runs alone on one worker: see
// [System.ChunkCommands].
func (sys *System) Commands() *ecs.Commands {
	tooLate := sys.commands == nil && !sys.declared.Open && (sys.overlap || sys.scheduler.alone != sys)
	if ph := sys.running; tooLate || ph != nil && ph.underWay && ph.split != unsplit && !ph.confined {
		panic(fmt.Errorf("scheduler: Commands of system %q after its set-up: call it there, or ChunkCommands for a per-chunk job", sys.name()))
	}
	if sys.commands == nil {
		sys.commands = (*ecs.Commands)(world.NewCommands(sys.scheduler.world))
		if sys.overlap {
			(*world.Commands)(sys.commands).RefuseReserve("the buffer of a system that overlaps others")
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
	}
	return ChunkCommands{sys}
}

// Of returns the buffer for c, for use until the job returns from c. The buffer
// refuses Reserve, Discard and Apply, and any command once the job has ended. Of
// panics unless c is a chunk that the job was given.
func (cc ChunkCommands) Of(c ecs.Chunk) *ecs.Commands {
	if !cc.system.wasGiven(c) {
		panic(errForeignChunk)
	}
	lane := cc.system.running.lanes[archetype.Chunk(c).Lane()]
	lane.Seal(false)
	return (*ecs.Commands)(lane)
}

// wasGiven reports whether c belongs to a per-chunk job of sys that is under way. A
// chunk that a loop yields afterwards would have the first lane, so what is recorded
// for it would land wherever the first task happened to end.
func (sys *System) wasGiven(c ecs.Chunk) bool {
	if sys == nil {
		return false
	}
	ph := sys.running
	return ph != nil && ph.underWay && ph.driver != nil && archetype.Chunk(c).Filter() == ph.filter
}

var errForeignChunk = errors.New("scheduler: ChunkCommands.Of needs the chunk that was given to the per-chunk job of its own system; a Serial job or the done of a Reduce uses Commands")

func (sys *System) records() bool { return sys.chunked || sys.commands != nil }

// mayRecord reports whether the system records, or may yet ask for Commands as it runs.
func (sys *System) mayRecord() bool {
	return sys.records() || !sys.overlap && slices.ContainsFunc(sys.phases, func(ph *phase) bool { return ph.runsAlone || ph.merges() })
}

// buffers returns the system's buffer, if it has one, after all its lanes.
func (sys *System) buffers() (all []*world.Commands) {
	for _, ph := range sys.phases {
		all = append(all, ph.lanes...)
	}
	if sys.commands != nil {
		all = append(all, (*world.Commands)(sys.commands))
	}
	return all
}

// apply applies every buffer, even past a command that fails.
func (sys *System) apply() (err error) {
	for _, ph := range sys.phases {
		for _, lane := range ph.lanes[:ph.inUse] {
			err = applyAfter(err, lane)
		}
		ph.inUse = min(ph.inUse, 1)
	}
	return applyAfter(err, (*world.Commands)(sys.commands))
}

// applyAfter applies buffer, if there is one, and joins its errors to earlier.
func applyAfter(earlier error, buffer *world.Commands) error {
	if buffer == nil || buffer.Len() == 0 {
		return earlier
	}
	return errors.Join(earlier, buffer.Apply())
}

func (sys *System) discard() {
	for _, buffer := range sys.buffers() {
		buffer.Discard()
	}
	for _, d := range sys.deliveries {
		d.mail.reset()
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

// due reports whether the system runs in this step, conditions aside.
func (sys *System) due() bool {
	step := *sys.steps
	return step == 0 || !sys.startup && (sys.every <= 1 || step%sys.every == 0)
}

// allowed asks the system's conditions, and reports whether all hold.
func (sys *System) allowed() bool {
	if len(sys.conditions) == 0 {
		return true
	}
	sys.label.set()
	return !slices.ContainsFunc(sys.conditions, func(holds func() bool) bool { return !holds() })
}
