package tables

import (
	"github.com/colonnade-ecs/colonnade/bench/internal/crowd"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// addFlock adds the systems of the flock: with its compiled law and kernel, or with plain ones.
func addFlock(s *scheduler.Scheduler, side float32, compiled bool) {
	look, fly := space.LawOf(crowd.PlainLook), crowd.FlyLoop
	if compiled {
		look, fly = crowd.LookPairs(), crowd.FlyRows
	}
	s.Add("look", func(sys *scheduler.System) scheduler.Job { return space.Interact(sys, crowd.Sight, look) })
	s.Add("fly", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		place, heading, view := ecs.Write[crowd.Place](q), ecs.Write[crowd.Heading](q), ecs.Read[crowd.View](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { fly(place.Of(c), heading.Of(c), view.Of(c), side) })
	})
}

// addLiquid is addFlock for the liquid.
func addLiquid(s *scheduler.Scheduler, side float64, compiled bool) {
	drift, push, kick := crowd.DriftLoop, space.LawOf(crowd.PlainPush), crowd.KickLoop
	if compiled {
		drift, push, kick = crowd.DriftRows, crowd.PushPairs(), crowd.KickRows
	}
	s.Add("drift", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		site, momentum, force := ecs.Write[crowd.Site](q), ecs.Write[crowd.Momentum](q), ecs.Read[crowd.Force](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { drift(site.Of(c), momentum.Of(c), force.Of(c), side) })
	})
	s.Add("push", func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, crowd.Cutoff, push, space.Periodic(space.Point{X: side, Y: side, Z: side}))
	})
	s.Add("kick", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		momentum, force := ecs.Write[crowd.Momentum](q), ecs.Read[crowd.Force](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { kick(momentum.Of(c), force.Of(c)) })
	})
}
