// Predators simulates wolves, sheep and grass on a grid, and writes their numbers
// as a plot and a CSV file. It shows births, deaths and eating across entities,
// with a fair draw where two want the same meal.
//
// Ctrl-C saves a checkpoint, from which -resume ends on the same hash as an
// unbroken run, at any worker count.
//
// Start reading at meadow.go.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/cli"
	"github.com/colonnade-ecs/colonnade/examples/internal/picture"
	"github.com/colonnade-ecs/colonnade/record"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

const reportEvery = 100 // steps

func main() { cli.Main(run) }

func run(args []string, out io.Writer) (err error) {
	flags := cli.NewFlags("predators", "Simulates wolves, sheep and grass. Ctrl-C saves a checkpoint.")
	plotPath := flags.File("o", "predators.png", "`file` for the plot")
	csvPath := flags.File("csv", "predators.csv", "`file` for the numbers")
	tracksPath := flags.File("tracks", "", "CSV or Parquet `file` for each wolf's position and energy at every step")
	savePath := flags.File("checkpoint", "predators.ckpt", "`file` that Ctrl-C saves to")
	resume := flags.String("resume", "", "checkpoint `file` to go on from, with its size, seed and steps")
	width := flags.Range("width", 1200, 300, 4096, "width of the plot in `pixels`")
	size := flags.Range("size", 300, 16, 4096, "side of the grid in `cells`")
	steps := flags.Range("steps", 1000, 1, 1_000_000, "`step` at which to end")
	workers := flags.Workers()
	seed := flags.Uint64("seed", 1, "seed of the random numbers")
	inspect := flags.Inspect()
	if err := flags.Parse(args, out); err != nil {
		return err
	}

	// A signal cancels ctx, and Run then stops between two steps.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	w, s := newSimulation(*seed, scheduler.Workers(*workers))
	defer s.Close()
	rec := record.New(w, s)
	defer func() { _ = rec.Close() }() // again, as a step taken from the inspector opens the files anew
	defer inspect(s)(&err)
	settings, history := ecs.WriteResource[Settings](w), ecs.ReadResource[History](w)
	asked := Settings{Size: *size, Steps: *steps}
	if flags.Given("resume") {
		if err := load(w, *resume, asked, flags); err != nil {
			return err
		}
		fmt.Fprintf(out, "resumed at step %d\n", w.Steps())
	} else {
		*settings = asked
		populate(w, *size)
	}

	defer func() { err = errors.Join(err, rec.Close()) }()
	if *tracksPath != "" {
		record.Entities[Animal[Wolf]](rec, *tracksPath, record.Overwrite())
	}

	var interrupted error
	for left := settings.Steps - int(w.Steps()); left > 0; left = settings.Steps - int(w.Steps()) {
		err := s.Run(ctx, min(left, reportEvery))
		if errors.Is(err, context.Canceled) {
			if err := rec.SaveFile(*savePath); err != nil {
				return err
			}
			interrupted = fmt.Errorf("%w at step %d and saved to %s, from which -resume goes on", cli.ErrInterrupted, w.Steps(), *savePath)
			break
		} else if err != nil {
			return err
		}
		now := history.Censuses[len(history.Censuses)-1]
		fmt.Fprintf(out, "step %d: %d grass, %d sheep, %d wolves\n", w.Steps(), now.Grass, now.Sheep, now.Wolves)
	}
	if interrupted == nil {
		fmt.Fprintf(out, "hash %016x\n", w.Hash())
	}

	// The history is a resource, so after a resume it still begins at the first step.
	err = errors.Join(cli.WriteFile(*csvPath, history.writeCSV), picture.WritePNG(*plotPath, history.plot(settings.Size, w.Seed(), *width)))
	if err == nil {
		fmt.Fprintf(out, "wrote %s and %s\n", *plotPath, *csvPath)
	}
	return errors.Join(err, interrupted)
}

// load replaces w by a checkpoint. Of its settings, flags may change only the last step.
func load(w *ecs.World, path string, asked Settings, flags *cli.Flags) error {
	askedSeed := w.Seed()
	if err := w.LoadFile(path); err != nil {
		return err
	}
	saved := ecs.WriteResource[Settings](w)
	switch {
	case saved.Size == 0:
		return fmt.Errorf("%s is a checkpoint of some other program", path)
	case flags.Given("size") && asked.Size != saved.Size, flags.Given("seed") && askedSeed != w.Seed():
		return fmt.Errorf("%s has -size %d -seed %d, which a resume cannot change (%w)", path, saved.Size, w.Seed(), cli.ErrUsage)
	case flags.Given("steps") && uint64(asked.Steps) < w.Steps():
		return fmt.Errorf("-steps %d: %s is already at step %d (%w)", asked.Steps, path, w.Steps(), cli.ErrUsage)
	case flags.Given("steps"):
		saved.Steps = asked.Steps
	}
	return nil
}
