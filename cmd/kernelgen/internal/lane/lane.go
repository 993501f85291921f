// Package lane is the form of a kernel in which each value has one number for
// each of several rows. It stands between the front end and the back ends, and
// does not say how many lanes there are.
//
// It has no branches. Both sides of an if are computed for all lanes, and Select
// picks each lane's result by a mask, which is a value of type Bool. A lane that
// did not take a side holds garbage there, which nothing looks at. Two kinds of
// value hold others:
//
//   - An If may skip its body when no lane is in its mask. Whatever the body
//     defines is then zero, and can still be used after it.
//   - A Loop runs its body, and again while any lane is in its mask. Whatever the
//     body defines can be used after it, and is as the last turn left it.
//
// Stores to rows come last, after every Trap. So a group of rows that meets a
// trap has changed nothing, and can be done again by scalar code.
package lane

import (
	"go/token"
	"iter"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// A Func is a kernel's work on one group of rows.
type Func struct {
	Setup []*Value // the same for every group
	Body  []*Value
	// Params is as in flow.Func.
	Params []*flow.Root
}

// A Kind says what a value is.
type Kind uint8

// The kinds of value. A Load or Store at a fixed place in a row or a shared
// parameter has no index or mask. Package lower takes the masks away.
const (
	Const   Kind = iota // Bits, in every lane; it stands in no list
	Compute             // Op(Args)
	Load                // Args: index, mask
	Store               // Args: value, index, mask
	Trap                // gives the group up if any lane is in Args[0]
	Phi                 // Args[0] in a loop's first turn, then the last turn's Args[1]
	If                  // Args: mask
	Loop                // Args: mask
)

// A Value is one operation, and its result if it has a Type.
type Value struct {
	ID   int
	Kind Kind
	Op   num.Op
	Type num.Type
	Bits uint64
	Args []*Value
	Mem  Mem
	Body []*Value
	// Uniform is set if all lanes hold the same number.
	Uniform bool
	// Bounded marks a Loop that runs to its end, and spends nothing of the budget of work.
	Bounded bool
	// Seldom marks an If that is nearly always skipped. Nothing after it uses its values.
	Seldom bool
	Pos    token.Pos

	scope *scope
}

// A Mem is what a Load or Store touches. In a root, a lane's number lies at
// Offset + index × Stride. In an array, it is the lane's element with that index.
//
// An index is valid only in the lanes of its mask, and at least one lane must be there.
type Mem struct {
	Root           *flow.Root
	Array          *Array
	Type           num.Type
	Offset, Stride int64
	// Safe marks a load that may run with no lane in its mask.
	Safe bool
}

// An Array is scratch memory, of which each lane has its own.
type Array struct {
	Type num.Type
	Len  int64
}

// Shared reports whether all lanes see the same memory.
func (m Mem) Shared() bool { return m.Root != nil && m.Root.Space != flow.Row }

// Const returns the number of a constant.
func (v *Value) Const() num.Const { return num.Const{Type: v.Type, Bits: v.Bits} }

// Is reports whether v is the result of op.
func (v *Value) Is(op num.Op) bool { return v.Kind == Compute && v.Op == op }

// IsZero reports whether v is a constant with no bit set.
func (v *Value) IsZero() bool { return v.Kind == Const && v.Bits == 0 }

// IsOnes reports whether v is a constant with every bit set, which for a Bool is true.
func (v *Value) IsOnes() bool { return v.Kind == Const && v.Const() == num.Ones(v.Type) }

// SameList reports whether two values stand in one list.
func (v *Value) SameList(other *Value) bool { return v.scope == other.scope }

// Index returns the index of a Load or Store, or nil if it has none.
func (v *Value) Index() *Value {
	switch {
	case v.Kind == Load && len(v.Args) > 0:
		return v.Args[0]
	case v.Kind == Store && len(v.Args) > 1:
		return v.Args[1]
	}
	return nil
}

// All yields the values of the lists, each before those in its body.
func All(lists ...[]*Value) iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, list := range lists {
			for _, v := range list {
				if !yield(v) {
					return
				}
				if v.Body == nil {
					continue
				}
				for inner := range All(v.Body) {
					if !yield(inner) {
						return
					}
				}
			}
		}
	}
}

// Cost estimates how many instructions the list takes, for one turn of each loop.
func Cost(list []*Value) (cost int) {
	for v := range All(list) {
		weight := 1
		switch index := v.Index(); {
		case v.Is(num.Bits), v.Kind == Phi:
			weight = 0
		case v.Is(num.Div), v.Is(num.Rem), v.Is(num.Sqrt):
			weight = 5
		case index != nil && !index.Uniform:
			weight = 16
		}
		cost += weight
	}
	return cost
}

// markUniform sets Uniform, by taking it away from whatever depends on a row.
func (f *Func) markUniform() {
	for v := range All(f.Setup, f.Body) {
		v.Uniform = v.Kind != Load || v.Mem.Shared()
	}
	for changed := true; changed; {
		changed = false
		for v := range All(f.Body) {
			for i, arg := range v.Args {
				if v.Uniform && !arg.Uniform && (v.Kind != Load || i == 0) {
					v.Uniform, changed = false, true
				}
			}
		}
	}
}
