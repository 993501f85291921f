package ecs_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func ExampleWorld_SaveFile() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "run.checkpoint")

	type Fuel struct{ Litres float64 }
	w := ecs.NewWorld()
	ship := w.Spawn()
	ecs.ComponentOf[Fuel](w).Set(ship, Fuel{40})
	if err := w.SaveFile(path); err != nil {
		panic(err)
	}

	resumed := ecs.NewWorld()
	fuel := ecs.ComponentOf[Fuel](resumed) // meet the types, then load
	if err := resumed.LoadFile(path); err != nil {
		panic(err)
	}
	fmt.Println(fuel.Get(ship).Litres, resumed.Hash() == w.Hash())
	// Output: 40 true
}

func ExampleWorld_Snapshot() {
	w := ecs.NewWorld()
	ship := w.Spawn()

	var confirmed ecs.Snapshot
	if err := w.Snapshot(&confirmed); err != nil {
		panic(err)
	}
	w.Despawn(ship) // a prediction that turns out wrong
	if err := w.Restore(&confirmed); err != nil {
		panic(err)
	}
	fmt.Println(w.Alive(ship))
	// Output: true
}

func ExampleNotSaved() {
	type Route struct {
		Stops []string
		Speed float64 `ecs:"Pace"` // saved under an earlier name
		plan  func()  `ecs:"-"`    // not saved
	}
	type Window struct {
		ecs.NotSaved // none of it is saved
		Log          *os.File
	}

	w := ecs.NewWorld()
	e, routes := w.Spawn(), ecs.ComponentOf[Route](w)
	routes.Set(e, Route{Stops: []string{"Io"}, plan: func() {}})
	window := ecs.WriteResource[Window](w)
	window.Log = os.Stderr

	var file bytes.Buffer
	if err := errors.Join(w.Save(&file), w.Load(&file)); err != nil {
		panic(err)
	}
	fmt.Println(routes.Get(e).Stops, routes.Get(e).plan == nil, window.Log == os.Stderr)
	// Output: [Io] true true
}

type Hull struct{ Plates [3]int }

func (Hull) StableName() string { return "fleet.Hull" }

func ExampleDiff() {
	server, client := ecs.NewWorld(), ecs.NewWorld()
	ecs.ComponentOf[Hull](server).Set(server.Spawn(), Hull{[3]int{9, 9, 9}})
	ecs.ComponentOf[Hull](client).Set(client.Spawn(), Hull{[3]int{9, 8, 9}})

	differences, err := ecs.Diff(server, client, 10)
	if err != nil {
		panic(err)
	}
	for _, d := range differences {
		fmt.Println(d)
	}
	// Output: entity 1v1 fleet.Hull.Plates[1]: 9 != 8
}

func ExampleWorld_ImportJSON() {
	type Orbit struct{ Radius float64 }
	type Watches struct{ Whom ecs.Entity }
	w := ecs.NewWorld()
	orbit := ecs.Read[Orbit](ecs.NewQuery(w))
	ecs.ComponentOf[Watches](w)

	err := w.ImportJSON(strings.NewReader(`{
  "entities": [
    {"id": "sun"},
    {"id": "earth", "relations": {"ChildOf": "sun"}, "components": {"Orbit": {"Radius": 1}}},
    {"components": {"Watches": {"Whom": "earth"}, "Disabled": {}}}
  ]
}`))
	if err != nil {
		panic(err)
	}
	for e, o := range ecs.Each(orbit) {
		fmt.Println(e, o.Radius)
	}
	// Output: 2v1 1
}
