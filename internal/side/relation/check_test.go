package relation_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/side/relation"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

func TestCheckNoticesLinksAndTagsThatDisagree(t *testing.T) {
	for want, corrupt := range map[string]func(r *relation.Relation, child, parent ecs.Entity){
		"the tag and no target": func(r *relation.Relation, child, _ ecs.Entity) { r.Detach(child) },
		"0 entities have": func(r *relation.Relation, child, _ ecs.Entity) {
			r.Store.Remove(child, archetype.NewBundle(archetype.Field{Component: r.Marker.Stored}))
		},
		"linked but dead": func(r *relation.Relation, _, parent ecs.Entity) { r.Store.Despawn(parent) },
		"on a cycle": func(r *relation.Relation, child, parent ecs.Entity) {
			r.Marker.Mark(parent, func() { r.Links.Link(parent.Slot(), child.Slot()) })
		},
	} {
		w := ecs.NewWorld()
		child, parent := w.Spawn(), w.Spawn()
		if err := ecs.RelationOf[ecs.ChildOf](w).Set(child, parent); err != nil {
			t.Fatal(err)
		}
		corrupt(relation.Of((*world.World)(w).ComponentOf(reflect.TypeFor[ecs.ChildOf]())), child, parent)
		if err := w.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
