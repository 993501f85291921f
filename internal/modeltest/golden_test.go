package modeltest

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// golden is the hash of the colony after colonySteps, on every architecture. It
// changes only if results do, which breaks users' recorded runs.
const golden uint64 = 0x46c34f1feb0ff92c

const colonySteps = 24

type (
	velocity struct{ X, Y float64 }
	energy   float32
	age      int
	totals   struct {
		Spread  float64
		Born    int
		Starved uint64
	}
	starved struct{ Entity entity }
	cell    struct {
		position
		velocity
		energy
		age
	}
)

// colony adds the systems of a simulation in which cells drift, starve, and bud
// children that die with them. Every float passes through vec, Rand or Reduce.
func colony(w *ecs.World, how schedule) *scheduler.Scheduler {
	cells, parents, deaths := ecs.BundleOf[cell](w), ecs.RelationOf[ecs.ChildOf](w), ecs.EventsOf[starved](w)
	positions, velocities, energies := vec.ViewOf[position, float64](), vec.ViewOf[velocity, float64](), vec.ViewOf[energy, float32]()
	ecs.OnAdd(w, func(e entity, _ *ecs.ChildOf, cmds *ecs.Commands) {
		ecs.ComponentOf[label](w).SetLater(cmds, e, label(e.String()))
	})
	s := how.newScheduler(w)
	s.Add("found", func(sys *scheduler.System) scheduler.Job {
		cmds := sys.Commands()
		return scheduler.Serial(func() error {
			r := sys.Rand(entity{})
			for range archetype.MaxBlockRows + 500 {
				cells.SpawnLater(cmds, cell{position{r.Float64(), r.Float64()}, velocity{}, energy(1 + r.IntN(90)), 0})
			}
			return nil
		})
	}, scheduler.Startup())
	s.Add("jostle", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		vel := ecs.Write[velocity](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			vs := vel.Of(c)
			for i, e := range c.Entities() {
				r := sys.Rand(e)
				vs[i].X += r.NormFloat64()
				vs[i].Y += float64(0.3 * r.NormFloat64())
			}
			vec.Clamp(velocities.Floats(vs), -2.5, 2.5)
		})
	})
	s.Add("drift", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		pos, vel, food := ecs.Write[position](q), ecs.Read[velocity](q), ecs.Write[energy](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			vec.AddScaled(positions.Floats(pos.Of(c)), velocities.Floats(vel.Of(c)), 0.1)
			vec.Scale(energies.Floats(food.Of(c)), 0.93)
		})
	})
	s.Add("live", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		pos, food, ages, buffers := ecs.Read[position](q), ecs.Read[energy](q), ecs.Write[age](q), sys.ChunkCommands()
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			ps, fs, as, cmds := pos.Of(c), food.Of(c), ages.Of(c), buffers.Of(c)
			for i, e := range c.Entities() {
				as[i]++
				if r := sys.Rand(e); fs[i] < 2 {
					cmds.Despawn(e)
					deaths.SendLater(cmds, starved{e})
				} else if r.IntN(60) == 0 {
					bud := cell{position: ps[i], energy: fs[i] / 3}
					cmds.Call(func(*ecs.World) error {
						if !w.Alive(e) {
							return nil
						}
						return parents.Set(cells.Spawn(bud), e)
					})
				}
			}
		})
	}, scheduler.DeferCommands())
	s.Add("measure", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		pos, sums := ecs.Read[position](q), ecs.WriteResource[totals](w)
		return scheduler.Reduce(q, 0, func(c ecs.Chunk) float64 {
			ps := positions.Floats(pos.Of(c))
			return vec.Dot(ps, ps) + vec.Sum(ps)
		}, func(a, b float64) float64 { return a + b }, func(sum float64) { sums.Spread += sum })
	})
	s.Add("count", func(sys *scheduler.System) scheduler.Job {
		sums, births, in := ecs.WriteResource[totals](sys), ecs.NewTracker[label](sys), ecs.NewInbox[starved](sys, 100)
		return scheduler.Serial(func() error {
			for c := range births.Changes() {
				if c.Kind == ecs.Added {
					sums.Born++
				}
			}
			for event := range in.Read() {
				sums.Starved = merge(sums.Starved, event.Entity.Bits())
			}
			return nil
		})
	}, scheduler.Every(5))
	return s
}

// runColony resumes in a fresh world after each step that resume names.
func runColony(t *testing.T, how schedule, resume map[int]format) {
	w := ecs.NewWorld(ecs.Seed(2026))
	s := colony(w, how)
	for step := range colonySteps {
		if err := s.Step(); err != nil {
			t.Fatal(err)
		}
		if f, ok := resume[step]; ok {
			var c realCheckpoint
			w.Compact()
			c.take(w, f)
			s.Close()
			w = ecs.NewWorld()
			ecs.ComponentOf[age](w)
			ecs.ComponentOf[label](w)
			s = colony(w, how)
			c.put(w)
		}
	}
	s.Close()
	if sums := ecs.ReadResource[totals](w); sums.Born < 100 || sums.Starved == 0 || w.Len() < 1000 {
		t.Errorf("the colony is too dull to test anything: %d cells, %+v", w.Len(), *sums)
	}
	if got := w.Hash(); got != golden {
		t.Errorf("hash %#x on %s with %s kernels, want %#x", got, runtime.GOARCH, vec.Path(), golden)
	}
}

func TestGoldenHash(t *testing.T) {
	for i, how := range schedules {
		if !testing.Short() || i%4 == 0 {
			t.Run(fmt.Sprint("schedule ", i), func(t *testing.T) { runColony(t, how, nil) })
		}
	}
	t.Run("checked", func(t *testing.T) { runColony(t, schedule{checked: true}, nil) })
	t.Run("resumed", func(t *testing.T) { runColony(t, schedule{}, map[int]format{2: asFile, 12: asSnapshot, 17: asJSON}) })
}

func TestGoldenHashWithoutSIMD(t *testing.T) {
	const off = "cpu.avx2=off"
	switch {
	case os.Getenv("GODEBUG") == off && vec.Path() == "avx2":
		t.Fatal("GODEBUG did not turn the kernels off")
	case os.Getenv("GODEBUG") == off:
		runColony(t, schedule{}, nil)
	case testing.Short() || vec.Path() != "avx2":
		t.Skip("needs AVX2 and a second process")
	default:
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), "GODEBUG="+off)
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
}
