package modeltest

import (
	"iter"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/side/edge"
)

// A realNetwork is an ecs.Edges behind numbers for values.
type realNetwork interface {
	set(from, to entity, v uint8) error
	setLater(cmds *ecs.Commands, from, to entity, v uint8)
	get(from, to entity) int
	walk(e entity, d direction, add uint8) iter.Seq2[entity, int]
	Remove(from, to entity) bool
	RemoveLater(cmds *ecs.Commands, from, to entity)
}

type edgesOf[E any] struct {
	ecs.Edges[E]
	coding coding[E]
}

func (n edgesOf[E]) set(from, to entity, v uint8) error { return n.Set(from, to, n.coding.make(v)) }
func (n edgesOf[E]) get(from, to entity) int            { return n.coding.read(n.Get(from, to)) }

func (n edgesOf[E]) setLater(cmds *ecs.Commands, from, to entity, v uint8) {
	n.SetLater(cmds, from, to, n.coding.make(v))
}

func (n edgesOf[E]) walk(e entity, d direction, add uint8) iter.Seq2[entity, int] {
	return func(yield func(entity, int) bool) {
		[...]iter.Seq2[entity, *E]{n.From(e), n.To(e)}[d](func(other entity, value *E) bool { return yield(other, n.coding.add(value, add)) })
	}
}

// network makes the handle. A world that has no edges thus keeps to its quick despawns.
func (r *library) network(network int) realNetwork {
	r.metNetworks[network] = true
	switch network {
	case 0:
		return edgesOf[struct{}]{ecs.EdgesOf[struct{}](r.World), marker[struct{}]()}
	case 1:
		return edgesOf[bytes3]{ecs.EdgesOf[bytes3](r.World), cBytes3}
	default:
		return edgesOf[list]{ecs.EdgesOf[list](r.World), cList}
	}
}

// meetNetworks has a fresh world meet what the last had, in another order.
func (r *library) meetNetworks() {
	for network, met := range slices.Backward(r.metNetworks[:]) {
		if met {
			r.network(network)
		}
	}
}

func (r *library) setEdge(network int, from, to entity, v uint8) error {
	return r.network(network).set(from, to, v)
}
func (r *library) getEdge(network int, from, to entity) int { return r.network(network).get(from, to) }
func (r *library) removeEdge(network int, from, to entity) bool {
	return r.network(network).Remove(from, to)
}

func (r *library) edges(network int, e entity, d direction, add uint8) iter.Seq2[entity, int] {
	return r.network(network).walk(e, d, add)
}

func (r *library) surveyEdges(notes []note) []note {
	if len(edge.All(r.core())) == 0 {
		return notes
	}
	entities := make([]entity, r.Len())
	for i := range entities {
		entities[i] = r.nth(i)
	}
	for network := range networks {
		notes = noteEdges(notes, r, network, entities)
	}
	return notes
}

func (b realBuffer) setEdge(network int, from, to entity, v uint8) {
	b.r.network(network).setLater(b.Commands, from, to, v)
}

func (b realBuffer) removeEdge(network int, from, to entity) {
	b.r.network(network).RemoveLater(b.Commands, from, to)
}

type linkedSpawner interface {
	spawnLinked(w *ecs.World, cmds *ecs.Commands, v uint8, link ecs.Dynamic, target entity) entity
}

func (b realBundle[B]) spawnLinked(w *ecs.World, cmds *ecs.Commands, v uint8, link ecs.Dynamic, target entity) entity {
	links, ok := link.Relation()
	if expect(ok, "Dynamic knows a relation"); cmds != nil {
		ecs.SpawnLinkedLater(cmds, b.Bundle, b.make(v), links, target)
		return entity{}
	}
	return ecs.SpawnLinked(b.Bundle, b.make(v), links, target)
}

func (r *library) spawnLinked(bundle, k shape, v uint8, target entity) entity {
	return r.bundle(bundle).(linkedSpawner).spawnLinked(r.World, nil, v, r.component(k).dynamic(), target)
}

func (b realBuffer) spawnLinked(bundle, k shape, v uint8, target entity) {
	b.r.bundle(bundle).(linkedSpawner).spawnLinked(nil, b.Commands, v, b.r.component(k).dynamic(), target)
}

func (r *library) trackTargets(k shape) iter.Seq[change] {
	return map[reflect.Type]func(*ecs.World) iter.Seq[change]{
		reflect.TypeFor[ecs.ChildOf](): targetChanges[ecs.ChildOf], reflect.TypeFor[follows](): targetChanges[follows],
		reflect.TypeFor[likes](): targetChanges[likes], reflect.TypeFor[ownedBy](): targetChanges[ownedBy],
	}[r.component(k).dynamic().Type()](r.World)
}

func targetChanges[R any](w *ecs.World) iter.Seq[change] {
	tracker := ecs.NewTracker[ecs.Target[R]](w)
	return func(yield func(change) bool) {
		tracker.Changes()(func(c ecs.Change[ecs.Target[R]]) bool {
			return yield(change{c.Entity, c.Kind, numberOf(c.Old.Entity), numberOf(c.New.Entity)})
		})
	}
}
