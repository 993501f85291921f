package ecs_test

import (
	"go/parser"
	"go/token"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type (
	flying  struct{ Height int }
	walking struct{ Pace int }
	landing struct {
		walking
		_ ecs.Absent[flying]
		_ ecs.Absent[ecs.ChildOf]
	}
)

func TestAbsentAddsAndRemovesInOneMove(t *testing.T) {
	for _, later := range []bool{false, true} {
		w := ecs.NewWorld()
		flies, walks, parents := ecs.ComponentOf[flying](w), ecs.ComponentOf[walking](w), ecs.RelationOf[ecs.ChildOf](w)
		flock, bird := flies.Bundle().Spawn(flying{}), flies.Bundle().Spawn(flying{9})
		must(t, parents.Set(bird, flock))
		var seen []bool
		look := func(e ecs.Entity) { seen = append(seen, flies.Has(e), walks.Has(e)) }
		ecs.OnAdd(w, func(e ecs.Entity, _ *walking, _ *ecs.Commands) { look(e) })
		ecs.OnRemove(w, func(e ecs.Entity, _ *flying, _ *ecs.Commands) { look(e) })
		tables, land, cmds := len(w.Stats().Tables), ecs.BundleOf[landing](w), ecs.NewCommands(w)
		set := func() {
			if later {
				land.SetLater(cmds, bird, landing{walking: walking{2}})
				must(t, cmds.Apply())
			} else {
				land.Set(bird, landing{walking: walking{2}})
			}
		}
		set()
		wantList(t, "flying and walking, before and after", seen, true, false, false, true)
		wantEqual(t, "new tables", len(w.Stats().Tables)-tables, 1)
		wantEqual(t, "pace", *walks.Get(bird), walking{2})
		wantEqual(t, "children", len(slices.Collect(parents.Sources(flock))), 0)
		must(t, w.Check())
		if n := testing.AllocsPerRun(20, func() { flies.Set(bird, flying{}); seen = seen[:0]; set() }); n != 0 && !underCoverage() || flies.Has(bird) {
			t.Errorf("%v allocations, and left %s", n, w.Describe(bird))
		}
	}
}

func TestAbsentIsOnlyAFieldOfABundle(t *testing.T) {
	type torn struct {
		_ ecs.Absent[flying]
		flying
	}
	w := ecs.NewWorld()
	_ = wantPanic(t, func() { ecs.BundleOf[torn](w) }, "flying", "Absent")
	_ = wantPanic(t, func() { ecs.ComponentOf[ecs.Absent[flying]](w) }, "field of a bundle")
	_ = wantPanic(t, func() { ecs.BundleOf[ecs.Absent[flying]](w) }, "field of a bundle")

	land, flies := ecs.BundleOf[landing](w), ecs.ComponentOf[flying](w)
	e := land.Spawn(landing{})
	wantEqual(t, "components after Spawn", len(w.Components(e)), 1)
	flies.Set(e, flying{})
	wantEqual(t, "Remove takes the walking and leaves the flying", land.Remove(e) && flies.Has(e), true)
}

func TestSortByRefusesAKeyWithoutAnOrder(t *testing.T) {
	w := ecs.NewWorld()
	_ = wantPanic(t, func() { ecs.SortBy(ecs.NewQuery(w), func(ecs.Chunk, int) *int { return nil }) }, "SortBy", "*int has no order")
	w.Spawn() // the world was not left locked
}

func TestSortsStopAtAStructuralChangeByTheKey(t *testing.T) {
	w := ecs.NewWorld()
	ecs.BundleOf[struct{ alpha }](w).SpawnN(5, struct{ alpha }{})
	q, calls := ecs.NewQuery(w), 0
	col := ecs.Read[alpha](q)
	spawning := func(ecs.Chunk, int) int {
		calls++
		return int(w.Spawn().Slot())
	}
	_ = wantPanic(t, func() { ecs.SortBy(q, spawning) }, "Sort is reading keys")
	_ = wantPanic(t, func() {
		for range ecs.SortedBy(col, spawning) {
			t.Error("the loop began")
		}
	}, "changed inside a loop")
	wantEqual(t, "calls of the key", calls, 2)
}

// go doc lists no methods for an alias, so the comments must.
func TestDocumentationNamesEveryMethodOfEntity(t *testing.T) {
	for name, prefix := range map[string]string{"doc.go": "Entity.", "world.go": "\t"} {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		must(t, err)
		var text strings.Builder
		for _, comment := range file.Comments {
			text.WriteString(comment.Text())
		}
		for method := range reflect.TypeFor[*ecs.Entity]().Methods() {
			if !strings.Contains(text.String(), prefix+method.Name) {
				t.Errorf("%s does not name Entity.%s", name, method.Name)
			}
		}
	}
}
