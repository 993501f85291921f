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
	Seed       uint64 // for a scene that gives none
	Lossy      bool   // drop what the world has no place for
}

// A Builder is a State being built for a Target. It holds the rules that the
// binary and the JSON reader share.
type Builder struct {
	State
	target     *Target
	components *Catalog
	blocks     int
}

func newBuilder(t *Target) Builder {
	components := NewCatalog("component", "ComponentOf, RelationOf or a query")
	for _, c := range t.Components {
		components.Add(c.Type)
	}
	return Builder{target: t, components: components}
}

// Invalid returns the error for contents that no world could have.
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", wire.ErrCorrupt, fmt.Sprintf(format, args...))
}

// loader returns the Loader of an extra kind. If there is none, the error is that of [Builder.Lose].
func (s *Builder) loader(name string) (Loader, error) {
	if l := s.target.Loaders[name]; l != nil && isExtra(name) {
		return l, nil
	}
	return nil, s.Lose("it holds state of the kind %q, which this program lacks: import the package that keeps it", name)
}

// A Catalog finds the types of a world by name.
type Catalog struct {
	Types        []*Type
	what, remedy string
	byName       map[string][]int
}

// NewCatalog returns an empty catalog. Its errors call a type what, and advise
// meeting it with remedy.
func NewCatalog(what, remedy string) *Catalog {
	return &Catalog{what: what, remedy: remedy, byName: map[string][]int{}}
}

// Add appends t to c.Types.
func (c *Catalog) Add(t Type) {
	c.byName[t.Name] = append(c.byName[t.Name], len(c.Types))
	c.Types = append(c.Types, &t)
}

// Lose returns the error for a loss, or nil if the caller accepts it.
func (s *Builder) Lose(format string, args ...any) error {
	if s.target.Lossy {
		return nil
	}
	return codec.Loss(format, args...)
}

// Find returns the index of the type with a name, which it compiles, or -1.
func (s *Builder) Find(c *Catalog, name string) (int, error) {
	switch found := c.byName[name]; len(found) {
	case 0:
		return -1, s.Lose("this world has not met the %s %q: use %s first", c.what, name, c.remedy)
	case 1:
		if err := c.Types[found[0]].Compile(); err != nil {
			return -1, fmt.Errorf("%s %w", c.what, err)
		}
		return found[0], nil
	default:
		return -1, Clash(c.Types[found[0]], c.Types[found[1]])
	}
}

// use adds component i of the world's catalog to the State, and returns its number.
func (s *Builder) use(i int, relation bool) int {
	component := s.target.Components[i]
	component.Type, component.Used, component.Relation = *s.components.Types[i], true, relation
	s.Components = append(s.Components, component)
	return len(s.Components) - 1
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
