// Package checkpoint saves, loads, copies and compares the state of a world.
//
// Everything passes through a State: an image of the tables, and one Part for
// each kind of state outside them.
//
//	         capture                  Write, WriteJSON, Hash, Diff
//	world ─────────────▶ State ─────────────────────────────────▶ file
//	      ◀─────────────   │   ◀─────────────────────────────────
//	         install       ▼ Own      Read, ReadJSON
//	                    Snapshot
//
// A captured State looks at the world's rows without copying them, until a
// Snapshot gives it memory of its own. Read and ReadJSON build a State beside the
// world and validate all of it, so that installing it cannot fail half way.
// Package world captures and installs. docs/checkpoint-format.md specifies the formats.
package checkpoint

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
)

type entity = archetype.Entity

// NotSaved marks a struct that has no saved part. Package ecs documents it.
type NotSaved struct{}

var (
	compiler       = codec.Compiler{Entity: reflect.TypeFor[entity](), NotSaved: reflect.TypeFor[NotSaved](), Marker: reflect.TypeFor[archetype.Toggled]()}
	entityColumn   = column.TypeOf(reflect.TypeFor[entity]())
	entityCodec, _ = compiler.Compile(reflect.TypeFor[entity]())
	// void stands in for the codec of a type that cannot be saved. Such a component may
	// still be in empty tables, whose places in the order of tables are part of the state.
	void, _ = compiler.Compile(reflect.TypeFor[NotSaved]())
)

// A State is all that a checkpoint holds.
type State struct {
	Seed, Steps uint64
	Image       archetype.Image // if captured, its Tables lacks the empty ones: see AllTables and Expand
	Components  []Component     // the tables' component numbers index this
	Parts       []NamedPart
	// Canonical is set for a State that is to be written, hashed or compared. Compile
	// then keeps only the components in use, and sorts them by name.
	Canonical bool
	File      *File // set if it is to be written
}

// A Type is a Go type under its stable name.
type Type struct {
	Name   string
	Column *column.Type
	Codec  *codec.Type // nil until compiled
}

// Compile sets t.Codec, or returns why values of the type cannot be saved.
func (t *Type) Compile() (err error) {
	t.Codec, err = compiler.Compile(t.Column.Reflect())
	return err
}

func (t *Type) compileOrVoid() {
	if t.Compile() != nil {
		t.Codec = void
	}
}

// Watch returns how a tracker copies and compares values of type t, or nil if they
// are plain data. If savedOnly is set, it is blind to the fields that are not saved.
func Watch(t *column.Type, savedOnly bool) *codec.Watcher {
	return compiler.Watch(t.Reflect(), savedOnly)
}

// Register lets the interface type iface hold values of type held, in every world. nameOf
// returns a type's stable name.
func Register(iface, held reflect.Type, nameOf func(reflect.Type) string) error {
	return compiler.Register(iface, held, nameOf(codec.ValueType(held)))
}

// A Component is a component type or a relation.
type Component struct {
	Type
	Relation bool
	Defined  bool // it is known by name alone, not by Go type
	Open     bool // the world does not know yet whether it is a relation
	Used     bool // some entity has it, or some table, perhaps an empty one
}

// Compile finishes a captured State, and returns an error if it cannot be saved.
func (s *State) Compile() error {
	for n := range s.Image.Numbers() {
		if c := &s.Components[n]; !c.Used {
			c.compileOrVoid()
			c.Used = true
		}
	}
	for _, t := range s.Image.Tables {
		if err := s.admitRows(&t, nil); err != nil {
			return err
		}
	}
	if err := s.admitToggled(); err != nil {
		return err
	}
	if s.Canonical {
		if err := s.sortComponents(); err != nil {
			return err
		}
	}
	for _, p := range s.Parts {
		if err := p.Compile(s); err != nil {
			return err
		}
	}
	return nil
}

// sortComponents renumbers the components in use by name. It fails if two have one name.
func (s *State) sortComponents() error {
	order := make([]int, 0, len(s.Components))
	for n, c := range s.Components {
		if c.Used {
			order = append(order, n)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(s.Components[a].Name, s.Components[b].Name) })
	sorted, renumber := make([]Component, len(order)), make([]int, len(s.Components))
	for i, n := range order {
		sorted[i], renumber[n] = s.Components[n], i
		if i > 0 && sorted[i-1].Name == sorted[i].Name {
			return Clash(&sorted[i-1].Type, &sorted[i].Type)
		}
	}
	if s.File != nil {
		saved, met := make([]*Type, len(sorted)), make([]Type, len(s.Components))
		for i := range sorted {
			saved[i] = &sorted[i].Type
		}
		for n, c := range s.Components {
			met[n] = c.Type
		}
		if err := s.File.Introduce(saved, met); err != nil {
			return err
		}
	}
	s.Components = sorted
	s.Image.Renumber(renumber)
	return nil
}

// EntitiesOf returns the entity in each row of run.
func EntitiesOf(run archetype.Run) []entity {
	// Safety: a run's entities are an array of at least Len of them.
	return column.Slice[entity](run.Entities, run.Len)
}

func entityOf(slot, generation uint32) entity {
	return archetype.EntityOf(uint64(generation)<<32 | uint64(slot))
}

func generationOf(e entity) uint32 { return uint32(e.Bits() >> 32) }

// Alive reports whether e is one of the State's entities.
func (s *State) Alive(e entity) bool { return s.Image.Alive(e.Slot()) && s.Image.Handle(e.Slot()) == e }

// idle returns the slots that are reserved and those that are retired, in order.
func (s *State) idle() (reserved, retired []entity) {
	left := s.Image.Slots() - 1 - len(s.Image.Free)
	for i := range s.Image.Tables {
		left -= s.Image.Tables[i].Rows
	}
	for slot := uint32(1); len(reserved)+len(retired) < left; slot++ {
		if e := s.Image.Handle(slot); s.Image.Reserved(slot) {
			reserved = append(reserved, e)
		} else if generationOf(e) == 0 {
			retired = append(retired, e)
		}
	}
	return reserved, retired
}
