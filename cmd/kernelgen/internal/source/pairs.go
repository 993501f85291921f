package source

import (
	"go/types"
	"slices"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// checkLaw checks the signature of a function marked //ecs:pairs.
func (p *Package) checkLaw(k *Kernel) error {
	const form = "declare it as func(sum *S, self, other *B), with any other parameters after those"
	params, name := k.Func.Signature().Params(), k.Func.Name()
	var rows []types.Type
	for i := range min(3, params.Len()) {
		if pointer, ok := types.Unalias(params.At(i).Type()).(*types.Pointer); ok {
			rows = append(rows, pointer.Elem())
		}
	}
	switch {
	case k.Func.Signature().Results().Len() > 0:
		return p.Refuse(k.decl.Type.Results.Pos(), name+" is a law, and returns something", "add the result to sum")
	case len(rows) < 3 || !types.Identical(rows[1], rows[2]):
		return p.Refuse(k.Func.Pos(), name+" does not start with three pointers, of which the last two have one type", form)
	}
	if bundle, ok := rows[1].Underlying().(*types.Struct); ok && bundle.NumFields() > 0 {
		kinds := map[num.Type]bool{}
		eachNumber(bundle.Field(0).Type(), []flow.Step{0}, func(path []flow.Step, t num.Type) {
			k.Position, k.Float, kinds[t] = append(k.Position, path), t, true
		})
		if n := len(k.Position); n >= 2 && n <= 3 && len(kinds) == 1 && (kinds[num.F32] || kinds[num.F64]) {
			return nil
		}
	}
	return p.Refuse(params.At(1).Pos(), "the first field of "+p.TypeName(rows[1])+" is not a position",
		"make it a struct of components, of which the first holds two or three floats of one kind")
}

// eachNumber visits the values that t is made of. In a path, an array's element has its index as the step.
func eachNumber(t types.Type, path []flow.Step, visit func([]flow.Step, num.Type)) {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for i := range t.NumFields() {
			eachNumber(t.Field(i).Type(), append(slices.Clip(path), flow.Step(i)), visit)
		}
	case *types.Array:
		for i := range min(t.Len(), 4) { // four are already too many
			eachNumber(t.Elem(), append(slices.Clip(path), flow.Step(i)), visit)
		}
	default:
		visit(path, num.Of(t))
	}
}
