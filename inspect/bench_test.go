package inspect_test

import (
	"context"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// ocean returns a million fish, one in twenty hungry, and a grid. Its step is about the
// cheapest that touches them all: one scalar system that moves each, on one worker.
func ocean(b *testing.B) (*ecs.World, *scheduler.Scheduler) {
	w, r := ecs.NewWorld(), rand.New(rand.NewPCG(1, 2))
	var hungry []ecs.Entity
	ecs.BundleOf[fish](w).SpawnFunc(1_000_000, func(_ int, e ecs.Entity, f *fish) {
		*f = fish{Position: Position{X: r.Float32(), Y: r.Float32()}, Velocity: Velocity{X: r.Float32(), Y: r.Float32()}, Energy: Energy(r.IntN(100))}
		if r.IntN(20) == 0 {
			hungry = append(hungry, e)
		}
	})
	for _, e := range hungry {
		ecs.ComponentOf[Hungry](w).Set(e, Hungry{Since: r.Float32()})
	}
	space.NewGrid[Water](w, space.Lattice{X: 1000, Y: 1000})
	s := scheduler.New(w, scheduler.Workers(1))
	b.Cleanup(s.Close)
	s.Add("swim", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		positions, velocities := ecs.Write[Position](q), ecs.Read[Velocity](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			at := positions.Of(c)
			for i, v := range velocities.Of(c) {
				at[i].X, at[i].Y = at[i].X+v.X, at[i].Y+v.Y
			}
		})
	})
	return w, s
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}

// BenchmarkPagesOfAMillion times each request to a program that steps without a break, from
// its arrival to the end of its reply, with its wait for a step to end. The figure "steps"
// is that time over the time of a step, which is taken in turn with it.
func BenchmarkPagesOfAMillion(b *testing.B) {
	_, s := ocean(b)
	handler := inspect.Handler(s)
	background(b, func(ctx context.Context) error { return s.RunUntil(ctx, nil) })
	for _, page := range [][]string{
		{"world", "world"},
		{"entity", "entity", "entity", "500000v1"},
		{"systems", "systems"},
		{"last-page", "entities", "from", "999950"},
		{"condition", "entities", "filter", "Energy < 50"},
		{"toggled", "entities", "filter", "Hungry.Since > 0.5"},
		{"picture", "points", "x", "Position.X", "y", "Position.Y", "colour", "Energy"},
		{"picture-condition", "points", "x", "Position.X", "y", "Position.Y", "filter", "Energy < 50"},
		{"picture-toggled", "points", "x", "Position.X", "y", "Position.Y", "filter", "!Hungry"},
		{"grid", "grid", "field", "Grid[Water].Warmth"},
	} {
		b.Run(page[0], func(b *testing.B) {
			var answers, steps []time.Duration
			for b.Loop() {
				recorder, began := httptest.NewRecorder(), time.Now()
				recorder.Body = nil // discards it
				if handler.ServeHTTP(recorder, request(get, page[1], page[2:]...)); recorder.Code != http.StatusOK {
					b.Fatal(recorder.Code)
				}
				answers = append(answers, time.Since(began))
				time.Sleep(25 * time.Millisecond) // as a page waits between requests
				must(s.Between(b.Context(), func() { steps = append(steps, s.Stats()[0].Job.Last) }))
			}
			b.ReportMetric(median(answers), "ns/op")
			b.ReportMetric(median(answers)/median(steps), "steps")
		})
	}
}

// BenchmarkStepOfAMillion times a step with each thing that a page can turn on.
func BenchmarkStepOfAMillion(b *testing.B) {
	for _, action := range []string{"nothing", "watch", "nan", "history"} {
		b.Run(action, func(b *testing.B) {
			_, s := ocean(b)
			if c := idle(b, s); action != "nothing" {
				c.do(action, "on", "true", "entity", "500000v1")
			}
			must(s.Run(b.Context(), 10))
			for b.Loop() {
				must(s.Step())
			}
		})
	}
}
