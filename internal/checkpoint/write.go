package checkpoint

import (
	"io"

	"github.com/colonnade-ecs/colonnade/internal/codec"
	"github.com/colonnade-ecs/colonnade/internal/wire"
)

// The sections of a file, in order.
const (
	sectionWorld     = "WRLD"
	sectionTypes     = "TYPE"
	sectionTables    = "TABL"
	sectionSlots     = "SLOT"
	sectionValues    = "VALS"
	sectionLinks     = "LINK"
	sectionResources = "RSRC"
	sectionCarried   = "CARY"
)

// Write writes a canonical State in the binary format.
func (s *State) Write(dst io.Writer) error { return s.write(wire.NewWriter(dst)) }

// Hash returns the hash of a canonical State.
func (s *State) Hash() (uint64, error) {
	w := wire.NewHasher()
	err := s.write(w)
	return w.Hash(), err
}

func (s *State) write(w *wire.Writer) error {
	w.Section(sectionWorld, func() {
		w.Uint(s.seed, 8)
		w.Uint(s.steps, 8)
	})
	w.Section(sectionTypes, func() {
		w.Count(len(s.Components))
		for _, c := range s.Components {
			w.Text(c.Name)
			writeFlag(w, c.Links != nil)
			c.codec.WriteSchema(w)
		}
	})
	w.Section(sectionTables, func() { s.writeTables(w) })
	w.Section(sectionSlots, func() {
		w.Count(len(s.store.Free))
		for _, slot := range s.store.Free {
			w.Uint(s.inSlot(slot).Bits(), 8)
		}
		reserved, retired := s.idle()
		writeEntities(w, reserved)
		writeEntities(w, retired)
	})
	w.Section(sectionValues, func() {
		for _, t := range s.store.Tables {
			for i, n := range t.Components {
				for _, run := range t.Runs {
					s.Components[n].codec.Encode(w, codec.At(run.Arrays[i]), run.Len)
				}
			}
		}
	})
	w.Section(sectionLinks, func() {
		for _, c := range s.Components {
			if c.Links != nil {
				w.Count(c.Links.Len())
				for source, target := range c.Links.All() {
					w.Uint(uint64(target)<<32|uint64(source), 8)
				}
			}
		}
	})
	w.Section(sectionResources, func() {
		w.Count(len(s.Resources))
		for _, r := range s.Resources {
			w.Text(r.Name)
			r.codec.WriteSchema(w)
			r.codec.Encode(w, codec.At(r.Value), 1)
		}
	})
	w.Section(sectionCarried, func() {
		w.Count(len(s.carried))
		for i := range s.carried {
			s.carried[i].write(w)
		}
	})
	return w.Err()
}

func (s *State) writeTables(w *wire.Writer) {
	w.Count(len(s.store.Tables))
	for _, t := range s.store.Tables {
		w.Count(len(t.Components))
		for _, n := range t.Components {
			w.Count(n)
		}
		w.Count(t.Rows)
		for _, run := range t.Runs {
			entityCodec.Encode(w, codec.At(run.Entities), run.Len)
		}
	}
}

func (c *carried) write(w *wire.Writer) {
	w.Text(c.Name)
	writeFlag(w, c.tracker)
	if c.tracker {
		writeEntities(w, c.entities)
		for _, has := range c.olds {
			w.Uint(uint64(has), 1)
		}
	} else {
		w.Uint(c.dropped, 8)
		w.Count(c.values.len)
		// An event may take no bytes, and a count must be backed by the file's size.
		for range c.values.len {
			writeFlag(w, true)
		}
	}
	if c.values.len > 0 {
		c.codec.WriteSchema(w)
		c.codec.Encode(w, codec.At(c.values.array), c.values.len)
	}
}

func writeEntities(w *wire.Writer, list []entity) {
	w.Count(len(list))
	entityCodec.Encode(w, codec.RefOf(list), len(list))
}

func writeFlag(w *wire.Writer, set bool) {
	if set {
		w.Uint(1, 1)
	} else {
		w.Uint(0, 1)
	}
}
