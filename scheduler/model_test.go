package scheduler_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

var programs = flag.Int("programs", 150, "random programs for each model test")

func (b body) serial() error {
	sum := 0.0
	for c := range b.query.Chunks() {
		sum = blend(sum, b.chunk(c))
	}
	b.done(sum)
	return nil
}

// interpret returns a step function that is the definition of a step.
func interpret(st *state, specs []spec) func() (failure string) {
	w := st.world
	names := scheduler.New(w) // never steps; only gives each name its streams
	bodies, buffers := make([]body, len(specs)), make([]*ecs.Commands, len(specs))
	for i, sp := range specs {
		h := host{scope: w}
		names.Add(sp.name, func(sys *scheduler.System) scheduler.Job {
			h.rand = sys.Rand
			return scheduler.Serial(func() error { return nil })
		})
		buffers[i] = ecs.NewCommands(w)
		if sp.commands || sp.chunkCommands {
			h.commands = func(ecs.Chunk) *ecs.Commands { return buffers[i] }
		}
		bodies[i] = sp.build(st, h)
	}
	return func() (failure string) {
		var current string
		defer func() {
			if value := recover(); value != nil {
				failure = fmt.Sprint(current, value)
			}
		}()
		for i, sp := range specs {
			if w.Steps()%uint64(sp.every) != 0 || sp.startup && w.Steps() > 0 || sp.conditional && !sp.holds(st) {
				continue
			}
			current = sp.name
			must(bodies[i].serial())
			if !sp.deferred {
				must(buffers[i].Apply())
			}
		}
		for _, buffer := range buffers {
			must(buffer.Apply())
		}
		scheduler.SetSteps(w, w.Steps()+1)
		return ""
	}
}

func schedule(st *state, specs []spec, options ...scheduler.Option) *scheduler.Scheduler {
	s := scheduler.New(st.world, options...)
	for _, sp := range specs {
		options := []scheduler.SystemOption{scheduler.Every(sp.every)}
		if sp.overlap {
			options = append(options, scheduler.Overlap())
		}
		if sp.deferred {
			options = append(options, scheduler.DeferCommands())
		}
		if sp.startup {
			options = append(options, scheduler.Startup())
		}
		if sp.conditional {
			options = append(options, scheduler.When(func() bool { return sp.holds(st) }))
		}
		s.Add(sp.name, func(sys *scheduler.System) scheduler.Job {
			h := host{scope: sys, rand: sys.Rand}
			if sp.chunkCommands {
				h.commands = sys.ChunkCommands().Of
			} else if sp.commands {
				cmds := sys.Commands()
				h.commands = func(ecs.Chunk) *ecs.Commands { return cmds }
			}
			switch b := sp.build(st, h); {
			case sp.serial:
				return scheduler.Serial(b.serial)
			case sp.reduce:
				return scheduler.Reduce(b.query, 0, b.chunk, blend, b.done)
			default:
				return scheduler.PerChunk(b.query, func(c ecs.Chunk) { b.chunk(c) })
			}
		}, options...)
	}
	return s
}

// dump returns the handles in iteration order and, if asked, the bits of every value.
func (st *state) dump(values bool) []uint64 {
	words := []uint64{st.world.Steps()}
	q := ecs.NewQuery(st.world)
	var columns []func(ecs.Chunk) []float64
	for _, k := range kinds {
		if values {
			columns = append(columns, k.column(q, false, true))
			words = append(words, math.Float64bits(*k.resource(st.world, false)), math.Float64bits(st.plain))
		}
	}
	for c := range q.Chunks() {
		for _, e := range c.Entities() {
			words = append(words, e.Bits())
		}
		for _, of := range columns {
			for _, x := range of(c) {
				words = append(words, math.Float64bits(x))
			}
		}
	}
	return words
}

func settings(seed uint64) map[string][]scheduler.Option {
	all := map[string][]scheduler.Option{
		"default": nil,
		"checked": {scheduler.Checked(), scheduler.Workers(3), scheduler.Eager()},
		"trials":  {scheduler.Workers(1), scheduler.Eager()},
		"tiled":   {scheduler.Workers(1), scheduler.Tiles(1), scheduler.Threshold(math.Inf(1))},
	}
	for i, workers := range []int{1, 2, 3, 8} {
		tile := []int{1, 2, 7, 32, 4032}[(int(seed)+i)%5]
		for _, fusion := range []bool{true, false} {
			all[fmt.Sprintf("workers=%d fusion=%t tile=%d", workers, fusion, tile)] = []scheduler.Option{
				scheduler.Workers(workers), scheduler.Fusion(fusion), scheduler.Tiles(tile), scheduler.Eager(),
			}
		}
	}
	return all
}

func compareWithInterpreter(t *testing.T, faults bool) (failures int) {
	for seed := range uint64(choose(testing.Short(), *programs/6, *programs)) {
		specs, model := generate(seed, faults), populate(seed)
		step := interpret(model, specs)
		var want [][]uint64
		var wantFailure string
		for len(want) < 6 && wantFailure == "" {
			wantFailure = step()
			want = append(want, model.dump(wantFailure == ""))
		}
		if wantFailure != "" {
			failures++
		}
		for name, options := range settings(seed) {
			st := populate(seed)
			s := schedule(st, specs, options...)
			failure := ""
			for i := range want {
				err := s.Step()
				if failed := (*scheduler.Error)(nil); errors.As(err, &failed) {
					failure = fmt.Sprint(failed.System, failed.Panic)
				}
				if !slices.Equal(st.dump(err == nil), want[i]) {
					t.Fatalf("seed %d, %s: step %d differs from the interpreter's (error: %v)\n%s", seed, name, i, err, plan(t, s))
				}
				if (seed+uint64(i))%4 == 0 {
					st.world.Compact()
				}
			}
			if failure != wantFailure {
				t.Fatalf("seed %d, %s: failure %q, want %q\n%s", seed, name, failure, wantFailure, plan(t, s))
			}
			s.Close()
			must(st.world.Check())
		}
	}
	return failures
}

func TestRandomProgramsMatchTheInterpreter(t *testing.T) {
	if failures := compareWithInterpreter(t, false); failures > 0 {
		t.Errorf("%d programs panicked", failures)
	}
}

func TestRandomFaultsAreThoseThatTheInterpreterMeetsFirst(t *testing.T) {
	if compareWithInterpreter(t, true) == 0 {
		t.Error("no program failed")
	}
}
