package world_test

import (
	"reflect"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

type watches struct{ Whom ecs.Entity }

// A script is a template whose members are in no world: each watches another.
type script struct {
	store   *archetype.Store
	watches *archetype.Component
	cast    map[ecs.Entity]watches
}

func (s *script) Tables() int { return 1 }

func (s *script) SpawnCopies(dst []ecs.Entity, member ecs.Entity, n int) []ecs.Entity {
	value := s.cast[member]
	return world.AppendLast(dst, s.store.SpawnN(n, archetype.NewBundle(archetype.Field{Component: s.watches}), column.Addr(&value)), n)
}

func (s *script) Connect(c *world.Copies) {
	for _, member := range c.Members() {
		for i, e := range c.Of(member.Slot()) {
			value := column.As[watches](s.store.Value(s.watches, e))
			value.Whom = c.Of(value.Whom.Slot())[i]
		}
	}
}

func TestInsertBatchMapsHandlesBeforeObserversRun(t *testing.T) {
	w := ecs.NewWorld()
	core, watching := (*world.World)(w), ecs.ComponentOf[watches](w)
	cat, mouse := archetype.EntityOf(700), archetype.EntityOf(1)
	s := &script{core.Store(), core.ComponentOf(reflect.TypeFor[watches]()).Stored, map[ecs.Entity]watches{cat: {mouse}, mouse: {cat}}}
	seen := 0
	ecs.OnAdd(w, func(e ecs.Entity, value *watches, _ *ecs.Commands) {
		if other := watching.Get(value.Whom); other != nil && other.Whom == e && value.Whom != e {
			seen++
		}
	})
	cats := core.InsertBatch(nil, "Spawn", s, []ecs.Entity{cat, mouse}, 3)
	if must(t, w.Check()); len(cats) != 3 || w.Len() != 6 || seen != 6 {
		t.Errorf("%d cats of %d entities, and %d were seen in pairs", len(cats), w.Len(), seen)
	}
}
