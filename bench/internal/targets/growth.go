package main

import (
	"fmt"
	"math/bits"
	"reflect"
	"runtime"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func growthTargets() []target {
	return []target{
		{"tables/empty", "a query over 100 entities beside 10,000 empty tables that match, time against none", atMost(3, "x"), emptyTables},
		{"tables/create", "creating 10,000 tables, time against 1,000", atMost(13, "x"), tenfold(1000, creatingTables)},
		{"queries/create", "making and running 10,000 queries, time against 1,000", atMost(13, "x"), tenfold(1000, runningQueries)},
		{"systems/step", "a step of 1,000 systems, time against 100", atMost(13, "x"), tenfold(100, steppingSystems)},
		{"systems/create", "adding, planning and stepping 1,000 systems, time against 100", atMost(13, "x"), tenfold(100, addingSystems)},
		{"types/create", "defining 10,000 types, time against 1,000", atMost(13, "x"), tenfold(1000, definingTypes)},
		{"types/iterate", "a loop over types 4,095 and 4,096, time against the first two", atMost(1.1, "x"), lateTypes(moving)},
		{"types/get", "Get of such a type, time against an early one", atMost(1.1, "x"), lateTypes(getting)},
		{"types/add-remove", "adding and removing such a type, time against an early one", atMost(1.1, "x"), lateTypes(toggling)},
	}
}

func tenfold(n int, sideOf func(n int) side) func(*lab) reading {
	return func(l *lab) reading { return l.ratio(sideOf(l.size(10*n)), sideOf(l.size(n))) }
}

func runningQueries(n int) side {
	w := movers(100)
	return side{units: 1, op: func() {
		for range n {
			moving(w)()
		}
	}}
}

func withSystems(w *ecs.World, n int) *scheduler.Scheduler {
	s := scheduler.New(w, scheduler.Workers(1)) // starts no goroutine, so needs no closing
	for i := range n {
		s.Add(fmt.Sprint("move ", i), func(sys *scheduler.System) scheduler.Job { return scheduler.PerChunk(moveJob(sys)) })
	}
	return s
}

func steppingSystems(n int) side { return stepping(withSystems(movers(100), n), 1) }

func addingSystems(n int) side {
	w := movers(100)
	return side{units: 1, op: func() { must(withSystems(w, n).Step()) }}
}

func definingTypes(n int) side { return side{units: 1, op: func() { define(ecs.NewWorld(), n) }} }

func define(w *ecs.World, n int) []ecs.Dynamic {
	components := make([]ecs.Dynamic, n)
	for i := range components {
		var err error
		components[i], err = ecs.Define(w, fmt.Sprint("component", i), reflect.TypeFor[model.Pair]())
		must(err)
	}
	return components
}

// tour moves e through n tables, changing one component each time, in Gray-code order.
func tour(e ecs.Entity, components []ecs.Dynamic, n int) {
	value := reflect.ValueOf(model.Pair{})
	for i := 1; i <= n; i++ {
		if c := components[bits.TrailingZeros(uint(i))]; !c.Remove(e) {
			c.Set(e, value)
		}
	}
}

// tourComponents is enough for a tour of 16,383 tables.
const tourComponents = 14

func emptyTables(l *lab) reading {
	littered := movers(100)
	e := ecs.BundleOf[mover](littered).Spawn(aMover)
	tour(e, define(littered, tourComponents), l.size(10_000))
	littered.Despawn(e)
	return l.ratio(side{op: moving(littered), units: 1}, side{op: moving(movers(100)), units: 1})
}

func creatingTables(n int) side {
	var e ecs.Entity
	var components []ecs.Dynamic
	return side{
		units: 1,
		reset: func() {
			w := ecs.NewWorld()
			e, components = w.Spawn(), define(w, tourComponents)
			runtime.GC()
		},
		op: func() { tour(e, components, n) },
	}
}

func lateTypes(op func(*ecs.World) func()) func(*lab) reading {
	return func(l *lab) reading {
		n := l.size(cached)
		var sides [2]side
		for i, earlier := range []int{4094, 0} {
			w := ecs.NewWorld()
			define(w, earlier)
			ecs.BundleOf[mover](w).SpawnN(n, aMover)
			sides[i] = side{op: op(w), units: n}
		}
		return l.ratio(sides[0], sides[1])
	}
}

func entitiesOf(w *ecs.World) (entities []ecs.Entity) {
	for c := range ecs.NewQuery(w).Chunks() {
		entities = append(entities, c.Entities()...)
	}
	return entities
}

func getting(w *ecs.World) func() {
	entities, pos := entitiesOf(w), ecs.ComponentOf[position](w)
	return func() {
		for _, e := range entities {
			pos.Get(e).X++
		}
	}
}

func toggling(w *ecs.World) func() {
	entities, vel := entitiesOf(w), ecs.ComponentOf[velocity](w)
	return func() {
		for _, e := range entities {
			vel.Remove(e)
		}
		for _, e := range entities {
			vel.Set(e, aMover.V)
		}
	}
}
