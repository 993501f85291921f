package relation

import (
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Spawner spawns entities that have one bundle and are sources of one relation.
type Spawner struct {
	Later world.Action // Spawn, as a command whose entity is the target

	relation *Relation
	marked   *world.Bundle // with the relation's marker
}

// SpawnerOf returns the spawner for b. Several goroutines may call it at once.
func (r *Relation) SpawnerOf(b *world.Bundle) *Spawner {
	if s, ok := r.spawners.Load(b); ok {
		return s.(*Spawner)
	}
	if b.World != r.Marker.World {
		panic(world.ForeignError("SpawnLinked", b.Label, "a relation"))
	}
	s := &Spawner{relation: r, marked: b.Marked(r.Marker)}
	s.Later = world.Action{Name: "SpawnLinkedLater", Label: b.Label, Type: b.Type, Runner: s}
	b.World.AddAction(&s.Later)
	first, _ := r.spawners.LoadOrStore(b, s)
	return first.(*Spawner)
}

// Spawn returns a new entity with the components in value, linked to target.
func (s *Spawner) Spawn(target entity, value column.Pointer) entity {
	w := s.marked.World
	w.RequireUnlocked("SpawnLinked", s.marked.Label, entity{}, "record it with SpawnLinkedLater")
	if !s.relation.Store.Alive(target) {
		panic(world.Misuse("SpawnLinked[%s] to %v: target: %w: test it with World.Alive", s.marked.Label, target, world.ErrDead))
	}
	e := s.spawn(target, value)
	if err := w.Settle(); err != nil {
		panic(err)
	}
	return e
}

// Run is Spawn as a command.
func (s *Spawner) Run(target entity, value column.Pointer) (alive bool, err error) {
	if alive = s.relation.Store.Alive(target); alive {
		s.spawn(target, value)
	}
	return alive, nil
}

func (s *Spawner) spawn(target entity, value column.Pointer) entity {
	return s.marked.SpawnMarked(value, func(e entity) { s.relation.Links.Link(e.Slot(), target.Slot()) })
}
