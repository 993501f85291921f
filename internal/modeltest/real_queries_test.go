package modeltest

import (
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type realQuery struct {
	*ecs.Query
	spec    querySpec
	columns []realColumn
}

func (r *library) newQuery(spec querySpec) query { return r.queryIn(r.World, spec) }

func (r *library) queryIn(s ecs.Scope, spec querySpec) *realQuery {
	termsOf := func(members set, without bool) (terms []ecs.Term) {
		for k := range members.all {
			with, not := r.typeOf(k).with, r.typeOf(k).without
			if !k.observable() || spec.route%2 == 0 {
				with, not = r.component(k).dynamic().With(), r.component(k).dynamic().Without()
			}
			if without {
				with = not
			}
			terms = append(terms, with)
		}
		return terms
	}
	terms := slices.Concat(termsOf(spec.with, false), termsOf(spec.without, true))
	for _, choices := range spec.anyOf {
		terms = append(terms, ecs.AnyOf(termsOf(choices, false)...))
	}
	if spec.exact {
		terms = append(terms, ecs.Exactly())
	}
	if spec.disabled {
		terms = append(terms, ecs.IncludeDisabled())
	}
	if spec.route%3 == 0 {
		slices.Reverse(terms)
	}
	q := &realQuery{Query: ecs.NewQuery(s, terms...), spec: spec}
	for _, c := range spec.columns {
		q.columns = append(q.columns, r.component(c.kind).bind(q.Query, c.mode))
	}
	return q
}

// load returns c's values row by row, in the memory of values.
func (q *realQuery) load(c ecs.Chunk, add uint8, values []int) []int {
	expect(c.Len() > 0 && len(c.Entities()) == c.Len(), "a chunk has rows, and an entity in each")
	n := c.Len() * len(q.columns)
	values = slices.Grow(values[:0], n)[:n]
	for i, col := range q.columns {
		col.load(c, add, values[i:], len(q.columns))
	}
	return values
}

func (q *realQuery) chunks(add uint8, visit func([]entity, []int) bool) {
	var values []int
	for c := range q.Chunks() {
		if values = q.load(c, add, values); !visit(c.Entities(), values) {
			return
		}
	}
}

func (q *realQuery) each(add uint8) iter.Seq2[entity, int] { return q.columns[0].each(add) }
func (q *realQuery) sort(key func(int) int)                { q.columns[0].sort(key) }

func (q *realQuery) zip(add uint8) iter.Seq2[int, int] {
	return q.columns[0].zip(q.columns[q.spec.partner()], add)
}

func (q *realQuery) sorted(key func(int) int) iter.Seq2[entity, int] { return q.columns[0].sorted(key) }

type realColumn interface {
	load(c ecs.Chunk, add uint8, values []int, stride int)
	store(c ecs.Chunk, values []int, stride int)
	each(add uint8) iter.Seq2[entity, int]
	zip(other realColumn, add uint8) iter.Seq2[int, int]
	sorted(key func(int) int) iter.Seq2[entity, int]
	sort(key func(int) int)
}

type columnOf[T any] struct {
	coding[T]
	of       func(ecs.Chunk) []T
	required ecs.Column[T]
	writes   bool
}

func (h *handles[T]) bind(q *ecs.Query, m mode) realColumn {
	col := &columnOf[T]{coding: h.coding, writes: m.writes()}
	switch m {
	case modeRead:
		col.required = ecs.Read[T](q)
		col.of = col.required.Of
	case modeWrite:
		col.required = ecs.Write[T](q)
		col.of = col.required.Of
	case modeReadDynamic:
		col.of = sliceOf[T](h.byID.Read(q))
	case modeWriteDynamic:
		col.of = sliceOf[T](h.byID.Write(q))
	case modeReadOptional:
		col.of = ecs.ReadOptional[T](q).Of
	case modeWriteOptional:
		col.of = ecs.WriteOptional[T](q).Of
	default:
		col.of = ecs.ReadOr(q, h.make(fallback)).Of
	}
	return col
}

func sliceOf[T any](col ecs.DynamicColumn) func(ecs.Chunk) []T {
	return func(c ecs.Chunk) []T {
		values := col.Of(c).Interface().([]T)
		if plain[T]() {
			raw, last := col.Bytes(c), bytesOf(&values[len(values)-1])
			expect(len(raw) == len(values)*len(last) && slices.Equal(raw[len(raw)-len(last):], last), "a column's Bytes agrees with Of")
		}
		return values
	}
}

func (col *columnOf[T]) cell(p *T, add uint8) int {
	if !col.writes {
		add = 0
	}
	return col.add(p, add)
}

func (col *columnOf[T]) load(c ecs.Chunk, add uint8, values []int, stride int) {
	slice := col.of(c)
	expect(slice == nil || len(slice) == c.Len(), "a column is as long as its chunk")
	for row := range c.Len() {
		values[row*stride] = absent
		if slice != nil {
			values[row*stride] = col.cell(&slice[row], add)
		}
	}
}

func (col *columnOf[T]) store(c ecs.Chunk, values []int, stride int) {
	for row, slice := 0, col.of(c); col.writes && row < len(slice); row++ {
		slice[row] = col.make(uint8(values[row*stride]))
	}
}

func (col *columnOf[T]) values(seq iter.Seq2[entity, *T], add uint8) iter.Seq2[entity, int] {
	return func(yield func(entity, int) bool) {
		seq(func(e entity, p *T) bool { return yield(e, col.cell(p, add)) })
	}
}

func (col *columnOf[T]) each(add uint8) iter.Seq2[entity, int] {
	return col.values(ecs.Each(col.required), add)
}

func (col *columnOf[T]) sorted(key func(int) int) iter.Seq2[entity, int] {
	return col.values(ecs.Sorted(col.required, func(p *T) int { return key(col.read(p)) }), 0)
}

func (col *columnOf[T]) sort(key func(int) int) {
	ecs.Sort(col.required, func(p *T) float64 { return float64(key(col.read(p))) })
}

func (col *columnOf[T]) zip(other realColumn, add uint8) iter.Seq2[int, int] {
	if partner, ok := other.(*columnOf[position]); ok {
		return zip(col, partner, add)
	}
	if partner, ok := other.(*columnOf[marked[position]]); ok {
		return zip(col, partner, add)
	}
	return zip(col, col, add)
}

func zip[A, B any](first *columnOf[A], second *columnOf[B], add uint8) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for a, b := range ecs.Zip(first.required, second.required) {
			if !yield(first.cell(a, add), second.read(b)) {
				return
			}
		}
	}
}
