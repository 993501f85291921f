package bench_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
)

var (
	benchEntities = flag.Int("entities", 16_000, "the N of each benchmarked workload")
	benchWorkers  = flag.Int("workers", 1, "workers for the benchmarked workloads that have a scheduler")
	benchFusion   = flag.Bool("fusion", true, "let the benchmarked strategies fuse systems")
)

func BenchmarkWorkload(b *testing.B) {
	for _, w := range suite.Workloads() {
		benchmarkStrategies(b, w)
	}
}

func BenchmarkScenario(b *testing.B) {
	paths, err := filepath.Glob("scenarios/*.toml")
	if err != nil {
		b.Fatal(err)
	}
	for _, path := range paths {
		w, err := suite.LoadScenario(path)
		if err != nil {
			b.Fatal(err)
		}
		benchmarkStrategies(b, w)
	}
}

// benchmarkStrategies fails if two strategies disagree after their warm-up.
func benchmarkStrategies(b *testing.B, w suite.Workload) {
	p := suite.Params{Entities: *benchEntities, Workers: *benchWorkers, Fusion: *benchFusion, Seed: 1}
	b.Run("workload="+w.Name, func(b *testing.B) {
		byChecksum := map[uint64]string{}
		for _, s := range suite.Strategies() {
			if !w.Supports(s) {
				continue
			}
			// The name is the one that ecsbench gives, so that compare pairs the two.
			name := fmt.Sprintf("strategy=%s/entities=%d", s.Name, p.Entities)
			if p.Workers > 1 && w.Honours(suite.AxisWorkers) {
				name += fmt.Sprint("/workers=", p.Workers)
			}
			b.Run(name, func(b *testing.B) {
				trial, err := w.Prepare(s, p)
				if err != nil {
					b.Fatal(err)
				}
				defer trial.Close()
				trial.Play(2)
				if byChecksum[trial.Checksum()] = s.Name; len(byChecksum) > 1 {
					b.Fatalf("strategies disagree: %v", byChecksum)
				}
				runtime.GC()
				benchmarkTrial(b, trial)
			})
		}
	})
}

func benchmarkTrial(b *testing.B, trial *suite.Trial) {
	b.ReportAllocs()
	if trial.Reset == nil {
		for b.Loop() {
			trial.Op()
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(trial.Units), "ns/entity")
		return
	}
	// StopTimer stops the world twice an op, which would swamp a short one, and would
	// let a slow Reset run the benchmark far past -benchtime. So the benchmark's clock
	// runs on, and the op's own figures replace those that it would report.
	var timed time.Duration
	for b.Loop() {
		trial.Reset()
		start := time.Now()
		trial.Op()
		timed += time.Since(start)
	}
	b.ReportMetric(float64(timed)/float64(b.N), "ns/op")
	b.ReportMetric(float64(timed)/float64(b.N)/float64(trial.Units), "ns/entity")

	var before, after runtime.MemStats
	trial.Reset()
	runtime.ReadMemStats(&before)
	trial.Op()
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64(after.Mallocs-before.Mallocs), "allocs/op")
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc), "B/op")
}
