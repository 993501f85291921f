package ecs

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Bundle is the handle for a struct B whose fields are each one component. It
// adds or removes them all in one move. Make it once, outside any loop.
type Bundle[B any] struct {
	bundle *world.Bundle
}

// BundleOf returns the handle for B. It panics unless B is a struct whose fields
// have distinct, named types: a struct of bare numbers is itself a component.
// Bundles do not nest; a field is a component whatever it contains.
//
// In a system it declares no access: the job uses the methods that end in Later.
func BundleOf[B any](s Scope) Bundle[B] {
	return Bundle[B]{worldOfScope(s).BundleOf(reflect.TypeFor[B]())}
}

// Bundle returns the bundle that holds T alone, which spawns entities with just that
// component. [BundleOf] would take each field of T for a component instead.
func (c Component[T]) Bundle() Bundle[T] { return Bundle[T]{&c.component.Bundle} }

// Absent is a field of a bundle which says that the entity has no T. Setting the
// bundle adds its other fields and takes T away, in one move:
//
//	type landing struct {
//		Walking
//		_ ecs.Absent[Flying]
//	}
//
// T is a component or a relation, and the entity need not have it. OnRemove observers
// run before the move and OnAdd observers after it, so none sees the entity half
// changed. Spawning and [Bundle.Remove] ignore such a field.
type Absent[T any] struct {
	_ world.Absence
	_ [0]*T
}

// Spawn returns a new entity with the components in value.
func (b Bundle[B]) Spawn(value B) Entity { return spawnBundle(b.bundle, column.Addr(&value)) }

// spawnBundle is not generic, for the reason that [loop] gives.
func spawnBundle(b *world.Bundle, value column.Pointer) Entity { return b.Spawn(value) }

// SpawnN spawns n entities with the components in value, a column at a time.
func (b Bundle[B]) SpawnN(n int, value B) { b.bundle.SpawnN(n, column.Addr(&value)) }

// SpawnFunc spawns n entities. For each, fill gets its number, its handle, and a
// zero B to fill in; the entity comes alive when fill returns. The world is locked
// meanwhile. Observers see each entity as it comes alive, and their commands apply
// after the last. If fill or an observer panics, the entities that came alive
// remain, and all that observers recorded for them is dropped.
func (b Bundle[B]) SpawnFunc(n int, fill func(i int, e Entity, value *B)) {
	world.SpawnFunc(b.bundle, n, fill)
}

// Set gives e every component in value, replacing those that it has, and takes away
// those that are [Absent]. It is structural if it adds or removes any. It panics if e
// is not alive.
func (b Bundle[B]) Set(e Entity, value B) { b.bundle.Set(e, column.Addr(&value)) }

// Remove takes away those of the bundle's components that e has, and reports
// whether it had any.
func (b Bundle[B]) Remove(e Entity) bool { return b.bundle.Remove(e) }

// SpawnLater records [Bundle.Spawn] in cmds. To know the handle now, use
// [Commands.Reserve] and [Bundle.SetLater].
func (b Bundle[B]) SpawnLater(cmds *Commands, value B) {
	cmds.core().Record(world.OpSpawn, b.bundle, Entity{}, column.Addr(&value))
}

// SetLater records [Bundle.Set] in cmds.
func (b Bundle[B]) SetLater(cmds *Commands, e Entity, value B) {
	cmds.core().Record(world.OpSet, b.bundle, e, column.Addr(&value))
}

// RemoveLater records [Bundle.Remove] in cmds.
func (b Bundle[B]) RemoveLater(cmds *Commands, e Entity) {
	cmds.core().Record(world.OpRemove, b.bundle, e, nil)
}
