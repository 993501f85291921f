package docs

import (
	"math"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

func TestBulletsHitUnshieldedEnemiesInReach(t *testing.T) {
	type (
		Position struct{ X, Y float64 }
		Shield   struct{ Up bool }
		Bullet   struct{}
		Enemy    struct{}
		Target   struct {
			Position
			Shield
		}
	)
	const reach = 1

	w := ecs.NewWorld()
	spawn := func(x float64, shielded, enemy bool) ecs.Entity {
		e := ecs.BundleOf[Target](w).Spawn(Target{Position{X: x}, Shield{shielded}})
		if enemy {
			ecs.ComponentOf[Enemy](w).Set(e, Enemy{})
		}
		return e
	}
	ecs.ComponentOf[Bullet](w).Set(spawn(0, false, false), Bullet{})
	near, far, shielded, friend := spawn(-1, false, true), spawn(1.1, false, true), spawn(0.5, true, true), spawn(0.5, false, false)

	s := scheduler.New(w, scheduler.Checked())
	defer s.Close()
	s.Add("hit", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys, ecs.With[Bullet]())
		pos, cmds := ecs.Read[Position](q), sys.ChunkCommands()
		enemies := space.NewIndex[Target](sys, reach, space.Where(ecs.With[Enemy]()))
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for _, p := range pos.Of(c) {
				for enemy, target := range enemies.Within(space.Point{X: p.X, Y: p.Y}, reach) {
					if !target.Shield.Up {
						cmds.Of(c).Despawn(enemy)
					}
				}
			}
		})
	})
	if err := s.Step(); err != nil {
		t.Fatal(err)
	}
	if w.Alive(near) || !w.Alive(far) || !w.Alive(shielded) || !w.Alive(friend) {
		t.Errorf("alive: near %v, far %v, shielded %v, friend %v", w.Alive(near), w.Alive(far), w.Alive(shielded), w.Alive(friend))
	}
}

func TestAHunterFindsTheNearestOfItsOwnKind(t *testing.T) {
	type (
		Position struct{ X, Y float64 }
		Seen     struct{ Position }
	)
	const reach = 5

	w := ecs.NewWorld()
	spawn := func(x float64) ecs.Entity { return ecs.BundleOf[Seen](w).Spawn(Seen{Position{X: x}}) }
	a, b, c, alone := spawn(0), spawn(3), spawn(4), spawn(20)
	want := map[ecs.Entity]ecs.Entity{a: b, b: c, c: b, alone: {}}

	s := scheduler.New(w, scheduler.Checked())
	defer s.Close()
	s.Add("hunt", func(sys *scheduler.System) scheduler.Job {
		pos, index := ecs.Read[Position](ecs.NewQuery(sys)), space.NewIndex[Seen](sys, reach)
		return scheduler.Serial(func() error {
			for self, p := range ecs.Each(pos) {
				nearest, least := ecs.Entity{}, math.Inf(1)
				for e, other := range index.Within(space.Point{X: p.X, Y: p.Y}, reach) {
					dx, dy := other.X-p.X, other.Y-p.Y
					if square := float64(dx*dx) + float64(dy*dy); e != self && square < least {
						nearest, least = e, square
					}
				}
				if nearest != want[self] {
					t.Errorf("%v finds %v, want %v", self, nearest, want[self])
				}
			}
			return nil
		})
	})
	if err := s.Step(); err != nil {
		t.Fatal(err)
	}
}
