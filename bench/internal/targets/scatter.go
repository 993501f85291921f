package main

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func scatterTargets() []target {
	return []target{
		{"scatter/cpu", "1M floats into 512² cells on one worker, time against a bare += loop", atMost(5, "x"), func(l *lab) reading {
			return scatterAgainstLoop(l, 1)
		}},
		{"scatter/cpu-2", "the same on two workers, twice the time against that loop", atMost(5, "x"), twoCores(func(l *lab) reading {
			return scatterAgainstLoop(l, 2)
		})},
		{"scatter/workers", "the same with about 100 ns of work a row, speed on two workers against one", atLeast(1.7, "x"), twoCores(func(l *lab) reading {
			drops := rain(l.size(million))
			two, _ := scattering(drops, 2, costlyRoots)
			defer two.Close()
			one, _ := scattering(drops, 1, costlyRoots)
			defer one.Close()
			return l.ratio(stepping(two, len(drops)), stepping(one, len(drops))).speedUp()
		})},
	}
}

const (
	groundCells = 512 * 512
	costlyRoots = 24
)

type (
	drop struct {
		Cell   int
		Amount float64
	}
	ground struct{ Cells []float64 }
)

func rain(n int) []drop {
	r, drops := rand.New(rand.NewPCG(1, 2)), make([]drop, n)
	for i := range drops {
		drops[i] = drop{r.IntN(groundCells), r.Float64()}
	}
	return drops
}

// scattering returns a scheduler whose step adds each drop to its cell, after taking some square roots of it.
func scattering(drops []drop, workers, roots int) (*scheduler.Scheduler, []float64) {
	w := ecs.NewWorld()
	ecs.BundleOf[struct{ D drop }](w).SpawnFunc(len(drops), func(i int, _ ecs.Entity, e *struct{ D drop }) { e.D = drops[i] })
	cells := make([]float64, groundCells)
	ecs.WriteResource[ground](w).Cells = cells
	s := scheduler.New(w, scheduler.Workers(workers))
	s.Add("rain", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		column := ecs.Read[drop](q)
		soak := scheduler.NewCellScatter(sys, func(g *ground) []float64 { return g.Cells }, func(cell *float64, amount float64) { *cell += amount })
		return scheduler.PerChunk(q, func(c ecs.Chunk) { fall(column.Of(c), soak.Of(c), roots) })
	})
	return s, cells
}

func fall(drops []drop, to scheduler.CellSender[float64], roots int) {
	if roots == 0 {
		for _, d := range drops {
			to.Send(d.Cell, d.Amount)
		}
		return
	}
	for _, d := range drops {
		for range roots {
			d.Amount = math.Sqrt(d.Amount + 1)
		}
		to.Send(d.Cell, d.Amount)
	}
}

//go:noinline
func fallBare(drops []drop, cells []float64) {
	for _, d := range drops {
		cells[d.Cell] += d.Amount
	}
}

// scatterAgainstLoop counts every worker as busy throughout, which bounds the CPU time.
func scatterAgainstLoop(l *lab, workers int) reading {
	drops, want := rain(l.size(million)), make([]float64, groundCells)
	s, cells := scattering(drops, workers, 0)
	defer s.Close()
	must(s.Step())
	if fallBare(drops, want); !slices.Equal(cells, want) {
		return reading{err: errors.New("the sums differ from the loop's")}
	}
	return l.ratio(stepping(s, max(len(drops)/workers, 1)), side{units: len(drops), op: func() { fallBare(drops, want) }})
}
