package inline

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// A call is one inlined copy of a function.
type call struct {
	fn       *ssa.Function
	caller   *call
	position token.Pos // of the call
	library  bool      // whether fn is a library's, or a wrapper with no source
	blind    bool      // see flow.Stmt.Blind

	values  map[ssa.Value]value
	blocks  map[*ssa.BasicBlock]*flow.Block // those that something jumps to
	outside int                             // how many loops are around the call
	shape   shape

	// A function with one return statement hands its result over directly. Others
	// store it, and jump to after.
	returns int
	result  value
	after   *flow.Block
}

type callKey struct {
	caller *call
	site   ssa.Instruction
	fn     *ssa.Function
}

// A loopKey names a loop in one inlined copy of a function.
type loopKey struct {
	call   *call
	header *ssa.BasicBlock
}

// inline translates a call of fn at the current place, and returns its result.
// If fn never returns, there is no current block afterwards.
func (t *translator) inline(site ssa.Instruction, fn *ssa.Function, args, captured []value) value {
	for c := t.call; c != nil; c = c.caller {
		if c.fn == fn {
			t.refuse("a kernel cannot use recursion, as "+t.funcName(fn)+" does", "write it as a loop")
		}
	}
	if len(fn.Blocks) == 0 {
		t.refuse("a kernel cannot call "+t.funcName(fn)+", which has no source in Go", "call it before the kernel and pass the result in")
	}
	c := t.callOf(site, fn)
	t.call = c
	c.values, c.blocks, c.result, c.after = map[ssa.Value]value{}, map[*ssa.BasicBlock]*flow.Block{}, nil, nil
	for i, param := range fn.Params {
		c.values[param] = args[i]
	}
	for i, free := range fn.FreeVars {
		c.values[free] = captured[i]
	}
	t.instructions(fn.Blocks[0])
	t.region(nil)
	if c.after != nil {
		t.start(c.after)
		if c.returns > 1 {
			c.result = t.loadResults()
		}
	}
	t.call, t.pos = c.caller, c.position
	return c.result
}

func (t *translator) callOf(site ssa.Instruction, fn *ssa.Function) *call {
	key := callKey{t.call, site, fn}
	if c := t.calls[key]; c != nil {
		return c
	}
	pkg := packageOf(fn)
	c := &call{fn: fn, caller: t.call, position: t.pos, outside: len(t.loops)}
	c.library = fn.Syntax() == nil || pkg != nil && t.pkg.IsLibrary(pkg)
	c.blind = t.call != nil && t.call.blind || pkg != nil && pkg.Path() == source.Runtime
	for _, b := range fn.Blocks {
		if _, ok := b.Instrs[len(b.Instrs)-1].(*ssa.Return); ok {
			c.returns++
		}
	}
	var tangled bool
	if c.shape, tangled = shapeOf(fn); tangled {
		t.pos = fn.Pos()
		t.refuse("a goto in "+t.funcName(fn)+" jumps into the middle of a loop", "write the loop with for")
	}
	t.calls[key] = c
	return c
}

// region translates the blocks of the loop that starts at header, or with a nil
// header those of the whole function, but for the first.
func (t *translator) region(header *ssa.BasicBlock) {
	c := t.call
	for _, b := range c.shape.order {
		around := c.shape.loops[b]
		isHeader := len(around) > 0 && around[len(around)-1] == b
		if isHeader && b != header {
			around = around[:len(around)-1]
		}
		var innermost *ssa.BasicBlock
		if len(around) > 0 {
			innermost = around[len(around)-1]
		}
		switch {
		case innermost != header || c.blocks[b] == nil:
		case isHeader && b != header:
			loop, outer := &flow.Loop{}, t.nodes
			t.nodes, t.loops = &loop.Body, append(t.loops, loopKey{c, b})
			t.region(b)
			t.nodes, t.loops = outer, t.loops[:len(t.loops)-1]
			*outer = append(*outer, loop)
		default:
			t.start(c.blocks[b])
			t.instructions(b)
		}
	}
}

func (t *translator) instructions(b *ssa.BasicBlock) {
	if last, ok := b.Instrs[len(b.Instrs)-1].(*ssa.Panic); ok && t.call.library {
		t.libraryPanic(last)
		return
	}
	for _, instr := range b.Instrs {
		if t.block == nil {
			return
		}
		if pos := instr.Pos(); pos.IsValid() {
			t.pos = pos
		}
		t.instruction(instr)
	}
}

// edge prepares a jump from one block to another, and returns where to jump.
//
// Each phi of the target has a variable that all its incoming edges store to, and
// that the phi loads. So the store may come before a branch: if the other way is
// taken, nobody reads it.
func (t *translator) edge(from, to *ssa.BasicBlock) *flow.Block {
	for _, instr := range to.Instrs {
		if phi, ok := instr.(*ssa.Phi); ok {
			t.store(t.incoming(phi), t.value(phi.Edges[slices.Index(to.Preds, from)]))
		}
	}
	if t.call.blocks[to] == nil {
		t.call.blocks[to] = &flow.Block{}
	}
	return t.call.blocks[to]
}

// incoming returns the variable through which a phi gets its value.
func (t *translator) incoming(phi *ssa.Phi) place {
	c := t.call
	loops := slices.Clone(t.loops[:c.outside])
	for _, header := range c.shape.loops[phi.Block()] {
		// A value that reaches a loop's own phi outlives its turn. But where the phi only
		// stands for Go's copy of a loop variable for each turn, the old copy is dead.
		if header != phi.Block() || slices.ContainsFunc(phi.Edges, func(v ssa.Value) bool {
			_, isVariable := v.(*ssa.Alloc)
			return isVariable && v.Pos() == phi.Pos()
		}) {
			loops = append(loops, loopKey{c, header})
		}
	}
	return t.local(localKey{c, phi, incoming}, phi.Type(), loops)
}

func (t *translator) resultPlace(i int) place {
	c := t.call
	return t.local(localKey{c, nil, i}, c.fn.Signature.Results().At(i).Type(), t.loops[:c.outside])
}

func (t *translator) ret(instr *ssa.Return) {
	c := t.call
	var results tuple
	for _, v := range instr.Results {
		results = append(results, t.value(v))
	}
	if c.returns == 1 {
		c.result = results.orOnly()
	} else {
		for i, v := range results {
			t.store(t.resultPlace(i), v)
		}
	}
	if len(c.fn.Blocks) > 1 {
		if c.after == nil {
			c.after = &flow.Block{}
		}
		t.jump(c.after)
	}
}

func (t *translator) loadResults() value {
	var results tuple
	for i := range t.call.fn.Signature.Results().Len() {
		p := t.resultPlace(i)
		p.frozen = true // each return sets all of it
		results = append(results, t.load(p))
	}
	return results.orOnly()
}

// A shape is the order of a function's blocks, and how its loops nest.
type shape struct {
	order []*ssa.BasicBlock                     // each after all that jump forward to it
	loops map[*ssa.BasicBlock][]*ssa.BasicBlock // the headers of the loops around a block, outermost first
}

// shapeOf finds fn's shape. A function is tangled if a loop has two entries.
func shapeOf(fn *ssa.Function) (s shape, tangled bool) {
	seen := map[*ssa.BasicBlock]bool{}
	var visit func(*ssa.BasicBlock)
	visit = func(b *ssa.BasicBlock) {
		seen[b] = true
		for _, next := range slices.Backward(b.Succs) {
			if !seen[next] {
				visit(next)
			}
		}
		s.order = append(s.order, b)
	}
	visit(fn.Blocks[0])
	slices.Reverse(s.order)

	s.loops = map[*ssa.BasicBlock][]*ssa.BasicBlock{}
	for i, header := range s.order {
		// A loop is whatever leads to a backward jump without passing the header.
		var enter func(*ssa.BasicBlock)
		enter = func(b *ssa.BasicBlock) {
			if slices.Contains(s.loops[b], header) {
				return
			}
			s.loops[b] = append(s.loops[b], header)
			for _, before := range b.Preds {
				if b != header {
					enter(before)
				}
			}
		}
		for _, from := range header.Preds {
			if slices.Contains(s.order[i:], from) {
				tangled = tangled || !header.Dominates(from)
				enter(from)
			}
		}
	}
	return s, tangled
}

// elem returns what a pointer type points to.
func elem(pointer types.Type) types.Type { return pointer.Underlying().(*types.Pointer).Elem() }
