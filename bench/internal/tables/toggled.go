package tables

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// Toggled is Rows with the components that come and go marked as ecs.Toggled.
var Toggled = model.Strategy{
	Name:        "archetype-toggled",
	Description: "Colonnade: as archetype, with ecs.Toggled embedded in the components that are added and removed",
	Parallel:    true, Toggles: true,
	New: func(cfg model.Config) model.Store { return newStore(cfg, rows, cfg.Volatile) },
	Memory: func(m *model.Model, l model.Load) float64 {
		// No entity moves and no combination makes a table, but at worst each toggled
		// component has room in every row.
		l.Moving, l.Tables = 0, max(l.Tables/float64(uint64(1)<<min(m.Volatile.Len(), 63)), 1)
		sheets := (l.Tables + l.Entities/4032) * float64(1024*m.Volatile.Len()+m.Bytes(m.Volatile)*32)
		return memory(m, l) + l.Entities*float64(m.Bytes(m.Volatile)) + sheets
	},
}

// marked is the toggled form of T.
type marked[T any] struct {
	ecs.Toggled
	Value T
}

// markedLayout is marked for a layout that is known only at run time.
func markedLayout(layout reflect.Type) reflect.Type {
	return reflect.StructOf([]reflect.StructField{
		{Name: "Toggled", Type: reflect.TypeFor[ecs.Toggled](), Anonymous: true},
		{Name: "Value", Type: layout},
	})
}

// toggledTypes holds the components of typed models that come and go. No system uses them.
var toggledTypes = map[string]func(*ecs.World, model.Component) component{
	model.Velocity:  newToggled[velocity],
	model.Extra(0):  newToggled[extra[[0]int]],
	model.Extra(1):  newToggled[extra[[1]int]],
	model.Extra(2):  newToggled[extra[[2]int]],
	model.Extra(3):  newToggled[extra[[3]int]],
	model.Extra(4):  newToggled[extra[[4]int]],
	model.Extra(5):  newToggled[extra[[5]int]],
	model.Extra(6):  newToggled[extra[[6]int]],
	model.Extra(7):  newToggled[extra[[7]int]],
	model.Extra(8):  newToggled[extra[[8]int]],
	model.Extra(9):  newToggled[extra[[9]int]],
	model.Extra(10): newToggled[extra[[10]int]],
	model.Extra(11): newToggled[extra[[11]int]],
}

// toggled adds and removes a marked[T] through its typed handle.
type toggled[T model.PairLike] struct {
	defined
	typed ecs.Component[marked[T]]
	value marked[T]
}

func newToggled[T model.PairLike](w *ecs.World, c model.Component) component {
	byID := defined{handle: ecs.DynamicOf(w, reflect.TypeFor[marked[T]]())}
	return &toggled[T]{byID, ecs.ComponentOf[marked[T]](w), marked[T]{Value: T(model.Pairs(c.Initial)[0])}}
}

func (t *toggled[T]) add(entities []ecs.Entity) {
	for _, e := range entities {
		t.typed.Set(e, t.value)
	}
}

func (t *toggled[T]) remove(entities []ecs.Entity) {
	for _, e := range entities {
		t.typed.Remove(e)
	}
}
