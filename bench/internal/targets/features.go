package main

import (
	"errors"
	"runtime"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func featureTargets() []target {
	// A linear cost would give 1 if 1M entities fitted in the caches that 10k do.
	trees := func(timed func(*forest) side) func(*lab) reading {
		return func(l *lab) reading {
			return l.ratio(timed(newForest(l.size(million))), timed(newForest(l.size(10_000))))
		}
	}
	return []target{
		{"trees/build", "building small trees, time for each entity at 1M against 10k", atMost(2, "x"), trees((*forest).building)},
		{"trees/destroy", "destroying them by their roots, time for each entity at 1M against 10k", atMost(2, "x"), trees((*forest).destroying)},
		{"tracker/unchanged", "a tracker over 1M unchanged entities, time against one read pass", atMost(2, "x"), tracker},
	}
}

// A forest is parents with three children each.
type forest struct {
	world   *ecs.World
	parents []ecs.Entity
}

const family = 4

func newForest(entities int) *forest {
	return &forest{ecs.NewWorld(), make([]ecs.Entity, max(1, entities/family))}
}

func (f *forest) plant(linked bool) {
	bundle := ecs.BundleOf[mover](f.world)
	var childOf ecs.Relation[ecs.ChildOf]
	if linked {
		childOf = ecs.RelationOf[ecs.ChildOf](f.world)
	}
	for i := range f.parents {
		f.parents[i] = bundle.Spawn(aMover)
		for range family - 1 {
			if child := bundle.Spawn(aMover); linked {
				must(childOf.Set(child, f.parents[i]))
			}
		}
	}
}

func (f *forest) build() { f.plant(true) }

func (f *forest) destroy() {
	for _, parent := range f.parents {
		f.world.Despawn(parent)
	}
}

func (f *forest) building() side {
	return side{reset: f.destroy, op: f.build, units: family * len(f.parents)}
}

func (f *forest) destroying() side {
	return side{reset: f.build, op: f.destroy, units: family * len(f.parents)}
}

func tracker(l *lab) reading {
	n := l.size(million)
	w := movers(n)
	t, changes := ecs.NewTracker[position](w), 0
	// The pass has a world of its own, so that neither side warms the cache for the other.
	q := ecs.NewQuery(movers(n))
	pos := ecs.Read[position](q)
	r := l.ratio(side{units: n, op: func() {
		for range t.Changes() {
			changes++
		}
	}}, side{units: n, op: func() { runtime.KeepAlive(readPass(q, pos)) }})
	if changes != n {
		r.err = errors.New("the tracker did not report each entity once")
	}
	return r
}

//go:noinline
func readPass(q *ecs.Query, pos ecs.Column[position]) float64 {
	var x, y float64
	for c := range q.Chunks() {
		for _, p := range pos.Of(c) {
			x, y = x+p.X, y+p.Y
		}
	}
	return x + y
}
