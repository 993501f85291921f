package tables

import (
	"testing"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

func TestWarmChangesDoNotAllocate(t *testing.T) {
	typed := &model.Model{Typed: true}
	for _, name := range []string{model.Position, model.Heat} {
		typed.Define(name, 2)
	}
	models := map[string]*model.Model{"Go types with no bundle": typed}
	for name, lanes := range map[string]int{"a tag": 0, "8 bytes": 1, "128 bytes": 16, "4096 bytes": 512} {
		m := &model.Model{}
		m.Define("body", 2)
		m.Define("effect", lanes)
		models[name] = m
	}
	life := []model.Event{
		{Op: model.Spawn, Set: model.SetOf(0), N: 1},
		{Op: model.Add, Component: 1, N: 1},
		{Op: model.Remove, Component: 1, N: 1},
		{Op: model.Despawn, N: 1},
	}
	for name, m := range models {
		for _, s := range []model.Strategy{Rows, Columns, SIMD} {
			store := s.New(model.Config{Model: m, Slots: 1, Workers: 1})
			// Counting statements changes what escapes.
			if allocs := testing.AllocsPerRun(100, func() { store.Apply(life) }); allocs != 0 && testing.CoverMode() == "" {
				t.Errorf("%s, %s: %v allocations", s.Name, name, allocs)
			}
			store.Close()
		}
	}
}
