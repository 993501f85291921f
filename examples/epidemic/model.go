package main

import (
	"math"
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/kernel"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// An agent is Susceptible, then Infected, and once it has recovered it is neither.
type (
	Susceptible struct{}
	Infected    struct{}
	// A Contact is an edge between two agents. There is one in each direction.
	Contact struct{}
)

// simulate does one run. The study gives each core a run of its own, so one worker is enough.
func simulate(p Parameters, seed uint64) (Results, error) {
	return simulateWith(p, seed, scheduler.Workers(1))
}

func simulateWith(p Parameters, seed uint64, options ...scheduler.Option) (Results, error) {
	w := ecs.NewWorld(ecs.Seed(seed))
	if err := populate(w, p); err != nil {
		return Results{}, err
	}
	s := scheduler.New(w, options...)
	defer s.Close()
	s.Add("spread and recover", spread(p))

	var r Results
	ill, spared := ecs.NewQuery(w, ecs.With[Infected]()), ecs.NewQuery(w, ecs.With[Susceptible]())
	for ; ill.Count() > 0; r.Days++ {
		r.Peak = max(r.Peak, float64(ill.Count())/float64(p.Agents))
		if err := s.Step(); err != nil {
			return Results{}, err
		}
	}
	r.FinalSize = float64(p.Agents-spared.Count()) / float64(p.Agents)
	return r, nil
}

// firstCases returns the number of agents that are infected at the start.
func (p Parameters) firstCases() int { return max(1, int(math.Round(p.Initial*float64(p.Agents)))) }

// dailyChance returns the chance that an infected agent infects a given contact in a day.
// Unlike math.Exp, kernel.Exp has the same bits on every processor.
func (p Parameters) dailyChance() float64 { return 1 - kernel.Exp(-p.Beta) }

// populate spawns the agents, and joins pairs of them at random.
func populate(w *ecs.World, p Parameters) error {
	agents := make([]ecs.Entity, 0, p.Agents)
	ecs.BundleOf[struct{ Infected }](w).SpawnFunc(p.firstCases(), func(_ int, e ecs.Entity, _ *struct{ Infected }) {
		agents = append(agents, e)
	})
	ecs.BundleOf[struct{ Susceptible }](w).SpawnFunc(p.Agents-len(agents), func(_ int, e ecs.Entity, _ *struct{ Susceptible }) {
		agents = append(agents, e)
	})
	contacts, r := ecs.EdgesOf[Contact](w), rand.New(rand.NewPCG(w.Seed(), 0))
	for range int(p.Contacts * float64(p.Agents) / 2) {
		a, b := agents[r.IntN(p.Agents)], agents[r.IntN(p.Agents)]
		if err := contacts.Set(a, b, Contact{}); err != nil {
			return err
		}
		if err := contacts.Set(b, a, Contact{}); err != nil {
			return err
		}
	}
	return nil
}

// spread is one day. Commands apply when the system ends, so an agent that is infected
// today infects others from tomorrow.
func spread(p Parameters) func(*scheduler.System) scheduler.Job {
	return func(sys *scheduler.System) scheduler.Job {
		ill, contacts := ecs.NewQuery(sys, ecs.With[Infected]()), ecs.EdgesOf[Contact](sys)
		susceptible, infected := ecs.ComponentOf[Susceptible](sys), ecs.ComponentOf[Infected](sys)
		atRisk, buffers, chance := ecs.ReadLookup[Susceptible](sys), sys.ChunkCommands(), p.dailyChance()
		return scheduler.PerChunk(ill, func(c ecs.Chunk) {
			cmds := buffers.Of(c)
			for _, agent := range c.Entities() {
				r := sys.Rand(agent)
				for other := range contacts.From(agent) {
					if r.Float64() < chance && atRisk.Has(other) {
						susceptible.RemoveLater(cmds, other)
						infected.SetLater(cmds, other, Infected{})
					}
				}
				if r.Float64() < p.Recovery {
					infected.RemoveLater(cmds, agent)
				}
			}
		})
	}
}
