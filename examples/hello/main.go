// Hello is the README's program.
package main

import (
	"context"
	"fmt"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

//go:generate go tool kernelgen

type Position struct{ X, Y float32 }
type Velocity struct{ X, Y float32 }
type Ball struct {
	Position
	Velocity
}

//ecs:rows
func move(p *Position, v *Velocity) { // for one ball; go generate makes moveRows, for many
	p.X, p.Y, v.Y = p.X+v.X, p.Y+v.Y, v.Y-1
	if p.Y < 0 { // bounce
		p.Y, v.Y = 0, -v.Y/2
	}
}

func main() {
	w := ecs.NewWorld()
	balls := ecs.BundleOf[Ball](w)
	balls.SpawnN(1_000_000, Ball{Position{0, 500}, Velocity{1, 0}})
	mine := balls.Spawn(Ball{Position{0, 4000}, Velocity{2, 0}})

	s := scheduler.New(w)
	defer s.Close()
	s.Add("move", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		pos, vel := ecs.Write[Position](q), ecs.Write[Velocity](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { moveRows(pos.Of(c), vel.Of(c)) })
	})
	if err := s.Run(context.Background(), 100); err != nil {
		panic(err)
	}
	fmt.Println("my ball is at", *ecs.ComponentOf[Position](w).Get(mine))
}
