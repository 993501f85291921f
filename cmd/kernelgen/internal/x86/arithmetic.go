package x86

import (
	"fmt"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// suffix returns the letters that name a type in a mnemonic.
func suffix(t num.Type) string {
	return map[num.Type]string{num.F32: "PS", num.F64: "PD", num.I32: "D", num.U32: "D", num.I64: "Q", num.U64: "Q"}[t]
}

func (t *common) vector(flags machine.Flags, text string, args ...*reg) *reg {
	return t.b.Def(machine.Vector, flags, text, args...)
}

func (t *common) unary(name string, x *reg) *reg {
	return t.vector(machine.LastInMemory, name+" {0}, {d}", x)
}

func (t *common) binary(name string, commutes bool, x, y *reg) *reg {
	return t.vector(binaryFlags(commutes), name+" {1}, {0}, {d}", x, y)
}

func binaryFlags(commutes bool) machine.Flags {
	if commutes {
		return machine.LastInMemory | machine.Commutes
	}
	return machine.LastInMemory
}

// floatTests are the predicates of VCMPPS. All but Ne are false for NaN.
var floatTests = map[num.Op]int{num.Eq: 0, num.Lt: 0x11, num.Le: 0x12, num.Unordered: 3, num.Ne: 4}

// op spells what is neither a comparison nor logic on masks.
func (t *common) op(op num.Op, typ num.Type, args []*reg) *reg {
	x, y, s, name := args[0], args[len(args)-1], suffix(typ), strings.ToUpper(op.String())
	switch op {
	case num.Sqrt:
		return t.unary("VSQRT"+s, x)
	case num.Floor, num.Ceil, num.Trunc:
		mode := map[num.Op]int{num.Floor: 9, num.Ceil: 10, num.Trunc: 11}[op]
		return t.unary(fmt.Sprintf("%s%s $%d,", t.named("VROUND", "VRNDSCALE"), s, mode), x)
	case num.Convert:
		return t.unary(map[num.Type]string{num.I32: "VCVTDQ2PS", num.F32: "VCVTTPS2DQ", num.I64: "VCVTQQ2PD", num.F64: "VCVTTPD2QQ"}[typ], x)
	case num.AndNot:
		return t.binary("VANDNPS", false, y, x)
	case num.And, num.Or, num.Xor:
		name = "V" + name + "PS"
	case num.MulHalves:
		name = "VPMULUDQ"
	case num.Shl, num.Shr:
		name = shiftName(op, typ) + "V" + s
	case num.Min, num.Max:
		name = "VP" + name + map[bool]string{true: "S", false: "U"}[typ.IsSigned()] + s
	default:
		switch {
		case typ.IsFloat():
			return t.embedding(machine.Vector, binaryFlags(op.Commutes()), typ.Size(), "V"+name+s+" {1}, {0}, {d}", x, y)
		case op == num.Mul:
			name = "VPMULL" + s
		default:
			name = "VP" + name + s
		}
	}
	return t.binary(name, op.Commutes(), x, y)
}

func shiftName(op num.Op, typ num.Type) string {
	switch {
	case op == num.Shl:
		return "VPSLL"
	case typ.IsSigned():
		return "VPSRA"
	}
	return "VPSRL"
}

func (t *common) ShiftBy(op num.Op, typ num.Type, x *reg, count uint64) *reg {
	return t.vector(0, fmt.Sprintf("%s%s $%d, {0}, {d}", shiftName(op, typ), suffix(typ), min(count, 64)), x)
}

func (t *common) Pick(op num.Op, typ num.Type, a, b *reg) *reg {
	return t.binary("V"+strings.ToUpper(op.String())+suffix(typ), false, a, b)
}

func (t *common) Shuffle(a, b *reg, words [4]int) *reg {
	switch words {
	case [4]int{0, 4, 1, 5}:
		return t.binary("VUNPCKLPS", false, a, b)
	case [4]int{2, 6, 3, 7}:
		return t.binary("VUNPCKHPS", false, a, b)
	}
	return t.binary(fmt.Sprintf("VSHUFPS $0x%02x,", words[0]|words[1]<<2|(words[2]-4)<<4|(words[3]-4)<<6), false, a, b)
}

// widen converts half of a vector's numbers.
func (t *common) widen(from, to num.Type, x *reg, half int) *reg {
	if half == 1 {
		x = t.vector(0, t.named("VEXTRACTF128", t.either("VEXTRACTF32X4", "VEXTRACTF64X4"))+" $1, {0}, {d:h}", x)
	}
	name := "VPMOVSXDQ"
	switch {
	case from == num.F32:
		name = "VCVTPS2PD"
	case to == num.F64:
		name = "VCVTDQ2PD"
	case from == num.U32:
		name = "VPMOVZXDQ"
	}
	return t.vector(0, name+" {0:h}, {d}", x)
}

// narrowFloats converts two vectors of float64 into one.
func (t *common) narrowFloats(to num.Type, low, high *reg) *reg {
	text := map[num.Type]string{num.F32: "VCVTPD2PS", num.I32: "VCVTTPD2DQ"}[to] + t.either("Y", "") + " {0}, {d:h}"
	if high == nil {
		return t.vector(0, text, low)
	}
	return t.vector(0, t.named("VINSERTF128", t.either("VINSERTF32X4", "VINSERTF64X4"))+" $1, {1:h}, {0}, {d}", t.vector(0, text, low), t.vector(0, text, high))
}

// isZero and isOnes report whether x is a constant with no bit set, and with all.
func isZero(x *reg) bool { return x.Const != "" && strings.Count(x.Const, "\x00") == len(x.Const) }
func isOnes(x *reg) bool { return x.Const != "" && strings.Count(x.Const, "\xff") == len(x.Const) }
