package archetype

import (
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/mask"
)

// A Field is a component, and where its value lies within a struct.
type Field struct {
	Component *Component
	Offset    uintptr
}

// A Bundle is a set of components that are added or removed together, with the
// layout of a struct that holds their values. It caches the routes that it has
// travelled. The zero Bundle has no components. A Bundle serves one store.
type Bundle struct {
	spawn   *route   // into the table of these components alone
	toggles *toggles // nil unless it has toggled components, which routes leave out
	add     routes
	remove  routes
	fields  []Field
	absent  []*Component // what adding the bundle takes away
	listed  bool         // in Store.travelled
}

// NewBundle returns the bundle of the given fields. It panics if a component
// appears twice.
func NewBundle(fields ...Field) *Bundle {
	seen := map[*Component]bool{}
	for _, f := range fields {
		if seen[f.Component] {
			panic(fmt.Errorf("archetype: %v appears twice in a bundle", f.Component.typ.Reflect()))
		}
		seen[f.Component] = true
	}
	b := &Bundle{fields: append([]Field(nil), fields...)}
	b.toggles = togglesOf(b)
	return b
}

// Without returns a bundle of b's fields that, when it is added to an entity, takes
// away the absent components in the same move. It panics if one of them is among the fields.
func (b *Bundle) Without(absent ...*Component) *Bundle {
	for _, f := range b.fields {
		if slices.Contains(absent, f.Component) {
			panic(fmt.Errorf("archetype: a bundle both adds %v and takes it away", f.Component.typ.Reflect()))
		}
	}
	b = &Bundle{fields: b.fields, absent: append([]*Component(nil), absent...)}
	b.toggles = togglesOf(b)
	return b
}

// Fields returns the bundle's fields. The caller must not change the slice.
func (b *Bundle) Fields() []Field { return b.fields }

// A route is the path from one table to another, or to itself.
type route struct {
	from, to *Table
	move     column.Plan // from's arrays into to's
	write    column.Plan // the bundle's fields into to's arrays, when adding
	first    int         // the index in to's arrays of the bundle's first field, or -1
}

// routes is an open-addressed hash table keyed by a route's source. Table ids are
// consecutive, so they need no mixing, and the first probe nearly always hits.
type routes struct {
	recent *route   // the last one taken, which saves even the probe
	slots  []*route // a power of two, at most half full
	len    int
}

func (rs *routes) find(from *Table) *route {
	for i, n := uint(from.id), uint(len(rs.slots)); n > 0; i += stride(from) {
		if e := rs.slots[i&(n-1)]; e == nil || e.from == from {
			return e
		}
	}
	return nil
}

// stride differs from table to table, so that runs of ids do not pile up.
func stride(t *Table) uint { return uint(t.id*0x9e3779b1>>8 | 1) }

func (rs *routes) put(e *route) {
	if 2*(rs.len+1) > len(rs.slots) {
		old := rs.slots
		rs.slots, rs.len = make([]*route, max(2*len(old), 2)), 0
		for _, kept := range old {
			if kept != nil {
				rs.put(kept)
			}
		}
	}
	i, last := uint(e.from.id), uint(len(rs.slots)-1)
	for rs.slots[i&last] != nil {
		i += stride(e.from)
	}
	rs.slots[i&last] = e
	rs.len++
}

// findRoute returns the route from a table by b, in the direction of rs, which is
// b.add or b.remove.
func (s *Store) findRoute(from *Table, b *Bundle, rs *routes) *route {
	e := rs.find(from)
	if e == nil {
		if rs == &b.add {
			e = s.connect(from, b)
		} else {
			e = s.disconnect(from, b)
		}
		rs.put(e)
	}
	rs.recent = e
	return e
}

// spawning returns the route for a new entity.
func (s *Store) spawning(b *Bundle) *route {
	if b.spawn == nil {
		b.spawn = s.connect(nil, b)
	}
	return b.spawn
}

// connect builds the route that adds b to from, which is nil for a new entity.
func (s *Store) connect(from *Table, b *Bundle) *route {
	words := s.setOut(from, b)
	for _, f := range b.fields {
		if !f.Component.toggled {
			words = withBit(words, f.Component.id)
		}
	}
	for _, c := range b.absent {
		clearBit(words, c.id)
	}
	e := newRoute(from, s.Table(mask.FromWords(words)))
	for k, f := range b.fields {
		i := e.to.columnOf(f.Component)
		if i >= 0 {
			e.write.Add(f.Component.typ, int(f.Offset), i)
		}
		if k == 0 {
			e.first = i
		}
	}
	return e
}

// disconnect builds the route that removes b from from.
func (s *Store) disconnect(from *Table, b *Bundle) *route {
	words := s.setOut(from, b)
	for _, f := range b.fields {
		clearBit(words, f.Component.id)
	}
	return newRoute(from, s.Table(mask.FromWords(words)))
}

func clearBit(words []uint64, id int) {
	if id/64 < len(words) {
		words[id/64] &^= 1 << (id % 64)
	}
}

// setOut begins a new route of b, and returns the words of from's mask as scratch.
func (s *Store) setOut(from *Table, b *Bundle) []uint64 {
	if s.sheds && !b.listed {
		b.listed, s.travelled = true, append(s.travelled, b)
	}
	if s.shedIfDue(from); from == nil {
		return s.words[:0]
	}
	return from.mask.AppendWords(s.words[:0])
}

func newRoute(from, to *Table) *route {
	e := &route{from: from, to: to, first: -1}
	if from != nil && from != to {
		e.move.Grow(len(from.columns))
		for i, c := range from.columns {
			e.move.Add(c.typ, i, to.columnOf(c))
		}
	}
	return e
}
