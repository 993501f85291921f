// Rollback plays a duel on two peers in one process, whose inputs reach each other
// late. Each guesses, rewinds to a snapshot when it guessed wrong, and replays. They
// compare the hash of every step, and the picture shows what each had to correct.
//
// Start reading at peer.go.
package main

import (
	"fmt"
	"io"

	"github.com/colonnade-ecs/colonnade/examples/internal/cli"
	"github.com/colonnade-ecs/colonnade/examples/internal/picture"
)

func main() { cli.Main(run) }

func run(args []string, out io.Writer) error {
	flags := cli.NewFlags("rollback", "Plays a duel on two peers, which rewind and replay when an input comes late.")
	path := flags.File("o", "rollback.png", "`file` for the picture")
	width := flags.Range("width", 1200, 300, 4096, "width of the picture in `pixels`")
	steps := flags.Range("steps", 600, 1, 100_000, "`number` of steps in the duel")
	delay := flags.Range("delay", 10, 1, 600, "least number of `steps` that a packet takes")
	jitter := flags.Range("jitter", 6, 0, 600, "most further `steps` that a packet takes")
	seed := flags.Uint64("seed", 1, "seed of the players, the network and the game")
	if err := flags.Parse(args, out); err != nil {
		return err
	}

	games := [2]*game{newGame(*seed), newGame(*seed)}
	defer games[0].scheduler.Close()
	defer games[1].scheduler.Close()
	peers, err := match{steps: *steps, delay: *delay, jitter: *jitter, seed: *seed}.play(games)
	if err != nil {
		return err
	}
	for i, p := range peers {
		replayed := 0
		for _, r := range p.rewinds {
			replayed += r.depth
		}
		fmt.Fprintf(out, "peer %s: %d rewinds, %d steps replayed, %d of %d hashes agree, the last is %016x\n",
			names[i], len(p.rewinds), replayed, p.agreed, *steps, p.world.Hash())
	}

	if err := picture.WritePNG(*path, drawMatch(peers, *width)); err != nil {
		return err
	}
	fmt.Fprintln(out, "wrote", *path)
	return nil
}
