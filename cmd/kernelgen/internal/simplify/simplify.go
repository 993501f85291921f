// Package simplify makes a lane.Func cheaper, and changes no bit of its result.
package simplify

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// An If is kept if its body costs more than this. Rows decide at random, so the
// processor often guesses such a branch wrong; a uniform one it learns.
const (
	worthSkipping        = 30
	worthSkippingUniform = 3
)

// Func returns a simpler form of f.
func Func(f *lane.Func) *lane.Func {
	// Costs are true only once dead values are gone, and each later round exposes a little more.
	f = lane.Clean(f)
	for round := range 5 {
		assumeAnotherTurn(f)
		dropUnseenCanons(f)
		shareSquares(f)
		r := lane.Rewriter{Builder: lane.NewBuilder()}
		r.Rule = Rule
		if round == 2 {
			r.Flatten = isCheap
		}
		r.Copy(f)
		f = lane.Clean(r.Finish(f.Params))
	}
	return dropKnownMasks(f)
}

// isCheap reports whether an If had better always run, and safely can.
func isCheap(branch *lane.Value) bool {
	for _, v := range branch.Body {
		index := v.Index()
		if v.Kind == lane.Loop || index != nil && !v.Mem.Safe && (v.Mem.Array == nil || index.Kind != lane.Const) {
			return false
		}
	}
	if branch.Args[0].Uniform {
		return lane.Cost(branch.Body) <= worthSkippingUniform
	}
	return lane.Cost(branch.Body) <= worthSkipping
}

// assumeAnotherTurn simplifies what the phis of each loop get for the next turn.
//
// There is a next turn only if some lane is in the loop's mask. If that mask
// requires a uniform condition, such as i < n, then the condition held in every
// lane, and nobody left by it. That frees a counted loop of all work on masks.
func assumeAnotherTurn(f *lane.Func) {
	for loop := range lane.All(f.Body) {
		if loop.Kind != lane.Loop {
			continue
		}
		facts := map[*lane.Value]bool{}
		var learn func(v *lane.Value, holds bool)
		learn = func(v *lane.Value, holds bool) {
			if v.Uniform {
				facts[v] = holds
			}
			switch {
			case v.Is(num.Not):
				learn(v.Args[0], !holds)
			case holds && (v.Is(num.And) || v.Is(num.AndNot)):
				learn(v.Args[0], true)
				learn(v.Args[1], v.Op == num.And)
			}
		}
		learn(loop.Args[0], true)
		for _, phi := range loop.Body {
			if phi.Kind == lane.Phi {
				phi.Args[1] = given(facts, phi.Args[1], 4)
			}
		}
	}
}

var truths = map[bool]*lane.Value{
	false: {Type: num.Bool, Uniform: true},
	true:  {Type: num.Bool, Uniform: true, Bits: 1},
}

// given returns a constant or one of v's operands, if the facts make v equal to that, and else v.
func given(facts map[*lane.Value]bool, v *lane.Value, depth int) *lane.Value {
	if holds, known := facts[v]; known {
		return truths[holds]
	}
	if v.Kind != lane.Compute || depth == 0 || v.Args[0].Type != num.Bool {
		return v
	}
	x, y := given(facts, v.Args[0], depth-1), given(facts, v.Args[len(v.Args)-1], depth-1)
	switch op := v.Op; {
	case op == num.Select && x.IsOnes():
		return given(facts, v.Args[1], depth-1)
	case op == num.Not && x.Kind == lane.Const:
		return truths[x.IsZero()]
	case op == num.AndNot && y.IsOnes():
		return truths[false]
	case op == num.And && (y.IsOnes() || x.IsZero()), op == num.AndNot && (y.IsZero() || x.IsZero()), op == num.Or && y.IsZero():
		return x
	case op == num.And && (x.IsOnes() || y.IsZero()), (op == num.Or || op == num.Select) && x.IsZero():
		return y
	}
	return v
}

// dropUnseenCanons makes each use of a Canon take its operand instead, unless that
// use can lead to the bits of a NaN being seen.
func dropUnseenCanons(f *lane.Func) {
	seen := map[*lane.Value]bool{}
	shows := func(v *lane.Value, arg int) bool {
		return v.Kind == lane.Store || v.Is(num.Bits) || v.Is(num.Copysign) && arg == 1 || (v.Kind == lane.Phi || v.Is(num.Select)) && seen[v]
	}
	for grew := true; grew; {
		grew = false
		for v := range lane.All(f.Setup, f.Body) {
			for i, arg := range v.Args {
				if shows(v, i) && !seen[arg] {
					seen[arg], grew = true, true
				}
			}
		}
	}
	for v := range lane.All(f.Setup, f.Body) {
		for i, arg := range v.Args {
			if arg.Is(num.Canon) && !shows(v, i) {
				v.Args[i] = arg.Args[0]
			}
		}
	}
}
