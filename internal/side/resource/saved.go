package resource

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// saved is the resources of a checkpoint: those that are not zero.
type saved struct {
	entries []entry
	own     []checkpoint.Values // a snapshot's memory, by entry
	keep    bool                // a scene did not mention resources, so the world's stay
}

type entry struct {
	checkpoint.Type
	value column.Pointer
}

// compileLive compiles the type of a resource in a world. One that cannot be
// saved is let be while it is zero, since the world has then merely met it.
func (e *entry) compileLive() error {
	if err := e.Compile(); err != nil && !e.Column.Value(e.value).IsZero() {
		return fmt.Errorf("resource %w", err)
	}
	return nil
}

func (p *saved) Compile(s *checkpoint.State) error {
	var met []checkpoint.Type
	for i := range p.entries {
		if err := p.entries[i].compileLive(); err != nil {
			return err
		}
		if s.File != nil {
			met = append(met, p.entries[i].Type)
		}
	}
	p.entries = slices.DeleteFunc(p.entries, func(e entry) bool {
		return e.Codec == nil || e.Codec.IsZero(codec.At(e.value)) && (s.Canonical || !e.Codec.HasShared())
	})
	if !s.Canonical {
		return nil
	}
	slices.SortFunc(p.entries, func(a, b entry) int { return cmp.Compare(a.Name, b.Name) })
	for i := 1; i < len(p.entries); i++ {
		if p.entries[i-1].Name == p.entries[i].Name {
			return checkpoint.Clash(&p.entries[i-1].Type, &p.entries[i].Type)
		}
	}
	types := make([]*checkpoint.Type, len(p.entries))
	for i := range p.entries {
		types[i] = &p.entries[i].Type
	}
	return s.File.Introduce(types, met)
}

func (p *saved) Empty() bool { return len(p.entries) == 0 }

func (p *saved) Own() error {
	p.own = checkpoint.ResizeValues(p.own, len(p.entries))
	for i := range p.entries {
		e, own := &p.entries[i], &p.own[i]
		own.Reset(e.Column, 1)
		e.value = own.Add(e.value, 1)
		if err := own.Detach(e.Codec); err != nil {
			return err
		}
	}
	return nil
}

func (p *saved) Write(w *wire.Writer) {
	w.Count(len(p.entries))
	for _, e := range p.entries {
		w.Text(e.Name)
		e.Codec.WriteSchema(w)
		e.Codec.Encode(w, codec.At(e.value), 1)
	}
}

func (p *saved) Export(x *checkpoint.Exporter) {
	x.List("{}", "\n  ", func() {
		for _, e := range p.entries {
			x.Member("\n    ", e.Name)
			x.Value(e.Codec, e.value)
		}
	})
}

func (p *saved) Diff(d *checkpoint.Differ, other checkpoint.Part) {
	for x, y := range checkpoint.Pairs(p.entries, other.(*saved).entries, func(e *entry) string { return e.Name }) {
		d.Cells(world.Entity{}, "", x.cell(), y.cell())
	}
}

func (e *entry) cell() *checkpoint.Cell {
	if e == nil {
		return nil
	}
	return &checkpoint.Cell{Type: &e.Type, Value: e.value}
}

func (s *side) catalog() *checkpoint.Catalog {
	c := checkpoint.NewCatalog("resource", "ReadResource")
	for _, r := range s.all() {
		c.Add(r.view().Type)
	}
	return c
}

func (s *side) Read(r *checkpoint.Reader) checkpoint.Part {
	p, catalog := new(saved), s.catalog()
	r.Named(func(name string) {
		if t, value := r.Value(catalog, name); t != nil {
			p.entries = append(p.entries, entry{*t, value})
		}
	})
	return p
}

func (s *side) Import(m *checkpoint.Importer, resources jsondoc.Value) checkpoint.Part {
	p, catalog := &saved{keep: resources.Kind() == jsondoc.Null}, s.catalog()
	for name, v := range resources.Members() {
		if i := m.Lookup(catalog, name, v); i >= 0 {
			if v.Fail(cmp.Or(catalog.Take(i), catalog.Unsavable(i))); v.OK() {
				p.entries = append(p.entries, entry{*catalog.Types[i], m.Value(catalog.Types[i], v)})
			}
		}
	}
	for _, r := range s.all() {
		if e := r.view(); p.keep && e.Compile() == nil {
			m.Keep(&e.Type, e.value)
		}
	}
	return p
}
