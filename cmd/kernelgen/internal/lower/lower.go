// Package lower rewrites a lane.Func in the operations that one processor has.
//
// Afterwards every number is 32 or 64 bits wide. A narrower integer lives in 32
// bits, extended as its type says, and only a Load or Store knows its real size.
// No index has a mask, and every lane's index is valid.
package lower

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// A Target says what a processor can do in one step. Every target adds, subtracts,
// selects, does logic, and shifts unsigned integers and int32. It multiplies 32-bit
// integers, divides uint64, has all arithmetic and rounding of floats, and tests Eq
// and a signed or float Lt. It converts between the floats, between the integers'
// sizes, and between int32 and the floats.
type Target interface {
	// Has reports whether the target has another op on operands of type t.
	// For Convert, that is between int64 and float64.
	Has(op num.Op, t num.Type) bool
	// Saturates reports whether a float that is too large converts to the greatest integer, and NaN to 0.
	Saturates() bool
}

type lowerer struct {
	*lane.Builder
	target Target
	stores []rowStore
}

// Func returns f as target can run it.
func Func(f *lane.Func, target Target) *lane.Func {
	l := &lowerer{Builder: lane.NewBuilder(), target: target}
	r := lane.Rewriter{Builder: l.Builder, Replace: l.replace}
	l.stores = findRowStores(f)
	r.Copy(f)
	l.storeRows()
	return lane.Clean(l.Finish(f.Params))
}

// container returns the type in which a number of type t lives.
func container(t num.Type) num.Type {
	switch {
	case !t.IsInt() || t.Size() >= 4:
		return t
	case t.IsSigned():
		return num.I32
	}
	return num.U32
}

func (l *lowerer) replace(old *lane.Value, args []*lane.Value) (*lane.Value, bool) {
	l.noteCopy(old, args)
	switch old.Kind {
	case lane.Const:
		return l.Const(num.Const{Type: container(old.Type), Bits: old.Bits}), true
	case lane.Compute:
		return l.compute(old, args), true
	case lane.Load:
		return l.load(old, args), true
	case lane.Store:
		if len(args) > 1 {
			l.store(old, args)
		}
		return nil, true
	}
	return nil, false
}

func (l *lowerer) compute(old *lane.Value, args []*lane.Value) *lane.Value {
	switch old.Op {
	case num.Bits:
		return l.as(old.Type, args[0])
	case num.Convert:
		if old.Type.IsInt() && old.Args[0].Type.IsFloat() {
			return l.wrap(old.Type, l.truncate(old.Type, args[0]))
		}
		return l.wrap(old.Type, l.convert(container(old.Type), args[0]))
	case num.Add, num.Sub, num.Mul, num.Div, num.Shl, num.Not, num.Neg:
		return l.wrap(old.Type, l.op(old.Op, args...))
	}
	return l.op(old.Op, args...)
}

// wrap returns the low bits of x as a narrow integer of type t.
func (l *lowerer) wrap(t num.Type, x *lane.Value) *lane.Value {
	if container(t) == t {
		return x
	}
	return l.field(t, x, 0)
}

// field returns the narrow integer of type t that starts at a bit of a 32-bit word.
func (l *lowerer) field(t num.Type, word *lane.Value, bit uint64) *lane.Value {
	word = l.as(container(t), word)
	if t.IsSigned() {
		return l.shift(num.Shr, l.shift(num.Shl, word, 32-t.Width()-bit), 32-t.Width())
	}
	return l.Op(num.And, l.shift(num.Shr, word, bit), l.raw(num.U32, num.Ones(t).Bits))
}

// as returns the bits of x as type t.
func (l *lowerer) as(t num.Type, x *lane.Value) *lane.Value { return l.Compute(num.Bits, t, x) }

// bitsOf returns the bits of x as an unsigned integer.
func (l *lowerer) bitsOf(x *lane.Value) *lane.Value { return l.as(x.Type.Unsigned(), x) }

func (l *lowerer) raw(t num.Type, bits uint64) *lane.Value { return l.Const(num.Raw(t, bits)) }

func (l *lowerer) float(t num.Type, x float64) *lane.Value { return l.Const(num.Float(t, x)) }

func (l *lowerer) shift(op num.Op, x *lane.Value, by uint64) *lane.Value {
	return l.op(op, x, l.raw(x.Type, by))
}

// inMemory returns m with a bool as the byte that holds it.
func inMemory(m lane.Mem) lane.Mem {
	if m.Type == num.Bool {
		m.Type = num.U8
	}
	return m
}

func (l *lowerer) toMemory(x *lane.Value) *lane.Value {
	if x.Type == num.Bool {
		return l.Op(num.Select, x, l.Int(num.U32, 1), l.Zero(num.U32))
	}
	return x
}

// safeIndex sends the lanes outside mask to the first element, which exists since
// some lane is inside. A uniform index is that lane's, so it is valid as it is.
func (l *lowerer) safeIndex(old, index, mask *lane.Value) *lane.Value {
	if old.Index().Uniform {
		return index
	}
	return l.Op(num.Select, mask, index, l.Zero(index.Type))
}

func (l *lowerer) load(old *lane.Value, args []*lane.Value) (v *lane.Value) {
	switch m := inMemory(old.Mem); {
	case len(args) > 0:
		v = l.Load(container(m.Type), m, l.safeIndex(old, args[0], args[1]))
	case m.Type.Size() < 4 && m.Root.Space == flow.Row && m.Root.Size >= 4:
		// Loading the word around it lets neighbours share the work of the shuffles.
		word := lane.Mem{Root: m.Root, Type: num.U32, Offset: min(m.Offset&^3, m.Root.Size-4)}
		v = l.field(m.Type, l.Load(num.U32, word), 8*uint64(m.Offset-word.Offset))
	default:
		v = l.Load(container(m.Type), m)
	}
	if old.Type == num.Bool {
		return l.op(num.Ne, v, l.Zero(num.U32))
	}
	return v
}

// store lowers a store with an index. A lane outside the mask stores what is already there.
func (l *lowerer) store(old *lane.Value, args []*lane.Value) {
	m, v, index := inMemory(old.Mem), l.toMemory(args[0]), l.safeIndex(old, args[1], args[2])
	l.Store(m, l.Op(num.Select, args[2], v, l.Load(v.Type, m, index)), index)
}
