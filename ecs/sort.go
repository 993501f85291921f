package ecs

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A keyed is one row to be sorted. Its number breaks ties, which makes a fast
// unstable sort stable.
type keyed[K cmp.Ordered] struct {
	key    K
	number int
	entity Entity
}

func sortKeyed[K cmp.Ordered](rows []keyed[K]) {
	slices.SortFunc(rows, func(a, b keyed[K]) int {
		if c := cmp.Compare(a.key, b.key); c != 0 {
			return c
		}
		return a.number - b.number
	})
}

// keysOf lists col's rows in iteration order, in a slice from the world's pool.
func keysOf[T any, K cmp.Ordered](col Column[T], key func(*T) K) *[]keyed[K] {
	rows, ok := col.query.core().World().SortBuffers(reflect.TypeFor[K]()).Get().(*[]keyed[K])
	if !ok {
		rows = new([]keyed[K])
	}
	*rows = slices.Grow((*rows)[:0], col.query.Count())
	for e, value := range Each(col) {
		*rows = append(*rows, keyed[K]{key(value), len(*rows), e})
	}
	return rows
}

func recycleKeys[K cmp.Ordered](w *world.World, rows *[]keyed[K]) {
	clear(*rows)
	w.SortBuffers(reflect.TypeFor[K]()).Put(rows)
}

// Sort reorders the rows of each table of col's query by ascending key, keeping
// the order of equal keys, so that entities that are used together lie together.
// key is called once an entity. Handles stay valid, and neither observers nor
// trackers see a change. Sort is structural; a system uses [Commands.Call].
func Sort[T any, K cmp.Ordered](col Column[T], key func(*T) K) {
	w := col.query.core().World()
	w.RequireUnlocked("Sort", "", Entity{}, world.UseCall)
	var all *[]keyed[K]
	w.WhileLocked("Sort is reading keys", func() { all = keysOf(col, key) })
	w.Store().Touch()
	rest := *all
	for _, t := range w.TablesOf(col.query.core(), "Sort") {
		rows := rest[:t.Len()]
		rest = rest[t.Len():]
		if slices.IsSortedFunc(rows, func(a, b keyed[K]) int { return cmp.Compare(a.key, b.key) }) {
			continue
		}
		sortKeyed(rows)
		w.Reorder(t, func(i int) Entity { return rows[i].entity })
	}
	recycleKeys(w, all)
}

// Sorted is [Each] by ascending key across all tables, as for drawing. Equal keys
// come in iteration order. It sorts when the loop starts, and moves no row.
func Sorted[T any, K cmp.Ordered](col Column[T], key func(*T) K) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		store, rows := col.query.store(), keysOf(col, key)
		sortKeyed(*rows)
		loop := beginLoop(store)
		for _, row := range *rows {
			if !yield(row.entity, column.As[T](store.Value(col.index, row.entity))) {
				break
			}
			loop.goOn()
		}
		recycleKeys(col.query.core().World(), rows)
	}
}
