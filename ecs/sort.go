package ecs

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"sort"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/keysort"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// Sort reorders the rows of each table of col's query by ascending key, keeping
// the order of equal keys, so that entities that are used together lie together.
// key is called once an entity. Handles stay valid, and neither observers nor
// trackers see a change. Sort is structural; a system uses [Commands.Call].
//
// If the query matches only some of a table's rows, by a [Toggled] component, those come
// first, and the rest keep their order.
//
// Keys compare as in [cmp.Compare], so NaN comes first. Numbers take linear time.
func Sort[T any, K cmp.Ordered](col Column[T], key func(*T) K) {
	sortRows("Sort", col.query, func(c Chunk, keys []K) { keysOfValues(keys, col, c, key) })
}

// Sorted is [Each] by ascending key across all tables, as for drawing. Equal keys
// come in iteration order. It sorts when the loop starts, and moves no row.
func Sorted[T any, K cmp.Ordered](col Column[T], key func(*T) K) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		eachSorted("Sorted", col, func(c Chunk, keys []K) { keysOfValues(keys, col, c, key) }, yield)
	}
}

// SortBy is [Sort] for a key that is made from any of q's columns and the entity: key gets
// a chunk of q and one of its rows.
//
// K is a number, a string, a boolean or an [Entity], or a struct or an array of such. The
// first field decides, and each later one breaks the ties that are left. False comes before
// true, and entities go by slot. SortBy panics on any other K.
func SortBy[K comparable](q *Query, key func(c Chunk, row int) K) {
	sortRows("SortBy", q, func(c Chunk, keys []K) { keysOfRows(keys, c, key) })
}

// SortedBy is [Sorted] for a key like that of [SortBy], which gets chunks of col's query.
func SortedBy[T any, K comparable](col Column[T], key func(c Chunk, row int) K) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		eachSorted("SortedBy", col, func(c Chunk, keys []K) { keysOfRows(keys, c, key) }, yield)
	}
}

// keysOfValues stops at a structural change, after which the values are no longer their rows'.
func keysOfValues[T, K any](keys []K, col Column[T], c Chunk, key func(*T) K) {
	values, loop := col.Of(c), beginLoop(col.query.store())
	for i := range keys {
		keys[i] = key(&values[i])
		loop.goOn()
	}
}

func keysOfRows[K any](keys []K, c Chunk, key func(Chunk, int) K) {
	for i := range keys {
		keys[i] = key(c, i)
	}
}

// A listing is the entities of a query in iteration order, each with its key.
type listing[K any] struct {
	*keysort.Sorter[K]
	entities []Entity
}

// list returns a listing from the world's pool. fill sets the keys of one chunk.
func list[K any](op string, q *Query, fill func(Chunk, []K)) *listing[K] {
	l, ok := q.core().World().SortBuffers(reflect.TypeFor[K]()).Get().(*listing[K])
	if !ok {
		sorter, err := keysort.New[K]()
		if err != nil {
			panic(world.Misuse("%s with a key of type %v: %v: make the key of numbers, strings, booleans and entities", op, reflect.TypeFor[K](), err))
		}
		l = &listing[K]{Sorter: sorter}
	}
	n := q.Count()
	l.Keys, l.entities = slices.Grow(l.Keys[:0], n)[:n], slices.Grow(l.entities[:0], n)
	for c := range q.Chunks() {
		first := len(l.entities)
		l.entities = append(l.entities, c.Entities()...)
		fill(c, l.Keys[first:len(l.entities)])
	}
	return l
}

func (l *listing[K]) recycle(w *world.World) {
	clear(l.Keys) // they may hold strings
	w.SortBuffers(reflect.TypeFor[K]()).Put(l)
}

func eachSorted[T, K any](op string, col Column[T], fill func(Chunk, []K), yield func(Entity, *T) bool) {
	l, store := list(op, col.query, fill), col.query.store()
	loop := beginLoop(store)
	for _, item := range l.Order(0, len(l.entities)) {
		e := l.entities[item.Index()]
		if !yield(e, column.As[T](store.At(col.index, e, column.SizeOf[T]()))) {
			break
		}
		loop.goOn()
	}
	l.recycle(col.query.core().World())
}

func sortRows[K any](op string, q *Query, fill func(Chunk, []K)) {
	w := q.core().World()
	w.RequireUnlocked(op, "", Entity{}, world.UseCall)
	var l *listing[K]
	w.WhileLocked("Sort is reading keys", func() { l = list(op, q, fill) })
	w.Store().Touch()
	first := 0
	for _, t := range w.TablesOf(q.core(), op) {
		// The listing has the matching rows of each table together, which need not be all.
		entities, n := l.entities[first:], t.Len()
		if q.filter().Sifts() {
			n = sort.Search(len(entities), func(i int) bool { return w.Store().TableOf(entities[i]) != t })
		}
		order := l.Order(first, first+n)
		if first += n; n < t.Len() || !slices.IsSortedFunc(order, func(a, b keysort.Item) int { return a.Index() - b.Index() }) {
			w.Reorder(t, n, func(i int) Entity { return entities[order[i].Index()] })
		}
	}
	l.recycle(w)
}
