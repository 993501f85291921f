package lower

import (
	"math/bits"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// op returns op(args) in operations that the target has.
func (l *lowerer) op(op num.Op, args ...*lane.Value) *lane.Value {
	x, y := args[0], args[len(args)-1]
	var v *lane.Value
	switch {
	case y.Type == num.Bool || op == num.Select:
	case y.Type.IsInt() && (op == num.Div || op == num.Rem):
		v = l.divide(op, x, y)
	case l.target.Has(op, y.Type):
	case op.Compares():
		v = l.compare(op, x, y)
	case y.Type.IsFloat():
		v = l.floatOp(op, x, y)
	default:
		v = l.intOp(op, x, y)
	}
	if v == nil {
		v = l.Op(op, args...)
	}
	return v
}

func (l *lowerer) compare(op num.Op, x, y *lane.Value) *lane.Value {
	switch t := x.Type; {
	case op == num.Unordered:
		return l.Op(num.Not, l.Op(num.And, l.Op(num.Eq, x, x), l.Op(num.Eq, y, y)))
	case op == num.Ne:
		return l.Op(num.Not, l.Op(num.Eq, x, y))
	case op == num.Le && t.IsInt():
		return l.Op(num.Not, l.op(num.Lt, y, x))
	case op == num.Lt && t.IsInt() && !t.IsSigned():
		// Flipping the top bits turns the order of unsigned numbers into that of signed ones.
		if top := num.SignBit(t); max(x.Bound(), y.Bound()) >= top.Bits {
			x, y = l.Op(num.Xor, x, l.Const(top)), l.Op(num.Xor, y, l.Const(top))
		}
		return l.Op(num.Lt, l.as(t.Signed(), x), l.as(t.Signed(), y))
	}
	return nil
}

func (l *lowerer) floatOp(op num.Op, x, y *lane.Value) *lane.Value {
	t := x.Type
	sign := l.Const(num.SignBit(t.Unsigned()))
	onBits := func(op num.Op, a, b *lane.Value) *lane.Value { return l.as(t, l.Op(op, l.bitsOf(a), l.bitsOf(b))) }
	magnitude := l.Const(num.Eval(num.Not, sign.Type, sign.Const()))
	switch op {
	case num.Neg:
		return onBits(num.Xor, x, sign)
	case num.Abs:
		return onBits(num.And, x, magnitude)
	case num.Copysign:
		return onBits(num.Or, onBits(num.And, x, magnitude), onBits(num.And, y, sign))
	case num.Canon:
		return l.Op(num.Select, l.op(num.Unordered, x, x), l.Const(num.Ones(t)), x)
	case num.Min, num.Max:
		// pick is one instruction. It gives b where the two are equal or either is NaN,
		// so the two orders differ just for NaN and for zeros of both signs.
		pick := func(a, b *lane.Value) *lane.Value {
			if op == num.Min {
				return l.Op(num.Select, l.Op(num.Lt, a, b), a, b)
			}
			return l.Op(num.Select, l.Op(num.Lt, b, a), a, b)
		}
		switch plain := y.Kind == lane.Const && !y.Const().IsNaN(); {
		case plain && (y.Const().Float() != 0 || y.IsZero() && op == num.Min):
			return pick(y, x)
		case y.IsZero():
			return l.Op(num.Add, pick(y, x), y) // adding 0 turns -0 into 0
		}
		// The bits of both together are NaN or -0. For Max, -0 less -0 makes that 0.
		one, other := pick(x, y), pick(y, x)
		if op == num.Min {
			return onBits(num.Or, one, other)
		}
		return l.Op(num.Sub, onBits(num.Or, one, other), onBits(num.Xor, one, other))
	}
	return nil
}

func (l *lowerer) intOp(op num.Op, x, y *lane.Value) *lane.Value {
	switch t := x.Type; {
	case op == num.Neg:
		return l.Op(num.Sub, l.Zero(t), x)
	case op == num.Not:
		return l.Op(num.Xor, x, l.Const(num.Ones(t)))
	case op == num.Min:
		return l.Op(num.Select, l.op(num.Lt, x, y), x, y)
	case op == num.Max:
		return l.Op(num.Select, l.op(num.Lt, x, y), y, x)
	case op == num.Shr && t == num.I64:
		// Inverting a negative number before and after makes the zeros that come in ones.
		negative := l.bitsOf(l.signs(x))
		return l.as(t, l.Op(num.Xor, l.Op(num.Shr, l.Op(num.Xor, l.bitsOf(x), negative), l.bitsOf(y)), negative))
	case op == num.Mul && t.Size() == 8 && (y.Kind != lane.Const || bits.OnesCount64(y.Bits) > 1 || !y.NeverNegative()):
		a, b := l.bitsOf(x), l.bitsOf(y)
		cross := l.Op(num.Add, l.halves(l.high(a), b), l.halves(a, l.high(b)))
		return l.as(t, l.Op(num.Add, l.halves(a, b), l.shift(num.Shl, cross, 32)))
	}
	return nil
}

func (l *lowerer) high(x *lane.Value) *lane.Value { return l.shift(num.Shr, x, 32) }

func (l *lowerer) low(x *lane.Value) *lane.Value { return l.Op(num.And, x, l.raw(num.U64, 1<<32-1)) }

func (l *lowerer) halves(x, y *lane.Value) *lane.Value { return l.Op(num.MulHalves, x, y) }

// signs returns -1 where x is negative, and 0 elsewhere.
func (l *lowerer) signs(x *lane.Value) *lane.Value {
	return l.Op(num.Select, l.Op(num.Lt, x, l.Zero(x.Type)), l.Const(num.Ones(x.Type)), l.Zero(x.Type))
}

// negateIf returns -x where signs is -1, and x where it is 0.
func (l *lowerer) negateIf(signs, x *lane.Value) *lane.Value {
	return l.Op(num.Sub, l.Op(num.Xor, x, signs), signs)
}

func (l *lowerer) divide(op num.Op, x, y *lane.Value) *lane.Value {
	t := x.Type
	power := y.Kind == lane.Const && y.NeverNegative() && bits.OnesCount64(y.Bits) == 1
	switch {
	case y.IsZero():
		return y // the lanes that come here have trapped
	case op == num.Rem && power && x.NeverNegative():
		return l.Op(num.And, x, l.raw(t, y.Bits-1))
	case op == num.Rem:
		return l.Op(num.Sub, x, l.op(num.Mul, l.divide(num.Div, x, y), y))
	case power:
		// A shift rounds down, so a negative number is first raised by just under the divisor.
		if t.IsSigned() {
			x = l.Op(num.Add, x, l.Op(num.And, l.signs(x), l.raw(t, y.Bits-1)))
		}
		return l.shift(num.Shr, x, uint64(bits.TrailingZeros64(y.Bits)))
	case t.Size() == 4:
		// A quotient that is not whole is at least 1/y from the next integer, which is
		// more than the float's rounding error while x has fewer bits than the float.
		via := num.F64
		if max(x.Bound(), y.Bound()) < 1<<23 {
			via = num.F32
		}
		quotient := l.Op(num.Div, l.convert(via, x), l.convert(via, y))
		if t == num.U32 && via == num.F64 {
			return l.convert(t, l.lowWord(l.Op(num.Trunc, quotient)))
		}
		return l.as(t, l.truncate(num.I32, quotient))
	case t.IsSigned():
		xSigns, ySigns := l.signs(x), l.signs(y)
		quotient := l.divide(num.Div, l.bitsOf(l.negateIf(xSigns, x)), l.bitsOf(l.negateIf(ySigns, y)))
		return l.negateIf(l.Op(num.Xor, xSigns, ySigns), l.as(t, quotient))
	case y.Kind == lane.Const:
		return l.divideByConstant(x, y.Bits)
	}
	// A lane that does not divide may hold a zero.
	return l.Op(num.Div, x, l.Op(num.Select, l.Op(num.Eq, y, l.Zero(t)), l.Int(t, 1), y))
}

// divideByConstant divides a uint64 by d, which is no power of two. It multiplies by
// 1/d, rounded up to 65 bits, and adds the share of the top one in halves so that
// nothing overflows.
func (l *lowerer) divideByConstant(x *lane.Value, d uint64) *lane.Value {
	width := uint64(bits.Len64(d))
	inverse, _ := bits.Div64(1<<width-d, 0, d)
	m := l.raw(num.U64, inverse+1)

	middle := l.Op(num.Add, l.halves(l.high(x), m), l.high(l.halves(x, m)))
	carry := l.high(l.Op(num.Add, l.halves(x, l.high(m)), l.low(middle)))
	top := l.Op(num.Add, l.Op(num.Add, l.halves(l.high(x), l.high(m)), l.high(middle)), carry)
	return l.shift(num.Shr, l.Op(num.Add, top, l.shift(num.Shr, l.Op(num.Sub, x, top), 1)), width-1)
}
