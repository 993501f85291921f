package lower

import (
	"go/token"
	"slices"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// A rowStore is one of the stores to a fixed field that end a kernel.
type rowStore struct {
	old *lane.Value
	// exact is the lowered value. If that ends in a Canon, quick is what goes into it.
	exact, quick *lane.Value
	// watch is set if quick must be tested for NaN: no other store's test covers it.
	watch bool
}

func findRowStores(f *lane.Func) (stores []rowStore) {
	var computed []*lane.Value
	for _, v := range f.Body {
		if v.Kind == lane.Store && v.Index() == nil {
			stores = append(stores, rowStore{old: v})
			if v.Args[0].Is(num.Canon) {
				computed = append(computed, v.Args[0].Args[0])
			}
		}
	}
	for i, s := range stores {
		if x := s.old.Args[0]; x.Is(num.Canon) {
			stores[i].watch = !slices.ContainsFunc(computed, func(y *lane.Value) bool { return y != x.Args[0] && infects(x.Args[0], y, 6) })
		}
	}
	return stores
}

// infects reports whether y is NaN wherever x is.
func infects(x, y *lane.Value, depth int) bool {
	if x == y || y.Kind != lane.Compute || depth == 0 {
		return x == y
	}
	reaches := func(arg *lane.Value) bool { return infects(x, arg, depth-1) }
	switch y.Op {
	case num.Select:
		return reaches(y.Args[1]) && reaches(y.Args[2])
	case num.Add, num.Sub, num.Mul, num.Div, num.Neg, num.Abs, num.Sqrt:
		return y.Type.IsFloat() && slices.ContainsFunc(y.Args, reaches)
	}
	return false
}

// noteCopy picks up the lowered values of the row stores.
func (l *lowerer) noteCopy(old *lane.Value, args []*lane.Value) {
	for i := range l.stores {
		switch s := &l.stores[i]; {
		case old == s.old:
			s.exact = l.toMemory(args[0])
		case old == s.old.Args[0] && old.Is(num.Canon):
			s.quick = args[0]
		}
	}
}

// storeRows makes the stores to fixed fields.
//
// A Canon for each would cost two instructions, which is much in a short kernel. So
// the values are stored as they are and tested for NaN, two at a time. Only if there
// is one are they stored again, mended.
func (l *lowerer) storeRows() {
	l.Pos = token.NoPos
	var watched []*lane.Value
	var mended []*flow.Root
	for _, s := range l.stores {
		if s.quick != nil {
			mended = append(mended, s.old.Mem.Root)
		}
		if s.watch {
			watched = append(watched, s.quick)
		}
	}
	if len(mended) < 2 {
		l.storeAll(l.stores, func(s rowStore) *lane.Value { return s.exact })
		return
	}
	anyNaN := l.Zero(num.Bool)
	for _, t := range []num.Type{num.F32, num.F64} {
		for pair := range slices.Chunk(slices.DeleteFunc(slices.Clone(watched), func(v *lane.Value) bool { return v.Type != t }), 2) {
			anyNaN = l.Op(num.Or, anyNaN, l.op(num.Unordered, pair[0], pair[len(pair)-1]))
		}
	}
	l.storeAll(l.stores, func(s rowStore) *lane.Value {
		if s.quick != nil {
			return s.quick
		}
		return s.exact
	})
	l.Open(lane.If)
	again := slices.DeleteFunc(slices.Clone(l.stores), func(s rowStore) bool { return !slices.Contains(mended, s.old.Mem.Root) })
	l.storeAll(again, func(s rowStore) *lane.Value {
		if s.quick == nil {
			return s.exact
		}
		// Spelled otherwise than a Canon, so that it is not taken from outside the If.
		return l.Op(num.Select, l.Op(num.Eq, s.quick, s.quick), s.quick, l.Const(num.Ones(s.quick.Type)))
	})
	l.Close(anyNaN).Seldom = true
}

// storeAll stores the given value of each. Narrow fields that lie side by side become one store.
func (l *lowerer) storeAll(stores []rowStore, valueOf func(rowStore) *lane.Value) {
	// Only stores with nothing between them are shuffled together, so all values come first.
	var all []lane.Value
	for len(stores) > 0 {
		m, v := inMemory(stores[0].old.Mem), valueOf(stores[0])
		taken, word, size := 1, l.Zero(num.U32), int64(0)
		for i, s := range stores {
			next := inMemory(s.old.Mem)
			if next.Root != m.Root || next.Offset != m.Offset+size || next.Type.Size() >= 4 || size+int64(next.Type.Size()) > 4 {
				break
			}
			word = l.Op(num.Or, word, l.shift(num.Shl, l.field(next.Type.Unsigned(), valueOf(s), 0), 8*uint64(size)))
			if size += int64(next.Type.Size()); i > 0 && size != 3 {
				taken, v, m.Type = i+1, word, map[int64]num.Type{2: num.U16, 4: num.U32}[size]
			}
		}
		all, stores = append(all, lane.Value{Mem: m, Args: []*lane.Value{v}}), stores[taken:]
	}
	for _, s := range all {
		l.Store(s.Mem, s.Args...)
	}
}
