package lower

import (
	"math"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// Several conversions here rest on one trick. Between 2⁵² and 2⁵³ a float64 counts
// in ones, so the low bits of 2⁵² + n are the integer n. Adding or subtracting that
// constant thus converts a small integer, and a large one is done in two halves.

// convert converts x to t, unless that is from a float to an integer.
func (l *lowerer) convert(t num.Type, x *lane.Value) *lane.Value {
	from := x.Type
	switch {
	case t.IsInt() && t.Size() == from.Size():
		return l.as(t, x)
	case t.IsInt() || from.IsFloat() || t == from || from == num.I32:
		return l.Compute(num.Convert, t, x)
	case x.Bound() <= math.MaxInt32:
		return l.Compute(num.Convert, t, l.convert(num.I32, x))
	case t == num.F32:
		return l.Compute(num.Convert, t, l.convert(num.F64, l.roundToOdd(x)))
	case (from == num.I64 || x.Bound() <= math.MaxInt64) && l.target.Has(num.Convert, num.I64):
		return l.Compute(num.Convert, t, l.convert(num.I64, x))
	}
	plant := func(n *lane.Value, base float64) *lane.Value {
		return l.as(t, l.Op(num.Xor, n, l.raw(num.U64, math.Float64bits(base))))
	}
	n := l.convert(num.U64, x)
	if x.Bound() < 1<<52 {
		return l.Op(num.Sub, plant(n, 0x1p52), l.float(t, 0x1p52))
	}
	// From 2⁸⁴ on, a float64 counts in steps of 2³². For a signed number, 2⁶³ more
	// flips the sign bit, which makes the high half unsigned. Only the last sum rounds.
	base := 0x1p84
	if from.IsSigned() {
		base += 0x1p63
	}
	return l.Op(num.Add, l.Op(num.Sub, plant(l.high(n), base), l.float(t, base+0x1p52)), plant(l.low(n), 0x1p52))
}

// roundToOdd returns an integer that a float64 holds exactly, and that rounds to the
// same float32 as x. A large one keeps of its low 11 bits only whether any was set.
func (l *lowerer) roundToOdd(x *lane.Value) *lane.Value {
	if x.Bound() < 1<<53 {
		return x
	}
	lowBits := l.raw(x.Type, 1<<11-1)
	odd := l.Op(num.AndNot, l.Op(num.Or, x, l.Op(num.Add, l.Op(num.And, x, lowBits), lowBits)), lowBits)
	shifted := x
	if x.Type.IsSigned() {
		shifted = l.Op(num.Add, x, l.raw(x.Type, 1<<52))
	}
	return l.Op(num.Select, l.Op(num.Eq, l.shift(num.Shr, l.bitsOf(shifted), 53), l.Zero(num.U64)), x, odd)
}

// truncate converts the float x to the container of the integer type t, as num.Eval does.
func (l *lowerer) truncate(t num.Type, x *lane.Value) *lane.Value {
	via := num.Via(t)
	if via == num.I64 {
		x = l.Compute(num.Convert, num.F64, x)
	}
	least := l.Const(num.SignBit(via))
	limit := l.float(x.Type, -float64(int64(least.Bits)))
	var n *lane.Value
	switch {
	case t == num.U64:
		small := l.Op(num.Lt, x, limit)
		n = l.truncate(via, l.Op(num.Select, small, x, l.Op(num.Sub, x, limit)))
		n = l.Op(num.Select, small, n, l.Op(num.Or, n, least))
	case via == num.I64 && !l.target.Has(num.Convert, num.I64):
		whole := l.Op(num.Trunc, x)
		high := l.Op(num.Floor, l.Op(num.Mul, whole, l.float(num.F64, 0x1p-32)))
		low := l.Op(num.Sub, whole, l.Op(num.Mul, high, l.float(num.F64, 0x1p32)))
		n = l.as(via, l.Op(num.Or, l.shift(num.Shl, l.lowWord(high), 32), l.low(l.lowWord(low))))
		n = l.Op(num.Select, l.Op(num.Lt, l.op(num.Abs, x), limit), n, least)
	case l.target.Saturates():
		n = l.Op(num.Select, l.Op(num.Lt, x, limit), l.Compute(num.Convert, via, x), least)
	default:
		n = l.Compute(num.Convert, via, x)
	}
	return l.convert(container(t), n)
}

// lowWord returns a uint64 whose low 32 bits are those of the whole float64 x, which
// lies within ±2⁵¹.
func (l *lowerer) lowWord(x *lane.Value) *lane.Value {
	return l.bitsOf(l.Op(num.Add, x, l.float(num.F64, 0x1.8p52)))
}
