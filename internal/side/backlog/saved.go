package backlog

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// A record is what one reader has yet to read, as a checkpoint holds it.
type record interface {
	fmt.Stringer // sums it up, for Diff
	head() *header
	// copy returns a copy that shares the record's memory.
	copy() record
	// write writes all that comes between the key and the values.
	write(w *wire.Writer)
	// read reads that from after the flag for the kind, and returns the number of values.
	read(r *checkpoint.Reader) int
	// export and parse are write and read for JSON, values included.
	export(x *checkpoint.Exporter)
	parse(m *checkpoint.Importer, v jsondoc.Value)
	// validate checks a record that was read against the State's slots.
	validate(s *checkpoint.State) error
	// diff notes how other differs, apart from its values.
	diff(d *checkpoint.Differ, other record)
}

// A header is what every record has.
type header struct {
	checkpoint.Type                   // Name is the key; Codec is set if there are values
	values          checkpoint.Values // a tracker's old values, or an inbox's events
}

func (h *header) head() *header { return h }

// begin empties h for the reader of the given key and type.
func (h *header) begin(t checkpoint.Type) {
	h.Type = t
	h.values.Reset(t.Column, 0)
}

// parseValue appends the value that v gives.
func (h *header) parseValue(m *checkpoint.Importer, v jsondoc.Value) {
	if v.Fail(h.Compile()); v.OK() {
		h.values.Add(m.Value(&h.Type, v), 1)
	}
}

// saved is the records of a checkpoint, by key.
type saved struct{ records []record }

func (p *saved) Compile(s *checkpoint.State) error {
	for _, r := range p.records {
		s.File.Alias(r.head().Type)
		if h := r.head(); h.values.Len() > 0 {
			if err := h.Compile(); err != nil {
				return fmt.Errorf("%s: %w", h.Name, err)
			}
		}
	}
	return nil
}

func (p *saved) Empty() bool { return len(p.records) == 0 }

// Own has only to go deep: capturing has already copied the values themselves.
func (p *saved) Own() error {
	for _, r := range p.records {
		if err := r.head().values.Detach(r.head().Codec); err != nil {
			return err
		}
	}
	return nil
}

func (p *saved) Write(w *wire.Writer) {
	w.Count(len(p.records))
	for _, r := range p.records {
		h := r.head()
		w.Text(h.Name)
		if r.write(w); h.values.Len() > 0 {
			h.values.Write(w, h.Codec)
		}
	}
}

func (p *saved) Export(x *checkpoint.Exporter) {
	x.List("{}", "\n  ", func() {
		for _, r := range p.records {
			x.Member("\n    ", r.head().Name)
			x.List("{}", "", func() { r.export(x) })
		}
	})
}

func (p *saved) Diff(d *checkpoint.Differ, other checkpoint.Part) {
	for a, b := range checkpoint.Pairs(p.records, other.(*saved).records, func(r *record) string { return (*r).head().Name }) {
		switch {
		case a == nil:
			d.Note(checkpoint.Difference{Name: (*b).head().Name}, codec.Absent, (*b).String())
		case b == nil:
			d.Note(checkpoint.Difference{Name: (*a).head().Name}, (*a).String(), codec.Absent)
		default:
			(*a).diff(d, *b)
			x, y := (*a).head(), (*b).head()
			for i := range min(x.values.Len(), y.values.Len()) {
				d.Cells(entity{}, fmt.Sprintf("[%d]", i), &checkpoint.Cell{Type: &x.Type, Value: x.values.At(i)}, &checkpoint.Cell{Type: &y.Type, Value: y.values.At(i)})
			}
		}
	}
}

// matcher returns a function that finds the entry for each key of a checkpoint, or nil.
func (s *side) matcher(b *checkpoint.Builder) func(key string) (*entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entries, catalog := s.entries(), checkpoint.NewCatalog("", "")
	for _, e := range entries {
		catalog.Add(e.Type)
	}
	return func(key string) (*entry, error) {
		found := b.Match(catalog, key)
		if found == nil {
			return nil, b.Lose(noReader, key)
		}
		return entries[found[0]], catalog.Take(found[0])
	}
}

// sort restores the order of keys, which JSON need not have and an alias may change.
func (p *saved) sort() {
	slices.SortFunc(p.records, func(a, b record) int { return cmp.Compare(a.head().Name, b.head().Name) })
}

func (s *side) Read(r *checkpoint.Reader) checkpoint.Part {
	p, match := new(saved), s.matcher(&r.Builder)
	r.Named(func(key string) {
		var read record = new(events)
		if r.Flag() {
			read = new(changes)
		}
		h := read.head()
		h.Name = key
		n := read.read(r)
		to, err := match(key)
		if r.Fail(err); to == nil {
			if n > 0 {
				r.Values(key, nil, n)
			}
			return
		}
		if h.Type = to.Type; n > 0 {
			r.Fail(h.Compile())
			// A tracker's old values lack what is not saved, and a load must not give them any.
			if _, old := read.(*changes); old {
				r.WithoutHooks(func() { h.values = r.Values(key, &h.Type, n) })
			} else {
				h.values = r.Values(key, &h.Type, n)
			}
		}
		if r.Err() == nil {
			r.Fail(to.admit(read, &r.Builder))
			p.records = append(p.records, read)
		}
	})
	p.sort()
	return p
}

func (s *side) Import(m *checkpoint.Importer, systems jsondoc.Value) checkpoint.Part {
	p, match := new(saved), s.matcher(&m.Builder)
	for key, v := range systems.Members() {
		to, err := match(key)
		if v.Fail(err); to == nil {
			continue
		}
		r := to.blank()
		r.head().begin(to.Type)
		r.parse(m, v)
		p.records = append(p.records, r)
		m.Later(func() { v.Fail(to.admit(r, &m.Builder)) })
	}
	p.sort()
	return p
}

// admit verifies a record that was read for e, once the slots are placed.
func (e *entry) admit(r record, b *checkpoint.Builder) error {
	if reflect.TypeOf(r) != reflect.TypeOf(e.blank()) {
		return checkpoint.Invalid("the %s is of the wrong kind", e.Name)
	}
	return cmp.Or(e.overflow(r, b.Lose), r.validate(&b.State))
}
