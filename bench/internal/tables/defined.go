package tables

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// defined is a component that is changed through its bytes, as one laid out at run time must be.
type defined struct {
	handle  ecs.Dynamic
	initial []byte
}

func define(w *ecs.World, c model.Component, toggled bool) component {
	layout := reflect.ArrayOf(c.Lanes(), reflect.TypeFor[float64]())
	if toggled {
		layout = markedLayout(layout)
	}
	// The prefix keeps a user's names clear of the library's own.
	handle, err := ecs.Define(w, "scenario."+c.Name, layout)
	must(err)
	return &defined{handle: handle, initial: model.Raw(c.Initial)}
}

func (d *defined) dynamic() ecs.Dynamic { return d.handle }

func (d *defined) add(entities []ecs.Entity) {
	for _, e := range entities {
		d.handle.SetBytes(e, d.initial)
	}
}

func (d *defined) remove(entities []ecs.Entity) {
	for _, e := range entities {
		d.handle.Remove(e)
	}
}

func (d *defined) sum(entities []ecs.Entity) (sum float64) {
	handle := d.handle
	for _, e := range entities {
		if bytes := handle.Bytes(e); bytes != nil {
			sum += model.Lanes(bytes)[0]
		}
	}
	return sum
}

// must stops on an error that a valid model cannot cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
