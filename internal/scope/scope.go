// Package scope is what packages ecs and scheduler share and users do not see:
// the state that a step drives, and what a system has declared.
package scope

import (
	"strings"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/contents"
)

// A Scope is hidden in a world and in each system. W is *ecs.World.
type Scope[W any] struct {
	World   W
	Runtime *Runtime
	System  *System // nil for the world itself
}

// A Config is what the options of a world set. Tests lower BlockRows, to put the
// edges of blocks within reach of a few entities.
type Config struct {
	Seed      uint64
	BlockRows int
}

// A Tuning is hidden in a scheduler. It changes only the time taken, and tests
// vary it to show that.
type Tuning struct {
	// A stage expected to take less than Parallel nanoseconds stays on the calling
	// goroutine. A longer one is cut into tasks of at least Grain, which is positive.
	Parallel, Grain float64
	// TileRows, unless 0, is the number of rows in every tile of fused systems.
	TileRows int
}

// A Runtime is the part of a world that a step drives.
type Runtime struct {
	Store   *archetype.Store
	Private contents.Private[archetype.Component, archetype.Filter] // the store's
	// Busy locks the world while it is not empty. It completes "while …" in the
	// panic of a structural call, as in `system "spread" is running`.
	Busy string
	// Stepping is set for the whole of a step, also while commands are applied.
	Stepping    bool
	Seed, Steps uint64
	// Components and Resources are every one that the world has met.
	Components []*Component
	Resources  []*Resource
	// WatchInbox, unless nil, is told of each use of an inbox: the system that
	// declared it, or nil, and its type.
	WatchInbox func(owner *System, label string)
}

// A Component is a component of the store, with its name for messages.
type Component struct {
	*archetype.Component
	Label string
}

// A Resource is the one value of its type in a world.
type Resource struct {
	Label string
	Name  string // the stable name
	Type  *column.Type
	Value column.Pointer
}

// A System collects what one system declares.
type System struct {
	Name string
	// Open is set during set-up. A declaration at any other time panics.
	Open    bool
	Access  []Access
	Queries []*Query
	// Release is to be called when the system is dropped, or its set-up fails.
	Release []func()
}

// A Via is the kind of handle through which a system reaches data.
type Via uint8

// The kinds of handle. Relations change only between systems, so reading one
// never conflicts. A tracker reads its component in every table. Trackers and
// inboxes also change their own state when read.
const (
	ViaColumn Via = iota
	ViaLookup
	ViaResource
	ViaRelation
	ViaTracker
	ViaInbox
)

// An Access is one declared handle.
type Access struct {
	Via       Via
	Write     bool
	Label     string     // the type, for messages
	Component *Component // unless Via is ViaResource or ViaInbox
	Resource  *Resource  // if Via is ViaResource
	Query     *Query     // if Via is ViaColumn; for ViaTracker, the tracker's own
	// Defaults is set for a column that supplies a default: the shared array
	// that stands in for absent values, of archetype.MaxBlockRows rows.
	Defaults column.Pointer
}

// A Query is hidden in an ecs.Query.
type Query struct {
	Filter  *archetype.Filter
	Runtime *Runtime
	System  *System // nil if the query was made on the world
	Columns []Access
	// *Driven is set while the query's chunks are dealt out to a per-chunk job. A
	// loop over it panics meanwhile, as it would reach rows that others are writing.
	Driven *bool
}

// String describes the query for a message, as in "a query of sim.A, sim.B".
func (q *Query) String() string {
	if len(q.Columns) == 0 {
		return "a query"
	}
	labels := make([]string, len(q.Columns))
	for i, c := range q.Columns {
		labels[i] = c.Label
	}
	if q.Columns[0].Via == ViaTracker {
		return "a tracker of " + labels[0]
	}
	return "a query of " + strings.Join(labels, ", ")
}

// A Buffer is hidden in an ecs.Commands.
type Buffer struct {
	// Unordered makes Reserve panic if it is not empty. It completes
	// "Reserve in …", as in "a chunk buffer".
	Unordered string
}
