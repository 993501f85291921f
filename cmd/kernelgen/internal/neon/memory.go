package neon

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/choose"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// address spells an address whose base is the instruction's first argument.
func address(at choose.Address) string { return fmt.Sprintf("%d({0})", at.Offset) }

// pointAt puts such an address in R16, for the instructions that take no offset.
func pointAt(at choose.Address) string { return fmt.Sprintf("ADD $%d, {0}, R16; ", at.Offset) }

// units names a lane by its size, and moves the load or store of a vector's first bytes.
var (
	units = map[int]string{1: "B", 2: "H", 4: "S", 8: "D"}
	moves = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}
)

func (t *target) Load(at choose.Address, bytes int, flags machine.Flags) *reg {
	return t.b.Def(machine.Vector, flags, moves[bytes]+" "+address(at)+", {d:f}", at.Base)
}

func (t *target) Store(at choose.Address, bytes int, x *reg) {
	t.b.Do(moves[bytes]+" {1:f}, "+address(at), at.Base, x)
}

func (t *target) LoadNarrow(at choose.Address, typ num.Type, count int, flags machine.Flags) *reg {
	x, e := t.Load(at, count*typ.Size(), flags), encoding{"uxtl", 0x2f00a400}
	if typ.IsSigned() {
		e = encoding{"sxtl", 0x0f00a400}
	}
	for width := uint32(typ.Width()); width < 32; width *= 2 {
		x = t.word(encoding{fmt.Sprint(e.name, ".", width), e.bits | width<<16}, x)
	}
	return x
}

func (t *target) StoreNarrow(at choose.Address, typ num.Type, count int, x *reg) {
	if x = t.word(encoding{"xtn.4h", 0x0e612800}, x); typ.Size() == 1 {
		x = t.word(encoding{"xtn.8b", 0x0e212800}, x)
	}
	t.Store(at, count*typ.Size(), x)
}

func (t *target) Broadcast(at choose.Address, size int, flags machine.Flags) *reg {
	return t.b.Def(machine.Vector, flags, fmt.Sprintf("%sVLD1R (R16), [{d}.%s%d]", pointAt(at), units[size], 16/size), at.Base)
}

// A vector is one piece.

func (t *target) LoadPiece(_ *reg, _ int, at choose.Address, flags machine.Flags) *reg {
	return t.Load(at, 16, flags)
}
func (t *target) StorePiece(x *reg, _ int, at choose.Address) { t.Store(at, 16, x) }
func (t *target) Piece(x *reg, _ int) *reg                    { return x }
func (t *target) SetPiece(_ *reg, _ int, piece *reg) *reg     { return piece }

func (t *target) LoadInto(piece *reg, offset, size int, at choose.Address, flags machine.Flags) *reg {
	if piece == nil {
		return t.Broadcast(at, size, flags)
	}
	text := fmt.Sprintf("ADD $%d, {1}, R16; VLD1 (R16), {d}.%s[%d]", at.Offset, units[size], offset/size)
	return t.b.Def(machine.Vector, flags|machine.Tied, text, piece, at.Base)
}

func (t *target) StoreFrom(piece *reg, offset, size int, at choose.Address) {
	if offset == 0 && size >= 4 {
		t.Store(at, size, piece)
		return
	}
	t.b.Do(fmt.Sprintf("%sVST1 {1}.%s[%d], (R16)", pointAt(at), units[size], offset/size), at.Base, piece)
}

func (t *target) ToScalar(piece *reg, offset, size int) *reg {
	return t.scalar(fmt.Sprintf("VMOV {0}.%s[%d], {d}", units[size], offset/size), piece)
}

func (t *target) FromScalar(piece *reg, offset int, x *reg) *reg {
	if piece == nil {
		return t.b.Def(machine.Vector, 0, "FMOVD {0}, {d:f}", x)
	}
	return t.b.Def(machine.Vector, machine.Tied, fmt.Sprintf("VMOV {1}, {d}.D[%d]", offset/8), piece, x)
}

// LoadTriples goes through the spare registers, since the instruction needs three in a row.
// No vector is moved from memory to memory between its steps, which would overwrite V31.
func (t *target) LoadTriples(at choose.Address) (fields [3]*reg) {
	t.b.Do(pointAt(at)+"VLD3 (R16), [V29.S4, V30.S4, V31.S4]", at.Base)
	for i := range fields {
		fields[i] = t.b.Def(machine.Vector, machine.Fresh, fmt.Sprintf("VMOV V%d.B16, {d}.B16", 29+i))
	}
	return fields
}

func (t *target) StoreTriples(at choose.Address, fields [3]*reg) {
	t.b.Do(pointAt(at)+"VMOV {1}.B16, V29.B16; VMOV {2}.B16, V30.B16; VMOV {3}.B16, V31.B16; VST3 [V29.S4, V30.S4, V31.S4], (R16)",
		at.Base, fields[0], fields[1], fields[2])
}
