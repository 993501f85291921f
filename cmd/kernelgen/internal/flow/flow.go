// Package flow is the scalar form of a kernel: what one row does, with every
// call inlined and every struct taken apart into numbers.
//
// A [Func] is a list of blocks and loops. A block jumps only forward, or to the
// first block of a loop that it is in. Variables may be assigned many times.
// Loads and stores stand in the order of the source, so this form gives Go's
// result even when slices overlap, and the portable code is printed from it.
package flow

import (
	"go/token"
	"go/types"
	"iter"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// A Func is a kernel's work on one row.
type Func struct {
	Body []Node
	// Params has a root for each parameter. If the kernel selects rows there is
	// one more: a row of one bool, which receives the result.
	Params []*Root
	// Tables are the slices that the kernel can reach from its parameters.
	Tables []*Root
	Vars   []*Var // indexed by ID
}

// A Node is a [*Block] or a [*Loop].
type Node interface{ First() *Block }

// A Block runs its statements, then goes to Then if Cond is true and to Else if
// not. A nil block is the end of the row.
type Block struct {
	Stmts      []Stmt
	Cond       Operand
	Then, Else *Block
	Pos        token.Pos // of the condition
}

// A Loop starts with a block, and a jump to that block starts another turn.
type Loop struct {
	Body []Node
	// Bounded is set if whoever calls the assembly limits the number of turns.
	Bounded bool
}

// First returns the block itself.
func (b *Block) First() *Block { return b }

// First returns the block where each turn starts.
func (l *Loop) First() *Block { return l.Body[0].First() }

// Jump makes the block always go on at to.
func (b *Block) Jump(to *Block) { b.Cond, b.Then, b.Else = Const(num.Truth(true)), to, to }

// Blocks yields every block among nodes, in order, with those of loops.
func Blocks(nodes []Node) iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for _, node := range nodes {
			switch node := node.(type) {
			case *Block:
				if !yield(node) {
					return
				}
			case *Loop:
				for b := range Blocks(node.Body) {
					if !yield(b) {
						return
					}
				}
			}
		}
	}
}

// Stmts yields every statement among nodes, in order.
func Stmts(nodes []Node) iter.Seq[*Stmt] {
	return func(yield func(*Stmt) bool) {
		for b := range Blocks(nodes) {
			for i := range b.Stmts {
				if !yield(&b.Stmts[i]) {
					return
				}
			}
		}
	}
}

// A Var holds one number.
type Var struct {
	ID   int
	Type num.Type
}

// NewVar adds a variable to f.
func (f *Func) NewVar(t num.Type) *Var {
	v := &Var{len(f.Vars), t}
	f.Vars = append(f.Vars, v)
	return v
}

// An Operand is a variable or, if Var is nil, a constant. Its Type is set either way.
type Operand struct {
	num.Const
	Var *Var
}

// Const returns c as an operand.
func Const(c num.Const) Operand { return Operand{Const: c} }

// Operand returns v as an operand.
func (v *Var) Operand() Operand { return Operand{num.Const{Type: v.Type}, v} }

// A Kind says what a statement does.
type Kind uint8

// The kinds of statement. A check panics as Go does, and all its arguments are
// int64 but for a divisor.
const (
	Compute      Kind = iota // Dst = Op(Args)
	Load                     // Dst = From
	Store                    // To = Args[0]
	Copy                     // To = From, for whole arrays; with no From, To = zeros
	Call                     // Dst = kernel.Text(Args), in portable code only
	CheckIndex               // 0 <= Args[0] < Args[1]
	CheckSlice               // 0 <= Args[0] <= Args[1] <= Args[2] <= Args[3]
	CheckDivisor             // Args[0] != 0
	CheckShift               // Args[0] >= 0
	Panic                    // with Text, or as a nil pointer does if Text is empty
	Rare                     // leaves the row to portable code, for the sake of function Text
)

// A Stmt is one step of a block.
type Stmt struct {
	Kind     Kind
	Op       num.Op
	Dst      *Var
	Args     []Operand
	To, From Cell
	Text     string
	// Blind marks the inside of package kernel's functions, whose results do not
	// depend on the bits of a NaN.
	Blind bool
	// Go's message for a failed check tells which of its first arguments were unsigned
	// in the source, and whether it was an array that was sliced.
	Unsigned [3]bool
	OfArray  bool
	Pos      token.Pos
}

// Reads yields the variables that s reads.
func (s *Stmt) Reads() iter.Seq[*Var] {
	return func(yield func(*Var) bool) {
		for _, list := range [...][]Operand{s.Args, s.To.Index, s.From.Index} {
			for _, arg := range list {
				if arg.Var != nil && !yield(arg.Var) {
					return
				}
			}
		}
	}
}

// A Space says where a root's memory is.
type Space uint8

// The spaces.
const (
	Row    Space = iota // an element of a slice, one for each row
	Shared              // a parameter passed by value
	Table               // the elements of a slice that all rows read
	Local               // a variable of the row
)

// A Root is a piece of memory that no other root overlaps, as long as the
// caller's slices do not.
type Root struct {
	Space Space
	Name  string
	Type  types.Type // of the row, value, table element or variable
	Size  int64      // of Type, on 64-bit architectures
	// Param is the root's place in Func.Params. For a table it is that of the
	// parameter that holds the slice, and Header is where in it the slice is.
	Param  int
	Header *Column
	// Resliced is set if the kernel may read a table up to its capacity.
	Resliced bool
	// Pointer is set for a shared parameter that is passed by its address.
	Pointer bool
	// Unchecked is set for a table whose index is valid wherever it is in scope.
	Unchecked bool
}

// A Step leads from a value to a part of it: to the field with that number, or
// as one of these constants says.
type Step int

// The steps that are not fields.
const (
	Element Step = -1 - iota
	Length
	Capacity
)

// A Column is the numbers that one path leads to from a root, such as
// p.Legs[i].Angle for every i. With no array on the path, it is one number.
type Column struct {
	Root   *Root
	Path   []Step
	Type   num.Type
	Offset int64 // of the first number, in bytes on 64-bit architectures
	Dims   []Dim // one for each Element in Path
}

// A Dim describes one array on a column's path. A table's Len is -1.
type Dim struct{ Len, Stride int64 }

// Count returns how many numbers the column has. It is negative in a table.
func (c *Column) Count() int64 {
	count := int64(1)
	for _, dim := range c.Dims {
		count *= dim.Len
	}
	return count
}

// A Cell is one number of a column. In a Copy it has fewer indexes than the
// column has dimensions, and stands for all the numbers under them.
type Cell struct {
	Column *Column
	Index  []Operand
}
