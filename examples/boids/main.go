// Boids flocks 100,000 agents, and films them as an animated GIF. It shows a compiled
// law between neighbours, kernels, and a parallel sum.
//
// Start reading at boid.go, and then flock.go.
package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/cli"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func main() { cli.Main(run) }

func run(args []string, out io.Writer) (err error) {
	flags := cli.NewFlags("boids", "Flocks agents, and films them with a colour for each heading.")
	path := flags.File("o", "boids.gif", "`file` for the animation")
	width := flags.Range("width", 800, 320, 2048, "width of the animation in `pixels`")
	frames := flags.Range("frames", 40, 1, 500, "`number` of frames, spread over the steps")
	count := flags.Range("n", 100_000, 1, 10_000_000, "`number` of boids")
	steps := flags.Range("steps", 120, 1, 1_000_000, "`number` of steps")
	workers := flags.Workers()
	seed := flags.Uint64("seed", 1, "seed of the random numbers")
	inspect := flags.Inspect()
	if err := flags.Parse(args, out); err != nil {
		return err
	}

	w, s := newFlock(*count, *seed, scheduler.Workers(*workers))
	defer s.Close()
	defer inspect(s)(&err)
	film, order := newFilm(w, *width), ecs.ReadResource[Order](w)

	var elapsed time.Duration
	shots := min(*frames, *steps)
	for shot := range shots {
		start, until := time.Now(), *steps*(shot+1)/shots
		if err := s.Run(context.Background(), until-int(w.Steps())); err != nil {
			return err
		}
		elapsed += time.Since(start)
		caption := fmt.Sprintf("step %d, alignment %.2f", w.Steps(), order.Alignment)
		film.shoot(caption)
		if shot%10 == 0 || shot == shots-1 {
			fmt.Fprintln(out, caption)
		}
	}
	fmt.Fprintf(out, "%d boids: %.1f steps per second, without drawing\n", *count, float64(*steps)/elapsed.Seconds())

	if err := cli.WriteFile(*path, film.encode); err != nil {
		return err
	}
	fmt.Fprintf(out, "wrote %s, %d frames\n", *path, shots)
	return nil
}
