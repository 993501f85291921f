package space

import (
	"errors"
	"fmt"
	"iter"
	"reflect"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// An Occupancy knows which entities are in each cell of a lattice, and the cell of each.
// An entity is in at most one cell, and leaves it when it is despawned, by any route.
//
// It is a resource, like a [Grid]. K only names it, so that a world can have several: a
// tag that its entities have is a good choice. Set and Remove need [ecs.WriteResource],
// and the other methods may be called from many workers at once. Each takes constant
// time, and those that take a cell panic if there is none such. Do not copy an
// Occupancy, or change its lattice. If a file was edited into an impossible one, every
// method panics with the [ecs.ErrCorrupt] that [ecs.World.Check] returns.
type Occupancy[K any] struct {
	Lattice
	state gridOccupants `ecs:"Occupants"`
}

// AnyNumber is the limit of an [Occupancy] whose cells are never full.
const AnyNumber = -1

// NewOccupancy gives w's Occupancy[K] the lattice and no entities, in place of what it
// had, and returns it. A cell holds at most limit entities. It panics unless that is
// positive or [AnyNumber], and the lattice has from 1 to 2³¹ − 1 cells.
func NewOccupancy[K any](w *ecs.World, l Lattice, limit int) *Occupancy[K] {
	if err := gridCheckShape(l, limit); err != nil {
		panic(fmt.Errorf("space: NewOccupancy[%v]: %w", reflect.TypeFor[K](), err))
	}
	o := ecs.WriteResource[Occupancy[K]](w)
	o.Lattice = l
	o.state.reset(l.Len(), limit)
	gridKind.Of((*world.World)(w)).adopt(o)
	return o
}

// StableName returns the name by which checkpoints know the occupancy. It follows that of K.
func (*Occupancy[K]) StableName() string { return gridName[K]("Occupancy") }

func (o *Occupancy[K]) parts() (*Lattice, *gridOccupants) { return &o.Lattice, &o.state }

// Set moves e to cell, from any cell that it was in, and reports whether it is there
// now. If the cell is full it changes nothing. It panics with [ecs.ErrDead] if e is not alive.
func (o *Occupancy[K]) Set(e ecs.Entity, cell int) bool { return o.state.put(e, cell) }

// SetLater records [Occupancy.Set], for a job on several workers or an entity that is only
// reserved. If by then e is not alive or the cell is full, the command is skipped. So the
// earlier row wins a cell: for a fair draw, see [scheduler.Contend]. The command fails if
// the lattice has been replaced by one without that cell.
func (o *Occupancy[K]) SetLater(cmds *ecs.Commands, e ecs.Entity, cell int) {
	o.state.at(cell)
	o.state.index.putLater(cmds, e, cell)
}

// Remove takes e out of its cell, and reports whether it was in one.
func (o *Occupancy[K]) Remove(e ecs.Entity) bool { return o.state.valid().remove(e) }

// CellOf returns the cell that e is in, or -1.
func (o *Occupancy[K]) CellOf(e ecs.Entity) int {
	if i := o.state.valid().find(e); i >= 0 {
		return int(o.state.Members[i].Cell)
	}
	return -1
}

// Count returns the number of entities in cell.
func (o *Occupancy[K]) Count(cell int) int { return int(o.state.at(cell).count) }

// First returns the entity that has been in cell the longest, or the zero Entity.
func (o *Occupancy[K]) First(cell int) ecs.Entity {
	if c := o.state.at(cell); c.count > 0 {
		return o.state.Members[c.index].Entity
	}
	return ecs.Entity{}
}

// In yields the entities in cell, in the order of their arrival. The loop does not
// allocate. It panics if its body changes the occupancy and then goes on.
func (o *Occupancy[K]) In(cell int) iter.Seq[ecs.Entity] {
	return func(yield func(ecs.Entity) bool) {
		s := &o.state
		c, version := *s.at(cell), s.index.version
		for i := c.index; c.count > 0 && yield(s.Members[i].Entity); c.count-- {
			if s.index.version != version {
				panic(errGridChanged)
			}
			i = s.index.rings[i].next
		}
	}
}

var errGridChanged = errors.New("space: an occupancy changed inside a loop over In that then went on: break, or use SetLater and Commands.Despawn")

// RandomEmpty returns a cell with no entity, each as likely as another, or -1 if there is none.
func (o *Occupancy[K]) RandomEmpty(r *scheduler.Rand) int {
	o.state.at(0)
	if empty := o.state.Empty; len(empty) > 0 {
		return int(empty[r.IntN(len(empty))])
	}
	return -1
}
