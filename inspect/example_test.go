package inspect_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type Tank struct{ Fuel, Range float64 }

// leaking returns a scheduler whose one entity runs out of fuel, which a system then divides by.
func leaking() (*scheduler.Scheduler, ecs.Entity) {
	w := ecs.NewWorld()
	car, s := w.Spawn(), scheduler.New(w)
	tank := ecs.ComponentOf[Tank](w).Set(car, Tank{Fuel: 2})
	s.Add("burn", func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error { tank.Fuel--; return nil })
	})
	s.Add("estimate", func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error { tank.Range = 10 * tank.Fuel / tank.Fuel; return nil })
	})
	return s, car
}

func ExampleServe() {
	s, _ := leaking()
	defer s.Close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	server, err := inspect.Serve(s, "localhost:8080")
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	fmt.Println("open", server.URL)

	if err := s.Run(ctx, 1_000_000); err != nil {
		log.Print(err)
	}
	if err := inspect.Wait(ctx, s); err != nil { // keeps the world on show until Ctrl-C
		log.Print(err)
	}
}

func ExampleWatch() {
	s, car := leaking()
	defer s.Close()

	stop := inspect.Watch(s, car, func(c inspect.Change) { fmt.Println(c) })
	defer stop()
	if err := s.Step(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// step 0: system "burn" changed Tank.Fuel from 2 to 1
	// step 0: system "estimate" changed Tank.Range from 0 to 10
}

func ExampleStopAtNaN() {
	s, _ := leaking()
	defer s.Close()

	inspect.StopAtNaN(s)
	err := s.Run(context.Background(), 100)
	if found, ok := errors.AsType[*inspect.NaNError](err); ok {
		fmt.Println(found.Step, found.System, found.Entity, found.Field)
	}
	// Output: 1 estimate 1v1 Tank.Range
}
