package checkpoint_test

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// BenchmarkCheckpoint times each operation on a million entities, in turns with
// a plain copy of their bytes, and reports the ratio as "copies". An entity has
// 40 bytes: its handle and two components. In the shuffled world, rows are in no
// order of slots, as after long churn.
func BenchmarkCheckpoint(b *testing.B) {
	const n, entityBytes = 1_000_000, 40
	src, dst := bytes.Repeat([]byte{1}, n*entityBytes), bytes.Repeat([]byte{2}, n*entityBytes)
	for _, order := range []string{"fresh", "shuffled"} {
		w, random := ecs.NewWorld(), rand.New(rand.NewPCG(1, 2))
		ecs.BundleOf[mover](w).SpawnFunc(n, func(_ int, _ ecs.Entity, m *mover) { m.Position.X = random.Float64() })
		if order == "shuffled" {
			ecs.Sort(ecs.Write[Position](ecs.NewQuery(w)), func(p *Position) float64 { return p.X })
		}
		var snapshot ecs.Snapshot
		file := bytes.NewBuffer(saved(b, w))
		for _, op := range []struct {
			name string
			run  func() error
		}{
			{"Snapshot", func() error { return w.Snapshot(&snapshot) }},
			{"Restore", func() error { return w.Restore(&snapshot) }},
			{"Save", func() error { file.Reset(); return w.Save(file) }},
			{"Hash", func() error { w.Hash(); return nil }},
			{"Load", func() error { return w.Load(bytes.NewReader(file.Bytes())) }},
		} {
			b.Run(order+"/"+op.name, func(b *testing.B) {
				must(b, w.Snapshot(&snapshot))
				for range 10 { // until the heap has stopped growing
					must(b, op.run())
				}
				b.ReportAllocs()
				var copying, working time.Duration
				for b.Loop() {
					start := time.Now()
					copy(dst, src)
					middle := time.Now()
					if err := op.run(); err != nil {
						b.Fatal(err)
					}
					copying, working = copying+middle.Sub(start), working+time.Since(middle)
				}
				b.ReportMetric(float64(working.Nanoseconds())/float64(b.N), "ns/op")
				b.ReportMetric(float64(working)/float64(copying), "copies")
			})
		}
	}
}
