package vec

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

//go:noinline
func bareAdd(ps, vs []point) {
	for i := range ps {
		ps[i].X += vs[i].X
		ps[i].Y += vs[i].Y
	}
}

// BenchmarkAddAgainstBaselines interleaves Add with a bare loop, and with copy
// as the measure of streaming bandwidth over the same two arrays. It reports
// median speed-ups over each.
func BenchmarkAddAgainstBaselines(b *testing.B) {
	view := ViewOf[point, float64]()
	for _, rows := range []int{4, 32, 64, 256, 4096, 16_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			ps, vs := make([]point, rows), slices.Repeat([]point{{1, 2}}, rows)
			calls := max(1, 200_000/rows)
			timed := func(f func()) float64 {
				began := time.Now()
				for range calls {
					f()
				}
				return float64(time.Since(began)) / float64(calls*rows)
			}
			var own, overBare, overCopy []float64
			for b.Loop() {
				add := timed(func() { Add(view.Floats(ps), view.Floats(vs)) })
				own = append(own, add)
				overBare = append(overBare, timed(func() { bareAdd(ps, vs) })/add)
				overCopy = append(overCopy, timed(func() {
					// In pieces, or copy would bypass the cache on large arrays.
					for i := 0; i < rows; i += 64 {
						copy(ps[i:min(i+64, rows)], vs[i:])
					}
				})/add)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(own), "ns/row")
			b.ReportMetric(median(overBare), "x-bare")
			b.ReportMetric(median(overCopy), "x-copy")
		})
	}
}

func median(x []float64) float64 {
	slices.Sort(x)
	return x[len(x)/2]
}

func BenchmarkOperations(b *testing.B) {
	b.Run("float32", benchmarkOperations[float32])
	b.Run("float64", benchmarkOperations[float64])
}

func benchmarkOperations[F Float](b *testing.B) {
	for _, op := range operations[F]() {
		for _, n := range []int{64, 8192} {
			b.Run(fmt.Sprint(op.name, "/", n), func(b *testing.B) {
				x, y := ordinary[F](1, n), slices.Repeat([]F{1}, n)
				b.SetBytes(int64(n * width[F]()))
				for b.Loop() {
					op.call(x, y, 1)
				}
			})
		}
	}
}
