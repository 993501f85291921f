package simplify

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// dropKnownMasks simplifies the tests inside each If. Some lane is in its mask, or
// its body would not run. Whether any of those lanes meets a uniform condition is
// then just that condition, which a scalar can test.
func dropKnownMasks(f *lane.Func) *lane.Func {
	inverted := map[*lane.Value]bool{} // traps that now name the condition for going on
	var visit func(list []*lane.Value, known *lane.Value)
	visit = func(list []*lane.Value, known *lane.Value) {
		for _, v := range list {
			switch v.Kind {
			case lane.If:
				visit(v.Body, v.Args[0])
			case lane.Loop:
				visit(v.Body, known)
			case lane.Trap:
			default:
				continue
			}
			switch mask := v.Args[0]; {
			case mask.Is(num.And) && mask.Args[0] == known && mask.Args[1].Uniform:
				v.Args[0] = mask.Args[1]
			case mask.Is(num.And) && mask.Args[1] == known && mask.Args[0].Uniform:
				v.Args[0] = mask.Args[0]
			case mask.Is(num.AndNot) && mask.Args[0] == known && mask.Args[1].Uniform && v.Kind == lane.Trap:
				v.Args[0], inverted[v] = mask.Args[1], true
			}
		}
	}
	visit(f.Body, nil)

	r := lane.Rewriter{Builder: lane.NewBuilder()}
	r.Replace = func(old *lane.Value, args []*lane.Value) (*lane.Value, bool) {
		if inverted[old] {
			r.Trap(r.Op(num.Not, args[0]))
		}
		return nil, inverted[old]
	}
	r.Copy(f)
	return r.Finish(f.Params)
}
