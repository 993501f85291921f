package growth_test

import (
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

var chanceTrials = []trial{
	{"draws with a large parameter", constant, 1000, func(n int) func() {
		w := populated(n)
		return func() {
			w.Reseed(2)
			r := scheduler.NewRand(w.Seed())
			for range 1000 {
				_, _, _, _ = r.Poisson(float64(n)), r.Binomial(n, 0.3), r.Gamma(float64(n), 1), r.ExpFloat64()
			}
		}
	}},
	{"choices among many", linear, 1000, func(n int) func() {
		r, weights := scheduler.NewRand(1), make([]float64, n)
		weights[n-1] = 1
		return func() {
			expect(r.Weighted(weights), n-1)
			r.Shuffle(n, func(int, int) {})
		}
	}},
	{"orders by key and by chance", linear, 1000, func(n int) func() {
		type rank struct {
			Health int
			Entity ecs.Entity
		}
		q, r := ecs.NewQuery(populated(n)), scheduler.NewRand(1)
		h := ecs.Read[health](q)
		key := func(c ecs.Chunk, row int) rank { return rank{h.Of(c)[row].N, c.Entities()[row]} }
		return func() {
			rows := 0
			for range ecs.SortedBy(h, key) {
				rows++
			}
			for range scheduler.Shuffled(h, &r) {
				rows++
			}
			ecs.SortBy(q, key)
			expect(rows, 2*n)
		}
	}},
	{"one component for another", constant, 1000, func(n int) func() {
		type marking struct {
			M marked
			_ ecs.Absent[health]
		}
		s := populated(n)
		return func() {
			e := s.health.Bundle().Spawn(health{})
			ecs.BundleOf[marking](s).Set(e, marking{})
			s.Despawn(e)
		}
	}},
}
