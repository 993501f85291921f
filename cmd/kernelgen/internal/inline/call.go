package inline

import (
	"go/constant"
	"go/types"
	"regexp"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// mathOps are the functions of package math that are single operations.
var mathOps = map[string]num.Op{
	"Sqrt": num.Sqrt, "Abs": num.Abs, "Floor": num.Floor, "Ceil": num.Ceil, "Trunc": num.Trunc, "Copysign": num.Copysign,
	"Float32bits": num.Bits, "Float32frombits": num.Bits, "Float64bits": num.Bits, "Float64frombits": num.Bits,
}

// mathRemedies are for the functions of package math whose bits differ between machines.
var mathRemedies = map[string]string{
	"Exp": "kernel.Exp", "Log": "kernel.Log", "Pow": "kernel.Pow", "Sin": "kernel.Sin", "Cos": "kernel.Cos", "Atan2": "kernel.Atan2",
	"Sincos": "kernel.Sin and kernel.Cos", "Tan": "kernel.Sin(x) / kernel.Cos(x)", "Atan": "kernel.Atan2(x, 1)",
	"Asin": "kernel.Atan2(x, math.Sqrt(1-x*x))", "Acos": "kernel.Atan2(math.Sqrt(1-x*x), x)", "Hypot": "math.Sqrt(x*x + y*y)",
	"Exp2": "kernel.Pow(2, x)", "Log2": "kernel.Log(x) / math.Ln2", "Log10": "kernel.Log(x) / math.Ln10",
	"Tanh": "1 - 2/(kernel.Exp(2*x)+1)", "Cbrt": "kernel.Pow(x, 1.0/3)", "FMA": "x*y + z",
}

func (t *translator) callExpression(v *ssa.Call) value {
	if v.Call.IsInvoke() {
		t.refuse("a kernel cannot call the method "+v.Call.Method.Name()+" of an interface", "use a concrete type, and a switch on a number where the kinds differ")
	}
	if builtin, ok := v.Call.Value.(*ssa.Builtin); ok {
		return t.builtin(v, builtin.Name())
	}
	callee := t.reference(v.Call.Value)
	var args []value
	for _, arg := range v.Call.Args {
		args = append(args, t.value(arg))
	}
	defer func(outer []earlyRead) { t.early = outer }(t.early)
	t.early = append(t.early, t.earlyReads(v)...)
	if only := callee.choices; len(only) == 1 && only[0].function != nil {
		return t.apply(v, only[0].function, args)
	}
	// Which function runs depends on the row, so each one stores its results.
	results := make([]place, v.Call.Signature().Results().Len())
	for i := range results {
		results[i] = t.local(localKey{t.call, v, i}, v.Call.Signature().Results().At(i).Type(), t.loops)
	}
	t.follow(callee, func(c choice) {
		result := t.apply(v, c.function, args)
		for i, p := range results {
			if all, ok := result.(tuple); ok && t.block != nil {
				t.store(p, all[i])
			} else if t.block != nil {
				t.store(p, result)
			}
		}
	})
	var loaded tuple
	for _, p := range results {
		if t.block != nil {
			loaded = append(loaded, t.load(p))
		}
	}
	return loaded.orOnly()
}

func (t *translator) apply(site *ssa.Call, callee *closure, args []value) value {
	fn, path, name := callee.fn, "", ""
	if object := fn.Object(); object != nil && object.Pkg() != nil {
		path, name = object.Pkg().Path(), object.Name()
	}
	numbers := func() (list []flow.Operand) {
		for _, arg := range args {
			list = append(list, arg.(flow.Operand))
		}
		return list
	}
	switch typ := num.Of(site.Type()); {
	case path == "math" && mathOps[name] != num.Move:
		return t.compute(mathOps[name], typ, numbers()...)
	case path == "math" && (name == "Min" || name == "Max"):
		return t.mathMinMax(name, numbers())
	case path == "math" && mathRemedies[name] != "":
		t.refuse("a kernel cannot call math."+name+", whose result differs between machines or is fused", "write "+mathRemedies[name])
	case path == "math/rand" || path == "math/rand/v2" || path == "crypto/rand":
		t.refuse("a kernel cannot call "+t.funcName(fn), "take a scheduler.Streams and the row's *ecs.Entity, and draw from streams.Of(*e)")
	case path == "fmt" || path == "log":
		t.refuse("a kernel cannot call "+t.funcName(fn), "return a bool to select the rows, and report them in the caller; a panic takes a constant string")
	case path == source.Runtime && strings.HasPrefix(name, "rare"):
		t.emit(flow.Stmt{Kind: flow.Rare, Text: "an argument of kernel.Sin or Cos that is very large"})
		t.jump(nil)
		return nil
	case path == source.Runtime && fn.Object().Exported() && typ.IsFloat():
		if t.purpose == ForPortable {
			result := t.out.NewVar(typ)
			t.emit(flow.Stmt{Kind: flow.Call, Dst: result, Text: name, Args: numbers()})
			return result.Operand()
		}
		if result := t.inline(site, fn, args, nil); t.block != nil {
			return t.compute(num.Computed, typ, result.(flow.Operand))
		}
		return nil
	}
	return t.inline(site, fn, args, callee.captured)
}

// mathMinMax translates math.Min and Max. They are the built-in functions, except
// that an infinity on their own side wins against NaN.
func (t *translator) mathMinMax(name string, args []flow.Operand) flow.Operand {
	op, sign := num.Max, 1.0
	if name == "Min" {
		op, sign = num.Min, -1
	}
	infinity := flow.Const(num.Eval(num.Div, num.F64, num.Float(num.F64, sign), num.Float(num.F64, 0)))
	wins := t.compute(num.Or, num.Bool, t.compute(num.Eq, num.Bool, args[0], infinity), t.compute(num.Eq, num.Bool, args[1], infinity))
	return t.compute(num.Select, num.F64, wins, infinity, t.compute(op, num.F64, args...))
}

func (t *translator) builtin(v *ssa.Call, name string) value {
	args := v.Call.Args
	switch name {
	case "min", "max":
		if num.Of(v.Type()) == num.None {
			t.refuseType(v.Type())
		}
		result := t.number(args[0])
		for _, arg := range args[1:] {
			result = t.compute(map[string]num.Op{"min": num.Min, "max": num.Max}[name], result.Type, result, t.number(arg))
		}
		return result
	case "len", "cap":
		typ := args[0].Type().Underlying()
		if _, ok := typ.(*types.Pointer); ok {
			typ = elem(typ).Underlying()
		}
		switch typ := typ.(type) {
		case *types.Array:
			return integer(typ.Len())
		case *types.Slice:
			if name == "cap" {
				return t.reference(args[0]).cap
			}
			return t.reference(args[0]).len
		}
		t.refuseType(args[0].Type())
	case "Sizeof":
		return flow.Const(num.Int(num.U64, source.Sizes.Sizeof(args[0].Type())))
	case "ssa:wrapnilchk":
		return t.value(args[0])
	case "append":
		t.refuse("a kernel cannot append", "use an array with a count, or return a bool to select rows and append in the caller")
	case "real", "imag", "complex":
		t.refuseType(types.Typ[types.Complex128])
	case "Add", "Slice", "SliceData", "String", "StringData":
		t.refuse("a kernel cannot call unsafe."+name, "declare an array, or pass a slice as a parameter, and index that")
	case "copy", "clear":
		t.refuse("a kernel cannot call "+name, "assign the whole array, or write a loop")
	}
	t.refuse("a kernel cannot call "+name, "do that in the caller; return a bool to tell it which rows")
	return nil
}

func (t *translator) panic(instr *ssa.Panic) {
	boxed, _ := instr.X.(*ssa.MakeInterface)
	if boxed == nil || text(boxed.X) == "" {
		t.refuse("a kernel can panic only with a constant string", `write panic("what is wrong")`)
	}
	t.emit(flow.Stmt{Kind: flow.Panic, Text: text(boxed.X)})
	t.jump(nil)
}

var verb = regexp.MustCompile(`%[#+]?[a-z]`)

// libraryPanic translates a block of a library that ends in a panic. Such a block
// tends to format its message, which a kernel cannot do, so the values are left out.
func (t *translator) libraryPanic(instr *ssa.Panic) {
	message := t.funcName(t.call.fn) + " panicked"
	for _, before := range instr.Block().Instrs {
		for _, operand := range before.Operands(nil) {
			if format := text(*operand); format != "" {
				message = verb.ReplaceAllString(format, "…")
			}
		}
	}
	t.emit(flow.Stmt{Kind: flow.Panic, Text: message})
	t.jump(nil)
}

// text returns the value of v if it is a constant string.
func text(v ssa.Value) string {
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.String {
		return constant.StringVal(c.Value)
	}
	return ""
}
