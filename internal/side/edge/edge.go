// Package edge is the side that keeps edges: directed links with values, any number
// of them from and to each entity.
//
// Unlike a relation, an edge leaves no mark in the tables. Making or removing one moves
// no row, and so disturbs only loops over edges of its own type.
package edge

import (
	"fmt"
	"iter"
	"reflect"
	"sync"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/side/edge/lists"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

type entity = world.Entity

// A Network is the edges of one type in one world.
type Network struct {
	access.Edges
	Name  string // the stable name
	Store *archetype.Store
	// Version changes whenever a value may have moved.
	Version uint64
	// Recycled is set once an end of an edge may be in a slot that another entity had before.
	// The lists hold only slots, so until then a loop knows each handle without reading its
	// record, which in a large network is a cache miss for each edge.
	Recycled bool
	// SetLater takes a [Pending], and RemoveLater the target. The command's entity is the source.
	SetLater, RemoveLater world.Action

	graph
	world   *world.World
	actions sync.Once
}

// A Pending is the value of a command that sets an edge.
type Pending[E any] struct {
	To    entity
	Value E
}

// Of returns w's network of the edges whose values have type E.
func Of[E any](w *world.World) *Network {
	n := kind.Of(w).networkOf(reflect.TypeFor[E]())
	n.actions.Do(func() {
		n.SetLater = world.Action{Name: "SetLater", Label: n.Label, Type: column.TypeOf(reflect.TypeFor[Pending[E]]()), Runner: setter[E]{n}}
		n.RemoveLater = world.Action{Name: "RemoveLater", Label: n.Label, Type: column.TypeOf(reflect.TypeFor[entity]()), Runner: remover{n}}
		w.AddAction(&n.SetLater)
		w.AddAction(&n.RemoveLater)
	})
	return n
}

type setter[E any] struct{ *Network }

func (s setter[E]) Run(from entity, value column.Pointer) (alive bool, err error) {
	pending := column.As[Pending[E]](value)
	if alive = s.bothAlive(from, pending.To); alive {
		*column.As[E](s.put(from, pending.To)) = pending.Value
	}
	return alive, nil
}

type remover struct{ *Network }

func (r remover) Run(from entity, value column.Pointer) (alive bool, err error) {
	to := *column.As[entity](value)
	r.Remove(from, to)
	return r.bothAlive(from, to), nil
}

func (n *Network) bothAlive(from, to entity) bool { return n.Store.Alive(from) && n.Store.Alive(to) }

// FirstIn returns the first entity that slot ever has.
func FirstIn(slot uint32) entity { return archetype.EntityOf(1<<32 | uint64(slot)) }

// admit is told of the entities that are about to get edges.
func (n *Network) admit(ends ...entity) {
	for _, e := range ends {
		n.Recycled = n.Recycled || e != FirstIn(e.Slot())
	}
}

// hasRecycled reports whether some end of an edge is not the first in its slot.
func (n *Network) hasRecycled() bool {
	for _, l := range [...]*lists.Lists{&n.out, &n.in} {
		for slot := range l.Slots() {
			if n.Store.InSlot(slot) != FirstIn(slot) {
				return true
			}
		}
	}
	return false
}

func (n *Network) requireDeclared() {
	if n.Denial != nil {
		panic(n.Denial)
	}
}

// Put returns the address of an edge's value, for the caller to write. It adds the
// edge if need be.
func (n *Network) Put(from, to entity) (column.Pointer, error) {
	n.requireDeclared()
	if n.bothAlive(from, to) {
		return n.put(from, to), nil
	}
	end := "target"
	if !n.Store.Alive(from) {
		end = "source"
	}
	return nil, fmt.Errorf("ecs: Set[%s] from %v to %v: %s: %w", n.Label, from, to, end, world.ErrDead)
}

func (n *Network) put(from, to entity) column.Pointer {
	if value := n.find(from.Slot(), to.Slot()); value != nil {
		return value
	}
	n.world.RequireUnlocked("Set", n.Label, from, "record it with SetLater")
	n.Version++
	n.admit(from, to)
	return n.add(from.Slot(), to.Slot())
}

// Get returns the address of an edge's value, or nil.
func (n *Network) Get(from, to entity) column.Pointer {
	if n.requireDeclared(); !n.bothAlive(from, to) {
		return nil
	}
	return n.find(from.Slot(), to.Slot())
}

// Remove removes an edge, and reports whether there was one.
func (n *Network) Remove(from, to entity) bool {
	n.world.RequireUnlocked("Remove", n.Label, from, "record it with RemoveLater")
	had := n.bothAlive(from, to) && n.remove(from.Slot(), to.Slot())
	if had {
		n.Version++
	}
	return had
}

// Len returns the number of edges.
func (n *Network) Len() int { return n.len() }

// A Direction says which of an entity's edges are meant.
type Direction uint8

// The directions.
const (
	Outgoing Direction = iota
	Incoming
)

// Lists returns the lists of one direction, which the caller must not change. Their keys
// are the slots of the other ends. Their values are those of the edges if the direction
// is Outgoing, and otherwise are for [Network.Follow].
func (n *Network) Lists(d Direction) *lists.Lists {
	if d == Outgoing {
		return &n.out
	}
	return &n.in
}

// First is [lists.Lists.First] for an entity, which need not be alive. inColumn is set if
// the caller has it from a chunk, and so needs no leave to look entities up.
func (n *Network) First(e entity, d Direction, inColumn bool) (others []uint32, values column.Pointer, more uint32) {
	if !inColumn {
		n.requireDeclared()
	}
	if !n.Store.Alive(e) {
		return nil, nil, 0
	}
	return n.Lists(d).First(e.Slot())
}

// A Batch is the addresses of the values of some incoming edges.
type Batch = [lists.Batch]column.Pointer

// Follow fills found for a run of the edges to target, from its entry first on.
func (n *Network) Follow(found *Batch, target entity, sources []uint32, hints column.Pointer, first int) {
	end := min(first+len(found), len(sources))
	// Safety: a run of incoming edges has a hint for each source.
	n.out.FindInEach(found, sources[first:end], target.Slot(), column.Slice[lists.Hint](hints, end)[first:])
}

// Page yields the other end and the value of e's edges in one direction, after the first
// skip. It is for callers that do not know the type. The values can be set, and the
// loop must not add or remove edges. Skipping takes a step for each run.
func (n *Network) Page(e entity, d Direction, skip int) iter.Seq2[entity, reflect.Value] {
	return func(yield func(entity, reflect.Value) bool) {
		if !n.Store.Alive(e) {
			return
		}
		for other, value := range n.Lists(d).Entries(e.Slot(), skip) {
			if d == Incoming {
				value = n.follow(other, e.Slot(), value)
			}
			if !yield(n.Store.InSlot(other), n.Type.Value(value)) {
				return
			}
		}
	}
}

// Bytes returns the memory that the edges need, and the memory that n holds.
func (n *Network) Bytes() (used, reserved int) {
	used, reserved = n.out.Bytes()
	usedIn, reservedIn := n.in.Bytes()
	return used + usedIn, reserved + reservedIn
}

// eachRun is [access.Edges.EachRun].
func (n *Network) eachRun(visit func(source entity, values column.Pointer, count int)) {
	for slot := range n.out.Slots() {
		for targets, values := range n.out.Runs(slot) {
			visit(n.Store.InSlot(slot), values, len(targets))
		}
	}
}
