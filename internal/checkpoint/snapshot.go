package checkpoint

import (
	"github.com/colonnade-ecs/colonnade/internal/codec"
	"github.com/colonnade-ecs/colonnade/internal/contents"
	"github.com/colonnade-ecs/colonnade/internal/links"
)

// A Snapshot is a State in memory of its own, which it reuses.
type Snapshot struct {
	State

	slots     []contents.Slot
	free      []uint32
	entities  values
	columns   []values // by component: its rows of every table, in order
	rows      []int    // by component
	graphs    []links.Graph
	resources []values
}

// Own replaces everything that the captured and compiled State views by a copy.
func (s *Snapshot) Own() error {
	s.slots, s.free = append(s.slots[:0], s.store.Slots...), append(s.free[:0], s.store.Free...)
	s.store.Slots, s.store.Free = s.slots, s.free

	s.rows, s.graphs = contents.Resize(s.rows, len(s.Components)), contents.Resize(s.graphs, len(s.Components))
	clear(s.rows)
	total := 0
	for _, t := range s.store.Tables {
		total += t.Rows
		for _, n := range t.Components {
			s.rows[n] += t.Rows
		}
	}
	s.entities.reset(entityColumn, total)
	s.columns = resizeValues(s.columns, len(s.Components))
	for n := range s.Components {
		c := &s.Components[n]
		s.columns[n].reset(c.Column, s.rows[n])
		if c.Links != nil {
			s.graphs[n].CopyFrom(c.Links)
			c.Links = &s.graphs[n]
		}
	}
	for _, t := range s.store.Tables {
		for i := range t.Runs {
			run := &t.Runs[i]
			run.Entities = s.entities.add(run.Entities, run.Len)
			for k, n := range t.Components {
				run.Arrays[k] = s.columns[n].add(run.Arrays[k], run.Len)
			}
		}
	}
	s.resources = resizeValues(s.resources, len(s.Resources))
	for i := range s.Resources {
		r := &s.Resources[i]
		s.resources[i].reset(r.Column, 1)
		r.Value = s.resources[i].add(r.Value, 1)
	}
	return s.each((*values).detach)
}

// resizeValues lets go of the values that no longer fit.
func resizeValues(list []values, n int) []values {
	for i := n; i < len(list); i++ {
		list[i].reset(list[i].typ, 0)
	}
	return contents.Resize(list, n)
}

// each visits the values of the components, then the resources, then the carriers.
func (s *Snapshot) each(visit func(*values, *codec.Type) error) (err error) {
	for i := 0; i < len(s.columns) && err == nil; i++ {
		err = visit(&s.columns[i], s.Components[i].codec)
	}
	for i := 0; i < len(s.resources) && err == nil; i++ {
		err = visit(&s.resources[i], s.Resources[i].codec)
	}
	for i := 0; i < len(s.carried) && err == nil; i++ {
		err = visit(&s.carried[i].values, s.carried[i].codec)
	}
	return err
}
