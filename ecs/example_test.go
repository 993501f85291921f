package ecs_test

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/ecs"
)

func ExampleComponentOf() {
	type Health struct{ Points int }
	type Burning struct{} // a tag

	w := ecs.NewWorld()
	health, burning := ecs.ComponentOf[Health](w), ecs.ComponentOf[Burning](w)

	e := w.Spawn()
	health.Set(e, Health{10})
	burning.Set(e, Burning{})
	health.Get(e).Points -= 3
	fmt.Println(*health.Get(e), burning.Has(e))

	w.Despawn(e)
	fmt.Println(health.Get(e), w.Alive(e))
	// Output:
	// {7} true
	// <nil> false
}

func ExampleBundleOf() {
	type Position struct{ X, Y float64 }
	type Velocity struct{ X, Y float64 }
	type Mover struct {
		Position
		Velocity
	}

	w := ecs.NewWorld()
	movers := ecs.BundleOf[Mover](w)
	e := movers.Spawn(Mover{Position{1, 2}, Velocity{3, 4}})
	movers.SpawnN(1000, Mover{Velocity: Velocity{1, 0}})
	movers.SpawnFunc(1000, func(i int, _ ecs.Entity, m *Mover) {
		m.Position.X = float64(i)
	})
	fmt.Println(w.Len(), w.Describe(e))
	// Output: 2001 1v1 {ecs_test.Position: {X:1 Y:2}, ecs_test.Velocity: {X:3 Y:4}}
}

func ExampleNewQuery() {
	type Position struct{ X, Y float64 }
	type Velocity struct{ X, Y float64 }
	type Frozen struct{}
	type Mover struct {
		Position
		Velocity
	}
	w := ecs.NewWorld()
	ecs.BundleOf[Mover](w).Spawn(Mover{Velocity: Velocity{1, 2}})

	q := ecs.NewQuery(w, ecs.Without[Frozen]())
	pos, vel := ecs.Write[Position](q), ecs.Read[Velocity](q)

	for c := range q.Chunks() {
		ps, vs := pos.Of(c), vel.Of(c)
		for i := range ps {
			ps[i].X += vs[i].X
			ps[i].Y += vs[i].Y
		}
	}

	for p, v := range ecs.Zip(pos, vel) {
		p.X += v.X
		p.Y += v.Y
	}

	positions, velocities := vec.ViewOf[Position, float64](), vec.ViewOf[Velocity, float64]()
	for c := range q.Chunks() {
		vec.Add(positions.Floats(pos.Of(c)), velocities.Floats(vel.Of(c)))
	}

	for e, p := range ecs.Each(pos) {
		fmt.Println(e, *p)
	}
	// Output: 1v1 {3 6}
}

func ExampleReadOr() {
	type Model struct{ Name string }
	type Material struct{ Colour string }
	w := ecs.NewWorld()
	ecs.ComponentOf[Model](w).Set(w.Spawn(), Model{"rock"})
	rose := w.Spawn()
	ecs.ComponentOf[Model](w).Set(rose, Model{"rose"})
	ecs.ComponentOf[Material](w).Set(rose, Material{"red"})

	q := ecs.NewQuery(w)
	model, material := ecs.Read[Model](q), ecs.ReadOr(q, Material{"grey"})
	for c := range q.Chunks() {
		materials := material.Of(c)
		for i, m := range model.Of(c) {
			fmt.Println(m.Name, materials[i].Colour)
		}
	}
	// Output:
	// rock grey
	// rose red
}

func ExampleCommands() {
	type Health struct{ Points int }
	w := ecs.NewWorld()
	for points := range 3 {
		ecs.ComponentOf[Health](w).Set(w.Spawn(), Health{points})
	}

	health := ecs.Read[Health](ecs.NewQuery(w))
	cmds := ecs.NewCommands(w)
	for e, h := range ecs.Each(health) {
		if h.Points <= 0 {
			cmds.Despawn(e)
		}
	}
	if err := cmds.Apply(); err != nil {
		fmt.Println(err)
	}

	fmt.Println(w.Len())
	// Output: 2
}

func ExampleComponent_SetAll() {
	type Wood struct{}
	type Burning struct{ Heat float32 }
	w := ecs.NewWorld()
	ecs.BundleOf[struct{ Wood }](w).SpawnN(5000, struct{ Wood }{})

	wood := ecs.NewQuery(w, ecs.With[Wood]())
	lit := ecs.ComponentOf[Burning](w).SetAll(wood, Burning{300})
	gone := w.DespawnAll(wood)

	fmt.Println(lit, gone)
	// Output: 5000 5000
}

func ExampleSorted() {
	type Sprite struct {
		Name  string
		Depth int
	}
	w := ecs.NewWorld()
	for _, s := range []Sprite{{"hero", 2}, {"sky", 0}, {"tree", 1}} {
		ecs.ComponentOf[Sprite](w).Set(w.Spawn(), s)
	}

	sprites := ecs.Read[Sprite](ecs.NewQuery(w))
	for _, s := range ecs.Sorted(sprites, func(s *Sprite) int { return s.Depth }) {
		fmt.Println(s.Name)
	}
	// Output:
	// sky
	// tree
	// hero
}

func ExampleRelationOf() {
	type Offset struct{ Local, World float64 }
	w := ecs.NewWorld()
	offset := ecs.ComponentOf[Offset](w)
	ship, turret, barrel := w.Spawn(), w.Spawn(), w.Spawn()
	offset.Set(ship, Offset{100, 100})
	offset.Set(turret, Offset{Local: 10})
	offset.Set(barrel, Offset{Local: 1})

	childOf := ecs.RelationOf[ecs.ChildOf](w)
	if err := errors.Join(childOf.Set(turret, ship), childOf.Set(barrel, turret)); err != nil {
		panic(err)
	}
	for child, parent := range childOf.TopDown() {
		o := offset.Get(child)
		o.World = offset.Get(parent).World + o.Local
	}

	fmt.Println(offset.Get(barrel).World)
	fmt.Println(childOf.Set(ship, barrel))
	w.Despawn(ship)
	fmt.Println(w.Len())
	// Output:
	// 111
	// ecs: Set[ecs.ChildOf] from 1v1 to 3v1: the link would close a cycle
	// 0
}

func ExampleWorld_CloneTree() {
	w := ecs.NewWorld()
	cart, wheel := w.Spawn(), w.Spawn()
	childOf := ecs.RelationOf[ecs.ChildOf](w)
	fmt.Println(childOf.Set(wheel, cart))

	disabled := ecs.ComponentOf[ecs.Disabled](w)
	disabled.Set(cart, ecs.Disabled{})
	disabled.Set(wheel, ecs.Disabled{})
	carts := w.CloneTree(cart, 100)

	fmt.Println(len(carts), ecs.NewQuery(w).Count())
	// Output:
	// <nil>
	// 100 200
}

func ExampleOnRemove() {
	type Chest struct{ Coins int }
	type Loot struct{ Coins int }
	w := ecs.NewWorld()
	loot := ecs.ComponentOf[Loot](w).Bundle()

	cancel := ecs.OnRemove(w, func(_ ecs.Entity, chest *Chest, cmds *ecs.Commands) {
		loot.SpawnLater(cmds, Loot{chest.Coins})
	})
	defer cancel()

	chest := w.Spawn()
	ecs.ComponentOf[Chest](w).Set(chest, Chest{12})
	w.Despawn(chest)
	for _, l := range ecs.Each(ecs.Read[Loot](ecs.NewQuery(w))) {
		fmt.Println(l.Coins)
	}
	// Output: 12
}

func ExampleNewTracker() {
	type Cell struct{ X, Y int }
	w := ecs.NewWorld()
	cell, e := ecs.ComponentOf[Cell](w), w.Spawn()

	crowd := map[Cell]int{}
	tracker := ecs.NewTracker[Cell](w)
	update := func() {
		for change := range tracker.Changes() {
			if change.Kind != ecs.Added {
				crowd[change.Old]--
			}
			if change.Kind != ecs.Removed {
				crowd[change.New]++
			}
		}
	}

	cell.Set(e, Cell{1, 1})
	update()
	cell.Get(e).X++
	update()
	fmt.Println(crowd)
	// Output: map[{1 1}:0 {2 1}:1]
}

func ExampleEventsOf() {
	type Hit struct{ Damage int }
	w := ecs.NewWorld()
	cmds := ecs.NewCommands(w)

	inbox := ecs.NewInbox[Hit](w, 1024)
	hits := ecs.EventsOf[Hit](w)
	hits.SendLater(cmds, Hit{5})
	if err := cmds.Apply(); err != nil {
		panic(err)
	}
	for hit := range inbox.Read() {
		fmt.Println(hit.Damage)
	}
	// Output: 5
}

func ExampleWriteResource() {
	type Gravity struct{ Y float64 }
	w := ecs.NewWorld()

	ecs.WriteResource[Gravity](w).Y = -9.81
	fmt.Println(ecs.ReadResource[Gravity](w).Y)
	// Output: -9.81
}

func ExampleDefine() {
	w := ecs.NewWorld()
	e := w.Spawn()

	layout := reflect.StructOf([]reflect.StructField{{Name: "Points", Type: reflect.TypeFor[int]()}})
	mana, err := ecs.Define(w, "mod.Mana", layout)
	if err != nil {
		fmt.Println(err)
		return
	}
	mana.Set(e, reflect.Zero(layout))
	mana.Get(e).FieldByName("Points").SetInt(40)
	for _, c := range w.Components(e) {
		fmt.Println(c.Name(), c.Get(e))
	}
	// Output: mod.Mana {40}
}
