package world

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// A Bundle is the components that one operation adds or removes together.
type Bundle struct {
	World  *World
	store  *archetype.Store // World's, kept here too so that a change reaches it with one load less
	fields *archetype.Bundle
	absent *absentees   // what setting the bundle takes away, if anything
	keeper Keeper       // if the one component is a marker
	Type   *column.Type // of the value that the operation takes
	Label  string       // for messages

	blank column.Pointer // the value that SpawnFunc hands out
}

// BundleOf returns the bundle whose components are the fields of the struct t.
func (w *World) BundleOf(t reflect.Type) *Bundle {
	w.mu.Lock()
	b := w.bundles[t]
	w.mu.Unlock()
	if b != nil {
		return b
	}
	checkBundle(t)
	b = &Bundle{World: w, store: w.store, Type: column.TypeOf(t), Label: t.String()}
	var fields []archetype.Field
	var absent []*Component
	for f := range t.Fields() {
		if lacked := absentType(f.Type); lacked != nil {
			absent = append(absent, w.ComponentOf(lacked))
			continue
		}
		fields = append(fields, archetype.Field{Component: w.ComponentOf(f.Type).AsData("BundleOf").Stored, Offset: f.Offset})
	}
	if b.fields = archetype.NewBundle(fields...); absent != nil {
		b.exclude(absent)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return remember(&w.bundles, t, b)
}

func checkBundle(t reflect.Type) {
	if absentType(t) != nil {
		panic(Misuse("BundleOf[%v]: Absent serves only as a field of a bundle: use struct{ _ %[1]v }", t))
	}
	if t.Kind() != reflect.Struct {
		panic(Misuse("BundleOf[%v]: a bundle is a struct of components: use ComponentOf, or struct{ %[1]v }", t))
	}
	names := map[reflect.Type]string{}
	for f := range t.Fields() {
		if f.Type.Kind() == reflect.Pointer && f.Type.Name() == "" {
			panic(Misuse("BundleOf[%v]: field %s is a pointer: hold the %v by value", t, f.Name, f.Type.Elem()))
		}
		if f.Type == reflect.TypeFor[archetype.Toggled]() {
			panic(Misuse("BundleOf[%v]: it embeds Toggled, so it is a component and not a bundle: use ComponentOf, or struct{ %[1]v }", t))
		}
		if f.Type.PkgPath() == "" || f.Type == reflect.TypeFor[Entity]() {
			panic(Misuse("BundleOf[%v]: field %s is a bare %v, so %[1]v is a component and not a bundle: use ComponentOf, or struct{ %[1]v }", t, f.Name, f.Type))
		}
		if earlier, ok := names[f.Type]; ok {
			panic(Misuse("BundleOf[%v]: fields %s and %s are both %v, and an entity has one component of a type: give each its own type", t, earlier, f.Name, f.Type))
		}
		names[f.Type] = f.Name
	}
	for f := range t.Fields() {
		if present, ok := names[absentType(f.Type)]; ok {
			panic(Misuse("BundleOf[%v]: field %s holds a %v, which another field says is Absent: drop one of the two", t, present, absentType(f.Type)))
		}
	}
}

// heldBy reports whether e is alive and has all of b, and nothing that b takes away.
func (b *Bundle) heldBy(e Entity) bool {
	for _, f := range b.fields.Fields() {
		if b.store.Value(f.Component, e) == nil {
			return false
		}
	}
	return b.store.Alive(e) && (b.absent == nil || !b.absent.anyOn(e))
}

// replace overwrites values that e has. That is not structural, so it must touch
// no cache and no observer: goroutines may call it in parallel.
func (b *Bundle) replace(e Entity, value column.Pointer) {
	for _, f := range b.fields.Fields() {
		if typ := f.Component.Type(); typ.Size() != 0 {
			// Safety: value is the bundle's struct, which has this field, and heldBy has found e's.
			typ.Copy(b.store.At(f.Component, e, uintptr(typ.Size())), column.At(value, f.Offset, 1), 1)
		}
	}
}
