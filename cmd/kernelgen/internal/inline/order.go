package inline

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// In x + f(&x), Go does not say whether x is read before the call or after it. The SSA
// form reads it before, and Go's compiler mostly after. A kernel must agree with the
// plain function, so such an expression is refused if the call does write what is read.

// An earlyRead is a read that Go may put off until after a call.
type earlyRead struct {
	place
	load *ssa.UnOp
	site *ssa.Call
}

// earlyReads returns the reads that have been translated, and that Go may make after site.
func (t *translator) earlyReads(site *ssa.Call) (reads []earlyRead) {
	c := t.call
	if c.library {
		return nil
	}
	path := pathTo(c.fn.Syntax(), site.Pos())
	var statement ast.Node
	for _, node := range path {
		if _, ok := node.(ast.Stmt); ok {
			statement = node
		}
	}
	if statement == nil {
		return nil
	}
	var loads []*ssa.UnOp
	calls := map[token.Pos]bool{} // these tell a call from a conversion
	for _, b := range c.fn.Blocks {
		for _, instr := range b.Instrs {
			switch instr := instr.(type) {
			case *ssa.Call:
				calls[instr.Pos()] = true
			case *ssa.UnOp:
				if instr.Op == token.MUL && c.values[instr] != nil && statement.Pos() <= instr.Pos() && instr.Pos() < site.Pos() {
					loads = append(loads, instr)
				}
			}
		}
	}
	for _, load := range loads {
		if isOrdered(pathTo(statement, load.Pos()), path, calls) {
			continue
		}
		for _, from := range t.value(load.X).(reference).choices {
			if from.part != nil {
				reads = append(reads, earlyRead{from.place(), load, site})
			}
		}
	}
	return reads
}

// pathTo returns the nodes that contain pos, from root inwards.
func pathTo(root ast.Node, pos token.Pos) (path []ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		inside := node != nil && node.Pos() <= pos && pos < node.End()
		if inside {
			path = append(path, node)
		}
		return inside
	})
	return path
}

// isOrdered reports whether Go promises to make a read before a call, given the path to each.
// It does if the read is an operand of that call, of an earlier one, or of && or ||.
func isOrdered(read, call []ast.Node, calls map[token.Pos]bool) bool {
	for _, node := range slices.Backward(read) {
		shared := slices.Contains(call, node)
		switch node := node.(type) {
		case *ast.CallExpr:
			if calls[node.Lparen] && (!shared || node == call[len(call)-1]) {
				return true
			}
		case *ast.BinaryExpr:
			if node.Op == token.LAND || node.Op == token.LOR {
				return true
			}
		case *ast.AssignStmt, *ast.ReturnStmt:
			return !shared
		case ast.Stmt, *ast.ValueSpec:
			_, isSpec := node.(*ast.ValueSpec)
			return !isSpec || !shared
		}
		if shared {
			return false
		}
	}
	return true
}

// checkOrder refuses a write to p if a call in progress has an early read of it.
func (t *translator) checkOrder(p place) {
	for _, read := range t.early {
		if !p.mayOverlap(read.place) {
			continue
		}
		for t.call.fn != read.site.Parent() {
			t.call = t.call.caller
		}
		t.pos = read.load.Pos()
		t.refuse("a call later in this statement changes this value, and Go does not say which comes first",
			"make the call in a statement of its own")
	}
}

func (p place) mayOverlap(q place) bool {
	steps := min(len(p.column.Path), len(q.column.Path))
	if p.root != q.root || !slices.Equal(p.column.Path[:steps], q.column.Path[:steps]) {
		return false
	}
	for i := range min(len(p.index), len(q.index)) {
		if a, b := p.index[i], q.index[i]; a.Var == nil && b.Var == nil && a.Bits != b.Bits {
			return false
		}
	}
	return true
}
