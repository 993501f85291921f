package neon

import (
	"bytes"
	"fmt"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// An encoding is an instruction on four 32-bit lanes, with all its registers V0.
type encoding struct {
	name string
	bits uint32
}

// on returns the instruction for lanes of type t. One bit makes them 64 bits wide.
func (e encoding) on(t num.Type) encoding {
	if t.Size() == 8 {
		return encoding{e.name + ".2d", e.bits | 1<<22}
	}
	return encoding{e.name + ".4s", e.bits}
}

var (
	logic = map[num.Op]encoding{
		num.And: {"and", 0x4e201c00}, num.AndNot: {"bic", 0x4e601c00}, num.Or: {"orr", 0x4ea01c00}, num.Xor: {"eor", 0x6e201c00}, num.Not: {"not", 0x6e205800},
	}
	// The comparisons test for "greater", so their operands change places.
	floats = map[num.Op]encoding{
		num.Add: {"fadd", 0x4e20d400}, num.Sub: {"fsub", 0x4ea0d400}, num.Mul: {"fmul", 0x6e20dc00}, num.Div: {"fdiv", 0x6e20fc00},
		num.Min: {"fmin", 0x4ea0f400}, num.Max: {"fmax", 0x4e20f400},
		num.Eq: {"fcmeq", 0x4e20e400}, num.Lt: {"fcmgt", 0x6ea0e400}, num.Le: {"fcmge", 0x6e20e400},
		num.Neg: {"fneg", 0x6ea0f800}, num.Abs: {"fabs", 0x4ea0f800}, num.Sqrt: {"fsqrt", 0x6ea1f800},
		num.Floor: {"frintm", 0x4e219800}, num.Ceil: {"frintp", 0x4ea18800}, num.Trunc: {"frintz", 0x4ea19800},
		num.Convert: {"fcvtzs", 0x4ea1b800},
	}
	signed = map[num.Op]encoding{
		num.Min: {"smin", 0x4ea06c00}, num.Max: {"smax", 0x4ea06400}, num.Lt: {"cmgt", 0x4ea03400}, num.Le: {"cmge", 0x4ea03c00},
		num.Shr: {"sshl", 0x4ea04400}, num.Convert: {"scvtf", 0x4e21d800},
	}
	integers = map[num.Op]encoding{
		num.Add: {"add", 0x4ea08400}, num.Sub: {"sub", 0x6ea08400}, num.Mul: {"mul", 0x4ea09c00}, num.Neg: {"neg", 0x6ea0b800},
		num.Min: {"umin", 0x6ea06c00}, num.Max: {"umax", 0x6ea06400},
		num.Eq: {"cmeq", 0x6ea08c00}, num.Lt: {"cmhi", 0x6ea03400}, num.Le: {"cmhs", 0x6ea03c00},
		num.Shl: {"ushl", 0x6ea04400}, num.Shr: {"ushl", 0x6ea04400},
	}
	shuffles = map[[4]int]encoding{
		{0, 4, 1, 5}: {"zip1.4s", 0x4e803800}, {2, 6, 3, 7}: {"zip2.4s", 0x4e807800},
		{0, 1, 4, 5}: {"zip1.2d", 0x4ec03800}, {2, 3, 6, 7}: {"zip2.2d", 0x4ec07800},
		{0, 2, 4, 6}: {"uzp1.4s", 0x4e801800}, {1, 3, 5, 7}: {"uzp2.4s", 0x4e805800},
	}
	narrow = encoding{"xtn.2s", 0x0ea12800}
)

// upper is the bit that makes an instruction take the upper half of a vector.
const upper = 1 << 30

func (t *target) word(e encoding, args ...*reg) *reg {
	if len(args) == 1 {
		return t.b.Def(machine.Vector, 0, fmt.Sprintf("WORD $(%#08x | {d:n} | {0:n}<<5) // %s {d}, {0}", e.bits, e.name), args...)
	}
	return t.b.Def(machine.Vector, 0, fmt.Sprintf("WORD $(%#08x | {d:n} | {0:n}<<5 | {1:n}<<16) // %s {d}, {0}, {1}", e.bits, e.name), args...)
}

func (t *target) Has(op num.Op, typ num.Type) bool {
	if typ.IsFloat() {
		return floats[op].name != ""
	}
	return op != num.Ne && (typ.Size() == 4 || op != num.Mul && op != num.Min && op != num.Max)
}

func (t *target) Saturates() bool { return true }

func (t *target) Truth(all bool) *reg {
	if all {
		return t.b.Const(machine.Vector, bytes.Repeat([]byte{0xff}, 16))
	}
	return t.b.Const(machine.Vector, make([]byte, 16))
}

func (t *target) Op(op num.Op, typ num.Type, args ...*reg) *reg {
	switch op {
	case num.Lt, num.Le:
		args = []*reg{args[1], args[0]}
	case num.Shr: // a shift to the left, by a negative count
		args = []*reg{args[0], t.Op(num.Neg, typ, args[1])}
	case num.MulHalves:
		return t.word(encoding{"umull.2d", 0x2ea0c000}, t.word(narrow, args[0]), t.word(narrow, args[1]))
	}
	switch {
	case logic[op].name != "":
		return t.word(logic[op], args...)
	case typ.IsFloat():
		return t.word(floats[op].on(typ), args...)
	case typ.IsSigned() && signed[op].name != "":
		return t.word(signed[op].on(typ), args...)
	}
	return t.word(integers[op].on(typ), args...)
}

// ShiftBy encodes the count beside the lanes' width, in one field.
func (t *target) ShiftBy(op num.Op, typ num.Type, x *reg, count uint64) *reg {
	width := typ.Width()
	e, field := encoding{"ushr", 0x6f000400}, 2*width-min(count, width)
	switch {
	case op == num.Shl && count >= width:
		return t.Truth(false)
	case op == num.Shl:
		e, field = encoding{"shl", 0x4f005400}, width+count
	case typ.IsSigned():
		e = encoding{"sshr", 0x4f000400}
	}
	return t.word(encoding{fmt.Sprintf("%s.%d by %d", e.name, width, count), e.bits | uint32(field)<<16}, x)
}

func (t *target) Select(_ int, mask, yes, no *reg) *reg {
	switch zero := t.Truth(false); {
	case no == zero:
		return t.Op(num.And, num.Bool, mask, yes)
	case yes == zero:
		return t.Op(num.AndNot, num.Bool, no, mask)
	}
	return t.b.Def(machine.Vector, machine.Tied, "VBIT {1}.B16, {2}.B16, {d}.B16", no, mask, yes)
}

func (t *target) Pick(num.Op, num.Type, *reg, *reg) *reg { return nil }

func (t *target) Widen(from, to num.Type, x *reg, half int) *reg {
	e := encoding{"sxtl", 0x0f20a400}
	switch from {
	case num.F32:
		e = encoding{"fcvtl", 0x0e617800}
	case num.U32:
		e = encoding{"uxtl", 0x2f20a400}
	}
	if half == 1 {
		e = encoding{e.name + "2", e.bits | upper}
	}
	if x = t.word(e, x); from == num.I32 && to == num.F64 {
		return t.Op(num.Convert, num.I64, x)
	}
	return x
}

func (t *target) Narrow(from, to num.Type, low, high *reg) *reg {
	e := encoding{"fcvtn", 0x0e616800}
	switch {
	case from != num.F64:
		return t.Shuffle(low, high, [4]int{0, 2, 4, 6})
	case to == num.I32:
		e, low, high = encoding{"sqxtn", 0x0ea14800}, t.Op(num.Convert, from, low), t.Op(num.Convert, from, high)
	}
	text := fmt.Sprintf("WORD $(%#08x | {d:n} | {1:n}<<5) // %s2 {d}, {1}", e.bits|upper, e.name)
	return t.b.Def(machine.Vector, machine.Tied, text, t.word(e, low), high)
}

func (t *target) Shuffle(a, b *reg, words [4]int) *reg { return t.word(shuffles[words], a, b) }
