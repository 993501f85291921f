// Package inline turns the SSA form of a kernel, and of all that it calls, into
// one flow.Func. It is also where code outside the language is refused.
//
// Nothing but numbers is left afterwards. A struct or an array becomes a column
// for each number in it. A pointer, slice or function value is followed while
// compiling: all that remains of it are its indexes and, where it may lead to
// one of several places, a number that says which.
package inline

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// A Purpose says what the result will become.
type Purpose bool

// Portable code calls the functions of package kernel; lanes need them inlined.
const (
	ForPortable Purpose = false
	ForLanes    Purpose = true
)

// maxStmts stops a kernel whose calls multiply without bound.
const maxStmts = 200_000

// Kernel returns the flow of k. The error is a *source.Refusal.
func Kernel(pkg *source.Package, k *source.Kernel, purpose Purpose) (f *flow.Func, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case *source.Refusal:
			f, err = nil, problem
		default:
			panic(problem)
		}
	}()
	t := &translator{pkg: pkg, purpose: purpose, out: &flow.Func{}, calls: map[callKey]*call{}, locals: map[localKey]*part{}}
	params := t.parameters(k)
	// A pointer may be read before the statement that gives it a new target, as in
	// a loop. So translate again until every variable's targets are known.
	for t.learned = true; t.learned; {
		t.learned, t.stmts, t.out.Body = false, 0, nil
		t.translate(k, params)
	}
	flow.Prune(t.out)
	flow.FixNaNs(t.out)
	return t.out, nil
}

// A translator holds the state of one kernel's translation.
type translator struct {
	pkg     *source.Package
	purpose Purpose
	out     *flow.Func

	// These are kept from one round to the next.
	calls   map[callKey]*call
	locals  map[localKey]*part
	learned bool // whether this round gave a variable a new target

	nodes *[]flow.Node // the list that new blocks join
	block *flow.Block  // the block that new statements join; nil after a jump
	loops []loopKey    // the loops around it, outermost first
	call  *call        // the function being inlined
	pos   token.Pos    // the code being translated
	stmts int
	early []earlyRead // of the calls in progress
}

// parameters makes a root for each parameter, and for the result.
func (t *translator) parameters(k *source.Kernel) []*part {
	var parts []*part
	add := func(space flow.Space, name string, typ types.Type) *part {
		p := newRoot(space, name, typ)
		p.root.Param = len(parts)
		parts, t.out.Params = append(parts, p), append(t.out.Params, p.root)
		return p
	}
	if k.IsLaw() {
		t.lawParameters(k, add)
		return parts
	}
	for param := range k.Func.Signature().Params().Variables() {
		if pointer, ok := param.Type().Underlying().(*types.Pointer); ok {
			add(flow.Row, param.Name(), pointer.Elem())
		} else {
			add(flow.Shared, param.Name(), param.Type())
		}
	}
	if k.Selects() {
		add(flow.Row, "chosen", types.Typ[types.Bool])
	}
	return parts
}

func (t *translator) translate(k *source.Kernel, params []*part) {
	t.nodes, t.call, t.pos = &t.out.Body, nil, k.Func.Pos()
	t.start(&flow.Block{})
	t.call = &call{position: t.pos}
	if k.IsLaw() {
		t.translateLaw(k, params)
		return
	}
	var args []value
	for _, p := range params[:len(k.SSA.Params)] {
		args = append(args, t.argument(p))
	}
	if result := t.inlineKernel(k, args); t.block != nil {
		if k.Selects() {
			t.store(place{part: params[len(params)-1]}, result)
		}
		t.jump(nil)
	}
}

// argument returns what the kernel gets for a parameter.
func (t *translator) argument(p *part) value {
	if p.root.Space == flow.Row || p.root.Pointer {
		return pointerTo(place{part: p})
	}
	return t.load(place{part: p})
}

// inlineKernel is inline for the outermost call, which has no caller to name in a refusal.
func (t *translator) inlineKernel(k *source.Kernel, args []value) value {
	around := t.call
	t.call = nil
	result := t.inline(nil, k.SSA, args, nil)
	t.call = around
	return result
}

// start makes b the block that statements join.
func (t *translator) start(b *flow.Block) {
	*t.nodes, t.block = append(*t.nodes, b), b
}

func (t *translator) jump(to *flow.Block) {
	t.block.Jump(to)
	t.block = nil
}

func (t *translator) branch(cond flow.Operand, then, otherwise *flow.Block) {
	t.block.Cond, t.block.Then, t.block.Else, t.block.Pos = cond, then, otherwise, t.shownPos()
	t.block = nil
}

// shownPos returns the line to show for the code being translated. Inside a
// library that is the user's call, so that the output does not change with the
// library's version.
func (t *translator) shownPos() token.Pos {
	pos := t.pos
	for c := t.call; c != nil && c.library; c = c.caller {
		pos = c.position
	}
	return pos
}

func (t *translator) emit(s flow.Stmt) {
	if t.stmts++; t.stmts > maxStmts {
		t.refuse("this kernel is too large once its calls are inlined", "split it, or turn repeated calls into a loop")
	}
	s.Pos, s.Blind = t.shownPos(), t.call.blind
	t.block.Stmts = append(t.block.Stmts, s)
}

// compute returns the result of an operation, which is a constant if all its arguments are.
func (t *translator) compute(op num.Op, typ num.Type, args ...flow.Operand) flow.Operand {
	if op == num.Convert && args[0].Type == typ {
		return args[0]
	}
	if !slices.ContainsFunc(args, func(x flow.Operand) bool { return x.Var != nil }) {
		var consts []num.Const
		for _, arg := range args {
			consts = append(consts, arg.Const)
		}
		return flow.Const(num.Eval(op, typ, consts...))
	}
	v := t.out.NewVar(typ)
	t.emit(flow.Stmt{Op: op, Dst: v, Args: args})
	return v.Operand()
}

func (t *translator) assign(v *flow.Var, x flow.Operand) {
	t.emit(flow.Stmt{Op: num.Move, Dst: v, Args: []flow.Operand{x}})
}

func integer(n int64) flow.Operand { return flow.Const(num.Int(num.I64, n)) }

// refuse ends the translation with a refusal of the code being translated. If
// that is in a library, it refuses the user's call instead.
func (t *translator) refuse(problem, remedy string) {
	c := t.call
	for ; c != nil && c.library; c = c.caller {
		if !c.caller.library && c.fn.Synthetic == "" || !c.caller.library && c.fn.Origin() != nil {
			problem = "a kernel cannot call " + t.funcName(c.fn) + ", because of its source (" + problem + ")"
			remedy = "call it before the kernel and pass the result in, or write it in the kernel language"
		}
	}
	refusal := t.pkg.Refuse(t.shownPos(), problem, remedy)
	for ; c != nil && c.caller != nil; c = c.caller {
		if !c.caller.library {
			refusal.Notes = append(refusal.Notes, t.pkg.Place(c.position)+": "+t.funcName(c.fn)+" is called here, by "+t.funcName(c.caller.fn))
		}
	}
	panic(refusal)
}

func (t *translator) funcName(fn *ssa.Function) string {
	if fn.Origin() != nil {
		fn = fn.Origin()
	}
	if recv := fn.Signature.Recv(); recv != nil {
		return "(" + t.pkg.TypeName(recv.Type()) + ")." + fn.Name()
	}
	if pkg := packageOf(fn); pkg != nil && pkg != t.pkg.Types {
		return pkg.Name() + "." + fn.Name()
	}
	return fn.Name()
}

// packageOf returns the package in whose source fn stands, or nil for a wrapper that has none.
func packageOf(fn *ssa.Function) *types.Package {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	if object := fn.Object(); object != nil {
		return object.Pkg()
	}
	return nil
}
