package tables

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// mostBytes is the largest value that Dynamic.SetBytes copies without allocating.
const mostBytes = 127

// defined is a component whose layout is known only at run time.
type defined struct {
	handle  ecs.Dynamic
	initial []byte
	large   reflect.Value // the initial value again, if it is past mostBytes
}

func define(w *ecs.World, c model.Component) component {
	layout := reflect.ArrayOf(c.Lanes(), reflect.TypeFor[float64]())
	// The prefix keeps a user's names clear of the library's own.
	handle, err := ecs.Define(w, "scenario."+c.Name, layout)
	must(err)
	d := &defined{handle: handle, initial: model.Raw(c.Initial)}
	if len(d.initial) > mostBytes {
		d.large = reflect.New(layout).Elem()
		reflect.Copy(d.large, reflect.ValueOf(c.Initial))
	}
	return d
}

func (d *defined) dynamic() ecs.Dynamic { return d.handle }

func (d *defined) add(entities []ecs.Entity) {
	for _, e := range entities {
		if len(d.initial) > mostBytes {
			d.handle.Set(e, d.large)
		} else {
			d.handle.SetBytes(e, d.initial)
		}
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
