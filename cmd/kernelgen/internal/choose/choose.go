// Package choose picks the instructions for a lowered lane.Func. It decides which
// registers' worth of lanes each value takes, and how rows are shuffled into lanes
// and back. A [Target] then spells each small step.
//
// A value of 32-bit numbers takes one vector, and a value of 64-bit numbers two. With
// half as many lanes, the first takes the lower half of a vector and the second one.
package choose

import (
	"bytes"
	"encoding/binary"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// The runtime cannot interrupt assembly, so a kernel with loops counts its work, in
// the units of lane.Cost. It returns after the group in which it has spent pause. A
// group that would spend all of Budget is given up, and left to scalar code.
const (
	Budget = 1 << 27
	pause  = 1 << 20
)

type chooser struct {
	Target
	b     *machine.Builder
	lanes int

	vectors map[*lane.Value][]*Reg
	// scalars has each uniform 64-bit integer once more, for indexes and counted loops.
	// Whichever of the two forms nothing uses is dropped.
	scalars   map[*lane.Value]*Reg
	maskSizes map[*lane.Value]int
	uses      map[*lane.Value]int

	bases    map[*flow.Root]*Reg
	arrays   map[*lane.Array]int64 // offsets in the frame
	reserved int64
	wanted   map[*flow.Root][]lane.Mem // the fixed fields that are loaded
	triples  map[*Reg][3]*Reg
	spends   bool
}

// A Shape says what one turn of a function's loop does: so many groups of so many rows. Several
// groups are interleaved by [machine.Builder.Weave], with the given lag.
type Shape struct {
	Lanes, Groups int
	Lag           float64
}

// Func returns the assembly of f. target must build with b.
//
// The function takes the number of rows, at least a turn's, and then a pointer to each
// parameter with the given names. It returns how many rows it has done.
func Func(f *lane.Func, target Target, b *machine.Builder, shape Shape, names []string) *machine.Listing {
	c := &chooser{
		Target: target, b: b, lanes: shape.Lanes,
		vectors: map[*lane.Value][]*Reg{}, scalars: map[*lane.Value]*Reg{}, maskSizes: map[*lane.Value]int{}, uses: map[*lane.Value]int{},
		bases: map[*flow.Root]*Reg{}, arrays: map[*lane.Array]int64{}, wanted: map[*flow.Root][]lane.Mem{}, triples: map[*Reg][3]*Reg{},
	}
	for i, root := range f.Params {
		c.bases[root] = c.Argument(names[i], 8+8*i)
	}
	for v := range lane.All(f.Body) {
		for _, arg := range v.Args {
			c.uses[arg]++
		}
		if v.Kind == lane.Load && v.Index() == nil {
			c.wanted[v.Mem.Root] = append(c.wanted[v.Mem.Root], v.Mem)
		}
		if root := v.Mem.Root; root != nil && root.Space == flow.Table {
			c.bases[root] = c.LoadScalar(Address{c.bases[f.Params[root.Param]], root.Header.Offset}, 8, 0)
		}
	}
	c.list(f.Setup)

	b.Open(machine.Loop)
	cursors := map[*flow.Root]*machine.Instr{}
	for _, root := range f.Params {
		if root.Space == flow.Row {
			cursors[root] = b.Phi(c.bases[root])
		}
	}
	// after returns the address of a root's row so many groups on.
	after := func(root *flow.Root, groups int) *Reg {
		if groups == 0 {
			return cursors[root].Dst
		}
		return c.ScalarOp(num.Add, cursors[root].Dst, c.scalarConst(uint64(root.Size)*uint64(groups*c.lanes)))
	}
	b.Weave(shape.Groups, shape.Lag, func(group int) {
		for _, root := range f.Params {
			if cursors[root] != nil {
				c.bases[root] = after(root, group)
			}
		}
		c.list(f.Body)
	})
	b.Pos = 0
	for _, root := range f.Params {
		if cursor := cursors[root]; cursor != nil {
			cursor.Args[1] = after(root, shape.Groups)
		}
	}
	next := c.NextGroup(shape.Groups * c.lanes)
	if c.spends {
		b.Trap(not(next))
		next = not(c.Spend(0, Budget-pause))
	}
	b.Close(next)
	return machine.Assemble(target, b.Finish(), int(c.reserved), 8+8*len(f.Params))
}

func not(test machine.Instr) machine.Instr {
	test.Jumps[0], test.Jumps[1] = test.Jumps[1], test.Jumps[0]
	return test
}

// parts returns how many vectors a value of numbers of that size takes.
func (c *chooser) parts(size int) int { return max(1, c.lanes*max(size, 4)/c.Bytes()) }

// lanesPer returns how many lanes each of those vectors has.
func (c *chooser) lanesPer(size int) int { return c.lanes / c.parts(size) }

// each returns the parts of a value, as part makes them.
func (c *chooser) each(size int, part func(int) *Reg) []*Reg {
	regs := make([]*Reg, c.parts(size))
	for i := range regs {
		regs[i] = part(i)
	}
	return regs
}

func (c *chooser) scalarConst(bits uint64) *Reg {
	return c.b.Const(machine.Scalar, binary.LittleEndian.AppendUint64(nil, bits))
}

func (c *chooser) vectorConst(x num.Const) *Reg {
	one := binary.LittleEndian.AppendUint64(nil, x.Bits)[:x.Type.Size()]
	return c.b.Const(machine.Vector, bytes.Repeat(one, c.Bytes()/len(one)))
}

// get returns the parts of v. If v is a mask, they select among numbers of the given size.
func (c *chooser) get(v *lane.Value, size int) []*Reg {
	regs := c.vectors[v]
	switch {
	case v.Kind == lane.Const && v.Type == num.Bool:
		return c.each(size, func(int) *Reg { return c.Truth(v.IsOnes()) })
	case v.Kind == lane.Const:
		return c.each(v.Type.Size(), func(int) *Reg { return c.vectorConst(v.Const()) })
	case v.Type != num.Bool || c.sizeOf(v) == size:
		return regs
	}
	return c.resize(num.Bool, num.Bool, regs, size, v.Uniform)
}

// resize converts between 32-bit and 64-bit lanes.
func (c *chooser) resize(from, to num.Type, regs []*Reg, size int, uniform bool) []*Reg {
	if size == 4 {
		regs = append(regs[:len(regs):len(regs)], nil)
		return []*Reg{c.Narrow(from, to, regs[0], regs[1])}
	}
	return c.each(size, func(half int) *Reg {
		if uniform {
			half = 0
		}
		return c.Widen(from, to, regs[0], half)
	})
}

// sizeOf returns the size of v's numbers. A mask has that of what was compared to make it.
func (c *chooser) sizeOf(v *lane.Value) int {
	if v.Type != num.Bool {
		return v.Type.Size()
	}
	if c.maskSizes[v] == 0 {
		// Where both sizes meet, the one that needs fewer registers or conversions wins.
		usual := 4
		if c.parts(8) == 1 {
			usual = 8
		}
		sizes, seen := map[int]bool{}, map[*lane.Value]bool{}
		var visit func(*lane.Value)
		visit = func(v *lane.Value) {
			switch {
			case v.Kind == lane.Const || seen[v]:
			case v.Type != num.Bool || c.maskSizes[v] != 0:
				sizes[c.sizeOf(v)] = true
			default:
				seen[v] = true
				for _, arg := range v.Args {
					visit(arg)
				}
			}
		}
		if visit(v); len(sizes) == 1 && !sizes[usual] {
			usual = 12 - usual
		}
		c.maskSizes[v] = usual
	}
	return c.maskSizes[v]
}

func (c *chooser) list(values []*lane.Value) {
	for i := 0; i < len(values); i++ {
		v := values[i]
		c.b.Pos = v.Pos
		switch v.Kind {
		case lane.Compute:
			c.vectors[v] = c.compute(v)
			c.noteScalar(v)
		case lane.Load:
			c.vectors[v] = c.load(v)
			c.noteScalar(v)
		case lane.Store:
			i += c.store(values[i:]) - 1
		case lane.Trap:
			c.b.Trap(c.test(v.Args[0]))
		case lane.If:
			test := c.test(v.Args[0])
			if v.Seldom {
				test.Flags |= machine.Seldom
			}
			c.b.Open(machine.If)
			c.list(v.Body)
			c.b.Pos = v.Pos
			c.b.Close(test)
		case lane.Loop:
			c.loop(v)
		}
	}
}

func (c *chooser) loop(loop *lane.Value) {
	var phis []*lane.Value
	first, firstScalar := map[*lane.Value][]*Reg{}, map[*lane.Value]*Reg{}
	for _, v := range loop.Body {
		if v.Kind == lane.Phi {
			phis, first[v] = append(phis, v), c.get(v.Args[0], c.sizeOf(v))
			if hasScalar(v) {
				firstScalar[v] = c.scalar(v.Args[0])
			}
		}
	}
	c.b.Open(machine.Loop)
	var finish []func()
	for _, v := range phis {
		for i, reg := range first[v] {
			if i > 0 && v.Uniform {
				c.vectors[v] = append(c.vectors[v], c.vectors[v][0])
				continue
			}
			phi := c.b.Phi(reg)
			c.vectors[v] = append(c.vectors[v], phi.Dst)
			finish = append(finish, func() { phi.Args[1] = c.get(v.Args[1], c.sizeOf(v))[i] })
		}
		if hasScalar(v) {
			phi := c.b.Phi(firstScalar[v])
			c.scalars[v] = phi.Dst
			finish = append(finish, func() { phi.Args[1] = c.scalar(v.Args[1]) })
		}
	}
	c.list(loop.Body)
	c.b.Pos = loop.Pos
	for _, set := range finish {
		set()
	}
	if !loop.Bounded {
		c.spends = true
		c.b.Trap(c.Spend(1+lane.Cost(loop.Body), 0))
	}
	c.b.Close(c.test(loop.Args[0]))
}

// test returns a test of whether any lane is in the mask.
func (c *chooser) test(mask *lane.Value) machine.Instr {
	switch {
	case mask.Is(num.Not) && mask.Uniform:
		return not(c.test(mask.Args[0]))
	case mask.Kind == lane.Compute && mask.Op.Compares() && hasScalar(mask.Args[0]) && hasScalar(mask.Args[1]):
		return c.Compare(mask.Op, mask.Args[0].Type, c.scalar(mask.Args[0]), c.scalar(mask.Args[1]))
	}
	size := c.sizeOf(mask)
	regs := c.get(mask, size)
	if len(regs) == 2 && regs[0] != regs[1] {
		return c.Any(size, c.lanesPer(size), c.Op(num.Or, num.Bool, regs...))
	}
	return c.Any(size, c.lanesPer(size), regs[0])
}

func hasScalar(v *lane.Value) bool { return v.Uniform && v.Type.IsInt() && v.Type.Size() == 8 }

// scalar returns a uniform integer in a scalar register, extended with zeros.
func (c *chooser) scalar(v *lane.Value) *Reg {
	switch {
	case v.Kind == lane.Const:
		return c.scalarConst(num.Raw(v.Type.Unsigned(), v.Bits).Bits)
	case c.scalars[v] != nil:
		return c.scalars[v]
	}
	return c.ToScalar(c.vectors[v][0], 0, v.Type.Size())
}

func (c *chooser) noteScalar(v *lane.Value) {
	switch {
	case v.Kind == lane.Load && v.Uniform && v.Type.IsInt() && v.Mem.Type.Size() >= 4:
		s := c.spanOf(v)
		c.scalars[v] = c.LoadScalar(s.first, v.Type.Size(), s.flags)
	case !hasScalar(v):
	case v.Is(num.Add), v.Is(num.Sub), v.Is(num.Xor):
		c.scalars[v] = c.ScalarOp(v.Op, c.scalar(v.Args[0]), c.scalar(v.Args[1]))
	case v.Is(num.Bits) && hasScalar(v.Args[0]):
		c.scalars[v] = c.scalar(v.Args[0])
	}
}
