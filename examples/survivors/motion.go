package main

//go:generate go tool kernelgen

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// elbowRoom is the distance that monsters try to keep from each other.
const elbowRoom = 12

// Body is what one entity sees of another.
type Body struct{ Position Position }

// monsters limits a search to them.
var monsters = space.Where(ecs.With[Monster]())

func (v Vector) point() space.Point { return space.Point{X: float64(v.X), Y: float64(v.Y)} }

// shove is what one neighbour adds to a monster's Push. From it go generate makes shovePairs.
//
//ecs:pairs
func shove(push *Push, self, other *Body) {
	away := self.Position.minus(other.Position.Vector)
	push.Vector = push.plus(away.sized((elbowRoom - away.length()) / 8))
}

func jostle(sys *scheduler.System) scheduler.Job {
	return space.Interact(sys, elbowRoom, shovePairs(), monsters)
}

// chill slows the chilled, until they thaw.
func chill(sys *scheduler.System) scheduler.Job {
	q, cmds, effect := ecs.NewQuery(sys), sys.ChunkCommands(), ecs.ComponentOf[Chilled](sys)
	chilled, vel := ecs.Write[Chilled](q), ecs.Write[Velocity](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		cs, vs := chilled.Of(c), vel.Of(c)
		for i, e := range c.Entities() {
			vs[i].Vector = vs[i].times(0.2)
			if cs[i].Left--; cs[i].Left <= 0 {
				effect.RemoveLater(cmds.Of(c), e)
			}
		}
	})
}

func move(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	pos, vel, push := ecs.Write[Position](q), ecs.Read[Velocity](q), ecs.ReadOr(q, Push{})
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		ps, vs, pushes := pos.Of(c), vel.Of(c), push.Of(c)
		for i := range ps {
			ps[i].Vector = ps[i].plus(vs[i].Vector).plus(pushes[i].Vector)
		}
	})
}

// follow places children by their parents: the hero's wisp, and then the sparks around that.
func follow(sys *scheduler.System) scheduler.Job {
	mounts := ecs.ReadLookup[Mount](sys)
	return scheduler.Propagate[ecs.ChildOf](sys, func(e ecs.Entity, own, parent *Position) {
		if parent == nil {
			return
		}
		if m := mounts.Get(e); m != nil {
			turned := float64(float64(m.Spin) * float64(sys.Steps()))
			own.Vector = parent.plus(heading(float64(m.Angle) + turned).times(m.Radius))
		}
	})
}
