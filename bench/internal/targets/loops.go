package main

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/bench/internal/rival"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
	"github.com/colonnade-ecs/colonnade/bench/internal/tables"
	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/ecs"
)

func loopTargets() []target {
	iterate := func(s suite.Strategy) func(*lab) reading {
		return func(l *lab) reading { return l.trials("iterate", suite.Params{Entities: cached}, s, rival.Slices) }
	}
	return []target{
		{"iterate/zip", "Zip at 16k, time against bare slices", atMost(1.1, "x"), iterate(tables.Rows)},
		{"iterate/chunks", "Chunks at 16k, time against bare slices", atMost(1.05, "x"), iterate(tables.Columns)},
		{"iterate/vec", "vec at 16k, speed against bare slices", atLeast(1.9, "x"), func(l *lab) reading {
			return iterate(tables.SIMD)(l).speedUp()
		}},
		{"iterate/bandwidth", "vec at 1M, share of the streaming bandwidth", atLeast(0.9, "x"), bandwidth},
		columnTarget(3, (*wide).sum3, (*bare).sum3),
		columnTarget(4, (*wide).sum4, (*bare).sum4),
		columnTarget(6, (*wide).sum6, (*bare).sum6),
		columnTarget(8, (*wide).sum8, (*bare).sum8),
	}
}

// bandwidth takes as the machine's the better of a copy and an addition over flat
// arrays of the same size, counting the bytes read and written, as ecsbench does.
func bandwidth(l *lab) reading {
	n := l.size(million)
	q := ecs.NewQuery(movers(n))
	pos, vel := ecs.Write[position](q), ecs.Read[velocity](q)
	posView, velView := vec.ViewOf[position, float64](), vec.ViewOf[velocity, float64]()
	// Each side has arrays of its own, or one would leave them in the cache for the next.
	flat := make([]float64, 8*n)
	vec.Fill(flat, 1)
	dst, src, column := flat[:2*n], flat[2*n:4*n], 16*n
	copyTo, copyFrom := flat[4*n:6*n], flat[6*n:]
	times := l.race([]side{
		{units: 3 * column, op: func() {
			for c := range q.Chunks() {
				vec.Add(posView.Floats(pos.Of(c)), velView.Floats(vel.Of(c)))
			}
		}},
		{units: 3 * column, op: func() { vec.Add(dst, src) }},
		{units: 2 * column, op: func() { copy(copyTo, copyFrom) }},
	})
	r := againstBest(times).speedUp()
	r.detail = fmt.Sprintf("%.1f GB/s against %.1f adding and %.1f copying", 1/median(times[0]), 1/median(times[1]), 1/median(times[2]))
	return r
}
