package choose

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

func (c *chooser) compute(v *lane.Value) []*Reg {
	size, last := c.sizeOf(v), v.Args[len(v.Args)-1]
	args := make([][]*Reg, len(v.Args))
	for i, arg := range v.Args {
		args[i] = c.get(arg, size)
	}
	switch {
	case v.Op == num.Bits:
		return args[0]
	case v.Op == num.Convert && last.Type.Size() != size:
		return c.resize(last.Type, v.Type, args[0], size, v.Uniform)
	case v.Op == num.Div && v.Type.IsInt():
		return c.divide(args[0], args[1], v.Uniform)
	}
	return c.each(size, func(part int) *Reg {
		if result := c.underMask(v, part); result != nil {
			return result
		}
		regs := make([]*Reg, len(args))
		for i := range args {
			regs[i] = args[i][part]
		}
		switch {
		case v.Op == num.Select:
			return c.selectPart(v, regs)
		case (v.Op == num.Shl || v.Op == num.Shr) && last.Kind == lane.Const:
			return c.ShiftBy(v.Op, v.Type, regs[0], last.Bits)
		}
		return c.Op(v.Op, last.Type, regs...)
	})
}

func (c *chooser) selectPart(v *lane.Value, regs []*Reg) (result *Reg) {
	if less, yes, no := v.Args[0], v.Args[1], v.Args[2]; less.Is(num.Lt) && v.Type.IsFloat() {
		if less.Args[0] == yes && less.Args[1] == no {
			result = c.Pick(num.Min, v.Type, regs[1], regs[2])
		} else if less.Args[0] == no && less.Args[1] == yes {
			result = c.Pick(num.Max, v.Type, regs[1], regs[2])
		}
	}
	if result == nil {
		result = c.Select(v.Type.Size(), regs[0], regs[1], regs[2])
	}
	return result
}

// divide divides uint64 lane by lane, since no vector unit can.
func (c *chooser) divide(x, y []*Reg, uniform bool) []*Reg {
	return c.assemble(8, func(piece *Reg, offset, row int) *Reg {
		if uniform {
			row = 0
		}
		return c.FromScalar(piece, offset, c.ScalarOp(num.Div, c.laneOf(x, 8, row), c.laneOf(y, 8, row)))
	})
}

// underMask does an operation and the use of a mask on it in one instruction, if the
// target can: a sum that only some lanes add to, or a test of the lanes that passed
// another. It returns nil if not.
func (c *chooser) underMask(v *lane.Value, part int) *Reg {
	masker, can := c.Target.(Masker)
	size := c.sizeOf(v)
	get := func(v *lane.Value) *Reg { return c.get(v, size)[part] }
	// What was computed inside an If or a Loop is best not computed again after it.
	here := func(inner *lane.Value) bool {
		return inner.Kind == lane.Compute && inner.SameList(v) && c.uses[inner] == 1
	}
	switch {
	case can && v.Op == num.Select && here(v.Args[1]) && len(v.Args[1].Args) == 2:
		sum, old := v.Args[1], v.Args[2]
		if sum.Args[0] == old {
			return masker.Update(sum.Op, v.Type, get(v.Args[0]), get(old), get(sum.Args[1]))
		} else if sum.Args[1] == old && sum.Op.Commutes() {
			return masker.Update(sum.Op, v.Type, get(v.Args[0]), get(old), get(sum.Args[0]))
		}
	case can && v.Op == num.And && v.Type == num.Bool:
		for i := 1; i >= 0; i-- {
			if test := v.Args[i]; here(test) && test.Op.Compares() && c.sizeOf(test) == size {
				return masker.Refine(test.Op, test.Args[0].Type, get(v.Args[1-i]), get(test.Args[0]), get(test.Args[1]))
			}
		}
	}
	return nil
}
