package rival

import (
	"unsafe"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/rule"
)

// ruleLoops is one rule inside the loop of each design. Every slice is by component.
type ruleLoops struct {
	// packed runs bare slices.
	packed func(columns [][]byte)
	// masked runs those of the first rows whose mask has all of want.
	masked func(rows int, masks view[model.Set], want model.Set, columns []model.Scattered)
	// joined walks the first pool and probes the others.
	joined func(pools []pool)
	// gathered runs the rows that a map or a tree has collected.
	gathered func(tile []model.Scattered)
}

var rules = [...]ruleLoops{
	model.Ballistic: {packedBallistic, maskedBallistic, joinedBallistic, gatheredBallistic},
	model.Seek:      {packedSeek, maskedSeek, joinedSeek, gatheredSeek},
	model.Neuron:    {packedNeuron, maskedNeuron, joinedNeuron, gatheredNeuron},
}

// ruleOf returns the loops of the model's rule, and its system, or nils if it has none.
func ruleOf(systems []model.System) (*ruleLoops, *model.System) {
	if len(systems) == 0 || systems[0].Rule == 0 {
		return nil, nil
	}
	return &rules[systems[0].Rule], &systems[0]
}

// A view finds a T in each row of a store's lanes. It checks no bounds, as a loop over
// typed slices of one length would not.
type view[T any] struct {
	first  *T
	stride int // in lanes
}

func viewOf[T any](data []float64, stride int) view[T] {
	// Safety: T holds no pointers and needs no more alignment than a lane, and callers name
	// the type that the lanes were laid out for.
	return view[T]{(*T)(unsafe.Pointer(unsafe.SliceData(data))), stride}
}

func maskView(masks []model.Set) view[model.Set]      { return view[model.Set]{unsafe.SliceData(masks), 1} }
func scatteredView[T any](s *model.Scattered) view[T] { return viewOf[T](s.Data, s.Stride) }
func poolView[T any](p *pool) view[T]                 { return viewOf[T](p.data, len(p.initial)) }

func (v view[T]) at(row int) *T {
	// Safety: rows come from the store's own index of the data, so the row lies within it.
	return (*T)(unsafe.Add(unsafe.Pointer(v.first), row*v.stride*model.LaneBytes))
}

func packedBallistic(columns [][]byte) {
	rule.BallisticLoop(model.Values[rule.Position3](columns[0]), model.Values[rule.Velocity3](columns[1]), rule.BallisticDT)
}

func maskedBallistic(rows int, masks view[model.Set], want model.Set, columns []model.Scattered) {
	ps, vs := scatteredView[rule.Position3](&columns[0]), scatteredView[rule.Velocity3](&columns[1])
	for i := range rows {
		if *masks.at(i)&want == want {
			rule.PlainBallistic(ps.at(i), vs.at(i), rule.BallisticDT)
		}
	}
}

func joinedBallistic(pools []pool) {
	ps, vs, moving := poolView[rule.Position3](&pools[0]), poolView[rule.Velocity3](&pools[1]), pools[1].sparse
	for i, index := range pools[0].owners {
		if int(index) < len(moving) && moving[index].generation != 0 {
			rule.PlainBallistic(ps.at(i), vs.at(int(moving[index].row)), rule.BallisticDT)
		}
	}
}

func gatheredBallistic(tile []model.Scattered) {
	ps, vs := scatteredView[rule.Position3](&tile[0]), scatteredView[rule.Velocity3](&tile[1])
	vRows := tile[1].Rows
	for i, row := range tile[0].Rows[:len(vRows)] {
		rule.PlainBallistic(ps.at(int(row)), vs.at(int(vRows[i])), rule.BallisticDT)
	}
}

func packedSeek(columns [][]byte) {
	ps, vs, fs := model.Values[rule.Position2](columns[0]), model.Values[rule.Velocity2](columns[1]), model.Values[rule.Fighter](columns[2])
	rule.SeekLoop(ps, vs, fs, rule.Goal, rule.SeekDT)
}

func maskedSeek(rows int, masks view[model.Set], want model.Set, columns []model.Scattered) {
	ps, vs, fs := scatteredView[rule.Position2](&columns[0]), scatteredView[rule.Velocity2](&columns[1]), scatteredView[rule.Fighter](&columns[2])
	goal := rule.Goal
	for i := range rows {
		if *masks.at(i)&want == want {
			rule.PlainSeek(ps.at(i), vs.at(i), fs.at(i), goal, rule.SeekDT)
		}
	}
}

func joinedSeek(pools []pool) {
	ps, vs, fs := poolView[rule.Position2](&pools[0]), poolView[rule.Velocity2](&pools[1]), poolView[rule.Fighter](&pools[2])
	goal, moving, fighting := rule.Goal, pools[1].sparse, pools[2].sparse
	for i, index := range pools[0].owners {
		if int(index) < len(moving) && int(index) < len(fighting) && moving[index].generation != 0 && fighting[index].generation != 0 {
			rule.PlainSeek(ps.at(i), vs.at(int(moving[index].row)), fs.at(int(fighting[index].row)), goal, rule.SeekDT)
		}
	}
}

func gatheredSeek(tile []model.Scattered) {
	ps, vs, fs := scatteredView[rule.Position2](&tile[0]), scatteredView[rule.Velocity2](&tile[1]), scatteredView[rule.Fighter](&tile[2])
	goal, pRows := rule.Goal, tile[0].Rows
	vRows, fRows := tile[1].Rows[:len(pRows)], tile[2].Rows[:len(pRows)]
	for i, row := range pRows {
		rule.PlainSeek(ps.at(int(row)), vs.at(int(vRows[i])), fs.at(int(fRows[i])), goal, rule.SeekDT)
	}
}

func packedNeuron(columns [][]byte) {
	rule.NeuronLoop(model.Values[rule.Cell](columns[0]), rule.NeuronDT)
}

func maskedNeuron(rows int, masks view[model.Set], want model.Set, columns []model.Scattered) {
	cs := scatteredView[rule.Cell](&columns[0])
	for i := range rows {
		if *masks.at(i)&want == want {
			rule.PlainNeuron(cs.at(i), rule.NeuronDT)
		}
	}
}

// joinedNeuron has one pool, and so nothing to probe.
func joinedNeuron(pools []pool) {
	rule.NeuronLoop(model.Values[rule.Cell](model.Raw(pools[0].data)), rule.NeuronDT)
}

func gatheredNeuron(tile []model.Scattered) {
	cs := scatteredView[rule.Cell](&tile[0])
	for _, row := range tile[0].Rows {
		rule.PlainNeuron(cs.at(int(row)), rule.NeuronDT)
	}
}
