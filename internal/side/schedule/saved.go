package schedule

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// state is what a checkpoint holds of a Cell.
type state struct {
	steps                 uint64
	paused, held, removed bool
}

func (c *Cell) state() state { return state{c.steps, c.Paused.Load(), c.Held, c.Removed} }

func (c *Cell) set(to state) {
	c.steps, c.Held, c.Removed = to.steps, to.held, to.removed
	c.Paused.Store(to.paused)
}

type entry struct {
	Key
	state
}

// hashed returns the part of e that the hash covers. Of a named scheduler that is only the
// counts of its groups, which stand still in a pause. Its own count, its pauses and its answers
// to Upon follow the frame rate and the menu, which must not change a game's hash. Nor has the
// hash ever told which systems a program has.
func (e entry) hashed() state {
	switch {
	case e.removed || e.Scheduler != "" && e.Name == "":
		return state{}
	case e.Scheduler != "":
		return state{steps: e.steps}
	}
	return e.state
}

// check returns an error if no scheduler could have left e behind.
func (e entry) check() error {
	switch {
	case e.Key == Key{}:
		return checkpoint.Invalid(`a schedule has neither a "scheduler" nor a "name": the world's own count is "steps"`)
	case e.Name == "" && e.state != state{steps: e.steps}:
		return checkpoint.Invalid("%s can have only a step count: pause or remove a group of it", Describe(e.Key))
	case e.removed && e.state != state{removed: true}:
		return checkpoint.Invalid("%s is removed, and so can have no other state", Describe(e.Key))
	}
	return nil
}

// savedCells is the Cells of a checkpoint whose state is not zero. In a file they are
// in the order of their keys.
type savedCells struct{ entries []entry }

func (s *Cells) Capture(reuse checkpoint.Part) checkpoint.Part {
	p, ok := reuse.(*savedCells)
	if !ok {
		p = new(savedCells)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p.entries = p.entries[:0]
	for c := range s.saved {
		if now := c.state(); now != (state{}) {
			p.entries = append(p.entries, entry{c.Key, now})
		}
	}
	return p
}

var _ world.Bookkeeping = (*Cells)(nil)

// Bookkeeping lets the export of a world with groups serve as a scene.
func (s *Cells) Bookkeeping() {}

func (s *Cells) Prepare(p checkpoint.Part, _ bool) (checkpoint.Part, error) { return p, nil }

func (s *Cells) Install(part checkpoint.Part, _ bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Loads++
	for c := range s.saved {
		c.set(state{})
	}
	if part != nil {
		for _, e := range part.(*savedCells).entries {
			s.cell(e.Key).set(e.state)
		}
	}
}

func (p *savedCells) Compile(s *checkpoint.State) error {
	if s.Canonical {
		slices.SortFunc(p.entries, func(a, b entry) int { return compareKeys(a.Key, b.Key) })
	}
	return nil
}

func (p *savedCells) Empty() bool    { return len(p.entries) == 0 }
func (p *savedCells) Unhashed() bool { return len(p.hashed()) == 0 }

// hashed returns the entries as the hash has them.
func (p *savedCells) hashed() (entries []entry) {
	for _, e := range p.entries {
		if e.state = e.hashed(); e.state != (state{}) {
			entries = append(entries, e)
		}
	}
	return entries
}

// Own has nothing to do, as capturing has copied all.
func (p *savedCells) Own() error { return nil }

func (p *savedCells) Write(w *wire.Writer) {
	entries := p.entries
	if w.Purpose == wire.ForHash {
		entries = p.hashed()
	}
	w.Count(len(entries))
	for _, e := range entries {
		w.Text(e.Scheduler)
		w.Text(e.Name)
		w.Uint(e.steps, 8)
		w.Flag(e.paused)
		w.Flag(e.held)
		w.Flag(e.removed)
	}
}

func (s *Cells) Read(r *checkpoint.Reader) checkpoint.Part {
	p := new(savedCells)
	for i, n := 0, r.Count(); i < n && r.Err() == nil; i++ {
		e := entry{Key{Scheduler: r.Text(), Name: r.Text()}, state{r.Uint(8), r.Flag(), r.Flag(), r.Flag()}}
		if r.Fail(e.check()); i > 0 && compareKeys(p.entries[i-1].Key, e.Key) >= 0 {
			r.Corrupt("%s is out of order", Describe(e.Key))
		}
		p.entries = append(p.entries, e)
	}
	return p
}

func (p *savedCells) Export(x *checkpoint.Exporter) {
	x.List("[]", "\n    ", func() {
		for _, e := range p.entries {
			x.Item("\n      ")
			x.List("{}", "", func() {
				exportName(x, "scheduler", e.Scheduler)
				exportName(x, "name", e.Name)
				if e.steps > 0 {
					x.Member("", "steps")
					x.Uint(e.steps)
				}
				exportFlag(x, "paused", e.paused)
				exportFlag(x, "held", e.held)
				exportFlag(x, "removed", e.removed)
			})
		}
	})
}

func exportFlag(x *checkpoint.Exporter, key string, set bool) {
	if set {
		x.Member("", key)
		x.Put("true")
	}
}

// nameType lets a name go through JSON as any string does, even if it is not UTF-8.
func nameType() (*checkpoint.Type, error) {
	t := &checkpoint.Type{Column: column.TypeOf(reflect.TypeFor[string]())}
	return t, t.Compile()
}

func exportName(x *checkpoint.Exporter, key, name string) {
	if t, err := nameType(); err == nil && name != "" {
		x.Member("", key)
		x.Value(t.Codec, column.Addr(&name))
	}
}

func importName(m *checkpoint.Importer, v jsondoc.Value) string {
	t, err := nameType()
	if v.Fail(err); !v.OK() {
		return ""
	}
	return *column.As[string](m.Value(t, v))
}

func (s *Cells) Import(m *checkpoint.Importer, list jsondoc.Value) checkpoint.Part {
	p, seen := new(savedCells), map[Key]bool{}
	for _, v := range list.Items() {
		var scheduler, name, steps, paused, held, removed jsondoc.Value
		v.Fields(map[string]*jsondoc.Value{"scheduler": &scheduler, "name": &name, "steps": &steps, "paused": &paused, "held": &held, "removed": &removed})
		e := entry{Key{Scheduler: importName(m, scheduler), Name: importName(m, name)}, state{m.Uint(steps), paused.Bool(), held.Bool(), removed.Bool()}}
		if v.Fail(e.check()); seen[e.Key] {
			v.Invalid("%s appears twice", Describe(e.Key))
		}
		p.entries, seen[e.Key] = append(p.entries, e), true
	}
	return p
}

func (p *savedCells) Diff(d *checkpoint.Differ, other checkpoint.Part) {
	byKey := map[Key][2]state{}
	var keys []Key
	for side, part := range []*savedCells{p, other.(*savedCells)} {
		for _, e := range part.entries {
			both := byKey[e.Key]
			both[side] = e.state
			byKey[e.Key], keys = both, append(keys, e.Key)
		}
	}
	slices.SortFunc(keys, compareKeys)
	for _, k := range slices.Compact(keys) {
		a, b := byKey[k][0], byKey[k][1]
		at := func(field string) checkpoint.Difference {
			return checkpoint.Difference{Name: "schedule of " + Describe(k), Field: field}
		}
		d.Note(at(".steps"), fmt.Sprint(a.steps), fmt.Sprint(b.steps))
		d.Note(at(".paused"), fmt.Sprint(a.paused), fmt.Sprint(b.paused))
		d.Note(at(".held"), fmt.Sprint(a.held), fmt.Sprint(b.held))
		d.Note(at(".removed"), fmt.Sprint(a.removed), fmt.Sprint(b.removed))
	}
}
