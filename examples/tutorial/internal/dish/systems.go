package dish

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// Swim is the system that moves every cell.
func Swim(sys *scheduler.System) scheduler.Job {
	q, settings := ecs.NewQuery(sys), ecs.ReadResource[Settings](sys)
	pos, vel := ecs.Write[Position](q), ecs.Read[Velocity](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		ps, vs := pos.Of(c), vel.Of(c)
		for i := range ps {
			swim(&ps[i], &vs[i], settings.Side)
		}
	})
}

//ecs:rows
func swim(p *Position, v *Velocity, side float32) {
	p.X, p.Y = wrap(p.X+v.X, side), wrap(p.Y+v.Y, side)
}

// wrap brings what leaves the dish on one side back in on the other.
func wrap(x, side float32) float32 {
	switch {
	case x < 0:
		return x + side
	case x >= side:
		return x - side
	}
	return x
}

const (
	poison = 0.02 // the chance to die in a step, for each enemy that is near
	growth = 0.3  // the chance to divide in a step, for a cell that is alone
	room   = 50   // with so many near, a cell stops dividing
)

// Live is the system of deaths and births.
func Live(sys *scheduler.System) scheduler.Job {
	q, settings := ecs.NewQuery(sys), ecs.ReadResource[Settings](sys)
	pos, strain, crowd := ecs.Read[Position](q), ecs.Read[Strain](q), ecs.Read[Crowd](q)
	cells, buffers := ecs.BundleOf[Cell](sys), sys.ChunkCommands()
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		ps, strains, crowds, cmds := pos.Of(c), strain.Of(c), crowd.Of(c), buffers.Of(c)
		for i, e := range c.Entities() {
			r := sys.Rand(e)
			switch {
			case r.Float64() < poison*float64(crowds[i].Enemies):
				cmds.Despawn(e)
			case r.Float64() < growth*float64(room-crowds[i].All)/room:
				cells.SpawnLater(cmds, Cell{Position: ps[i], Velocity: anyWay(&r, settings.Speed), Strain: strains[i]})
			}
		}
	})
}
