package workload

import (
	"math"
	"testing"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/rival"
)

func TestChurnKeepsItsRatesAndTheWorldSteady(t *testing.T) {
	const entities, steps = 1000, 200
	var s Simulation
	s.Kinds = []Kind{{model.SetOf(s.Model.Define("rare", 1)), 1}, {model.SetOf(s.Model.Define("common", 1)), 3}}
	s.Activity = Activity{Birth: 0.0205, Death: 0.01, Change: 0.04, Changing: []Changing{{s.Model.Define("effect", 0), 0.1}}}
	p := Params{Entities: entities}
	r := newRun(s.plan(p), rival.Bitmask, p)
	c := newChurner(r, r.populate())

	var events [4]float64
	for range steps {
		c.draw()
		for _, e := range c.events {
			events[e.Op]++
		}
		r.store.Apply(c.events)
		c.rebalance()
	}
	if events[model.Spawn] != 4100 || events[model.Despawn] != 2000 || events[model.Add]+events[model.Remove] != 8000 {
		t.Errorf("events by op: %v", events)
	}
	if r.store.Len() != entities {
		t.Errorf("%d entities are left", r.store.Len())
	}
	for component, want := range []float64{250, 750, 100} {
		holders := 0.0
		for slot := range r.slots() {
			if _, ok := r.store.Get(slot, component); ok {
				holders++
			}
		}
		if math.Abs(holders-want) > 0.15*want {
			t.Errorf("%v entities have %s, want about %v", holders, s.Model.Components[component].Name, want)
		}
	}
}

func TestWorkloadsHaveTheTablesThatTheyState(t *testing.T) {
	want := map[string]int{"iterate": 2, "iterate-fragmented": 32, "iterate-sparse": 257, "frame": 1, "mixed": 32}
	for _, w := range Builtin() {
		if want[w.Name] == 0 {
			continue
		}
		p, tables := Params{Entities: 1000}, map[model.Set]bool{}
		for _, set := range newRun(w.plan(p), rival.Slices, p).populate() {
			tables[set] = true
		}
		if len(tables) != want[w.Name] {
			t.Errorf("%s has %d tables", w.Name, len(tables))
		}
	}
}
