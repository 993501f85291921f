package checkpoint

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// A Target is what reading needs to know of the world that will get the State.
type Target struct {
	Store      *archetype.Store
	Components []Component // all that a name may refer to
	Loaders    map[string]Loader
	Respell    Respeller
	Hooks      codec.Hooks  // for the values that are read
	Budget     *wire.Budget // nil for the format's default
	Seed       uint64       // for a scene that gives none
	Lossy      bool         // drop what the world has no place for
	scene      bool         // the State will be made into a scene
}

// A Builder is a State being built for a Target. It holds the rules that the
// binary and the JSON reader share.
type Builder struct {
	State
	target     *Target
	components *Catalog
	aliases    map[string]string // the checkpoint's, by name
	blocks     int
}

func newBuilder(t *Target) Builder {
	components := NewCatalog("component", "ComponentOf, RelationOf or a query")
	for _, c := range t.Components {
		components.Add(c.Type)
	}
	return Builder{target: t, components: components, aliases: map[string]string{}}
}

// WithoutHooks calls read, and runs no hook on the values that it reads.
func (b *Builder) WithoutHooks(read func()) {
	hooks := b.target.Hooks
	b.target.Hooks = nil
	read()
	b.target.Hooks = hooks
}

// Invalid returns the error for contents that no world could have.
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", wire.ErrCorrupt, fmt.Sprintf(format, args...))
}

// loader returns the Loader of an extra kind. If there is none, the error is that of [Builder.Lose].
func (s *Builder) loader(name string) (Loader, error) {
	if l := s.target.Loaders[name]; l != nil && IsExtra(name) {
		return l, nil
	}
	return nil, s.Lose("it holds state of the kind %q, which this program lacks: import the package that keeps it", name)
}

// Lose returns the error for a loss, or nil if the caller accepts it.
func (s *Builder) Lose(format string, args ...any) error {
	if s.target.Lossy {
		return nil
	}
	return codec.Loss(format, args...)
}

// use adds component i of the world's catalog to the State, and returns its number.
func (s *Builder) use(i int, relation bool) int {
	component := s.target.Components[i]
	component.Type, component.Used, component.Relation = *s.components.Types[i], true, relation
	s.Components = append(s.Components, component)
	return len(s.Components) - 1
}

// admitRows returns an error unless the rows of t can be saved, and fit the budget.
func (s *State) admitRows(t *archetype.TableImage, budget *wire.Budget) error {
	for _, n := range t.Components {
		c := s.Components[n].Type
		if c.Codec == void && t.Rows > 0 {
			return fmt.Errorf("component %w", c.Compile())
		}
		if err := budget.Spend(t.Rows, c.Column.Size()); err != nil {
			return err
		}
	}
	return nil
}

// addRun appends a run for the next of a table's rows, with only its entities allocated.
func (s *Builder) addRun(t *archetype.TableImage, rowsLeft int) (*archetype.Run, error) {
	if s.blocks++; s.blocks > archetype.MaxBlocks {
		return nil, Invalid("it needs more than the limit of %d blocks", archetype.MaxBlocks)
	}
	length, capacity := s.target.Store.BlockFor(rowsLeft)
	t.Runs = append(t.Runs, archetype.Run{Len: length, Entities: entityColumn.New(capacity, 0)})
	return &t.Runs[len(t.Runs)-1], nil
}

// placeSlots builds the slots from the entities of the tables and of these
// lists, which together must name each slot from 1 up exactly once.
func (s *Builder) placeSlots(free, reserved, retired []entity) error {
	if err := s.Image.PlaceSlots(free, reserved, retired); err != nil {
		return Invalid("%v", err)
	}
	return nil
}
