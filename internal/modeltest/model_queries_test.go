package modeltest

import (
	"cmp"
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type modelQuery struct {
	querySpec
	m               *model
	required, named set
}

func (m *model) newQuery(spec querySpec) query {
	q := &modelQuery{querySpec: spec, m: m, required: spec.with, named: spec.with}
	for _, c := range spec.columns {
		q.named |= c.kind.set()
		if c.mode.required() {
			q.required |= c.kind.set()
		}
	}
	for _, choices := range spec.anyOf {
		q.named |= choices
	}
	if spec.disabled {
		q.named |= kDisabled.set()
	}
	return q
}

func (q *modelQuery) accepts(members set) bool {
	unnamed := members &^ q.named
	return q.required&^members == 0 && members&q.without == 0 && !unnamed.has(kDisabled) && (!q.exact || unnamed == 0) &&
		!slices.ContainsFunc(q.anyOf, func(choices set) bool { return members&choices == 0 })
}

func (q *modelQuery) rows() []entity {
	return slices.DeleteFunc(rowsOf(q.m.order), func(e entity) bool { return !q.Matches(e) })
}

func (q *modelQuery) Count() int            { return len(q.rows()) }
func (q *modelQuery) Matches(e entity) bool { return q.m.alive(e) && q.accepts(q.m.componentsOf(e)) }

// cell adds to a value if its column is writable, and returns it.
func (q *modelQuery) cell(column int, e entity, add uint8) int {
	c := q.columns[column]
	if c.mode.writes() {
		q.m.add(c.kind, e, add)
	}
	v := q.m.get(c.kind, e, 0)
	if v == absent && c.mode == modeReadOr {
		if !c.kind.holdsValue() {
			return 0
		}
		return fallback
	}
	return v
}

func (q *modelQuery) chunks(add uint8, visit func([]entity, []int) bool) {
	var chunks [][]entity
	for _, t := range q.m.order {
		for block := range slices.Chunk(t.rows, q.m.blockRows) {
			chunks = append(chunks, q.cut(block)...)
		}
	}
	var values []int
	for rows := range guarded(q.m, slices.Values(chunks)) {
		values = values[:0]
		for _, e := range rows {
			for column := range q.columns {
				values = append(values, q.cell(column, e, add))
			}
		}
		if !visit(rows, values) {
			return
		}
	}
}

func (q *modelQuery) visit(rows []entity, add uint8, yield func(entity, int) bool) {
	for e := range guarded(q.m, slices.Values(rows)) {
		if !yield(e, q.cell(0, e, add)) {
			return
		}
	}
}

func (q *modelQuery) each(add uint8) iter.Seq2[entity, int] {
	return func(yield func(entity, int) bool) { q.visit(q.rows(), add, yield) }
}

func (q *modelQuery) zip(add uint8) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		q.each(add)(func(e entity, v int) bool { return yield(v, q.cell(q.partner(), e, 0)) })
	}
}

// byKey asks for every key in iteration order, and returns their comparison.
func (q *modelQuery) byKey(key func(int) int) func(a, b entity) int {
	keys := map[entity]int{}
	for e, v := range q.each(0) {
		keys[e] = key(v)
	}
	return func(a, b entity) int { return cmp.Compare(keys[a], keys[b]) }
}

func (q *modelQuery) sorted(key func(int) int) iter.Seq2[entity, int] {
	return func(yield func(entity, int) bool) {
		compare, rows := q.byKey(key), q.rows()
		slices.SortStableFunc(rows, compare)
		q.visit(rows, 0, yield)
	}
}

func (q *modelQuery) sort(key func(int) int) {
	must(q.m.change(func() {
		defer q.m.lock()()
		compare := q.byKey(key)
		for _, t := range q.m.order {
			others := slices.DeleteFunc(slices.Clone(t.rows), q.Matches)
			t.rows = slices.DeleteFunc(t.rows, func(e entity) bool { return !q.Matches(e) })
			slices.SortStableFunc(t.rows, compare)
			t.rows = append(t.rows, others...)
		}
		q.m.version++
	}))
}

type modelTracker struct {
	m        *model
	kind     shape
	reported map[entity]int
	loops    int
	targets  bool // of the relation that kind is
}

func (m *model) newTracker(k shape) iter.Seq[change] {
	return (&modelTracker{m: m, kind: k, reported: map[entity]int{}}).changes
}

func (t *modelTracker) changes(yield func(change) bool) {
	t.loops++
	loop := t.loops
	var candidates []entity
	for e := range t.reported {
		if t.m.get(t.kind, e, 0) == absent {
			candidates = append(candidates, e)
		}
	}
	slices.SortFunc(candidates, bySlot)
	for _, e := range rowsOf(t.m.order) {
		if t.m.componentsOf(e).has(t.kind) {
			candidates = append(candidates, e)
		}
	}
	for e := range guarded(t.m, slices.Values(candidates)) {
		if t.loops != loop {
			return // a nested loop has taken over
		}
		old, known := t.reported[e]
		c := change{e, ecs.Changed, old, t.value(e)}
		t.reported[e] = c.new
		switch {
		case c.new == absent:
			c.kind, c.new = ecs.Removed, 0
			delete(t.reported, e)
		case !known:
			c.kind = ecs.Added
		case c.new == old:
			continue
		}
		if !yield(c) {
			return
		}
	}
}

type modelInbox struct {
	events      []uint8
	limit, sent int
	dropped     uint64
}

func (m *model) newInbox(channel, limit int) inbox {
	in := &modelInbox{limit: limit}
	m.inboxes[channel] = append(m.inboxes[channel], in)
	return in
}

func (m *model) deliver(channel int, v uint8) {
	for _, in := range m.inboxes[channel] {
		in.events, in.sent = append(in.events, v), in.sent+1
		if len(in.events) > in.limit {
			in.events, in.dropped = in.events[1:], in.dropped+1
		}
	}
}

func (in *modelInbox) Len() int        { return len(in.events) }
func (in *modelInbox) Dropped() uint64 { return in.dropped }

func (in *modelInbox) read() iter.Seq[int] {
	return func(yield func(int) bool) {
		for before := in.sent; in.sent-len(in.events) < before; {
			v := in.events[0]
			in.events = in.events[1:]
			if !yield(int(v)) {
				return
			}
		}
	}
}
