package ecs

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// A Bundle is the handle for a struct B whose fields are each one component. It
// adds or removes them all in one move. Make it once, outside any loop.
type Bundle[B any] struct {
	parts *parts
}

// BundleOf returns the handle for B. It panics unless B is a struct whose fields
// have distinct, named types: a struct of bare numbers is itself a component.
// Bundles do not nest; a field is a component whatever it contains.
//
// In a system it declares no access: the job uses the methods that end in Later.
func BundleOf[B any](s Scope) Bundle[B] {
	return Bundle[B]{worldOfScope(s).bundleOf(reflect.TypeFor[B]())}
}

func (w *World) bundleOf(t reflect.Type) *parts {
	w.mu.Lock()
	p := w.bundles[t]
	w.mu.Unlock()
	if p != nil {
		return p
	}
	checkBundle(t)
	p = &parts{world: w, typ: column.TypeOf(t), label: t.String()}
	fields := make([]archetype.Field, t.NumField())
	for i := range fields {
		f := t.Field(i)
		k := w.kindOf(f.Type).asData("BundleOf")
		fields[i] = archetype.Field{Component: k.Component.Component, Offset: f.Offset}
	}
	p.bundle = archetype.NewBundle(fields...)
	w.mu.Lock()
	defer w.mu.Unlock()
	return remember(&w.bundles, t, p)
}

// remember stores value under key, in a map that may be nil, and returns it.
func remember[K comparable, V any](m *map[K]V, key K, value V) V {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
	return value
}

func checkBundle(t reflect.Type) {
	if t.Kind() != reflect.Struct {
		panic(misuse("BundleOf[%v]: a bundle is a struct of components: use ComponentOf, or struct{ %[1]v }", t))
	}
	for i := range t.NumField() {
		f := t.Field(i)
		if f.Type.Kind() == reflect.Pointer && f.Type.Name() == "" {
			panic(misuse("BundleOf[%v]: field %s is a pointer: hold the %v by value", t, f.Name, f.Type.Elem()))
		}
		if f.Type.PkgPath() == "" || f.Type == reflect.TypeFor[Entity]() {
			panic(misuse("BundleOf[%v]: field %s is a bare %v, so %[1]v is a component and not a bundle: use ComponentOf, or struct{ %[1]v }", t, f.Name, f.Type))
		}
		for j := range i {
			if t.Field(j).Type == f.Type {
				panic(misuse("BundleOf[%v]: fields %s and %s are both %v, and an entity has one component of a type: give each its own type", t, t.Field(j).Name, f.Name, f.Type))
			}
		}
	}
}

// Spawn returns a new entity with the components in value.
func (b Bundle[B]) Spawn(value B) Entity { return b.parts.spawn(column.Addr(&value)) }

func (p *parts) spawn(value column.Pointer) Entity {
	w := p.world
	w.unlocked("Spawn", p, Entity{}, useSpawnLater)
	e := w.create(Entity{}, p, value)
	w.finish()
	return e
}

// SpawnN spawns n entities with the components in value, a column at a time.
func (b Bundle[B]) SpawnN(n int, value B) {
	w := b.parts.world
	w.unlocked("SpawnN", b.parts, Entity{}, useSpawnLater)
	counted("SpawnN", b.parts.label, n)
	w.createN(n, b.parts, column.Addr(&value))
	w.finish()
}

// SpawnFunc spawns n entities. For each, fill gets its number, its handle, and a
// zero B to fill in; the entity comes alive when fill returns. The world is locked
// meanwhile. Observers see each entity as it comes alive, and their commands apply
// after the last. If fill or an observer panics, the entities that came alive
// remain, and all that observers recorded for them is dropped.
func (b Bundle[B]) SpawnFunc(n int, fill func(i int, e Entity, value *B)) {
	w := b.parts.world
	w.unlocked("SpawnFunc", b.parts, Entity{}, useSpawnLater)
	counted("SpawnFunc", b.parts.label, n)
	w.store.Grow(n)
	if b.parts.scratch == nil {
		b.parts.scratch = b.parts.typ.New(1, 0)
	}
	w.whileLocked("SpawnFunc is running", func() {
		var e Entity
		var zero B
		value := column.As[B](b.parts.scratch)
		defer func() {
			*value = zero
			w.store.Cancel(e)
		}()
		for i := range n {
			e, *value = w.store.Reserve(), zero
			fill(i, e, value)
			w.create(e, b.parts, b.parts.scratch)
		}
	})
	w.finish()
}

// Set gives e every component in value, replacing those that it has. It is
// structural if it adds any. It panics if e is not alive.
func (b Bundle[B]) Set(e Entity, value B) { b.parts.set(e, column.Addr(&value)) }

// Remove takes away those of the bundle's components that e has, and reports
// whether it had any.
func (b Bundle[B]) Remove(e Entity) bool { return b.parts.remove(e) }

// SpawnLater records [Bundle.Spawn] in cmds. To know the handle now, use
// [Commands.Reserve] and [Bundle.SetLater].
func (b Bundle[B]) SpawnLater(cmds *Commands, value B) {
	cmds.record(opSpawn, b.parts, Entity{}, column.Addr(&value))
}

// SetLater records [Bundle.Set] in cmds.
func (b Bundle[B]) SetLater(cmds *Commands, e Entity, value B) {
	cmds.record(opSet, b.parts, e, column.Addr(&value))
}

// RemoveLater records [Bundle.Remove] in cmds.
func (b Bundle[B]) RemoveLater(cmds *Commands, e Entity) { cmds.record(opRemove, b.parts, e, nil) }
