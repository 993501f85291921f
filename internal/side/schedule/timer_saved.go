package schedule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/base/arena"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
	"github.com/colonnade-ecs/colonnade/internal/side/backlog"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// savedTimers is the events of a checkpoint that are on their way.
type savedTimers struct {
	records []record
	world   *world.World // only from Capture to Compile, so that a snapshot does not hold it
}

// A record has the events of one type, batch after batch.
type record struct {
	checkpoint.Type
	batches []batch
	values  checkpoint.Values
}

// A batch is the events that arrive together. It says how many steps are left and not
// at which count they end, so that it is the same whatever the clock shows.
type batch struct {
	clock Key
	after uint64
	len   int
	from  *queue // only while it is being captured
	chain chain
}

func compareBatches(a, b batch) int {
	return cmp.Or(compareKeys(a.clock, b.clock), cmp.Compare(a.after, b.after))
}

func (b batch) String() string {
	return fmt.Sprintf("%d after %d steps of %s", b.len, b.after, Describe(b.clock))
}

func (s *timers) Capture(reuse checkpoint.Part) checkpoint.Part {
	p, ok := reuse.(*savedTimers)
	if !ok {
		p = new(savedTimers)
	}
	for i := range p.records {
		p.records[i].values.Clear()
	}
	p.records, p.world = p.records[:0], s.world
	cells := Of(s.world)
	cells.mu.Lock()
	defer cells.mu.Unlock()
	for c := range cells.saved {
		for _, q := range c.queues {
			if q.len == 0 {
				continue
			}
			r := p.recordOf(q.channel)
			for due, chain := range q.due {
				r.batches = append(r.batches, batch{c.Key, due - *c.Steps, chain.len, q, chain})
			}
		}
	}
	slices.SortFunc(p.records, func(a, b record) int { return cmp.Compare(a.Name, b.Name) })
	for i := range p.records {
		p.records[i].gather()
	}
	return p
}

// recordOf returns the record for the events of channel. If it has to begin one, it
// takes the memory that the same type had in the last capture.
func (p *savedTimers) recordOf(channel *backlog.Channel) *record {
	t, n := checkpoint.Type{Name: channel.Name, Column: channel.Later.Type}, len(p.records)
	spare := p.records[:cap(p.records)]
	at := slices.IndexFunc(spare, func(r record) bool { return r.Column == t.Column })
	if at >= 0 && at < n {
		return &p.records[at]
	}
	if at > n {
		spare[n], spare[at] = spare[at], spare[n]
	}
	p.records = arena.Resize(p.records, n+1)
	r := &p.records[n]
	r.Type, r.batches = t, r.batches[:0]
	return r
}

// gather copies the events of the batches, once those are in order.
func (r *record) gather() {
	slices.SortFunc(r.batches, compareBatches)
	r.values.Reset(r.Column, 0)
	for i := range r.batches {
		b := &r.batches[i]
		for event := range b.from.events(b.chain) {
			r.values.Add(event, 1)
		}
		b.from, b.chain = nil, chain{}
	}
}

// met returns the types of event that the world has met.
func met(w *world.World) (types []checkpoint.Type) {
	for _, c := range backlog.Channels(w) {
		types = append(types, checkpoint.Type{Name: c.Name, Column: c.Later.Type})
	}
	return types
}

func (s *timers) catalog() *checkpoint.Catalog {
	c := checkpoint.NewCatalog("event", "EventsOf or NewInbox")
	for _, t := range met(s.world) {
		c.Add(t)
	}
	return c
}

func (p *savedTimers) Compile(s *checkpoint.State) error {
	w := p.world
	p.world = nil
	for i := range p.records {
		r := &p.records[i]
		if err := r.Compile(); err != nil {
			return fmt.Errorf("an event that is on its way: %w", err)
		}
		if s.Canonical && i > 0 && p.records[i-1].Name == r.Name {
			return checkpoint.Clash(&p.records[i-1].Type, &r.Type)
		}
	}
	if s.File == nil || p.Empty() {
		return nil
	}
	types := make([]*checkpoint.Type, len(p.records))
	for i := range p.records {
		types[i] = &p.records[i].Type
	}
	return s.File.Introduce(types, met(w))
}

func (p *savedTimers) Empty() bool { return len(p.records) == 0 }

// Own has only to go deep: capturing has already copied the values themselves.
func (p *savedTimers) Own() error {
	for i := range p.records {
		if err := p.records[i].values.Detach(p.records[i].Codec); err != nil {
			return err
		}
	}
	return nil
}

func (s *timers) Prepare(part checkpoint.Part, borrowed bool) (_ checkpoint.Part, err error) {
	p := part.(*savedTimers)
	if !borrowed || !slices.ContainsFunc(p.records, func(r record) bool { return r.Codec.Deep() }) {
		return p, nil
	}
	copied := &savedTimers{records: slices.Clone(p.records)}
	for i := 0; i < len(copied.records) && err == nil; i++ {
		r := &copied.records[i]
		r.values, err = r.values.Lend(r.Codec)
	}
	return copied, err
}

// Install comes after that of the Cells, so their counts are the checkpoint's.
func (s *timers) Install(part checkpoint.Part, _ bool) {
	cells := Of(s.world)
	cells.mu.Lock()
	defer cells.mu.Unlock()
	for c := range cells.saved {
		for _, q := range c.queues {
			q.clear()
		}
	}
	if part != nil {
		for _, r := range part.(*savedTimers).records {
			channel, next := backlog.ChannelOf(s.world, r.Column.Reflect()), 0
			for _, b := range r.batches {
				c := cells.cell(b.clock)
				for q, end := c.queueOf(channel), next+b.len; next < end; next++ {
					q.push(*c.Steps+b.after, r.values.At(next))
				}
			}
		}
	}
	for c := range cells.all {
		cells.dropIfBlank(c)
	}
}

func (p *savedTimers) Write(w *wire.Writer) {
	w.Count(len(p.records))
	for _, r := range p.records {
		w.Text(r.Name)
		w.Count(len(r.batches))
		for _, b := range r.batches {
			w.Text(b.clock.Scheduler)
			w.Text(b.clock.Name)
			w.Uint(b.after, 8)
			// An event may take no bytes, and so has a flag: a count would not be backed by the file's size.
			for i := range b.len {
				w.Flag(i < b.len-1)
			}
		}
		r.values.Write(w, r.Codec)
	}
}

func (s *timers) Read(r *checkpoint.Reader) checkpoint.Part {
	p, catalog := new(savedTimers), s.catalog()
	r.Named(func(name string) {
		var batches []batch
		total := 0
		for i, n := 0, r.Count(); i < n && r.Err() == nil; i++ {
			b := batch{clock: Key{Scheduler: r.Text(), Name: r.Text()}, after: r.Uint(8), len: 1}
			for r.Flag() && r.Err() == nil {
				b.len++
			}
			if b.after == 0 || i > 0 && compareBatches(batches[i-1], b) >= 0 {
				r.Corrupt("the events %q that are on their way are overdue or out of order", name)
			}
			batches, total = append(batches, b), total+b.len
		}
		if total == 0 {
			r.Corrupt("it lists the events %q, and none is on its way", name)
		}
		if t, values := r.ValuesOf(catalog, name, total); t != nil {
			p.records = append(p.records, record{*t, batches, values})
		}
	})
	return p
}

func (p *savedTimers) Export(x *checkpoint.Exporter) {
	x.List("{}", "\n    ", func() {
		for i := range p.records {
			x.Member("\n      ", p.records[i].Name)
			x.List("[]", "", func() { p.records[i].export(x) })
		}
	})
}

func (r *record) export(x *checkpoint.Exporter) {
	next := 0
	for _, b := range r.batches {
		x.Item("\n        ")
		x.List("{}", "", func() {
			exportName(x, "scheduler", b.clock.Scheduler)
			exportName(x, "group", b.clock.Name)
			x.Member("", "after")
			x.Uint(b.after)
			x.Member("", "events")
			x.List("[]", "", func() {
				for end := next + b.len; next < end; next++ {
					x.Item("")
					x.Value(r.Codec, r.values.At(next))
				}
			})
		})
	}
}

func (s *timers) Import(m *checkpoint.Importer, types jsondoc.Value) checkpoint.Part {
	p, catalog := new(savedTimers), s.catalog()
	for name, list := range types.Members() {
		i := m.Lookup(catalog, name, list)
		if i < 0 {
			continue
		}
		list.Fail(cmp.Or(catalog.Take(i), catalog.Unsavable(i)))
		r := record{Type: *catalog.Types[i]}
		r.values.Reset(r.Column, 0)
		for _, v := range list.Items() {
			r.importBatch(m, v)
		}
		if r.values.Len() > 0 {
			p.records = append(p.records, r)
		}
	}
	return p
}

func (r *record) importBatch(m *checkpoint.Importer, v jsondoc.Value) {
	var scheduler, group, after, events jsondoc.Value
	v.Fields(map[string]*jsondoc.Value{"scheduler": &scheduler, "group": &group, "after": &after, "events": &events})
	b := batch{clock: Key{Scheduler: importName(m, scheduler), Name: importName(m, group)}, after: m.Uint(after)}
	if b.after == 0 {
		v.Invalid(`events that are on their way need an "after" of 1 or more steps`)
	}
	for _, event := range events.Items() {
		r.values.Add(m.Value(&r.Type, event), 1)
		b.len++
	}
	if b.len > 0 {
		r.batches = append(r.batches, b)
	}
}

func (p *savedTimers) Diff(d *checkpoint.Differ, other checkpoint.Part) {
	for a, b := range checkpoint.Pairs(p.records, other.(*savedTimers).records, func(r *record) string { return r.Name }) {
		name, none := cmp.Or(a, b).Name, new(record)
		a, b = cmp.Or(a, none), cmp.Or(b, none)
		found := d.Found()
		for i := 0; i < max(len(a.batches), len(b.batches)) && d.Found() == found; i++ {
			d.Note(checkpoint.Difference{Name: name, Field: " on the way"}, a.batchAt(i), b.batchAt(i))
		}
		if d.Found() > found {
			continue // the values no longer line up
		}
		for i := range min(a.values.Len(), b.values.Len()) {
			d.Cells(world.Entity{}, fmt.Sprintf(" on the way[%d]", i), &checkpoint.Cell{Type: &a.Type, Value: a.values.At(i)}, &checkpoint.Cell{Type: &b.Type, Value: b.values.At(i)})
		}
	}
}

func (r *record) batchAt(i int) string {
	if i < len(r.batches) {
		return r.batches[i].String()
	}
	return codec.Absent
}
