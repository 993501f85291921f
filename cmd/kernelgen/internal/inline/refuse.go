package inline

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// refuseConstruct refuses an instruction that the language lacks.
func (t *translator) refuseConstruct(instr ssa.Instruction) {
	const leaveToCaller = "return a bool to select rows, and do this in the caller"
	switch instr := instr.(type) {
	case *ssa.Go:
		t.refuse("a kernel cannot start a goroutine", "the scheduler already spreads the rows over the cores; leave out the go")
	case *ssa.Defer, *ssa.RunDefers:
		t.refuse("a kernel cannot defer a call", "make the call before each return")
	case *ssa.Send, *ssa.Select, *ssa.MakeChan:
		t.refuse("a kernel cannot use a channel", leaveToCaller)
	case *ssa.MakeSlice:
		t.refuse("a kernel cannot make a slice", "declare an array, as in var buffer [8]float32")
	case *ssa.TypeAssert:
		t.refuseType(instr.X.Type())
	case *ssa.Convert:
		if basic, ok := instr.Type().Underlying().(*types.Basic); ok && basic.Info()&(types.IsInteger|types.IsFloat) == 0 {
			t.refuseType(instr.Type())
		}
	case *ssa.UnOp:
		if instr.Op == token.ARROW {
			t.refuse("a kernel cannot use a channel", leaveToCaller)
		}
	case *ssa.MakeMap:
		t.refuseType(instr.Type())
	case *ssa.SliceToArrayPointer:
		t.refuse("a kernel cannot convert a slice to an array", "index the slice")
	}
	if operands := instr.Operands(nil); len(operands) > 0 && *operands[0] != nil {
		t.refuseType((*operands[0]).Type())
	}
	t.refuse("a kernel cannot do this", leaveToCaller)
}

// refuseType refuses an operation on a value of a type that the language lacks.
func (t *translator) refuseType(typ types.Type) {
	switch under := typ.Underlying().(type) {
	case *types.Map:
		t.refuse("a kernel cannot use a map", "pass a slice as a parameter, and index it by a number")
	case *types.Interface:
		t.refuse("a kernel cannot use an interface", "use a concrete type, and a switch on a number where the kinds differ")
	case *types.Pointer:
		t.refuse("a kernel cannot compare or convert pointers", "compare the values, or their indexes")
	case *types.Basic:
		switch {
		case under.Info()&types.IsString != 0:
			t.refuse("a kernel cannot use a string", "keep a number beside it, such as a constant for each name, and use that")
		case under.Info()&types.IsComplex != 0:
			t.refuse("a kernel cannot use a complex number", "use a struct of two floats")
		case under.Kind() == types.UnsafePointer:
			t.refuse("a kernel cannot use unsafe.Pointer", "for the bits of a float, call math.Float32bits or Float64bits")
		}
	}
	t.refuse("a kernel cannot use a value of type "+t.pkg.TypeName(typ)+" in this way", "keep to numbers and bools, and to structs and arrays of them")
}
