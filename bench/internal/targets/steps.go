package main

import (
	"fmt"
	"math"
	"runtime"
	"sync"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/rival"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
	"github.com/colonnade-ecs/colonnade/bench/internal/tables"
	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func stepTargets() []target {
	one, two := suite.Params{Entities: million, Workers: 1}, suite.Params{Entities: million, Workers: 2}
	targets := []target{
		{"frame/scalar", "fused scalar systems at 1M on one worker, speed against six bare loops", atLeast(1.3, "x"), func(l *lab) reading {
			return l.trials("frame", one, tables.Columns, rival.Slices).speedUp()
		}},
		{"frame/vec-by-hand", "fused vec systems at 1M on two workers, time against the kernels fused by hand on two goroutines", atMost(1.1, "x"), twoCores(func(l *lab) reading {
			return l.trials("frame", two, tables.SIMD, fusedByHand(32), fusedByHand(64), fusedByHand(128), fusedByHand(256))
		})},
		{"step/compute", "a compute-bound system, speed on two workers against one", atLeast(1.8, "x"), twoCores(compute)},
	}
	for _, workers := range []int{1, 2, 8} {
		what := fmt.Sprintf("20 systems over 100 entities with Workers(%d), time against calling them by hand", workers)
		targets = append(targets, target{fmt.Sprint("step/small-", workers), what, atMost(2, "x"), func(l *lab) reading {
			return smallStep(l, workers)
		}})
	}
	return targets
}

func twoCores(measure func(*lab) reading) func(*lab) reading {
	return func(l *lab) reading {
		if runtime.GOMAXPROCS(0) < 2 {
			return reading{skipped: true, detail: "needs two cores"}
		}
		return measure(l)
	}
}

// fusedByHand is bare slices, with each of two goroutines running every system over one tile after another.
func fusedByHand(tileRows int) suite.Strategy {
	return suite.Strategy{Name: fmt.Sprint("tiles of ", tileRows), AppendOnly: true, New: func(cfg model.Config) model.Store {
		return &handFused{Store: rival.Slices.New(cfg), config: cfg, tileLanes: 2 * tileRows}
	}}
}

type handFused struct {
	model.Store
	config    model.Config
	tileLanes int
}

func (h *handFused) Step() {
	type kernel struct {
		dst, src []float64
		k        float64
	}
	var kernels []kernel
	lanes := 2 * h.Len()
	for _, sys := range h.config.Systems {
		// With one kind of entity, the first one's component starts the whole column.
		t := sys.Terms[0]
		dst, _ := h.Get(0, t.Dst)
		src, _ := h.Get(0, t.Src)
		kernels = append(kernels, kernel{model.Lanes(dst[:lanes*model.LaneBytes]), model.Lanes(src[:lanes*model.LaneBytes]), t.K})
	}
	part := func(from, to int) {
		for lo := from; lo < to; lo += h.tileLanes {
			hi := min(lo+h.tileLanes, to)
			for i := range kernels {
				k := &kernels[i]
				vec.AddScaled(k.dst[lo:hi], k.src[lo:hi], k.k)
			}
		}
	}
	half := lanes / 2 / h.tileLanes * h.tileLanes
	var wg sync.WaitGroup
	wg.Go(func() { part(half, lanes) })
	part(0, half)
	wg.Wait()
}

func stepping(s *scheduler.Scheduler, units int) side {
	return side{op: func() { must(s.Step()) }, units: units}
}

func compute(l *lab) reading {
	n := l.size(100_000)
	var sides [2]side
	for i, workers := range []int{2, 1} {
		s := scheduler.New(movers(n), scheduler.Workers(workers))
		defer s.Close()
		s.Add("roots", func(sys *scheduler.System) scheduler.Job {
			q := ecs.NewQuery(sys)
			pos := ecs.Write[position](q)
			return scheduler.PerChunk(q, func(c ecs.Chunk) {
				ps := pos.Of(c)
				for i := range ps {
					for range 16 {
						ps[i].X = math.Sqrt(ps[i].X + ps[i].Y)
					}
				}
			})
		})
		sides[i] = stepping(s, n)
	}
	return l.ratio(sides[0], sides[1]).speedUp()
}

// moveJob returns a query over the movers, and the body of a system that moves them.
//
//go:noinline
func moveJob(scope ecs.Scope) (*ecs.Query, func(ecs.Chunk)) {
	q := ecs.NewQuery(scope)
	pos, vel := ecs.Write[position](q), ecs.Read[velocity](q)
	return q, func(c ecs.Chunk) {
		ps, vs := pos.Of(c), vel.Of(c)
		for i := range ps {
			ps[i].X += vs[i].X
			ps[i].Y += vs[i].Y
		}
	}
}

// moving returns a loop over w's movers, with no scheduler.
//
//go:noinline
func moving(w *ecs.World) func() {
	q, job := moveJob(w)
	return func() {
		for c := range q.Chunks() {
			job(c)
		}
	}
}

func smallStep(l *lab, workers int) reading {
	const systems, entities = 20, 100
	s, plain := scheduler.New(movers(entities), scheduler.Workers(workers)), movers(entities)
	defer s.Close()
	var byHand [systems]func()
	for i := range byHand {
		s.Add(fmt.Sprint("move ", i), func(sys *scheduler.System) scheduler.Job { return scheduler.PerChunk(moveJob(sys)) })
		byHand[i] = moving(plain)
	}
	return l.ratio(stepping(s, 1), side{units: 1, op: func() {
		for _, system := range byHand {
			system()
		}
	}})
}
