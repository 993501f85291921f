package dish

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// Run takes so many steps, and prints the outcome.
func Run(w *ecs.World, s *scheduler.Scheduler, steps int) {
	start := time.Now()
	if err := s.Run(context.Background(), steps); err != nil {
		log.Fatal(err)
	}
	fmt.Println(steps, "steps took", time.Since(start))
	fmt.Println("cells of each strain:", Count(w))
}

// Count returns the number of cells of each strain.
func Count(w *ecs.World) (cells [3]int) {
	for _, strain := range ecs.Each(ecs.Read[Strain](ecs.NewQuery(w))) {
		cells[*strain]++
	}
	return cells
}
