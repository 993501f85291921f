package modeltest

// Operations on orders and seeds, and those that reach a bundle in an unusual way.

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
	core "github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func chanceOperations() []operation {
	return []operation{
		{name: "Set with Absent", weight: 8, do: func(p *player) {
			p.w.(chanceWorld).exchange(p.exchange(), p.entity(), p.value())
		}},
		{name: "SetLater with Absent", weight: 4, do: func(p *player) {
			p.buffer().(exchanger).exchange(p.exchange(), p.entity(), p.value())
		}},
		{name: "Component.Bundle", weight: 2, do: func(p *player) { p.w.(chanceWorld).spawnAlone(p.shape(p.typed), p.count(), p.value()) }},
		{name: "Reseed", weight: 2, do: func(p *player) { p.note("seed", p.w.(chanceWorld).reseed(p.salt, p.value())) }},
		{name: "order", weight: 6, cost: 3, do: (*player).order},
	}
}

type exchanger interface {
	exchange(exchange, entity, uint8)
}

type chanceWorld interface {
	exchanger
	spawnAlone(k shape, n int, v uint8)
	// reseed adds to the seed, and returns how far that is from the first.
	reseed(first uint64, add uint8) int
}

// The keys of an orderedQuery are made from the values in all its columns.
type orderedQuery interface {
	sortBy(key rowKey)
	sortedBy(key rowKey) iter.Seq2[entity, int]
	shuffled(scheduler.Rand) iter.Seq2[entity, int]
}

type (
	rowKey  func(e entity, values []int) sortKey
	sortKey struct {
		Class  int8
		Level  float32
		Entity entity
	}
)

func (p *player) order() {
	held := p.query()
	q, classes, byEntity := held.query.(orderedQuery), choose(&p.dice, 1, 2, 5), p.oneIn(2)
	key := func(e entity, values []int) (r sortKey) {
		for _, v := range values {
			r.Class, r.Level = int8(v%classes), r.Level+float32(v%3)
		}
		if byEntity {
			r.Entity = e
		}
		return r
	}
	row := func(e entity, v int) bool {
		p.noteEntity("row", e)
		p.note("value", v)
		return p.goOn()
	}
	switch form := p.below(3); {
	case len(held.spec.columns) == 0:
	case form == 0:
		q.sortBy(key)
	case form == 1:
		q.sortedBy(key)(row)
	default:
		q.shuffled(scheduler.NewRand(p.next()))(row)
	}
}

// An exchange is a bundle with fields that are Absent.
type exchange struct{ members, absent set }

func (p *player) exchange() (x exchange) {
	for range p.below(3) {
		x.members |= p.shape(p.typed).set()
	}
	for range 1 + p.below(3) {
		if k := p.shape(p.kinds); k.observable() && !x.members.has(k) {
			x.absent |= k.set()
		}
	}
	return x
}

// The library's side.

type bundleField interface {
	valueOf(v uint8) reflect.Value
	absence() reflect.Value
}

func (h *handles[T]) valueOf(v uint8) reflect.Value { return reflect.ValueOf(h.make(v)) }
func (h *handles[T]) absence() reflect.Value        { return reflect.ValueOf(ecs.Absent[T]{}) }

// bundleFor returns the bundle of a struct that is made at run time, and a value of it.
func (r *library) bundleFor(x exchange, v uint8) (*core.Bundle, column.Pointer) {
	var fields []reflect.StructField
	var values []reflect.Value
	for k := range (x.members | x.absent).all {
		value := r.component(k).(bundleField).absence()
		if x.members.has(k) {
			value = r.component(k).(bundleField).valueOf(v)
		}
		fields, values = append(fields, reflect.StructField{Name: fmt.Sprint("F", int(k)), Type: value.Type()}), append(values, value)
	}
	b := r.core().BundleOf(reflect.StructOf(fields))
	whole := b.Type.New(1, 0)
	for i, value := range values {
		b.Type.Value(whole).Field(i).Set(value)
	}
	return b, whole
}

func (r *library) exchange(x exchange, e entity, v uint8) {
	b, value := r.bundleFor(x, v)
	b.Set(e, value)
}

func (b realBuffer) exchange(x exchange, e entity, v uint8) {
	bundle, value := b.r.bundleFor(x, v)
	(*core.Commands)(b.Commands).Record(core.OpSet, bundle, e, value)
}

func (h *handles[T]) alone() bundle { return realBundle[T]{h.static.Bundle(), h.make} }

func (r *library) spawnAlone(k shape, n int, v uint8) {
	r.component(k).(interface{ alone() bundle }).alone().spawnN(n, v)
}

func (r *library) reseed(first uint64, add uint8) int {
	r.Reseed(r.Seed() + uint64(add))
	return int(r.Seed() - first)
}

func (q *realQuery) keyOf(key rowKey) func(ecs.Chunk, int) sortKey {
	var values []int
	return func(c ecs.Chunk, row int) sortKey {
		if row == 0 {
			values = q.load(c, 0, values)
		}
		return key(c.Entities()[row], values[row*len(q.columns):][:len(q.columns)])
	}
}

type orderedColumn interface {
	sortedBy(func(ecs.Chunk, int) sortKey) iter.Seq2[entity, int]
	shuffled(scheduler.Rand) iter.Seq2[entity, int]
}

func (q *realQuery) sortBy(key rowKey) { ecs.SortBy(q.Query, q.keyOf(key)) }

func (q *realQuery) sortedBy(key rowKey) iter.Seq2[entity, int] {
	return q.columns[0].(orderedColumn).sortedBy(q.keyOf(key))
}

func (q *realQuery) shuffled(r scheduler.Rand) iter.Seq2[entity, int] {
	return q.columns[0].(orderedColumn).shuffled(r)
}

func (col *columnOf[T]) sortedBy(key func(ecs.Chunk, int) sortKey) iter.Seq2[entity, int] {
	return col.values(ecs.SortedBy(col.required, key), 0)
}

func (col *columnOf[T]) shuffled(r scheduler.Rand) iter.Seq2[entity, int] {
	return col.values(scheduler.Shuffled(col.required, &r), 0)
}

// The model's side.

func (m *model) exchange(x exchange, e entity, v uint8) {
	if !m.alive(e) {
		panic(ecs.ErrDead)
	}
	must(m.trade(x, e, v))
}

func (b *modelBuffer) exchange(x exchange, e entity, v uint8) {
	b.record(func() error { return b.m.trade(x, e, v) }, e)
}

func (m *model) trade(x exchange, e entity, v uint8) error {
	had := m.componentsOf(e)
	gained, lost := x.members&^had, x.absent&had
	if gained|lost == 0 {
		m.write(e, x.members, v)
		return nil
	}
	return m.change(func() {
		m.notify(removals, lost, e)
		for k := range lost.all {
			if k.relation() {
				m.unlink(k, e)
			}
		}
		m.move(e, had&^lost|gained)
		m.write(e, x.members, v)
		m.notify(additions, gained, e)
	})
}

func (m *model) spawnAlone(k shape, n int, v uint8) { m.spawnN(k, n, v) }

func (m *model) reseed(_ uint64, add uint8) int {
	if m.stepping {
		panic(errStepping)
	}
	m.reseeded += int(add)
	return m.reseeded
}

// byRank returns the comparison of the rows' keys.
func (q *modelQuery) byRank(key rowKey) func(a, b entity) int {
	ranks := map[entity]sortKey{}
	for _, e := range q.listed() {
		values := make([]int, len(q.columns))
		for column := range values {
			values[column] = q.cell(column, e, 0)
		}
		ranks[e] = key(e, values)
	}
	return func(a, b entity) int {
		x, y := ranks[a], ranks[b]
		return cmp.Or(cmp.Compare(x.Class, y.Class), cmp.Compare(x.Level, y.Level), bySlot(x.Entity, y.Entity))
	}
}

func (q *modelQuery) listed() (rows []entity) {
	q.chunks(0, func(entities []entity, _ []int) bool {
		rows = append(rows, entities...)
		return true
	})
	return rows
}

// sortBy gives sort, which asks for the keys in iteration order, each row's place among all.
func (q *modelQuery) sortBy(key rowKey) {
	places, rows := map[entity]int{}, q.listed()
	for place, e := range slices.SortedStableFunc(slices.Values(rows), q.byRank(key)) {
		places[e] = place
	}
	next := -1
	q.sort(func(int) int {
		next++
		return places[rows[next]]
	})
}

func (q *modelQuery) inOrder(compare func(a, b entity) int) iter.Seq2[entity, int] {
	return func(yield func(entity, int) bool) {
		q.visit(slices.SortedStableFunc(slices.Values(q.listed()), compare), 0, yield)
	}
}

func (q *modelQuery) sortedBy(key rowKey) iter.Seq2[entity, int] { return q.inOrder(q.byRank(key)) }

func (q *modelQuery) shuffled(r scheduler.Rand) iter.Seq2[entity, int] {
	hash := func(x uint64) uint64 { return new(dice(x - 0x9e3779b97f4a7c15)).next() }
	draw := r.Uint64()
	ticket := func(e entity) uint64 { return hash(draw + hash(e.Bits())) }
	return q.inOrder(func(a, b entity) int { return cmp.Compare(ticket(a), ticket(b)) })
}
