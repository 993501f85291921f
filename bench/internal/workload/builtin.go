package workload

import (
	"cmp"
	"math/bits"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// Every built-in model made of Pairs defines its components in this order, as far as it needs them.
const (
	position = iota
	velocity
	acceleration
	drag
	heat
)

var named = []string{model.Position, model.Velocity, model.Acceleration, model.Drag, model.Heat}

var (
	placed = model.SetOf(position)
	moving = model.SetOf(position, velocity)
)

// Builtin returns the standard workloads.
func Builtin() []Workload {
	sized, wide := []Axis{Entities}, []Axis{Entities, Width}
	split := []Axis{Entities, Width, Tables}
	return []Workload{
		{
			Name: "iterate", Description: "add velocity to position for N entities, beside 10 N with only a position",
			axes: wide, plan: planIterate, start: startSteps,
		}, {
			Name: "iterate-fragmented", Description: "add velocity to position for N entities spread over 32 tables",
			axes: split, plan: planFragmented, start: startSteps,
		}, {
			Name: "iterate-sparse", Description: "add velocity to position for N entities, beside 4 N in 256 tables that do not match",
			axes: split, plan: planSparse, start: startSteps,
		}, {
			Name: "random-access", Description: "sum one field of N entities by handle, in shuffled order",
			axes: wide, plan: planRandomAccess, start: startRandomAccess,
		}, {
			Name: "spawn", Description: "create N entities with 2 components in a world that has held as many",
			axes: sized, plan: planUniform(0), start: startSpawn,
		}, {
			Name: "spawn-large", Description: "create N entities with 10 components in a world that has held as many",
			axes: sized, plan: planUniform(8), start: startSpawn,
		}, {
			Name: "spawn-cold", Description: "create N entities with 2 components in a fresh world",
			axes: sized, plan: planUniform(0), start: startSpawnCold,
		}, {
			Name: "add-remove", Description: "add a velocity to N entities with a position, then remove it",
			axes: sized, removes: true, plan: planAddRemove(0), start: startAddRemove,
		}, {
			Name: "add-remove-large", Description: "add a velocity to N entities with 11 components, then remove it",
			axes: sized, removes: true, plan: planAddRemove(10), start: startAddRemove,
		}, {
			Name: "despawn", Description: "destroy N entities with 2 components",
			axes: sized, removes: true, plan: planUniform(0), start: startDespawn,
		}, {
			Name: "despawn-large", Description: "destroy N entities with 10 components",
			axes: sized, removes: true, plan: planUniform(8), start: startDespawn,
		}, {
			Name: "new-world", Description: "create an empty world; the time is for one world",
			plan: func(Params) *plan { return &plan{Model: model.Model{Typed: true}, units: 1} }, start: startNewWorld,
		}, {
			Name: "frame", Description: "a step of six systems, each x += k*y, over N entities with 5 components",
			axes: []Axis{Entities, Width, Workers}, plan: planFrame, start: startSteps,
		}, {
			Name: "mixed", Description: "frame over 32 tables, while 1% of entities a step die, are born, or gain or lose a component",
			axes: []Axis{Entities, Width, Tables, Churn, Workers}, removes: true, plan: planMixed, start: startSteps,
		},
		ballistic.workload(), seek.workload(), neuron.workload(), flock.workload(), liquid.workload(),
	}
}

// newPlan defines the first count named components, then the extra ones.
func newPlan(p Params, count, extras int) *plan {
	pl := &plan{Model: model.Model{Typed: p.Width == 0}, units: p.Entities}
	lanes := cmp.Or(p.Width/model.LaneBytes, 2)
	for _, name := range named[:count] {
		pl.Define(name, lanes)
	}
	for i := range extras {
		pl.Define(model.Extra(i), lanes)
	}
	return pl
}

// splitters returns the number of components whose combinations make that many tables.
func splitters(tables int) int { return bits.Len(uint(tables - 1)) }

func planMove(p Params, tables int) *plan {
	pl := newPlan(p, 2, splitters(tables))
	pl.AddSystem("move", model.SetOf(velocity), placed, 0, 1)
	return pl
}

func planIterate(p Params) *plan {
	pl := planMove(p, 1)
	pl.cohorts, pl.mixFrom = []cohort{{placed, 10 * p.Entities}, {moving, p.Entities}}, 2
	return pl
}

func planFragmented(p Params) *plan {
	tables := cmp.Or(p.Tables, 32)
	pl := planMove(p, tables)
	pl.spread(moving, 2, tables, p.Entities)
	return pl
}

func planSparse(p Params) *plan {
	tables := cmp.Or(p.Tables, 256)
	pl := planMove(p, tables)
	pl.cohorts, pl.mixFrom = []cohort{{moving, p.Entities}}, 1
	pl.spread(placed, 2, tables, 4*p.Entities)
	return pl
}

func planRandomAccess(p Params) *plan {
	pl := newPlan(p, 1, 0)
	pl.cohorts, pl.Access, pl.Accessed = []cohort{{placed, p.Entities}}, 1, placed
	return pl
}

func planUniform(extras int) func(Params) *plan {
	return func(p Params) *plan {
		pl := newPlan(p, 2, extras)
		pl.cohorts = []cohort{{pl.All(), p.Entities}}
		return pl
	}
}

func planAddRemove(extras int) func(Params) *plan {
	return func(p Params) *plan {
		pl := planUniform(extras)(p)
		pl.passing = model.SetOf(velocity)
		pl.cohorts[0].set &^= pl.passing
		return pl
	}
}

func planFrame(p Params) *plan { return planSystems(p, 0) }

func planSystems(p Params, extras int) *plan {
	pl := newPlan(p, len(named), extras)
	pl.Scheduled = true
	pl.cohorts = []cohort{{model.SetOf(position, velocity, acceleration, drag, heat), p.Entities}}
	for _, s := range []struct {
		name     string
		dst, src int
		k        float64
	}{
		{"resist", acceleration, drag, 0.003},
		{"accelerate", velocity, acceleration, 0.016},
		{"slow", velocity, drag, -0.007},
		{"move", position, velocity, 0.016},
		{"rub", heat, velocity, 0.001},
		{"warm", heat, position, 0.0002},
	} {
		pl.AddSystem(s.name, model.SetOf(s.src), model.SetOf(s.dst), 0, s.k)
	}
	return pl
}

func planMixed(p Params) *plan {
	extras := splitters(cmp.Or(p.Tables, 32))
	pl := planSystems(p, extras)
	a := Activity{Birth: 1, Death: 1}
	for i := range extras {
		a.Change = 2
		a.Changing = append(a.Changing, Changing{Component: len(named) + i, Share: 0.5})
	}
	pl.Activity = a.withChurn(cmp.Or(p.Churn, new(0.01)))
	return pl
}
