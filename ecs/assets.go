package ecs

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// RegisterInterface lets values of the interface type I be saved, hashed, compared and copied like
// any others, as long as each is nil or has the concrete type of one of examples:
//
//	func init() { ecs.RegisterInterface[Behaviour](Idle{}, &Chase{}) }
//
// Only the examples' types matter. One that is a pointer is saved as what it points to,
// and each copy gets its own. Types go by their stable names, as components do. Any other
// type in an I is an [ErrUnsavable], and one that a file has and the program lacks is an
// [ErrDataLoss].
//
// RegisterInterface holds for every world of the program, and may be called again to add types.
// It panics if I is no interface, if an example is nil or there is none, if two of I's types have one
// name, or if the first call for I comes after a tracker has met it.
func RegisterInterface[I any](examples ...I) {
	iface := reflect.TypeFor[I]()
	if iface.Kind() != reflect.Interface {
		panic(world.Misuse("RegisterInterface[%v]: the type is no interface: name the one that holds it, "+
			"as in RegisterInterface[Behaviour](Idle{})", iface))
	}
	if len(examples) == 0 {
		panic(world.Misuse("RegisterInterface[%v] with no example: pass a value of each concrete type", iface))
	}
	for _, example := range examples {
		held := reflect.TypeOf(example)
		if held == nil {
			panic(world.Misuse("RegisterInterface[%v] with nil: pass a value of each concrete type", iface))
		}
		if err := checkpoint.Register(iface, held, world.OwnStableName); err != nil {
			panic(world.Misuse("RegisterInterface[%v]: %w", iface, err))
		}
	}
}

// OnLoad calls fn with each T that [World.Load], [World.LoadFile], [World.ImportJSON] or
// [ReadScene] has read for w, so that it can fill in what files leave out: typically it
// looks up an image by its saved name, for a field with the tag `ecs:"shared"`. T may be a
// component, an event, an edge or a saved part of any value, however deep.
//
// fn runs before the world gets the value, and must not change the world or keep the
// pointer. Its error fails the load, with the world unchanged. It may be called twice for
// one value of a JSON text. [World.Restore] and [Scene.Spawn] do not call it, since they
// keep shared fields. Call cancel to stop.
func OnLoad[T any](w *World, fn func(*T) error) (cancel func()) {
	if fn == nil {
		panic(world.Misuse("OnLoad[%v] with a nil function: pass one", reflect.TypeFor[T]()))
	}
	return w.core().OnLoad(reflect.TypeFor[T](), func(value column.Pointer) error { return fn(column.As[T](value)) })
}
