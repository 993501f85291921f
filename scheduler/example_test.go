package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Mover    struct {
		Position
		Velocity
	}
)

func movers(n int) *ecs.World {
	w := ecs.NewWorld(ecs.Seed(1))
	ecs.BundleOf[Mover](w).SpawnN(n, Mover{Velocity: Velocity{1, 2}})
	return w
}

func move(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	pos, vel := ecs.Write[Position](q), ecs.Read[Velocity](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		ps, vs := pos.Of(c), vel.Of(c)
		for i := range ps {
			ps[i].X += vs[i].X
			ps[i].Y += vs[i].Y
		}
	})
}

func Example() {
	w := movers(100_000)
	s := scheduler.New(w)
	defer s.Close()
	s.Add("move", move)
	if err := s.Run(context.Background(), 10); err != nil {
		log.Fatal(err)
	}
	for _, p := range ecs.Each(ecs.Read[Position](ecs.NewQuery(w))) {
		fmt.Println(*p)
		break
	}
	// Output: {10 20}
}

func ExampleReduce() {
	s := scheduler.New(movers(100_000))
	defer s.Close()
	s.Add("momentum", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		vel := ecs.Read[Velocity](q)
		fold := func(c ecs.Chunk) (sum float64) {
			for _, v := range vel.Of(c) {
				sum += v.Y
			}
			return sum
		}
		add := func(a, b float64) float64 { return a + b }
		return scheduler.Reduce(q, 0, fold, add, func(sum float64) { fmt.Println(sum) })
	})
	if err := s.Step(); err != nil {
		log.Fatal(err)
	}
	// Output: 200000
}

func ExampleSystem_ChunkCommands() {
	w := movers(100_000)
	s := scheduler.New(w)
	defer s.Close()
	s.Add("decay", func(sys *scheduler.System) scheduler.Job {
		q, cmds := ecs.NewQuery(sys), sys.ChunkCommands()
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for _, e := range c.Entities() {
				if r := sys.Rand(e); r.Float64() < 0.1 {
					cmds.Of(c).Despawn(e)
				}
			}
		})
	})
	if err := s.Run(context.Background(), 5); err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.Len(), "are left, on any machine")
	// Output: 59178 are left, on any machine
}

func Example_fusedMultiplyAdd() {
	x, k, y := -1.0, 0.1, 10.0
	x += float64(k * y) // two roundings everywhere; x += k * y may round once
	fmt.Println(x)
	// Output: 0
}

func ExampleClock() {
	s := scheduler.New(movers(1))
	defer s.Close()
	clock := scheduler.NewClock(s, 10*time.Millisecond, 5)
	for _, frame := range []time.Duration{25 * time.Millisecond, time.Second} {
		steps, err := clock.Advance(frame)
		fmt.Println(steps, clock.Fraction(), err)
	}
	// Output:
	// 2 0.5 <nil>
	// 5 0.5 <nil>
}

func ExampleScheduler_Plan() {
	s := scheduler.New(movers(1))
	defer s.Close()
	s.Add("move", move)
	s.Add("move again", move)
	s.Add("chase", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		vel, places := ecs.Write[Velocity](q), ecs.ReadLookup[Position](sys)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for i, e := range c.Entities() {
				vel.Of(c)[i].X = -places.Get(e).X
			}
		})
	})
	text, err := s.Plan()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
	// Output:
	// stage 1
	//   "move" + "move again": fused, on all workers
	// stage 2 waits: "move" writes scheduler_test.Position and "chase" reads scheduler_test.Position through a lookup
	//   "chase": on all workers
}

func ExampleChecked() {
	s := scheduler.New(movers(1), scheduler.Checked())
	defer s.Close()
	s.Add("brake", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		vel := ecs.Read[Velocity](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) { clear(vel.Of(c)) })
	})
	if err := s.Step(); errors.Is(err, scheduler.ErrAccess) {
		fmt.Println(err)
	}
	// Output: scheduler: system "brake" failed in step 0: undeclared access: it changed scheduler_test.Velocity of entity 1v1, which it may only read: declare the column with Write or WriteOptional
}
