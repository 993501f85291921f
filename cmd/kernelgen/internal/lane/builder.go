package lane

import (
	"go/token"
	"slices"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// A Builder makes a Func. As it goes it folds constants, applies the identities
// of [Builder.Compute], reuses a value that it has made before, and moves work out
// of the loops that do not change it.
type Builder struct {
	// Pos is the source of the values made next.
	Pos token.Pos
	// Rule, if set, may give a cheaper value for an operation, or else nil.
	Rule func(b *Builder, op num.Op, t num.Type, args []*Value) *Value

	open  []*scope // the setup, the body, then each If and Loop under way
	known map[key]*Value
	count int
}

// A scope is a list of values.
type scope struct {
	parent *scope
	depth  int
	repeat bool // it runs many times for one run of its parent
	closed bool
	values []*Value
}

type key struct {
	kind Kind
	op   num.Op
	typ  num.Type
	bits uint64
	args [3]*Value
	mem  Mem
}

// NewBuilder returns a builder that is at the start of the body.
func NewBuilder() *Builder {
	setup := &scope{}
	return &Builder{open: []*scope{setup, {parent: setup, depth: 1, repeat: true}}, known: map[key]*Value{}}
}

// Finish returns the function.
func (b *Builder) Finish(params []*flow.Root) *Func {
	f := &Func{Setup: b.open[0].values, Body: b.open[1].values, Params: params}
	f.markUniform()
	return f
}

// Count returns how many values have been made.
func (b *Builder) Count() int { return b.count }

func (b *Builder) current() *scope { return b.open[len(b.open)-1] }

func (b *Builder) add(to *scope, v Value) *Value {
	b.count++
	v.ID, v.Pos, v.scope = b.count, b.Pos, to
	to.values = append(to.values, &v)
	return &v
}

// reuse adds v, unless an equal value is sure to have been computed.
func (b *Builder) reuse(to *scope, v Value) *Value {
	k := key{kind: v.Kind, op: v.Op, typ: v.Type, mem: v.Mem}
	copy(k.args[:], v.Args)
	if known := b.known[k]; known == nil || known.scope.closed {
		b.known[k] = b.add(to, v)
	}
	return b.known[k]
}

// home returns the scope for an operation on args: just outside the outermost
// loop in which they do not change, or else the current one.
func (b *Builder) home(args []*Value) *scope {
	depth := 0
	for _, arg := range args {
		s := arg.scope
		for s.closed {
			s = s.parent
		}
		depth = max(depth, s.depth)
	}
	for depth+1 < len(b.open) && !b.open[depth+1].repeat {
		depth++
	}
	return b.open[depth]
}

// Const returns c in every lane.
func (b *Builder) Const(c num.Const) *Value {
	k := key{typ: c.Type, bits: c.Bits}
	if b.known[k] == nil {
		b.count++
		b.known[k] = &Value{ID: b.count, Type: c.Type, Bits: c.Bits, Uniform: true, scope: b.open[0]}
	}
	return b.known[k]
}

// Int returns the integer n of type t.
func (b *Builder) Int(t num.Type, n int64) *Value { return b.Const(num.Int(t, n)) }

// Zero returns the zero of t, which for a Bool is false.
func (b *Builder) Zero(t num.Type) *Value { return b.Const(num.Const{Type: t}) }

// Compute returns op(args), of type t.
func (b *Builder) Compute(op num.Op, t num.Type, args ...*Value) *Value {
	if !slices.ContainsFunc(args, func(v *Value) bool { return v.Kind != Const }) {
		var consts []num.Const
		for _, arg := range args {
			consts = append(consts, arg.Const())
		}
		return b.Const(num.Eval(op, t, consts...))
	}
	// One order for operands that commute, with a constant last, lets equal values meet.
	if op.Commutes() && args[1].Kind != Const && (args[0].Kind == Const || args[0].ID > args[1].ID) {
		args = []*Value{args[1], args[0]}
	}
	v := b.identity(op, t, args)
	if v == nil && b.Rule != nil {
		v = b.Rule(b, op, t, args)
	}
	if v == nil {
		v = b.reuse(b.home(args), Value{Kind: Compute, Op: op, Type: t, Args: args})
	}
	return v
}

// Op returns op(args), where the result's type follows from the operands.
func (b *Builder) Op(op num.Op, args ...*Value) *Value {
	if op.Compares() {
		return b.Compute(op, num.Bool, args...)
	}
	return b.Compute(op, args[len(args)-1].Type, args...)
}

// Load returns a number from memory, as type t.
func (b *Builder) Load(t num.Type, m Mem, args ...*Value) *Value {
	v := Value{Kind: Load, Type: t, Mem: m, Args: args}
	switch {
	case len(args) == 0 && m.Shared():
		return b.reuse(b.open[0], v)
	case len(args) == 0:
		return b.reuse(b.open[1], v)
	case m.Shared():
		return b.reuse(b.current(), v)
	}
	return b.add(b.current(), v)
}

// Store writes args[0] to memory.
func (b *Builder) Store(m Mem, args ...*Value) {
	b.add(b.current(), Value{Kind: Store, Mem: m, Args: args})
}

// Trap gives the group up if any lane is in mask.
func (b *Builder) Trap(mask *Value) {
	if !mask.IsZero() {
		b.reuse(b.current(), Value{Kind: Trap, Args: []*Value{mask}})
	}
}

// Phi adds a variable to the loop that was just opened. Set its Args[1] before the loop is closed.
func (b *Builder) Phi(first *Value) *Value {
	return b.add(b.current(), Value{Kind: Phi, Type: first.Type, Args: []*Value{first, first}})
}

// Open starts the body of an If or a Loop.
func (b *Builder) Open(kind Kind) {
	outer := b.current()
	b.open = append(b.open, &scope{parent: outer, depth: outer.depth + 1, repeat: kind == Loop})
}

// Close ends the innermost If or Loop, gives it its mask, and returns it.
func (b *Builder) Close(mask *Value) *Value {
	s := b.current()
	s.closed, b.open = true, b.open[:len(b.open)-1]
	kind := If
	if s.repeat {
		kind = Loop
	}
	return b.add(b.current(), Value{Kind: kind, Args: []*Value{mask}, Body: s.values})
}

// Inside reports whether v was made in the innermost If or Loop under way.
func (b *Builder) Inside(v *Value) bool {
	for s := v.scope; s != nil; s = s.parent {
		if s == b.current() {
			return true
		}
	}
	return false
}
