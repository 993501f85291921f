package checkpoint

import (
	"cmp"
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// A Part is the saved form of one kind of state outside the tables. The world's
// side captures it, or a Loader reads it; only a captured Part gets these calls,
// but for Empty.
type Part interface {
	// Compile finishes a captured Part, once the components of s are numbered for
	// good. It returns an error if the Part cannot be saved.
	Compile(s *State) error
	// Empty reports whether there is nothing to save. Files and the hash leave out
	// an empty Part, so a world that does not use a kind is stored as if it did not exist.
	Empty() bool
	// Own replaces all that the Part shares with the world by a copy, for a snapshot.
	Own() error
	// Write writes the payload of the Part's section, the same bytes for the same state.
	Write(w *wire.Writer)
	// Export prints the Part as one JSON value.
	Export(x *Exporter)
	// Diff notes how other, of the same kind, differs: something, if Write would.
	Diff(d *Differ, other Part)
}

// A PartlyHashed Part is an extra that leaves some of its state out of what it writes
// for the hash. If that is all of it, the hash goes as if the Part were empty.
type PartlyHashed interface{ Unhashed() bool }

// A NamedPart is a Part under the name of its kind.
type NamedPart struct {
	Name string
	Part
}

// A Loader reads the Parts of one kind for one world, which it leaves unchanged.
// It refuses all that it could not install. Errors go to the Reader, or to the value.
type Loader interface {
	// Read reads what Part.Write wrote. The State's tables and slots are complete.
	Read(r *Reader) Part
	// Import reads what Part.Export printed. Slots are placed only afterwards: see
	// [Importer.Later].
	Import(m *Importer, v jsondoc.Value) Part
}

// The kinds that version 1 of the formats has a section and a key for. They are
// written even if empty. Any other kind is an extra, and makes a file version 2.
const (
	LinksName     = "sources"
	ResourcesName = "resources"
	BacklogName   = "systems"
)

var fixedSections = [...]struct{ name, tag string }{{LinksName, "LINK"}, {ResourcesName, "RSRC"}, {BacklogName, "CARY"}}

// IsExtra reports whether a checkpoint may lack the named kind.
func IsExtra(name string) bool {
	return name != LinksName && name != ResourcesName && name != BacklogName
}

// Links is the Part named LinksName. JSON and Diff show a target with its entity,
// so they need to see into it. A relation goes by its number in the State.
type Links interface {
	Target(relation int, source uint32) uint32
	// Sources yields the sources' slots in the order that rebuilds the links.
	Sources(relation int) iter.Seq[uint32]
}

// Part returns the Part of the named kind, or nil.
func (s *State) Part(name string) Part {
	for _, p := range s.Parts {
		if p.Name == name {
			return p.Part
		}
	}
	return nil
}

func (s *State) links() Links { return s.Part(LinksName).(Links) }

// extras returns the extra Parts that are not empty, by name.
func (s *State) extras() (extras []NamedPart) {
	for _, p := range s.Parts {
		if IsExtra(p.Name) && !p.Empty() {
			extras = append(extras, p)
		}
	}
	slices.SortFunc(extras, func(a, b NamedPart) int { return cmp.Compare(a.Name, b.Name) })
	return extras
}

// hashedExtras returns those of extras that the hash covers.
func (s *State) hashedExtras() []NamedPart {
	return slices.DeleteFunc(s.extras(), func(p NamedPart) bool {
		partly, ok := p.Part.(PartlyHashed)
		return ok && partly.Unhashed()
	})
}

// Handles yields the present handle of each of slots.
func (s *State) Handles(slots iter.Seq[uint32]) iter.Seq[entity] {
	return func(yield func(entity) bool) {
		slots(func(slot uint32) bool { return yield(s.Image.Handle(slot)) })
	}
}
