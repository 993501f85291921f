package x86

import (
	"fmt"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/choose"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
)

// A loop over a table, such as a law's over its candidates, reads one element for all lanes.
// That needs few instructions of its own: a load can add an index to its base, and in AVX-512
// arithmetic can take its last operand from one number in memory. So the target remembers how it
// made each address and each broadcast, and lets their users go to the source. Whatever is then
// left unused, the builder drops.

// An element is an address that was made as base + index × stride.
type element struct {
	base, index *reg
	stride      int64
}

// A broadcast is a vector that has the number at an address in every lane.
type broadcast struct {
	at   choose.Address
	size int
}

// isScale reports whether an address can multiply its index by n.
func isScale(n int64) bool { return n == 1 || n == 2 || n == 4 || n == 8 }

// indexed spells an address, and returns its registers. They are an instruction's arguments from first on.
func (t *common) indexed(at choose.Address, first int) (string, []*reg) {
	e, ok := t.elements[at.Base]
	if !ok {
		return fmt.Sprintf("%d({%d})", at.Offset, first), []*reg{at.Base}
	}
	if !isScale(e.stride) {
		e.index, e.stride = t.scalar(0, fmt.Sprintf("IMUL3Q $%d, {0}, {d}", e.stride), e.index), 1
	}
	return fmt.Sprintf("%d({%d})({%d}*%d)", at.Offset, first, first+1, e.stride), []*reg{e.base, e.index}
}

// embedding adds an instruction on numbers of the given size, whose last argument may be in
// memory. If that is a broadcast, the instruction reads the number itself. Only shared memory is
// broadcast, which a kernel never changes. But the address may be valid only in the If or Loop
// that loaded from it, and a load outside a loop is best left there.
func (t *common) embedding(class machine.Class, flags machine.Flags, size int, text string, args ...*reg) *reg {
	fits := func(x *reg) bool { return t.avx512 && t.broadcasts[x].size == size && t.b.MadeHere(x) }
	last := len(args) - 1
	kept, loaded := append([]*reg(nil), args[:last]...), args[last]
	if flags&machine.Commutes != 0 && !fits(loaded) {
		kept[last-1], loaded = loaded, kept[last-1]
	}
	if !fits(loaded) {
		return t.b.Def(class, flags, text, args...)
	}
	operand, regs := t.indexed(t.broadcasts[loaded].at, last)
	name, operands, _ := strings.Cut(text, " ")
	text = name + ".BCST " + strings.Replace(operands, fmt.Sprintf("{%d}", last), operand, 1)
	return t.b.Def(class, flags&machine.Tied|machine.Pinned, text, append(kept, regs...)...)
}
