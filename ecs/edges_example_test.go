package ecs_test

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func ExampleEdges() {
	w := ecs.NewWorld()
	hero, arrow := w.Spawn(), w.Spawn()

	type Carries struct{ Count int }
	carries := ecs.EdgesOf[Carries](w)
	if err := carries.Set(hero, arrow, Carries{20}); err != nil {
		panic(err)
	}
	carries.Get(hero, arrow).Count--
	for item, stack := range carries.From(hero) {
		fmt.Println(item, stack.Count)
	}

	w.Despawn(arrow)
	fmt.Println(carries.Get(hero, arrow))
	// Output:
	// 2v1 19
	// <nil>
}

func ExampleSpawnLinked() {
	type Turret struct{ Hull }
	w := ecs.NewWorld()
	turrets, childOf, cmds := ecs.BundleOf[Turret](w), ecs.RelationOf[ecs.ChildOf](w), ecs.NewCommands(w)
	ship := w.Spawn()
	parents := ecs.NewTracker[ecs.Target[ecs.ChildOf]](w)

	turret := ecs.SpawnLinked(turrets, Turret{}, childOf, ship)
	ecs.SpawnLinkedLater(cmds, turrets, Turret{}, childOf, turret)

	fmt.Println(cmds.Apply())
	for change := range parents.Changes() {
		fmt.Println(change.Entity, change.Kind, change.Old.Entity, change.New.Entity)
	}
	// Output:
	// <nil>
	// 2v1 Added 0v0 1v1
	// 3v1 Added 0v0 2v1
}
