package x86

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/choose"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// address spells an address whose base is the instruction's first argument.
func address(at choose.Address) string { return fmt.Sprintf("%d({0})", at.Offset) }

// views names the part of a vector register that has so many bytes, and units an integer.
var (
	views = map[int]string{16: "x", 32: "y", 64: "z"}
	units = map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}
)

func (t *common) Load(at choose.Address, bytes int, flags machine.Flags) *reg {
	return t.vector(flags, fmt.Sprintf("VMOVUPS %s, {d:%s}", address(at), views[bytes]), at.Base)
}

func (t *common) Store(at choose.Address, bytes int, x *reg) {
	t.b.Do(fmt.Sprintf("VMOVUPS {1:%s}, %s", views[bytes], address(at)), at.Base, x)
}

func (t *common) LoadNarrow(at choose.Address, typ num.Type, count int, flags machine.Flags) *reg {
	name := "VPMOVZX"
	if typ.IsSigned() {
		name = "VPMOVSX"
	}
	return t.vector(flags, fmt.Sprintf("%s%sD %s, {d:%s}", name, units[typ.Size()], address(at), views[4*count]), at.Base)
}

func (t *common) Broadcast(at choose.Address, size int, flags machine.Flags) *reg {
	name := map[int]string{1: "VPBROADCASTB", 2: "VPBROADCASTW", 4: "VBROADCASTSS", 8: "VBROADCASTSD"}[size]
	operand, regs := t.indexed(at, 0)
	x := t.vector(flags, name+" "+operand+", {d}", regs...)
	t.broadcasts[x] = broadcast{at, size}
	return x
}

func (t *common) LoadPiece(x *reg, n int, at choose.Address, flags machine.Flags) *reg {
	if x == nil {
		return t.Load(at, 16, flags)
	}
	return t.vector(flags, fmt.Sprintf("%s $%d, %s, {1}, {d}", t.named("VINSERTF128", "VINSERTF32X4"), n, address(at)), at.Base, x)
}

func (t *common) StorePiece(x *reg, n int, at choose.Address) {
	if n == 0 {
		t.Store(at, 16, x)
		return
	}
	t.b.Do(fmt.Sprintf("%s $%d, {1}, %s", t.named("VEXTRACTF128", "VEXTRACTF32X4"), n, address(at)), at.Base, x)
}

func (t *common) Piece(x *reg, n int) *reg {
	if n == 0 {
		return x
	}
	return t.vector(0, fmt.Sprintf("%s $%d, {0}, {d:x}", t.named("VEXTRACTF128", "VEXTRACTF32X4"), n), x)
}

func (t *common) SetPiece(x *reg, n int, piece *reg) *reg {
	return t.vector(0, fmt.Sprintf("%s $%d, {1:x}, {0}, {d}", t.named("VINSERTF128", "VINSERTF32X4"), n), x, piece)
}

func (t *common) LoadInto(piece *reg, offset, size int, at choose.Address, flags machine.Flags) *reg {
	if piece == nil {
		name := map[int]string{1: "VPBROADCASTB", 2: "VPBROADCASTW", 4: "VMOVSS", 8: "VMOVSD"}[size]
		return t.vector(flags, name+" "+address(at)+", {d:x}", at.Base)
	}
	return t.vector(flags, fmt.Sprintf("VPINSR%s $%d, %s, {1:x}, {d:x}", units[size], offset/size, address(at)), at.Base, piece)
}

func (t *common) StoreFrom(piece *reg, offset, size int, at choose.Address) {
	name := map[[2]int]string{{0, 8}: "VMOVSD", {8, 8}: "VMOVHPS", {0, 4}: "VMOVSS"}[[2]int{offset, size}]
	if name == "" {
		name = fmt.Sprintf("VPEXTR%s $%d,", units[size], offset/size)
	}
	t.b.Do(name+" {1:x}, "+address(at), at.Base, piece)
}

func (t *common) ToScalar(piece *reg, offset, size int) *reg {
	if offset == 0 {
		return t.scalar(0, "VMOV"+units[size]+" {0:x}, {d}", piece)
	}
	return t.scalar(0, fmt.Sprintf("VPEXTR%s $%d, {0:x}, {d}", units[size], offset/size), piece)
}

func (t *common) FromScalar(piece *reg, offset int, x *reg) *reg {
	if piece == nil {
		return t.vector(0, "VMOVQ {0}, {d:x}", x)
	}
	return t.vector(0, fmt.Sprintf("VPINSRQ $%d, {0}, {1:x}, {d:x}", offset/8), x, piece)
}
