package main

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// stack returns the hero's stack of one kind of item, or nil if it has no place for that kind.
func (g *game) stack(kind Prefab) *Carries {
	for item, stack := range g.carries.From(g.run.Hero) {
		if g.items.Get(item).Kind == kind {
			return stack
		}
	}
	return nil
}

// take removes count items from the hero's inventory, if it has that many.
func (g *game) take(kind Prefab, count int32) bool {
	stack := g.stack(kind)
	if stack == nil || stack.Count < count {
		return false
	}
	stack.Count -= count
	return true
}

// collect picks up the items that the hero touches.
func (g *game) collect(sys *scheduler.System) scheduler.Job {
	items, cmds := ecs.Read[Item](ecs.NewQuery(sys, ecs.With[Position]())), sys.Commands()
	return scheduler.Serial(func() error {
		for e, item := range ecs.Each(items) {
			if g.positions.Get(e).minus(g.hero()).length() > touching {
				continue
			}
			if stack := g.stack(item.Kind); stack != nil {
				stack.Count++
				cmds.Despawn(e)
			}
		}
		return nil
	})
}

// price returns the number of gems that the next level costs.
func (r *Run) price() int32 { return 10 + 8*r.Level }

// spend drinks a potion when the hero needs one, and turns gems into levels. Each level gives a weapon.
func (g *game) spend(sys *scheduler.System) scheduler.Job {
	cmds, childOf, mounts := sys.Commands(), ecs.RelationOf[ecs.ChildOf](sys), ecs.ComponentOf[Mount](sys)
	rewards := []Prefab{"blade", "wisp", "blade", "wand"}
	return scheduler.Serial(func() error {
		if h := g.health.Get(g.run.Hero); h.Points < fullHealth/2 && g.take("potion", 1) {
			h.Points += fullHealth / 2
		}
		if g.take("gem", g.run.price()) {
			level := g.run.Level
			weapon := g.spawn(cmds, rewards[int(level)%len(rewards)], g.hero())
			childOf.SetLater(cmds, weapon, g.run.Hero)
			mounts.SetLater(cmds, weapon, Mount{Radius: float32(24 + level%4*9), Angle: float32(level) * 0.382, Spin: 0.012})
			g.run.Level++
		}
		return nil
	})
}
