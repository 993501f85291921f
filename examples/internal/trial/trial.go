// Package trial is the command line of the three models that are declared by
// JuliaDynamics/ABMFrameworksComparison.
package trial

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/cli"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A Build fills an empty world, and adds its systems.
type Build func(*ecs.World, *scheduler.Scheduler)

// A Model is declared in two sizes, and for a number of steps.
type Model struct {
	Name, Summary string
	Steps         int
	Small, Large  Build
	// Describe says in a few words what state a world is in.
	Describe func(*ecs.World) string
}

// Run runs the model as args ask, and prints its first and last state.
func (m Model) Run(args []string, out io.Writer) (err error) {
	flags := cli.NewFlags(m.Name, m.Summary)
	large := flags.Bool("large", false, "run the large version of the model")
	steps := flags.Range("steps", m.Steps, 1, 1_000_000, "`number` of steps")
	seed := flags.Range("seed", 1, 0, math.MaxInt32, "`seed` of the random numbers")
	workers := flags.Workers()
	inspect := flags.Inspect()
	if err := flags.Parse(args, out); err != nil {
		return err
	}
	build := m.Small
	if *large {
		build = m.Large
	}

	w := ecs.NewWorld(ecs.Seed(uint64(*seed)))
	s := scheduler.New(w, scheduler.Workers(*workers))
	defer s.Close()
	defer inspect(s)(&err)
	build(w, s)
	fmt.Fprintln(out, "step 0:", m.Describe(w))
	began := time.Now()
	if err := s.Run(context.Background(), *steps); err != nil {
		return err
	}
	took := time.Since(began).Round(10 * time.Microsecond)
	fmt.Fprintf(out, "step %d: %s\nhash %016x, after %v\n", *steps, m.Describe(w), w.Hash(), took)
	return nil
}
