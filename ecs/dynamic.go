package ecs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/scope"
)

// ErrDefinition reports a component that [Define] cannot make.
var ErrDefinition = errors.New("the component cannot be defined")

// A Dynamic is the handle for a component whose type is known only at run time,
// for editors, loaders and scripts. Handles for the same component are equal. One
// for a relation can find, query and remove it, but not set it.
type Dynamic struct {
	kind *kind
}

// DynamicOf returns the handle for the component that [ComponentOf] gives for t.
func DynamicOf(w *World, t reflect.Type) Dynamic { return Dynamic{w.kindOf(t)} }

// Define returns a component of its own, known to checkpoints by name, whose
// values have the given layout, such as one from [reflect.StructOf]. Many may
// share a layout. Defining the same one again returns the same handle. The error
// is [ErrDefinition] if the name is empty or taken, or the layout is unfit.
func Define(w *World, name string, layout reflect.Type) (Dynamic, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var cause string
	switch k := w.byName[name]; {
	case k != nil && k != w.byType[layout] && k.typ.Reflect() == layout:
		return Dynamic{k}, nil
	case k != nil || name == "ecs.Disabled" || name == "ecs.ChildOf":
		cause = "another component has that name"
	case name == "":
		cause = "it needs a name"
	case layout == nil || layout.Implements(cascadeType):
		cause = "its layout is nil or a relation"
	case layout.Size() > column.MaxSize:
		cause = fmt.Sprintf("it takes %d bytes and the limit is %d", layout.Size(), column.MaxSize)
	case len(w.kinds) >= archetype.MaxComponents:
		cause = fmt.Sprintf("the limit is %d component types", archetype.MaxComponents)
	default:
		k = w.register(layout, name, name)
		k.isData = true
		return Dynamic{k}, nil
	}
	return Dynamic{}, fmt.Errorf("ecs: Define %q: %w: %s", name, ErrDefinition, cause)
}

// Named returns the component with the given [Dynamic.Name], if w has met one.
// Of two Go types with one name, it returns the first met.
func Named(w *World, name string) (Dynamic, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	k := w.byName[name]
	return Dynamic{k}, k != nil
}

// Components returns e's components and relations by name, or none if e is not alive.
func (w *World) Components(e Entity) []Dynamic {
	var list []Dynamic
	if t := w.store.TableOf(e); t != nil {
		for _, k := range w.kindsOf(t) {
			list = append(list, Dynamic{k})
		}
	}
	return list
}

// kindsOf returns t's components by name.
func (w *World) kindsOf(t *archetype.Table) []*kind {
	w.mu.Lock()
	defer w.mu.Unlock()
	kinds := make([]*kind, 0, len(t.Components()))
	for _, c := range t.Components() {
		kinds = append(kinds, w.kinds[c.ID()])
	}
	slices.SortStableFunc(kinds, byName)
	return kinds
}

func byName(a, b *kind) int { return strings.Compare(a.name, b.name) }

// Name returns the name by which checkpoints know the component.
func (d Dynamic) Name() string { return d.kind.name }

// Type returns the type of the component's values.
func (d Dynamic) Type() reflect.Type { return d.kind.typ.Reflect() }

// Has reports whether e is alive and has the component.
func (d Dynamic) Has(e Entity) bool { return d.kind.at(e) != nil }

// Get returns e's value, settable until the next structural change, or the zero
// Value if e is not alive or has none.
func (d Dynamic) Get(e Entity) reflect.Value {
	if p := d.kind.at(e); p != nil {
		return d.kind.typ.Value(p)
	}
	return reflect.Value{}
}

// Bytes is [Dynamic.Get] as raw memory, or nil. It panics if the type holds
// pointers, which must not be written as bytes.
func (d Dynamic) Bytes(e Entity) []byte { return rawBytes(d.kind.typ, d.kind.at(e), 1) }

func rawBytes(t *column.Type, p column.Pointer, n int) []byte {
	if t.HasPointers() {
		panic(misuse("Bytes of %v, which holds pointers: use the reflect.Value", t.Reflect()))
	}
	if p == nil {
		return nil
	}
	return t.Bytes(p, n)
}

// Set is [Component.Set]. It panics unless value can be assigned to the type.
func (d Dynamic) Set(e Entity, value reflect.Value) {
	d.with("Set", value, func(p column.Pointer) { d.kind.set(e, p) })
}

// SetBytes is [Dynamic.Set] from raw memory, which spares the cost of reflection.
// It panics unless value is as long as the type, and where [Dynamic.Bytes] does.
func (d Dynamic) SetBytes(e Entity, value []byte) {
	k := d.kind
	if k.typ.HasPointers() || len(value) != k.typ.Size() {
		panic(misuse("SetBytes[%s] with %d bytes: it takes a component without pointers, of exactly %d", k.label, len(value), k.typ.Size()))
	}
	if len(value) == 0 {
		k.asData("SetBytes") // only a tag can be a relation
	}
	// The value may itself lie in a row that moves.
	var small [128]byte
	if len(value) <= len(small) {
		copy(small[:], value)
		k.set(e, column.Addr(&small))
		return
	}
	held := k.borrow()
	copy(k.typ.Bytes(held, 1), value)
	k.set(e, held)
	k.copies.Put(held)
}

// borrow returns room for one value, to be put back in k.copies.
func (k *kind) borrow() column.Pointer {
	if held, ok := k.copies.Get().(column.Pointer); ok {
		return held
	}
	return k.typ.New(1, 0)
}

// SetLater records [Dynamic.Set] in cmds.
func (d Dynamic) SetLater(cmds *Commands, e Entity, value reflect.Value) {
	d.with("SetLater", value, func(p column.Pointer) { cmds.record(opSet, &d.kind.parts, e, p) })
}

// with calls use with a copy of value, which may itself lie in a row that moves.
func (d Dynamic) with(op string, value reflect.Value, use func(column.Pointer)) {
	k := d.kind.asData(op)
	if !value.IsValid() || !value.Type().AssignableTo(d.Type()) {
		panic(misuse("%s with %v: pass a %v", call(op, k.label), describeValue(value), d.Type()))
	}
	held := k.borrow()
	k.typ.Value(held).Set(value)
	use(held)
	k.typ.Release(held, 1)
	k.copies.Put(held)
}

func describeValue(v reflect.Value) string {
	if !v.IsValid() {
		return "the zero reflect.Value"
	}
	return "a value of type " + v.Type().String()
}

// Remove is [Component.Remove].
func (d Dynamic) Remove(e Entity) bool { return d.kind.remove(e) }

// RemoveLater records [Dynamic.Remove] in cmds.
func (d Dynamic) RemoveLater(cmds *Commands, e Entity) { cmds.record(opRemove, &d.kind.parts, e, nil) }

// With is the term [With] for the component.
func (d Dynamic) With() Term { return Term{op: termWith, kind: d.kind} }

// Without is the term [Without] for the component.
func (d Dynamic) Without() Term { return Term{op: termWithout, kind: d.kind} }

// A DynamicColumn is a [Column] of a [Dynamic].
type DynamicColumn struct{ *binding }

// Read is [Read] for the component.
func (d Dynamic) Read(q *Query) DynamicColumn {
	return DynamicColumn{bind(q, "Read", d.kind, scope.Access{}, true)}
}

// Write is [Write] for the component.
func (d Dynamic) Write(q *Query) DynamicColumn {
	return DynamicColumn{bind(q, "Write", d.kind, scope.Access{Write: true}, true)}
}

// Of is [Column.Of] as a slice in a Value, whose header it allocates.
func (col DynamicColumn) Of(c Chunk) reflect.Value {
	return reflect.SliceAt(col.index.Type().Reflect(), col.values(c), c.Len())
}

// Bytes is [Column.Of] as raw memory, with the limit of [Dynamic.Bytes].
func (col DynamicColumn) Bytes(c Chunk) []byte {
	return rawBytes(col.index.Type(), col.values(c), c.Len())
}

func (col DynamicColumn) values(c Chunk) column.Pointer {
	return col.first(c, uintptr(col.index.Type().Size()), false)
}
