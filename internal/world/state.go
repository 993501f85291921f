package world

// This file takes the whole world to a checkpoint.State and back. Going back has
// two halves, so that an error leaves the world as it was: first all that can fail
// (matching components, each side's Prepare, deep copies, which may call the user's
// marshalers), and then all that changes something.

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/arena"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// Capture makes s a view of w, valid until w changes, and reuses s's memory. The
// error says what cannot be saved. Several goroutines may capture at once.
func (w *World) Capture(s *checkpoint.State) error {
	s.Seed, s.Steps = w.seed, w.steps
	w.store.ViewOccupied(&s.Image)
	s.Components = w.appendSaved(s.Components[:0])
	sides := w.Sides()
	s.Parts = arena.Resize(s.Parts, len(sides))
	for i, side := range sides {
		s.Parts[i] = checkpoint.NamedPart{Name: kinds[i].name, Part: side.Capture(s.Parts[i].Part)}
	}
	return s.Compile()
}

// appendSaved appends the world's components by id, as a checkpoint sees them.
func (w *World) appendSaved(dst []checkpoint.Component) []checkpoint.Component {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.components {
		dst = append(dst, checkpoint.Component{
			Type:     checkpoint.Type{Name: c.Name, Column: c.Type},
			Relation: c.role == asMarker, Defined: c.defined, Open: c.role == undecided && c.Type.Size() == 0,
		})
	}
	return dst
}

// Load replaces the world's contents by the State that read builds for it.
// A nil budget leaves the limit on memory to the format.
func (w *World) Load(lossy bool, budget *wire.Budget, read func(*checkpoint.Target) (*checkpoint.State, error)) error {
	s, err := w.read(lossy, budget, read)
	if err != nil {
		return err
	}
	return w.adopt(s)
}

// read returns the State that read builds for w, which stays as it is.
func (w *World) read(lossy bool, budget *wire.Budget, read func(*checkpoint.Target) (*checkpoint.State, error)) (*checkpoint.State, error) {
	t := &checkpoint.Target{Store: w.store, Components: w.appendSaved(nil), Loaders: map[string]checkpoint.Loader{}, Seed: w.seed, Lossy: lossy}
	t.Budget, t.Respell, t.Hooks = budget, w.Respeller(), w.loadHooks()
	// The built-in types load without having been met.
	for _, builtin := range []reflect.Type{w.builtins.Disabled, w.builtins.ChildOf} {
		saved := checkpoint.Type{Name: w.StableName(builtin), Column: column.TypeOf(builtin)}
		if !slices.ContainsFunc(t.Components, func(c checkpoint.Component) bool { return c.Type == saved }) {
			t.Components = append(t.Components, checkpoint.Component{Type: saved, Relation: w.Cascades(builtin)})
		}
	}
	for i, side := range w.Sides() {
		t.Loaders[kinds[i].name] = side
	}
	return read(t)
}

// adopt replaces the world's contents by s, whose memory it takes over.
func (w *World) adopt(s *checkpoint.State) error {
	return w.install(s, false, func(ids []int) { w.store.Adopt(&s.Image, ids) })
}

// Restore replaces the world's contents by a copy of s.
func (w *World) Restore(s *checkpoint.Snapshot) error {
	image, err := s.Lend()
	if err != nil {
		return err
	}
	return w.install(&s.State, true, func(ids []int) { w.store.CopyFrom(&image, ids) })
}

// install replaces the world's contents by s. replaceTables gets the id of each
// component that s uses.
func (w *World) install(s *checkpoint.State, borrowed bool, replaceTables func(ids []int)) (err error) {
	if err := w.admitComponents(s.Components); err != nil {
		return err
	}
	sides := w.Sides()
	w.scratch.parts = arena.Resize(w.scratch.parts, len(sides))
	parts := w.scratch.parts
	defer clear(parts)
	for i, side := range sides {
		if p := s.Part(kinds[i].name); p != nil {
			if parts[i], err = side.Prepare(p, borrowed); err != nil {
				return err
			}
		}
	}
	w.scratch.ids = arena.Resize(w.scratch.ids, len(s.Components))
	ids := w.scratch.ids
	for n := range s.Components {
		if c := &s.Components[n]; c.Used {
			ids[n] = w.idOf(c)
		}
	}
	replaceTables(ids)
	w.seed, w.steps = s.Seed, s.Steps
	w.adoptRoles(s, ids, parts)
	for i, side := range sides {
		// Only the State of a scene lacks a kind that every checkpoint has.
		if parts[i] != nil || checkpoint.IsExtra(kinds[i].name) {
			side.Install(parts[i], borrowed)
		}
	}
	return nil
}

// admitComponents returns an error unless idOf will succeed for all that are used.
// It registers nothing, since a name that is defined stays so for good.
func (w *World) admitComponents(list []checkpoint.Component) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	total := max(len(w.components), 1) // the first to be registered brings Disabled
	for _, saved := range list {
		c := w.byType[saved.Column.Reflect()]
		if saved.Defined {
			c = w.byName[saved.Name]
		}
		switch {
		case !saved.Used:
		case c == nil && saved.Column.Reflect() == w.builtins.Disabled && !saved.Defined:
		case c == nil:
			total++
		case saved.Defined && (!c.defined || c.Type != saved.Column):
			return fmt.Errorf("%w: %w %q: another component has that name", wire.ErrDataLoss, ErrDefinition, saved.Name)
		case c.role != undecided && saved.Relation != (c.role == asMarker):
			return fmt.Errorf("%w: %s is a relation in only one of the two worlds", wire.ErrDataLoss, c.Label)
		}
	}
	if total > archetype.MaxComponents {
		return fmt.Errorf("%w: the two worlds together pass the limit of %d component types", wire.ErrDataLoss, archetype.MaxComponents)
	}
	return nil
}

// idOf returns the id that an admitted component has here, and registers it if it is new.
func (w *World) idOf(saved *checkpoint.Component) int {
	if !saved.Defined {
		return w.ComponentOf(saved.Column.Reflect()).ID()
	}
	c, err := w.Define(saved.Name, saved.Column.Reflect())
	if err != nil {
		panic(err) // admitComponents has ruled out every cause
	}
	return c.ID()
}

// adoptRoles does what the handles of the saved world had done: it settles which
// components are data, and makes followers of the sides that get some state.
func (w *World) adoptRoles(s *checkpoint.State, ids []int, parts []checkpoint.Part) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for n := range s.Components {
		if c := &s.Components[n]; c.Used && !c.Relation {
			w.components[ids[n]].role = asData
		}
	}
	for i, p := range parts {
		if p != nil && !p.Empty() {
			w.follow(i)
		}
	}
}
