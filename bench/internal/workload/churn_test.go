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
	s.Activity = Activity{Birth: 0.0205, Death: 0.01, Change: 0.04, Changing: []Changing{{Component: s.Model.Define("effect", 0), Share: 0.1}}}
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

// having returns the number of entities that have all of a set.
func having(r *run, set model.Set) (n float64) {
	for slot := range r.slots() {
		has := 1.0
		for c := range set.All() {
			if _, ok := r.store.Get(slot, c); !ok {
				has = 0
			}
		}
		n += has
	}
	return n
}

func TestOnlyTheNamedKindsGainAndLose(t *testing.T) {
	var s Simulation
	monster, stone, torch, lit := s.Model.Define("monster", 1), s.Model.Define("stone", 1), s.Model.Define("torch", 1), s.Model.Define("lit", 0)
	s.Kinds = []Kind{{model.SetOf(monster), 1}, {model.SetOf(stone), 2}, {model.SetOf(torch, lit), 1}}
	s.Activity = Activity{Birth: 0.02, Death: 0.03, Change: 0.05, Changing: []Changing{{lit, 0.2, []bool{true, false, false}}}}
	p := Params{Entities: 1000}
	r := newRun(s.plan(p), rival.Bitmask, p)
	startSteps(r).Play(100)
	if share := having(r, model.SetOf(monster, lit)) / having(r, model.SetOf(monster)); math.Abs(share-0.2) > 0.02 {
		t.Errorf("a share of %v of the monsters are lit", share)
	}
	if having(r, model.SetOf(stone, lit)) != 0 || having(r, model.SetOf(torch, lit)) != having(r, model.SetOf(torch)) {
		t.Error("a kind that was not named gained or lost the component")
	}
}

func TestASearchFindsItsCountWhileEntitiesComeAndGo(t *testing.T) {
	for _, mutual := range []bool{true, false} {
		var s Simulation
		hunter, prey, stone := model.SetOf(s.Model.Define("hunter", 0)), model.SetOf(s.Model.Define("prey", 0)), model.SetOf(s.Model.Define("stone", 1))
		s.Kinds, s.Activity = []Kind{{hunter, 2}, {prey, 1}, {stone, 1}}, Activity{Birth: 0.1, Death: 0.2}
		s.Model.MakeRoomToSearch()
		s.Model.AddSystem("hunt", hunter|model.SetOf(s.Model.Found()), 0, 0, 1).Search = &model.Search{Pool: model.Pool{With: prey, Mutual: mutual}}
		s.LayOutSearches([]float64{4})
		p := Params{Entities: 2000}
		r := newRun(s.plan(p), rival.Bitmask, p)
		trial := startSteps(r)
		trial.Play(10)
		trial.Reset()
		r.store.Step()
		sum := 0.0
		for slot := range r.slots() {
			if value, ok := r.store.Get(slot, r.Found()); ok {
				sum += model.Lanes(value)[0]
			}
		}
		// A neighbour adds from 1 to 2, and 1.5 on average.
		if found := sum / 1.5 / having(r, hunter); math.Abs(found-4) > 0.5 {
			t.Errorf("mutual %v: a hunter finds %v", mutual, found)
		}
		if having(r, stone|model.SetOf(r.Place())) != 0 {
			t.Error("a kind that takes no part has places")
		}
	}
}
