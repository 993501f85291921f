package rival

import (
	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/rule"
)

// ruleLoops is one rule inside the loop of each design, over slices of Go types, as a
// program would have it. Columns, pools and tiles are listed by component.
type ruleLoops struct {
	// packed runs bare slices.
	packed func(columns []column)
	// masked and objects run the entities whose mask has all of want.
	masked  func(columns []column, masks []model.Set, want model.Set)
	objects func(data []float64, want model.Set)
	// joined walks the first pool and probes the others.
	joined func(pools []pool)
	// gathered runs the rows that a map or a tree has collected.
	gathered func(tile []model.Scattered)
}

var rules = [...]ruleLoops{
	model.Ballistic: {packedBallistic, maskedBallistic, objectsBallistic, joinedBallistic, gatheredBallistic},
	model.Seek:      {packedSeek, maskedSeek, objectsSeek, joinedSeek, gatheredSeek},
	model.Neuron:    {packedNeuron, maskedNeuron, objectsNeuron, joinedNeuron, gatheredNeuron},
}

// ruleOf returns the loops of the model's rule and the components that it needs, or nil if there is no rule.
func ruleOf(systems []model.System) (*ruleLoops, model.Set) {
	if len(systems) == 0 || systems[0].Rule == 0 {
		return nil, 0
	}
	return &rules[systems[0].Rule], systems[0].Require
}

func as[T any](lanes []float64) []T { return model.Values[T](model.Raw(lanes)) }

// padded is a component of three 4-byte fields, in the two lanes that it is given.
type padded[T any] struct {
	value T
	_     uint32
}

type (
	paddedPosition = padded[rule.Position3]
	paddedVelocity = padded[rule.Velocity3]
)

func packedBallistic(columns []column) {
	rule.BallisticLoop(as[rule.Position3](columns[0].data), as[rule.Velocity3](columns[1].data), rule.BallisticDT)
}

func maskedBallistic(columns []column, masks []model.Set, want model.Set) {
	ps, vs := as[paddedPosition](columns[0].data)[:len(masks)], as[paddedVelocity](columns[1].data)[:len(masks)]
	for i, has := range masks {
		if has&want == want {
			rule.PlainBallistic(&ps[i].value, &vs[i].value, rule.BallisticDT)
		}
	}
}

func objectsBallistic(data []float64, want model.Set) {
	balls := as[struct {
		header
		position paddedPosition
		velocity paddedVelocity
	}](data)
	for i := range balls {
		if o := &balls[i]; o.has&want == want {
			rule.PlainBallistic(&o.position.value, &o.velocity.value, rule.BallisticDT)
		}
	}
}

func joinedBallistic(pools []pool) {
	ps, vs, moving := as[paddedPosition](pools[0].data), as[paddedVelocity](pools[1].data), pools[1].sparse
	for i, index := range pools[0].owners[:len(ps)] {
		if int(index) < len(moving) && moving[index].generation != 0 {
			rule.PlainBallistic(&ps[i].value, &vs[moving[index].row].value, rule.BallisticDT)
		}
	}
}

func gatheredBallistic(tile []model.Scattered) {
	ps, vs, vRows := as[paddedPosition](tile[0].Data), as[paddedVelocity](tile[1].Data), tile[1].Rows
	for i, row := range tile[0].Rows[:len(vRows)] {
		rule.PlainBallistic(&ps[row].value, &vs[vRows[i]].value, rule.BallisticDT)
	}
}

func seekColumns(p, v, f []float64) ([]rule.Position2, []rule.Velocity2, []rule.Fighter) {
	return as[rule.Position2](p), as[rule.Velocity2](v), as[rule.Fighter](f)
}

func packedSeek(columns []column) {
	ps, vs, fs := seekColumns(columns[0].data, columns[1].data, columns[2].data)
	rule.SeekLoop(ps, vs, fs, rule.Goal, rule.SeekDT)
}

func maskedSeek(columns []column, masks []model.Set, want model.Set) {
	ps, vs, fs := seekColumns(columns[0].data, columns[1].data, columns[2].data)
	ps, vs, fs = ps[:len(masks)], vs[:len(masks)], fs[:len(masks)]
	for i, has := range masks {
		if has&want == want {
			rule.PlainSeek(&ps[i], &vs[i], &fs[i], rule.Goal, rule.SeekDT)
		}
	}
}

func objectsSeek(data []float64, want model.Set) {
	fighters := as[struct {
		header
		position rule.Position2
		velocity rule.Velocity2
		fighter  rule.Fighter
	}](data)
	for i := range fighters {
		if o := &fighters[i]; o.has&want == want {
			rule.PlainSeek(&o.position, &o.velocity, &o.fighter, rule.Goal, rule.SeekDT)
		}
	}
}

func joinedSeek(pools []pool) {
	ps, vs, fs := seekColumns(pools[0].data, pools[1].data, pools[2].data)
	moving, fighting := pools[1].sparse, pools[2].sparse
	for i, index := range pools[0].owners[:len(ps)] {
		if int(index) >= len(moving) || int(index) >= len(fighting) {
			continue
		}
		if v, f := moving[index], fighting[index]; v.generation != 0 && f.generation != 0 {
			rule.PlainSeek(&ps[i], &vs[v.row], &fs[f.row], rule.Goal, rule.SeekDT)
		}
	}
}

func gatheredSeek(tile []model.Scattered) {
	ps, vs, fs := seekColumns(tile[0].Data, tile[1].Data, tile[2].Data)
	pRows := tile[0].Rows
	vRows, fRows := tile[1].Rows[:len(pRows)], tile[2].Rows[:len(pRows)]
	for i, row := range pRows {
		rule.PlainSeek(&ps[row], &vs[vRows[i]], &fs[fRows[i]], rule.Goal, rule.SeekDT)
	}
}

func packedNeuron(columns []column) { rule.NeuronLoop(as[rule.Cell](columns[0].data), rule.NeuronDT) }

func maskedNeuron(columns []column, masks []model.Set, want model.Set) {
	cs := as[rule.Cell](columns[0].data)[:len(masks)]
	for i, has := range masks {
		if has&want == want {
			rule.PlainNeuron(&cs[i], rule.NeuronDT)
		}
	}
}

func objectsNeuron(data []float64, want model.Set) {
	cells := as[struct {
		header
		cell rule.Cell
	}](data)
	for i := range cells {
		if o := &cells[i]; o.has&want == want {
			rule.PlainNeuron(&o.cell, rule.NeuronDT)
		}
	}
}

// joinedNeuron has one pool, and so nothing to probe.
func joinedNeuron(pools []pool) { rule.NeuronLoop(as[rule.Cell](pools[0].data), rule.NeuronDT) }

func gatheredNeuron(tile []model.Scattered) {
	cs := as[rule.Cell](tile[0].Data)
	for _, row := range tile[0].Rows {
		rule.PlainNeuron(&cs[row], rule.NeuronDT)
	}
}
