package growth_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type inventory struct {
	Items  []string
	Counts map[int]int
}

// storing returns a trial that takes a world through every kind of checkpoint, and
// into a second one that is built alike.
func storing(name string, size int, build func(n int) *sample) trial {
	return trial{"checkpoints of " + name, linear, size, func(n int) func() {
		s, other := build(n), build(n)
		return func() {
			var file bytes.Buffer
			must(s.Save(&file))
			must(other.Load(&file, ecs.AllowDataLoss(), ecs.MemoryLimit(1<<30)))
			must(s.ExportJSON(&file))
			must(other.ImportJSON(&file))
			var snapshot ecs.Snapshot
			must(s.Snapshot(&snapshot))
			must(other.Restore(&snapshot))
			if s.Hash() != other.Hash() {
				panic("the copy differs")
			}
			other.Reset()
			other.Spawn()
			differences, err := ecs.Diff(s.World, other.World, n)
			must(err)
			_ = differences[0].String()
		}
	}}
}

var checkpointTrials = []trial{
	storing("many entities", 1000, populated),
	storing("many tables", 100, scattered),
	storing("many empty tables", 1000, wandered),
	storing("a wide tree", 500, star),
	storing("a deep tree", 500, func(n int) *sample { return chain(n, true) }),
	storing("an entity of many components", 200, func(n int) *sample {
		s, _ := laden(n)
		return s
	}),
	storing("many types", 200, func(n int) *sample {
		s := populated(n)
		for i, kind := range s.define(n) {
			give(kind, s.entities[i])
		}
		return s
	}),
	storing("many free and reserved slots", 1000, func(n int) *sample {
		s := populated(2 * n)
		s.Reset()
		for range n {
			s.commands.Reserve()
		}
		return s
	}),
	storing("a large value", 1000, func(n int) *sample {
		s := populated(1)
		value := inventory{make([]string, n), map[int]int{}}
		for i := range n {
			value.Counts[i] = i
		}
		ecs.ComponentOf[inventory](s).Set(s.entities[0], value)
		*ecs.WriteResource[inventory](s) = value
		return s
	}),
	storing("many unread changes and events", 500, func(n int) *sample { return backlogged(1, n) }),
	storing("many systems with trackers and inboxes", 100, func(n int) *sample { return backlogged(n, 2) }),

	{"files", linear, 1000, func(n int) func() {
		s := populated(n)
		return func() {
			dir, err := os.MkdirTemp("", "growth")
			must(err)
			defer os.RemoveAll(dir)
			must(s.SaveFile(filepath.Join(dir, "world")))
			must(s.LoadFile(filepath.Join(dir, "world")))
		}
	}},
	{"a scene with many short names of types", linear, 200, func(n int) func() {
		s := populated(0)
		var entities []string
		for i, kind := range s.define(n) {
			if kind.Type().Size() == 8 {
				entities = append(entities, fmt.Sprintf(`{"id":"e%d","components":{"Kind%[1]d":0},"relations":{"likes":"e1"}}`, i))
			}
		}
		return func() { must(s.ImportJSON(strings.NewReader(`{"entities":[` + strings.Join(entities, ",") + "]}"))) }
	}},
}

// backlogged returns a world with systems that each have yet to read about some
// changes and as many events.
func backlogged(systems, changes int) *sample {
	s := populated(changes)
	steps := scheduler.New(s.World, scheduler.Workers(1))
	for i := range systems {
		steps.Add(fmt.Sprint("system", i), func(sys *scheduler.System) scheduler.Job {
			tracker := ecs.NewTracker[health](sys)
			ecs.NewInbox[alarm](sys, changes)
			return scheduler.Serial(func() error {
				read(tracker, -1)
				return nil
			})
		})
	}
	must(steps.Step())
	for i, e := range s.entities {
		if s.health.Set(e, health{-1}); i%2 == 0 {
			s.Despawn(e)
		}
		ecs.EventsOf[alarm](s).Send(alarm{i})
	}
	return s
}
