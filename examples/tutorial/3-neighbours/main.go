// Stage 3 lets the cells crowd and poison each other.
package main

import (
	"log"

	"github.com/colonnade-ecs/colonnade/scheduler"

	"github.com/colonnade-ecs/colonnade/examples/tutorial/internal/dish"
)

func main() {
	w := dish.New(40, 0.15, 1)
	s := scheduler.New(w)
	defer s.Close()
	s.Add("swim", dish.Swim)
	s.Add("look", dish.Look)
	s.Add("live", dish.Live)
	dish.Run(w, s, 150)
	if err := dish.Draw(w, "dish.png"); err != nil {
		log.Fatal(err)
	}
}
