package ecs_test

// internal/modeltest checks every call on toggled components against a model. These tests
// are for what a model cannot see: memory, and the declaration of the types.

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/ecs"
)

type (
	plot   struct{ Number int }
	ablaze struct {
		ecs.Toggled
		Heat float64
	}
	soaked struct{ ecs.Toggled }
	bulky  struct {
		ecs.Toggled
		Data [512]byte
	}
	leashed struct {
		ecs.Toggled
		To *[64]byte `ecs:"-"`
	}
)

func plots(n int) (*ecs.World, []ecs.Entity) {
	w, entities := ecs.NewWorld(), make([]ecs.Entity, n)
	ecs.ComponentOf[plot](w).Bundle().SpawnFunc(n, func(i int, e ecs.Entity, p *plot) { p.Number, entities[i] = i, e })
	return w, entities
}

func wantValid(t *testing.T, w *ecs.World) {
	t.Helper()
	if err := w.Check(); err != nil {
		t.Fatal(err)
	}
}

func TestTogglingDefinedTagsMovesNoRowAndMakesNoTable(t *testing.T) {
	w, entities := plots(1000)
	layout := reflect.StructOf([]reflect.StructField{{Name: "Toggled", Type: reflect.TypeFor[ecs.Toggled](), Anonymous: true}})
	tags := make([]ecs.Dynamic, 24)
	for i := range tags {
		var err error
		if tags[i], err = ecs.Define(w, fmt.Sprint("tag", i), layout); err != nil {
			t.Fatal(err)
		}
	}
	first, has := ecs.ComponentOf[plot](w).Get(entities[0]), map[[2]int]bool{}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		i, k := random.IntN(len(entities)), random.IntN(len(tags))
		if tags[k].Remove(entities[i]) != has[[2]int{i, k}] {
			t.Fatalf("entity %d is wrong about tag %d", i, k)
		}
		if has[[2]int{i, k}] = !has[[2]int{i, k}]; has[[2]int{i, k}] {
			tags[k].SetBytes(entities[i], nil)
		}
	}
	if tables := len(w.Stats().Tables); tables != 1 || ecs.ComponentOf[plot](w).Get(entities[0]) != first {
		t.Errorf("there are %d tables, or a row has moved", tables)
	}
	wantValid(t, w)
}

func TestEveryWayToEmbedToggledCounts(t *testing.T) {
	type (
		last struct {
			N int32
			ecs.Toggled
		}
		blank struct {
			_ ecs.Toggled
			N int32
		}
		inherited struct{ ablaze }
		holding   struct{ Value ablaze }
	)
	for typ, tables := range map[reflect.Type]int{
		reflect.TypeFor[last](): 1, reflect.TypeFor[blank](): 1, reflect.TypeFor[inherited](): 1, reflect.TypeFor[holding](): 2,
	} {
		w, entities := plots(2)
		ecs.DynamicOf(w, typ).Set(entities[0], reflect.Zero(typ))
		if got := len(w.Stats().Tables); got != tables {
			t.Errorf("%v makes %d tables, want %d", typ, got, tables)
		}
	}
	w, entities := plots(1)
	ecs.ComponentOf[last](w).Set(entities[0], last{N: 3})
	ecs.ComponentOf[ablaze](w).Set(entities[0], ablaze{Heat: 2})
	if got := w.Describe(entities[0]); !strings.Contains(got, "ablaze: {Heat:2}") || !strings.Contains(got, "last: {N:3}") {
		t.Errorf("Describe gives %s", got)
	}
}

func TestRelationCannotBeToggled(t *testing.T) {
	type owned struct {
		ecs.Toggled
		ecs.Cascade
	}
	for _, misuse := range []func(*ecs.World){func(w *ecs.World) { ecs.RelationOf[soaked](w) }, func(w *ecs.World) { ecs.NewQuery(w, ecs.With[owned]()) }} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, "embeds Toggled") {
					t.Errorf("got %s", got)
				}
			}()
			misuse(ecs.NewWorld())
		}()
	}
}

func TestToggledPointersAreReleasedByEveryRoute(t *testing.T) {
	type unleashing struct {
		_ ecs.Absent[leashed]
		soaked
	}
	all := func(w *ecs.World) *ecs.Query { return ecs.NewQuery(w, ecs.With[leashed]()) }
	remove := func(w *ecs.World, e ecs.Entity) { ecs.ComponentOf[leashed](w).Remove(e) }
	for name, lose := range map[string]func(*ecs.World, ecs.Entity){
		"Remove":     remove,
		"Absent":     func(w *ecs.World, e ecs.Entity) { ecs.BundleOf[unleashing](w).Set(e, unleashing{}) },
		"RemoveAll":  func(w *ecs.World, _ ecs.Entity) { ecs.ComponentOf[leashed](w).RemoveAll(all(w)) },
		"Despawn":    func(w *ecs.World, e ecs.Entity) { w.Despawn(e) },
		"DespawnAll": func(w *ecs.World, _ ecs.Entity) { w.DespawnAll(all(w)) },
		"Reset":      func(w *ecs.World, _ ecs.Entity) { w.Reset() },
		"after a move": func(w *ecs.World, e ecs.Entity) {
			ecs.ComponentOf[plot](w).Remove(e)
			remove(w, e)
		},
		"after Sort and Hash": func(w *ecs.World, e ecs.Entity) {
			ecs.Sort(ecs.Read[plot](ecs.NewQuery(w)), func(p *plot) int { return -p.Number })
			w.Hash()
			remove(w, e)
		},
	} {
		w, entities := plots(10)
		leashes, target := ecs.ComponentOf[leashed](w), new([64]byte)
		leashes.Set(entities[2], leashed{}) // it keeps the strip in use
		leashes.Set(entities[3], leashed{To: target})
		watch := weak.Make(target)
		lose(w, entities[3])
		runtime.GC()
		if runtime.GC(); watch.Value() != nil || leashes.Has(entities[3]) {
			t.Errorf("%s: the value is still there, or keeps its pointer alive", name)
		}
		wantValid(t, w)
	}
}

func reservedFor(w *ecs.World, name string) int {
	for _, c := range w.Stats().Components {
		if strings.HasSuffix(c.Name, name) {
			return c.Memory.Reserved
		}
	}
	return 0
}

func TestMemoryOfAToggledComponentFollowsItsUse(t *testing.T) {
	const n, every = 40_000, 4000
	w, entities := plots(n)
	bulk, tracker := ecs.ComponentOf[bulky](w), ecs.NewTracker[bulky](w)
	before := liveHeap()
	// The few holders wander over all the rows.
	for start := range every / 8 {
		bulk.RemoveAll(ecs.NewQuery(w))
		for i := 8 * start; i < n; i += every {
			bulk.Set(entities[i], bulky{})
		}
	}
	wantAtMost(t, "bytes reported for each rare value", float64(reservedFor(w, "bulky"))/(n/every), 13<<10)
	for range tracker.Changes() {
	}
	// An array for each block would take 20 MB.
	wantAtMost(t, "heap, with a tracker", liveHeap()-before, 1<<20)

	bulk.SetAll(ecs.NewQuery(w), bulky{})
	wantAtMost(t, "bytes for each value when all have one", float64(reservedFor(w, "bulky"))/n, 520)
	bulk.RemoveAll(ecs.NewQuery(w))
	w.Compact()
	wantAtMost(t, "bytes after Compact", float64(reservedFor(w, "bulky")), 0)
	wantAtMost(t, "heap after Compact", liveHeap()-before, 1<<20)
	runtime.KeepAlive(tracker)
	wantValid(t, w)
}

func TestToggledColumnsOfFullBlocksHoldTheRightValues(t *testing.T) {
	w, entities := plots(9000)
	fire, wet, random := ecs.ComponentOf[ablaze](w), ecs.ComponentOf[soaked](w), rand.New(rand.NewPCG(3, 4))
	q := ecs.NewQuery(w, ecs.Without[soaked]())
	numbers, heat, floats := ecs.Read[plot](q), ecs.WriteOptional[ablaze](q), vec.ViewOf[ablaze, float64]()
	for _, share := range []float64{1, 0.999, 0.9, 0.5, 0.01, 0} {
		dry := 0
		for i, e := range entities {
			if fire.Remove(e); random.Float64() < share {
				fire.Set(e, ablaze{Heat: float64(i) / 2})
			}
			if wet.Set(e, soaked{}); random.Float64() < max(share, 0.3) && wet.Remove(e) {
				dry++
			}
		}
		seen := 0
		for c := range q.Chunks() {
			values := floats.Floats(heat.Of(c))
			vec.Add(values, values)
			for row, e := range c.Entities() {
				if p := fire.Get(e); wet.Has(e) || (p != nil) != (len(values) > 0) || p != nil && p.Heat != float64(numbers.Of(c)[row].Number) {
					t.Fatalf("at a share of %v, %s is in a chunk with %d values", share, w.Describe(e), len(values))
				}
			}
			seen += c.Len()
		}
		if seen != dry || q.Count() != dry {
			t.Errorf("at a share of %v the loop saw %d and Count %d, want %d", share, seen, q.Count(), dry)
		}
		wantValid(t, w)
	}
}

func TestExactlyNoticesAToggledTypeThatComesLater(t *testing.T) {
	w, entities := plots(3)
	q := ecs.NewQuery(w, ecs.With[plot](), ecs.Exactly())
	before := q.Count()
	ecs.ComponentOf[soaked](w).Set(entities[1], soaked{})
	if before != 3 || q.Count() != 2 || q.Matches(entities[1]) {
		t.Errorf("the query matched %d and then %d", before, q.Count())
	}
}

func TestScenesCarryToggledComponents(t *testing.T) {
	w := ecs.NewWorld()
	fire, wet := ecs.ComponentOf[ablaze](w), ecs.ComponentOf[soaked](w)
	ecs.ComponentOf[plot](w)
	read, err := ecs.ReadScene(w, strings.NewReader(`{"entities": [
		{"id": "barn", "components": {"plot": {"Number": 1}, "ablaze": {"Heat": 9}}},
		{"id": "well", "components": {"soaked": {}}, "relations": {"ChildOf": "barn"}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	first := read.Spawn()
	captured, err := ecs.CaptureScene(w, first.Entity("barn"))
	if err != nil {
		t.Fatal(err)
	}
	second := captured.Spawn()
	barn, well := second.Entity(first.Entity("barn").String()), second.Entity(first.Entity("well").String())
	if w.Len() != 4 || !fire.Has(barn) || fire.Get(barn).Heat != 9 || wet.Has(barn) || !wet.Has(well) || fire.Has(well) {
		t.Errorf("got %s and %s", w.Describe(barn), w.Describe(well))
	}
	wantValid(t, w)
}

func TestTogglingDoesNotAllocateOnceWarm(t *testing.T) {
	if underRace() {
		t.Skip("the race detector allocates")
	}
	w, entities := plots(5000)
	fire, cmds, q := ecs.ComponentOf[ablaze](w), ecs.NewCommands(w), ecs.NewQuery(w)
	heat, tracker := ecs.Write[ablaze](q), ecs.NewTracker[ablaze](w)
	var snapshot ecs.Snapshot
	round := func() {
		for i := 0; i < len(entities); i += 7 {
			fire.Set(entities[i], ablaze{})
		}
		if w.Snapshot(&snapshot) != nil || w.Restore(&snapshot) != nil {
			t.Fatal("the rollback failed")
		}
		for range tracker.Changes() {
		}
		for e := range ecs.Each(heat) {
			fire.RemoveLater(cmds, e)
		}
		if cmds.Apply() != nil || q.Count() != 0 {
			t.Fatal("some are still ablaze")
		}
	}
	round()
	wantAtMost(t, "allocations", testing.AllocsPerRun(10, round), 0)
}
