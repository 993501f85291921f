package scheduler_test

import (
	"context"
	"fmt"
	"log"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// say returns a system that prints a word and its step count.
func say(word string) func(*scheduler.System) scheduler.Job {
	return func(sys *scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error {
			fmt.Println(word, sys.Steps())
			return nil
		})
	}
}

func ExampleScheduler_Group() {
	s := scheduler.New(ecs.NewWorld(), scheduler.Named("fixed"))
	defer s.Close()
	play := s.Group("play")
	physics := s.Group("physics", play, scheduler.Repeat(2))
	s.Add("input", say("input"))
	s.Add("steer", say("steer"), play)
	s.Add("move", say("move"), physics)

	for _, change := range []func(string){s.Resume, s.Pause, s.Resume} {
		change("play")
		if err := s.Step(); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// input 0
	// steer 0
	// move 0
	// move 1
	// input 1
	// input 2
	// steer 1
	// move 2
	// move 3
}

func ExampleNamed() {
	w := ecs.NewWorld()
	frame := scheduler.New(w, scheduler.Named("frame"), scheduler.NotSaved())
	defer frame.Close()
	fixed := scheduler.New(w, scheduler.Named("fixed"))
	defer fixed.Close()
	play := fixed.Group("play")
	fixed.Add("move", say("move"), play)
	paused := func() bool { return fixed.Status("play").Paused }
	frame.Add("open menu", say("open menu"), scheduler.Upon(paused))

	for _, change := range []func(string){fixed.Resume, fixed.Pause, fixed.Pause, fixed.Resume} {
		change("play")
		for _, s := range []*scheduler.Scheduler{fixed, frame} {
			if err := s.Step(); err != nil {
				log.Fatal(err)
			}
		}
	}
	// Output:
	// move 0
	// open menu 1
	// move 1
}

type Blast struct{ Radius int }

func ExampleScheduler_Group_events() {
	s := scheduler.New(ecs.NewWorld())
	defer s.Close()
	play := s.Group("play")
	s.Add("light the fuse", func(sys *scheduler.System) scheduler.Job {
		blasts, cmds := ecs.EventsOf[Blast](sys), sys.Commands()
		return scheduler.Serial(func() error {
			blasts.After(3).SendLater(cmds, Blast{Radius: 5})
			return nil
		})
	}, play, scheduler.Startup())
	s.Add("explode", func(sys *scheduler.System) scheduler.Job {
		blasts := ecs.NewInbox[Blast](sys, 16)
		return scheduler.Serial(func() error {
			for blast := range blasts.Read() {
				fmt.Println(blast, "in step", sys.Steps())
			}
			return nil
		})
	}, play)

	for _, change := range []func(string){s.Resume, s.Pause, s.Resume} {
		change("play")
		if err := s.Run(context.Background(), 2); err != nil {
			log.Fatal(err)
		}
	}
	// Output: {5} in step 3
}
