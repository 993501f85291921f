// Package hot holds the loops that the inlining test compiles. It imports only
// ecs and vec, as a program would.
package hot

import (
	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/ecs"
)

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Mover    struct {
		Position
		Velocity
	}
)

func HotChunks(q *ecs.Query, pos ecs.Column[Position], vel ecs.Column[Velocity]) {
	for c := range q.Chunks() {
		ps, vs, es := pos.Of(c), vel.Of(c), c.Entities()
		for i := range ps {
			ps[i].X += vs[i].X + float64(es[i].Slot()) // no bounds check
		}
	}
}

func HotJob(c ecs.Chunk, pos ecs.Column[Position], vel ecs.Column[Velocity]) {
	ps, vs := pos.Of(c), vel.Of(c)
	for i := range c.Len() {
		ps[i].X += vs[i].X // no bounds check
	}
}

func HotFloats(c ecs.Chunk, pos ecs.Column[Position], view vec.View[Position, float64]) []float64 {
	return view.Floats(pos.Of(c))
}

func HotZip(pos ecs.Column[Position], vel ecs.Column[Velocity]) {
	for p, v := range ecs.Zip(pos, vel) {
		p.X += v.X
	}
}

func HotEach(pos ecs.Column[Position]) {
	for e, p := range ecs.Each(pos) {
		p.X += float64(e.Slot())
	}
}

func HotGet(w *ecs.World, pos ecs.Component[Position], vel ecs.Lookup[Velocity], e ecs.Entity) float64 {
	if w.Alive(e) && pos.Has(e) && vel.Has(e) {
		return pos.Get(e).X + vel.Get(e).X
	}
	return 0
}

func Change(w *ecs.World, movers ecs.Bundle[Mover], vel ecs.Component[Velocity], cmds *ecs.Commands) {
	e := movers.Spawn(Mover{})
	movers.Set(e, Mover{})
	movers.SpawnN(2, Mover{})
	movers.SpawnLater(cmds, Mover{})
	vel.Set(w.Clone(e, 1)[0], Velocity{})
	vel.SetLater(cmds, e, Velocity{})
}
