package flow

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// FixNaNs makes the bits of every NaN the same on all processors.
//
// The rule of the language is that a computed NaN has all its bits set, while a
// NaN that is only copied keeps its bits. Processors do not follow it, and
// mending each result would double the work. But arithmetic cannot tell one NaN
// from another, so it is enough to mend a value where its bits can be seen: when
// it is stored, turned into an integer, or asked for its sign. A variable that
// may also hold a copied value cannot be mended late, so whatever is computed
// for it is mended on the way in.
func FixNaNs(f *Func) {
	stmts := slices.Collect(Stmts(f.Body))
	copied, seen := make([]bool, len(f.Vars)), make([]bool, len(f.Vars))
	isCopied := func(x Operand) bool {
		if x.Var == nil {
			return x.IsNaN()
		}
		return copied[x.Var.ID]
	}
	// shown returns the arguments of s whose bits matter as they are.
	shown := func(s *Stmt) []Operand {
		switch {
		case s.Kind == Store, s.Kind == Compute && s.Op == num.Bits && !s.Blind:
			return s.Args
		case s.Kind == Compute && s.Op == num.Copysign && !s.Blind:
			return s.Args[1:]
		case passesOn(s) && copied[s.Dst.ID] && seen[s.Dst.ID]:
			return s.Args
		}
		return nil
	}
	for grew := true; grew; {
		grew = false
		mark := func(set []bool, v *Var) {
			grew = grew || !set[v.ID]
			set[v.ID] = true
		}
		for _, s := range stmts {
			if s.Kind == Load || s.Kind == Compute && s.Op == num.Bits || passesOn(s) && slices.ContainsFunc(s.Args, isCopied) {
				mark(copied, s.Dst)
			}
			for _, arg := range shown(s) {
				if arg.Var != nil {
					mark(seen, arg.Var)
				}
			}
		}
	}
	for b := range Blocks(f.Body) {
		var mended []Stmt
		for _, s := range b.Stmts {
			s.Args = slices.Clone(s.Args)
			args := shown(&s)
			for i, arg := range args {
				if arg.Var != nil && arg.Type.IsFloat() && !copied[arg.Var.ID] {
					v := f.NewVar(arg.Type)
					mended = append(mended, Stmt{Op: num.Canon, Dst: v, Args: []Operand{arg}, Pos: s.Pos})
					args[i] = v.Operand()
				}
			}
			mended = append(mended, s)
		}
		b.Stmts = mended
	}
}

// passesOn reports whether the result of s is one of its arguments, bit for bit.
func passesOn(s *Stmt) bool { return s.Kind == Compute && (s.Op == num.Move || s.Op == num.Select) }
