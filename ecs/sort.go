package ecs

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"sort"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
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
	return sorted("Sorted", col, func(c Chunk, keys []K) { keysOfValues(keys, col, c, key) })
}

// SortBy is [Sort] for a key that is made from any of q's columns and the entity: key gets
// a chunk of q and one of its rows.
//
// K is a number, a string, a boolean or an [Entity], or a struct or an array of such. The
// first field decides, and each later one breaks the ties that are left. False comes before
// true, and entities go by slot. SortBy panics on any other K.
func SortBy[K comparable](q *Query, key func(c Chunk, row int) K) {
	sortRows("SortBy", q, func(c Chunk, keys []K) { keysOfRows(keys, q, c, key) })
}

// SortedBy is [Sorted] for a key like that of [SortBy], which gets chunks of col's query.
func SortedBy[T any, K comparable](col Column[T], key func(c Chunk, row int) K) iter.Seq2[Entity, *T] {
	return sorted("SortedBy", col, func(c Chunk, keys []K) { keysOfRows(keys, col.query, c, key) })
}

// keysOfValues stops at a structural change, after which the values are no longer their rows'.
// It is inlined, so that key can be.
func keysOfValues[T, K any](keys []K, col Column[T], c Chunk, key func(*T) K) {
	inline.Do(func() {
		values, loop := col.Of(c)[:len(keys)], beginLoop(col.query.store())
		for i := range keys {
			keys[i] = key(&values[i])
			loop.goOn()
		}
	})
}

// keysOfRows stops likewise, before key is given a stale chunk.
func keysOfRows[K any](keys []K, q *Query, c Chunk, key func(Chunk, int) K) {
	inline.Do(func() {
		loop := beginLoop(q.store())
		for i := range keys {
			keys[i] = key(c, i)
			loop.goOn()
		}
	})
}

// A listing is the rows of a query, numbered in iteration order, each with its key.
type listing[K any] struct {
	*keysort.Sorter[K]
	numbering
}

// A numbering finds a row by its number. It is small enough to stay in the cache, which
// the entities' records would not, as sorted rows come from all over.
type numbering struct {
	runs  []numberedRun
	pages []page
}

// A page is a shortcut to pageRows rows, from a multiple of that number on. If they lie in
// several runs then entities is nil, and the search for each begins at run.
type page struct {
	entities *[pageRows]Entity
	values   column.Pointer
	run      int
}

// pageRows divides the rows of a block, so in a large table every page is whole.
const pageRows = 32

type numberedRun struct {
	chunk    Chunk
	entities []Entity
	values   column.Pointer // of the column that the loop yields
	from     uint           // the number of its first row
}

func (n *numbering) add(c Chunk, from, to int) {
	entities := c.Entities()
	for number := len(n.pages) * pageRows; number < to; number += pageRows {
		p := page{run: len(n.runs)}
		if number+pageRows <= to {
			p.entities = (*[pageRows]Entity)(entities[number-from:])
		}
		n.pages = append(n.pages, p)
	}
	n.runs = append(n.runs, numberedRun{chunk: c, entities: entities, from: uint(from)})
}

// point notes where each run's values of a column begin.
func (n *numbering) point(col *binding) {
	size := uintptr(col.index.Type().Size())
	for i := range n.runs {
		n.runs[i].values = col.first(n.runs[i].chunk, size, false)
	}
	for i := range n.pages {
		// Safety: the page's first row is within that run.
		run := &n.runs[n.pages[i].run]
		n.pages[i].values = column.At(run.values, uintptr(uint(i)*pageRows-run.from), size)
	}
}

// find returns the entity in the row that item numbers, and the address of its value, which
// has the given size. Without a call of point, the size must be 0.
func (n *numbering) find(item keysort.Item, size uintptr) (e Entity, value column.Pointer) {
	inline.Do(func() {
		number := uint(item.Index())
		p := &n.pages[number/pageRows]
		if p.entities != nil {
			// Safety: as below.
			e, value = p.entities[number%pageRows], column.At(p.values, uintptr(number%pageRows), size)
			return
		}
		for i := p.run; ; i++ {
			if run := &n.runs[i]; number-run.from < uint(len(run.entities)) {
				// Safety: the row is within the run, and no structural change has moved that.
				e, value = run.entities[number-run.from], column.At(run.values, uintptr(number-run.from), size)
				return
			}
		}
	})
	return e, value
}

// list returns a listing from the world's pool, whose keys are yet to be read.
func list[K any](op string, q *Query) *listing[K] {
	l, ok := q.core().World().SortBuffers(reflect.TypeFor[K]()).Get().(*listing[K])
	if !ok {
		sorter, err := keysort.New[K]()
		if err != nil {
			panic(world.Misuse("%s with a key of type %v: %v: make the key of numbers, strings, booleans and entities", op, reflect.TypeFor[K](), err))
		}
		l = &listing[K]{Sorter: sorter}
	}
	n := 0
	for c := range q.Chunks() {
		l.add(c, n, n+c.Len())
		n += c.Len()
	}
	l.Keys = slices.Grow(l.Keys[:0], n)[:n]
	return l
}

// readKeys has fill set the keys of each chunk.
func (l *listing[K]) readKeys(fill func(Chunk, []K)) {
	for i := range l.runs {
		run := &l.runs[i]
		fill(run.chunk, l.Keys[run.from:][:len(run.entities)])
	}
}

// recycle returns l to the pool, where it must keep neither strings nor tables alive.
func (l *listing[K]) recycle(q *Query) {
	clear(l.Keys)
	clear(l.runs)
	clear(l.pages)
	l.runs, l.pages = l.runs[:0], l.pages[:0]
	q.core().World().SortBuffers(reflect.TypeFor[K]()).Put(l)
}

// sorted is the loop of Sorted and SortedBy. It is kept short, so that it is inlined.
func sorted[T, K any](op string, col Column[T], fill func(Chunk, []K)) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		l, loop := list[K](op, col.query), beginLoop(col.query.store())
		l.readKeys(fill)
		l.point(col.binding)
		for _, item := range l.Order(0, len(l.Keys)) {
			e, value := l.find(item, column.SizeOf[T]())
			if !yield(e, column.As[T](value)) {
				break
			}
			loop.goOn()
		}
		l.recycle(col.query)
	}
}

func sortRows[K any](op string, q *Query, fill func(Chunk, []K)) {
	w := q.core().World()
	w.RequireUnlocked(op, "", Entity{}, world.UseCall)
	l := list[K](op, q)
	w.WhileLocked("Sort is reading keys", func() { l.readKeys(fill) })
	w.Store().Touch()
	entityAt := func(number int) Entity {
		e, _ := l.find(keysort.Item(number), 0)
		return e
	}
	from := 0
	for _, t := range w.TablesOf(q.core(), op) {
		// The listing has the matching rows of each table together, which need not be all.
		n := t.Len()
		if q.filter().Sifts() {
			n = sort.Search(len(l.Keys)-from, func(i int) bool { return w.Store().TableOf(entityAt(from+i)) != t })
		}
		order := l.Order(from, from+n)
		if n < t.Len() || !slices.IsSortedFunc(order, func(a, b keysort.Item) int { return a.Index() - b.Index() }) {
			w.Reorder(t, n, func(i int) Entity { return entityAt(from + order[i].Index()) })
		}
		from += n
	}
	l.recycle(q)
}
