package tables

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/rule"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// newRuleComponent returns a component of a rule. Nothing that is timed adds or removes
// one, so it has no calls of its own type.
func newRuleComponent[T any](w *ecs.World, c model.Component) component {
	return &defined{handle: ecs.DynamicOf(w, reflect.TypeFor[T]()), initial: model.Raw(c.Initial)[:c.Size()]}
}

// ruleJobs makes each rule's work on one chunk: its compiled kernel, or its plain loop.
var ruleJobs = [...]func(q *ecs.Query, compiled bool) func(ecs.Chunk){
	model.Ballistic: func(q *ecs.Query, compiled bool) func(ecs.Chunk) {
		pos, vel := ecs.Write[rule.Position3](q), ecs.Write[rule.Velocity3](q)
		if compiled {
			return func(c ecs.Chunk) { rule.BallisticRows(pos.Of(c), vel.Of(c), rule.BallisticDT) }
		}
		return func(c ecs.Chunk) { rule.BallisticLoop(pos.Of(c), vel.Of(c), rule.BallisticDT) }
	},
	model.Seek: func(q *ecs.Query, compiled bool) func(ecs.Chunk) {
		pos, vel, fighter := ecs.Read[rule.Position2](q), ecs.Write[rule.Velocity2](q), ecs.Write[rule.Fighter](q)
		if compiled {
			return func(c ecs.Chunk) { rule.SeekRows(pos.Of(c), vel.Of(c), fighter.Of(c), rule.Goal, rule.SeekDT) }
		}
		return func(c ecs.Chunk) { rule.SeekLoop(pos.Of(c), vel.Of(c), fighter.Of(c), rule.Goal, rule.SeekDT) }
	},
	model.Neuron: func(q *ecs.Query, compiled bool) func(ecs.Chunk) {
		cell := ecs.Write[rule.Cell](q)
		if compiled {
			return func(c ecs.Chunk) { rule.NeuronRows(cell.Of(c), rule.NeuronDT) }
		}
		return func(c ecs.Chunk) { rule.NeuronLoop(cell.Of(c), rule.NeuronDT) }
	},
}
