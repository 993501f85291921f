package backlog

import (
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
	"github.com/colonnade-ecs/colonnade/internal/side/backlog/shadow"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// NewTracker returns the shadow through which sys, or the world if that is nil,
// tracks c. A saved tracker goes back in time with the world, so it must not see
// the fields that a checkpoint lacks.
func NewTracker(c *world.Component, sys *access.System) *shadow.Shadow {
	deep := checkpoint.Watch(c.Type, sys.IsSaved())
	s := shadow.New(c.World.Store(), c.Stored, deep)
	if declareTracker(c, s.Filter(), sys); sys.IsSaved() {
		kind.Of(c.World).add(sys, c.Name+" tracker", c.Type, tracker{s, deep})
	}
	return s
}

// declareTracker declares that sys, unless it is nil, tracks c through f.
func declareTracker(c *world.Component, f *archetype.Filter, sys *access.System) {
	query := &access.Query{Filter: f, System: sys}
	query.Columns = []access.Use{{Via: access.ViaTracker, Label: c.Label, Component: c.Stored, Query: query}}
	f.Owner = query
	sys.Declare(query.Columns[0])
}

type tracker struct {
	*shadow.Shadow
	deep *codec.Watcher // nil for plain data
}

// changes is the record of a tracker: its pending changes, in the order of reporting.
// The new value of each is in the tables, so only the old one is kept.
type changes struct {
	header
	entities []entity
	olds     []past // by entities: all but noOld take the next of values
}

// A past says what old value a pending change has. The numbers are part of the format.
type past uint8

const (
	noOld past = iota
	ownOld
	// sharedOld has slices and maps that hold the same as the present value's. That
	// follows from the two values, but is part of the format and hence of the hash.
	sharedOld
)

func (p past) String() string { return [...]string{"none", "its own", "shared"}[p] }

func (tracker) blank() record { return new(changes) }

func (tracker) overflow(record, func(string, ...any) error) error { return nil }

// emptyChanges returns a record with no changes, in the memory of reuse if that is of its kind.
func emptyChanges(typ checkpoint.Type, reuse record) *changes {
	c, ok := reuse.(*changes)
	if !ok {
		c = new(changes)
	}
	c.begin(typ)
	c.entities, c.olds = c.entities[:0], c.olds[:0]
	return c
}

func (t tracker) capture(typ checkpoint.Type, reuse record) record {
	c := emptyChanges(typ, reuse)
	t.Pending(func(e entity, old, now column.Pointer) bool {
		has := noOld
		if old != nil {
			c.values.Add(old, 1)
			if has = past(t.MarkOf(e)); has == noOld {
				has = t.pastOf(old, now)
			}
		}
		c.entities, c.olds = append(c.entities, e), append(c.olds, has)
		return true
	})
	return c
}

func (t tracker) pastOf(old, now column.Pointer) past {
	if t.deep != nil && now != nil && t.deep.SameContainers(codec.At(old), codec.At(now)) {
		return sharedOld
	}
	return ownOld
}

// install keeps a change owed, and as it was stored, where the two values do not bear
// it out. They may have differed in a field that was dropped on loading, or in an
// address, by which the trackers of older files compared.
func (t tracker) install(r record) {
	c, ok := r.(*changes)
	if !ok {
		t.Forget()
		return
	}
	next := -1
	t.Install(c.entities, func(i int) (column.Pointer, shadow.Mark) {
		if c.olds[i] == noOld {
			return nil, 0
		}
		next++
		old, now := c.values.At(next), t.Present(c.entities[i])
		if now != nil && (t.Same(old, now) || t.pastOf(old, now) != c.olds[i]) {
			return old, shadow.Mark(c.olds[i])
		}
		return old, 0
	})
}

func (c *changes) String() string { return fmt.Sprint(len(c.entities), " pending") }

func (c *changes) copy() record { return new(*c) }

func (c *changes) write(w *wire.Writer) {
	w.Flag(true)
	checkpoint.WriteEntities(w, c.entities)
	for _, has := range c.olds {
		w.Uint(uint64(has), 1)
	}
}

func (c *changes) read(r *checkpoint.Reader) (values int) {
	c.entities = r.Entities()
	for i := 0; i < len(c.entities) && r.Err() == nil; i++ {
		has := readPast(r, c.Name, sharedOld)
		if c.olds = append(c.olds, has); has != noOld {
			values++
		}
	}
	return values
}

// readPast reads the byte that says whether a value follows, which may be up to highest.
func readPast(r *checkpoint.Reader, key string, highest past) past {
	has := past(r.Uint(1))
	if has > highest {
		r.Corrupt("the %s marks a value with %d", key, uint8(has))
	}
	return has
}

func (c *changes) export(x *checkpoint.Exporter) {
	x.Member("", "pending")
	x.List("[]", "", func() {
		next := 0
		for i, e := range c.entities {
			x.Item("\n      ")
			x.List("{}", "", func() {
				x.Member("", "entity")
				if x.Handle(e); c.olds[i] != noOld {
					x.Member("", "old")
					x.Value(c.Codec, c.values.At(next))
					next++
				}
				if c.olds[i] == sharedOld {
					x.Member("", "shared")
					x.Put("true")
				}
			})
		}
	})
}

func (c *changes) parse(m *checkpoint.Importer, v jsondoc.Value) {
	var pending jsondoc.Value
	v.Fields(map[string]*jsondoc.Value{"pending": &pending})
	for _, change := range pending.Items() {
		var e, old, shared jsondoc.Value
		change.Fields(map[string]*jsondoc.Value{"entity": &e, "old": &old, "shared": &shared})
		has := noOld
		if old.OK() {
			m.WithoutHooks(func() { c.parseValue(m, old) }) // as in side.Read
			if has = ownOld; shared.Bool() {
				has = sharedOld
			}
		}
		c.entities, c.olds = append(c.entities, m.Entity(e)), append(c.olds, has)
	}
}

func (c *changes) validate(s *checkpoint.State) error {
	// A slot may owe the end of an old entity's value and the start of a new one's.
	const old, added = 1, 2
	owes := make([]uint8, s.Image.Slots()*min(len(c.entities), 1))
	for i, e := range c.entities {
		what, hasOld := uint8(added), c.olds[i] != noOld
		if hasOld {
			what = old
		}
		if s.Alive(e) && hasOld {
			what = old | added
		}
		if e.Slot() == 0 || uint(e.Slot()) >= uint(len(owes)) || owes[e.Slot()]&what != 0 || !hasOld && !s.Alive(e) {
			return checkpoint.Invalid("the %s names entity %v twice, or there is no such entity", c.Name, e)
		}
		owes[e.Slot()] |= what
	}
	return nil
}

func (c *changes) diff(d *checkpoint.Differ, other record) {
	before := d.Found()
	d.Note(checkpoint.Difference{Name: c.Name}, c.String(), other.String())
	o, ok := other.(*changes)
	if !ok {
		return
	}
	d.Sequences(c.Name, slices.Values(c.entities), slices.Values(o.entities))
	for i := 0; i < len(c.olds) && d.Found() == before && !d.Full(); i++ {
		d.Note(checkpoint.Difference{Entity: c.entities[i], Name: c.Name, Field: " old value"}, c.olds[i].String(), o.olds[i].String())
	}
}
