package choose

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

const pieceBytes = 16

// A span is the memory of a load or store: lane i's number is at first + i × stride,
// plus index × scale if the index differs by lane.
type span struct {
	first  Address
	stride int64
	index  *lane.Value
	scale  int64
	flags  machine.Flags
}

func (c *chooser) spanOf(v *lane.Value) span {
	m := v.Mem
	s := span{first: Address{c.bases[m.Root], m.Offset}, index: v.Index(), scale: m.Stride}
	switch {
	case m.Array != nil:
		// An array holds the first element of all lanes, then the second of all, and so on.
		s.stride, s.flags = int64(m.Type.Size()), machine.Fresh
		s.scale = s.stride * int64(c.lanes)
		if _, ok := c.arrays[m.Array]; !ok {
			c.arrays[m.Array] = c.reserved
			c.reserved += (m.Array.Len*s.scale + 63) &^ 63
		}
		s.first = Address{c.Frame(), c.arrays[m.Array]}
	case m.Root.Space == flow.Row:
		s.stride, s.flags = m.Root.Size, machine.Fresh
	default:
		s.flags = machine.Pinned
	}
	switch {
	case s.index == nil:
		s.flags = 0
	case s.index.Kind == lane.Const && s.index.Bits < 1<<20 && s.scale < 1<<10:
		s.first, s.index = s.first.plus(int64(s.index.Bits)*s.scale), nil
	case s.index.Uniform:
		s.first.Base, s.index = c.Index(s.first.Base, c.scalar(s.index), s.scale), nil
	}
	return s
}

// address returns where a lane's number is.
func (c *chooser) address(s span, row int) Address {
	at := s.first.plus(int64(row) * s.stride)
	if s.index != nil {
		at.Base = c.Index(at.Base, c.laneOf(c.vectors[s.index], s.index.Type.Size(), row), s.scale)
	}
	return at
}

// locate returns the piece of a value that has a lane, and the lane's offset in it.
func (c *chooser) locate(regs []*Reg, size, row int) (piece *Reg, offset int) {
	size = max(size, 4)
	per := c.lanesPer(size)
	offset = row % per * size
	return c.Piece(regs[row/per], offset/pieceBytes), offset % pieceBytes
}

func (c *chooser) laneOf(regs []*Reg, size, row int) *Reg {
	piece, offset := c.locate(regs, size, row)
	return c.ToScalar(piece, offset, size)
}

// assemble makes a value lane by lane. set puts one row's number into a piece.
func (c *chooser) assemble(size int, set func(piece *Reg, offset, row int) *Reg) []*Reg {
	size = max(size, 4)
	per := c.lanesPer(size)
	return c.each(size, func(part int) (whole *Reg) {
		for start := 0; start < per*size; start += pieceBytes {
			var piece *Reg
			for offset := 0; offset < pieceBytes; offset += size {
				piece = set(piece, offset, part*per+(start+offset)/size)
			}
			if start == 0 {
				whole = piece
			} else {
				whole = c.SetPiece(whole, start/pieceBytes, piece)
			}
		}
		return whole
	})
}

func (c *chooser) load(v *lane.Value) (regs []*Reg) {
	s, t := c.spanOf(v), v.Mem.Type
	size, per := t.Size(), c.lanesPer(t.Size())
	switch together := s.index == nil && s.stride == int64(size); {
	case together && size < 4:
		return []*Reg{c.LoadNarrow(s.first, t, c.lanes, s.flags)}
	case together:
		return c.each(size, func(part int) *Reg { return c.Load(c.address(s, part*per), per*size, s.flags) })
	case s.index == nil && s.stride == 0:
		all := c.Broadcast(s.first, size, s.flags)
		regs = c.each(size, func(int) *Reg { return all })
	case v.Index() == nil && size >= 4:
		regs = c.shuffleIn(v.Mem)
	}
	if regs == nil {
		regs = c.assemble(size, func(piece *Reg, offset, row int) *Reg {
			return c.LoadInto(piece, offset, size, c.address(s, row), s.flags)
		})
	}
	if t.IsSigned() && size < 4 {
		regs[0] = c.ShiftBy(num.Shr, num.I32, c.ShiftBy(num.Shl, num.I32, regs[0], 32-t.Width()), 32-t.Width())
	} else if size < 4 {
		regs[0] = c.Op(num.And, num.U32, regs[0], c.vectorConst(num.Raw(num.U32, num.Ones(t).Bits)))
	}
	return regs
}

// store makes the first of the values, which is a store, and those that follow it to
// fixed fields of the same row. It returns how many it has made.
func (c *chooser) store(values []*lane.Value) (count int) {
	first := values[0]
	s, t := c.spanOf(first), first.Mem.Type
	size, regs := t.Size(), c.get(first.Args[0], 0)
	switch together := s.index == nil && s.stride == int64(size); {
	case together && size < 4:
		c.StoreNarrow(s.first, t, c.lanes, regs[0])
	case together:
		for part, reg := range regs {
			c.Store(c.address(s, part*c.lanesPer(size)), c.lanesPer(size)*size, reg)
		}
	case first.Index() != nil:
		c.storeLanes(s, size, regs)
	default:
		var fields []field
		for _, v := range values {
			if v.Kind != lane.Store || v.Index() != nil || v.Mem.Root != first.Mem.Root {
				break
			}
			fields = append(fields, field{v.Mem.Offset, v.Mem.Type.Size(), c.get(v.Args[0], 0)})
		}
		c.shuffleOut(first.Mem.Root, fields)
		return len(fields)
	}
	return 1
}

func (c *chooser) storeLanes(s span, size int, regs []*Reg) {
	for row := range c.lanes {
		piece, offset := c.locate(regs, size, row)
		c.StoreFrom(piece, offset, size, c.address(s, row))
	}
}
