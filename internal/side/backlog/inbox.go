package backlog

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// events is the record of an inbox.
type events struct {
	header
	dropped uint64
}

func (*Inbox) blank() record { return new(events) }

func (in *Inbox) capture(t checkpoint.Type, reuse record) record {
	if in.Events.Len() == 0 && in.Dropped == 0 {
		return nil
	}
	e, ok := reuse.(*events)
	if !ok {
		e = new(events)
	}
	e.begin(t)
	e.dropped = in.Dropped
	for i := range in.Events.Len() {
		e.values.Add(in.Events.At(i), 1)
	}
	return e
}

func (in *Inbox) overflow(r record, lose func(string, ...any) error) error {
	if h := r.head(); h.values.Len() > in.limit {
		return lose("the %s was saved with %d events and now has a limit of %d", h.Name, h.values.Len(), in.limit)
	}
	return nil
}

func (in *Inbox) install(r record) {
	in.Events.Reset()
	in.Dropped = 0
	if e, ok := r.(*events); ok {
		excess := max(e.values.Len()-in.limit, 0)
		in.Dropped = e.dropped + uint64(excess)
		for i := excess; i < e.values.Len(); i++ {
			in.Events.Push(e.values.At(i))
		}
	}
}

func (e *events) String() string {
	return fmt.Sprint(e.values.Len(), " waiting and ", e.dropped, " dropped")
}

func (e *events) copy() record { return new(*e) }

func (e *events) write(w *wire.Writer) {
	w.Flag(false)
	w.Uint(e.dropped, 8)
	w.Count(e.values.Len())
	// An event may take no bytes, and a count must be backed by the file's size.
	for range e.values.Len() {
		w.Flag(true)
	}
}

func (e *events) read(r *checkpoint.Reader) (values int) {
	e.dropped = r.Uint(8)
	for left := r.Count(); left > 0 && r.Err() == nil; left-- {
		if readPast(r, e.Name, ownOld) != noOld {
			values++
		}
	}
	return values
}

func (e *events) export(x *checkpoint.Exporter) {
	x.Member("", "dropped")
	x.Uint(e.dropped)
	x.Member("", "events")
	x.List("[]", "", func() {
		for i := range e.values.Len() {
			x.Item("\n      ")
			x.Value(e.Codec, e.values.At(i))
		}
	})
}

func (e *events) parse(m *checkpoint.Importer, v jsondoc.Value) {
	var list, dropped jsondoc.Value
	v.Fields(map[string]*jsondoc.Value{"events": &list, "dropped": &dropped})
	e.dropped = m.Uint(dropped)
	for _, event := range list.Items() {
		e.parseValue(m, event)
	}
}

func (*events) validate(*checkpoint.State) error { return nil }

func (e *events) diff(d *checkpoint.Differ, other record) {
	d.Note(checkpoint.Difference{Name: e.Name}, e.String(), other.String())
}
