// Hello is the README's program.
package main

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type Position struct{ X, Y float64 }
type Velocity struct{ X, Y float64 }

func main() {
	w := ecs.NewWorld()
	e, position := w.Spawn(), ecs.ComponentOf[Position](w)
	position.Set(e, Position{})
	ecs.ComponentOf[Velocity](w).Set(e, Velocity{1, 2})
	s := scheduler.New(w)
	defer s.Close()
	s.Add("move", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		pos, vel := ecs.Write[Position](q), ecs.Read[Velocity](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			ps := pos.Of(c)
			for i, v := range vel.Of(c) {
				ps[i].X, ps[i].Y = ps[i].X+v.X, ps[i].Y+v.Y
			}
		})
	})
	err := s.Step()
	fmt.Println(*position.Get(e), err) // {1 2} <nil>
}
