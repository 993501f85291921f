package scheduler

import (
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/hidden"
	"github.com/colonnade-ecs/colonnade/internal/scope"
)

// A use is a declared handle, and how far it reaches.
type use struct {
	scope.Access
	// local is set if the handle reaches only the rows of the chunk in hand: it is
	// a column of the query that drives a per-chunk job.
	local bool
}

// same reports whether two handles lead to the same component or resource.
// Relations and events change only between systems, so they never count.
func (u use) same(v use) bool {
	switch {
	case u.Via == scope.ViaRelation || v.Via == scope.ViaRelation:
		return false
	case u.Component != nil:
		return u.Component == v.Component
	default:
		return u.Resource != nil && u.Resource == v.Resource
	}
}

func (u use) String() string {
	verb := "reads"
	if u.Write {
		verb = "writes"
	}
	switch {
	case u.Via == scope.ViaResource:
		return verb + " the resource " + u.Label
	case u.Via == scope.ViaLookup:
		return verb + " " + u.Label + " through a lookup"
	case u.Via == scope.ViaTracker:
		return "tracks " + u.Label
	case u.Via == scope.ViaInbox:
		return "receives " + u.Label
	case u.local:
		return verb + " " + u.Label
	default:
		return verb + " " + u.Label + " in a loop of its own"
	}
}

// bind gives the system its job, and works out what the two may touch.
func (sys *System) bind(job Job) {
	sys.job = job
	access := sys.declared.Access
	switch {
	case job.query != nil:
		sys.driver = hidden.Of(job.query)
		sys.filter = sys.driver.Filter
		switch owner := sys.driver.System; {
		case sys.driver.Runtime != sys.scheduler.runtime:
			panic(fmt.Errorf("scheduler: system %q runs on a query of another world: make it with NewQuery(sys)", sys.name()))
		case owner == nil:
			access = slices.Concat(access, sys.driver.Columns)
		case owner != sys.declared:
			panic(fmt.Errorf("scheduler: system %q runs on a query of system %q: make its own with NewQuery(sys)", sys.name(), owner.Name))
		}
		sys.filter.Blocks()
	case job.serial == nil:
		panic(fmt.Errorf("scheduler: the set-up of system %q returned the zero Job: return Serial, PerChunk or Reduce", sys.name()))
	case sys.chunked:
		panic(fmt.Errorf("scheduler: system %q has a Serial job and ChunkCommands: use Commands", sys.name()))
	}
	if job.reducer != nil {
		sys.job.reducer = job.reducer.fresh()
	}
	for _, q := range sys.declared.Queries {
		q.Filter.Blocks() // a query that has run takes no more columns
	}
	for _, a := range access {
		sys.uses = append(sys.uses, use{a, a.Via == scope.ViaColumn && a.Query == sys.driver})
	}
	if sys.driver != nil {
		sys.confined = sys.selfRace()
	}
}

// selfRace says how two chunks of a per-chunk job could race, or returns "".
func (sys *System) selfRace() string {
	if sys.commands != nil {
		return "it records in Commands, not ChunkCommands"
	}
	for _, u := range sys.uses {
		if u.local {
			continue
		}
		if u.Write || u.Via == scope.ViaTracker || u.Via == scope.ViaInbox {
			return "it " + u.String()
		}
		for _, v := range sys.uses {
			if v.Write && u.same(v) {
				return fmt.Sprintf("it %v and %v", v, u)
			}
		}
	}
	return ""
}

// exclusive reports whether nothing may run beside the system's job: it may
// touch any variable, or reserve entities.
func (sys *System) exclusive() bool {
	return !sys.overlap && (sys.job.serial != nil || sys.commands != nil && sys.confined != "")
}

// tiled reports whether the system's rows may be cut anywhere and run in any order.
func (sys *System) tiled() bool { return sys.job.chunk != nil && sys.confined == "" }

// conflict returns handles of a and b whose order matters. With fused set it
// leaves out those for which the order within each row is enough.
func conflict(a, b *System, fused bool) (u, v use, found bool) {
	for _, u := range a.uses {
		for _, v := range b.uses {
			if u.same(v) && (u.Write || v.Write) && !(fused && u.local && v.local) {
				return u, v, true
			}
		}
	}
	return u, v, false
}

// share reports whether a and b have a column of the same component.
func share(a, b *System) bool {
	for _, u := range a.uses {
		if u.local && slices.ContainsFunc(b.uses, func(v use) bool { return v.local && u.same(v) }) {
			return true
		}
	}
	return false
}
