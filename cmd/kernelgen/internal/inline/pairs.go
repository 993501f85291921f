package inline

import (
	"go/types"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// A law becomes a kernel like any other, with the loop over neighbours written around it.
// Its rows are the fields of a kernel.Pairs, and its own parameters follow:
//
//	func(sum *S, self *B, place *int32, others []B, candidates []int32, limit float64, …) {
//		for _, i := range candidates {
//			if i != *place && squareDistance(self, &others[i]) <= limit {
//				law(sum, self, &others[i], …)
//			}
//		}
//	}
//
// There is a candidate, so the loop tests at its end, and no index is checked. Nor does the loop
// count its work: the generated Go keeps too long a list of candidates from the assembly.

// LawParams is how many parameters that kernel has before the law's own.
const LawParams = 6

func (t *translator) lawParameters(k *source.Kernel, add func(flow.Space, string, types.Type) *part) {
	params := k.Func.Signature().Params()
	bundle := elem(params.At(1).Type())
	add(flow.Row, "sums", elem(params.At(0).Type()))
	add(flow.Row, "selves", bundle).readOnly = params.At(1).Name()
	add(flow.Row, "places", types.Typ[types.Int32])
	add(flow.Shared, "others", types.NewSlice(bundle))
	add(flow.Shared, "candidates", types.NewSlice(types.Typ[types.Int32]))
	add(flow.Shared, "limit", types.Typ[types.Float64])
	for i := 3; i < params.Len(); i++ {
		param := params.At(i)
		if _, ok := param.Type().Underlying().(*types.Pointer); ok {
			p := add(flow.Shared, param.Name(), elem(param.Type()))
			p.readOnly, p.root.Pointer = param.Name(), true
		} else {
			add(flow.Shared, param.Name(), param.Type())
		}
	}
}

func (t *translator) translateLaw(k *source.Kernel, params []*part) {
	load := func(p place) flow.Operand { return t.load(p).(flow.Operand) }
	table := func(p *part) reference {
		r := t.load(place{part: p}).(reference)
		r.choices[0].part.root.Unchecked = true
		return r
	}
	element := func(table reference, i flow.Operand) place { return t.advance(table, i).choices[0].place() }
	coordinate := func(p place, axis int) flow.Operand {
		for _, step := range k.Position[axis] {
			if _, isArray := p.typ.Underlying().(*types.Array); isArray {
				p = p.element(integer(int64(step)))
			} else {
				p = p.field(int(step))
			}
		}
		return load(p)
	}

	self, others, candidates := place{part: params[1]}, table(params[3]), table(params[4])
	others.choices[0].part.readOnly = k.Func.Signature().Params().At(2).Name()
	float := coordinate(self, 0).Type
	limit := t.compute(num.Convert, float, load(place{part: params[5]}))
	own, next := load(place{part: params[2]}), t.out.NewVar(num.I64)
	t.assign(next, integer(0))
	// A group's sums start at zero. As local variables they have their NaNs mended once, at the end.
	sum := place{part: params[0]}
	if t.purpose == ForLanes {
		sum = t.local(localKey{role: declared}, sum.typ, nil)
		t.store(sum, nil)
	}
	loop, body := &flow.Loop{Bounded: true}, t.nodes
	each, pair, onward, last := &flow.Block{}, &flow.Block{}, &flow.Block{}, &flow.Block{}
	t.jump(each)

	t.nodes = &loop.Body
	t.start(each)
	i := load(element(candidates, next.Operand()))
	// This test comes first, so that it does not wait for the distance.
	isOther := t.compute(num.Ne, num.Bool, i, own)
	other := element(others, t.compute(num.Convert, num.I64, i))
	var square flow.Operand
	for axis := range k.Position {
		d := t.compute(num.Sub, float, coordinate(other, axis), coordinate(self, axis))
		if product := t.compute(num.Mul, float, d, d); axis == 0 {
			square = product
		} else {
			square = t.compute(num.Add, float, square, product)
		}
	}
	t.branch(t.compute(num.And, num.Bool, isOther, t.compute(num.Le, num.Bool, square, limit)), pair, onward)

	t.start(pair)
	args := []value{pointerTo(sum), pointerTo(self), pointerTo(other)}
	for _, p := range params[LawParams:] {
		args = append(args, t.argument(p))
	}
	if t.inlineKernel(k, args); t.block != nil {
		t.jump(onward)
	}

	t.start(onward)
	t.assign(next, t.compute(num.Add, num.I64, next.Operand(), integer(1)))
	t.branch(t.compute(num.Lt, num.Bool, next.Operand(), candidates.len), each, last)
	*body, t.nodes = append(*body, loop), body

	t.start(last)
	if t.purpose == ForLanes {
		t.storeNumbers(place{part: params[0]}, sum)
	}
	t.jump(nil)
}

// storeNumbers copies the numbers in a value, and leaves out its strings and pointers.
func (t *translator) storeNumbers(to, from place) {
	switch typ := to.typ.Underlying().(type) {
	case *types.Struct:
		for i := range typ.NumFields() {
			if typ.Field(i).Name() != "_" {
				t.storeNumbers(to.field(i), from.field(i))
			}
		}
	case *types.Array:
		t.storeNumbers(to.allElements(), from.allElements())
	default:
		if to.column.Type != num.None {
			t.store(to, from)
		}
	}
}
