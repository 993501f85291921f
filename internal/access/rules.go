package access

import (
	"fmt"
	"slices"
)

// A Via is the kind of handle through which a system reaches data.
type Via uint8

// The kinds of handle.
const (
	ViaColumn Via = iota
	ViaLookup
	ViaResource
	ViaRelation
	ViaTracker
	ViaInbox
	ViaEdges
	ViaEdgeColumn
	// ViaScatter is not among a system's Uses, as it writes only once the job has ended.
	ViaScatter
)

// A Reach is which values a handle leads to while systems run.
type Reach uint8

// The reaches. Links and events change only between systems, so a handle for them
// reaches Nothing that another system could be writing.
const (
	Nothing   Reach = iota
	QueryRows       // its component or edges, in the rows of its query
	AllRows         // its component or edges, in every table; for a scatter to cells, its resource
	OneValue        // its resource
)

// A Rule is what one kind of handle allows.
type Rule struct {
	Reach Reach
	// Consumes is set if reading changes the handle's own state, so that only one
	// worker at a time may use it, and only once earlier systems can no longer fail.
	Consumes bool
	// ByEntity is set if Checked lets the system look the component up by entity.
	ByEntity bool
	// Remedy is Checked's advice on finding a change in what a read-only handle reaches.
	Remedy string

	reads, writes string // formats for the type's label
	owner         string // what the handle's Query is called
}

var rules = [...]Rule{
	ViaColumn: {Reach: QueryRows, Remedy: "declare the column with Write or WriteOptional",
		reads: "reads %s", writes: "writes %s", owner: "a query"},
	ViaLookup: {Reach: AllRows, ByEntity: true, Remedy: "declare the lookup with WriteLookup",
		reads: "reads %s through a lookup", writes: "writes %s through a lookup"},
	ViaResource: {Reach: OneValue, Remedy: "declare it with WriteResource(sys)",
		reads: "reads the resource %s", writes: "writes the resource %s"},
	ViaRelation: {Reach: Nothing, ByEntity: true, reads: "follows %s"},
	ViaTracker: {Reach: AllRows, Consumes: true, ByEntity: true, Remedy: "a tracker only reads, so declare a WriteLookup too",
		reads: "tracks %s", owner: "a tracker"},
	ViaEdges: {Reach: AllRows, ByEntity: true, Remedy: "declare WriteEdges on a query that matches the source",
		reads: "reads the edges %s"},
	ViaEdgeColumn: {Reach: QueryRows, writes: "writes the edges %s", owner: "a query"},
	ViaInbox:      {Reach: Nothing, Consumes: true, reads: "receives %s"},
	ViaScatter:    {Reach: AllRows, writes: "scatters to %s"},
}

// Rule returns the rule for u's kind of handle.
func (u Use) Rule() *Rule { return &rules[u.Via] }

// String says what u does, as in "writes sim.Position through a lookup".
func (u Use) String() string {
	format := u.Rule().reads
	if u.Write {
		format = u.Rule().writes
	}
	if u.Rule().Reach == QueryRows && !u.Local {
		format += " in a loop of its own"
	}
	return fmt.Sprintf(format, u.Label)
}

// Same reports whether two handles lead to the same component, resource or edges.
func (u Use) Same(v Use) bool {
	return u.Component == v.Component && u.Resource == v.Resource && u.Edges == v.Edges && u.Rule().Reach != Nothing && v.Rule().Reach != Nothing
}

// Conflict returns a handle of a and one of b whose order matters. With fused set
// it leaves out those for which the order within each row is enough.
func Conflict(a, b []Use, fused bool) (u, v Use, found bool) {
	index := IndexOf(b)
	for i := range a {
		like := index.Like(a[i])
		for k := range like {
			if u, v := &a[i], &like[k]; (u.Write || v.Write) && !(fused && u.Local && v.Local) && u.Same(*v) {
				return *u, *v, true
			}
		}
	}
	return u, v, false
}

// Share reports whether a and b have a local column of the same component.
func Share(a, b []Use) bool {
	index := IndexOf(b)
	for _, u := range a {
		if u.Local && slices.ContainsFunc(index.Like(u), func(v Use) bool { return v.Local && u.Same(v) }) {
			return true
		}
	}
	return false
}

// SelfRace reports whether two workers that run one job with these handles could
// race, and says how.
func SelfRace(uses []Use) (how string, found bool) {
	index := IndexOf(uses)
	for _, u := range uses {
		if u.Local || u.Query != nil && u.Query.Divided {
			continue
		}
		if u.Write || u.Rule().Consumes {
			return "it " + u.String(), true
		}
		for _, v := range index.Like(u) {
			if v.Write && u.Same(v) {
				return fmt.Sprintf("it %v and %v", v, u), true
			}
		}
	}
	return "", false
}
