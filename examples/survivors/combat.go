package main

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

const (
	fullHealth = 100
	touching   = 9   // the distance at which a monster bites, and an item is picked up
	gunRange   = 130 // and at which a gun opens fire
	offScreen  = 240 // and at which a wave begins
)

// Timed events. They count the steps of the game, so they wait while it is paused.
type (
	// Due says that it is time for a wave.
	Due struct{ Wave ecs.Entity }
	// Expired says that a lifetime is over.
	Expired struct{ Entity ecs.Entity }
)

// waves sets the timer of each wave in the first step, and spawns those that are due.
func (g *game) waves(sys *scheduler.System) scheduler.Job {
	all, plans := ecs.Read[Wave](ecs.NewQuery(sys)), ecs.ReadLookup[Wave](sys)
	inbox, timers, cmds := ecs.NewInbox[Due](sys, 256), ecs.EventsOf[Due](sys), sys.Commands()
	return scheduler.Serial(func() error {
		if sys.Steps() == 0 {
			for e, wave := range ecs.Each(all) {
				timers.After(int(wave.Start)).SendLater(cmds, Due{e})
			}
		}
		for due := range inbox.Read() {
			wave, r := plans.Get(due.Wave), sys.Rand(due.Wave)
			for range wave.Count {
				g.spawn(cmds, wave.Of, g.hero().plus(heading(r.Float64()).times(offScreen)))
			}
			if wave.Every > 0 {
				timers.After(int(wave.Every)).SendLater(cmds, due)
			}
			g.run.Waves++
		}
		return nil
	})
}

// expire ends what has a Lifetime. An entity that has died sooner makes the command a no-op.
func (g *game) expire(sys *scheduler.System) scheduler.Job {
	inbox, timers, cmds := ecs.NewInbox[Expired](sys, 1<<16), ecs.EventsOf[Expired](sys), sys.Commands()
	ecs.OnAdd(g.world, func(e ecs.Entity, life *Lifetime, cmds *ecs.Commands) {
		timers.After(int(life.Steps)).SendLater(cmds, Expired{e})
	})
	return scheduler.Serial(func() error {
		for expired := range inbox.Read() {
			cmds.Despawn(expired.Entity)
		}
		return nil
	})
}

// shoot fires each loaded gun that has a target.
func (g *game) shoot(sys *scheduler.System) scheduler.Job {
	q, cmds, velocities := ecs.NewQuery(sys), sys.Commands(), ecs.ComponentOf[Velocity](sys)
	guns, pos, near := ecs.Write[Gun](q), ecs.Read[Position](q), space.NewIndex[Body](sys, gunRange, monsters)
	return scheduler.Serial(func() error {
		for gun, p := range ecs.Zip(guns, pos) {
			if gun.Wait--; gun.Wait > 0 {
				continue
			}
			if _, target := near.Nearest(p.point(), gunRange); target != nil {
				aim := target.Position.minus(p.Vector).sized(gun.Speed)
				velocities.SetLater(cmds, g.spawn(cmds, gun.Shot, p.Vector), Velocity{aim})
				gun.Wait = gun.Reload
			}
		}
		return nil
	})
}

// strike lets each weapon hurt the monsters that it reaches.
func strike(sys *scheduler.System) scheduler.Job {
	q, buffers := ecs.NewQuery(sys), sys.ChunkCommands()
	weapons, pos, near := ecs.Read[Weapon](q), ecs.Read[Position](q), space.NewIndex[Body](sys, gunRange, monsters)
	burning, chilled := ecs.ComponentOf[Burning](sys), ecs.ComponentOf[Chilled](sys)
	wounds := scheduler.NewScatter(sys, func(h *Health, damage float32) { h.Points -= damage })
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		cmds, ps := buffers.Of(c), pos.Of(c)
		for i, weapon := range weapons.Of(c) {
			for victim := range near.Within(ps[i].point(), float64(weapon.Reach)) {
				wounds.Of(c).Send(victim, weapon.Damage)
				switch weapon.Element {
				case fire:
					burning.SetLater(cmds, victim, Burning{Left: 70})
				case frost:
					chilled.SetLater(cmds, victim, Chilled{Left: 120})
				}
				if weapon.Missile {
					cmds.Despawn(c.Entities()[i])
				}
			}
		}
	})
}

// burn hurts the burning, until they go out.
func burn(sys *scheduler.System) scheduler.Job {
	q, cmds, effect := ecs.NewQuery(sys), sys.ChunkCommands(), ecs.ComponentOf[Burning](sys)
	burning, health := ecs.Write[Burning](q), ecs.Write[Health](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		bs, hs := burning.Of(c), health.Of(c)
		for i, e := range c.Entities() {
			hs[i].Points -= 0.15
			if bs[i].Left--; bs[i].Left <= 0 {
				effect.RemoveLater(cmds.Of(c), e)
			}
		}
	})
}

// bite lets the monsters that touch the hero hurt it.
func (g *game) bite(sys *scheduler.System) scheduler.Job {
	near, jaws := space.NewIndex[Body](sys, gunRange, monsters), ecs.ReadLookup[Monster](sys)
	return scheduler.Serial(func() error {
		for e := range near.Within(g.hero().point(), touching) {
			g.health.Get(g.run.Hero).Points -= jaws.Get(e).Bite
		}
		return nil
	})
}

// bury removes dead monsters, whose children go with them. Each drops a gem, and its inventory.
func (g *game) bury(sys *scheduler.System) scheduler.Job {
	health, cmds := ecs.Read[Health](ecs.NewQuery(sys, ecs.With[Monster]())), sys.Commands()
	return scheduler.Serial(func() error {
		for e, h := range ecs.Each(health) {
			if h.Points > 0 {
				continue
			}
			at, r := g.positions.Get(e).Vector, sys.Rand(e)
			g.spawn(cmds, "gem", at)
			for item, stack := range g.carries.From(e) {
				for range stack.Count {
					g.spawn(cmds, g.items.Get(item).Kind, at.plus(heading(r.Float64()).times(6)))
				}
			}
			cmds.Despawn(e)
			g.run.Kills++
		}
		return nil
	})
}
