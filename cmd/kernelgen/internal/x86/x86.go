// Package x86 spells kernels in AVX2 and AVX-512, for Go's assembler. That puts an
// instruction's result last, and its operands in the reverse of Intel's order.
package x86

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/choose"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

type reg = machine.Reg

// These registers are never handed out. Nor are AX, DX, K0 and the last vector, which
// hold values within one step. Assembly may overwrite R14 and X15, which Go restores.
const (
	frame  = "R12"
	left   = "R13" // rows
	budget = "R14"
)

var scalarNames = []string{"BX", "CX", "SI", "DI", "R8", "R9", "R10", "R11"}

// common is what AVX2 and AVX-512 spell alike.
type common struct {
	b      *machine.Builder
	avx512 bool
	wide   bool   // whether a vector has 64 bytes, and not 32
	pool   string // the symbol of the constants

	elements   map[*reg]element
	broadcasts map[*reg]broadcast
}

func newCommon(b *machine.Builder, pool string, avx512, wide bool) common {
	return common{b, avx512, wide, pool, map[*reg]element{}, map[*reg]broadcast{}}
}

// either returns the first text for vectors of 32 bytes, and the second for those of 64.
func (t *common) either(narrow, wide string) string {
	if t.wide {
		return wide
	}
	return narrow
}

// named returns the first mnemonic for AVX2, and the second for AVX-512, whose further
// registers the first cannot reach.
func (t *common) named(avx2, avx512 string) string {
	if t.avx512 {
		return avx512
	}
	return avx2
}

func (t *common) Bytes() int {
	if t.wide {
		return 64
	}
	return 32
}

func (t *common) Registers(class machine.Class) (list []int) {
	first, end := 0, len(scalarNames)
	switch class {
	case machine.Vector:
		if end = 15; t.avx512 {
			end = 31
		}
	case machine.Mask:
		first = 1
	}
	for i := first; i < end; i++ {
		list = append(list, i)
	}
	return list
}

// Operand takes x and y for the 16-byte and the 32-byte view of a vector, and h for its lower half.
func (t *common) Operand(p machine.Place, how string) string {
	switch {
	case p.Area == machine.InFrame:
		return fmt.Sprintf("%d(%s)", p.At, frame)
	case p.Area == machine.InPool:
		return fmt.Sprintf("%s+%d(SB)", t.pool, p.At)
	case p.Class == machine.Scalar:
		return scalarNames[p.At]
	case p.Class == machine.Mask:
		return fmt.Sprint("K", p.At)
	case how == "h":
		how = t.either("x", "y")
	case how == "":
		how = t.either("y", "z")
	}
	return fmt.Sprint(strings.ToUpper(how), p.At)
}

// scratch returns the spare register of a class, and the instruction that moves such values.
func (t *common) scratch(class machine.Class) (name, move string) {
	return [...]string{t.either("Y", "Z") + t.named("15", "31"), "K0", "AX"}[class], [...]string{"VMOVUPS", "KMOVW", "MOVQ"}[class]
}

func (t *common) Move(to, from machine.Place) string {
	scratch, move := t.scratch(to.Class)
	if to.Area != machine.InRegister && from.Area != machine.InRegister {
		return fmt.Sprintf("%s %s, %s; %[1]s %[3]s, %s", move, t.Operand(from, ""), scratch, t.Operand(to, ""))
	}
	return fmt.Sprintf("%s %s, %s", move, t.Operand(from, ""), t.Operand(to, ""))
}

func (t *common) Zero(p machine.Place) string {
	name, move := t.scratch(p.Class)
	if p.Area == machine.InRegister {
		name = t.Operand(p, "")
	}
	text := strings.ReplaceAll([...]string{"VXORPS _, _, _", "KXORW _, _, _", "MOVQ $0, _"}[p.Class], "_", name)
	if p.Area != machine.InRegister {
		text += fmt.Sprintf("; %s %s, %s", move, name, t.Operand(p, ""))
	}
	return text
}

func (t *common) Enter() string {
	return fmt.Sprintf("MOVQ rows+0(FP), %s; MOVQ $%d, %s; LEAQ %d(SP), %s; ANDQ $-%d, %[5]s", left, choose.Budget, budget, t.Bytes()-1, frame, t.Bytes())
}

func (t *common) Leave(result int) string {
	return fmt.Sprintf("MOVQ rows+0(FP), AX; SUBQ %s, AX; MOVQ AX, did+%d(FP); VZEROUPPER; RET", left, result)
}

func (t *common) Saturates() bool { return false }

func (t *common) scalar(flags machine.Flags, text string, args ...*reg) *reg {
	return t.b.Def(machine.Scalar, flags, text, args...)
}

func (t *common) Argument(name string, offset int) *reg {
	return t.scalar(0, fmt.Sprintf("MOVQ %s+%d(FP), {d}", name, offset))
}

func (t *common) Frame() *reg { return t.scalar(0, "MOVQ "+frame+", {d}") }

func (t *common) LoadScalar(at choose.Address, size int, flags machine.Flags) *reg {
	operand, regs := t.indexed(at, 0)
	return t.scalar(flags, map[int]string{4: "MOVL ", 8: "MOVQ "}[size]+operand+", {d}", regs...)
}

// immediate returns a scalar's value if that is a constant which fits in an instruction.
func immediate(x *reg) (int64, bool) {
	if x.Const == "" {
		return 0, false
	}
	n := int64(binary.LittleEndian.Uint64([]byte(x.Const)))
	return n, n >= math.MinInt32 && n <= math.MaxInt32
}

func (t *common) ScalarOp(op num.Op, x, y *reg) *reg {
	if n, ok := immediate(y); ok && op == num.Add {
		return t.scalar(0, fmt.Sprintf("LEAQ %d({0}), {d}", n), x)
	}
	if op == num.Div {
		return t.scalar(0, "MOVQ {0}, AX; XORL DX, DX; DIVQ {1}; MOVQ AX, {d}", x, y)
	}
	return t.scalar(machine.Tied|machine.LastInMemory, strings.ToUpper(op.String())+"Q {1}, {d}", x, y)
}

func (t *common) Index(base, index *reg, stride int64) *reg {
	text := "IMUL3Q $%d, {1}, AX; LEAQ ({0})(AX*1), {d}"
	if isScale(stride) {
		text = "LEAQ ({0})({1}*%d), {d}"
	}
	sum := t.scalar(0, fmt.Sprintf(text, stride), base, index)
	t.elements[sum] = element{base, index, stride}
	return sum
}

func (t *common) Compare(op num.Op, typ num.Type, x, y *reg) machine.Instr {
	jumps := map[num.Op][2]string{num.Eq: {"JEQ", "JNE"}, num.Ne: {"JNE", "JEQ"}, num.Lt: {"JCS", "JCC"}, num.Le: {"JLS", "JHI"}}
	if typ.IsSigned() {
		jumps[num.Lt], jumps[num.Le] = [2]string{"JLT", "JGE"}, [2]string{"JLE", "JGT"}
	}
	return machine.Instr{Text: "CMPQ {0}, {1}", Flags: machine.LastInMemory, Args: []*reg{x, y}, Jumps: jumps[op]}
}

func (t *common) Spend(work, floor int) machine.Instr {
	text := fmt.Sprintf("SUBQ $%d, %s", work, budget)
	if floor != 0 {
		text += fmt.Sprintf("; CMPQ %s, $%d", budget, floor)
	}
	return machine.Instr{Text: text, Jumps: [2]string{"JLT", "JGE"}}
}

func (t *common) NextGroup(lanes int) machine.Instr {
	return machine.Instr{Text: fmt.Sprintf("SUBQ $%d, %s; CMPQ %[2]s, $%[1]d", lanes, left), Jumps: [2]string{"JGE", "JLT"}}
}
