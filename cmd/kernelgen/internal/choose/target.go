package choose

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lower"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// Reg is a machine register's value.
type Reg = machine.Reg

// An Address is a scalar register plus an offset in bytes.
type Address struct {
	Base   *Reg
	Offset int64
}

func (a Address) plus(bytes int64) Address { return Address{a.Base, a.Offset + bytes} }

// A Target spells small steps in one instruction set, through the builder that it
// was made with. A piece is 16 bytes of a vector. A size is in bytes, and for a mask
// it is that of the numbers that the mask selects among.
type Target interface {
	lower.Target
	machine.Arch
	Arithmetic
	Memory
	Control
}

// Arithmetic is a Target's work on vectors and masks.
type Arithmetic interface {
	// Truth returns a mask with all lanes, or none.
	Truth(all bool) *Reg
	// Op computes on operands of type t. Convert goes to the other type of t's size,
	// between float and signed integer. With Bool, it is logic on masks.
	Op(op num.Op, t num.Type, args ...*Reg) *Reg
	ShiftBy(op num.Op, t num.Type, x *Reg, count uint64) *Reg
	Select(size int, mask, yes, no *Reg) *Reg
	// Pick returns a if it is less (for Min) or greater (for Max) than b, and else b.
	// It returns nil if no instruction does that.
	Pick(op num.Op, t num.Type, a, b *Reg) *Reg
	// Widen converts the lower or upper half of x's 32-bit lanes to 64 bits, and Narrow
	// joins two such halves. high is nil if there is only one. With Bool, both resize a mask.
	Widen(from, to num.Type, x *Reg, half int) *Reg
	Narrow(from, to num.Type, low, high *Reg) *Reg
	// Shuffle makes each piece of the result from four of the eight words in that
	// piece of a and b. It knows the orders that this package uses.
	Shuffle(a, b *Reg, words [4]int) *Reg
}

// Memory is a Target's loads and stores, and its moves of single lanes. A load's
// flags say how freely it may be moved and reused.
type Memory interface {
	Load(at Address, bytes int, flags machine.Flags) *Reg
	Store(at Address, bytes int, x *Reg)
	// LoadNarrow and StoreNarrow move count integers of 8 or 16 bits that lie side by side.
	LoadNarrow(at Address, t num.Type, count int, flags machine.Flags) *Reg
	StoreNarrow(at Address, t num.Type, count int, x *Reg)
	// Broadcast loads one number into each 32-bit or 64-bit lane. Above a narrow one is garbage.
	Broadcast(at Address, size int, flags machine.Flags) *Reg
	// LoadPiece replaces the nth piece of x, which is nil for the first.
	LoadPiece(x *Reg, n int, at Address, flags machine.Flags) *Reg
	StorePiece(x *Reg, n int, at Address)
	// Piece returns the nth piece of x as a first piece, and SetPiece puts one back.
	Piece(x *Reg, n int) *Reg
	SetPiece(x *Reg, n int, piece *Reg) *Reg
	// LoadInto and StoreFrom move size bytes at an offset in the first piece. For
	// LoadInto, piece is nil at offset 0, and the bytes not loaded are garbage.
	LoadInto(piece *Reg, offset, size int, at Address, flags machine.Flags) *Reg
	StoreFrom(piece *Reg, offset, size int, at Address)
	// ToScalar extends with zeros. FromScalar sets 8 bytes, and piece is nil at offset 0.
	ToScalar(piece *Reg, offset, size int) *Reg
	FromScalar(piece *Reg, offset int, x *Reg) *Reg
}

// Control is a Target's work on scalars, and its tests.
type Control interface {
	// Argument returns a pointer that the function was given, and Frame the start of its frame.
	Argument(name string, offset int) *Reg
	Frame() *Reg
	// LoadScalar loads 4 or 8 bytes, and extends with zeros.
	LoadScalar(at Address, size int, flags machine.Flags) *Reg
	// ScalarOp does Add, Sub, Xor, or an unsigned Div.
	ScalarOp(op num.Op, x, y *Reg) *Reg
	// Index returns base + index × stride.
	Index(base, index *Reg, stride int64) *Reg
	// Compare tests Eq, Ne, Lt or Le.
	Compare(op num.Op, t num.Type, x, y *Reg) machine.Instr
	// Any tests whether a mask has any of its first count lanes.
	Any(size, count int, mask *Reg) machine.Instr
	// Spend takes from the budget of work, and tests whether less than floor is left.
	Spend(work, floor int) machine.Instr
	// NextGroup counts so many rows as done, and tests whether as many are left.
	NextGroup(lanes int) machine.Instr
}

// A Permuter is a Target that can fill a vector with any words of two others, and
// store just some words of a vector.
type Permuter interface {
	Permute(a, b *Reg, words []uint32) *Reg
	// Blend takes the words whose bits are set from b, and the others from a.
	Blend(a, b *Reg, words uint16) *Reg
	StoreSome(at Address, x *Reg, words uint16)
}

// A Masker is a Target whose instructions can leave out the lanes outside a mask. Its
// methods return nil for an operation that cannot.
type Masker interface {
	// Update returns op(x, y) in the lanes of the mask, and x in the others.
	Update(op num.Op, t num.Type, mask, x, y *Reg) *Reg
	// Refine returns the lanes of the mask in which the comparison op(x, y) holds.
	Refine(op num.Op, t num.Type, mask, x, y *Reg) *Reg
}

// A Joiner is a Target whose vectors have two pieces.
type Joiner interface {
	// Join returns the first piece of a with the second of b.
	Join(a, b *Reg) *Reg
}

// A Tripler is a Target that loads and stores rows of three words in one step.
type Tripler interface {
	LoadTriples(at Address) [3]*Reg
	StoreTriples(at Address, fields [3]*Reg)
}
