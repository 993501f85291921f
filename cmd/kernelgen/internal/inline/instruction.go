package inline

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

func (t *translator) instruction(instr ssa.Instruction) {
	b := instr.Block()
	switch instr := instr.(type) {
	case *ssa.Jump:
		t.jump(t.edge(b, b.Succs[0]))
	case *ssa.If:
		if cond := t.number(instr.Cond); cond.Var == nil {
			t.jump(t.edge(b, b.Succs[1-cond.Bits]))
		} else {
			t.branch(cond, t.edge(b, b.Succs[0]), t.edge(b, b.Succs[1]))
		}
	case *ssa.Return:
		t.ret(instr)
	case *ssa.Panic:
		t.panic(instr)
	case *ssa.Store:
		t.storeThrough(instr)
	case ssa.Value:
		t.call.values[instr] = t.expression(instr)
	default:
		t.refuseConstruct(instr)
	}
}

func (t *translator) expression(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Alloc:
		if v.Comment == "makeslice" {
			t.refuseConstruct(&ssa.MakeSlice{})
		}
		return t.declare(v)
	case *ssa.Phi:
		return t.loadThrough(pointerTo(t.incoming(v)), v)
	case *ssa.BinOp:
		return t.binary(v)
	case *ssa.UnOp:
		return t.unary(v)
	case *ssa.Call:
		return t.callExpression(v)
	case *ssa.ChangeType:
		return t.value(v.X)
	case *ssa.Convert:
		if from, to := num.Of(v.X.Type()), num.Of(v.Type()); from != num.None && to != num.None {
			return t.compute(num.Convert, to, t.number(v.X))
		}
	case *ssa.Extract:
		return t.value(v.Tuple).(tuple)[v.Index]
	case *ssa.Field:
		return t.load(t.value(v.X).(place).field(v.Field))
	case *ssa.FieldAddr:
		r := t.reference(v.X)
		t.checkNotNil(r)
		return derive(r, func(p place) place { return p.field(v.Field) })
	case *ssa.Index:
		if array, ok := v.X.Type().Underlying().(*types.Array); ok {
			return t.load(t.value(v.X).(place).element(t.checkedIndex(v.Index, integer(array.Len()))))
		}
	case *ssa.IndexAddr:
		s := t.asSlice(v.X)
		return t.advance(s, t.checkedIndex(v.Index, s.len))
	case *ssa.Slice:
		if _, isString := v.X.Type().Underlying().(*types.Basic); !isString {
			return t.slice(v)
		}
	case *ssa.MakeClosure:
		return t.makeClosure(v)
	case *ssa.MakeInterface, *ssa.ChangeInterface:
		return referenceTo(target{opaque: true}) // whatever uses it is refused, with a better message
	}
	t.refuseConstruct(v.(ssa.Instruction))
	return nil
}

// value returns what v has become.
func (t *translator) value(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Const:
		return t.constant(v)
	case *ssa.Function:
		return referenceTo(target{function: &closure{fn: v}})
	case *ssa.Global:
		t.refuse("a kernel cannot use the package variable "+v.Name(), "pass its value as a parameter, or make it a constant")
	}
	return t.call.values[v]
}

func (t *translator) number(v ssa.Value) flow.Operand { return t.value(v).(flow.Operand) }

func (t *translator) constant(c *ssa.Const) value {
	switch typ := num.Of(c.Type()); {
	case isComposite(c.Type()):
		zero := t.local(localKey{t.call, c, snapshot}, c.Type(), nil)
		t.store(zero, nil)
		return zero
	case typ == num.None && c.IsNil():
		return referenceTo(target{})
	case typ == num.None:
		return referenceTo(target{opaque: true})
	case typ == num.Bool:
		return flow.Const(num.Truth(constant.BoolVal(c.Value)))
	case typ == num.F32:
		x, _ := constant.Float32Val(constant.ToFloat(c.Value)) // rounds once
		return flow.Const(num.Float(typ, float64(x)))
	case typ == num.F64:
		return flow.Const(num.Float(typ, c.Float64()))
	case typ.IsSigned():
		return flow.Const(num.Int(typ, c.Int64()))
	default:
		return flow.Const(num.Raw(typ, c.Uint64()))
	}
}

func (t *translator) unary(v *ssa.UnOp) value {
	switch {
	case v.Op == token.MUL:
		return t.loadThrough(t.reference(v.X), v)
	case v.Op == token.ARROW || num.Of(v.Type()) == num.None:
		t.refuseConstruct(v)
	case v.Op == token.SUB:
		return t.compute(num.Neg, num.Of(v.Type()), t.number(v.X))
	}
	return t.compute(num.Not, num.Of(v.Type()), t.number(v.X))
}

var binaryOps = map[token.Token]num.Op{
	token.ADD: num.Add, token.SUB: num.Sub, token.MUL: num.Mul, token.QUO: num.Div, token.REM: num.Rem,
	token.AND: num.And, token.OR: num.Or, token.XOR: num.Xor, token.AND_NOT: num.AndNot, token.SHL: num.Shl, token.SHR: num.Shr,
	token.EQL: num.Eq, token.NEQ: num.Ne, token.LSS: num.Lt, token.LEQ: num.Le, token.GTR: num.Lt, token.GEQ: num.Le,
}

func (t *translator) binary(v *ssa.BinOp) value {
	op := binaryOps[v.Op]
	if num.Of(v.X.Type()) == num.None {
		equal := t.equalValues(v)
		if op == num.Ne {
			return t.compute(num.Not, num.Bool, equal)
		}
		return equal
	}
	x, y := t.number(v.X), t.number(v.Y)
	switch {
	case v.Op == token.GTR || v.Op == token.GEQ:
		x, y = y, x
	case op == num.Shl || op == num.Shr:
		y = t.shiftCount(y, x.Type)
	case (op == num.Div || op == num.Rem) && y.Type.IsInt() && (y.Var != nil || y.Bits == 0):
		t.emit(flow.Stmt{Kind: flow.CheckDivisor, Args: []flow.Operand{y}})
		if y.Var == nil {
			return y
		}
	}
	return t.compute(op, num.Of(v.Type()), x, y)
}

// shiftCount returns count as a number of type typ that is at most typ's width.
func (t *translator) shiftCount(count flow.Operand, typ num.Type) flow.Operand {
	if count.Type.IsSigned() && (count.Var != nil || int64(count.Bits) < 0) {
		t.emit(flow.Stmt{Kind: flow.CheckShift, Args: []flow.Operand{t.compute(num.Convert, num.I64, count)}})
	}
	unsigned := count.Type.Unsigned()
	limited := t.compute(num.Min, unsigned, t.compute(num.Convert, unsigned, count), flow.Const(num.Raw(unsigned, typ.Width())))
	return t.compute(num.Convert, typ, limited)
}

// equalValues translates == on structs and arrays, and against nil.
func (t *translator) equalValues(v *ssa.BinOp) flow.Operand {
	if v.Op == token.EQL || v.Op == token.NEQ {
		if isComposite(v.X.Type()) {
			return t.equal(t.value(v.X).(place), t.value(v.Y).(place))
		}
		for _, pair := range [][2]ssa.Value{{v.X, v.Y}, {v.Y, v.X}} {
			if c, ok := pair[1].(*ssa.Const); ok && c.IsNil() {
				return t.isNil(pair[0])
			}
		}
	}
	t.refuseType(v.X.Type())
	return flow.Operand{}
}

func (t *translator) equal(x, y place) flow.Operand {
	result := flow.Const(num.Truth(true))
	switch typ := x.typ.Underlying().(type) {
	case *types.Struct:
		for i := range typ.NumFields() {
			if typ.Field(i).Name() != "_" {
				result = t.compute(num.And, num.Bool, result, t.equal(x.field(i), y.field(i)))
			}
		}
	case *types.Array:
		for i := range typ.Len() {
			result = t.compute(num.And, num.Bool, result, t.equal(x.element(integer(i)), y.element(integer(i))))
		}
	default:
		if x.column.Type == num.None {
			t.refuseType(x.typ)
		}
		result = t.compute(num.Eq, num.Bool, t.load(x).(flow.Operand), t.load(y).(flow.Operand))
	}
	return result
}

// checkedIndex returns index as an int64, after a check that it is under length.
func (t *translator) checkedIndex(index ssa.Value, length flow.Operand) flow.Operand {
	i := t.compute(num.Convert, num.I64, t.number(index))
	if i.Var == nil && length.Var == nil && i.Bits < length.Bits {
		return i
	}
	t.emit(flow.Stmt{Kind: flow.CheckIndex, Args: []flow.Operand{i, length}, Unsigned: [3]bool{isUint64(index)}})
	if i.Var == nil && (length.Var == nil || int64(i.Bits) < 0) {
		return integer(0) // the check always fails, but what follows must compile
	}
	return i
}

// isUint64 reports whether v is there, and may be too large for an int64.
func isUint64(v ssa.Value) bool { return v != nil && num.Of(v.Type()) == num.U64 }

// asSlice returns a slice as it is, and a pointer to an array as a slice of all of it.
func (t *translator) asSlice(v ssa.Value) reference {
	r := t.reference(v)
	if _, ok := v.Type().Underlying().(*types.Pointer); ok {
		t.checkNotNil(r)
		r = derive(r, func(p place) place { return p.element(integer(0)) })
		r.len = integer(elem(v.Type()).Underlying().(*types.Array).Len())
		r.cap = r.len
	}
	return r
}

// advance moves the start of a slice on by some elements.
func (t *translator) advance(s reference, by flow.Operand) reference {
	return derive(s, func(p place) place {
		p.index = slices.Clone(p.index)
		if last := &p.index[len(p.index)-1]; *last == integer(0) {
			*last = by
		} else {
			*last = t.compute(num.Add, num.I64, *last, by)
		}
		return p
	})
}

func (t *translator) slice(v *ssa.Slice) value {
	s := t.asSlice(v.X)
	bounds := []flow.Operand{integer(0), s.len, s.cap, s.cap}
	for i, given := range []ssa.Value{v.Low, v.High, v.Max} {
		if given != nil {
			bounds[i] = t.compute(num.Convert, num.I64, t.number(given))
		}
	}
	if v.Low != nil || v.High != nil {
		check := flow.Stmt{Kind: flow.CheckSlice, Args: bounds, Unsigned: [3]bool{isUint64(v.Low), isUint64(v.High), isUint64(v.Max)}}
		_, check.OfArray = v.X.Type().Underlying().(*types.Pointer)
		if v.Max != nil {
			check.Text = "full"
		}
		t.emit(check)
	}
	for _, c := range s.choices {
		if c.part != nil && v.High != nil {
			c.part.root.Resliced = true
		}
	}
	s = t.advance(s, bounds[0])
	s.len, s.cap = t.compute(num.Sub, num.I64, bounds[1], bounds[0]), t.compute(num.Sub, num.I64, bounds[2], bounds[0])
	return s
}
