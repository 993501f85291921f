package ecs_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// A wanderers is a world of 1,000 entities that gain and lose tags at random.
type wanderers struct {
	*ecs.World
	tags     []ecs.Dynamic
	entities []ecs.Entity
}

func newWanderers(t testing.TB, tags int) *wanderers {
	w := &wanderers{World: ecs.NewWorld()}
	for i := range tags {
		tag, err := ecs.Define(w.World, fmt.Sprint("tag", i), reflect.TypeFor[struct{}]())
		must(t, err)
		w.tags = append(w.tags, tag)
	}
	number := defineMany(t, w.World, 1)[0]
	for i := range 1000 {
		w.entities = append(w.entities, w.Spawn())
		number.Set(w.entities[i], reflect.ValueOf(int64(i)))
	}
	return w
}

func (w *wanderers) wander(seed uint64, moves int) {
	random := rand.NewPCG(seed, 0)
	for range moves {
		draw := random.Uint64()
		if e, tag := w.entities[draw%1000], w.tags[draw>>32%uint64(len(w.tags))]; !tag.Remove(e) {
			tag.SetBytes(e, nil)
		}
	}
}

// The hashes, which cover the order of tables, are those of a library that kept every table.
func TestSheddingEmptyTablesKeepsTheHash(t *testing.T) {
	for tags, want := range map[int]uint64{14: 0x1f92b817af2d4b8f, 24: 0x1861d921907ab779} {
		w := newWanderers(t, tags)
		w.wander(1, 10_000)
		var early ecs.Snapshot
		must(t, w.Snapshot(&early))
		w.wander(2, 10_000)
		wantEqual(t, "hash", w.Hash(), want)

		other := newWanderers(t, tags)
		other.wander(3, 5000)
		var file bytes.Buffer
		for name, resume := range map[string]func(*wanderers){
			"a rollback": func(*wanderers) {},
			"Compact":    func(w *wanderers) { w.Compact() },
			"a file":     func(w *wanderers) { reload(t, w.World) },
			"JSON": func(w *wanderers) {
				must(t, w.ExportJSON(&file))
				must(t, w.ImportJSON(&file))
			},
		} {
			must(t, other.Restore(&early))
			resume(other)
			other.wander(2, 10_000)
			wantEqual(t, "hash after "+name, other.Hash(), want)
			must(t, other.Check())
		}
	}
}

func TestTablesLeftByRandomTagsTakeAtMost40BytesEach(t *testing.T) {
	before, w := liveHeap(), newWanderers(t, 24)
	w.wander(1, scaled(200_000, 30_000))
	used := liveHeap() - before
	tables := float64(len(w.Stats().Tables))
	wantAtMost(t, "MB before Compact, beyond 50 bytes a table", (used-50*tables)/1e6, 8)
	w.Compact()
	compact := liveHeap()
	wantAtMost(t, "bytes a table, beyond 3 MB", (compact-before-3e6)/tables, 40)
	var snapshot ecs.Snapshot
	must(t, w.Snapshot(&snapshot))
	wantAtMost(t, "bytes a table in a snapshot, beyond 1 MB", (liveHeap()-compact-1e6)/tables, 14)
	must(t, w.Restore(&snapshot))
	wantAtMost(t, "allocations of a warm rollback", testing.AllocsPerRun(2, func() {
		must(t, w.Snapshot(&snapshot))
		must(t, w.Restore(&snapshot))
	}), 0)
}

// The tables are several times as many as a world keeps before it sheds them.
func TestReturningToShedTablesStopsAllocating(t *testing.T) {
	if underCoverage() {
		t.Skip("counting statements makes each value escape")
	}
	w := newWanderers(t, 24)
	w.wander(1, 10_000)
	thereAndBack := func() { // each tag flips an even number of times
		w.wander(2, 10_000)
		w.wander(2, 10_000)
	}
	for range 3 {
		thereAndBack()
	}
	wantAtMost(t, "allocations", testing.AllocsPerRun(2, thereAndBack), 2) // wander's generators
}

func TestTablesOnTheWayToManyComponentsAreShed(t *testing.T) {
	before, w := liveHeap(), ecs.NewWorld()
	e := w.Spawn()
	for _, kind := range defineMany(t, w, scaled(2000, 700)) {
		kind.Set(e, reflect.ValueOf(int64(1)))
	}
	wantAtMost(t, "MB", (liveHeap()-before)/1e6, 20)
	must(t, w.Check())
}

func BenchmarkRandomTags(b *testing.B) {
	before, w := liveHeap(), newWanderers(b, 24)
	w.wander(1, 500_000)
	used := liveHeap() - before
	w.Compact()
	compacted := liveHeap() - before
	b.Logf("%d tables take %.0f MB, and %.0f MB after Compact", len(w.Stats().Tables), used/1e6, compacted/1e6)
	var snapshot ecs.Snapshot
	must(b, w.Snapshot(&snapshot))
	for _, part := range []struct {
		name string
		run  func()
	}{
		{"Snapshot", func() { must(b, w.Snapshot(&snapshot)) }},
		{"Restore", func() { must(b, w.Restore(&snapshot)) }},
		{"Hash", func() { w.Hash() }},
	} {
		b.Run(part.name, func(b *testing.B) {
			for b.Loop() {
				part.run()
			}
		})
	}
}

// From some tens of megabytes, rows are copied in another way.
func TestRestoreOfMoreThanTheCachesHoldBringsBackEveryRow(t *testing.T) {
	type page [125]uint64
	w := ecs.NewWorld()
	pages := ecs.ComponentOf[page](w)
	pages.Bundle().SpawnFunc(26_000, func(i int, _ ecs.Entity, p *page) { p[0], p[124] = uint64(i), ^uint64(i) })
	var snapshot ecs.Snapshot
	if err := w.Snapshot(&snapshot); err != nil {
		t.Fatal(err)
	}
	before := w.Hash()
	pages.SetAll(ecs.NewQuery(w), page{60: 1})
	if err := w.Restore(&snapshot); err != nil || w.Hash() != before {
		t.Errorf("the hash is %x and was %x: %v", w.Hash(), before, err)
	}
}
