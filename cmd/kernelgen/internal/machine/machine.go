// Package machine holds a kernel as instructions on as many registers as it
// likes, fits those into a processor's real ones, and prints the assembly.
//
// It does not know what any instruction does. An instruction is a line of text
// with holes for its operands, and a few flags. The code keeps the shape of
// package lane: a list, in which an If or a Loop holds a list of its own.
package machine

import (
	"go/token"
	"iter"
)

// A Class is a kind of register.
type Class uint8

// The classes. A processor with no mask registers keeps its masks in vectors.
const (
	Vector Class = iota
	Mask
	Scalar
	classes
)

// A Reg is a value that one instruction defines, or a constant.
type Reg struct {
	Class Class
	// Const is the bytes of a constant. It lies in memory, and is loaded as needed.
	Const string

	id    int
	scope *scope
	life
}

// A Kind says how an instruction affects the order of execution.
type Kind uint8

// The kinds. The text of the last three is a test that sets the flags.
const (
	Plain Kind = iota
	Phi        // Args[0] in a loop's first turn, then the last turn's Args[1]
	Trap       // if the test holds, return from the function
	If         // if it holds, run Body; if not, make what Body defines zero
	Loop       // run Body, and again while it holds
)

// Flags describe an instruction.
type Flags uint8

// The flags.
const (
	// LastInMemory lets the last argument stay in memory.
	LastInMemory Flags = 1 << iota
	// Commutes lets the last two arguments change places.
	Commutes
	// Tied marks an instruction that overwrites its first argument. The result's
	// register gets a copy of that first, and the text names only the result.
	Tied
	// Pinned keeps an instruction inside the If or Loop where it was made.
	Pinned
	// Fresh is as Pinned, and never reuses an earlier result: memory may have changed.
	Fresh
	// Seldom puts the body of an If out of the way. Nothing after it may use its values.
	Seldom
)

// An Instr is one or a few instructions of the processor.
type Instr struct {
	Kind Kind
	// Text has lines parted by "; ". In it, {d} is the result and {0} to {9} are the
	// arguments. Letters after a colon, as in {0:x}, are passed to [Arch.Operand].
	Text  string
	Flags Flags
	Dst   *Reg
	Args  []*Reg
	// Jumps name the jumps that are taken if a test holds, and if it does not.
	Jumps [2]string
	Body  []*Instr
	Pos   token.Pos

	// The instruction's place in the code. For an If or Loop, Body lies between the two.
	start, end int
}

// all yields the instructions of a list, each before those in its body.
func all(list []*Instr) iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for _, in := range list {
			if !yield(in) {
				return
			}
			if in.Body == nil {
				continue
			}
			for inner := range all(in.Body) {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

// A Place says where a value is: in a register, in the stack frame, or among the constants.
type Place struct {
	Class Class
	Area  Area
	At    int // the register's number, or an offset in bytes
}

// An Area is a kind of Place.
type Area uint8

// The areas.
const (
	InRegister Area = iota
	InFrame
	InPool
)

// An Arch is what this package needs to know of a processor.
type Arch interface {
	// Registers lists those of a class that may be handed out.
	Registers(Class) []int
	// Bytes returns the size of a vector.
	Bytes() int
	// Operand spells a place. how is what followed the colon in the text.
	Operand(p Place, how string) string
	// Move returns the text that copies a value, also from memory to memory.
	Move(to, from Place) string
	// Zero returns the text that clears a register or a place in the frame.
	Zero(Place) string
	// Enter and Leave return the start and the end of a function whose result lies
	// at the given offset among its arguments. Leave comes after the label "done".
	// The frame's size includes Bytes to spare, for aligning it.
	Enter() string
	Leave(result int) string
}
