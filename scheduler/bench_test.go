package scheduler_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A rival is a baseline, and the unit under which the ratio to it is reported.
type rival struct {
	unit string
	run  func()
}

// race interleaves a step with its rivals, batch calls at a time, and reports the
// medians of its time and of how many times as fast as each rival it is.
func race(b *testing.B, s *scheduler.Scheduler, batch int, rivals ...rival) {
	timed := func(run func()) float64 {
		began := time.Now()
		for range batch {
			run()
		}
		return float64(time.Since(began)) / float64(batch)
	}
	step := func() { must(s.Step()) }
	for range 8 {
		step()
	}
	samples := map[string][]float64{}
	for b.Loop() {
		ours := timed(step)
		samples["ns/op"] = append(samples["ns/op"], ours)
		for _, r := range rivals {
			samples[r.unit] = append(samples[r.unit], timed(r.run)/ours)
		}
	}
	for unit, values := range samples {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}

type (
	xy     = struct{ X, Y float64 }
	accel  xy
	drag   xy
	heat   xy
	place  xy
	speed  xy
	moving struct {
		Accel accel
		Drag  drag
		Heat  heat
		Place place
		Speed speed
	}
)

const gain = 1e-3

//go:noinline
func addScaled[X, Y ~xy](xs []X, ys []Y) {
	ys = ys[:len(xs)]
	for i := range xs {
		x, y := xy(xs[i]), xy(ys[i])
		xs[i] = X{x.X + float64(gain*y.X), x.Y + float64(gain*y.Y)}
	}
}

func addSystem[X, Y ~xy](s *scheduler.Scheduler, simd bool) {
	s.Add(fmt.Sprintf("%T+=%T", X{}, Y{}), func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		xs, ys := ecs.Write[X](q), ecs.Read[Y](q)
		if !simd {
			return scheduler.PerChunk(q, func(c ecs.Chunk) { addScaled(xs.Of(c), ys.Of(c)) })
		}
		xv, yv := vec.ViewOf[X, float64](), vec.ViewOf[Y, float64]()
		return scheduler.PerChunk(q, func(c ecs.Chunk) { vec.AddScaled(xv.Floats(xs.Of(c)), yv.Floats(ys.Of(c)), gain) })
	})
}

// frame returns six systems over five components, each x += gain·y.
func frame(b *testing.B, n int, simd bool, options ...scheduler.Option) *scheduler.Scheduler {
	w := ecs.NewWorld()
	ecs.BundleOf[moving](w).SpawnN(n, moving{Drag: drag{1, 1}})
	s := scheduler.New(w, options...)
	b.Cleanup(s.Close)
	addSystem[accel, drag](s, simd)
	addSystem[speed, accel](s, simd)
	addSystem[speed, drag](s, simd)
	addSystem[place, speed](s, simd)
	addSystem[heat, speed](s, simd)
	addSystem[heat, place](s, simd)
	return s
}

// bare is the frame on plain slices, staggered as columns are.
type bare struct{ a, d, h, p, v []xy }

func newBare(n int) bare {
	array := func(stagger int) []xy { return slices.Repeat([]xy{{1, 1}}, n+256)[stagger*4:][:n] }
	return bare{array(0), array(9), array(18), array(27), array(36)}
}

func (f bare) loops() {
	addScaled(f.a, f.d)
	addScaled(f.v, f.a)
	addScaled(f.v, f.d)
	addScaled(f.p, f.v)
	addScaled(f.h, f.v)
	addScaled(f.h, f.p)
}

// fused runs the SIMD kernels over tiles, on two goroutines.
func (f bare) fused(tile int) func() {
	floats := vec.ViewOf[xy, float64]().Floats
	part := func(from, to int) {
		for ; from < to; from += tile {
			end := min(from+tile, to)
			a, d, h, p, v := floats(f.a[from:end]), floats(f.d[from:end]), floats(f.h[from:end]), floats(f.p[from:end]), floats(f.v[from:end])
			vec.AddScaled(a, d, gain)
			vec.AddScaled(v, a, gain)
			vec.AddScaled(v, d, gain)
			vec.AddScaled(p, v, gain)
			vec.AddScaled(h, v, gain)
			vec.AddScaled(h, p, gain)
		}
	}
	return func() {
		var other sync.WaitGroup
		other.Go(func() { part(0, len(f.a)/2) })
		part(len(f.a)/2, len(f.a))
		other.Wait()
	}
}

func stepping(s *scheduler.Scheduler) func() { return func() { must(s.Step()) } }

// The target is 1.3 x-bare.
func BenchmarkFrameScalarOneWorker(b *testing.B) {
	const n = 1_000_000
	race(b, frame(b, n, false, scheduler.Workers(1)), 1, rival{"x-bare", newBare(n).loops})
}

// The target is 0.9 of the best x-hand, whose number is the rows in its tile.
func BenchmarkFrameSIMDTwoWorkers(b *testing.B) {
	const n = 1_000_000
	race(b, frame(b, n, true, scheduler.Workers(2)), 2, rival{"x-bare", newBare(n).loops},
		rival{"x-hand32", newBare(n).fused(32)}, rival{"x-hand64", newBare(n).fused(64)}, rival{"x-hand128", newBare(n).fused(128)},
		rival{"x-hand1024", newBare(n).fused(1024)}, rival{"x-hand4096", newBare(n).fused(4096)})
}

// No fixed tile should beat the chosen one by much, at any size.
func BenchmarkTile(b *testing.B) {
	for _, n := range []int{1000, 4000, 16_000, 100_000, 1_000_000} {
		for _, simd := range []bool{false, true} {
			b.Run(fmt.Sprintf("entities=%d/simd=%t", n, simd), func(b *testing.B) {
				var rivals []rival
				for _, rows := range []int{32, 64, 128, 256, 1024, 4032} {
					s := frame(b, n, simd, scheduler.Workers(1), scheduler.Tiles(rows))
					rivals = append(rivals, rival{fmt.Sprintf("x-tile%04d", rows), stepping(s)})
				}
				race(b, frame(b, n, simd, scheduler.Workers(1)), 1+500_000/n, rivals...)
			})
		}
	}
}

// Two workers should never be much slower than one.
func BenchmarkThreshold(b *testing.B) {
	for _, n := range []int{1000, 2000, 4000, 8000, 16_000, 64_000} {
		b.Run(fmt.Sprintf("entities=%d", n), func(b *testing.B) {
			race(b, frame(b, n, false, scheduler.Workers(2)), 50,
				rival{"x-one-worker", stepping(frame(b, n, false, scheduler.Workers(1)))},
				rival{"x-always-spread", stepping(frame(b, n, false, scheduler.Workers(2), scheduler.Threshold(0)))})
		})
	}
}

// The target is 1.8 x-one-worker.
func BenchmarkComputeBound(b *testing.B) {
	for _, shape := range []struct{ entities, tables, work int }{{100, 1, 4000}, {100_000, 1, 8}, {100_000, 8, 8}} {
		b.Run(fmt.Sprintf("entities=%d/tables=%d", shape.entities, shape.tables), func(b *testing.B) {
			build := func(workers int) *scheduler.Scheduler {
				w, s := start(b, 0, scheduler.Workers(workers))
				for i := range shape.entities {
					e := w.Spawn()
					kinds[0].set(w, e, 1)
					for bit, k := range kinds[1:] {
						if shape.tables > 1 && i%(3+4*bit) == 0 { // tables of very uneven sizes
							k.set(w, e, 0)
						}
					}
				}
				s.Add("compute", writing(func(_ ecs.Chunk, as []A) {
					for i, a := range as {
						for range shape.work {
							a.X = math.Sin(a.X) + 1
						}
						as[i] = a
					}
				}))
				return s
			}
			race(b, build(2), 1, rival{"x-one-worker", stepping(build(1))})
		})
	}
}

// The target is 0.5 x-by-hand: a step takes under twice as long as the same
// functions called in plain loops over their queries.
func BenchmarkTwentySmallSystems(b *testing.B) {
	for _, job := range []string{"fused", "unfused", "serial", "recording"} {
		for _, workers := range []int{1, 2, 64} {
			b.Run(fmt.Sprintf("job=%s/workers=%d", job, workers), func(b *testing.B) {
				w, s := start(b, 0, scheduler.Workers(workers), scheduler.Fusion(job == "fused"))
				ecs.BundleOf[moving](w).SpawnN(100, moving{Speed: speed{1, 1}})
				var byHand []func() error
				for i := range 20 {
					s.Add(fmt.Sprint("system", i), func(sys *scheduler.System) scheduler.Job {
						q := ecs.NewQuery(sys)
						places, speeds := ecs.Write[place](q), ecs.Read[speed](q)
						move := func(c ecs.Chunk) {
							ps, vs := places.Of(c), speeds.Of(c)
							for i := range ps {
								ps[i].X += vs[i].X
								ps[i].Y += vs[i].Y
							}
						}
						if job == "recording" {
							sys.ChunkCommands()
						}
						moveAll := loopOver(q, move)
						byHand = append(byHand, moveAll)
						return choose(job == "serial", scheduler.Serial(moveAll), scheduler.PerChunk(q, move))
					})
				}
				race(b, s, 320, rival{"x-by-hand", func() {
					for _, run := range byHand {
						must(run())
					}
				}})
			})
		}
	}
}

//go:noinline
func loopOver(q *ecs.Query, run func(ecs.Chunk)) func() error {
	return func() error {
		for c := range q.Chunks() {
			run(c)
		}
		return nil
	}
}

// The time for one system should not grow with their number.
func BenchmarkManySystems(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprintf("systems=%d", n), func(b *testing.B) {
			_, s := start(b, 1, scheduler.Workers(1))
			for i := range n {
				s.Add(fmt.Sprint(i), writing(func(_ ecs.Chunk, as []A) { as[0].X++ }))
			}
			steps(b, s, 8)
			for b.Loop() {
				must(s.Step())
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(n), "ns/system")
		})
	}
}

func BenchmarkRand(b *testing.B) {
	_, s := start(b, 16_000, scheduler.Workers(1))
	s.Add("draw", func(sys *scheduler.System) scheduler.Job {
		return writing(func(c ecs.Chunk, as []A) {
			for i, e := range c.Entities() {
				r := sys.Rand(e)
				as[i].X = r.Float64()
			}
		})(sys)
	})
	for b.Loop() {
		must(s.Step())
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/16_000, "ns/entity")
}
