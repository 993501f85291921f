// Package checkpoint saves, loads, copies and compares the state of a world.
//
// Everything passes through a State. Capture makes one that views a world
// without copying its rows; Write, WriteJSON, Hash and Diff read such a State,
// and a Snapshot gives it memory of its own. Read and ReadJSON build a State
// beside the world and validate all of it, so that installing it cannot fail
// half way. docs/checkpoint-format.md specifies the formats.
package checkpoint

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/codec"
	"github.com/colonnade-ecs/colonnade/internal/contents"
	"github.com/colonnade-ecs/colonnade/internal/links"
	"github.com/colonnade-ecs/colonnade/internal/wire"
)

type entity = archetype.Entity

// NotSaved marks a struct that has no saved part. Package ecs documents it.
type NotSaved struct{}

var (
	compiler       = codec.Compiler{Entity: reflect.TypeFor[entity](), NotSaved: reflect.TypeFor[NotSaved]()}
	entityColumn   = column.TypeOf(reflect.TypeFor[entity]())
	entityCodec, _ = compiler.Compile(reflect.TypeFor[entity]())
)

// A State is all that a checkpoint holds.
type State struct {
	Components []Component // the tables' component numbers index this
	Resources  []Resource  // those that are not zero

	seed, steps   uint64
	store         contents.Store
	carried       []carried // by key
	keepResources bool      // a scene did not mention them
}

// A Type is a Go type under its stable name.
type Type struct {
	Name   string
	Column *column.Type
	codec  *codec.Type // nil until compiled
}

func (t *Type) compile() (err error) {
	t.codec, err = compiler.Compile(t.Column.Reflect())
	return err
}

// A Component is a component type or a relation.
type Component struct {
	Type
	Links   *links.Graph // nil unless it is a relation
	Acyclic bool
	Defined bool // it is known by name alone, not by Go type
	Open    bool // the world does not know yet whether it is a relation
	Used    bool // some table has it, perhaps an empty one
}

// A Resource is the one value of a type.
type Resource struct {
	Type
	Value column.Pointer
}

// compileLive compiles the type of a resource in a world. One that cannot be
// saved is let be while it is zero, since the world has then merely met it.
func (r *Resource) compileLive() error {
	if err := r.compile(); err != nil && !r.Column.Value(r.Value).IsZero() {
		return fmt.Errorf("resource %w", err)
	}
	return nil
}

// carried is what a system's tracker has yet to report, or its inbox holds.
type carried struct {
	Type     // Name is the carrier's key; codec is set if there are values
	tracker  bool
	entities []entity // of a tracker: one for each pending change
	olds     []past   // by entities: all but noOld take the next of values
	values   values   // the old values, or the events
	dropped  uint64
}

// A past says what old value a pending change has. The numbers are part of the format.
type past uint8

const (
	noOld past = iota
	ownOld
	// sharedOld has the present value's very slices and maps. A tracker compares
	// those by identity, so with copies it would report a change that is undone.
	sharedOld
)

func (p past) String() string { return [...]string{"none", "its own", "shared"}[p] }

// Compile finishes a captured State: it drops the resources that are zero, and
// returns an error if anything else cannot be saved.
func (s *State) Compile() error {
	for i := range s.store.Tables {
		for _, n := range s.store.Tables[i].Components {
			if c := &s.Components[n]; !c.Used {
				if err := c.compile(); err != nil {
					return fmt.Errorf("component %w", err)
				}
				c.Used = true
			}
		}
	}
	for i := range s.Resources {
		if err := s.Resources[i].compileLive(); err != nil {
			return err
		}
	}
	s.Resources = slices.DeleteFunc(s.Resources, func(r Resource) bool { return r.codec == nil || r.codec.IsZero(codec.At(r.Value)) })
	for i := range s.carried {
		if c := &s.carried[i]; c.values.len > 0 {
			if err := c.compile(); err != nil {
				return fmt.Errorf("%s: %w", c.Name, err)
			}
		}
	}
	return nil
}

// Canonicalize puts a compiled State in the order of a file: only the components
// in use, and those and the resources by name. It fails if two have one name.
func (s *State) Canonicalize() error {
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
			return clash(wire.ErrUnsavable, &sorted[i-1].Type, &sorted[i].Type)
		}
	}
	s.Components = sorted
	for i := range s.store.Tables {
		sortColumns(&s.store.Tables[i], renumber)
	}
	slices.SortFunc(s.Resources, func(a, b Resource) int { return cmp.Compare(a.Name, b.Name) })
	for i := 1; i < len(s.Resources); i++ {
		if s.Resources[i-1].Name == s.Resources[i].Name {
			return clash(wire.ErrUnsavable, &s.Resources[i-1].Type, &s.Resources[i].Type)
		}
	}
	return nil
}

func sortColumns(t *contents.Table, renumber []int) {
	for i, n := range t.Components {
		t.Components[i] = renumber[n]
	}
	was := slices.Clone(t.Components)
	slices.Sort(t.Components)
	arrays := make([]column.Pointer, len(was))
	for _, run := range t.Runs {
		copy(arrays, run.Arrays)
		for i, n := range was {
			to, _ := slices.BinarySearch(t.Components, n)
			run.Arrays[to] = arrays[i]
		}
	}
}

func clash(kind error, a, b *Type) error {
	return fmt.Errorf("%w: two types, %v and %v, are both named %q: give one a StableName method that returns another name",
		kind, a.Column.Reflect(), b.Column.Reflect(), a.Name)
}

func entitiesOf(run contents.Run) []entity {
	// Safety: a run's entities are an array of at least Len of them.
	return column.Slice[entity](run.Entities, run.Len)
}

func entityOf(slot, generation uint32) entity {
	return archetype.EntityOf(uint64(generation)<<32 | uint64(slot))
}

func generationOf(e entity) uint32 { return uint32(e.Bits() >> 32) }

// inSlot returns the handle that has the slot's present generation.
func (s *State) inSlot(slot uint32) entity { return entityOf(slot, s.store.Slots[slot].Generation) }

func (s *State) slotAlive(slot uint32) bool {
	return uint(slot) < uint(len(s.store.Slots)) && s.store.Slots[slot].Place > contents.Reserved
}

func (s *State) alive(e entity) bool { return s.slotAlive(e.Slot()) && s.inSlot(e.Slot()) == e }

// idle returns the slots that are reserved and those that are retired, in order.
func (s *State) idle() (reserved, retired []entity) {
	left := len(s.store.Slots) - 1 - len(s.store.Free)
	for i := range s.store.Tables {
		left -= s.store.Tables[i].Rows
	}
	for slot := uint32(1); len(reserved)+len(retired) < left; slot++ {
		if at := s.store.Slots[slot]; at.Place == contents.Reserved {
			reserved = append(reserved, s.inSlot(slot))
		} else if at.Generation == 0 {
			retired = append(retired, s.inSlot(slot))
		}
	}
	return reserved, retired
}
