// Package masks turns the branches of a flow.Func into masks.
//
// It runs the blocks in order, with lane values in place of numbers. A branch
// splits the lanes that reach it between its targets. Where paths meet, each
// variable on which they differ gets a Select. Rows and small arrays are held
// like variables, and the fields of a row that were assigned are stored at the end.
package masks

import (
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// A mask is a set of lanes, both as a formula and as a value.
type mask struct {
	formula *formula
	value   *lane.Value
}

// A path is some lanes on their way to a block, with their variables. A key under
// len(Func.Vars) is a variable's ID, and the others are places in converter.cells.
type path struct {
	mask
	vars map[int]*lane.Value
}

type converter struct {
	*lane.Builder
	*logic
	*choices
	f    *flow.Func
	live map[*flow.Block]*bitset.BitSet

	path                             // the lanes in the current block
	waiting map[*flow.Block][]path   // those that have jumped to a later one
	values  map[*formula]*lane.Value // masks that have been computed
	guards  []mask                   // of each If under way in the innermost loop, after the loop's own
	turning int                      // how many lane loops are under way
	counted map[*flow.Block]bool     // blocks whose variable condition was a constant when last run
	memory
}

// choices are what the conversion has learned about the kernel. It first tries the
// fastest way for each loop and array, and starts again whenever one does not work.
type choices struct {
	rolled map[*flow.Loop]bool // loops that cannot be unrolled
	homes  map[*flow.Column]home
}

type startAgain struct{}

// Convert returns the lane form of f, which it changes. rule is for the builder.
func Convert(f *flow.Func, rule func(*lane.Builder, num.Op, num.Type, []*lane.Value) *lane.Value) *lane.Func {
	flow.RotateLoops(f)
	live, learned := flow.Live(f), &choices{map[*flow.Loop]bool{}, map[*flow.Column]home{}}
	for {
		c := &converter{
			Builder: lane.NewBuilder(), logic: newLogic(), choices: learned, f: f, live: live, memory: newMemory(f),
			waiting: map[*flow.Block][]path{}, values: map[*formula]*lane.Value{}, counted: map[*flow.Block]bool{},
		}
		c.Rule = rule
		if c.try() {
			return c.Finish(f.Params)
		}
	}
}

func (c *converter) try() (done bool) {
	defer func() {
		if problem := recover(); problem != nil && problem != (startAgain{}) {
			panic(problem)
		}
	}()
	all := c.maskOf(always, c.Const(num.Truth(true)))
	c.maskOf(never, c.Zero(num.Bool))
	c.path, c.guards = path{all, map[int]*lane.Value{}}, []mask{all}
	c.stageIn()
	c.waiting[c.f.Body[0].First()] = []path{c.path}
	c.nodes(c.f.Body)
	c.leave(always)
	if len(c.waiting[nil]) > 0 {
		c.path = c.merge(nil)
		c.mask = all
		c.storeRows()
	}
	return true
}

// maskOf returns the mask of a formula. It has the given value unless an older one will do.
func (c *converter) maskOf(f *formula, value *lane.Value) mask {
	if c.values[f] == nil {
		c.values[f] = value
	}
	return mask{f, c.values[f]}
}

// split returns the lanes of m where cond holds, and the others.
func (c *converter) split(m mask, cond *lane.Value) (yes, no mask) {
	f := never
	switch {
	case cond.Is(num.Not):
		no, yes = c.split(m, cond.Args[0])
		return yes, no
	case cond.IsOnes():
		f = always
	case cond.Kind != lane.Const:
		f = c.test(cond)
	}
	return c.maskOf(c.and(m.formula, f), c.Op(num.And, m.value, cond)), c.maskOf(c.andNot(m.formula, f), c.Op(num.AndNot, m.value, cond))
}

func (c *converter) union(a, b mask) mask {
	return c.maskOf(c.or(a.formula, b.formula), c.Op(num.Or, a.value, b.value))
}

func (c *converter) nodes(nodes []flow.Node) {
	for _, node := range nodes {
		if len(c.waiting[node.First()]) == 0 {
			continue
		}
		switch node := node.(type) {
		case *flow.Block:
			c.enter(node)
			c.block(node)
		case *flow.Loop:
			if c.rolled[node] {
				c.loop(node)
			} else {
				c.unroll(node)
			}
		}
	}
}

// enter makes the lanes that wait for b the current ones, inside an If of their own.
func (c *converter) enter(b *flow.Block) {
	lanes := never
	for _, p := range c.waiting[b] {
		lanes = c.or(lanes, p.formula)
	}
	c.leave(lanes)
	c.path = c.merge(b)
	if c.formula != c.guards[len(c.guards)-1].formula {
		c.Open(lane.If)
		c.guards = append(c.guards, c.mask)
	}
}

// leave closes each If that does not hold all of these lanes.
func (c *converter) leave(lanes *formula) {
	for last := len(c.guards) - 1; last > 0 && c.andNot(lanes, c.guards[last].formula) != never; last-- {
		c.Close(c.guards[last].value)
		c.guards = c.guards[:last]
	}
}

// keys returns, in order, the keys that any of the paths has and that b may read.
func (c *converter) keys(b *flow.Block, paths ...path) []int {
	set := map[int]bool{}
	for _, p := range paths {
		for key := range p.vars {
			if key >= len(c.f.Vars) || c.live[b].Test(uint(key)) {
				set[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(set))
}

// merge joins the paths that wait for b.
func (c *converter) merge(b *flow.Block) path {
	paths := c.waiting[b]
	delete(c.waiting, b)
	joined := path{paths[0].mask, map[int]*lane.Value{}}
	for _, p := range paths[1:] {
		joined.mask = c.union(joined.mask, p.mask)
	}
	for _, key := range c.keys(b, paths...) {
		var values []*lane.Value
		var lanes []mask
		for _, p := range paths {
			v := c.lookUp(p, key)
			if at := slices.Index(values, v); at >= 0 {
				lanes[at] = c.union(lanes[at], p.mask)
			} else if v != nil {
				values, lanes = append(values, v), append(lanes, p.mask)
			}
		}
		last := len(values) - 1
		result, care := values[last], lanes[last].formula
		for i := last - 1; i >= 0; i-- {
			care = c.or(care, lanes[i].formula)
			result = c.Op(num.Select, c.among(lanes[i], care), values[i], result)
		}
		joined.vars[key] = result
	}
	return joined
}

// among returns a value that tells m's lanes from the others in care. Often that is
// the bare condition of one branch.
func (c *converter) among(m mask, care *formula) *lane.Value {
	const few = 3
	var spell func(*formula) *lane.Value
	spell = func(f *formula) *lane.Value {
		if f.cond == nil {
			return c.Const(num.Truth(f == always))
		}
		return c.Op(num.Select, f.cond, spell(f.yes), spell(f.no))
	}
	if short := c.restrict(m.formula, care); short.tests(few+1) <= few {
		return spell(short)
	}
	return m.value
}

// isDeadEnd reports whether a lane that reaches b ends the group's run in lanes.
func isDeadEnd(b *flow.Block) bool {
	return b != nil && slices.ContainsFunc(b.Stmts, func(s flow.Stmt) bool { return s.Kind == flow.Panic || s.Kind == flow.Rare })
}

func (c *converter) block(b *flow.Block) {
	if isDeadEnd(b) {
		c.Trap(c.value)
		return
	}
	for i := range b.Stmts {
		c.Pos = b.Stmts[i].Pos
		c.statement(&b.Stmts[i])
	}
	if b.Pos.IsValid() {
		c.Pos = b.Pos
	}
	cond := c.operand(b.Cond)
	c.counted[b] = b.Cond.Var != nil && cond.Kind == lane.Const
	yes, no := c.split(c.mask, cond)
	// Past a trap, no lane has taken its way. So the other way keeps the whole mask.
	switch {
	case isDeadEnd(b.Then) && no.formula != never:
		c.Trap(yes.value)
		c.send(c.mask, b.Else)
	case isDeadEnd(b.Else) && yes.formula != never:
		c.Trap(no.value)
		c.send(c.mask, b.Then)
	default:
		c.send(yes, b.Then)
		c.send(no, b.Else)
	}
}

func (c *converter) send(lanes mask, to *flow.Block) {
	if lanes.formula != never {
		c.waiting[to] = append(c.waiting[to], path{lanes, c.vars})
	}
}

func (c *converter) operand(x flow.Operand) *lane.Value {
	switch {
	case x.Var == nil:
		return c.Const(x.Const)
	case c.vars[x.Var.ID] == nil:
		return c.Zero(x.Type) // such as the index of a pointer's other target
	}
	return c.vars[x.Var.ID]
}

func (c *converter) operands(list []flow.Operand) []*lane.Value {
	values := make([]*lane.Value, len(list))
	for i, x := range list {
		values[i] = c.operand(x)
	}
	return values
}

func (c *converter) statement(s *flow.Stmt) {
	args := c.operands(s.Args)
	require := func(ok *lane.Value) { c.Trap(c.Op(num.AndNot, c.value, ok)) }
	switch s.Kind {
	case flow.Compute:
		c.vars[s.Dst.ID] = c.Compute(s.Op, s.Dst.Type, args...)
	case flow.Load:
		c.vars[s.Dst.ID] = c.load(s.From.Column, c.operands(s.From.Index))
	case flow.Store:
		c.store(s.To.Column, c.operands(s.To.Index), args[0])
	case flow.Copy:
		c.copy(s)
	case flow.CheckIndex:
		require(c.inRange(args[0], args[1]))
	case flow.CheckSlice:
		for i := range 3 {
			if args[i] != args[i+1] {
				require(c.Op(num.Le, c.Compute(num.Convert, num.U64, args[i]), c.Compute(num.Convert, num.U64, args[i+1])))
			}
		}
	case flow.CheckDivisor:
		require(c.Op(num.Not, c.Op(num.Eq, args[0], c.Zero(args[0].Type))))
	case flow.CheckShift:
		require(c.Op(num.Le, c.Zero(num.I64), args[0]))
	}
}

// inRange tests an index. It tests a narrow one at its own width, and then also
// fails one of 2³¹ or more, which scalar code will accept.
func (c *converter) inRange(index, length *lane.Value) *lane.Value {
	t := num.U64
	if index = bare(index); index.Type.Size() < 8 {
		t, length = num.U32, c.Op(num.Min, length, c.Int(num.I64, 1<<31-1))
	}
	return c.Op(num.Lt, c.Compute(num.Convert, t, index), c.Compute(num.Convert, t, length))
}

// bare returns an index as it was before it was widened to int64.
func bare(index *lane.Value) *lane.Value {
	if index.Is(num.Convert) && index.Args[0].Type.IsInt() {
		return index.Args[0]
	}
	return index
}
