// Package neon spells kernels in arm64's NEON, for Go's assembler.
//
// That assembler lacks most vector instructions. They are written as a WORD: the
// instruction's encoding, with its registers' numbers shifted in, and its name in a comment.
package neon

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/choose"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

type reg = machine.Reg

// These registers are never handed out. Nor are R16 and V29 to V31, which hold values
// within one step.
const (
	pool   = "R19"
	frame  = "R20"
	left   = "R21" // rows
	budget = "R22"
)

// A mask is a vector, with all bits set in each of its lanes.
type target struct {
	b      *machine.Builder
	symbol string
}

// Target returns a target that builds with b, and finds its constants at the symbol pool.
func Target(b *machine.Builder, pool string) choose.Target { return &target{b, pool} }

func (t *target) Bytes() int { return 16 }

func (t *target) Registers(class machine.Class) (list []int) {
	for i := range [...]int{machine.Vector: 29, machine.Scalar: 16}[class] {
		list = append(list, i)
	}
	return list
}

// Operand takes n for a register's bare number, and f for a vector as loads and stores name it.
func (t *target) Operand(p machine.Place, how string) string {
	switch {
	case p.Area == machine.InFrame:
		return fmt.Sprintf("%d(%s)", p.At, frame)
	case p.Area == machine.InPool:
		return fmt.Sprintf("%d(%s)", p.At, pool)
	case p.Class == machine.Scalar:
		return fmt.Sprint("R", p.At)
	}
	return fmt.Sprint(map[string]string{"": "V", "f": "F", "n": ""}[how], p.At)
}

func (t *target) Move(to, from machine.Place) string {
	move, scratch := "FMOVQ", "F31"
	if to.Class == machine.Scalar {
		move, scratch = "MOVD", "R16"
	}
	switch dst, src := t.Operand(to, "f"), t.Operand(from, "f"); {
	case to.Area != machine.InRegister && from.Area != machine.InRegister:
		return fmt.Sprintf("%s %s, %s; %[1]s %[3]s, %s", move, src, scratch, dst)
	case to.Area == from.Area && to.Class == machine.Vector:
		return fmt.Sprintf("VMOV V%d.B16, V%d.B16", from.At, to.At)
	default:
		return fmt.Sprintf("%s %s, %s", move, src, dst)
	}
}

func (t *target) Zero(p machine.Place) string {
	switch {
	case p.Class == machine.Scalar:
		return "MOVD ZR, " + t.Operand(p, "")
	case p.Area == machine.InRegister:
		return fmt.Sprintf("VMOVI $0, V%d.B16", p.At)
	}
	return "VMOVI $0, V31.B16; FMOVQ F31, " + t.Operand(p, "")
}

// Enter starts the frame past the word at which Go keeps the link register.
func (t *target) Enter() string {
	return fmt.Sprintf("MOVD rows+0(FP), %s; MOVD $%d, %s; ADD $16, RSP, %s; MOVD $%s(SB), %s", left, choose.Budget, budget, frame, t.symbol, pool)
}

func (t *target) Leave(result int) string {
	return fmt.Sprintf("MOVD rows+0(FP), R16; SUB %s, R16; MOVD R16, did+%d(FP); RET", left, result)
}

func (t *target) scalar(text string, args ...*reg) *reg {
	return t.b.Def(machine.Scalar, 0, text, args...)
}

func (t *target) Argument(name string, offset int) *reg {
	return t.scalar(fmt.Sprintf("MOVD %s+%d(FP), {d}", name, offset))
}

func (t *target) Frame() *reg { return t.scalar("MOVD " + frame + ", {d}") }

func (t *target) LoadScalar(at choose.Address, size int, flags machine.Flags) *reg {
	return t.b.Def(machine.Scalar, flags, map[int]string{4: "MOVWU ", 8: "MOVD "}[size]+address(at)+", {d}", at.Base)
}

func (t *target) ScalarOp(op num.Op, x, y *reg) *reg {
	return t.scalar(map[num.Op]string{num.Add: "ADD", num.Sub: "SUB", num.Xor: "EOR", num.Div: "UDIV"}[op]+" {1}, {0}, {d}", x, y)
}

func (t *target) Index(base, index *reg, stride int64) *reg {
	return t.scalar(fmt.Sprintf("MOVD $%d, R16; MADD R16, {0}, {1}, {d}", stride), base, index)
}

func (t *target) Compare(op num.Op, typ num.Type, x, y *reg) machine.Instr {
	jumps := map[num.Op][2]string{num.Eq: {"BEQ", "BNE"}, num.Ne: {"BNE", "BEQ"}, num.Lt: {"BLO", "BHS"}, num.Le: {"BLS", "BHI"}}
	if typ.IsSigned() {
		jumps[num.Lt], jumps[num.Le] = [2]string{"BLT", "BGE"}, [2]string{"BLE", "BGT"}
	}
	return machine.Instr{Text: "CMP {1}, {0}", Args: []*reg{x, y}, Jumps: jumps[op]}
}

// Any folds the mask into its lower half, which a scalar can hold.
func (t *target) Any(_, _ int, mask *reg) machine.Instr {
	fold := "WORD $(0x6ea0a41f | {0:n}<<5 | {0:n}<<16) // umaxp.4s V31, {0}, {0}"
	return machine.Instr{Text: fold + "; FMOVD F31, R16; CMP $0, R16", Args: []*reg{mask}, Jumps: [2]string{"BNE", "BEQ"}}
}

func (t *target) Spend(work, floor int) machine.Instr {
	return machine.Instr{Text: fmt.Sprintf("SUB $%d, %s; CMP $%d, %[2]s", work, budget, floor), Jumps: [2]string{"BLT", "BGE"}}
}

func (t *target) NextGroup(lanes int) machine.Instr {
	return machine.Instr{Text: fmt.Sprintf("SUB $%d, %s; CMP $%[1]d, %[2]s", lanes, left), Jumps: [2]string{"BGE", "BLT"}}
}
