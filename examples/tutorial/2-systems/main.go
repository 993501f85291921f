// Stage 2 lets the cells swim and divide, on every core.
package main

import (
	"github.com/colonnade-ecs/colonnade/scheduler"

	"github.com/colonnade-ecs/colonnade/examples/tutorial/internal/dish"
)

func main() {
	w := dish.New(50, 0.15, 1)
	s := scheduler.New(w)
	defer s.Close()
	s.Add("swim", dish.Swim)
	s.Add("live", dish.Live)
	dish.Run(w, s, 14)
}
