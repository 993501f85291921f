package checkpoint

import (
	"io"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// The sections of a file, in order. The fixedSections come after the values.
const (
	sectionWorld   = "WRLD"
	sectionAliases = "NAME"
	sectionTypes   = "TYPE"
	sectionTables  = "TABL"
	sectionSlots   = "SLOT"
	sectionValues  = "VALS"
	sectionExtras  = "XTRA"
	sectionPart    = "PART"
)

// Write writes a canonical State in the binary format.
func (s *State) Write(dst io.Writer) error {
	version := s.version()
	return s.write(wire.NewWriter(dst, version), version, s.withToggled(s.extras()))
}

// The versions that first had each feature.
const (
	versionExtras = 2
	versionNames  = 3 // aliases, shapes, time zones and interfaces
)

// version returns the lowest version that can hold the State. The header comes first,
// so values that may hold a time with a zone have to be looked through beforehand.
func (s *State) version() int {
	probe := wire.NewProbe()
	probe.Section("", func() {
		for _, c := range s.Components {
			c.Codec.WriteSchema(probe)
		}
		s.writeValues(probe)
		s.writeToggled(probe)
		for _, p := range s.Parts {
			if p.Name != LinksName && !p.Empty() {
				p.Write(probe)
			}
		}
	})
	if probe.Version3 || s.File.shaped || len(s.File.aliases) > 0 {
		return versionNames
	}
	return versionFor(s.withToggled(s.extras()))
}

// versionFor returns the lowest version with sections for the extras.
func versionFor(extras []NamedPart) int { return min(1+len(extras), versionExtras) }

// Hash returns the hash of a canonical State.
func (s *State) Hash() (uint64, error) {
	w, extras := wire.NewHasher(), s.withToggled(s.hashedExtras())
	err := s.write(w, versionFor(extras), extras)
	return w.Hash(), err
}

func (s *State) write(w *wire.Writer, version int, extras []NamedPart) error {
	w.Section(sectionWorld, func() {
		w.Uint(s.Seed, 8)
		w.Uint(s.Steps, 8)
	})
	if version >= versionNames {
		w.Section(sectionAliases, func() {
			w.Count(len(s.File.aliases))
			for _, name := range s.File.aliased() {
				w.Text(name)
				w.Text(s.File.aliases[name])
			}
		})
	}
	w.Section(sectionTypes, func() {
		w.Count(len(s.Components))
		for _, c := range s.Components {
			w.Text(c.Name)
			w.Flag(c.Relation)
			c.Codec.WriteSchema(w)
		}
	})
	w.Section(sectionTables, func() { s.writeTables(w) })
	w.Section(sectionSlots, func() {
		w.Count(len(s.Image.Free))
		for _, slot := range s.Image.Free {
			w.Uint(s.Image.Handle(slot).Bits(), 8)
		}
		reserved, retired := s.idle()
		WriteEntities(w, reserved)
		WriteEntities(w, retired)
	})
	w.Section(sectionValues, func() { s.writeValues(w) })
	for _, section := range fixedSections {
		w.Section(section.tag, func() { s.Part(section.name).Write(w) })
	}
	if version >= versionExtras {
		w.Section(sectionExtras, func() {
			w.Count(len(extras))
			for _, p := range extras {
				w.Text(p.Name)
			}
		})
		for _, p := range extras {
			w.Section(sectionPart, func() { p.Write(w) })
		}
	}
	return w.Err()
}

func (s *State) writeValues(w *wire.Writer) {
	for _, t := range s.Image.Tables {
		for i, n := range t.Components {
			for _, run := range t.Runs {
				s.Components[n].Codec.Encode(w, codec.At(run.Arrays[i]), run.Len)
			}
		}
	}
}

func (s *State) writeTables(w *wire.Writer) {
	w.Count(s.Image.NumTables())
	for t := range s.Image.AllTables() {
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

// WriteEntities writes a list of entities.
func WriteEntities(w *wire.Writer, list []entity) {
	w.Count(len(list))
	entityCodec.Encode(w, codec.RefOf(list), len(list))
}
