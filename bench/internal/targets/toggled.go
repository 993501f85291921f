package main

import (
	"errors"
	"io/fs"
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/bench/internal/rival"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
	"github.com/colonnade-ecs/colonnade/bench/internal/tables"
	"github.com/colonnade-ecs/colonnade/ecs"
)

func toggledTargets() []target {
	return []target{
		{"toggled/effects", "the scenario status-effects, time against bitmask", atMost(1, "x"), statusEffects},
		{"toggled/exclude-5", "a loop without a toggled tag that 5% of 16k have, time against an ordinary tag", atMost(1.5, "x"), excluding(cached, 0.05)},
		{"toggled/exclude-5/1M", "the same at 1M", atMost(1.5, "x"), excluding(million, 0.05)},
		{"toggled/exclude-none", "the same at 16k, where none has the tag", atMost(1.05, "x"), excluding(cached, 0)},
	}
}

func statusEffects(l *lab) reading {
	// The program runs at the root of the repository, and its test in this folder.
	for _, folder := range []string{"bench/scenarios", "../../scenarios"} {
		switch w, err := suite.LoadScenario(folder + "/status-effects.toml"); {
		case err == nil:
			return l.trialsOf(w, suite.Params{Entities: w.Entities}, tables.Toggled, rival.Bitmask)
		case !errors.Is(err, fs.ErrNotExist):
			return reading{err: err}
		}
	}
	return reading{skipped: true, detail: "run it at the root of the repository"}
}

type (
	frozen        struct{}
	toggledFrozen struct{ ecs.Toggled }
)

func excluding(entities int, share float64) func(*lab) reading {
	return func(l *lab) reading {
		ours, ordinary := withoutTag[toggledFrozen](l.size(entities), share), withoutTag[frozen](l.size(entities), share)
		if ours.units != ordinary.units {
			return reading{err: errors.New("the two queries match different numbers of entities")}
		}
		return l.ratio(ours, ordinary)
	}
}

// withoutTag moves those of n entities that lack a tag, which a random share of them have.
// No tag changes between loops, so the query finds its rows once.
func withoutTag[Tag any](n int, share float64) side {
	w, random := ecs.NewWorld(), rand.New(rand.NewPCG(1, 1))
	bundle, tags := ecs.BundleOf[mover](w), ecs.ComponentOf[Tag](w)
	var tag Tag
	// The tag has been in use, even if no entity has it now.
	w.Despawn(tags.Bundle().Spawn(tag))
	for i := range n {
		if e := bundle.Spawn(aMover); i > 0 && random.Float64() < share {
			tags.Set(e, tag)
		}
	}
	q := ecs.NewQuery(w, ecs.Without[Tag]())
	pos, vel := ecs.Write[position](q), ecs.Read[velocity](q)
	return side{units: q.Count(), op: func() { moveChunks(q, pos, vel) }}
}

//go:noinline
func moveChunks(q *ecs.Query, pos ecs.Column[position], vel ecs.Column[velocity]) {
	for c := range q.Chunks() {
		ps, vs := pos.Of(c), vel.Of(c)
		for i := range ps {
			ps[i].X += vs[i].X
			ps[i].Y += vs[i].Y
		}
	}
}
