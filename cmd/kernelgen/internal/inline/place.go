package inline

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// A value is what an SSA value has become. It is one of these:
//
//	flow.Operand  a number
//	place         a struct or an array, in memory that nothing changes while it is in use
//	reference     a pointer, slice or function, or something that a kernel can only copy
//	tuple         the results of a call
type value any

type tuple []value

func (t tuple) orOnly() value {
	if len(t) == 1 {
		return t[0]
	}
	return t
}

// A part is a root, or what a path of fields and elements leads to from one.
// There is one part for each path, so parts can be compared.
type part struct {
	root   *flow.Root
	typ    types.Type
	column flow.Column // the path and the offset; a real column only if typ is a number
	parts  map[flow.Step]*part
	// The whole root shares these.
	*lifetime

	variable *flow.Var // holds a local number that is in no array
	slot     *slot     // holds a local reference
	table    *part     // the elements of a slice in a shared parameter
}

// A lifetime says how long a root's content stays as it is.
type lifetime struct {
	loops []loopKey // each turn of these has a new instance
	// readOnly names the parameter of a law through which the root must not be written.
	readOnly string
	frozen   bool // it is set once, before any use
}

// A place is a part, with an index for each array on its path.
type place struct {
	*part
	index []flow.Operand
}

func newRoot(space flow.Space, name string, typ types.Type) *part {
	root := &flow.Root{Space: space, Name: name, Type: typ, Size: source.Sizes.Sizeof(typ)}
	return &part{root: root, typ: typ, column: flow.Column{Root: root, Type: num.Of(typ)}, lifetime: &lifetime{frozen: space == flow.Shared}}
}

// child returns the part that step leads to.
func (p *part) child(step flow.Step) *part {
	if known := p.parts[step]; known != nil {
		return known
	}
	c := &part{root: p.root, column: p.column, lifetime: p.lifetime}
	c.column.Path = append(slices.Clip(p.column.Path), step)
	switch typ := p.typ.Underlying().(type) {
	case *types.Struct:
		c.typ = typ.Field(int(step)).Type()
		c.column.Offset += source.Sizes.Offsetsof(slices.Collect(typ.Fields()))[step]
	case *types.Array:
		c.typ = typ.Elem()
		c.column.Dims = append(slices.Clip(p.column.Dims), flow.Dim{Len: typ.Len(), Stride: source.Sizes.Sizeof(c.typ)})
	case *types.Slice:
		c.typ = types.Typ[types.Int]
		c.column.Offset += map[flow.Step]int64{flow.Length: 8, flow.Capacity: 16}[step]
	}
	c.column.Type = num.Of(c.typ)
	if p.parts == nil {
		p.parts = map[flow.Step]*part{}
	}
	p.parts[step] = c
	return c
}

func (p place) field(i int) place { return place{p.child(flow.Step(i)), p.index} }

func (p place) element(i flow.Operand) place {
	return place{p.child(flow.Element), append(slices.Clip(p.index), i)}
}

// allElements stands for every element of an array at once. It has no index for them.
func (p place) allElements() place { return place{p.child(flow.Element), p.index} }

func (p place) cell() flow.Cell { return flow.Cell{Column: &p.column, Index: p.index} }

// isEmpty reports whether the part lies in an array of length 0.
func (p *part) isEmpty() bool { return p.column.Count() == 0 }

// A localKey names a local root, so that each round of translation finds the same one.
type localKey struct {
	call  *call
	value ssa.Value
	role  int // one of the constants below, or the number of a result
}

const (
	declared = -1 - iota
	incoming
	snapshot
)

func (t *translator) local(key localKey, typ types.Type, loops []loopKey) place {
	p := t.locals[key]
	if p == nil {
		p = newRoot(flow.Local, "", typ)
		p.loops, p.frozen = slices.Clone(loops), key.role == snapshot
		t.locals[key] = p
	}
	return place{part: p}
}

func isComposite(typ types.Type) bool {
	switch typ.Underlying().(type) {
	case *types.Struct, *types.Array:
		return true
	}
	return false
}

// load returns the value at p. A struct or an array is not copied, so the caller
// must know that it stays as it is; else see [translator.loadThrough].
func (t *translator) load(p place) value {
	switch {
	case isComposite(p.typ):
		return p
	case p.column.Type == num.None:
		return t.loadReference(p)
	case p.isEmpty():
		return flow.Const(num.Const{Type: p.column.Type})
	}
	v := t.out.NewVar(p.column.Type)
	if held := t.variable(p); held != nil {
		t.assign(v, held.Operand())
	} else {
		t.emit(flow.Stmt{Kind: flow.Load, Dst: v, From: p.cell()})
	}
	return v.Operand()
}

// loadThrough returns a copy of what a reference points to, as the value of v.
func (t *translator) loadThrough(pointer reference, v ssa.Value) value {
	if only := pointer.choices; len(only) == 1 && only[0].part != nil && (only[0].part.frozen || !isComposite(v.Type())) {
		return t.load(only[0].place())
	}
	copied := t.local(localKey{t.call, v, snapshot}, v.Type(), t.loops)
	t.follow(pointer, func(c choice) { t.store(copied, t.load(c.place())) })
	return t.load(copied)
}

// variable returns the variable that holds p, or nil if p is in memory.
func (t *translator) variable(p place) *flow.Var {
	if p.variable == nil && p.root.Space == flow.Local && len(p.column.Dims) == 0 {
		p.variable = t.out.NewVar(p.column.Type)
	}
	return p.variable
}

// store sets p to x, or to zero if x is nil.
func (t *translator) store(p place, x value) {
	if p.readOnly != "" {
		t.refuse("a law cannot write through "+p.readOnly+", which others are reading", "write only to its first parameter, and apply that sum in a later system")
	}
	if p.root.Space == flow.Table {
		t.refuse("a kernel cannot write to the slice "+p.root.Name+", which all rows share",
			"take what each row writes as a pointer parameter")
	}
	from, isPlace := x.(place)
	switch typ := p.typ.Underlying().(type) {
	case *types.Struct:
		for i := range typ.NumFields() {
			if typ.Field(i).Name() == "_" {
				continue
			}
			if isPlace {
				x = from.field(i)
			}
			t.store(p.field(i), x)
		}
		return
	case *types.Array:
		if isPlace {
			x = from.allElements()
		}
		t.store(p.allElements(), x)
		return
	}
	whole := len(p.index) < len(p.column.Dims)
	switch {
	case p.isEmpty() || isPlace && from.isEmpty():
	case p.column.Type == num.None:
		if isPlace {
			x = t.loadReference(from)
		}
		t.storeReference(p, x)
	case whole && isPlace:
		t.emit(flow.Stmt{Kind: flow.Copy, To: p.cell(), From: from.cell()})
	case whole:
		t.emit(flow.Stmt{Kind: flow.Copy, To: p.cell()})
	case isPlace:
		t.store(p, t.load(from))
	case x == nil:
		t.store(p, flow.Const(num.Const{Type: p.column.Type}))
	case t.variable(p) != nil:
		t.assign(p.variable, x.(flow.Operand))
	default:
		t.emit(flow.Stmt{Kind: flow.Store, To: p.cell(), Args: []flow.Operand{x.(flow.Operand)}})
	}
}

// declare translates a variable that lives in memory.
func (t *translator) declare(v *ssa.Alloc) value {
	p := t.local(localKey{t.call, v, declared}, elem(v.Type()), t.loops)
	if initialStore(v) == nil {
		t.store(p, nil)
	}
	return pointerTo(p)
}

// initialStore returns the store that sets all of v before anything else uses it, if there is one.
func initialStore(v *ssa.Alloc) *ssa.Store {
	instrs := v.Block().Instrs
	for _, instr := range instrs[slices.Index(instrs, ssa.Instruction(v))+1:] {
		if store, ok := instr.(*ssa.Store); ok && store.Addr == v {
			return store
		}
		if slices.Contains(*v.Referrers(), instr) {
			break
		}
	}
	return nil
}

// storeThrough translates a store.
func (t *translator) storeThrough(store *ssa.Store) {
	x := t.value(store.Val)
	// SSA copies each struct parameter to a variable before it reads a field. If
	// nothing writes to that variable, the original serves, however large it is.
	if v, ok := store.Addr.(*ssa.Alloc); ok && initialStore(v) == store && isOnlyRead(v, store, 0) {
		if original, ok := x.(place); ok && original.frozen && types.Identical(original.typ, elem(v.Type())) {
			t.call.values[v] = pointerTo(original)
			return
		}
	}
	t.follow(t.reference(store.Addr), func(c choice) {
		t.checkOrder(c.place())
		t.store(c.place(), x)
	})
}

// isOnlyRead reports whether nothing but the given store can write through a pointer or slice.
func isOnlyRead(pointer ssa.Value, except *ssa.Store, depth int) bool {
	const deepest = 8
	for _, use := range *pointer.Referrers() {
		ok := use == except
		switch use := use.(type) {
		case *ssa.UnOp:
			ok = true
		case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Slice:
			ok = isOnlyRead(use.(ssa.Value), except, depth)
		case *ssa.Call:
			if builtin, is := use.Call.Value.(*ssa.Builtin); is {
				ok = builtin.Name() == "len" || builtin.Name() == "cap"
			} else if fn, is := use.Call.Value.(*ssa.Function); is && len(fn.Blocks) > 0 && depth < deepest {
				ok = true
				for i, arg := range use.Call.Args {
					ok = ok && (arg != pointer || isOnlyRead(fn.Params[i], nil, depth+1))
				}
			}
		}
		if !ok {
			return false
		}
	}
	return true
}
