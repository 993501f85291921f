package space

// An occupancy is stored as the resource that it is. This side adds two things that a
// resource lacks: it hears of despawns, and of loading. An OnRemove observer would not
// do. It needs a component to watch, and runs before a despawn that may yet be called
// off, while other observers may still ask where the entity was.

import (
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
	"github.com/colonnade-ecs/colonnade/internal/side/resource"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// The side of resources is registered earlier, being imported, and so is installed first.
var gridKind world.Kind[*gridSide]

func init() {
	gridKind = world.Register("occupancy", func(w *world.World) *gridSide { return &gridSide{world: w} })
}

// A gridLayer is a *Occupancy[K] for any K.
type gridLayer interface {
	parts() (*Lattice, *gridOccupants)
	StableName() string
}

type gridSide struct {
	world.Standalone
	world  *world.World
	layers []*gridOccupants
}

// adopt builds the index of layer, and keeps it true from then on.
func (s *gridSide) adopt(layer gridLayer) {
	lattice, state := layer.parts()
	x := &state.index
	if x.alive == nil {
		s.layers = append(s.layers, state)
		x.alive = s.world.Store().Alive
		put := &world.Action{Name: "SetLater", Label: layer.StableName(), Type: column.TypeOf(reflect.TypeFor[int]()), Runner: state}
		s.world.AddAction(put)
		x.putLater = func(cmds *ecs.Commands, e ecs.Entity, cell int) {
			(*world.Commands)(cmds).RecordAction(put, e, column.Addr(&cell))
		}
	}
	if x.invalid = state.rebuild(*lattice); x.invalid != nil {
		x.invalid = fmt.Errorf("%s as loaded: %w: %w", layer.StableName(), ecs.ErrCorrupt, x.invalid)
	}
}

// Run applies one SetLater. The lattice may have been replaced since it was recorded.
func (s *gridOccupants) Run(e ecs.Entity, value column.Pointer) (bool, error) {
	switch cell := *column.As[int](value); {
	case !s.index.alive(e):
		return false, nil
	case cell >= len(s.index.cells):
		return true, fmt.Errorf("SetLater of %v, after the lattice was replaced: %w", e, s.noCell(cell))
	default:
		return s.put(e, cell), nil
	}
}

func (s *gridSide) FollowsEntities() bool { return true }

func (s *gridSide) Forget(entities []ecs.Entity) {
	for _, layer := range s.layers {
		for i := 0; len(layer.Members) > 0 && i < len(entities); i++ {
			layer.remove(entities[i])
		}
	}
}

func (s *gridSide) Compact() {
	for _, layer := range s.layers {
		layer.index.slots.Compact()
	}
}

func (s *gridSide) Check() error {
	for _, layer := range s.layers {
		if layer.index.invalid != nil {
			return layer.index.invalid
		}
	}
	return nil
}

func (s *gridSide) Install(checkpoint.Part, bool) {
	for _, r := range resource.All(s.world) {
		if layer, ok := r.Type.Value(r.Value).Addr().Interface().(gridLayer); ok {
			gridKind.Of(s.world).adopt(layer)
		}
	}
}

// The side itself has nothing to save.
type gridNothing struct{}

func (s *gridSide) Capture(checkpoint.Part) checkpoint.Part { return gridNothing{} }

func (s *gridSide) Prepare(p checkpoint.Part, _ bool) (checkpoint.Part, error) { return p, nil }

func (s *gridSide) Read(r *checkpoint.Reader) checkpoint.Part {
	r.Corrupt("an occupancy is a resource, and has no section")
	return gridNothing{}
}

func (s *gridSide) Import(_ *checkpoint.Importer, v jsondoc.Value) checkpoint.Part {
	v.Invalid("an occupancy belongs among the resources")
	return gridNothing{}
}

func (gridNothing) Compile(*checkpoint.State) error          { return nil }
func (gridNothing) Empty() bool                              { return true }
func (gridNothing) Own() error                               { return nil }
func (gridNothing) Write(*wire.Writer)                       {}
func (gridNothing) Export(*checkpoint.Exporter)              {}
func (gridNothing) Diff(*checkpoint.Differ, checkpoint.Part) {}
