package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

//go:embed prefabs.json
var prefabsJSON []byte

// A game is the world, and the schedule of fixed steps that changes it. It knows nothing of frames.
type game struct {
	world   *ecs.World
	fixed   *scheduler.Scheduler
	prefabs map[Prefab]*ecs.Scene
	// stick returns where the player steers in a step.
	stick func(step uint64) Vector
	// last is the step at which the game ends, if the hero lives that long.
	last uint64

	run       *Run
	positions ecs.Component[Position]
	health    ecs.Component[Health]
	items     ecs.Component[Item]
	carries   ecs.Edges[Carries]
}

// newGame returns a game without entities. Call start, or load a checkpoint.
func newGame(seed, last uint64, prefabs []byte, options ...scheduler.Option) (*game, error) {
	w := ecs.NewWorld(ecs.Seed(seed))
	g := &game{
		world: w, fixed: scheduler.New(w, append(options, scheduler.Named("fixed"))...), stick: player, last: last,
		run: ecs.WriteResource[Run](w), positions: ecs.ComponentOf[Position](w), health: ecs.ComponentOf[Health](w),
		items: ecs.ComponentOf[Item](w), carries: ecs.EdgesOf[Carries](w),
	}
	play := g.fixed.Group("play", scheduler.When(func() bool { return !g.over() }))
	g.fixed.Add("steer", g.steer, play)
	g.fixed.Add("waves", g.waves, play)
	g.fixed.Add("expire", g.expire, play)
	g.fixed.Add("jostle", jostle, play)
	g.fixed.Add("think", think, play)
	g.fixed.Add("chill", chill, play)
	g.fixed.Add("move", move, play)
	g.fixed.Add("follow", follow, play)
	g.fixed.Add("shoot", g.shoot, play)
	g.fixed.Add("strike", strike, play)
	g.fixed.Add("bite", g.bite, play)
	g.fixed.Add("burn", burn, play)
	g.fixed.Add("bury", g.bury, play)
	g.fixed.Add("collect", g.collect, play)
	g.fixed.Add("spend", g.spend, play)
	ecs.ComponentOf[Sprite](w) // a scene may hold only types that the world has met, and no system above uses this one
	if err := g.readPrefabs(prefabs); err != nil {
		g.fixed.Close()
		return nil, err
	}
	return g, nil
}

// readPrefabs makes a scene of each member of a JSON object. From then on, whatever the world
// reads has its names checked and its images found, whether it is a scene or a saved game.
func (g *game) readPrefabs(text []byte) (err error) {
	var texts map[Prefab]json.RawMessage
	if err := json.Unmarshal(text, &texts); err != nil {
		return fmt.Errorf("prefabs: %w", err)
	}
	ecs.OnLoad(g.world, func(name *Prefab) error {
		if texts[*name] == nil {
			return fmt.Errorf("no prefab is named %q", *name)
		}
		return nil
	})
	ecs.OnLoad(g.world, func(s *Sprite) error {
		if s.Image = images[s.Name]; s.Image == nil {
			return fmt.Errorf("no image is named %q", s.Name)
		}
		return nil
	})
	g.prefabs = map[Prefab]*ecs.Scene{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if g.prefabs[name], err = ecs.ReadScene(g.world, bytes.NewReader(texts[name])); err != nil {
			return fmt.Errorf("prefab %q: %w", name, err)
		}
	}
	return nil
}

// start spawns the hero, the plan of the waves, and so many monsters that roam the land around.
func (g *game) start(roamers int) error {
	cmds, r := ecs.NewCommands(g.world), scheduler.NewRand(g.world.Seed())
	g.run.Hero = g.spawn(cmds, "hero", Vector{})
	g.prefabs["waves"].SpawnLater(cmds)
	kinds, shares := []Prefab{"zombie", "bat", "brute"}, []float64{68, 20, 12}
	for i := range roamers {
		distance := 22 * math.Sqrt(float64(40+i)) // which spreads them evenly, around a clearing
		g.spawn(cmds, kinds[r.Weighted(shares)], heading(r.Float64()).times(float32(distance)))
	}
	return cmds.Apply()
}

// spawn records an instance of a prefab, and returns its first entity.
func (g *game) spawn(cmds *ecs.Commands, name Prefab, at Vector) ecs.Entity {
	e := g.prefabs[name].SpawnLater(cmds).Entity("")
	g.positions.SetLater(cmds, e, Position{at})
	return e
}

func (g *game) hero() Vector { return g.positions.Get(g.run.Hero).Vector }
func (g *game) step() uint64 { return g.fixed.Status("play").Steps }
func (g *game) paused() bool { return g.fixed.Status("play").Paused }
func (g *game) over() bool   { return g.step() >= g.last || g.dead() }

func (g *game) dead() bool {
	h := g.health.Get(g.run.Hero)
	return h == nil || h.Points <= 0
}

// steer is the only way in for the player.
func (g *game) steer(sys *scheduler.System) scheduler.Job {
	velocities := ecs.WriteLookup[Velocity](sys)
	return scheduler.Serial(func() error {
		velocities.Get(g.run.Hero).Vector = g.stick(sys.Steps()).times(0.7)
		return nil
	})
}

// player stands in for a person, who walks in a wide loop and changes course now and then.
func player(step uint64) Vector { return heading(float64(step/15) / 50) }
