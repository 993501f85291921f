// Stage 6 asks how fast the cells can swim before strains die out.
package main

import (
	"context"

	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/study"

	"github.com/colonnade-ecs/colonnade/examples/tutorial/internal/dish"
)

type Parameters struct {
	Speed float32 `help:"how far a cell swims in a step"`
}

type Results struct{ Strains int } // how many are left

func run(p Parameters, seed uint64) (r Results, err error) {
	w := dish.New(12, p.Speed, seed)
	s := scheduler.New(w, scheduler.Workers(1)) // the study gives each core a run of its own
	defer s.Close()
	dish.AddCompiled(s)
	err = s.Run(context.Background(), 300)
	for _, cells := range dish.Count(w) {
		if cells > 0 {
			r.Strains++
		}
	}
	return r, err
}

func main() {
	study.Study[Parameters, Results]{Defaults: Parameters{Speed: 0.15}, Run: run}.Main()
}
