package x86

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/choose"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// In AVX-512 a mask has a register of its own, with a bit for each lane. The bits
// above its lanes hold garbage. The code needs the extensions F, VL, BW and DQ.
type avx512 struct{ common }

// AVX512 returns a target that builds with b, and finds its constants at the symbol pool.
func AVX512(b *machine.Builder, pool string) choose.Target {
	return &avx512{newCommon(b, pool, true, true)}
}

// HalfAVX512 is [AVX512] with vectors of 32 bytes.
func HalfAVX512(b *machine.Builder, pool string) choose.Target {
	return &avx512{newCommon(b, pool, true, false)}
}

func (t *avx512) Has(op num.Op, typ num.Type) bool {
	return op.Compares() || typ.IsInt() && op != num.Neg && op != num.Not
}

func (t *avx512) mask(flags machine.Flags, text string, args ...*reg) *reg {
	return t.b.Def(machine.Mask, flags, text, args...)
}

func (t *avx512) maskConst(bits uint16) *reg {
	return t.b.Const(machine.Mask, binary.LittleEndian.AppendUint64(nil, uint64(bits)))
}

func (t *avx512) Truth(all bool) *reg {
	if all {
		return t.maskConst(math.MaxUint16)
	}
	return t.maskConst(0)
}

var (
	maskLogic = map[num.Op]string{
		num.And: "KANDW {1}, {0}, {d}", num.Or: "KORW {1}, {0}, {d}", num.Xor: "KXORW {1}, {0}, {d}",
		num.AndNot: "KANDNW {0}, {1}, {d}", num.Not: "KNOTW {0}, {d}",
	}
	intTests = map[num.Op]int{num.Eq: 0, num.Lt: 1, num.Le: 2, num.Ne: 4}
)

func (t *avx512) Op(op num.Op, typ num.Type, args ...*reg) *reg {
	switch {
	case typ == num.Bool:
		return t.mask(0, maskLogic[op], args...)
	case !op.Compares():
		return t.op(op, typ, args)
	}
	return t.embedding(machine.Mask, binaryFlags(op.Commutes()), typ.Size(), comparison(op, typ)+" {1}, {0}, {d}", args...)
}

func (t *avx512) Refine(op num.Op, typ num.Type, mask, x, y *reg) *reg {
	return t.embedding(machine.Mask, binaryFlags(op.Commutes()), typ.Size(), comparison(op, typ)+" {2}, {1}, {0}, {d}", mask, x, y)
}

func (t *avx512) Update(op num.Op, typ num.Type, mask, x, y *reg) *reg {
	name := map[num.Op]string{num.Add: "ADD", num.Sub: "SUB"}[op]
	if name == "" {
		return nil
	}
	if typ.IsInt() {
		name = "P" + name
	}
	return t.embedding(machine.Vector, machine.Tied|machine.LastInMemory, typ.Size(), "V"+name+suffix(typ)+" {2}, {d}, {1}, {d}", x, mask, y)
}

// comparison returns the mnemonic and the predicate that make a mask.
func comparison(op num.Op, typ num.Type) string {
	name, test := "VPCMPU", intTests[op]
	switch {
	case typ.IsFloat():
		name, test = "VCMP", floatTests[op]
	case typ.IsSigned():
		name = "VPCMP"
	}
	return fmt.Sprintf("%s%s $%d,", name, suffix(typ), test)
}

func (t *avx512) Select(size int, mask, yes, no *reg) *reg {
	if isZero(no) {
		return t.vector(machine.LastInMemory, fmt.Sprintf("VMOVDQU%d.Z {1}, {0}, {d}", 8*size), mask, yes)
	}
	return t.vector(machine.LastInMemory, "VPBLENDM"+units[size]+" {2}, {1}, {0}, {d}", mask, no, yes)
}

func (t *avx512) Widen(from, to num.Type, x *reg, half int) *reg {
	switch {
	case from != num.Bool:
		return t.widen(from, to, x, half)
	case half == 0:
		return x
	}
	return t.mask(0, t.either("KSHIFTRW $4", "KSHIFTRW $8")+", {0}, {d}", x)
}

func (t *avx512) Narrow(from, to num.Type, low, high *reg) *reg {
	switch {
	case from == num.F64:
		return t.narrowFloats(to, low, high)
	case from == num.Bool && high == nil:
		return low
	case from == num.Bool && !t.wide:
		return t.Op(num.Or, num.Bool, t.Op(num.And, num.Bool, low, t.maskConst(0xf)), t.mask(0, "KSHIFTLW $4, {0}, {d}", high))
	case from == num.Bool:
		return t.mask(0, "KUNPCKBW {0}, {1}, {d}", low, high)
	case high == nil:
		high = low
	}
	evens := make([]uint32, t.Bytes()/4)
	for i := range evens {
		evens[i] = uint32(2 * i)
	}
	return t.Permute(low, high, evens)
}

func (t *avx512) Any(_, count int, mask *reg) machine.Instr {
	if count < 8 {
		mask, count = t.Op(num.And, num.Bool, mask, t.maskConst(1<<count-1)), 8
	}
	return machine.Instr{Text: "KORTEST" + units[count/8] + " {0}, {0}", Args: []*reg{mask}, Jumps: [2]string{"JNE", "JEQ"}}
}

func (t *avx512) StoreNarrow(at choose.Address, typ num.Type, count int, x *reg) {
	t.b.Do(fmt.Sprintf("VPMOVD%s {1:%s}, %s", units[typ.Size()], views[4*count], address(at)), at.Base, x)
}

func (t *avx512) Permute(a, b *reg, words []uint32) *reg {
	var bytes []byte
	for _, word := range words {
		bytes = binary.LittleEndian.AppendUint32(bytes, word)
	}
	order := t.b.Const(machine.Vector, bytes)
	if a == b {
		return t.binary("VPERMPS", false, order, a)
	}
	return t.vector(machine.Tied|machine.LastInMemory, "VPERMT2PS {2}, {1}, {d}", a, order, b)
}

func (t *avx512) Blend(a, b *reg, words uint16) *reg { return t.Select(4, t.maskConst(words), b, a) }

func (t *avx512) StoreSome(at choose.Address, x *reg, words uint16) {
	if int(words) == 1<<(t.Bytes()/4)-1 {
		t.Store(at, t.Bytes(), x)
		return
	}
	t.b.Do("VMOVUPS {1}, {2}, "+address(at), at.Base, x, t.maskConst(words))
}
