// Package num defines the numbers of the kernel language and the operations on
// them. [Eval] is the meaning of each operation: constants are folded with it,
// the interpreter runs on it, and every back end must give the same bits.
package num

import (
	"go/types"
	"math"
	"strconv"
)

// A Type is the type of one number. Go's int, uint and uintptr count as 64 bits
// wide on every architecture, so that a kernel's result does not depend on it.
type Type uint8

// The types. The zero Type is that of a statement with no result.
const (
	None Type = iota
	Bool
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F32
	F64
)

var typeNames = [...]string{"", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64"}

// String returns the type's name in Go.
func (t Type) String() string { return typeNames[t] }

// Size returns the bytes that a value takes in memory.
func (t Type) Size() int { return [...]int{0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8}[t] }

// Width returns the size in bits.
func (t Type) Width() uint64 { return 8 * uint64(t.Size()) }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t >= F32 }

// IsInt reports whether t is an integer type, signed or not.
func (t Type) IsInt() bool { return t >= I8 && t <= U64 }

// IsSigned reports whether t is a signed integer type.
func (t Type) IsSigned() bool { return t >= I8 && t <= I64 }

// Unsigned returns the unsigned integer type of t's size.
func (t Type) Unsigned() Type { return [...]Type{1: U8, 2: U16, 4: U32, 8: U64}[t.Size()] }

// Signed returns the signed integer type of t's size.
func (t Type) Signed() Type { return t.Unsigned() - U8 + I8 }

var basics = map[types.BasicKind]Type{
	types.Bool: Bool, types.Float32: F32, types.Float64: F64,
	types.Int8: I8, types.Int16: I16, types.Int32: I32, types.Int64: I64, types.Int: I64,
	types.Uint8: U8, types.Uint16: U16, types.Uint32: U32, types.Uint64: U64, types.Uint: U64, types.Uintptr: U64,
}

// Of returns the Type of a Go type, or None if that is not a number or a bool.
func Of(t types.Type) Type {
	if basic, ok := types.Default(t).Underlying().(*types.Basic); ok {
		return basics[basic.Kind()]
	}
	return None
}

// A Const is a number. Its Bits are 0 or 1 for a bool, the IEEE 754 encoding for
// a float, and for an integer its value extended to 64 bits, by the sign if it has one.
type Const struct {
	Type Type
	Bits uint64
}

// Raw returns the number of type t that the low bits of bits encode.
func Raw(t Type, bits uint64) Const {
	spare := 64 - t.Width()
	switch {
	case t == Bool:
		bits &= 1
	case t.IsSigned():
		bits = uint64(int64(bits<<spare) >> spare)
	default:
		bits = bits << spare >> spare
	}
	return Const{t, bits}
}

// Int returns n, wrapped to the integer type t.
func Int(t Type, n int64) Const { return Raw(t, uint64(n)) }

// Float returns x, rounded to the float type t. A NaN gets all its bits set.
func Float(t Type, x float64) Const {
	switch {
	case math.IsNaN(x):
		return Ones(t)
	case t == F32:
		return Const{t, uint64(math.Float32bits(float32(x)))}
	}
	return Const{t, math.Float64bits(x)}
}

// Truth returns b as a Const.
func Truth(b bool) Const {
	if b {
		return Const{Bool, 1}
	}
	return Const{Bool, 0}
}

// Ones returns the number of type t that has all its bits set.
func Ones(t Type) Const { return Raw(t, math.MaxUint64) }

// SignBit returns the number of type t that has only its highest bit set.
func SignBit(t Type) Const { return Raw(t, 1<<(t.Width()-1)) }

// Float returns the value of a float.
func (c Const) Float() float64 {
	if c.Type == F32 {
		return float64(math.Float32frombits(uint32(c.Bits)))
	}
	return math.Float64frombits(c.Bits)
}

// IsNaN reports whether c is a float that is not a number.
func (c Const) IsNaN() bool { return c.Type.IsFloat() && math.IsNaN(c.Float()) }

// String returns the shortest text that gives the value back.
func (c Const) String() string {
	switch {
	case c.Type == Bool:
		return strconv.FormatBool(c.Bits != 0)
	case c.Type.IsFloat():
		return strconv.FormatFloat(c.Float(), 'g', -1, int(c.Type.Width()))
	case c.Type.IsSigned():
		return strconv.FormatInt(int64(c.Bits), 10)
	}
	return strconv.FormatUint(c.Bits, 10)
}
