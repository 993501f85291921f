// Package tables holds the strategies that use Colonnade, through its public API alone.
//
// A typed model is kept in Go types, as a program would keep it. Any other is kept
// in components defined at run time.
package tables

import (
	"sync/atomic"

	"github.com/colonnade-ecs/colonnade/bench/internal/crowd"
	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/synthetic"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A style is the way in which a strategy writes its loops and its changes.
type style int

const (
	rows    style = iota // Zip, and one call for each entity
	columns              // Chunks, and bulk calls
	simd                 // vec or compiled kernels, and bulk calls
)

// The strategies differ only in the calls that they make.
var (
	Rows = strategy(rows, "archetype",
		"Colonnade: loops with Zip (per-chunk jobs in a step), and changes entities singly")
	Columns = strategy(columns, "archetype-columns",
		"Colonnade: plain loops over the slices of Chunks, and bulk calls for changes to all entities")
	SIMD = strategy(simd, "archetype-simd",
		"Colonnade: as archetype-columns, with package vec or compiled kernels for the loops")
)

func strategy(st style, name, description string) model.Strategy {
	return model.Strategy{
		Name: name, Description: description, Parallel: true, Neighbours: true,
		New:    func(cfg model.Config) model.Store { return newStore(cfg, st, 0) },
		Memory: memory,
	}
}

func memory(m *model.Model, l model.Load) float64 {
	// Entities that move one by one fill a second table before the first is reused,
	// and a table's last block is partly empty.
	rows := l.Bytes + 8*l.Entities
	spare := min(rows, l.Tables*4096*rows/max(l.Entities, 1))
	return 1.1*(rows+l.Moving+16*l.Entities) + spare + l.Tables*float64(2048+512*len(m.Components)+2*m.Bytes(m.All()))
}

// A component is the calls that differ between a Go type and a run-time layout.
// Each takes a batch, so the interface costs nothing for each entity.
type component interface {
	dynamic() ecs.Dynamic
	add(entities []ecs.Entity)
	remove(entities []ecs.Entity)
	sum(entities []ecs.Entity) float64
}

// A bulkComponent can also be given to, or taken from, a whole query.
type bulkComponent interface {
	addAll(*ecs.Query)
	removeAll(*ecs.Query)
}

// A spawner makes entities with one set of components.
type spawner struct {
	each func(handles []ecs.Entity)
	bulk func(n int) // nil if there is no such call
}

type store struct {
	model.Handles[ecs.Entity]
	config     model.Config
	style      style
	world      *ecs.World
	everything *ecs.Query // made on first use, so that an unused world costs what it should
	components []component
	spawners   map[model.Set]spawner
	scheduler  *scheduler.Scheduler // nil unless the model is scheduled
	loops      []func()             // the systems otherwise
	stopwatch  stopwatch
	tally      atomic.Uint64
}

func newStore(cfg model.Config, st style, toggled model.Set) *store {
	s := &store{config: cfg, style: st, world: ecs.NewWorld()}
	s.Slots = make([]ecs.Entity, cfg.Slots)
	for i, c := range cfg.Components {
		switch {
		case c.Name == model.PlaceName:
			s.components = append(s.components, newRuleComponent[synthetic.Place](s.world, c))
		case c.Name == model.FoundName:
			s.components = append(s.components, newRuleComponent[synthetic.Found](s.world, c))
		case !cfg.Typed:
			s.components = append(s.components, define(s.world, c, toggled.Has(i)))
		case toggled.Has(i):
			s.components = append(s.components, toggledTypes[c.Name](s.world, c))
		default:
			s.components = append(s.components, typedComponents[c.Name](s.world, c))
		}
	}
	s.addSystems()
	return s
}

func (s *store) all() *ecs.Query {
	if s.everything == nil {
		s.everything = ecs.NewQuery(s.world)
	}
	return s.everything
}

// Len leaves out prefabs, which are disabled.
func (s *store) Len() int { return s.all().Count() }

func (s *store) Tally() uint64 { return s.tally.Load() }

func (s *store) Sum(c int) float64 { return s.components[c].sum(s.Picked) }

func (s *store) Get(slot, c int) ([]byte, bool) {
	d, e := s.components[c].dynamic(), s.Slots[slot]
	if !d.Has(e) {
		return nil, false
	}
	return d.Bytes(e), true
}

func (s *store) Apply(events []model.Event) {
	for i := range events {
		e := &events[i]
		if e.Whole && s.style != rows && s.applyInBulk(e) {
			continue
		}
		switch entities := s.Of(e); e.Op {
		case model.Spawn:
			s.spawner(e.Set).each(entities)
		case model.Despawn:
			for _, entity := range entities {
				s.world.Despawn(entity)
			}
		case model.Add:
			s.components[e.Component].add(entities)
		case model.Remove:
			s.components[e.Component].remove(entities)
		}
	}
}

// applyInBulk reports false if the library has no bulk call for e.
func (s *store) applyInBulk(e *model.Event) bool {
	switch e.Op {
	case model.Despawn:
		s.world.DespawnAll(s.all())
	case model.Spawn:
		spawn := s.spawner(e.Set).bulk
		if spawn == nil {
			return false
		}
		spawn(int(e.N))
		// Every other strategy hands back its handles, so this one pays for them too.
		rest := s.Of(e)
		for c := range s.all().Chunks() {
			rest = rest[copy(rest, c.Entities()):]
		}
	default:
		c, ok := s.components[e.Component].(bulkComponent)
		if !ok {
			return false
		}
		if e.Op == model.Add {
			c.addAll(s.all())
		} else {
			c.removeAll(s.all())
		}
	}
	return true
}

func (s *store) spawner(set model.Set) spawner {
	sp, ok := s.spawners[set]
	if ok {
		return sp
	}
	if sp, ok = s.bundle(set); !ok {
		sp = s.prefab(set)
	}
	if s.spawners == nil {
		s.spawners = map[model.Set]spawner{}
	}
	s.spawners[set] = sp
	return sp
}

// prefab spawns by cloning, the way to a set of components that has no bundle type.
func (s *store) prefab(set model.Set) spawner {
	w := s.world
	prefab := []ecs.Entity{w.Spawn()}
	ecs.ComponentOf[ecs.Disabled](w).Set(prefab[0], ecs.Disabled{})
	for c := range set.All() {
		s.components[c].add(prefab)
	}
	if s.config.Rule() == model.Flock {
		// A view lasts only for a step, so it is this strategy's own and no part of the model.
		ecs.ComponentOf[crowd.View](w).Set(prefab[0], crowd.View{})
	}
	return spawner{each: func(handles []ecs.Entity) { copy(handles, w.Clone(prefab[0], len(handles))) }}
}
