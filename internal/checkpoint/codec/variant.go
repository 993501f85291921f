package codec

// An interface can be saved once its concrete types, its variants, are registered. Its
// schema does not list them, or the hash would depend on types that are not in use. Each
// value says instead which it has, by a description: the variant's name and schema. That
// is written out where a section first needs it, and by its number from then on.

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// variants is the registered concrete types of one interface.
type variants struct {
	compiler *Compiler
	byType   atomic.Pointer[map[reflect.Type]*variant] // replaced, never edited
	// byWord has the variants that have been met, by the first word of an interface that held
	// them. It spares the reflection that would take most of a snapshot's time. It too is replaced.
	byWord atomic.Pointer[map[uintptr]*compiledVariant]
}

// A variant is a type that an interface may hold. If that is a pointer, what is saved is
// the value that it points to, as if the interface owned it.
type variant struct {
	name     string
	held     reflect.Type
	compiled atomic.Pointer[compiledVariant] // nil until it is first needed and can be saved
}

type compiledVariant struct {
	*variant
	typ         *Type // of the value, also if the interface holds a pointer to it
	description string
	pointer     bool // held is a pointer
}

// ValueType returns the type that is saved for a variant: t, or what it points to.
func ValueType(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// Register lets the interface type iface hold values of type held, which files know by name.
func (c *Compiler) Register(iface, held reflect.Type, name string) error {
	c.registering.Lock()
	defer c.registering.Unlock()
	all, set := map[reflect.Type]*variant{}, c.interfaces[iface]
	if set != nil {
		all = maps.Clone(*set.byType.Load())
	} else if _, late := c.watched.Load(iface); late {
		return fmt.Errorf("a tracker already compares values of %v by identity: register before making trackers", iface)
	}
	for _, v := range all {
		if v.name == name && v.held != held {
			return fmt.Errorf("%v and %v are both named %q: register a type or its pointer but not both, or give one a StableName method", v.held, held, name)
		}
	}
	if all[held] == nil {
		all[held] = &variant{name: name, held: held}
	}
	if set == nil {
		set = &variants{compiler: c}
		set.byWord.Store(&map[uintptr]*compiledVariant{})
		if c.interfaces == nil {
			c.interfaces = map[reflect.Type]*variants{}
		}
		c.interfaces[iface] = set
		c.cache.Clear() // some types that could not be saved now can
	}
	set.byType.Store(&all)
	return nil
}

// compile is left until a variant is used, since it may hold interfaces that are
// registered after it.
func (s *variants) compile(v *variant) (*compiledVariant, error) {
	if known := v.compiled.Load(); known != nil {
		return known, nil
	}
	t, err := s.compiler.Compile(ValueType(v.held))
	if err != nil {
		return nil, err
	}
	var w wire.Writer
	w.Text(v.name)
	t.WriteSchema(&w)
	v.compiled.CompareAndSwap(nil, &compiledVariant{v, t, string(w.Collected()), v.held.Kind() == reflect.Pointer})
	return v.compiled.Load(), nil
}

// named returns the variants with the name. If there are none and short is set, it returns
// those whose names end in it, after a dot or a slash.
func (s *variants) named(name string, short bool) (found []*variant) {
	for _, v := range *s.byType.Load() {
		head, _, _ := strings.Cut(v.name, "[")
		if v.name == name {
			return []*variant{v}
		} else if cut := len(v.name) - len(name); short && cut > 0 && cut <= len(head) && v.name[cut:] == name && strings.IndexByte("./", head[cut-1]) >= 0 {
			found = append(found, v)
		}
	}
	slices.SortFunc(found, func(a, b *variant) int { return strings.Compare(a.name, b.name) })
	return found
}

// String lists the names.
func (s *variants) String() string {
	var names []string
	for _, v := range *s.byType.Load() {
		names = append(names, v.name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// unknownVariant is the format of a loss, for the interface, the name and the variants.
const unknownVariant = "%s holds a %q, which is not among its registered types: %s; use ecs.RegisterInterface first, or check the name"

// variantOf returns the variant that the interface at src holds, or nil if it is nil. depth
// is that of the interface.
func (t *Type) variantOf(src Ref, depth int) (*compiledVariant, error) {
	words, met := src.words(), t.variants.byWord.Load()
	if words.kind == nil {
		return nil, nil
	}
	if v := (*met)[uintptr(words.kind)]; v != nil && depth < MaxDepth && (!v.pointer || words.data != nil) {
		return v, nil
	}
	held := t.value(src).Elem()
	v := (*t.variants.byType.Load())[held.Type()]
	switch {
	case v == nil:
		return nil, fmt.Errorf("a value of %s %w: it holds a %s: pass one to ecs.RegisterInterface[%[1]s]", t.goType, wire.ErrUnsavable, held.Type())
	case held.Kind() == reflect.Pointer && held.IsNil():
		return nil, fmt.Errorf("a value of %s %w: it holds a nil %s: make the interface itself nil", t.goType, wire.ErrUnsavable, held.Type())
	case depth >= MaxDepth:
		return nil, t.checkDepth(depth, 1)
	}
	compiled, err := t.variants.compile(v)
	if err == nil {
		more := maps.Clone(*met)
		more[uintptr(words.kind)] = compiled
		t.variants.byWord.CompareAndSwap(met, &more) // if another goroutine came first, the next value tries again
	}
	return compiled, err
}

// open is variantOf that also returns the value. That is a copy, unless the interface holds a pointer.
func (t *Type) open(src Ref, depth int) (*compiledVariant, Ref, error) {
	v, err := t.variantOf(src, depth)
	switch {
	case v == nil:
		return nil, Ref{}, err
	case v.pointer:
		return v, At(src.words().data), nil
	}
	return v, v.copyOf(t.value(src).Elem()), nil
}

// copyOf assigns the value in an interface to new memory.
func (v *compiledVariant) copyOf(held reflect.Value) Ref {
	own := v.typ.New(1)
	v.typ.value(own).Set(held)
	return own
}

// enclose makes the interface at dst hold the value at src, whose memory it may take.
func (t *Type) enclose(dst Ref, v *compiledVariant, src Ref) {
	value := v.typ.value(src)
	if v.pointer {
		value = value.Addr().Convert(v.held)
	}
	t.value(dst).Set(value)
}

func (t *Type) detachVariant(at Ref, c *copying) error {
	v, err := t.variantOf(at, c.depth)
	if v == nil {
		if c.watching && c.depth < MaxDepth {
			return nil // it is compared by identity
		}
		return err
	}
	if v.pointer { // the type stays, so only the pointer has to change
		words, own := at.words(), v.typ.New(1)
		v.typ.value(own).Set(v.typ.value(At(words.data)))
		words.data = own.p
		return v.typ.detachInside(own, 1, c)
	}
	if !c.changes(v.typ) {
		return nil // nobody can change a value that an interface holds, so it may be shared
	}
	own := v.copyOf(t.value(at).Elem())
	err = v.typ.detachInside(own, 1, c)
	t.enclose(at, v, own)
	return err
}

func (t *Type) encodeVariant(w *wire.Writer, src Ref, depth int) {
	v, value, err := t.open(src, depth)
	if w.Fail(err); v == nil {
		w.Repeated("")
		return
	}
	w.Repeated(v.description)
	v.typ.encode(w, value, 1, depth+1)
}

// A variantKey is a description in a file, and the variants that it is sought among.
type variantKey struct {
	description *string
	among       *variants
}

// A variantDecoder reads the values of one description. Its variant is nil if they are dropped.
type variantDecoder struct {
	*Decoder
	variant *compiledVariant
}

func (d *Decoder) decodeVariant(r *wire.Reader, dst Ref, depth nesting) {
	key := variantKey{description: r.Repeated()}
	if key.description == nil {
		return
	}
	if d.to != nil {
		key.among = d.to.variants
	}
	inner, known := d.variants[key]
	if !known {
		inner = d.planVariant(r, key)
		d.variants[key] = inner
	}
	if depth.containers > MaxDepth {
		r.Corrupt("%s is nested over %d deep", d.place, MaxDepth)
	} else if inner.variant != nil {
		r.Fail(r.Budget.Spend(1, inner.variant.typ.size))
	}
	switch {
	case r.Err() != nil:
	case inner.variant == nil:
		inner.decode(r, Ref{}, 1, depth)
	default:
		value := inner.variant.typ.New(1)
		inner.decode(r, value, 1, depth)
		d.to.enclose(dst, inner.variant, value)
	}
}

// planVariant reads a description. A failure is left in r.
func (d *Decoder) planVariant(r *wire.Reader, key variantKey) (inner variantDecoder) {
	var name string
	var from, to *Type
	r.Within(*key.description, func(r *wire.Reader) { name, from = r.Text(), ReadSchema(r) })
	if r.Err() != nil {
		return inner
	}
	p := planner{lossy: d.lossy, made: map[[2]*Type]*Decoder{}, variants: d.variants}
	if key.among != nil {
		if found := key.among.named(name, false); found == nil {
			p.lose(unknownVariant, d.place, name, key.among)
		} else if inner.variant, p.err = key.among.compile(found[0]); p.err == nil {
			to = inner.variant.typ
		}
	}
	inner.Decoder = p.plan(from, to, &place{d.place, ".(" + name + ")"})
	r.Fail(p.err)
	return inner
}
