package main

import (
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// routeTargets compare two ways to the same result.
func routeTargets() []target {
	return []target{
		{"lookup/batched", "GetAll at 1M, speed against a loop of Get", atLeast(1, "x"), batchedLookup},
		{"commands/add-remove", "recording and applying at 16k, time against the direct calls", atMost(2, "x"), deferredToggling},
	}
}

func batchedLookup(l *lab) reading {
	w := movers(l.size(million))
	entities, positions := entitiesOf(w), ecs.ReadLookup[position](w)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(entities), func(i, j int) { entities[i], entities[j] = entities[j], entities[i] })
	total := new(float64) // keeps the sums from being optimised away
	batched := side{units: len(entities), op: func() {
		sum := 0.0
		for _, p := range positions.GetAll(entities) {
			sum += p.X
		}
		*total += sum
	}}
	return l.ratio(batched, side{units: len(entities), op: func() {
		sum := 0.0
		for _, e := range entities {
			sum += positions.Get(e).X
		}
		*total += sum
	}}).speedUp()
}

func deferredToggling(l *lab) reading {
	n := l.size(cached)
	w := movers(n)
	entities, velocities, cmds := entitiesOf(w), ecs.ComponentOf[velocity](w), ecs.NewCommands(w)
	deferred := side{units: n, op: func() {
		for _, e := range entities {
			velocities.RemoveLater(cmds, e)
		}
		for _, e := range entities {
			velocities.SetLater(cmds, e, aMover.V)
		}
		must(cmds.Apply())
	}}
	return l.ratio(deferred, side{units: n, op: toggling(movers(n))})
}
