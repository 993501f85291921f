package flow

import "slices"

// Prune deletes the statements that no store to a row, check or branch depends
// on. Inlining leaves many, since it copies every field of a struct that is
// passed by value.
func Prune(f *Func) {
	vars, columns := make([]bool, len(f.Vars)), map[*Column]bool{}
	needed := func(s *Stmt) bool {
		switch s.Kind {
		case Compute, Load, Call:
			return vars[s.Dst.ID]
		case Store, Copy:
			return s.To.Column.Root.Space != Local || columns[s.To.Column]
		}
		return true
	}
	for b := range Blocks(f.Body) {
		if b.Cond.Var != nil {
			vars[b.Cond.Var.ID] = true
		}
	}
	stmts := slices.Collect(Stmts(f.Body))
	for grew := true; grew; {
		grew = false
		for _, s := range slices.Backward(stmts) {
			if !needed(s) {
				continue
			}
			for v := range s.Reads() {
				grew = grew || !vars[v.ID]
				vars[v.ID] = true
			}
			grew = grew || !columns[s.From.Column]
			columns[s.From.Column] = true
		}
	}
	for b := range Blocks(f.Body) {
		b.Stmts = slices.DeleteFunc(b.Stmts, func(s Stmt) bool { return !needed(&s) })
	}
}
