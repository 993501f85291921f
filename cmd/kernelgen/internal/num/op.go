package num

import (
	"cmp"
	"math"
)

// An Op is an operation on numbers. None has an effect or can fail: whatever
// would panic in Go is checked by a statement before it. Unless its comment says
// otherwise, an operation's operands and result have one type.
type Op uint8

// The operations. Those named as in Go or in package math mean the same.
const (
	Move Op = iota // the operand itself
	Add
	Sub
	Mul
	Div // an integer divided by zero gives any value
	Rem
	And
	Or
	Xor
	AndNot
	Shl // the count lies between 0 and the type's width
	Shr
	Not // of a bool, or of each bit
	Neg
	Min
	Max
	Abs
	Sqrt
	Floor
	Ceil
	Trunc
	Copysign
	Eq // this and the next three give a bool
	Ne
	Lt
	Le
	Convert   // to the result's type; a float out of range gives what amd64 gives
	Bits      // the same bits, as another type of that size
	Select    // the second operand if the first is true, else the third
	Canon     // a float, with all bits set if it is NaN
	Computed  // a float, which from here on counts as the result of arithmetic
	Unordered // whether either of two floats is NaN
	MulHalves // the product of the low halves of two uint64
)

var opNames = [...]string{
	"move", "add", "sub", "mul", "div", "rem", "and", "or", "xor", "andnot", "shl", "shr", "not", "neg", "min", "max",
	"abs", "sqrt", "floor", "ceil", "trunc", "copysign", "eq", "ne", "lt", "le",
	"convert", "bits", "select", "canon", "computed", "unordered", "mulhalves",
}

func (op Op) String() string { return opNames[op] }

// Compares reports whether op makes a bool of two numbers.
func (op Op) Compares() bool { return op >= Eq && op <= Le || op == Unordered }

// Commutes reports whether op's two operands can change places.
func (op Op) Commutes() bool {
	switch op {
	case Add, Mul, And, Or, Xor, Min, Max, Eq, Ne, Unordered, MulHalves:
		return true
	}
	return false
}

// Eval returns the result, of type t, of op on args.
func Eval(op Op, t Type, args ...Const) Const {
	x, y := args[0], args[len(args)-1]
	switch {
	case op == Move:
		return x
	case op == Select && x.Bits != 0:
		return args[1]
	case op == Select:
		return y
	case op == Bits:
		return Raw(t, x.Bits)
	case op == Convert:
		return convert(t, x)
	case op.Compares() && x.Type.IsFloat():
		return Truth(compare(op, x.Float(), y.Float()))
	case op.Compares() && x.Type.IsSigned():
		return Truth(compare(op, int64(x.Bits), int64(y.Bits)))
	case op.Compares():
		return Truth(compare(op, x.Bits, y.Bits))
	case t.IsFloat():
		// A float64 has over twice the digits of a float32. So for these operations,
		// rounding to float64 first changes no float32 result.
		if op == Copysign {
			return Float(t, math.Copysign(x.Float(), 0.5-float64(y.Bits>>(t.Width()-1))))
		}
		return Float(t, evalFloat(op, x.Float(), y.Float()))
	case t.IsSigned():
		return Int(t, evalInt(op, int64(x.Bits), int64(y.Bits)))
	}
	return Raw(t, evalInt(op, x.Bits, y.Bits))
}

func compare[T cmp.Ordered](op Op, x, y T) bool {
	switch op {
	case Eq:
		return x == y
	case Ne:
		return x != y
	case Lt:
		return x < y
	case Le:
		return x <= y
	}
	return !(x <= y || y <= x)
}

func evalFloat(op Op, x, y float64) float64 {
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case Neg:
		return -x
	case Min:
		return min(x, y)
	case Max:
		return max(x, y)
	case Abs:
		return math.Abs(x)
	case Sqrt:
		return math.Sqrt(x)
	case Floor:
		return math.Floor(x)
	case Ceil:
		return math.Ceil(x)
	case Trunc:
		return math.Trunc(x)
	case Canon, Computed:
		return x
	}
	panic("num: no " + op.String() + " of floats")
}

func evalInt[T int64 | uint64](op Op, x, y T) T {
	if y == 0 && (op == Div || op == Rem) {
		return 0
	}
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case Rem:
		return x % y
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case AndNot:
		return x &^ y
	case Shl:
		return x << uint64(y)
	case Shr:
		return x >> uint64(y)
	case Not:
		return ^x
	case Neg:
		return -x
	case Min:
		return min(x, y)
	case Max:
		return max(x, y)
	case MulHalves:
		return T(uint32(x)) * T(uint32(y))
	}
	panic("num: no " + op.String() + " of integers")
}

func convert(t Type, x Const) Const {
	switch {
	case x.Type.IsFloat() && t.IsFloat():
		return Float(t, x.Float())
	case x.Type.IsFloat():
		return Raw(t, truncate(t, x.Float()))
	case t == F32 && x.Type.IsSigned():
		return Float(t, float64(float32(int64(x.Bits))))
	case t == F32:
		return Float(t, float64(float32(x.Bits)))
	case t == F64 && x.Type.IsSigned():
		return Float(t, float64(int64(x.Bits)))
	case t == F64:
		return Float(t, float64(x.Bits))
	}
	return Raw(t, x.Bits)
}

// Via returns the signed type through which a float is converted to the integer
// type t: the narrower of int32 and int64 that holds all of t, or else int64.
func Via(t Type) Type {
	if t.Size() == 8 || t == U32 {
		return I64
	}
	return I32
}

// truncate converts x to an integer. Go leaves the result open when x does not
// fit. Kernels fix it: the least value of [Via], which then wraps to t.
func truncate(t Type, x float64) uint64 {
	if t == U64 && x >= 0x1p63 && x < 0x1p64 {
		return uint64(x)
	}
	least := SignBit(Via(t)).Bits
	if limit := -float64(int64(least)); x >= -limit && x < limit {
		return uint64(int64(x))
	}
	return least
}
