package simplify

import (
	"math"
	"slices"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// Rule is a lane.Builder's Rule. Mostly it does work in 32 bits that Go spells in
// 64, such as float32(math.Sqrt(float64(x))), since a register holds twice as many.
func Rule(b *lane.Builder, op num.Op, t num.Type, args []*lane.Value) *lane.Value {
	switch last := args[len(args)-1]; {
	case op == num.Convert && last.Type.IsInt():
		return convertInt(b, t, last)
	case op == num.Convert:
		return convertFloat(b, t, last)
	case last.Type.IsFloat():
		return floatRule(b, op, t, args)
	case last.Type.IsInt() && last.Type.Size() == 8:
		return narrowInts(b, op, t, args)
	}
	return nil
}

// fits reports whether every lane of the integer v keeps its value in type t.
func fits(v *lane.Value, t num.Type) bool {
	if !v.NeverNegative() {
		if v.Kind == lane.Const {
			return t.IsSigned() && num.Raw(t, v.Bits).Bits == v.Bits
		}
		return t.IsSigned() && t.Size() >= v.Type.Size()
	}
	largest := num.Raw(t, v.Bound())
	return largest.Bits == v.Bound() && (!t.IsSigned() || int64(largest.Bits) >= 0)
}

// widened returns the integer that v is a conversion of, if that kept its value.
func widened(v *lane.Value) *lane.Value {
	if v.Is(num.Convert) && v.Args[0].Type.IsInt() && fits(v.Args[0], v.Type) {
		return v.Args[0]
	}
	return nil
}

func convertInt(b *lane.Builder, t num.Type, x *lane.Value) *lane.Value {
	// Narrowing looks only at the low bits, which these operations get from low bits alone.
	narrows := t.IsInt() && t.Size() <= x.Type.Size()
	switch {
	case widened(x) != nil, narrows && x.Is(num.Convert) && x.Args[0].Type.IsInt():
		return b.Compute(num.Convert, t, x.Args[0])
	case narrows && t.Size() < 8 && x.Type.Size() == 8 && x.Kind == lane.Compute &&
		slices.Contains([]num.Op{num.Add, num.Sub, num.Mul, num.And, num.Or, num.Xor}, x.Op) &&
		!slices.ContainsFunc(x.Args, func(v *lane.Value) bool { return v.Kind != lane.Const && !v.Is(num.Convert) }):
		return b.Op(x.Op, b.Compute(num.Convert, t, x.Args[0]), b.Compute(num.Convert, t, x.Args[1]))
	}
	return nil
}

// narrowInts does an operation on 64-bit integers in 32 bits, if they came from there
// and the result cannot differ.
func narrowInts(b *lane.Builder, op num.Op, t num.Type, args []*lane.Value) *lane.Value {
	divisor := args[len(args)-1]
	if !op.Compares() && !slices.Contains([]num.Op{num.Select, num.Min, num.Max, num.And, num.Or, num.Xor}, op) &&
		(op != num.Div && op != num.Rem || divisor.Kind != lane.Const || divisor.IsOnes()) {
		return nil
	}
	for _, narrow := range []num.Type{num.I32, num.U32} {
		small := slices.Clone(args)
		for i, arg := range args {
			if arg.Type == num.Bool {
				continue
			}
			if arg.Kind != lane.Const {
				arg = widened(arg)
			}
			if small[i] = nil; arg != nil && (arg.Kind == lane.Const || arg.Type.Size() <= 4) && fits(arg, narrow) {
				small[i] = b.Compute(num.Convert, narrow, arg)
			}
		}
		if !slices.Contains(small, nil) {
			return b.Compute(num.Convert, t, b.Op(op, small...))
		}
	}
	return nil
}

// asFloat32 returns args with each float64 as the float32 that it equals, or nil if one has none.
func asFloat32(b *lane.Builder, args []*lane.Value) []*lane.Value {
	small := slices.Clone(args)
	for i, arg := range args {
		switch {
		case arg.Type == num.Bool:
		case arg.Type != num.F64:
			return nil
		case arg.Is(num.Convert) && arg.Args[0].Type == num.F32:
			small[i] = arg.Args[0]
		case arg.Kind == lane.Const && float64(float32(arg.Const().Float())) == arg.Const().Float():
			small[i] = b.Compute(num.Convert, num.F32, arg)
		default:
			return nil
		}
	}
	return small
}

func convertFloat(b *lane.Builder, t num.Type, x *lane.Value) *lane.Value {
	if small := asFloat32(b, []*lane.Value{x}); small != nil {
		return b.Compute(num.Convert, t, small[0])
	}
	// Rounding these to float64 first changes no float32: see num.Eval.
	if t == num.F32 && x.Kind == lane.Compute && slices.Contains([]num.Op{num.Add, num.Sub, num.Mul, num.Div, num.Sqrt}, x.Op) {
		if small := asFloat32(b, x.Args); small != nil {
			return b.Op(x.Op, small...)
		}
	}
	return nil
}

// floatRule need not keep the bits of a computed NaN: a Canon stands wherever they show.
func floatRule(b *lane.Builder, op num.Op, t num.Type, args []*lane.Value) *lane.Value {
	x, y := args[0], args[len(args)-1]
	settled := func(v *lane.Value) bool { return v.Kind == lane.Const && !v.Const().IsNaN() }
	uncanon := func(v *lane.Value) *lane.Value {
		if v.Is(num.Canon) {
			return v.Args[0]
		}
		return v
	}
	switch {
	case op == num.Canon && (x.Is(num.Canon) || x.Is(num.Convert) && x.Args[0].Type.IsInt()):
		return x
	case op == num.Select && (args[1].Is(num.Canon) && (y.Is(num.Canon) || settled(y)) || settled(args[1]) && y.Is(num.Canon)):
		return b.Op(num.Canon, b.Op(num.Select, x, uncanon(args[1]), uncanon(y)))
	case op == num.Mul && y.Kind == lane.Const && y.Const().Float() == 1:
		return x
	case op == num.Div && y.Kind == lane.Const:
		// Dividing by a power of two is multiplying by its inverse, if the type holds that.
		fraction, exponent := math.Frexp(y.Const().Float())
		if math.Abs(fraction) == 0.5 && exponent > -100 && exponent < 100 {
			return b.Op(num.Mul, x, b.Const(num.Float(t, 1/y.Const().Float())))
		}
	case op == num.Copysign && y.Is(num.Canon):
		if small := asFloat32(b, []*lane.Value{x, y.Args[0]}); small != nil {
			return b.Compute(num.Convert, t, b.Op(op, small[0], b.Op(num.Canon, small[1])))
		}
	case op.Compares(), slices.Contains([]num.Op{num.Neg, num.Abs, num.Min, num.Max, num.Floor, num.Ceil, num.Trunc}, op),
		op == num.Select && (args[1].Kind != lane.Const || y.Kind != lane.Const):
		// These round nothing.
		if small := asFloat32(b, args); small != nil {
			return b.Compute(num.Convert, t, b.Op(op, small...))
		}
	}
	return nil
}
