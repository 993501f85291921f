package main

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/chart"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func testGame(t *testing.T, options ...scheduler.Option) *game {
	g := newGame(1, options...)
	t.Cleanup(g.scheduler.Close)
	return g
}

func TestPeersEndEveryStepAsIfThereWereNoDelay(t *testing.T) {
	const steps = 300
	local, scripts := testGame(t), [2][]Input{script(steps, 1, 0), script(steps, 1, 1)}
	var want []uint64
	for step := range steps {
		check.OK(t, local.step(Inputs{scripts[0][step], scripts[1][step]}))
		want = append(want, local.world.Hash())
	}
	if got, want := want[steps-1], uint64(0x8d9e7476cd35d907); got != want {
		t.Errorf("last hash %#x, want %#x on every architecture", got, want)
	}
	ships := ecs.ComponentOf[Ship](local.world)
	if ships.Get(local.ships[0]).Hits+ships.Get(local.ships[1]).Hits == 0 {
		t.Error("no shot hit, so the players never affected each other")
	}

	for _, m := range []match{{steps, 1, 0, 1}, {steps, 10, 6, 1}, {steps, 2, 40, 1}, {20, 50, 0, 1}} {
		t.Run(fmt.Sprintf("delay %d jitter %d", m.delay, m.jitter), func(t *testing.T) {
			peers, err := m.play([2]*game{testGame(t, scheduler.Checked()), testGame(t, scheduler.Workers(3))})
			check.OK(t, err)
			for i, p := range peers {
				if len(p.rewinds) == 0 || p.agreed != m.steps || p.world.Hash() != want[m.steps-1] {
					t.Errorf("peer %d: %d rewinds, %d hashes agreed, hash %#x", i, len(p.rewinds), p.agreed, p.world.Hash())
				}
				for step, r := range p.played {
					if r.hash != want[step] {
						t.Fatalf("peer %d: step %d has hash %#x, want %#x", i, step+1, r.hash, want[step])
					}
				}
			}
		})
	}
}

func TestADesyncIsCaughtAtItsStep(t *testing.T) {
	honest, faulty := testGame(t), testGame(t)
	faulty.scheduler.Add("fault", func(sys *scheduler.System) scheduler.Job {
		positions := ecs.WriteLookup[Position](sys)
		return scheduler.Serial(func() error {
			positions.Get(faulty.ships[0]).X += 1e-9
			return nil
		})
	}, scheduler.When(func() bool { return faulty.world.Steps() == 49 }))

	_, err := match{steps: 100, delay: 5, jitter: 3, seed: 1}.play([2]*game{honest, faulty})
	if !errors.Is(err, errDesync) || !strings.Contains(err.Error(), "after step 50:") {
		t.Errorf("got %v, want a disagreement after step 50", err)
	}
}

func TestCommandDrawsBothShips(t *testing.T) {
	t.Chdir(t.TempDir())
	var out strings.Builder
	check.OK(t, run(strings.Fields("-steps 200 -width 600"), &out))
	if strings.Count(out.String(), "200 of 200 hashes agree") != 2 {
		t.Errorf("it printed:\n%s", &out)
	}
	img := check.PNG(t, "rollback.png", 600, 420)
	for i, n := range []int{check.Near(img, chart.Blue), check.Near(img, chart.Red)} {
		if n < 300 {
			t.Errorf("ship %s has only %d pixels", names[i], n)
		}
	}
}
