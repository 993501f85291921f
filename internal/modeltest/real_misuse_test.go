package modeltest

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// misuses are the programming errors that are wrong in any state, each with words
// that its panic must have. Those that depend on the state (a dead entity, a
// locked world, a loop that goes on) arise from the ordinary operations.
var misuses = []struct {
	words string
	do    func(w *ecs.World, e entity)
}{
	{"negative", func(w *ecs.World, _ entity) { ecs.BundleOf[mover](w).SpawnN(-1, mover{}) }},
	{"negative", func(w *ecs.World, _ entity) { ecs.BundleOf[mover](w).SpawnFunc(-1, nil) }},
	{"negative", func(w *ecs.World, e entity) { w.CloneTree(e, -1) }},
	{"limit", func(w *ecs.World, _ entity) { ecs.BundleOf[mover](w).SpawnN(int(^uint(0)>>1), mover{}) }},
	{"limit", func(w *ecs.World, _ entity) { ecs.BundleOf[mover](w).SpawnFunc(int(^uint(0)>>1), nil) }},
	{"another world", func(w *ecs.World, _ entity) { w.DespawnAll(ecs.NewQuery(ecs.NewWorld())) }},
	{"another world", func(w *ecs.World, _ entity) { ecs.ComponentOf[tag](w).SetAll(ecs.NewQuery(ecs.NewWorld()), tag{}) }},
	{"another world", func(w *ecs.World, _ entity) { ecs.ComponentOf[tag](ecs.NewWorld()).RemoveAll(ecs.NewQuery(w)) }},
	{"another world", func(w *ecs.World, e entity) {
		ecs.ComponentOf[tag](w).SetLater(ecs.NewCommands(ecs.NewWorld()), e, tag{})
	}},
	{"another world", func(w *ecs.World, _ entity) { ecs.NewQuery(w, byID[tag](ecs.NewWorld()).With()) }},
	{"another world", func(w *ecs.World, _ entity) { byID[tag](ecs.NewWorld()).Read(ecs.NewQuery(w)) }},
	{"another query", func(w *ecs.World, _ entity) {
		ecs.Zip(ecs.Read[tag](ecs.NewQuery(w)), ecs.Read[tag](ecs.NewQuery(w)))(func(_, _ *tag) bool { return true })
	}},
	{"another query", func(w *ecs.World, _ entity) {
		other := ecs.NewWorld()
		other.Spawn()
		for c := range ecs.NewQuery(other).Chunks() {
			ecs.Read[tag](ecs.NewQuery(w)).Of(c)
		}
	}},
	{"outside its loop", func(w *ecs.World, _ entity) { ecs.ReadOptional[tag](ecs.NewQuery(w)).Of(ecs.Chunk{}) }},
	{"already run", func(w *ecs.World, _ entity) {
		q := ecs.NewQuery(w)
		q.Count()
		ecs.Write[tag](q)
	}},
	{"zero Term", func(w *ecs.World, _ entity) { ecs.NewQuery(w, ecs.Term{}) }},
	{"only With", func(*ecs.World, entity) { ecs.AnyOf(ecs.Exactly()) }},
	{"bare", func(w *ecs.World, _ entity) { ecs.BundleOf[position](w) }},
	{"own type", func(w *ecs.World, _ entity) { ecs.BundleOf[struct{ A, B label }](w) }},
	{"is a relation", func(w *ecs.World, _ entity) { ecs.BundleOf[struct{ ownedBy }](w) }},
	{"is a relation", func(w *ecs.World, _ entity) { ecs.ComponentOf[ecs.ChildOf](w) }},
	{"is a relation", func(w *ecs.World, e entity) { byID[ownedBy](w).Set(e, reflect.ValueOf(ownedBy{})) }},
	{"as a component", func(w *ecs.World, _ entity) { ecs.RelationOf[ecs.Disabled](w) }},
	{"take memory", func(w *ecs.World, _ entity) { ecs.RelationOf[position](w) }},
	{"pointer", func(w *ecs.World, _ entity) { ecs.ComponentOf[*position](w) }},
	{"pointer", func(w *ecs.World, _ entity) { ecs.ReadResource[*position](w) }},
	{"pointer", func(w *ecs.World, e entity) { byID[label](w).Bytes(e) }},
	{"exactly 4", func(w *ecs.World, e entity) { byID[bytes4](w).SetBytes(e, []byte{1}) }},
	{"empty Snapshot", func(*ecs.World, entity) { must(ecs.NewWorld().Restore(new(ecs.Snapshot))) }},
	{"pass a", func(w *ecs.World, e entity) { byID[label](w).Set(e, reflect.ValueOf(1)) }},
	{"pass a", func(w *ecs.World, e entity) { byID[label](w).Set(e, reflect.Value{}) }},
	{"nil", func(w *ecs.World, _ entity) { ecs.OnAdd[tag](w, nil) }},
	{"nil", func(w *ecs.World, _ entity) { ecs.NewCommands(w).Call(nil) }},
	{"at least one", func(w *ecs.World, _ entity) { ecs.NewInbox[label](w, 0) }},
	{"has that name", func(w *ecs.World, _ entity) {
		_, err := ecs.Define(w, "ecs.ChildOf", reflect.TypeFor[int]())
		must(err)
	}},
}

func byID[T any](w *ecs.World) ecs.Dynamic { return ecs.DynamicOf(w, reflect.TypeFor[T]()) }

func (r *library) misuse(which int) {
	m := misuses[which]
	defer func() {
		err, _ := recover().(error)
		if err == nil || !strings.Contains(err.Error(), m.words) && !strings.Contains(err.Error(), errLocked.Error()) {
			panic(fmt.Sprintf("misuse %d: got %v, want a panic with %q", which, err, m.words))
		}
	}()
	m.do(r.World, r.nth(0))
}
