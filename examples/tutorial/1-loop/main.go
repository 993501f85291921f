// Stage 1 moves a million cells, in two ways.
package main

import (
	"fmt"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"

	"github.com/colonnade-ecs/colonnade/examples/tutorial/internal/dish"
)

func main() {
	w := dish.New(320, 0.15, 1)

	// Two more entities, made by hand. The crumb has no velocity.
	position, velocity := ecs.ComponentOf[dish.Position](w), ecs.ComponentOf[dish.Velocity](w)
	swimmer, crumb := w.Spawn(), w.Spawn()
	position.Set(swimmer, dish.Position{X: 5, Y: 5})
	velocity.Set(swimmer, dish.Velocity{X: 1, Y: 2})
	position.Set(crumb, dish.Position{X: 5, Y: 5})

	q := ecs.NewQuery(w)
	pos, vel := ecs.Write[dish.Position](q), ecs.Read[dish.Velocity](q)

	repeat("by entity", func() {
		for c := range q.Chunks() {
			for _, e := range c.Entities() {
				p, v := position.Get(e), velocity.Get(e)
				p.X, p.Y = p.X+v.X, p.Y+v.Y
			}
		}
	})
	repeat("by column", func() {
		for c := range q.Chunks() {
			ps, vs := pos.Of(c), vel.Of(c)
			for i := range ps {
				ps[i].X, ps[i].Y = ps[i].X+vs[i].X, ps[i].Y+vs[i].Y
			}
		}
	})

	fmt.Println(q.Count(), "of", w.Len(), "entities moved")
	fmt.Println("swimmer", *position.Get(swimmer), "crumb", *position.Get(crumb))
}

func repeat(name string, move func()) {
	start := time.Now()
	for range 20 {
		move()
	}
	fmt.Println("20 moves", name, "took", time.Since(start))
}
