package lane

import (
	"math"
	"math/bits"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// identity returns a simpler value that equals op(args), or nil. It makes no
// operation that a back end might lack.
func (b *Builder) identity(op num.Op, t num.Type, args []*Value) *Value {
	x, y := args[0], args[len(args)-1]
	switch {
	case op == num.Move, op == num.Computed, (op == num.Convert || op == num.Bits) && x.Type == t:
		return x
	case op == num.Bits && x.Is(num.Bits):
		return b.Compute(num.Bits, t, x.Args[0])
	case op == num.Select:
		return b.selectIdentity(x, args[1], y)
	case x.Type == num.Bool:
		return b.logicIdentity(op, x, y)
	case x.Type.IsInt() && len(args) == 2:
		return b.intIdentity(op, x, y)
	}
	return nil
}

func (b *Builder) selectIdentity(mask, yes, no *Value) *Value {
	switch {
	case mask.IsOnes() || yes == no:
		return yes
	case mask.IsZero():
		return no
	case mask.Is(num.Not):
		return b.Op(num.Select, mask.Args[0], no, yes)
	case yes.Is(num.Select) && yes.Args[0] == mask:
		return b.Op(num.Select, mask, yes.Args[1], no)
	case no.Is(num.Select) && no.Args[0] == mask:
		return b.Op(num.Select, mask, yes, no.Args[2])
	case yes.Is(num.Select) && yes.Args[2] == no && yes.Type != num.Bool:
		return b.Op(num.Select, b.Op(num.And, mask, yes.Args[0]), yes.Args[1], no)
	case yes.Is(num.Select) && yes.Args[1] == no && yes.Type != num.Bool:
		return b.Op(num.Select, b.Op(num.AndNot, mask, yes.Args[0]), yes.Args[2], no)
	case no.Is(num.Select) && no.Args[2] == yes && yes.Type != num.Bool:
		return b.Op(num.Select, b.Op(num.AndNot, no.Args[0], mask), no.Args[1], yes)
	case no.Is(num.Select) && no.Args[1] == yes && yes.Type != num.Bool:
		return b.Op(num.Select, b.Op(num.Or, mask, no.Args[0]), yes, no.Args[2])
	case yes.Type != num.Bool:
		return nil
	case yes.IsOnes():
		return b.Op(num.Or, mask, no)
	case no.IsOnes():
		return b.Op(num.Not, b.Op(num.AndNot, mask, yes))
	}
	return b.Op(num.Or, b.Op(num.And, mask, yes), b.Op(num.AndNot, no, mask))
}

func (b *Builder) logicIdentity(op num.Op, x, y *Value) *Value {
	switch {
	case op == num.Not && x.Is(num.Not):
		return x.Args[0]
	case op == num.Not:
		return nil
	case op == num.Ne:
		return b.Op(num.Xor, x, y)
	case op == num.Eq:
		return b.Op(num.Not, b.Op(num.Xor, x, y))
	case op == num.And && y.Is(num.Not):
		return b.Op(num.AndNot, x, y.Args[0])
	case op == num.And && x.Is(num.Not):
		return b.Op(num.AndNot, y, x.Args[0])
	case op == num.AndNot && y.Is(num.Not):
		return b.Op(num.And, x, y.Args[0])
	case op == num.AndNot && x.IsOnes():
		return b.Op(num.Not, y)
	case op == num.Xor && y.IsOnes():
		return b.Op(num.Not, x)
	}
	return b.bitIdentity(op, x, y)
}

func (b *Builder) bitIdentity(op num.Op, x, y *Value) *Value {
	switch {
	case op == num.And && (y.IsOnes() || x == y), op == num.Or && (y.IsZero() || x == y),
		op == num.Xor && y.IsZero(), op == num.AndNot && (y.IsZero() || x.IsZero()):
		return x
	case op == num.And && y.IsZero(), op == num.Or && y.IsOnes():
		return y
	case op == num.AndNot && (y.IsOnes() || x == y), op == num.Xor && x == y:
		return b.Zero(x.Type)
	}
	return nil
}

func (b *Builder) intIdentity(op num.Op, x, y *Value) *Value {
	if y.Kind != Const {
		if op == num.Le && x.IsZero() && y.NeverNegative() {
			return b.Const(num.Truth(true))
		}
		return b.bitIdentity(op, x, y)
	}
	c, positive := y.Bits, y.NeverNegative()
	under := positive && x.NeverNegative() && x.Bound() < c
	switch {
	case c == 0 && (op == num.Add || op == num.Sub || op == num.Shl || op == num.Shr),
		c == 1 && (op == num.Mul || op == num.Div), under && (op == num.Min || op == num.Rem),
		op == num.And && c&(c+1) == 0 && x.Bound() <= c:
		return x
	case c == 0 && (op == num.Mul || op == num.MulHalves), op == num.Shr && x.NeverNegative() && x.Bound()>>c == 0:
		return b.Zero(x.Type)
	case under && (op == num.Lt || op == num.Le):
		return b.Const(num.Truth(true))
	case op == num.Lt && c == 0 && x.NeverNegative():
		return b.Const(num.Truth(false))
	case op == num.Mul && positive && bits.OnesCount64(c) == 1:
		return b.Op(num.Shl, x, b.Int(x.Type, int64(bits.TrailingZeros64(c))))
	}
	return b.bitIdentity(op, x, y)
}

// NeverNegative reports whether no lane of an integer can be under zero.
func (v *Value) NeverNegative() bool { return !v.Type.IsSigned() || v.Bound() <= math.MaxInt64 }

// Bound returns a number that no lane of an integer exceeds, not even one that
// holds garbage. It is the greatest uint64 if the integer may be negative.
func (v *Value) Bound() uint64 { return v.bound(6) }

func (v *Value) bound(depth int) uint64 {
	unknown := num.Ones(v.Type).Bits
	if v.Kind == Const {
		return v.Bits
	}
	if v.Kind == Load && !v.Mem.Type.IsSigned() {
		return num.Ones(v.Mem.Type).Bits
	}
	if v.Kind != Compute || depth == 0 || !v.Args[len(v.Args)-1].Type.IsInt() {
		return unknown
	}
	largest := unknown
	if v.Type.IsSigned() {
		largest = ^num.SignBit(v.Type).Bits
	}
	last := v.Args[len(v.Args)-1]
	x, y := v.Args[max(0, len(v.Args)-2)].bound(depth-1), last.bound(depth-1)
	result := unknown
	switch small := x|y < 1<<32; {
	case v.Op == num.And:
		result = min(x, y)
	case v.Op == num.Convert, v.Op == num.Bits, v.Op == num.AndNot:
		result = x
	case v.Op == num.Shr && last.Kind == Const && x <= largest:
		result = x >> y
	case v.Op == num.Shl && last.Kind == Const && x <= largest>>y:
		result = x << y
	case v.Op == num.Rem && last.Kind == Const && y > 0 && max(x, y) <= largest:
		result = y - 1
	case v.Op == num.Min && max(x, y) <= largest:
		result = min(x, y)
	case v.Op == num.Select, v.Op == num.Max:
		result = max(x, y)
	case v.Op == num.Or, v.Op == num.Xor:
		result = 1<<bits.Len64(x|y) - 1
	case v.Op == num.Add && small:
		result = x + y
	case v.Op == num.Mul && small:
		result = x * y
	}
	if result > largest {
		return unknown
	}
	return result
}
