package space

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A Grid has a T for each cell of a lattice. It is a resource, so a world has one for
// each T, checkpoints hold it, and a system declares it with [ecs.ReadResource] or
// [ecs.WriteResource].
type Grid[T any] struct {
	Lattice
	// Cells has the values by cell. [PerCell] and loading replace the slice, so take
	// it from the Grid in each step.
	Cells []T
}

// NewGrid gives w's Grid[T] the lattice and zero values, in place of what it had, and
// returns it. It panics unless the lattice has from 1 to 2³¹ − 1 cells.
func NewGrid[T any](w *ecs.World, l Lattice) *Grid[T] {
	if err := l.check(); err != nil {
		panic(fmt.Errorf("space: NewGrid[%v]: %w", reflect.TypeFor[T](), err))
	}
	g := ecs.WriteResource[Grid[T]](w)
	*g = Grid[T]{l, make([]T, l.Len())}
	return g
}

// StableName returns the name by which checkpoints know the grid. It follows that of T.
func (Grid[T]) StableName() string { return gridName[T]("Grid") }

func gridName[T any](kind string) string {
	return "space." + kind + "[" + world.OwnStableName(reflect.TypeFor[T]()) + "]"
}

// PerCell returns a job that computes the next state of the world's Grid[T] on all
// workers. It calls rule on ranges that together hold each cell once, and then makes
// next the grid's cells. So no cell sees a neighbour's new value, and if rule panics
// the grid stays as it was.
//
// rule may read all of now, and write next[from:to], which begins as a copy of
// now.Cells[from:to]. The copy is by assignment, so replace a slice or a map in a value
// and do not write through it. Otherwise rule is bound as in [scheduler.PerRange].
//
// PerCell declares the grid for the system, and keeps a second array of cells. It panics
// after the system's set-up. The step fails unless Cells is as long as the lattice.
func PerCell[T any](sys *scheduler.System, rule func(now *Grid[T], next []T, from, to int)) scheduler.Job {
	if sys == nil || rule == nil {
		panic(errors.New("space: PerCell needs a system and a function, and got nil"))
	}
	g := ecs.WriteResource[Grid[T]](sys)
	uses := hidden.Of[world.Scope](sys).System.Uses
	uses[len(uses)-1].WritesAlone = true

	var next []T
	begin := func() int {
		if g.Len() == 0 {
			panic(gridNoCell{})
		}
		if err := g.check(); err != nil || len(g.Cells) != g.Len() {
			panic(fmt.Errorf("space: PerCell[%v]: the grid has %d values for a lattice of %d × %d × %d: change its size with NewGrid",
				reflect.TypeFor[T](), len(g.Cells), g.X, g.Y, g.Z))
		}
		if len(next) != len(g.Cells) || &next[0] == &g.Cells[0] { // the program has put an old slice back
			next = make([]T, len(g.Cells))
		}
		return len(next)
	}
	return scheduler.Phases(
		scheduler.PerRange(begin, func(from, to int) {
			copy(next[from:to], g.Cells[from:to])
			rule(g, next[:to:to], from, to)
		}),
		scheduler.Serial(func() error {
			g.Cells, next = next, g.Cells
			return nil
		}))
}
