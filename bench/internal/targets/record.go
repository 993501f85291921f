package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/record"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func recordTargets() []target {
	const against = ", speed against encoding/csv with strconv"
	return []target{
		{"record/csv", "1M rows of four float64 to CSV" + against, atLeast(2, "x"), recording("ours.csv")},
		{"record/parquet", "1M rows of four float64 to Parquet" + against, atLeast(5, "x"), recording("ours.parquet")},
	}
}

type (
	sample  struct{ A, B, C, D float64 }
	sampled struct{ S sample }
)

// recording times ten steps of 100,000 entities, from making the file to closing it.
func recording(name string) func(*lab) reading {
	const steps = 10
	return func(l *lab) reading {
		dir, err := os.MkdirTemp("", "targets")
		if err != nil {
			return reading{err: err}
		}
		defer os.RemoveAll(dir)
		n, w, random := l.size(million/steps), ecs.NewWorld(), rand.New(rand.NewPCG(1, 2))
		ecs.BundleOf[sampled](w).SpawnFunc(n, func(_ int, _ ecs.Entity, b *sampled) {
			b.S = sample{1000 * random.Float64(), 1000 * random.Float64(), random.NormFloat64(), random.NormFloat64()}
		})
		empty := func() { must(errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))) }
		ours := func() {
			s := scheduler.New(w)
			defer s.Close()
			rec := record.New(w, s)
			record.Entities[sampled](rec, filepath.Join(dir, name))
			for range steps {
				must(s.Step())
			}
			must(rec.Close())
		}
		byHand := func() { must(writeByHand(w, filepath.Join(dir, "theirs.csv"), steps)) }
		return l.ratio(side{op: ours, reset: empty, units: n * steps}, side{op: byHand, reset: empty, units: n * steps}).speedUp()
	}
}

// writeByHand has a large buffer, reuses its row, spells each step once, and gives an entity as its slot alone.
func writeByHand(w *ecs.World, path string, steps int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := csv.NewWriter(bufio.NewWriterSize(file, 64<<10))
	samples, row := ecs.Read[sample](ecs.NewQuery(w)), []string{"step", "entity", "A", "B", "C", "D"}
	must(out.Write(row))
	for step := range steps {
		row[0] = strconv.Itoa(step)
		for e, s := range ecs.Each(samples) {
			row[1] = strconv.Itoa(int(e.Slot()))
			for i, f := range [...]float64{s.A, s.B, s.C, s.D} {
				row[2+i] = strconv.FormatFloat(f, 'g', -1, 64)
			}
			must(out.Write(row))
		}
	}
	out.Flush()
	return errors.Join(out.Error(), file.Close())
}
