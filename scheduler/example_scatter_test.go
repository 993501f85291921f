package scheduler_test

import (
	"fmt"
	"log"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	Health struct{ Points float64 }
	Attack struct {
		Target ecs.Entity
		Damage float64
	}
)

// skirmish returns a world in which three entities attack a fourth.
func skirmish() (w *ecs.World, victim ecs.Entity) {
	w = ecs.NewWorld()
	victim = w.Spawn()
	ecs.ComponentOf[Health](w).Set(victim, Health{100})
	ecs.BundleOf[struct{ Attack }](w).SpawnN(3, struct{ Attack }{Attack{victim, 10}})
	return w, victim
}

func ExampleNewScatter() {
	w, victim := skirmish()
	s := scheduler.New(w)
	defer s.Close()
	s.Add("fight", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		attacks := ecs.Read[Attack](q)
		wounds := scheduler.NewScatter(sys, func(h *Health, damage float64) { h.Points -= damage })
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			out := wounds.Of(c)
			for _, a := range attacks.Of(c) {
				out.Send(a.Target, a.Damage)
			}
		})
	})
	if err := s.Step(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(ecs.ComponentOf[Health](w).Get(victim).Points)
	// Output: 70
}

func ExampleContend() {
	w, victim := skirmish()
	s := scheduler.New(w)
	defer s.Close()
	s.Add("catch", func(sys *scheduler.System) scheduler.Job {
		q, cmds := ecs.NewQuery(sys), sys.ChunkCommands()
		attacks := ecs.Write[Attack](q)
		want := func(c ecs.Chunk, prey []ecs.Entity) {
			for i, a := range attacks.Of(c) {
				prey[i] = a.Target
			}
		}
		award := func(c ecs.Chunk, prey []ecs.Entity) {
			for i, caught := range prey {
				if caught != (ecs.Entity{}) {
					attacks.Of(c)[i].Damage *= 2
					cmds.Of(c).Despawn(caught)
				}
			}
		}
		return scheduler.Contend(sys, q, want, award)
	})
	if err := s.Step(); err != nil {
		log.Fatal(err)
	}
	total := 0.0
	for _, a := range ecs.Each(ecs.Read[Attack](ecs.NewQuery(w))) {
		total += a.Damage
	}
	fmt.Println(w.Alive(victim), total)
	// Output: false 40
}
