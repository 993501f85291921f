package ecs

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/hidden"
	"github.com/colonnade-ecs/colonnade/internal/paged"
	"github.com/colonnade-ecs/colonnade/internal/scope"
)

// An Entity is an 8-byte comparable handle, which prints and marshals as
// "812v3": its slot, and the generation of that slot. The zero Entity is never
// alive, and a despawned one never comes alive again. A handle does not record
// its world: in another, it may name some other entity.
type Entity = archetype.Entity

// Disabled is the tag that hides an entity from queries, unless they name it or
// have [IncludeDisabled]. Set and remove it like any other component. Nothing
// else about the entity changes: lookups, links, observers and trackers see it.
type Disabled struct{}

type worldScope = hidden.Value[scope.Scope[*World]]

// A World holds entities, their components and links, and resources.
type World struct {
	worldScope
	rt       scope.Runtime
	store    *archetype.Store
	onAdd    []*observer // in the order registered; replaced, never edited
	onRemove []*observer
	reaction reaction
	empty    parts // no components

	mu        sync.Mutex // guards what making a handle changes, from here to carriers
	kinds     []*kind    // by id
	byType    map[reflect.Type]*kind
	byName    map[string]*kind // the first met of each name
	bundles   map[reflect.Type]*parts
	resources map[reflect.Type]*scope.Resource
	channels  map[reflect.Type]*parts
	relations []*relation // by name, so that no order depends on ids
	carriers  []*carrier  // by key

	work  work
	sorts sync.Pool
	saved *checkpoint.World // made on first use, and refilled under mu
}

// work is scratch space for one operation.
type work struct {
	tables   []*archetype.Table
	entities []Entity
	copies   []Entity
	orphans  []orphan
	marks    paged.Array[uint32] // by slot; all zero between operations
}

// An Option configures [NewWorld].
type Option func(*scope.Config)

// Seed sets the seed of the random numbers that systems draw. The default is 0.
func Seed(seed uint64) Option { return func(c *scope.Config) { c.Seed = seed } }

// NewWorld returns an empty world.
func NewWorld(options ...Option) *World {
	config := scope.Config{BlockRows: archetype.MaxBlockRows}
	for _, set := range options {
		set(&config)
	}
	w := &World{store: archetype.NewStore(config.BlockRows)}
	w.rt = scope.Runtime{Store: w.store, Private: *hidden.Of(w.store), Seed: config.Seed}
	w.empty = parts{world: w, bundle: archetype.NewBundle()}
	*hidden.Of(w) = scope.Scope[*World]{World: w, Runtime: &w.rt}
	return w
}

// Spawn returns a new entity with no components. [Bundle.Spawn] is the faster
// way to one that has some.
func (w *World) Spawn() Entity {
	w.unlocked("Spawn", nil, Entity{}, "record it with Commands.Reserve or SpawnLater")
	return w.create(Entity{}, &w.empty, nil)
}

// Despawn destroys e, and with it every source of a [Cascade] relation that
// leads to e. It reports whether e was alive.
func (w *World) Despawn(e Entity) bool {
	w.unlocked("Despawn", nil, e, "record it with Commands.Despawn")
	alive := w.destroy(e)
	w.finish()
	return alive
}

// DespawnAll is [World.Despawn] for every entity that q matches, a table at a
// time. It returns their number, not counting those lost to a cascade.
func (w *World) DespawnAll(q *Query) int {
	w.unlocked("DespawnAll", nil, Entity{}, useCall)
	n := w.destroyAll(w.tablesOf(q, "DespawnAll"))
	w.finish()
	return n
}

// Reset despawns every entity, disabled ones too, and gives up every reserved
// handle. Resources, the step count and the memory stay.
func (w *World) Reset() {
	w.unlocked("Reset", nil, Entity{}, useCall)
	w.destroyAll(w.store.Tables())
	defer w.store.CancelAll() // last, since observers may have reserved handles
	w.finish()
}

// Alive reports whether e has been spawned and not despawned.
func (w *World) Alive(e Entity) bool { return w.store.Alive(e) }

// Len returns the number of living entities, disabled ones included.
func (w *World) Len() int { return w.store.Len() }

// Seed returns the world's [Seed], which after loading is the checkpoint's.
func (w *World) Seed() uint64 { return w.rt.Seed }

// Steps returns the number of steps that schedulers have completed on w.
func (w *World) Steps() uint64 { return w.rt.Steps }

// Compact gives spare memory to the collector. It is structural, but changes no
// result: handles, order and hash stay as they would have been.
func (w *World) Compact() {
	w.unlocked("Compact", nil, Entity{}, useCall)
	w.store.Compact()
	for _, r := range w.relations {
		r.Compact()
	}
	w.work = work{}
	if !w.reaction.settling {
		w.reaction = reaction{}
	}
}

// Check verifies every invariant of the world, in time linear in its size. An
// error means a fault in this library, or a write to [Chunk.Entities].
func (w *World) Check() error {
	if err := w.store.Check(); err != nil {
		return fmt.Errorf("ecs: %w", err)
	}
	for _, r := range w.relations {
		if err := r.check(); err != nil {
			return fmt.Errorf("ecs: relation %s: %w", r.kind.label, err)
		}
	}
	return nil
}
