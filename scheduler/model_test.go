package scheduler_test

import (
	"bytes"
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

// contend is the definition of a Contend.
func (b body) contend(w *ecs.World, sys *scheduler.System) {
	var wishes [][]ecs.Entity
	winners := map[ecs.Entity]ecs.Entity{}
	for c := range b.query.Chunks() {
		prizes := make([]ecs.Entity, c.Len())
		b.want(c, prizes)
		for i, e := range c.Entities() {
			best, claimed := winners[prizes[i]]
			if w.Alive(prizes[i]) && (!claimed || scheduler.Ticket(sys, prizes[i], e) > scheduler.Ticket(sys, prizes[i], best)) {
				winners[prizes[i]] = e
			}
		}
		wishes = append(wishes, prizes)
	}
	for c := range b.query.Chunks() {
		for i, e := range c.Entities() {
			if winners[wishes[0][i]] != e {
				wishes[0][i] = ecs.Entity{}
			}
		}
		b.award(c, wishes[0])
		wishes = wishes[1:]
	}
}

// interpret returns a step function that is the definition of a step.
func interpret(st *state, specs []spec) func() (failure string) {
	w := st.world
	names := scheduler.New(w) // never steps; only gives each name its streams
	bodies, buffers := make([]body, len(specs)), make([]*ecs.Commands, len(specs))
	systems := make([]*scheduler.System, len(specs))
	var sends []func()
	for i, sp := range specs {
		h := host{scope: w}
		h.scatter = func(k kind) func(ecs.Chunk, ecs.Entity, float64) {
			get := k.lookup(w, true)
			return func(_ ecs.Chunk, e ecs.Entity, x float64) {
				if target := get(e); target != nil {
					sends = append(sends, func() { stir(target, x) })
				}
			}
		}
		h.cells = func() func(ecs.Chunk, int, float64) {
			return func(_ ecs.Chunk, cell int, x float64) {
				sends = append(sends, func() { stir(&ecs.WriteResource[Field](w).Cells[cell], x) })
			}
		}
		names.Add(sp.name, func(sys *scheduler.System) scheduler.Job {
			h.rand, systems[i] = sys.Rand, sys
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
			if current, sends = sp.name, nil; sp.contends {
				bodies[i].contend(w, systems[i])
			} else {
				must(bodies[i].serial())
			}
			for _, send := range sends {
				send()
			}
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
			h.scatter = func(k kind) func(ecs.Chunk, ecs.Entity, float64) {
				of := k.scatter(sys)
				return func(c ecs.Chunk, e ecs.Entity, x float64) { of(c).Send(e, x) }
			}
			h.cells = func() func(ecs.Chunk, int, float64) {
				scatter := scheduler.NewCellScatter(sys, fieldCells, stir)
				return func(c ecs.Chunk, cell int, x float64) { scatter.Of(c).Send(cell, x) }
			}
			if sp.chunkCommands {
				h.commands = sys.ChunkCommands().Of
			} else if sp.commands {
				cmds := sys.Commands()
				h.commands = func(ecs.Chunk) *ecs.Commands { return cmds }
			}
			switch b := sp.build(st, h); {
			case sp.serial:
				return scheduler.Serial(b.serial)
			case sp.contends:
				return scheduler.Contend(sys, b.query, b.want, b.award)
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
	for _, x := range choose(values, ecs.ReadResource[Field](st.world).Cells, nil) {
		words = append(words, math.Float64bits(x))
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

// resume carries a run over to a new world and scheduler, through a checkpoint.
func resume(old *state, stopped *scheduler.Scheduler, seed uint64, specs []spec, options []scheduler.Option) (*state, *scheduler.Scheduler) {
	var file bytes.Buffer
	must(old.world.Save(&file))
	stopped.Close()
	st := populate(seed)
	s := schedule(st, specs, options...)
	st.dump(true) // meets every type
	must(st.world.Load(&file))
	st.plain = old.plain
	return st, s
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
				if uint64(i) == seed%6 && err == nil {
					st, s = resume(st, s, seed, specs, options)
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
