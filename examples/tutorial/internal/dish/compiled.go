package dish

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

//go:generate go tool kernelgen

// AddCompiled adds the three systems, with swim and look compiled.
func AddCompiled(s *scheduler.Scheduler) {
	s.Add("swim", func(sys *scheduler.System) scheduler.Job {
		q, settings := ecs.NewQuery(sys), ecs.ReadResource[Settings](sys)
		pos, vel := ecs.Write[Position](q), ecs.Read[Velocity](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { swimRows(pos.Of(c), vel.Of(c), settings.Side) })
	})
	s.Add("look", func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, 1, lookPairs(), wrapped(sys))
	})
	s.Add("live", Live)
}
