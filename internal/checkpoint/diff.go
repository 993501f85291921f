package checkpoint

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// A Difference is one way in which two States differ. Package ecs documents it.
type Difference struct {
	Entity      entity
	Name, Field string
	A, B        string
}

// A Differ collects the differences between two States.
type Differ struct {
	a, b  *State
	limit int
	found []Difference
}

// Diff returns up to limit differences between two canonical States that have
// been hashed without error. It returns none only if they would be saved alike.
func Diff(a, b *State, limit int) []Difference {
	a.Image.Expand()
	b.Image.Expand()
	d := &Differ{a: a, b: b, limit: limit}
	d.Note(Difference{Name: "seed"}, fmt.Sprint(a.Seed), fmt.Sprint(b.Seed))
	d.Note(Difference{Name: "steps"}, fmt.Sprint(a.Steps), fmt.Sprint(b.Steps))
	d.entities()
	names := make([]string, len(a.Parts))
	for i, p := range a.Parts {
		names[i] = p.Name
	}
	slices.Sort(names)
	for _, name := range names {
		a.Part(name).Diff(d, b.Part(name))
	}
	d.order()
	return d.found
}

// Found returns the number of differences so far.
func (d *Differ) Found() int { return len(d.found) }

// Full reports whether no more differences are wanted.
func (d *Differ) Full() bool { return len(d.found) >= d.limit }

// Note adds a difference at the given place, unless a and b are the same.
func (d *Differ) Note(at Difference, a, b string) {
	if a != b && !d.Full() {
		at.A, at.B = a, b
		d.found = append(d.found, at)
	}
}

// Pairs walks two lists that are sorted by name, with nil for what one lacks.
func Pairs[T any](a, b []T, name func(*T) string) iter.Seq2[*T, *T] {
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

// A Cell is one value, or a relation's target.
type Cell struct {
	*Type
	Value  column.Pointer
	target entity
}

func (c *Cell) String() string {
	switch {
	case c == nil:
		return codec.Absent
	case c.target != entity{}:
		return c.target.String()
	}
	return c.Codec.Brief(codec.At(c.Value))
}

// Cells notes how two values differ, field by field. One may be nil, for absent.
func (d *Differ) Cells(e entity, field string, x, y *Cell) {
	at := Difference{Entity: e, Name: cmp.Or(x, y).Name, Field: field}
	switch {
	case x == nil || y == nil || x.target != y.target:
		d.Note(at, x.String(), y.String())
	case x.Codec == y.Codec:
		x.Codec.Diff(codec.At(x.Value), codec.At(y.Value), func(path, a, b string) bool {
			at.Field, at.A, at.B = field+path, a, b
			if !d.Full() {
				d.found = append(d.found, at)
			}
			return !d.Full()
		})
	case !bytes.Equal(x.encode(), y.encode()):
		// Two Go types go by one name, so the values can be compared only whole.
		d.Note(at, fmt.Sprint(x.Column.Reflect(), " ", x), fmt.Sprint(y.Column.Reflect(), " ", y, " (another type)"))
	}
}

// encode returns the Cell's schema, and its value if it has one.
func (c *Cell) encode() []byte {
	var w wire.Writer
	if c.Codec.WriteSchema(&w); c.Value != nil {
		c.Codec.Encode(&w, codec.At(c.Value), 1)
	}
	return w.Collected()
}

type location struct{ table, run, row int32 }

func (s *State) locations() []location {
	at := make([]location, s.Image.Slots())
	for t, table := range s.Image.Tables {
		for r, run := range table.Runs {
			for row, e := range EntitiesOf(run) {
				at[e.Slot()] = location{int32(t), int32(r), int32(row)}
			}
		}
	}
	return at
}

func (h *holdings) cellsOf(dst []Cell, slot uint32, at location) []Cell {
	s, t := h.state, &h.state.Image.Tables[at.table]
	var few [16]cell
	for i, held := range h.appendCells(few[:0], t.Components, t.Runs[at.run], int(at.row)) {
		c := &s.Components[held.number]
		dst = append(dst, Cell{Type: &c.Type, Value: held.value})
		if c.Relation {
			dst[i].target = s.Image.Handle(s.links().Target(held.number, slot))
		}
	}
	return dst
}

// status describes a slot, and returns its handle.
func (s *State) status(slot uint32) (string, entity) {
	if int(slot) >= s.Image.Slots() {
		return "never used", entity{}
	}
	switch e := s.Image.Handle(slot); {
	case generationOf(e) == 0:
		return "retired", e
	case s.Image.Reserved(slot):
		return fmt.Sprint("reserved as ", e), e
	case s.Image.Alive(slot):
		return fmt.Sprint("alive as ", e), e
	default:
		return fmt.Sprint("free, to become ", e), e
	}
}

func (d *Differ) entities() {
	inA, inB := d.a.locations(), d.b.locations()
	heldA, heldB := d.a.holdings(), d.b.holdings()
	var xs, ys []Cell
	for slot := uint32(1); int(slot) < max(len(inA), len(inB)) && !d.Full(); slot++ {
		if d.a.Image.Alive(slot) && d.b.Alive(d.a.Image.Handle(slot)) {
			xs, ys = heldA.cellsOf(xs[:0], slot, inA[slot]), heldB.cellsOf(ys[:0], slot, inB[slot])
			for x, y := range Pairs(xs, ys, func(c *Cell) string { return c.Name }) {
				d.Cells(d.a.Image.Handle(slot), "", x, y)
			}
			continue
		}
		a, x := d.a.status(slot)
		b, y := d.b.status(slot)
		if d.b.Image.Alive(slot) && !d.a.Image.Alive(slot) {
			x = y
		}
		d.Note(Difference{Entity: cmp.Or(x, y), Name: "slot"}, a, b)
	}
}

// Sequences notes the first place at which two lists of entities differ.
func (d *Differ) Sequences(name string, a, b iter.Seq[entity]) {
	firstDifference(d, name, slices.Collect(a), slices.Collect(b))
}

func firstDifference[T comparable](d *Differ, name string, a, b []T) {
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
	d.Note(Difference{Name: name, Field: fmt.Sprintf("[%d]", i)}, at(a), at(b))
}

// order compares what no entity shows, and what decides the future all the same.
func (d *Differ) order() {
	namesA, namesB := d.a.tableNames(), d.b.tableNames()
	firstDifference(d, "table order", namesA, namesB)
	for i := 0; i < min(len(namesA), len(namesB)) && namesA[i] == namesB[i] && !d.Full(); i++ {
		firstDifference(d, "row order of "+namesA[i], d.a.rows(i), d.b.rows(i))
	}
	for x, y := range Pairs(d.a.Components, d.b.Components, func(c *Component) string { return c.Name }) {
		switch {
		case x == nil || y == nil:
		case x.Relation && y.Relation:
			d.Sequences("source order of "+x.Name, d.a.sources(x), d.b.sources(y))
		case x.Relation != y.Relation || !bytes.Equal((&Cell{Type: &x.Type}).encode(), (&Cell{Type: &y.Type}).encode()):
			d.Note(Difference{Name: x.Name}, x.Column.Reflect().String(), y.Column.Reflect().String()+" (another type)")
		}
	}
	d.Sequences("free list", d.a.Handles(slices.Values(d.a.Image.Free)), d.b.Handles(slices.Values(d.b.Image.Free)))
}

func (s *State) tableNames() (tables []string) {
	for _, t := range s.Image.Tables {
		names := make([]string, len(t.Components))
		for i, n := range t.Components {
			names[i] = s.Components[n].Name
		}
		tables = append(tables, "{"+strings.Join(names, ", ")+"}")
	}
	return tables
}

func (s *State) rows(table int) (list []entity) {
	for _, run := range s.Image.Tables[table].Runs {
		list = append(list, EntitiesOf(run)...)
	}
	return list
}

// sources yields the sources of c, a relation of the canonical State s.
func (s *State) sources(c *Component) iter.Seq[entity] {
	n, _ := slices.BinarySearchFunc(s.Components, c.Name, func(c Component, name string) int { return cmp.Compare(c.Name, name) })
	return s.Handles(s.links().Sources(n))
}
