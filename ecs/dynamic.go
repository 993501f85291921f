package ecs

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// ErrDefinition reports a component that [Define] cannot make.
var ErrDefinition = world.ErrDefinition

// A Dynamic is the handle for a component whose type is known only at run time,
// for editors, loaders and scripts. Handles for the same component are equal. One
// for a relation can find, query and remove it, and [Dynamic.Relation] leads to its targets.
type Dynamic struct {
	component *world.Component
}

// DynamicOf returns the handle for the component that [ComponentOf] gives for t.
func DynamicOf(w *World, t reflect.Type) Dynamic { return Dynamic{w.core().ComponentOf(t)} }

// Define returns a component of its own, known to checkpoints by name, whose
// values have the given layout, such as one from [reflect.StructOf]. Many may
// share a layout. Defining the same one again returns the same handle. The error
// is [ErrDefinition] if the name is empty or taken, or the layout is unfit. A struct
// with a field of type [Toggled] makes a toggled component.
func Define(w *World, name string, layout reflect.Type) (Dynamic, error) {
	c, err := w.core().Define(name, layout)
	return Dynamic{c}, err
}

// Named returns the component with the given [Dynamic.Name], if w has met one.
// Of two Go types with one name, it returns the first met.
func Named(w *World, name string) (Dynamic, bool) {
	c := w.core().Named(name)
	return Dynamic{c}, c != nil
}

// Components returns e's components and relations by name, or none if e is not alive.
func (w *World) Components(e Entity) []Dynamic {
	var list []Dynamic
	for _, k := range w.core().ComponentsOn(e) {
		list = append(list, Dynamic{k})
	}
	return list
}

// Name returns the name by which checkpoints know the component.
func (d Dynamic) Name() string { return d.component.Name }

// Type returns the type of the component's values.
func (d Dynamic) Type() reflect.Type { return d.component.Type.Reflect() }

// at returns the address of e's value, or nil. See [loop] for why this calls Store.At.
func (d Dynamic) at(e Entity) column.Pointer {
	c := d.component
	return c.World.Store().At(c.Stored, e, uintptr(c.Type.Size()))
}

// Has reports whether e is alive and has the component.
func (d Dynamic) Has(e Entity) bool { return d.at(e) != nil }

// Get returns e's value, settable until the next structural change, or the zero
// Value if e is not alive or has none.
func (d Dynamic) Get(e Entity) reflect.Value {
	if p := d.at(e); p != nil {
		return d.component.Type.Value(p)
	}
	return reflect.Value{}
}

// Bytes is [Dynamic.Get] as raw memory, or nil. It panics if the type holds
// pointers, which must not be written as bytes.
func (d Dynamic) Bytes(e Entity) (raw []byte) {
	inline.Do(func() { raw = rawBytes(d.component.Type, d.at(e), 1) })
	return raw
}

func rawBytes(t *column.Type, p column.Pointer, n int) []byte {
	return inline.Call(func() []byte {
		if t.HasPointers() {
			panic(bytesError(t))
		}
		if p == nil {
			return nil
		}
		return t.Bytes(p, n)
	})
}

//go:noinline
func bytesError(t *column.Type) error {
	return world.Misuse("Bytes of %v, which holds pointers: use the reflect.Value", t.Reflect())
}

// Set is [Component.Set]. It panics unless value can be assigned to the type.
func (d Dynamic) Set(e Entity, value reflect.Value) {
	d.with("Set", value, func(p column.Pointer) { d.component.Set(e, p) })
}

// SetBytes is [Dynamic.Set] from raw memory, which spares the cost of reflection.
// It panics unless value is as long as the type, and where [Dynamic.Bytes] does.
func (d Dynamic) SetBytes(e Entity, value []byte) {
	k := d.component
	if k.Type.HasPointers() || len(value) != k.Type.Size() {
		panic(world.Misuse("SetBytes[%s] with %d bytes: it takes a component without pointers, of exactly %d", k.Label, len(value), k.Type.Size()))
	}
	if p := k.Toggle(e, uintptr(len(value))); p != nil {
		copy(k.Type.Bytes(p, 1), value) // no row has moved, so value is as it was
		return
	}
	if len(value) == 0 {
		k.AsData("SetBytes") // only a tag can be a relation
	}
	// The value may itself lie in a row that moves.
	var small [128]byte
	if len(value) <= len(small) {
		copy(small[:], value)
		k.Set(e, column.Addr(&small))
		return
	}
	held := k.Borrow()
	copy(k.Type.Bytes(held, 1), value)
	k.Set(e, held)
	k.Return(held)
}

// SetLater records [Dynamic.Set] in cmds. It is fastest with a value that is settable.
func (d Dynamic) SetLater(cmds *Commands, e Entity, value reflect.Value) {
	// A variable of the very type needs no copy. Only a tag can be a relation, which with refuses.
	if k := d.component; value.CanSet() && value.Type() == d.Type() && (k.Type.Size() != 0 || k.Stored.Toggled()) {
		// Safety: the address becomes a pointer in the expression that takes it, and Record copies the value.
		cmds.core().Record(world.OpSet, &k.Bundle, e, column.Pointer(value.UnsafeAddr()))
		return
	}
	d.with("SetLater", value, func(p column.Pointer) { cmds.core().Record(world.OpSet, &d.component.Bundle, e, p) })
}

// with calls use with a copy of value, which may itself lie in a row that moves.
func (d Dynamic) with(op string, value reflect.Value, use func(column.Pointer)) {
	k := d.component.AsData(op)
	if !value.IsValid() || !value.Type().AssignableTo(d.Type()) {
		panic(world.Misuse("%s with %v: pass a %v", world.Spell(op, k.Label), describeValue(value), d.Type()))
	}
	held := k.Borrow()
	k.Type.Value(held).Set(value)
	use(held)
	k.Return(held)
}

func describeValue(v reflect.Value) string {
	if !v.IsValid() {
		return "the zero reflect.Value"
	}
	return "a value of type " + v.Type().String()
}

// Remove is [Component.Remove].
func (d Dynamic) Remove(e Entity) bool { return d.component.Remove(e) }

// RemoveLater records [Dynamic.Remove] in cmds.
func (d Dynamic) RemoveLater(cmds *Commands, e Entity) {
	cmds.core().Record(world.OpRemove, &d.component.Bundle, e, nil)
}

// With is the term [With] for the component.
func (d Dynamic) With() Term { return Term{op: termWith, component: d.component} }

// Without is the term [Without] for the component.
func (d Dynamic) Without() Term { return Term{op: termWithout, component: d.component} }

// A DynamicColumn is a [Column] of a [Dynamic].
type DynamicColumn struct{ *binding }

// Read is [Read] for the component.
func (d Dynamic) Read(q *Query) DynamicColumn {
	return DynamicColumn{bind(q, "Read", d.component, access.Use{}, true)}
}

// Write is [Write] for the component.
func (d Dynamic) Write(q *Query) DynamicColumn {
	return DynamicColumn{bind(q, "Write", d.component, access.Use{Write: true}, true)}
}

// Of is [Column.Of] as a slice in a Value, whose header it allocates.
func (col DynamicColumn) Of(c Chunk) reflect.Value {
	t := col.index.Type()
	return reflect.SliceAt(t.Reflect(), col.first(c, uintptr(t.Size()), false), c.Len())
}

// Bytes is [Column.Of] as raw memory, with the limit of [Dynamic.Bytes].
func (col DynamicColumn) Bytes(c Chunk) (raw []byte) {
	inline.Do(func() {
		t := col.index.Type()
		raw = rawBytes(t, col.first(c, uintptr(t.Size()), false), c.Len())
	})
	return raw
}
