package lane

import "github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"

// A Rewriter copies a Func through a Builder, and so simplifies it again. It
// leaves out what nothing needs, and moves what is needed only after a loop to
// there. Its hooks may be nil.
type Rewriter struct {
	*Builder
	// Replace may give the copy of a constant, operation, load or store, whose
	// arguments have been copied to args. It reports whether it has done so.
	Replace func(old *Value, args []*Value) (*Value, bool)
	// Flatten reports whether the body of an If should always run.
	Flatten func(old *Value) bool

	copies map[*Value]*Value
	needed map[*Value]bool
}

// Copy adds the values of f to the builder.
func (r *Rewriter) Copy(f *Func) {
	r.copies, r.needed = map[*Value]*Value{}, needs(f.Body)
	r.list(f.Setup)
	r.list(f.Body)
}

// Clean returns f without the values that nothing needs.
func Clean(f *Func) *Func {
	r := Rewriter{Builder: NewBuilder()}
	r.Copy(f)
	return r.Finish(f.Params)
}

// needs returns what the stores and traps in a list depend on.
func needs(list []*Value) map[*Value]bool {
	needed, owner := map[*Value]bool{}, map[*Value]*Value{}
	var need func(*Value)
	need = func(v *Value) {
		if v == nil || needed[v] {
			return
		}
		needed[v] = true
		need(owner[v])
		for _, arg := range v.Args {
			need(arg)
		}
	}
	for v := range All(list) {
		for _, inner := range v.Body {
			owner[inner] = v
		}
	}
	for v := range All(list) {
		// A loop may never end, and then the kernel must not either.
		if v.Kind == Store || v.Kind == Trap || v.Kind == Loop {
			need(v)
		}
	}
	return needed
}

func (r *Rewriter) copyOf(old *Value) *Value {
	if old.Kind == Const && r.copies[old] == nil {
		r.value(old)
	}
	return r.copies[old]
}

func (r *Rewriter) list(values []*Value) {
	for _, old := range values {
		if !r.needed[old] {
			continue
		}
		switch old.Kind {
		case If:
			mask := r.copyOf(old.Args[0])
			if mask.IsOnes() || r.Flatten != nil && r.Flatten(old) {
				r.list(old.Body)
				continue
			}
			r.Open(If)
			r.list(old.Body)
			r.Pos = old.Pos
			r.Close(mask).Seldom = old.Seldom
		case Loop:
			r.loop(old)
		default:
			r.value(old)
		}
	}
}

func (r *Rewriter) loop(old *Value) {
	// Whatever cannot move stays in the loop, with all that it depends on.
	stays := map[*Value]bool{}
	for v := range All(old.Body) {
		stays[v] = false
	}
	var stay func(*Value)
	stay = func(v *Value) {
		if already, inside := stays[v]; inside && !already {
			stays[v] = true
			for _, arg := range v.Args {
				stay(arg)
			}
		}
	}
	stay(old.Args[0])
	for _, v := range old.Body {
		for inner := range All([]*Value{v}) {
			if v.Kind != Compute && r.needed[inner] {
				stay(inner)
			}
		}
	}

	r.Open(Loop)
	var phis, inside, after []*Value
	for _, v := range old.Body {
		switch {
		case !r.needed[v]:
		case v.Kind == Phi && (v.Args[1] == v || v.Args[1] == v.Args[0]):
			r.copies[v] = r.copyOf(v.Args[0])
		case v.Kind == Phi:
			r.copies[v], phis = r.Phi(r.copyOf(v.Args[0])), append(phis, v)
		case stays[v]:
			inside = append(inside, v)
		default:
			after = append(after, v)
		}
	}
	r.list(inside)
	for _, phi := range phis {
		r.copies[phi].Args[1] = r.copyOf(phi.Args[1])
	}
	r.Pos = old.Pos
	r.Close(r.copyOf(old.Args[0])).Bounded = old.Bounded
	if stays[old.Args[0]] {
		r.copies[old.Args[0]] = r.Zero(num.Bool) // or the loop would not have ended
	}
	r.list(after)
}

func (r *Rewriter) value(old *Value) {
	args := make([]*Value, len(old.Args))
	for i, arg := range old.Args {
		args[i] = r.copyOf(arg)
	}
	if old.Kind != Const {
		r.Pos = old.Pos
	}
	if r.Replace != nil {
		if v, done := r.Replace(old, args); done {
			r.copies[old] = v
			return
		}
	}
	switch old.Kind {
	case Const:
		r.copies[old] = r.Const(old.Const())
	case Compute:
		r.copies[old] = r.Compute(old.Op, old.Type, args...)
	case Load:
		r.copies[old] = r.Load(old.Type, old.Mem, args...)
	case Store:
		r.Store(old.Mem, args...)
	case Trap:
		r.Trap(args[0])
	}
}
