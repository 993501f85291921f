// Package world owns the state of a world, and makes every structural change to it.
//
//	registry.go   the component types that the world has met
//	lock.go       when a structural change is refused
//	change.go     spawning, adding and removing; bulk.go does so for many entities
//	despawn.go    despawning, with all that dies along
//	insert.go     inserting copies of a batch of entities
//	scene.go      a batch that is kept to be inserted; extract.go makes one
//	state.go      capturing and replacing the whole world
//	commands.go   changes that wait; prefetch.go looks ahead of them
//	observer.go   functions that are told of changes
//	side.go       the interface to state outside the tables
//
// Package ecs defines its World, Commands and Query as the types of the same name
// here, so that a pointer converts between the two at no cost. Methods do not carry
// over to a defined type but fields do, which is why these three export no field.
package world

import (
	"reflect"
	"sync"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/base/turn"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
)

// An Entity is a handle.
type Entity = archetype.Entity

// A Scope is where a handle is declared. A world and each system hide one.
type Scope struct {
	World  *World
	System *access.System // nil for the world itself
}

// A Config is what the options of a world set. Tests lower BlockRows, to put the
// ends of blocks within reach of a few entities.
type Config struct {
	Seed      uint64
	BlockRows int
}

// A Tuning steers the schedulers of a world. It changes only the time taken, and
// tests vary it to show that.
type Tuning struct {
	// A stage expected to take less than Parallel nanoseconds stays on the calling
	// goroutine. A longer one is cut into tasks of at least Grain, which is positive.
	Parallel, Grain float64
	// TileRows, unless 0, is the number of rows in every tile of fused systems.
	TileRows int
}

// Builtins are the types of package ecs that the world treats specially. They are
// declared there because checkpoints know them by that package's name.
type Builtins struct {
	Disabled, ChildOf reflect.Type
	Cascade           reflect.Type // the interface of relations whose sources die with their target
}

type hiddenScope = hidden.Value[Scope]

// A World holds entities, their components, and the sides.
type World struct {
	hiddenScope
	store       *archetype.Store
	lock        lock
	stepping    bool // for the whole of a step, also while commands are applied
	seed, steps uint64
	onAdd       observers
	onRemove    observers
	reaction    reaction
	followers   []follower
	empty       Bundle // of no components
	builtins    *Builtins

	mu         sync.Mutex   // guards what making a handle changes, from here to driving
	components []*Component // by id
	byType     map[reflect.Type]*Component
	byName     map[string]*Component // the first met of each name
	bundles    map[reflect.Type]*Bundle
	sides      []Side // by kind; nil until used
	actions    []*Action
	shapes     map[string]*shape // of scenes' members, by their components' ids
	onLoad     []*loadHook
	driving    *Driving

	scratch scratch
	sorts   sync.Map // from the type of a key to a *sync.Pool
}

// scratch is the memory that one operation works in, kept for the next.
type scratch struct {
	tables  []*archetype.Table
	due     []*observer
	batch   Batch
	copies  Copies
	cloner  cloner
	spawner spawner
	ids     []int
	parts   []checkpoint.Part
}

// Driving is what the schedulers of one world share.
type Driving struct {
	Tuning Tuning
	Turn   *turn.Turn
}

// New returns an empty world.
func New(config Config, builtins *Builtins) *World {
	w := &World{store: archetype.NewStore(config.BlockRows), seed: config.Seed, builtins: builtins}
	w.store.ShedEmptyTables()
	w.empty = Bundle{World: w, store: w.store, fields: archetype.NewBundle()}
	*hidden.Of(&w.hiddenScope) = Scope{World: w}
	return w
}

// Store returns the world's tables. Only this package changes them.
func (w *World) Store() *archetype.Store { return w.store }

// Seed returns the seed of the world's random numbers.
func (w *World) Seed() uint64 { return w.seed }

// SetSeed sets the seed of the world's random numbers.
func (w *World) SetSeed(seed uint64) { w.seed = seed }

// Steps returns the number of steps completed.
func (w *World) Steps() uint64 { return w.steps }

// StepsAt returns the address of that number, for the clock that advances it.
func (w *World) StepsAt() *uint64 { return &w.steps }

// SetSteps sets the number of steps completed.
func (w *World) SetSteps(steps uint64) { w.steps = steps }

// SortBuffers returns the pool for the lists that sorting by one type of key needs.
func (w *World) SortBuffers(key reflect.Type) *sync.Pool {
	pool, ok := w.sorts.Load(key)
	if !ok {
		pool, _ = w.sorts.LoadOrStore(key, new(sync.Pool))
	}
	return pool.(*sync.Pool)
}

// Driving returns what the world's schedulers share, which is made on first use.
func (w *World) Driving() *Driving {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.driving == nil {
		w.driving = &Driving{Tuning: Tuning{Parallel: 30e3, Grain: 8e3}, Turn: turn.New()}
	}
	return w.driving
}

// Compact gives spare memory to the collector.
func (w *World) Compact() {
	w.RequireUnlocked("Compact", "", Entity{}, UseCall)
	w.store.Compact()
	for _, s := range w.Sides() {
		s.Compact()
	}
	w.scratch = scratch{}
	if !w.reaction.settling {
		w.reaction = reaction{}
	}
}

// Check verifies every invariant of the store and the sides.
func (w *World) Check() error {
	if err := w.store.Check(); err != nil {
		return err
	}
	for _, s := range w.Sides() {
		if err := s.Check(); err != nil {
			return err
		}
	}
	return nil
}
