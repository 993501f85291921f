package ecs

import (
	"iter"
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/side/edge"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// Edges is the handle for the directed links that carry a value of type E, such as
// contacts with weights or an inventory with counts. An entity has any number of them,
// both from it and to it, and at most one to each entity, itself included. An edge dies
// with either end.
//
// An edge takes 9 bytes and its value. It is in no table, so queries and observers do
// not see it, and making or removing one moves no row. No method's cost grows with the
// edges of either end, but for those that it yields.
//
// A pointer to a value is valid until an edge of type E is made or removed, by any
// route, or the world is compacted or replaced.
type Edges[E any] struct {
	network *edge.Network
}

// EdgesOf returns the handle for E, and in a system declares that the values are read:
// to write them, see [WriteEdges]. It panics if E is an unnamed pointer type, or embeds
// [Cascade]. Checkpoints know E by name, as they do a component.
func EdgesOf[E any](s Scope) Edges[E] {
	w, sys := open(s, "EdgesOf", reflect.TypeFor[E]().String())
	n := networkOf[E](w, "EdgesOf")
	sys.Declare(access.Use{Via: access.ViaEdges, Label: n.Label, Edges: &n.Edges})
	return Edges[E]{n}
}

func networkOf[E any](w *world.World, op string) *edge.Network {
	switch t := reflect.TypeFor[E](); {
	case t.Kind() == reflect.Pointer && t.Name() == "":
		panic(world.Misuse("%s[%v]: the value of an edge is handed out by pointer already: use %v, or put the pointer in a struct", op, t, t.Elem()))
	case w.Cascades(t):
		panic(world.Misuse("%s[%v]: the type embeds Cascade, but no entity dies with an edge: use RelationOf, or leave Cascade out", op, t))
	}
	return edge.Of[E](w)
}

// Set makes an edge, as the last of both its ends, or replaces the value of the one that
// is there. It returns [ErrDead], with nothing changed, unless both ends are alive. In a
// system or an observer, making an edge panics: use [Edges.SetLater].
func (e Edges[E]) Set(from, to Entity, value E) error {
	p, err := e.network.Put(from, to)
	if err == nil {
		*column.As[E](p) = value
	}
	return err
}

// Get returns the value of the edge, or nil if there is none.
func (e Edges[E]) Get(from, to Entity) *E { return column.As[E](e.network.Get(from, to)) }

// Remove removes the edge, and reports whether there was one. The others keep their order.
func (e Edges[E]) Remove(from, to Entity) bool { return e.network.Remove(from, to) }

// SetLater records [Edges.Set] in cmds. It is skipped if either end is not alive by then.
func (e Edges[E]) SetLater(cmds *Commands, from, to Entity, value E) {
	pending := edge.Pending[E]{To: to, Value: value}
	cmds.core().RecordAction(&e.network.SetLater, from, column.Addr(&pending))
}

// RemoveLater records [Edges.Remove] in cmds. It is skipped if either end is not alive by then.
func (e Edges[E]) RemoveLater(cmds *Commands, from, to Entity) {
	cmds.core().RecordAction(&e.network.RemoveLater, from, column.Addr(&to))
}

// From yields the target and the value of each edge from source, in the order made. Both
// lie in consecutive memory. It panics if the loop's body makes or removes an edge of
// type E and goes on.
func (e Edges[E]) From(source Entity) iter.Seq2[Entity, *E] {
	return outgoing[E](e.network, source, false)
}

func outgoing[E any](n *edge.Network, source Entity, inColumn bool) iter.Seq2[Entity, *E] {
	return func(yield func(Entity, *E) bool) {
		loop := beginEdgeLoop(n)
		for targets, values, more := n.First(source, edge.Outgoing, inColumn); ; targets, values, more = loop.next(edge.Outgoing, more) {
			for i, slot := range targets {
				// Safety: a run has a value for each target.
				if !yield(loop.entity(slot), column.As[E](column.At(values, uintptr(i), column.SizeOf[E]()))) {
					return
				}
				loop.goOn()
			}
			if more == 0 {
				return
			}
		}
	}
}

// To is [Edges.From] for the edges to target, and yields their sources. Each value lies
// with its source, so it takes a lookup. Let edges point the way that is walked most.
func (e Edges[E]) To(target Entity) iter.Seq2[Entity, *E] {
	return func(yield func(Entity, *E) bool) {
		var values edge.Batch
		loop := beginEdgeLoop(e.network)
		for sources, hints, more := e.network.First(target, edge.Incoming, false); ; sources, hints, more = loop.next(edge.Incoming, more) {
			for i, slot := range sources {
				if i%len(values) == 0 {
					e.network.Follow(&values, target, sources, hints, i)
				}
				if !yield(loop.entity(slot), column.As[E](values[i%len(values)])) {
					return
				}
				loop.goOn()
			}
			if more == 0 {
				return
			}
		}
	}
}

// An edgeLoop is a [loop] over edges, and likewise has no generic function.
type edgeLoop struct {
	network *edge.Network
	version uint64
}

var errEdgesMoved = world.Misuse("the edges of one type changed inside a loop over them that then went on: record the change in a Commands and Apply it after the loop, or break")

func beginEdgeLoop(n *edge.Network) edgeLoop { return edgeLoop{n, n.Version} }

func (l edgeLoop) entity(slot uint32) Entity {
	if l.network.Recycled {
		return l.network.Store.InSlot(slot)
	}
	return edge.FirstIn(slot)
}

func (l edgeLoop) next(d edge.Direction, more uint32) ([]uint32, column.Pointer, uint32) {
	return l.network.Lists(d).Next(more)
}

func (l edgeLoop) goOn() {
	if l.network.Version != l.version {
		panic(errEdgesMoved)
	}
}
