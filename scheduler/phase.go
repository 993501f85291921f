package scheduler

import (
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A phase is one part of a system's job, and the unit of planning and running.
// Most systems have one. Those of one system lie in consecutive stages.
type phase struct {
	// What every step reads comes first, to share cache lines.
	meter  meter
	driven *bool             // the driver's flag, unless the phase is confined
	label  *label            // the system's
	filter *archetype.Filter // the driver's
	sys    *System
	recipe
	first, last bool     // of its system
	runsAlone   bool     // it is a Serial job that may touch any variable
	underWay    bool     // its tasks are running
	inUse       int      // of lanes: the rest are empty
	posts       []mailer // that its tasks fill

	driver     *access.Query // of recipe.query
	prepares   *access.Query // set for an access.Preparation
	uses       []access.Use
	confined   bool   // the work could be split, but must stay on one worker
	confinedBy string // why, if so

	lanes []*world.Commands // one for each task that the phase has ever been cut into
}

// bind gives the system its job, and works out what each phase may touch.
func (sys *System) bind(job Job) {
	if job.phases == nil {
		panic(fmt.Errorf("scheduler: the set-up of system %q returned the zero Job: return Serial, PerChunk or Reduce", sys.name()))
	}
	var early []recipe
	for _, p := range sys.declared.Prepare {
		early = append(early, PerRange(p.Count, p.Run).phases...)
	}
	job.phases = append(early, job.phases...)
	for i, r := range job.phases {
		if r.owner != nil && r.owner != sys {
			panic(fmt.Errorf("scheduler: system %q runs a Contend of system %q: make its own in its set-up", sys.name(), r.owner.name()))
		}
		r.work = r.work.fresh()
		ph := &phase{recipe: r, sys: sys, label: sys.label, meter: meter{perRow: unknown}, first: i == 0, last: i == len(job.phases)-1}
		if i < len(early) {
			ph.prepares = sys.declared.Prepare[i].Query
		}
		ph.runsAlone = r.split == unsplit && !sys.overlap
		if r.query != nil {
			ph.driver = sys.driverOf(r.query)
			ph.filter = ph.driver.Filter
			ph.filter.Blocks() // a query that has run takes no more columns
			ph.sift()
			ph.needLanes(1)
			for _, d := range sys.deliveries {
				ph.posts = append(ph.posts, d.mail)
			}
			if r.mail != nil {
				ph.posts = append(ph.posts, r.mail)
			}
		}
		sys.phases = append(sys.phases, ph)
	}
	switch {
	case slices.ContainsFunc(sys.phases, func(ph *phase) bool { return ph.driver != nil }):
	case sys.chunked:
		panic(fmt.Errorf("scheduler: system %q has a Serial job and ChunkCommands: use Commands", sys.name()))
	case sys.deliveries != nil:
		panic(fmt.Errorf("scheduler: system %q has a scatter and no per-chunk job to send from: a job that runs alone can write directly", sys.name()))
	}
	if sys.foldRows > 0 && !slices.ContainsFunc(sys.phases, (*phase).merges) {
		panic(fmt.Errorf("scheduler: system %q has FoldRows and no Reduce: other jobs are cut by cost, so leave it out", sys.name()))
	}
	for _, q := range sys.declared.Queries {
		q.Filter.Blocks()
	}
	for _, ph := range sys.phases {
		ph.findUses()
	}
	sys.running = sys.phases[0]
}

// driverOf returns q as it was declared, and panics unless it may drive the system.
func (sys *System) driverOf(q *ecs.Query) *access.Query {
	core := (*world.Query)(q)
	switch owner := core.Declared().System; {
	case core.World() != sys.scheduler.world:
		panic(fmt.Errorf("scheduler: system %q runs on a query of another world: make it with NewQuery(sys)", sys.name()))
	case owner != nil && owner != sys.declared:
		panic(fmt.Errorf("scheduler: system %q runs on a query of system %q: make its own with NewQuery(sys)", sys.name(), owner.Name))
	}
	return core.Declared()
}

// mayLoop reports whether the phase may use q, one of its system's queries. On
// several workers it may not use the driver of another phase, whose columns would
// otherwise confine it.
func (ph *phase) mayLoop(q *access.Query) bool {
	if ph.prepares != nil || q != nil && q.Early {
		return q == ph.prepares
	}
	return q == nil || q == ph.driver || ph.split == unsplit ||
		!slices.ContainsFunc(ph.sys.phases, func(other *phase) bool { return other.driver == q })
}

func (ph *phase) findUses() {
	uses := ph.sys.declared.Uses
	if ph.driver != nil && ph.driver.System == nil {
		uses = slices.Concat(uses, ph.driver.Columns)
	}
	for _, u := range uses {
		if ph.mayLoop(u.Query) {
			u.Local = u.Query != nil && u.Query == ph.driver
			u.Write = u.Write && (!u.WritesAlone || ph.split == unsplit)
			ph.uses = append(ph.uses, u)
		}
	}
	switch {
	case ph.split == unsplit || ph.prepares != nil:
	case ph.sys.commands != nil:
		ph.confinedBy, ph.confined = "it records in Commands, not ChunkCommands", true
	default:
		ph.confinedBy, ph.confined = access.SelfRace(ph.uses)
	}
	if ph.driver != nil && !ph.confined {
		ph.driven = &ph.driver.Driven
	}
}

func (ph *phase) name() string { return ph.sys.name() }

// merges reports whether the phase ends with user code: the done of a Reduce.
func (ph *phase) merges() bool { return ph.split == byBlock }

// foldRows returns the most rows that one span of the phase may have.
func (ph *phase) foldRows() int {
	if ph.merges() && ph.sys.foldRows > 0 {
		return min(ph.sys.foldRows, archetype.MaxBlockRows)
	}
	return archetype.MaxBlockRows
}

// exclusive reports whether nothing may run beside the phase: it may touch any
// variable, or reserve entities.
func (ph *phase) exclusive() bool {
	return ph.runsAlone || !ph.sys.overlap && ph.sys.commands != nil && ph.confined
}

// tiled reports whether the phase's rows may be cut anywhere and run in any order.
func (ph *phase) tiled() bool { return ph.tile != nil && !ph.confined }

// drive marks the beginning or the end of the phase's tasks. Meanwhile a loop over its
// query would reach rows that the plan takes to be out of reach. Afterwards a command
// would land wherever a task happened to end.
func (ph *phase) drive(on bool) {
	if ph.underWay = on; ph.driven != nil {
		*ph.driven = on
	}
	for i := 0; !on && i < ph.inUse; i++ {
		ph.lanes[i].Seal(true)
	}
}

// needLanes makes ready for n tasks.
func (ph *phase) needLanes(n int) {
	for _, p := range ph.posts {
		p.needLanes(n)
	}
	if !ph.sys.chunked || ph.driver == nil {
		return
	}
	for ph.inUse = n; len(ph.lanes) < n; {
		ph.lanes = append(ph.lanes, world.NewLane(ph.sys.scheduler.world))
	}
}
