// Package access is what a system declares, and what follows from that.
//
// Each handle that a system makes in its set-up (a column, a lookup, a resource
// and so on) leaves a Use. The scheduler plans from the Uses which systems may run
// side by side, and under Checked holds each system to its own. Both read the one
// table in rules.go, so a new kind of handle is a new row there. An Imprint is how
// Checked finds a write to what was declared read-only.
package access

import (
	"strings"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// A System collects what one system declares.
type System struct {
	Name string
	// Open is set during set-up. A declaration at any other time panics.
	Open    bool
	Uses    []Use
	Queries []*Query
	// Release is to be called when the system is dropped, or its set-up fails.
	Release []func()
	// Clock names the step count by which the system goes.
	Clock ScheduleKey
	// Removed, once the system has been added, says whether it is out of the schedule now.
	Removed *bool

	// Prepare is work that the system's handles need done, in turn, before its job.
	Prepare []Preparation
	// Notes are for the scheduler's Plan.
	Notes []string
	// Shared holds what the handles of one scheduler's systems have in common. Each
	// package knows its own values by their type.
	Shared *[]any
}

// IsRemoved reports whether sys is a removed system. A nil System stands for the world.
func (sys *System) IsRemoved() bool { return sys != nil && sys.Removed != nil && *sys.Removed }

// IsSaved reports whether checkpoints hold the trackers and inboxes of sys. Those of the
// world, for which nil stands, they do not.
func (sys *System) IsSaved() bool { return sys != nil && !sys.Clock.NotSaved }

// A ScheduleKey names a scheduler or, if Name is set, one of its groups or systems.
// Scheduler is empty for a scheduler without a name.
type ScheduleKey struct {
	Scheduler, Name string
	// NotSaved is set if checkpoints leave the scheduler out. No key that was loaded has it.
	NotSaved bool
}

// A Preparation is a phase like scheduler.PerRange, which uses only the columns of Query.
type Preparation struct {
	Query *Query
	Count func() int
	Run   func(from, to int)
}

// Declare records a handle. On a nil System, which stands for the world itself,
// it does nothing.
func (sys *System) Declare(u Use) {
	if sys != nil {
		sys.Uses = append(sys.Uses, u)
	}
}

// A Use is one declared handle.
type Use struct {
	Via   Via
	Write bool
	// WritesAlone is set if only the system's Serial phases write, and its others read.
	WritesAlone bool
	// Local is set, by the scheduler, if the handle reaches only the rows of the chunk
	// in hand: it is a column of the query that drives a per-chunk job.
	Local bool
	Label string // the type, for messages
	// What the handle leads to: a component, a resource, edges or, for an inbox, none of them.
	Component *archetype.Component
	Resource  *Resource
	Edges     *Edges
	Query     *Query // through which a column or a tracker reads
	// Defaults is set for a column that supplies a default: the shared array
	// that stands in for absent values, of archetype.MaxBlockRows rows.
	Defaults column.Pointer
}

// A Resource is the one value of its type in a world.
type Resource struct {
	Label string
	Type  *column.Type
	Value column.Pointer
}

// Edges is the values of all the edges of one type in a world. Each counts as lying in
// the row of its source.
type Edges struct {
	Label string
	Type  *column.Type
	// EachRun visits all the values, as arrays of those that have one source.
	EachRun func(visit func(source archetype.Entity, values column.Pointer, n int))
	// Denial, which Checked sets, is what reaching a value by its ends panics with.
	Denial error
}

// A Query is a query as the scheduler sees it.
type Query struct {
	Filter *archetype.Filter
	// Driven is set while the query's chunks are dealt out to a per-chunk job. A
	// loop over it panics meanwhile, as it would reach rows that others are writing.
	Driven  bool
	System  *System // nil if the query was made on the world
	Columns []Use
	// Divided is set for a query of the library's own, whose user sees to it that no two
	// workers touch one row. Early is set if only a Preparation uses it.
	Divided, Early bool
	// HasSieve is set if Filter has conditions on toggled components. If not, it selects whole blocks.
	HasSieve bool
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
	return q.Columns[0].Rule().owner + " of " + strings.Join(labels, ", ")
}
