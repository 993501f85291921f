package ecs

import (
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// An Entity is an 8-byte comparable handle, which prints and marshals as
// "812v3": its slot, and the generation of that slot. The zero Entity is never
// alive, and a despawned one never comes alive again. A handle does not record
// its world: in another, it may name some other entity.
//
// Its methods are those of [archetype.Entity]:
//
//	Slot() uint32                    a small number that no other living entity has, fit to index an array
//	Bits() uint64                    the whole handle as a number; archetype.EntityOf is the inverse
//	String() string                  "812v3"
//	MarshalText() ([]byte, error)    the same text, so a handle can be a key in JSON
//	UnmarshalText([]byte) error
//	MarshalBinary() ([]byte, error)  Bits, as eight little-endian bytes
//	UnmarshalBinary([]byte) error
type Entity = archetype.Entity

// Disabled is the tag that hides an entity from queries, unless they name it or
// have [IncludeDisabled]. Set and remove it like any other component. Nothing
// else about the entity changes: lookups, links, observers and trackers see it.
type Disabled struct{}

// A World holds entities, their components and links, and resources.
type World world.World

func (w *World) core() *world.World { return (*world.World)(w) }

var builtins = world.Builtins{
	Disabled: reflect.TypeFor[Disabled](),
	ChildOf:  reflect.TypeFor[ChildOf](),
	Cascade:  reflect.TypeFor[interface{ cascades() }](),
}

// An Option configures [NewWorld].
type Option func(*world.Config)

// Seed sets the seed of the random numbers that systems draw. The default is 0.
func Seed(seed uint64) Option { return func(c *world.Config) { c.Seed = seed } }

// NewWorld returns an empty world.
func NewWorld(options ...Option) *World {
	config := world.Config{BlockRows: archetype.MaxBlockRows}
	for _, set := range options {
		set(&config)
	}
	return (*World)(world.New(config, &builtins))
}

// Spawn returns a new entity with no components. [Bundle.Spawn] is the faster
// way to one that has some.
func (w *World) Spawn() Entity { return w.core().Spawn() }

// Despawn destroys e, and with it every source of a [Cascade] relation that
// leads to e. It reports whether e was alive.
func (w *World) Despawn(e Entity) bool { return w.core().Despawn(e) }

// DespawnAll is [World.Despawn] for every entity that q matches, a table at a
// time. It returns their number, not counting those lost to a cascade.
func (w *World) DespawnAll(q *Query) int { return w.core().DespawnAll(q.core()) }

// Reset despawns every entity, disabled ones too, and gives up every reserved
// handle. Resources, step counts, events on their way and the memory stay.
func (w *World) Reset() { w.core().Reset() }

// Alive reports whether e has been spawned and not despawned.
func (w *World) Alive(e Entity) bool { return w.core().Store().Alive(e) }

// Len returns the number of living entities, disabled ones included.
func (w *World) Len() int { return w.core().Store().Len() }

// Seed returns the world's [Seed], which after loading is the checkpoint's.
func (w *World) Seed() uint64 { return w.core().Seed() }

// Reseed replaces the world's [Seed], and with it every random number that systems
// draw from now on. Replicates that start from one checkpoint differ if each is
// reseeded after loading. Checkpoints hold the new seed. Reseed panics during a step.
func (w *World) Reseed(seed uint64) {
	w.core().RequireBetweenSteps("Reseed")
	w.core().SetSeed(seed)
}

// Steps returns the number of steps that schedulers have completed on w. A named
// scheduler keeps a count of its own instead.
func (w *World) Steps() uint64 { return w.core().Steps() }

// Compact gives spare memory to the collector. It is structural, but changes no
// result: handles, order and hash stay as they would have been.
func (w *World) Compact() { w.core().Compact() }

// Check verifies every invariant of the world, in time linear in its size. An
// error means a fault in this library, or a write to [Chunk.Entities].
func (w *World) Check() error {
	if err := w.core().Check(); err != nil {
		return fmt.Errorf("ecs: %w", err)
	}
	return nil
}
