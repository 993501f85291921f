package edge

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/side/edge/lists"
)

var hintType = column.TypeOf(reflect.TypeFor[lists.Hint]())

// A graph is the edges of one type, between slots. Each edge is in two lists.
type graph struct {
	out lists.Lists // by source: the targets, and the edges' values
	in  lists.Lists // by target: the sources, and where in their lists to look for the values
}

func newGraph(t *column.Type) graph { return graph{lists.New(t), lists.New(hintType)} }

func (g *graph) len() int { return g.out.Total() }

// find returns the address of an edge's value, or nil.
func (g *graph) find(from, to uint32) column.Pointer {
	value, _ := g.out.Find(from, to, lists.Anywhere)
	return value
}

// follow is find for an entry of to's incoming list, whose value is at hint.
func (g *graph) follow(from, to uint32, hint column.Pointer) column.Pointer {
	value, _ := g.out.Find(from, to, *column.As[lists.Hint](hint))
	return value
}

// add adds an edge that g lacks, and returns the address of its value, to be written.
func (g *graph) add(from, to uint32) column.Pointer {
	*column.As[lists.Hint](g.in.Append(to, from, 0)) = lists.HintFor(g.out.Len(from))
	return g.out.Append(from, to, 0)
}

// addIncoming completes an edge that is only in its source's list. Loading and copying
// make the two halves apart, since each has an order of its own. expected is as for
// [lists.Lists.Append].
func (g *graph) addIncoming(from, to uint32, expected int) {
	_, hint := g.out.Find(from, to, lists.Anywhere)
	*column.As[lists.Hint](g.in.Append(to, from, expected)) = hint
}

func (g *graph) remove(from, to uint32) bool {
	return g.out.Remove(from, to, lists.Anywhere) && g.in.Remove(to, from, lists.Anywhere)
}

// isolate removes the edges from and to slot.
func (g *graph) isolate(slot uint32) {
	for to := range g.out.Entries(slot, 0) {
		g.in.Remove(to, slot, lists.Anywhere)
	}
	g.out.Clear(slot)
	for from, hint := range g.in.Entries(slot, 0) {
		g.out.Remove(from, slot, *column.As[lists.Hint](hint))
	}
	g.in.Clear(slot)
}

// A listed is an edge as one direction has it: the slot whose list it is in, and the other end.
type listed struct {
	slot, other uint32
	position    uint64
}

// sortAsIn sorts some of the edges of l by slot, and those of one slot into the order of
// its list. It does not go through the lists, any of which may be a hub's.
func sortAsIn(l *lists.Lists, edges []listed) {
	for i, e := range edges {
		edges[i].position = l.Position(e.slot, e.other)
	}
	slices.SortFunc(edges, func(a, b listed) int { return cmp.Or(cmp.Compare(a.slot, b.slot), cmp.Compare(a.position, b.position)) })
}

func (g *graph) copyFrom(src *graph) {
	g.out.CopyFrom(&src.out)
	g.in.CopyFrom(&src.in)
}

// check verifies that both directions hold the same edges, between living entities.
func (g *graph) check(alive func(slot uint32) bool) error {
	for _, l := range []*lists.Lists{&g.out, &g.in} {
		if err := l.Check(); err != nil {
			return err
		}
	}
	if g.in.Total() != g.out.Total() {
		return fmt.Errorf("%d leave their sources, and %d reach their targets", g.out.Total(), g.in.Total())
	}
	for to := range g.in.Slots() {
		for from, hint := range g.in.Entries(to, 0) {
			if !alive(from) || !alive(to) || g.follow(from, to, hint) == nil {
				return fmt.Errorf("the one from slot %d to slot %d has a dead end, or its source does not list it", from, to)
			}
		}
	}
	return nil
}
