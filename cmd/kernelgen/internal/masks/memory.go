package masks

import (
	"cmp"
	"maps"
	"slices"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// A home is where a column that the kernel writes is kept while a group runs.
type home uint8

const (
	// Each number is held like a variable. An index that is not constant selects among them.
	inRegisters home = iota
	// A row's array stays in the row. The stores to it are noted, and made at the end.
	inRow
	// The column is a lane.Array. A row's is copied there first, and back at the end.
	inArray
)

const (
	mostSelected = 8  // numbers that an index selects among
	mostNoted    = 16 // stores to an array that stays in its row
	mostCopied   = 32 // numbers that are copied without a loop
)

// memory is the converter's state for loads and stores.
type memory struct {
	cells   []cell
	cellKey map[cell]int
	written []*flow.Column // in the order of their first store
	arrays  map[*flow.Column]*lane.Array
	noted   []notedStore
}

// A cell is the nth number of a column.
type cell struct {
	column *flow.Column
	n      int64
}

type notedStore struct {
	column      *flow.Column
	index       []*lane.Value
	value, mask *lane.Value
}

func newMemory(f *flow.Func) memory {
	m := memory{cellKey: map[cell]int{}, arrays: map[*flow.Column]*lane.Array{}}
	for s := range flow.Stmts(f.Body) {
		if column := s.To.Column; column != nil && !slices.Contains(m.written, column) {
			m.written = append(m.written, column)
		}
	}
	return m
}

func (c *converter) moveTo(column *flow.Column, to home) {
	c.homes[column] = to
	panic(startAgain{})
}

func (c *converter) keyOf(column *flow.Column, n int64) int {
	at := cell{column, n}
	if _, ok := c.cellKey[at]; !ok {
		c.cellKey[at], c.cells = len(c.f.Vars)+len(c.cells), append(c.cells, at)
	}
	return c.cellKey[at]
}

func (c *converter) typeOf(key int) num.Type {
	if key < len(c.f.Vars) {
		return c.f.Vars[key].Type
	}
	return c.cells[key-len(c.f.Vars)].column.Type
}

// lookUp returns what a key holds on a path, or nil for a local that is not set there.
func (c *converter) lookUp(p path, key int) *lane.Value {
	if p.vars[key] != nil || key < len(c.f.Vars) {
		return p.vars[key]
	}
	if at := c.cells[key-len(c.f.Vars)]; at.column.Root.Space != flow.Local {
		return c.Load(at.column.Type, at.mem())
	}
	return nil
}

func (c *converter) held(column *flow.Column, n int64) *lane.Value {
	if v := c.lookUp(c.path, c.keyOf(column, n)); v != nil {
		return v
	}
	return c.Zero(column.Type)
}

func (at cell) mem() lane.Mem {
	m, n := lane.Mem{Root: at.column.Root, Type: at.column.Type, Offset: at.column.Offset}, at.n
	for _, dim := range slices.Backward(at.column.Dims) {
		m.Offset += n % dim.Len * dim.Stride
		n /= dim.Len
	}
	return m
}

// position returns which number of a column the indexes name. Only a lane that
// has trapped can have a constant outside the column, so that gives 0.
func (c *converter) position(column *flow.Column, index []*lane.Value) *lane.Value {
	n := c.Zero(num.I64)
	for i, dim := range column.Dims {
		n = c.Op(num.Add, c.Op(num.Mul, n, c.Int(num.I64, dim.Len)), index[i])
	}
	if n.Kind == lane.Const && n.Bits >= uint64(column.Count()) {
		return c.Zero(num.I64)
	}
	return bare(n)
}

// inRoot returns the place of a number in its root, and the index to go with it.
func (c *converter) inRoot(column *flow.Column, index []*lane.Value) (lane.Mem, *lane.Value) {
	const near = 1 << 20 // offsets up to here fit in any instruction's address
	m := lane.Mem{Root: column.Root, Type: column.Type, Offset: column.Offset}
	var varying []int
	for i, dim := range column.Dims {
		if index[i].Kind == lane.Const && index[i].Bits < uint64(near/dim.Stride) {
			m.Offset += int64(index[i].Bits) * dim.Stride
			continue
		}
		varying = append(varying, i)
		for rest := dim.Stride; rest != 0; { // the greatest common divisor
			m.Stride, rest = rest, m.Stride%rest
		}
	}
	sum := c.Zero(num.I64)
	for _, i := range varying {
		sum = c.Op(num.Add, sum, c.Op(num.Mul, index[i], c.Int(num.I64, column.Dims[i].Stride/m.Stride)))
	}
	return m, bare(sum)
}

func (c *converter) loadFromRoot(column *flow.Column, index []*lane.Value) *lane.Value {
	m, at := c.inRoot(column, index)
	if m.Safe = column.Root.Unchecked && at == bare(index[0]) && m.Stride == column.Dims[0].Stride && m.Offset < m.Stride; m.Safe {
		return c.Load(column.Type, m, at, c.Const(num.Truth(true)))
	}
	return c.Load(column.Type, m, at, c.value)
}

func (c *converter) inArray(column *flow.Column) lane.Mem {
	if c.arrays[column] == nil {
		c.arrays[column] = &lane.Array{Type: column.Type, Len: column.Count()}
	}
	return lane.Mem{Array: c.arrays[column], Type: column.Type}
}

func (c *converter) load(column *flow.Column, index []*lane.Value) *lane.Value {
	if column.Root.Space == flow.Table {
		return c.loadFromRoot(column, index)
	}
	n := c.position(column, index)
	switch home := c.homes[column]; {
	case home == inArray:
		return c.Load(column.Type, c.inArray(column), n, c.value)
	case home == inRow:
		v := c.loadFromRoot(column, index)
		for _, s := range c.noted {
			if s.column == column {
				same := c.Op(num.Eq, c.Compute(num.Convert, num.I64, n), c.Compute(num.Convert, num.I64, c.position(column, s.index)))
				v = c.Op(num.Select, c.Op(num.And, s.mask, same), s.value, v)
			}
		}
		return v
	case n.Kind == lane.Const:
		return c.held(column, int64(n.Bits))
	case column.Count() <= mostSelected:
		v := c.held(column, 0)
		for i := int64(1); i < column.Count(); i++ {
			v = c.Op(num.Select, c.equals(n, i), c.held(column, i), v)
		}
		return v
	case slices.Contains(c.written, column):
		c.moveOutOfRegisters(column)
	}
	return c.loadFromRoot(column, index)
}

func (c *converter) equals(n *lane.Value, i int64) *lane.Value {
	return c.Op(num.Eq, c.Compute(num.Convert, num.I32, n), c.Int(num.I32, i))
}

func (c *converter) moveOutOfRegisters(column *flow.Column) {
	if column.Root.Space == flow.Row {
		c.moveTo(column, inRow)
	}
	c.moveTo(column, inArray)
}

func (c *converter) store(column *flow.Column, index []*lane.Value, v *lane.Value) {
	n := c.position(column, index)
	switch home := c.homes[column]; {
	case home == inArray:
		c.Store(c.inArray(column), v, n, c.value)
	case home == inRow && (c.turning > 0 || len(c.noted) == mostNoted):
		c.moveTo(column, inArray)
	case home == inRow:
		c.noted = append(c.noted, notedStore{column, index, v, c.value})
	case n.Kind == lane.Const:
		c.vars[c.keyOf(column, int64(n.Bits))] = v
	case column.Count() <= mostSelected:
		for i := range column.Count() {
			c.vars[c.keyOf(column, i)] = c.Op(num.Select, c.equals(n, i), v, c.held(column, i))
		}
	default:
		c.moveOutOfRegisters(column)
	}
}

func (c *converter) copy(s *flow.Stmt) {
	to, from := c.operands(s.To.Index), c.operands(s.From.Index)
	c.eachIndex(s.To.Column.Dims[len(to):], nil, func(rest []*lane.Value) {
		v := c.Zero(s.To.Column.Type)
		if s.From.Column != nil {
			v = c.load(s.From.Column, slices.Concat(from, rest))
		}
		c.store(s.To.Column, slices.Concat(to, rest), v)
	})
}

// eachIndex has visit convert what is done for each index of dims, after those in done.
func (c *converter) eachIndex(dims []flow.Dim, done []*lane.Value, visit func(index []*lane.Value)) {
	switch count := (&flow.Column{Dims: dims}).Count(); {
	case len(dims) == 0:
		visit(done)
	case count <= mostCopied:
		for i := range dims[0].Len {
			c.eachIndex(dims[1:], append(slices.Clip(done), c.Int(num.I64, i)), visit)
		}
	default:
		c.Open(lane.Loop)
		c.turning++
		i := c.Phi(c.Zero(num.I64))
		c.eachIndex(dims[1:], append(slices.Clip(done), i), visit)
		i.Args[1] = c.Op(num.Add, i, c.Int(num.I64, 1))
		c.Close(c.Op(num.Lt, i.Args[1], c.Int(num.I64, dims[0].Len))).Bounded = true
		c.turning--
	}
}

// eachStaged has visit convert what is done for each number of a row that is kept in an array.
func (c *converter) eachStaged(visit func(column *flow.Column, index []*lane.Value)) {
	for _, column := range c.written {
		if column.Root.Space == flow.Row && c.homes[column] == inArray {
			c.eachIndex(column.Dims, nil, func(index []*lane.Value) { visit(column, index) })
		}
	}
}

func (c *converter) stageIn() {
	c.eachStaged(func(column *flow.Column, index []*lane.Value) {
		c.store(column, index, c.loadFromRoot(column, index))
	})
}

// storeRows writes back all that the kernel may have changed in its rows.
func (c *converter) storeRows() {
	var changed []cell
	for _, key := range slices.Sorted(maps.Keys(c.vars)) {
		if at := c.cells[key-len(c.f.Vars)]; at.column.Root.Space == flow.Row && c.vars[key] != c.lookUp(path{}, key) {
			changed = append(changed, at)
		}
	}
	c.eachStaged(func(column *flow.Column, index []*lane.Value) {
		m, at := c.inRoot(column, index)
		c.Store(m, c.load(column, index), at, c.value)
	})
	for _, s := range c.noted {
		m, at := c.inRoot(s.column, s.index)
		c.Open(lane.If)
		c.Store(m, s.value, at, s.mask)
		c.Close(s.mask)
	}
	slices.SortFunc(changed, func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.column.Root.Param, b.column.Root.Param), cmp.Compare(a.mem().Offset, b.mem().Offset))
	})
	for _, at := range changed {
		c.Store(at.mem(), c.held(at.column, at.n))
	}
}
