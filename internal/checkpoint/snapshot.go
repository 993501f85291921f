package checkpoint

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/base/arena"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
)

// A Snapshot is a State in memory of its own, which it reuses.
type Snapshot struct {
	State

	entities Values
	columns  []Values // by component: its rows of every table, in order
	rows     []int    // by component
}

// Own replaces everything that the captured and compiled State views by a copy.
func (s *Snapshot) Own() error {
	s.Image.OwnSlots()
	s.rows = arena.Resize(s.rows, len(s.Components))
	clear(s.rows)
	total := 0
	for _, t := range s.Image.Tables {
		total += t.Rows
		for _, n := range t.Components {
			s.rows[n] += t.Rows
		}
	}
	s.entities.Reset(entityColumn, total)
	s.columns = ResizeValues(s.columns, len(s.Components))
	for n := range s.Components {
		s.columns[n].refill(s.Components[n].Column, s.rows[n])
	}
	for _, t := range s.Image.Tables {
		for i := range t.Runs {
			run := &t.Runs[i]
			run.Entities = s.entities.Add(run.Entities, run.Len)
			for k, n := range t.Components {
				run.Arrays[k] = s.columns[n].Add(run.Arrays[k], run.Len)
				// Now, while the rows are in the cache.
				if err := s.Components[n].Codec.Detach(codec.At(run.Arrays[k]), run.Len); err != nil {
					return err
				}
			}
		}
	}
	if err := s.ownToggled(); err != nil {
		return err
	}
	for _, p := range s.Parts {
		if err := p.Own(); err != nil {
			return err
		}
	}
	return nil
}

// ResizeValues returns list with length n, and lets go of the values that no longer fit.
func ResizeValues(list []Values, n int) []Values {
	for i := n; i < len(list); i++ {
		list[i].Clear()
	}
	return arena.Resize(list, n)
}

// Lend returns tables that a world may copy by assignment and then change as it
// likes. They are the snapshot's own, but that a component with slices, maps or
// marshalers gets a deep copy. The snapshot is only read.
func (s *Snapshot) Lend() (archetype.Image, error) {
	image, err := s.lendToggled()
	if err != nil {
		return image, err
	}
	var copies []Values // by component; empty where none is needed
	for n := range s.columns {
		if s.columns[n].len == 0 || !s.Components[n].Codec.Deep() {
			continue
		}
		copies = arena.Resize(copies, len(s.columns))
		if copies[n], err = s.columns[n].Lend(s.Components[n].Codec); err != nil {
			return image, err
		}
	}
	if copies == nil {
		return image, nil
	}
	image.Tables = slices.Clone(image.Tables)
	next := make([]int, len(copies)) // by component: the first row that no run has taken
	for i := range image.Tables {
		t := &image.Tables[i]
		t.Runs = slices.Clone(t.Runs)
		for r := range t.Runs {
			run := &t.Runs[r]
			run.Arrays = slices.Clone(run.Arrays)
			for k, n := range t.Components {
				if copies[n].len > 0 {
					run.Arrays[k] = copies[n].At(next[n])
					next[n] += run.Len
				}
			}
		}
	}
	return image, nil
}
