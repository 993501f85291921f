package dish

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// Seen is what one cell sees of another. The position must come first.
type Seen struct {
	Position
	Strain
}

//ecs:pairs
func look(crowd *Crowd, self, other *Seen) {
	crowd.All++
	if lead := other.Strain - self.Strain; lead == 1 || lead == -2 { // 1 beats 0, 2 beats 1, 0 beats 2
		crowd.Enemies++
	}
}

// Look is the system that counts the cells within a distance of 1 of each.
func Look(sys *scheduler.System) scheduler.Job {
	return space.Interact(sys, 1, space.LawOf(look), wrapped(sys))
}

// wrapped lets a cell see across the edges of the dish.
func wrapped(sys *scheduler.System) space.Option {
	side := float64(ecs.ReadResource[Settings](sys).Side)
	return space.Periodic(space.Point{X: side, Y: side})
}
