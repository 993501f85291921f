// Stage 4 is stage 3, compiled, and at any size.
package main

import (
	"flag"
	"log"

	"github.com/colonnade-ecs/colonnade/scheduler"

	"github.com/colonnade-ecs/colonnade/examples/tutorial/internal/dish"
)

func main() {
	side, steps := flag.Uint("side", 40, "side of the dish"), flag.Int("steps", 150, "number of steps")
	flag.Parse()
	w := dish.New(float32(*side), 0.15, 1)
	s := scheduler.New(w)
	defer s.Close()
	dish.AddCompiled(s)
	dish.Run(w, s, *steps)
	if err := dish.Draw(w, "dish.png"); err != nil {
		log.Fatal(err)
	}
}
