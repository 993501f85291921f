package docs

import (
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type (
	Poisoned struct {
		ecs.Toggled
		Dose float32
	}
	Immune struct{ ecs.Toggled }
)

type Vigour float32

func Example_toggled() {
	w := ecs.NewWorld()
	units := ecs.ComponentOf[Vigour](w).Bundle()
	knight, monk := units.Spawn(100), units.Spawn(100)

	poisoned := ecs.ComponentOf[Poisoned](w)
	poisoned.Set(knight, Poisoned{Dose: 5})
	poisoned.Set(monk, Poisoned{Dose: 5})
	ecs.ComponentOf[Immune](w).Set(monk, Immune{})

	q := ecs.NewQuery(w, ecs.Without[Immune]())
	for vigour, poison := range ecs.Zip(ecs.Write[Vigour](q), ecs.Read[Poisoned](q)) {
		*vigour -= Vigour(poison.Dose)
	}
	poisoned.Remove(knight)

	layout := reflect.StructOf([]reflect.StructField{
		{Name: "Toggled", Type: reflect.TypeFor[ecs.Toggled](), Anonymous: true},
		{Name: "Turns", Type: reflect.TypeFor[int32]()},
	})
	cursed, err := ecs.Define(w, "script.Cursed", layout)
	if err != nil {
		panic(err)
	}
	cursed.Set(knight, reflect.Zero(layout))

	fmt.Println(w.Describe(knight))
	fmt.Println(w.Describe(monk))
	fmt.Println(len(w.Stats().Tables), "table")
	// Output:
	// 1v1 {docs.Vigour: 95, script.Cursed: {Turns:0}}
	// 2v1 {docs.Immune, docs.Poisoned: {Dose:5}, docs.Vigour: 100}
	// 1 table
}
