package x86

import (
	"bytes"
	"fmt"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/choose"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// In AVX2 a mask is a vector, with all bits set in each of its lanes.
type avx2 struct{ common }

// AVX2 returns a target that builds with b, and finds its constants at the symbol pool.
func AVX2(b *machine.Builder, pool string) choose.Target {
	return &avx2{newCommon(b, pool, false, false)}
}

func (t *avx2) Has(op num.Op, typ num.Type) bool {
	if typ.IsFloat() {
		return op.Compares()
	}
	return typ.Size() == 4 && (op == num.Min || op == num.Max)
}

func (t *avx2) Truth(all bool) *reg {
	if all {
		return t.b.Const(machine.Vector, bytes.Repeat([]byte{0xff}, 32))
	}
	return t.b.Const(machine.Vector, make([]byte, 32))
}

func (t *avx2) Op(op num.Op, typ num.Type, args ...*reg) *reg {
	switch {
	case op == num.Not:
		return t.op(num.Xor, typ, []*reg{args[0], t.Truth(true)})
	case op.Compares() && typ.IsFloat():
		return t.binary(fmt.Sprintf("VCMP%s $%d,", suffix(typ), floatTests[op]), op.Commutes(), args[0], args[1])
	case op == num.Eq:
		return t.binary("VPCMPEQ"+suffix(typ), true, args[0], args[1])
	case op == num.Lt:
		return t.binary("VPCMPGT"+suffix(typ), false, args[1], args[0])
	}
	return t.op(op, typ, args)
}

func (t *avx2) Select(_ int, mask, yes, no *reg) *reg {
	switch {
	case isOnes(yes) && isZero(no):
		return mask
	case isZero(no):
		return t.Op(num.And, num.Bool, mask, yes)
	case isZero(yes):
		return t.Op(num.AndNot, num.Bool, no, mask)
	case isOnes(yes):
		return t.Op(num.Or, num.Bool, mask, no)
	}
	return t.vector(machine.LastInMemory, "VBLENDVPS {0}, {2}, {1}, {d}", mask, no, yes)
}

func (t *avx2) Join(a, b *reg) *reg { return t.binary("VBLENDPS $0xf0,", false, a, b) }

func (t *avx2) Widen(from, to num.Type, x *reg, half int) *reg { return t.widen(from, to, x, half) }

func (t *avx2) Narrow(from, to num.Type, low, high *reg) *reg {
	if from == num.F64 {
		return t.narrowFloats(to, low, high)
	}
	if high == nil {
		high = low
	}
	// The shuffle works within pieces, so it leaves the two middle quarters exchanged.
	return t.unary("VPERMPD $0xd8,", t.Shuffle(low, high, [4]int{0, 2, 4, 6}))
}

func (t *avx2) Any(size, count int, mask *reg) machine.Instr {
	return machine.Instr{Text: fmt.Sprintf("VTESTPS {0:%s}, {0:%[1]s}", views[size*count]), Args: []*reg{mask}, Jumps: [2]string{"JNE", "JEQ"}}
}

// StoreNarrow packs the low bytes of each piece at its start, and stores those.
func (t *avx2) StoreNarrow(at choose.Address, typ num.Type, count int, x *reg) {
	order := make([]byte, 16)
	for i := range 4 * typ.Size() {
		order[i] = byte(i/typ.Size()*4 + i%typ.Size())
	}
	packed := t.binary("VPSHUFB", false, x, t.b.Const(machine.Vector, bytes.Repeat(order, 2)))
	for n := range count / 4 {
		t.StoreFrom(t.Piece(packed, n), 0, 4*typ.Size(), choose.Address{Base: at.Base, Offset: at.Offset + int64(n*4*typ.Size())})
	}
}
