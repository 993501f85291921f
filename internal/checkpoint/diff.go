package checkpoint

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/codec"
	"github.com/colonnade-ecs/colonnade/internal/contents"
	"github.com/colonnade-ecs/colonnade/internal/wire"
)

// A Difference is one way in which two States differ. Package ecs documents it.
type Difference struct {
	Entity      entity
	Name, Field string
	A, B        string
}

type differ struct {
	a, b  *State
	limit int
	found []Difference
}

// Diff returns up to limit differences between two canonical States that have
// been hashed without error. It returns none only if they would be saved alike.
func Diff(a, b *State, limit int) []Difference {
	d := &differ{a: a, b: b, limit: limit}
	d.note(Difference{Name: "seed"}, fmt.Sprint(a.seed), fmt.Sprint(b.seed))
	d.note(Difference{Name: "steps"}, fmt.Sprint(a.steps), fmt.Sprint(b.steps))
	d.entities()
	for x, y := range pairs(a.Resources, b.Resources, func(r *Resource) string { return r.Name }) {
		d.cells(entity{}, x.cell(), y.cell())
	}
	for x, y := range pairs(a.carried, b.carried, func(c *carried) string { return c.Name }) {
		d.carried(x, y)
	}
	d.order()
	return d.found
}

func (d *differ) full() bool { return len(d.found) >= d.limit }

// note adds a difference at the given place, unless a and b are the same.
func (d *differ) note(at Difference, a, b string) {
	if a != b && !d.full() {
		at.A, at.B = a, b
		d.found = append(d.found, at)
	}
}

// pairs walks two lists that are sorted by name, with nil for what one lacks.
func pairs[T any](a, b []T, name func(*T) string) iter.Seq2[*T, *T] {
	return func(yield func(x, y *T) bool) {
		for more := true; more && len(a)+len(b) > 0; {
			var x, y *T
			if len(a) > 0 && (len(b) == 0 || name(&a[0]) <= name(&b[0])) {
				x, a = &a[0], a[1:]
			}
			if len(b) > 0 && (x == nil || name(x) == name(&b[0])) {
				y, b = &b[0], b[1:]
			}
			more = yield(x, y)
		}
	}
}

// A cell is one value, or a relation's target.
type cell struct {
	*Type
	value  column.Pointer
	target entity
}

func (r *Resource) cell() *cell {
	if r == nil {
		return nil
	}
	return &cell{Type: &r.Type, value: r.Value}
}

func (c *cell) String() string {
	switch {
	case c == nil:
		return codec.Absent
	case c.target != entity{}:
		return c.target.String()
	}
	return c.codec.Brief(codec.At(c.value))
}

func (d *differ) cells(e entity, x, y *cell) { d.cellsAt(e, "", x, y) }

func (d *differ) cellsAt(e entity, field string, x, y *cell) {
	at := Difference{Entity: e, Name: cmp.Or(x, y).Name, Field: field}
	switch {
	case x == nil || y == nil || x.target != y.target:
		d.note(at, x.String(), y.String())
	case x.codec == y.codec:
		x.codec.Diff(codec.At(x.value), codec.At(y.value), func(path, a, b string) bool {
			at.Field, at.A, at.B = field+path, a, b
			if !d.full() {
				d.found = append(d.found, at)
			}
			return !d.full()
		})
	case !bytes.Equal(x.encode(), y.encode()):
		// Two Go types go by one name, so the values can be compared only whole.
		d.note(at, fmt.Sprint(x.Column.Reflect(), " ", x), fmt.Sprint(y.Column.Reflect(), " ", y, " (another type)"))
	}
}

// encode returns the cell's schema, and its value if it has one.
func (c *cell) encode() []byte {
	var w wire.Writer
	if c.codec.WriteSchema(&w); c.value != nil {
		c.codec.Encode(&w, codec.At(c.value), 1)
	}
	return w.Collected()
}

type location struct{ table, run, row int32 }

func (s *State) locations() []location {
	at := make([]location, len(s.store.Slots))
	for t, table := range s.store.Tables {
		for r, run := range table.Runs {
			for row, e := range entitiesOf(run) {
				at[e.Slot()] = location{int32(t), int32(r), int32(row)}
			}
		}
	}
	return at
}

func (s *State) cellsOf(dst []cell, slot uint32, at location) []cell {
	t := &s.store.Tables[at.table]
	for i, n := range t.Components {
		c := &s.Components[n]
		dst = append(dst, cell{Type: &c.Type, value: c.Column.At(t.Runs[at.run].Arrays[i], int(at.row))})
		if c.Links != nil {
			dst[i].target = s.inSlot(c.Links.Target(slot))
		}
	}
	return dst
}

// status describes a slot, and returns its handle.
func (s *State) status(slot uint32) (string, entity) {
	if int(slot) >= len(s.store.Slots) {
		return "never used", entity{}
	}
	e := s.inSlot(slot)
	switch at := s.store.Slots[slot]; {
	case at.Generation == 0:
		return "retired", e
	case at.Place == contents.Vacant:
		return fmt.Sprint("free, to become ", e), e
	case at.Place == contents.Reserved:
		return fmt.Sprint("reserved as ", e), e
	}
	return fmt.Sprint("alive as ", e), e
}

func (d *differ) entities() {
	inA, inB := d.a.locations(), d.b.locations()
	var xs, ys []cell
	for slot := uint32(1); int(slot) < max(len(inA), len(inB)) && !d.full(); slot++ {
		if d.a.slotAlive(slot) && d.b.alive(d.a.inSlot(slot)) {
			xs, ys = d.a.cellsOf(xs[:0], slot, inA[slot]), d.b.cellsOf(ys[:0], slot, inB[slot])
			for x, y := range pairs(xs, ys, func(c *cell) string { return c.Name }) {
				d.cells(d.a.inSlot(slot), x, y)
			}
			continue
		}
		a, x := d.a.status(slot)
		b, y := d.b.status(slot)
		if d.b.slotAlive(slot) && !d.a.slotAlive(slot) {
			x = y
		}
		d.note(Difference{Entity: cmp.Or(x, y), Name: "slot"}, a, b)
	}
}

func (d *differ) carried(x, y *carried) {
	at := Difference{Name: cmp.Or(x, y).Name}
	if x == nil || y == nil {
		d.note(at, x.String(), y.String())
		return
	}
	before := len(d.found)
	d.note(at, x.String(), y.String())
	d.sequences(at.Name, slices.Values(x.entities), slices.Values(y.entities))
	for i := 0; i < len(x.olds) && len(d.found) == before && !d.full(); i++ {
		at.Entity, at.Field = x.entities[i], " old value"
		d.note(at, x.olds[i].String(), y.olds[i].String())
	}
	for i := range min(x.values.len, y.values.len) {
		d.cellsAt(entity{}, fmt.Sprintf("[%d]", i), &cell{Type: &x.Type, value: x.values.at(i)}, &cell{Type: &y.Type, value: y.values.at(i)})
	}
}

func (c *carried) String() string {
	switch {
	case c == nil:
		return codec.Absent
	case c.tracker:
		return fmt.Sprint(len(c.entities), " pending")
	}
	return fmt.Sprint(c.values.len, " waiting and ", c.dropped, " dropped")
}

// sequences notes the first place at which two lists of entities differ.
func (d *differ) sequences(name string, a, b iter.Seq[entity]) {
	firstDifference(d, name, slices.Collect(a), slices.Collect(b))
}

func firstDifference[T comparable](d *differ, name string, a, b []T) {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	at := func(list []T) string {
		if i < len(list) {
			return fmt.Sprint(list[i])
		}
		return codec.Absent
	}
	d.note(Difference{Name: name, Field: fmt.Sprintf("[%d]", i)}, at(a), at(b))
}

// order compares what no entity shows, and what decides the future all the same.
func (d *differ) order() {
	namesA, namesB := d.a.tableNames(), d.b.tableNames()
	firstDifference(d, "table order", namesA, namesB)
	for i := 0; i < min(len(namesA), len(namesB)) && namesA[i] == namesB[i] && !d.full(); i++ {
		firstDifference(d, "row order of "+namesA[i], d.a.rows(i), d.b.rows(i))
	}
	for x, y := range pairs(d.a.Components, d.b.Components, func(c *Component) string { return c.Name }) {
		switch {
		case x == nil || y == nil:
		case x.Links != nil && y.Links != nil:
			d.sequences("source order of "+x.Name, d.a.sources(x), d.b.sources(y))
		case x.Links != y.Links || !bytes.Equal((&cell{Type: &x.Type}).encode(), (&cell{Type: &y.Type}).encode()):
			d.note(Difference{Name: x.Name}, x.Column.Reflect().String(), y.Column.Reflect().String()+" (another type)")
		}
	}
	d.sequences("free list", d.a.free(), d.b.free())
}

func (s *State) tableNames() (tables []string) {
	for _, t := range s.store.Tables {
		names := make([]string, len(t.Components))
		for i, n := range t.Components {
			names[i] = s.Components[n].Name
		}
		tables = append(tables, "{"+strings.Join(names, ", ")+"}")
	}
	return tables
}

func (s *State) rows(table int) (list []entity) {
	for _, run := range s.store.Tables[table].Runs {
		list = append(list, entitiesOf(run)...)
	}
	return list
}
