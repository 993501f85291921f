package checkpoint

import (
	"encoding/binary"
	"io"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/codec"
	"github.com/colonnade-ecs/colonnade/internal/contents"
	"github.com/colonnade-ecs/colonnade/internal/wire"
)

// trustedBytes is how much is allocated for values on the word of a count alone.
const trustedBytes = 256 << 10

var entityDecoder, _ = codec.NewDecoder("entity", entityCodec, entityCodec, false)

type reader struct {
	stage
	*wire.Reader
	types   []savedType   // as the file numbers them
	columns [][]savedType // by table
}

// A savedType is a component of the file.
type savedType struct {
	number   int // in State.Components, or -1 if it is dropped
	relation bool
	decoder  *codec.Decoder
}

// Read reads one binary checkpoint into a State for w, and leaves w unchanged.
func (w *World) Read(src io.Reader, lossy bool) (*State, error) {
	r := &reader{stage: stage{world: w, lossy: lossy}, Reader: wire.NewReader(src)}
	components, resources := w.catalogs()
	r.Section(sectionWorld, func() { r.seed, r.steps = r.Uint(8), r.Uint(8) })
	r.Section(sectionTypes, func() { r.named(func(name string) { r.readType(components, name) }) })
	r.Section(sectionTables, r.readTables)
	var free, reserved, retired []entity
	r.Section(sectionSlots, func() { free, reserved, retired = r.readEntities(), r.readEntities(), r.readEntities() })
	if r.Err() != nil {
		return nil, r.Err()
	}
	// After churn, placing slots takes as long as reading values, so the two overlap.
	placed := make(chan error, 1)
	go func() { placed <- r.placeSlots(free, reserved, retired) }()
	r.Section(sectionValues, r.readColumns)
	r.Fail(<-placed)
	r.Section(sectionLinks, r.readLinks)
	r.Section(sectionResources, func() { r.named(func(name string) { r.readResource(resources, name) }) })
	r.Section(sectionCarried, func() { r.named(r.readCarried) })
	return &r.State, r.Err()
}

// named reads a list whose items begin with their names, which must ascend.
func (r *reader) named(readItem func(name string)) {
	previous := ""
	for i, n := 0, r.Count(); i < n && r.Err() == nil; i++ {
		name := r.Text()
		if i > 0 && name <= previous {
			r.Corrupt("%q is out of order", name)
		}
		readItem(name)
		previous = name
	}
}

func (r *reader) flag() bool {
	b := r.Uint(1)
	if b > 1 {
		r.Corrupt("a flag holds %d", b)
	}
	return b == 1
}

// decoder reads a schema, and plans its way into to, or into nothing if to is nil.
func (r *reader) decoder(name string, to *codec.Type) *codec.Decoder {
	from := codec.ReadSchema(r.Reader)
	if r.Err() != nil {
		return nil
	}
	d, err := codec.NewDecoder(name, from, to, r.lossy)
	r.Fail(err)
	return d
}

func (r *reader) readType(components *catalog, name string) {
	saved := savedType{number: -1, relation: r.flag()}
	i, err := r.find(components, name)
	r.Fail(err)
	var to *codec.Type
	if i >= 0 {
		known := &r.world.Components[i]
		relation := known.Links != nil || known.Open && saved.relation
		if relation != saved.relation {
			r.Fail(r.lose("%q is a relation in only one of the checkpoint and this world", name))
		}
		if saved.relation || !relation {
			saved.number, to = r.use(components, i, relation), components.types[i].codec
		}
	}
	saved.decoder = r.decoder(name, to)
	r.types = append(r.types, saved)
}

func (r *reader) readTables() {
	seen := map[string]bool{}
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		var key []byte
		var types []savedType
		for left, previous := r.Count(), -1; left > 0; left-- {
			i, ok := r.Index(len(r.types), "component")
			if !ok || i <= previous {
				r.Corrupt("the components of a table are out of order")
				return
			}
			key, types, previous = binary.AppendUvarint(key, uint64(i)), append(types, r.types[i]), i
		}
		if seen[string(key)] {
			r.Corrupt("two tables have the same components")
		}
		seen[string(key)] = true
		r.store.Tables, r.columns = append(r.store.Tables, r.readTable(types)), append(r.columns, types)
	}
}

func (r *reader) readTable(types []savedType) contents.Table {
	t := contents.Table{Rows: r.Count()}
	for _, saved := range types {
		if saved.number >= 0 {
			t.Components = append(t.Components, saved.number)
		}
	}
	for left := t.Rows; left > 0 && r.Err() == nil; {
		run, err := r.addRun(&t, left)
		if r.Fail(err); err == nil {
			entityDecoder.Decode(r.Reader, codec.At(run.Entities), run.Len)
			run.Arrays = make([]column.Pointer, len(t.Components))
			left -= run.Len
		}
	}
	return t
}

// readColumns writes only the elements of each run's Arrays, since placeSlots
// may be running.
func (r *reader) readColumns() {
	for i := 0; i < len(r.columns) && r.Err() == nil; i++ {
		t, kept := &r.store.Tables[i], 0
		for _, saved := range r.columns[i] {
			if saved.number < 0 {
				saved.decoder.Decode(r.Reader, codec.Ref{}, t.Rows)
				continue
			}
			for k := range t.Runs {
				run := &t.Runs[k]
				_, capacity := r.world.Runtime.Private.BlockFor(run.Len)
				run.Arrays[kept] = r.readArray(saved.decoder, r.Components[saved.number].Column, run.Len, capacity, saved.number+1, k > 0)
			}
			kept++
		}
	}
}

// readArray reads n values into a new array. Unless the size is proven, by as
// many values having come before, a large array grows as its values arrive.
func (r *reader) readArray(d *codec.Decoder, t *column.Type, n, capacity, stagger int, proven bool) (array column.Pointer) {
	for done := 0; done < n && r.Err() == nil; {
		upTo := max(2*done, trustedBytes/max(t.Size(), 1), 1)
		size := upTo
		if proven || upTo >= n {
			upTo, size = n, capacity
		}
		grown := t.New(size, stagger)
		if done > 0 {
			t.Copy(grown, array, done)
		}
		d.Decode(r.Reader, codec.At(t.At(grown, done)), upTo-done)
		array, done = grown, upTo
	}
	return array
}

func (r *reader) readEntities() []entity {
	n := r.Count()
	array := r.readArray(entityDecoder, entityColumn, n, n, 0, false)
	if r.Err() != nil {
		return nil
	}
	// Safety: readArray has allocated and read n entities.
	return column.Slice[entity](array, n)
}

func (r *reader) readLinks() {
	for _, saved := range r.types {
		if !saved.relation {
			continue
		}
		for n := r.Count(); n > 0 && r.Err() == nil; n-- {
			if pair := r.Uint(8); saved.number >= 0 && r.Components[saved.number].Links != nil {
				r.Fail(r.link(&r.Components[saved.number], uint32(pair), uint32(pair>>32)))
			}
		}
	}
	if r.Err() == nil {
		r.Fail(r.checkLinks())
	}
}

// readValues reads a schema and n values of type t, or drops them if t is nil.
func (r *reader) readValues(name string, t *Type, n int) column.Pointer {
	if t != nil {
		return r.readArray(r.decoder(name, t.codec), t.Column, n, n, 0, false)
	}
	if d := r.decoder(name, nil); d != nil {
		d.Decode(r.Reader, codec.Ref{}, n)
	}
	return nil
}

func (r *reader) readResource(resources *catalog, name string) {
	i, err := r.find(resources, name)
	if r.Fail(err); i < 0 {
		r.readValues(name, nil, 1)
		return
	}
	r.Resources = append(r.Resources, Resource{*resources.types[i], r.readValues(name, resources.types[i], 1)})
}

func (r *reader) readCarried(key string) {
	c := carried{tracker: r.flag()}
	var items, n int
	if c.tracker {
		c.entities = r.readEntities()
		items = len(c.entities)
	} else {
		c.dropped, items = r.Uint(8), r.Count()
	}
	for ; items > 0 && r.Err() == nil; items-- {
		has := past(r.Uint(1))
		if has > sharedOld || has == sharedOld && !c.tracker {
			r.Corrupt("the %s marks a value with %d", key, uint8(has))
		}
		if has != noOld {
			n++
		}
		c.olds = append(c.olds, has)
	}
	to := r.world.carrier(key)
	if to == nil {
		if r.Fail(r.lose(noCarrier, key)); n > 0 {
			r.readValues(key, nil, n)
		}
		return
	}
	if c.Type = to.Type; n > 0 {
		r.Fail(c.compile())
		c.values = values{c.Column, r.readValues(key, &c.Type, n), n, n}
	}
	if r.Err() == nil {
		r.Fail(r.checkCarried(&c, to))
		r.carried = append(r.carried, c)
	}
}
