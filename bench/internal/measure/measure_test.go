package measure

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/plan"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
)

// hooked is a store whose steps a test can watch or drop.
type hooked struct {
	model.Store
	step func(real func())
}

func (h hooked) Step() { h.step(h.Store.Step) }

func hook(c *plan.Contender, step func(real func())) {
	build := c.New
	c.New = func(cfg model.Config) model.Store { return hooked{build(cfg), step} }
}

func jobs(t *testing.T, workloads ...string) []plan.Job {
	t.Helper()
	p, err := plan.Run(plan.Request{Workloads: workloads, Strategies: []string{"bitmask", "objects"}, Entities: []int{500}})
	if err != nil {
		t.Fatal(err)
	}
	return p.Jobs
}

func run(t *testing.T, jobs []plan.Job, s Settings) []results.Result {
	t.Helper()
	got, err := Run(t.Context(), jobs, s)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestAWrongStrategyFailsTheRun(t *testing.T) {
	j := jobs(t, "frame")
	hook(&j[0].Contenders[1], func(func()) {})
	if got, err := Run(t.Context(), j, Settings{Rounds: 1}); got != nil || err == nil || !strings.Contains(err.Error(), "different checksums") {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestChecksumIgnoresHowLongWeMeasure(t *testing.T) {
	short := run(t, jobs(t, "mixed"), Settings{Rounds: 1})[0]
	long := run(t, jobs(t, "mixed"), Settings{Rounds: 7, Sample: time.Millisecond})[0]
	if short.Checksum != long.Checksum || short.Ops >= long.Ops {
		t.Errorf("got %s after %d ops and %s after %d", short.Checksum, short.Ops, long.Checksum, long.Ops)
	}
}

func TestContendersTakeTurns(t *testing.T) {
	j := jobs(t, "mixed")
	var steps []int
	for i := range j[0].Contenders {
		hook(&j[0].Contenders[i], func(real func()) { steps = append(steps, i); real() })
	}
	run(t, j, Settings{Rounds: 20})
	// A fixed order would change hands 41 times, and one after the other at most 3.
	if changes := len(slices.Compact(steps)) - 1; changes < 21 || changes > 39 {
		t.Errorf("the turn changed hands %d times in 20 rounds", changes)
	}
}

var kept []byte

func TestMemoryAndAllocationsAreCounted(t *testing.T) {
	// The runtime counts for the whole process, and now and then allocates for itself, mostly
	// around a collection. So the count of zero is a median of many, in a run with no garbage.
	j := jobs(t, "frame")
	if r := run(t, j, Settings{Rounds: 21})[0]; r.AllocsPerOp != 0 || r.BytesPerEntity < 60 || r.BytesPerEntity > 200 {
		t.Errorf("entities with 80 bytes of data: got %v bytes and %v allocations", r.BytesPerEntity, r.AllocsPerOp)
	}
	hook(&j[0].Contenders[1], func(real func()) { kept = make([]byte, 5_000_000); real() })
	kept = nil
	if r := run(t, j, Settings{Rounds: 1})[1]; r.AllocsPerOp < 1 || r.BytesPerEntity < 10_000 {
		t.Errorf("with 5 MB allocated in each step: got %v bytes and %v allocations", r.BytesPerEntity, r.AllocsPerOp)
	}
}

func TestCancellingKeepsWholeRoundsAndDoesNotWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	j, release := jobs(t, "iterate", "mixed"), make(chan struct{})
	defer close(release)
	hook(&j[1].Contenders[0], func(func()) { cancel(); <-release })
	got, err := Run(ctx, j, Settings{Rounds: 2})
	if !errors.Is(err, context.Canceled) || len(got) != 2 || got[1].Workload != "iterate" || len(got[1].Samples) != 2 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestJoinedJobsShareTheirRoundsAndHaveParts(t *testing.T) {
	p, err := plan.Run(plan.Request{
		Scenarios:  []string{"../../scenarios/particles.toml", "../../scenarios/open-world.toml"},
		Strategies: []string{"bitmask"}, Entities: []int{200},
	})
	if err != nil {
		t.Fatal(err)
	}
	var steps []int
	for i := range p.Jobs {
		hook(&p.Jobs[i].Contenders[0], func(real func()) { steps = append(steps, i); real() })
	}
	got := run(t, p.Jobs, Settings{Rounds: 10, Parts: true})
	if changes := len(slices.Compact(steps)) - 1; changes < 10 || len(got) != 2 || got[0].Checksum == got[1].Checksum {
		t.Fatalf("the turn changed hands %d times in 10 rounds, with the results %+v", changes, got)
	}
	var labels []string
	for _, part := range got[1].Parts {
		labels = append(labels, part.Label())
	}
	if want := []string{"think", "move", "heal", "cull", "(lookups)", "(changes)"}; !slices.Equal(labels, want) {
		t.Errorf("got the parts %q", labels)
	}
}
