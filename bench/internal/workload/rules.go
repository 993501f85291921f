package workload

import (
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/rule"
)

// A ruleModel is a workload whose op is one step of a model from package rule or crowd.
type ruleModel struct {
	name, description string
	rule              model.Rule
	// define defines the components, and returns those that the rule only reads.
	define func(*model.Model) (reads model.Set)
	// fill gives all n entities their first values.
	fill func(s model.Store, n int, r *rand.PCG)
	// side is set for a model with neighbours, and returns its Model.Side for n entities.
	side func(n int) float64
	// entities is the usual size, if the model has one.
	entities int
	// lasts is the number of steps after which the model begins again, or zero for never.
	lasts int
	// streamed is the bytes of an entity that a step reads, plus those that it may write.
	streamed int64
}

var (
	ballistic = ruleModel{
		name: "ballistic", description: "N balls in 3D float32 fly with drag, and bounce",
		rule: model.Ballistic, lasts: rule.BallisticSteps, streamed: 24 + 24,
		define: func(m *model.Model) model.Set {
			m.DefineNarrow(model.Position3, 3)
			m.DefineNarrow(model.Velocity3, 3)
			return 0
		},
		fill: each(func(s model.Store, slot int, r *rand.PCG) {
			*get[rule.Position3](s, slot, 0), *get[rule.Velocity3](s, slot, 1) = rule.NewBall(r)
		}),
	}
	seek = ruleModel{
		name: "seek", description: "N fighters in 2D float32 steer to a goal, or stand and fire: nested branches",
		rule: model.Seek, streamed: 24 + 16,
		define: func(m *model.Model) model.Set {
			place := m.DefineNarrow(model.Position2, 2)
			m.DefineNarrow(model.Velocity2, 2)
			m.DefineNarrow(model.Fighter, 4)
			return model.SetOf(place)
		},
		fill: each(func(s model.Store, slot int, r *rand.PCG) {
			*get[rule.Position2](s, slot, 0), *get[rule.Fighter](s, slot, 2) = rule.NewFighter(r)
			*get[rule.Velocity2](s, slot, 1) = rule.Velocity2{}
		}),
	}
	neuron = ruleModel{
		name: "neuron", description: "N spiking neurons in float64, each reset when it fires",
		rule: model.Neuron, streamed: 24 + 16,
		define: func(m *model.Model) model.Set {
			m.Define(model.Cell, 3)
			return 0
		},
		fill: each(func(s model.Store, slot int, r *rand.PCG) { *get[rule.Cell](s, slot, 0) = rule.NewCell(r) }),
	}
)

// each returns a fill that calls begin for one slot after another.
func each(begin func(s model.Store, slot int, r *rand.PCG)) func(model.Store, int, *rand.PCG) {
	return func(s model.Store, n int, r *rand.PCG) {
		for slot := range n {
			begin(s, slot, r)
		}
	}
}

func get[T any](s model.Store, slot, component int) *T {
	value, _ := s.Get(slot, component)
	return &model.Values[T](value)[0]
}

func (m ruleModel) workload() Workload {
	return Workload{
		Name: m.name, Description: m.description, Entities: m.entities,
		axes: []Axis{Entities, Workers}, neighbours: m.side != nil, plan: m.plan, start: m.start,
	}
}

func (m ruleModel) plan(p Params) *plan {
	pl := &plan{Model: model.Model{Typed: true, Scheduled: true}, units: p.Entities}
	pl.AddRule(m.name, m.rule, m.define(&pl.Model))
	pl.cohorts = []cohort{{pl.All(), p.Entities}}
	if m.side != nil {
		pl.Side = m.side(p.Entities)
	}
	return pl
}

func (m ruleModel) start(r *run) *Trial {
	r.store.Apply([]model.Event{{Op: model.Spawn, Set: r.All(), N: int32(r.units)}})
	random := rand.NewPCG(r.seed, 2)
	begin := func() { m.fill(r.store, r.units, random) }
	begin()
	t := &Trial{Op: r.store.Step, Bytes: int64(r.units) * m.streamed}
	for _, c := range r.Components {
		t.Touched += int64(r.units) * int64(c.Size())
	}
	if left := m.lasts; left > 0 {
		t.Reset = func() {
			if left == 0 {
				begin()
				left = m.lasts
			}
			left--
		}
	}
	return t
}
