package inline

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// A reference is a value that is not made of numbers. Most have one choice. One
// that a branch has chosen has several, and which holds the number of the right one.
type reference struct {
	choices  []choice
	which    flow.Operand
	len, cap flow.Operand // of a slice
}

// A choice is a target with its indexes. For a slice it is the first element.
type choice struct {
	target
	index []flow.Operand
}

// A target is what is known of a reference while compiling. The zero target is nil.
type target struct {
	part     *part
	function *closure
	// An opaque value, such as a string or a pointer in a row, cannot be used. It
	// can be copied, and stored back to its origin, which then stays as it is.
	opaque bool
	origin *part
}

type closure struct {
	fn       *ssa.Function
	captured []value
}

func (a target) same(b target) bool {
	if a.function != nil && b.function != nil {
		return a.function.fn == b.function.fn && slices.EqualFunc(a.function.captured, b.function.captured, func(x, y value) bool {
			return x.(reference).choices[0].target == y.(reference).choices[0].target
		})
	}
	return a == b
}

func (c choice) place() place { return place{c.part, c.index} }

func referenceTo(to target, index ...flow.Operand) reference {
	return reference{choices: []choice{{to, index}}, which: integer(0), len: integer(0), cap: integer(0)}
}

func pointerTo(p place) reference { return referenceTo(target{part: p.part}, p.index...) }

// A slot is the variables that hold a local reference.
type slot struct {
	targets         []target
	index           [][]*flow.Var // for each target
	which, len, cap *flow.Var
}

func (t *translator) reference(v ssa.Value) reference {
	r := t.value(v).(reference)
	for _, c := range r.choices {
		if c.opaque {
			t.refuse("a kernel cannot use this "+t.pkg.TypeName(v.Type())+", which is held in a row, a table, an array or a pointer field",
				"keep the numbers in the row itself, or pass a slice as a parameter and index it")
		}
	}
	return r
}

// follow runs use for the choice that r holds, and panics there if that is nil.
func (t *translator) follow(r reference, use func(choice)) {
	visit := func(c choice) {
		if c.target == (target{}) {
			t.emit(flow.Stmt{Kind: flow.Panic})
		} else {
			use(c)
		}
	}
	last := len(r.choices) - 1
	if last == 0 {
		visit(r.choices[0])
		return
	}
	after, reached := &flow.Block{}, false
	for i, c := range r.choices {
		next := &flow.Block{}
		if i < last {
			chosen := &flow.Block{}
			t.branch(t.compute(num.Eq, num.Bool, r.which, integer(int64(i))), chosen, next)
			t.start(chosen)
		}
		if visit(c); t.block != nil {
			t.jump(after)
			reached = true
		}
		if i < last {
			t.start(next)
		}
	}
	if reached {
		t.start(after)
	}
}

// derive returns a reference to a place near each of r's. A nil choice stays nil.
func derive(r reference, near func(place) place) reference {
	r.choices = slices.Clone(r.choices)
	for i, c := range r.choices {
		if c.part != nil {
			p := near(c.place())
			r.choices[i] = choice{target{part: p.part}, p.index}
		}
	}
	return r
}

// checkNotNil panics if r is nil, as Go does when it takes a field's address.
func (t *translator) checkNotNil(r reference) {
	if slices.ContainsFunc(r.choices, func(c choice) bool { return c.part == nil }) {
		t.follow(r, func(choice) {})
	}
}

func (t *translator) isNil(v ssa.Value) flow.Operand {
	r := t.reference(v)
	_, isSlice := v.Type().Underlying().(*types.Slice)
	result := flow.Const(num.Truth(false))
	for i, c := range r.choices {
		if isSlice && c.part != nil && c.part.root.Space == flow.Table && len(c.part.column.Path) == 1 {
			t.refuse("a kernel cannot compare a table with nil", "test its length instead")
		}
		if c.target == (target{}) {
			result = t.compute(num.Or, num.Bool, result, t.compute(num.Eq, num.Bool, r.which, integer(int64(i))))
		}
	}
	return result
}

func (t *translator) loadReference(p place) reference {
	slice, isSlice := p.typ.Underlying().(*types.Slice)
	switch {
	case p.root.Space == flow.Shared && isSlice && len(p.column.Dims) == 0:
		return t.loadTable(p, slice)
	case p.root.Space != flow.Local:
		if len(p.index) > 0 {
			return referenceTo(target{opaque: true})
		}
		return referenceTo(target{opaque: true, origin: p.part})
	case len(p.index) > 0:
		return referenceTo(target{opaque: true})
	case p.slot == nil:
		return referenceTo(target{})
	}
	copyOf := func(v *flow.Var) flow.Operand { return t.compute(num.Move, num.I64, v.Operand()) }
	r := reference{which: integer(0), len: copyOf(p.slot.len), cap: copyOf(p.slot.cap)}
	if len(p.slot.targets) > 1 {
		r.which = copyOf(p.slot.which)
	}
	for i, to := range p.slot.targets {
		c := choice{target: to}
		for _, v := range p.slot.index[i] {
			c.index = append(c.index, copyOf(v))
		}
		r.choices = append(r.choices, c)
	}
	return r
}

func (t *translator) loadTable(p place, slice *types.Slice) reference {
	if p.table == nil {
		p.table = newRoot(flow.Table, p.root.Name, slice.Elem())
		root := p.table.root
		root.Param, root.Header = p.root.Param, &p.column
		p.table.column.Path, p.table.column.Dims = []flow.Step{flow.Element}, []flow.Dim{{Len: -1, Stride: root.Size}}
		t.out.Tables = append(t.out.Tables, root)
	}
	r := referenceTo(target{part: p.table}, integer(0))
	r.len = t.load(place{part: p.child(flow.Length)}).(flow.Operand)
	r.cap = t.load(place{part: p.child(flow.Capacity)}).(flow.Operand)
	return r
}

func (t *translator) storeReference(p place, x value) {
	r, ok := x.(reference)
	if !ok {
		r = referenceTo(target{})
	}
	if p.root.Space != flow.Local {
		if len(r.choices) > 1 || r.choices[0].origin != p.part {
			t.refuse("a kernel cannot assign to a field of type "+t.pkg.TypeName(p.typ),
				"assign the numeric fields one by one, and leave this one to a plain loop")
		}
		return
	}
	if len(p.index) > 0 {
		r = referenceTo(target{opaque: true}) // a slot cannot tell the elements of an array apart
	}
	if p.slot == nil {
		p.slot = &slot{which: t.out.NewVar(num.I64), len: t.out.NewVar(num.I64), cap: t.out.NewVar(num.I64)}
	}
	var which flow.Operand
	for i, c := range r.choices {
		t.checkOutlives(c.target, p)
		at := t.admit(p.slot, c)
		for j, v := range p.slot.index[at] {
			// Two choices may have one target, so only the right one may set its indexes.
			if i > 0 && slices.ContainsFunc(r.choices[:i], func(other choice) bool { return other.same(c.target) }) {
				t.assign(v, t.compute(num.Select, num.I64, t.compute(num.Eq, num.Bool, r.which, integer(int64(i))), c.index[j], v.Operand()))
			} else {
				t.assign(v, c.index[j])
			}
		}
		if i == 0 {
			which = integer(int64(at))
		} else {
			which = t.compute(num.Select, num.I64, t.compute(num.Eq, num.Bool, r.which, integer(int64(i))), integer(int64(at)), which)
		}
	}
	t.assign(p.slot.which, which)
	t.assign(p.slot.len, r.len)
	t.assign(p.slot.cap, r.cap)
}

// admit returns the number of c's target in the slot, and adds it if it is new.
func (t *translator) admit(s *slot, c choice) int {
	at := slices.IndexFunc(s.targets, c.same)
	if at < 0 {
		at, t.learned = len(s.targets), true
		index := make([]*flow.Var, len(c.index))
		for i := range index {
			index[i] = t.out.NewVar(num.I64)
		}
		s.targets, s.index = append(s.targets, c.target), append(s.index, index)
	}
	return at
}

// checkOutlives refuses to keep a reference to a loop's variable in a place that
// outlives the turn. Go gives each turn a new variable, and here all share one.
func (t *translator) checkOutlives(to target, holder place) {
	if to.function != nil {
		for _, captured := range to.function.captured {
			t.checkOutlives(captured.(reference).choices[0].target, holder)
		}
	}
	if to.part == nil {
		return
	}
	for i, loop := range to.part.loops {
		if i >= len(t.loops) || t.loops[i] != loop {
			return // this code is on a way out of that loop, so there is no next turn
		}
		if i >= len(holder.loops) || holder.loops[i] != loop {
			t.refuse("a pointer to a variable of this loop is kept beyond one turn", "declare the variable before the loop, or keep a copy of its value")
		}
	}
}

func (t *translator) makeClosure(v *ssa.MakeClosure) value {
	c := &closure{fn: v.Fn.(*ssa.Function)}
	for _, binding := range v.Bindings {
		r, ok := t.value(binding).(reference)
		if !ok || len(r.choices) > 1 || len(r.choices[0].index) > 0 || r.choices[0].part == nil {
			t.refuse("a kernel cannot use this method value or function literal", "call the method directly, or write a function that takes what it needs as parameters")
		}
		c.captured = append(c.captured, r)
	}
	return referenceTo(target{function: c})
}
