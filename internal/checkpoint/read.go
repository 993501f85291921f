package checkpoint

import (
	"encoding/binary"
	"io"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// trustedBytes is how much is allocated for values on the word of a count alone.
const trustedBytes = 256 << 10

var entityDecoder, _ = codec.NewDecoder("entity", entityCodec, entityCodec, false)

// A Reader builds a State from a binary checkpoint.
type Reader struct {
	Builder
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

// Read reads one binary checkpoint into a State for t.
func Read(src io.Reader, t *Target) (*State, error) {
	r := &Reader{Builder: newBuilder(t), Reader: wire.NewReader(src)}
	r.Budget = t.Budget
	r.Section(sectionWorld, func() { r.Seed, r.Steps = r.Uint(8), r.Uint(8) })
	if r.Version >= versionNames {
		r.Section(sectionAliases, func() { r.Named(func(name string) { r.aliases[name] = r.Text() }) })
	}
	r.Section(sectionTypes, func() { r.Named(r.readType) })
	r.Section(sectionTables, r.readTables)
	var free, reserved, retired []entity
	r.Section(sectionSlots, func() { free, reserved, retired = r.Entities(), r.Entities(), r.Entities() })
	if r.Err() != nil {
		return nil, r.Err()
	}
	// After churn, placing slots takes as long as reading values, so the two overlap.
	placed := make(chan error, 1)
	go func() { placed <- r.placeSlots(free, reserved, retired) }()
	r.Section(sectionValues, r.readColumns)
	r.Fail(<-placed)
	for _, section := range fixedSections {
		r.readPart(section.tag, section.name, t.Loaders[section.name])
	}
	if r.Version >= versionExtras {
		r.readExtras()
	}
	return &r.State, r.Err()
}

// readPart reads one section with loader, or drops it if that is nil.
func (r *Reader) readPart(tag, name string, loader Loader) {
	r.Section(tag, func() {
		if loader != nil {
			r.Parts = append(r.Parts, NamedPart{name, loader.Read(r)})
			return
		}
		for len(r.Peek()) > 0 {
			r.Advance(len(r.Peek()))
		}
	})
}

func (r *Reader) readExtras() {
	var names []string
	r.Section(sectionExtras, func() { r.Named(func(name string) { names = append(names, name) }) })
	for _, name := range names {
		if name == toggledName {
			r.Section(sectionPart, r.readToggled)
			continue
		}
		loader, err := r.loader(name)
		r.Fail(err)
		r.readPart(sectionPart, name, loader)
	}
}

// Relations returns, for each relation of the file in order, its number in the
// State, or -1 if its links are to be dropped.
func (r *Reader) Relations() (numbers []int) {
	for _, saved := range r.types {
		if saved.relation && saved.number >= 0 && r.Components[saved.number].Relation {
			numbers = append(numbers, saved.number)
		} else if saved.relation {
			numbers = append(numbers, -1)
		}
	}
	return numbers
}

// Named reads a list whose items begin with their names, which must ascend.
func (r *Reader) Named(readItem func(name string)) {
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

// find reads a schema, and returns it with the index of the named type, or -1.
func (r *Reader) find(c *Catalog, name string) (*codec.Type, int) {
	schema := codec.ReadSchema(r.Reader)
	if r.Err() != nil {
		return nil, -1
	}
	i, err := r.choose(c, name, r.Match(c, name), func() string { return shapeOf(schema) })
	if r.Fail(err); i >= 0 {
		r.Fail(c.Take(i))
	}
	return schema, i
}

// decoder plans the way of a schema into to, or into nothing if to is nil.
func (r *Reader) decoder(name string, from, to *codec.Type) *codec.Decoder {
	if r.Err() != nil {
		return nil
	}
	d, err := codec.NewDecoder(name, from, to, r.target.Lossy)
	r.Fail(err)
	return d
}

func (r *Reader) readType(name string) {
	saved := savedType{number: -1, relation: r.Flag()}
	schema, i := r.find(r.components, name)
	var to *codec.Type
	if i >= 0 {
		known := &r.target.Components[i]
		relation := known.Relation || known.Open && saved.relation
		if relation != saved.relation {
			r.Fail(r.Lose("%q is a relation in only one of the checkpoint and this world", name))
		}
		if saved.relation || !relation {
			saved.number, to = r.use(i, relation), r.components.Types[i].Codec
		}
	}
	if to == void {
		to = nil // admitRows refuses any value
	}
	saved.decoder = r.decoder(name, schema, to)
	r.types = append(r.types, saved)
}

func (r *Reader) readTables() {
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
		r.Image.Tables, r.columns = append(r.Image.Tables, r.readTable(types)), append(r.columns, types)
	}
}

func (r *Reader) readTable(types []savedType) archetype.TableImage {
	t := archetype.TableImage{Rows: r.Count()}
	for _, saved := range types {
		if saved.number >= 0 {
			t.Components = append(t.Components, saved.number)
		}
	}
	r.Fail(r.admitRows(&t, r.Budget))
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
func (r *Reader) readColumns() {
	for i := 0; i < len(r.columns) && r.Err() == nil; i++ {
		t, kept := &r.Image.Tables[i], 0
		for _, saved := range r.columns[i] {
			if saved.number < 0 {
				saved.decoder.Decode(r.Reader, codec.Ref{}, t.Rows)
				continue
			}
			for k := range t.Runs {
				run := &t.Runs[k]
				_, capacity := r.target.Store.BlockFor(run.Len)
				run.Arrays[kept] = r.readArray(saved.decoder, r.Components[saved.number].Column, run.Len, capacity, saved.number+1, k > 0)
				r.bind(r.Components[saved.number].Codec, run.Arrays[kept], run.Len)
			}
			kept++
		}
	}
}

// readArray reads n values into a new array. Unless the size is proven, by as
// many values having come before, a large array grows as its values arrive.
func (r *Reader) readArray(d *codec.Decoder, t *column.Type, n, capacity, stagger int, proven bool) (array column.Pointer) {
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

// bind runs the hooks on n values that have been read, and reports whether all is well.
func (r *Reader) bind(t *codec.Type, array column.Pointer, n int) bool {
	if r.Err() == nil {
		r.Fail(r.target.Hooks.Run(t, codec.At(array), n))
	}
	return r.Err() == nil
}

// Entities reads what WriteEntities wrote.
func (r *Reader) Entities() []entity {
	n := r.Count()
	array := r.readArray(entityDecoder, entityColumn, n, n, 0, false)
	if r.Err() != nil {
		return nil
	}
	// Safety: readArray has allocated and read n entities.
	return column.Slice[entity](array, n)
}

// Values reads a schema and n values of type t, or drops them if t is nil.
func (r *Reader) Values(name string, t *Type, n int) Values {
	return r.values(name, codec.ReadSchema(r.Reader), t, n)
}

// Value reads a schema and one value of the type that has the name in c. It returns
// a nil Type if the value is dropped, or after an error.
func (r *Reader) Value(c *Catalog, name string) (*Type, column.Pointer) {
	t, values := r.ValuesOf(c, name, 1)
	return t, values.array
}

// ValuesOf is [Reader.Value] for n values.
func (r *Reader) ValuesOf(c *Catalog, name string, n int) (*Type, Values) {
	var t *Type
	schema, i := r.find(c, name)
	if i >= 0 {
		t = c.Types[i]
		r.Fail(c.Unsavable(i))
	}
	if values := r.values(name, schema, t, n); values.len > 0 {
		return t, values
	}
	return nil, Values{}
}

func (r *Reader) values(name string, schema *codec.Type, t *Type, n int) Values {
	if t != nil {
		r.Fail(r.Budget.Spend(n, t.Column.Size()))
		if array := r.readArray(r.decoder(name, schema, t.Codec), t.Column, n, n, 0, false); r.bind(t.Codec, array, n) {
			return Values{t.Column, array, n, n}
		}
	} else if d := r.decoder(name, schema, nil); d != nil {
		d.Decode(r.Reader, codec.Ref{}, n)
	}
	return Values{}
}
