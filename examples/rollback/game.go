package main

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// The components. The arena is a square, and time is in steps.
type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Ship     struct{ Player, Reload, Hits int }
	Shot     struct {
		Owner ecs.Entity
		Life  int
	}
)

// An Input is what one player holds down during one step.
type Input struct {
	X, Y int8 // -1, 0 or 1
	Fire bool
}

// Inputs is the resource that holds both players' input for the coming step.
type Inputs [2]Input

type shipBundle struct {
	Position
	Velocity
	Ship
}

type shotBundle struct {
	Position
	Velocity
	Shot
}

const (
	arena     = 100.0
	thrust    = 0.06
	damping   = 0.94
	reload    = 6
	flight    = 25 // steps that a shot takes to reach where it was aimed
	hitRadius = 5
	knockback = 0.4
)

// A game is a duel between two ships. Its state is all in the world, and depends
// only on the seed and the inputs. It knows nothing of the network.
type game struct {
	world     *ecs.World
	scheduler *scheduler.Scheduler
	inputs    *Inputs
	ships     [2]ecs.Entity
}

func newGame(seed uint64, options ...scheduler.Option) *game {
	w := ecs.NewWorld(ecs.Seed(seed))
	g := &game{world: w, scheduler: scheduler.New(w, options...), inputs: ecs.WriteResource[Inputs](w)}
	for player, at := range []Position{{30, 30}, {70, 70}} {
		g.ships[player] = ecs.BundleOf[shipBundle](w).Spawn(shipBundle{Position: at, Ship: Ship{Player: player}})
	}
	g.scheduler.Add("steer", steer)
	g.scheduler.Add("fire", g.fire)
	g.scheduler.Add("move", move)
	g.scheduler.Add("hit", hit)
	return g
}

func (g *game) step(inputs Inputs) error {
	*g.inputs = inputs
	return g.scheduler.Step()
}

// steer converts each product before adding it, as all float code here does. That
// keeps the compiler from fusing the two on some processors and not on others,
// which would let an arm64 peer drift from an amd64 one.
func steer(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	ship, vel, inputs := ecs.Read[Ship](q), ecs.Write[Velocity](q), ecs.ReadResource[Inputs](sys)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		vs := vel.Of(c)
		for i, s := range ship.Of(c) {
			in := inputs[s.Player]
			vs[i].X = float64(damping*vs[i].X) + float64(thrust*float64(in.X))
			vs[i].Y = float64(damping*vs[i].Y) + float64(thrust*float64(in.Y))
		}
	})
}

// fire shoots at the other ship, with some scatter. A replayed step draws the same
// random numbers, and its shots get the same handles.
func (g *game) fire(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	ship, positions, inputs := ecs.Write[Ship](q), ecs.ReadLookup[Position](sys), ecs.ReadResource[Inputs](sys)
	shots, cmds := ecs.BundleOf[shotBundle](sys), sys.Commands()
	return scheduler.Serial(func() error {
		for e, s := range ecs.Each(ship) {
			if s.Reload = max(s.Reload-1, 0); s.Reload > 0 || !inputs[s.Player].Fire {
				continue
			}
			s.Reload = reload
			r, from, to := sys.Rand(e), positions.Get(e), positions.Get(g.ships[1-s.Player])
			aim := func(distance float64) float64 { return (distance + float64(hitRadius*r.NormFloat64())) / flight }
			shots.SpawnLater(cmds, shotBundle{*from, Velocity{aim(to.X - from.X), aim(to.Y - from.Y)}, Shot{e, 2 * flight}})
		}
		return nil
	})
}

func move(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	pos, vel := ecs.Write[Position](q), ecs.Write[Velocity](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		ps, vs := pos.Of(c), vel.Of(c)
		for i := range ps {
			ps[i].X, vs[i].X = bounce(ps[i].X, vs[i].X)
			ps[i].Y, vs[i].Y = bounce(ps[i].Y, vs[i].Y)
		}
	})
}

// bounce moves along one axis, or turns back at a wall.
func bounce(x, v float64) (float64, float64) {
	if x+v < 0 || x+v > arena {
		return x, -v
	}
	return x + v, v
}

// hit ends the shots that are spent or strike a ship, which they push.
func hit(sys *scheduler.System) scheduler.Job {
	shots, ships := ecs.NewQuery(sys), ecs.NewQuery(sys)
	shot, shotPos, shotVel := ecs.Write[Shot](shots), ecs.Read[Position](shots), ecs.Read[Velocity](shots)
	ship, shipPos, shipVel := ecs.Write[Ship](ships), ecs.Read[Position](ships), ecs.Write[Velocity](ships)
	cmds := sys.Commands()

	strike := func(owner ecs.Entity, at Position, push Velocity) bool {
		for c := range ships.Chunks() {
			for i, p := range shipPos.Of(c) {
				dx, dy := p.X-at.X, p.Y-at.Y
				if c.Entities()[i] != owner && float64(dx*dx)+float64(dy*dy) < hitRadius*hitRadius {
					ship.Of(c)[i].Hits++
					v := &shipVel.Of(c)[i]
					v.X += float64(knockback * push.X)
					v.Y += float64(knockback * push.Y)
					return true
				}
			}
		}
		return false
	}
	return scheduler.Serial(func() error {
		for c := range shots.Chunks() {
			ss, ps, vs := shot.Of(c), shotPos.Of(c), shotVel.Of(c)
			for i, e := range c.Entities() {
				if ss[i].Life--; ss[i].Life == 0 || strike(ss[i].Owner, ps[i], vs[i]) {
					cmds.Despawn(e)
				}
			}
		}
		return nil
	})
}
