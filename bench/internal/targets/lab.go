package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
	"github.com/colonnade-ecs/colonnade/ecs"
)

const (
	// cached is the size at which loops are compared, small enough that the loop is timed and not the memory.
	cached  = 16_000
	million = 1_000_000

	fewestTurns = 7
	// shortestTurn outlasts the clock's grain, and a worker's wait for more work.
	shortestTurn = time.Millisecond
)

type (
	position model.Pair
	velocity model.Pair
	// field is a distinct component for each length of the array I.
	field[I any] model.Pair

	mover struct {
		P position
		V velocity
	}
)

var aMover = mover{position{1, 2}, velocity{3, 4}}

func movers(n int) *ecs.World {
	w := ecs.NewWorld()
	ecs.BundleOf[mover](w).SpawnN(n, aMover)
	return w
}

// must stops on an error that this program's own worlds cannot cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// A lab takes the measurements of one target.
type lab struct {
	budget time.Duration
	shrink int
}

func (l *lab) size(n int) int { return max(1, n/l.shrink) }

// A side is one contender.
type side struct {
	op    func()
	reset func() // untimed, before each op; may be nil
	units int    // the time of an op is divided by it
	reps  int    // ops in a turn
}

// turn returns the nanoseconds for each unit.
func (s *side) turn() float64 {
	if s.reset != nil {
		s.reset()
	} else if s.reps > 1 {
		s.op() // to take the cache back from the other side
	}
	start := time.Now()
	for range s.reps {
		s.op()
	}
	return float64(max(time.Since(start), 1)) / float64(s.reps) / float64(s.units)
}

func (s *side) calibrate() {
	s.reps = 1
	s.turn()
	for s.reset == nil && s.turn()*float64(s.reps)*float64(s.units) < float64(shortestTurn) {
		s.reps *= 2
	}
}

func median(xs []float64) float64 {
	sorted := slices.Sorted(slices.Values(xs))
	return (sorted[len(xs)/2] + sorted[(len(xs)-1)/2]) / 2
}

// race gives the sides turns, in a rotating order, and returns the times of each.
func (l *lab) race(sides []side) [][]float64 {
	runtime.GC()
	for i := range sides {
		sides[i].calibrate()
	}
	times := make([][]float64, len(sides))
	for round, start := 0, time.Now(); round < fewestTurns || time.Since(start) < l.budget; round++ {
		for i := range sides {
			i = (i + round) % len(sides)
			times[i] = append(times[i], sides[i].turn())
		}
	}
	return times
}

// ratio returns the time of ours over that of the fastest baseline.
func (l *lab) ratio(ours side, baselines ...side) reading {
	return againstBest(l.race(append([]side{ours}, baselines...)))
}

func againstBest(times [][]float64) reading {
	best := times[1]
	for _, t := range times[2:] {
		if median(t) < median(best) {
			best = t
		}
	}
	ratios := make([]float64, len(best))
	for i := range ratios {
		ratios[i] = times[0][i] / best[i]
	}
	return reading{value: median(ratios), detail: fmt.Sprintf("%s against %s", nanoseconds(median(times[0])), nanoseconds(median(best)))}
}

func nanoseconds(ns float64) string {
	if ns >= 1000 {
		return time.Duration(ns).Round(time.Duration(math.Pow10(int(math.Log10(ns)) - 2))).String()
	}
	return fmt.Sprintf("%.3gns", ns)
}

// speedUp turns a ratio of times into one of speeds.
func (r reading) speedUp() reading {
	r.value = 1 / r.value
	return r
}

func workloadNamed(name string) suite.Workload {
	workloads := suite.Workloads()
	return workloads[slices.IndexFunc(workloads, func(w suite.Workload) bool { return w.Name == name })]
}

// trials is ratio for strategies on a workload of ecsbench, once they have agreed on its result.
func (l *lab) trials(name string, p suite.Params, strategies ...suite.Strategy) reading {
	return l.trialsOf(workloadNamed(name), p, strategies...)
}

func (l *lab) trialsOf(w suite.Workload, p suite.Params, strategies ...suite.Strategy) reading {
	p.Entities, p.Fusion = l.size(p.Entities), true
	var sides []side
	sums := map[uint64]string{}
	for _, s := range strategies {
		t, err := w.Prepare(s, p)
		if err != nil {
			return reading{err: err}
		}
		defer t.Close()
		t.Play(1)
		if sums[t.Checksum()] = s.Name; len(sums) > 1 {
			return reading{err: fmt.Errorf("the checksums differ: %v", sums)}
		}
		sides = append(sides, side{op: t.Op, reset: t.Reset, units: t.Units})
	}
	return l.ratio(sides[0], sides[1:]...)
}
