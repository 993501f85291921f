package ecs

import (
	"strings"
	"testing"
)

func TestCheckNoticesLinksAndTagsThatDisagree(t *testing.T) {
	for want, corrupt := range map[string]func(w *World, r *relation, child, parent Entity){
		"the tag and no target": func(_ *World, r *relation, child, _ Entity) { r.Unlink(child.Slot()) },
		"0 entities have":       func(w *World, r *relation, child, _ Entity) { w.store.Remove(child, r.kind.bundle) },
		"linked but dead":       func(w *World, _ *relation, _, parent Entity) { w.store.Despawn(parent) },
		"on a cycle":            func(w *World, r *relation, child, parent Entity) { w.link(r, parent, child) },
	} {
		w := NewWorld()
		r, child, parent := RelationOf[ChildOf](w), w.Spawn(), w.Spawn()
		if err := r.Set(child, parent); err != nil {
			t.Fatal(err)
		}
		corrupt(w, r.links, child, parent)
		if err := w.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
