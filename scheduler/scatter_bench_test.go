package scheduler_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// BenchmarkScatter has 1M entities aim at random ones of 512² targets.
func BenchmarkScatter(b *testing.B) {
	const senders, targets = 1_000_000, 512 * 512
	type aim struct {
		Cell   int
		Entity ecs.Entity
	}
	type ground struct{ Cells []A }
	add := func(a *A, x float64) { a.X += x }
	jobs := map[string]func(*scheduler.System, *ecs.Query, ecs.Column[aim]) scheduler.Job{
		"cells": func(sys *scheduler.System, q *ecs.Query, aims ecs.Column[aim]) scheduler.Job {
			scatter := scheduler.NewCellScatter(sys, func(g *ground) []A { return g.Cells }, add)
			return scheduler.PerChunk(q, func(c ecs.Chunk) {
				out := scatter.Of(c)
				for _, a := range aims.Of(c) {
					out.Send(a.Cell, 1)
				}
			})
		},
		"entities": func(sys *scheduler.System, q *ecs.Query, aims ecs.Column[aim]) scheduler.Job {
			scatter := scheduler.NewScatter(sys, add)
			return scheduler.PerChunk(q, func(c ecs.Chunk) {
				out := scatter.Of(c)
				for _, a := range aims.Of(c) {
					out.Send(a.Entity, 1)
				}
			})
		},
		"lookup": func(sys *scheduler.System, q *ecs.Query, aims ecs.Column[aim]) scheduler.Job {
			as := ecs.WriteLookup[A](sys)
			return scheduler.PerChunk(q, func(c ecs.Chunk) {
				for _, a := range aims.Of(c) {
					as.Get(a.Entity).X++
				}
			})
		},
		"contend": func(sys *scheduler.System, q *ecs.Query, aims ecs.Column[aim]) scheduler.Job {
			return scheduler.Contend(sys, q, func(c ecs.Chunk, prizes []int) {
				for i, a := range aims.Of(c) {
					prizes[i] = a.Cell
				}
			}, func(ecs.Chunk, []int) {})
		},
	}
	for _, name := range []string{"cells", "entities", "lookup", "contend"} {
		for _, workers := range []int{1, 2} {
			b.Run(fmt.Sprintf("%s/workers=%d", name, workers), func(b *testing.B) {
				w, s := start(b, 0, scheduler.Workers(workers))
				ecs.WriteResource[ground](w).Cells = make([]A, targets)
				r, entities := rand.New(rand.NewPCG(1, 2)), make([]ecs.Entity, targets)
				ecs.BundleOf[struct{ A }](w).SpawnFunc(targets, func(i int, e ecs.Entity, _ *struct{ A }) { entities[i] = e })
				ecs.BundleOf[struct{ Aim aim }](w).SpawnFunc(senders, func(_ int, _ ecs.Entity, v *struct{ Aim aim }) {
					cell := r.IntN(targets)
					v.Aim = aim{cell, entities[cell]}
				})
				s.Add(name, func(sys *scheduler.System) scheduler.Job {
					q := ecs.NewQuery(sys)
					return jobs[name](sys, q, ecs.Read[aim](q))
				})
				steps(b, s, 4)
				b.ReportAllocs()
				for b.Loop() {
					must(s.Step())
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/senders, "ns/send")
			})
		}
	}
}
