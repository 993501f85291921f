package scheduler_test

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func Example_writingEdges() {
	type Friendship struct{ Strength float64 }
	w := ecs.NewWorld()
	ann, bob, cy := w.Spawn(), w.Spawn(), w.Spawn()
	s := scheduler.New(w)
	defer s.Close()

	friends := ecs.EdgesOf[Friendship](w)
	s.Add("fade", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		own, buffers := ecs.WriteEdges[Friendship](q), sys.ChunkCommands()
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for row, e := range c.Entities() {
				for friend, f := range own.Of(c, row) {
					if f.Strength /= 2; f.Strength < 0.1 {
						friends.RemoveLater(buffers.Of(c), e, friend)
					}
				}
			}
		})
	})

	fmt.Println(friends.Set(ann, bob, Friendship{1}), friends.Set(ann, cy, Friendship{0.1}), s.Step())
	fmt.Println(friends.Get(ann, bob), friends.Get(ann, cy))
	// Output:
	// <nil> <nil> <nil>
	// &{0.5} <nil>
}

func ExamplePropagate() {
	type Offset struct{ Local, World float64 }
	type Part struct{ Offset }
	w := ecs.NewWorld()
	parts, childOf := ecs.BundleOf[Part](w), ecs.RelationOf[ecs.ChildOf](w)
	ship := parts.Spawn(Part{Offset{Local: 100}})
	turret := ecs.SpawnLinked(parts, Part{Offset{Local: 10}}, childOf, ship)
	barrel := ecs.SpawnLinked(parts, Part{Offset{Local: 1}}, childOf, turret)
	s := scheduler.New(w)
	defer s.Close()

	s.Add("place", func(sys *scheduler.System) scheduler.Job {
		return scheduler.Propagate[ecs.ChildOf](sys, func(_ ecs.Entity, own, parent *Offset) {
			own.World = own.Local
			if parent != nil {
				own.World += parent.World
			}
		})
	})

	fmt.Println(s.Step(), ecs.ComponentOf[Offset](w).Get(barrel))
	// Output: <nil> &{1 111}
}
