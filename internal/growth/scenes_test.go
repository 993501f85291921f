package growth_test

import (
	"bytes"
	"strings"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// respawning returns a trial that makes both kinds of scene of a world's one tree, and spawns them.
func respawning(name string, build func(n int) *sample) trial {
	return trial{"scenes of " + name, linear, 500, func(n int) func() {
		s := build(n)
		return func() {
			var text bytes.Buffer
			must(s.ExportJSON(&text))
			before, bound := s.Len(), 0
			defer ecs.OnLoad(s.World, func(*health) error { bound++; return nil })()
			read, err := ecs.ReadScene(s.World, &text)
			must(err)
			captured, err := ecs.CaptureScene(s.World, s.entities[0])
			must(err)
			first, second := read.Spawn(), captured.SpawnLater(s.commands)
			must(s.commands.Apply())
			for _, e := range s.entities {
				expect(s.health.Get(first.Entity(e.String())).N, s.health.Get(second.Entity(e.String())).N)
			}
			expect(bound, before)
		}
	}}
}

type (
	mood interface{ calm() bool }
	rage struct{ At ecs.Entity }
)

func (rage) calm() bool { return false }

var sceneTrials = []trial{
	respawning("a wide tree", star),
	respawning("a deep tree", func(n int) *sample { return chain(n, true) }),

	storing("many interfaces", 500, func(n int) *sample {
		type temper struct{ Mood mood }
		ecs.RegisterInterface[mood](rage{})
		s := populated(n)
		for _, e := range s.entities {
			ecs.ComponentOf[temper](s).Set(e, temper{rage{e}})
		}
		return s
	}),
	{"registering a type again", constant, 1000, func(n int) func() {
		populated(n)
		return func() { ecs.RegisterInterface[mood](rage{}) }
	}},
	{"a small scene in a large world", constant, 1000, func(n int) func() {
		s := star(n)
		read, err := ecs.ReadScene(s.World, strings.NewReader(`{"entities": [{"id": "a"}, {"relations": {"ChildOf": "a"}}]}`))
		must(err)
		return func() {
			captured, err := ecs.CaptureScene(s.World, s.entities[1])
			must(err)
			s.Despawn(captured.Spawn().Entity(""))
			s.Despawn(read.Spawn().Entity("a"))
		}
	}},
}
