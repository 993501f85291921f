package ecs_test

import (
	"fmt"
	"reflect"
	"runtime"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type (
	wideA struct{ X, Y float64 }
	wideB struct{ X, Y float64 }
	wide  struct {
		A wideA
		B wideB
	}
)

// liveHeap returns the bytes that are reachable. The second collection empties pools.
func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func wantAtMost(t testing.TB, what string, got, limit float64) {
	t.Helper()
	if t.Logf("%s: %.1f", what, got); got > limit {
		t.Errorf("%s: %.1f is over %v", what, got, limit)
	}
}

func TestEntityOf32BytesTakesAtMost54AndLeavesAtMost13(t *testing.T) {
	step := scaled(250_000, 50_000)
	for name, spawn := range map[string]func(ecs.Bundle[wide]){
		"in bulk": func(b ecs.Bundle[wide]) { b.SpawnN(step, wide{}) },
		"one by one": func(b ecs.Bundle[wide]) {
			for range step {
				b.Spawn(wide{})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, w := liveHeap(), ecs.NewWorld()
			for i := 1; i <= 7; i++ { // by more than half, so past every phase of the records' growth
				if spawn(ecs.BundleOf[wide](w)); i >= 4 {
					wantAtMost(t, fmt.Sprint("bytes an entity at ", w.Len()), (liveHeap()-before)/float64(w.Len()), 54)
				}
			}
			n := w.DespawnAll(ecs.NewQuery(w))
			w.Compact()
			wantAtMost(t, "bytes a past entity", (liveHeap()-before)/float64(n), 13)
			must(t, w.Check())
		})
	}
}

// Garbage is what makes the peak of a growing process exceed its live heap.
func TestGrowingLeavesLittleGarbage(t *testing.T) {
	if underCoverage() {
		t.Skip("counting statements makes each value escape")
	}
	var before, after runtime.MemStats
	b, n := ecs.BundleOf[wide](ecs.NewWorld()), scaled(1_000_000, 200_000)
	runtime.ReadMemStats(&before)
	for range n {
		b.Spawn(wide{})
	}
	runtime.ReadMemStats(&after)
	wantAtMost(t, "bytes ever allocated an entity", float64(after.TotalAlloc-before.TotalAlloc)/float64(n), 80)
}

func TestEmptyWorldTakesAtMost4KB(t *testing.T) {
	worlds := make([]*ecs.World, 200)
	before := liveHeap()
	for i := range worlds {
		worlds[i] = ecs.NewWorld()
	}
	wantAtMost(t, "bytes a world", (liveHeap()-before)/float64(len(worlds)), 4000)
	runtime.KeepAlive(worlds)
}

// spread returns n entities, each in a table of its own with five components of
// 16 bytes, and the heap that those tables took.
func spread(t testing.TB, w *ecs.World, n int) (es []ecs.Entity, bytes float64) {
	side := 1
	for side*side < n {
		side++
	}
	kinds, value := make([]ecs.Dynamic, 2+2*side), reflect.ValueOf(wideA{})
	for i := range kinds {
		var err error
		kinds[i], err = ecs.Define(w, fmt.Sprint("c", i), value.Type())
		must(t, err)
	}
	// Every table on the way exists beforehand, so that only the last is counted.
	begin := func(i int) ecs.Entity {
		e := w.Spawn()
		ecs.ComponentOf[wideA](w).Set(e, wideA{})
		for _, k := range []int{0, 1, 2 + i/side} {
			kinds[k].Set(e, value)
		}
		return e
	}
	for i := 0; i < n; i += side {
		w.Despawn(begin(i))
	}
	es = make([]ecs.Entity, n)
	before := liveHeap()
	for i := range es {
		es[i] = begin(i)
		kinds[2+side+i%side].Set(es[i], value)
	}
	return es, liveHeap() - before
}

func TestSmallTableTakesAtMost1536BytesHoweverManyThereAre(t *testing.T) {
	for _, n := range []int{1000, scaled(10_000, 2000)} {
		w := ecs.NewWorld()
		_, bytes := spread(t, w, n)
		wantAtMost(t, fmt.Sprint("bytes a table of ", n), bytes/float64(n), 1536)
		must(t, w.Check())
	}
}

func TestEmptiedTablesGiveNoChunksAndTheirRowsBack(t *testing.T) {
	w := ecs.NewWorld()
	q, tracker := ecs.NewQuery(w, ecs.With[wideA]()), ecs.NewTracker[wideA](w)
	es, _ := spread(t, w, scaled(10_000, 1000))
	wantEqual(t, "added", len(drained(tracker)), len(es))
	wantEqual(t, "despawned", w.DespawnAll(q), len(es))
	wantEqual(t, "removed", len(drained(tracker)), len(es))
	ecs.BundleOf[wide](w).SpawnN(100, wide{})
	wantEqual(t, "chunks", turns(func(body func() bool) { q.Chunks()(func(ecs.Chunk) bool { return body() }) }), 1)
	w.Compact()
	wantAtMost(t, "bytes reserved a past entity", float64(w.Stats().Memory.Reserved-126*40)/float64(len(es)), 13)
	must(t, w.Check())
}

func TestParentsCostTheirLinksAndMakeNoTables(t *testing.T) {
	forest := func(parents, relations int) (bytes float64, tables int) {
		before, w := liveHeap(), ecs.NewWorld()
		b, child, like := ecs.BundleOf[wide](w), ecs.RelationOf[ecs.ChildOf](w), ecs.RelationOf[likes](w)
		for range parents {
			p := b.Spawn(wide{})
			for range 3 {
				e := b.Spawn(wide{})
				if relations > 0 && child.Set(e, p) != nil || relations > 1 && like.Set(e, p) != nil {
					t.Fatal("a link was refused")
				}
			}
		}
		bytes, tables = liveHeap()-before, len(w.Stats().Tables)
		w.DespawnAll(ecs.NewQuery(w, ecs.Without[ecs.ChildOf]()))
		wantEqual(t, "entities left", w.Len(), 0)
		w.Compact()
		wantAtMost(t, "bytes a past entity", (liveHeap()-before-20_000)/float64(4*parents), 13)
		must(t, w.Check())
		return bytes, tables
	}
	n := scaled(100_000, 20_000)
	unlinked, _ := forest(n, 0)
	linked, _ := forest(n, 1)
	wantAtMost(t, "MB for 100,000 parents", (linked-unlinked)/float64(n)/10, 20)

	few, fewTables := forest(n/10, 2)
	many, manyTables := forest(n, 2)
	wantEqual(t, "tables for ten times the parents", manyTables, fewTables)
	wantAtMost(t, "growth of the heap for ten times the parents", many/few, 11)
}

func TestThousandsOfComponentTypesWork(t *testing.T) {
	for _, size := range []struct{ types, stride int }{{4096, scaled(1, 16)}, {65_535, 257}}[:scaled(2, 1)] {
		t.Run(fmt.Sprint(size.types), func(t *testing.T) {
			before, w := liveHeap(), ecs.NewWorld()
			kinds := defineMany(t, w, size.types)
			wantAtMost(t, "bytes a type", (liveHeap()-before)/float64(size.types), 1000)
			typed := ecs.ComponentOf[alpha](w)
			var es []ecs.Entity
			for i := len(kinds) - 1; i >= 0; i -= size.stride {
				e := w.Spawn()
				kinds[i].Set(e, reflect.ValueOf(int64(i)))
				typed.Set(e, alpha{int64(i)})
				es = append(es, e)
			}
			reload(t, w)
			for n, e := range es {
				i := int(typed.Get(e).N)
				wantEqual(t, "value", kinds[i].Get(e).Int(), int64(len(kinds)-1-n*size.stride))
				wantEqual(t, "has its neighbour's type", kinds[(i+1)%len(kinds)].Has(e), false)
				if n%64 == 0 {
					wantList(t, "matches", entitiesOf(ecs.NewQuery(w, kinds[i].With())), e)
				}
			}
			must(t, w.Check())
		})
	}
}

// The time should not grow with the number of empty tables.
func BenchmarkQueryBesideEmptyTables(b *testing.B) {
	for _, empty := range []int{0, 10_000} {
		b.Run(fmt.Sprint("empty=", empty), func(b *testing.B) {
			w := ecs.NewWorld()
			spread(b, w, empty)
			w.Reset()
			ecs.BundleOf[wide](w).SpawnN(100, wide{})
			col := ecs.Write[wideA](ecs.NewQuery(w))
			for b.Loop() {
				for _, a := range ecs.Each(col) {
					a.X++
				}
			}
		})
	}
}

func TestALargeTableAllocatesOnlyALittleAhead(t *testing.T) {
	type cell struct{ N int64 }
	const block = 4032
	for _, blocks := range []int{16, 63, 64, 65, 97, 290} {
		for name, spawn := range map[string]func(ecs.Bundle[cell], int){
			"in bulk": func(b ecs.Bundle[cell], n int) { b.SpawnN(n, cell{}) },
			"one by one": func(b ecs.Bundle[cell], n int) {
				for range n {
					b.Spawn(cell{})
				}
			},
		} {
			w := ecs.NewWorld()
			spawn(ecs.ComponentOf[cell](w).Bundle(), blocks*block)
			m := w.Stats().Components[0].Memory
			if ahead := (m.Reserved - m.Used) / (8 * block); ahead > min(blocks/32, 8) || ahead > 0 && name == "in bulk" {
				t.Errorf("%d blocks spawned %s have %d more allocated", blocks, name, ahead)
			}
		}
	}
}
