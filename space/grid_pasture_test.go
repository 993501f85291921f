package space_test

// A model of grass, sheep and wolves, which uses grids in every way.

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

// gridEagerWorld returns a world whose schedulers spread even the smallest job.
func gridEagerWorld(seed uint64) *ecs.World {
	w := ecs.NewWorld(ecs.Seed(seed))
	(*world.World)(w).Driving().Tuning = world.Tuning{Grain: 1}
	return w
}

type (
	gridGrass bool
	gridScent float32
	gridSheep struct{ Energy int }
	gridWolf  struct{ Energy int }
)

type gridAnimal interface{ gridSheep | gridWolf }

func gridEnergy[A gridAnimal](a *A) *int {
	if sheep, ok := any(a).(*gridSheep); ok {
		return &sheep.Energy
	}
	return &any(a).(*gridWolf).Energy
}

func gridWander[A gridAnimal](sys *scheduler.System) scheduler.Job {
	q, places, buffers := ecs.NewQuery(sys, ecs.With[A]()), ecs.ReadResource[space.Occupancy[A]](sys), sys.ChunkCommands()
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		for _, e := range c.Entities() {
			if r, cell := sys.Rand(e), places.CellOf(e); cell < 0 {
				places.SetLater(buffers.Of(c), e, places.RandomEmpty(&r))
			} else {
				places.SetLater(buffers.Of(c), e, places.RandomNeighbour(cell, space.Moore(1), &r))
			}
		}
	})
}

func gridBreedAndStarve[A gridAnimal](sys *scheduler.System) scheduler.Job {
	all, places := ecs.Write[A](ecs.NewQuery(sys)), ecs.ReadResource[space.Occupancy[A]](sys)
	kind, cmds := ecs.ComponentOf[A](sys), sys.Commands()
	return scheduler.Serial(func() error {
		for e, animal := range ecs.Each(all) {
			energy := gridEnergy(animal)
			if *energy--; *energy < 0 {
				cmds.Despawn(e)
			} else if cell := places.CellOf(e); *energy > 30 && cell >= 0 {
				*energy /= 2
				young := cmds.Reserve()
				kind.SetLater(cmds, young, *animal)
				places.SetLater(cmds, young, cell)
			}
		}
		return nil
	})
}

func gridGraze(sys *scheduler.System) scheduler.Job {
	q, herd, grass := ecs.NewQuery(sys), ecs.ReadResource[space.Occupancy[gridSheep]](sys), ecs.ReadResource[space.Grid[gridGrass]](sys)
	sheep := ecs.Write[gridSheep](q)
	bites := scheduler.NewCellScatter(sys, func(g *space.Grid[gridGrass]) []gridGrass { return g.Cells }, func(cell *gridGrass, _ struct{}) { *cell = false })
	return scheduler.Contend(sys, q, func(c ecs.Chunk, cells []int) {
		for i, e := range c.Entities() {
			if cell := herd.CellOf(e); cell >= 0 && grass.Cells[cell] {
				cells[i] = cell
			}
		}
	}, func(c ecs.Chunk, cells []int) {
		for i, cell := range cells {
			if cell >= 0 {
				sheep.Of(c)[i].Energy += 4
				bites.Of(c).Send(cell, struct{}{})
			}
		}
	})
}

func gridHunt(sys *scheduler.System) scheduler.Job {
	q, buffers := ecs.NewQuery(sys), sys.ChunkCommands()
	wolves, herd, pack := ecs.Write[gridWolf](q), ecs.ReadResource[space.Occupancy[gridSheep]](sys), ecs.ReadResource[space.Occupancy[gridWolf]](sys)
	return scheduler.Contend(sys, q, func(c ecs.Chunk, prey []ecs.Entity) {
		for i, e := range c.Entities() {
			if cell := pack.CellOf(e); cell >= 0 {
				for sheep := range herd.In(cell) {
					prey[i] = sheep
				}
			}
		}
	}, func(c ecs.Chunk, prey []ecs.Entity) {
		for i, sheep := range prey {
			if sheep != (ecs.Entity{}) {
				wolves.Of(c)[i].Energy += 6
				buffers.Of(c).Despawn(sheep)
			}
		}
	})
}

// gridLeaveScent adds floats whose sum depends on their order.
func gridLeaveScent(sys *scheduler.System) scheduler.Job {
	q, herd := ecs.NewQuery(sys, ecs.With[gridSheep]()), ecs.ReadResource[space.Occupancy[gridSheep]](sys)
	marks := scheduler.NewCellScatter(sys, func(g *space.Grid[gridScent]) []gridScent { return g.Cells }, func(cell *gridScent, more gridScent) { *cell += more })
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		for _, e := range c.Entities() {
			if cell := herd.CellOf(e); cell >= 0 {
				marks.Of(c).Send(cell, 1/gridScent(e.Slot()))
			}
		}
	})
}

// gridPasture returns a scheduler for w. It leaves the grids to gridStock, or to a checkpoint.
func gridPasture(t *testing.T, w *ecs.World, options ...scheduler.Option) *scheduler.Scheduler {
	s := scheduler.New(w, options...)
	t.Cleanup(s.Close)
	s.Add("sheep wander", gridWander[gridSheep])
	s.Add("wolves wander", gridWander[gridWolf])
	s.Add("graze", gridGraze)
	s.Add("hunt", gridHunt)
	s.Add("sheep breed", gridBreedAndStarve[gridSheep])
	s.Add("wolves breed", gridBreedAndStarve[gridWolf])
	s.Add("grow", func(sys *scheduler.System) scheduler.Job {
		return space.PerCell(sys, func(_ *space.Grid[gridGrass], next []gridGrass, from, to int) {
			for cell := from; cell < to; cell++ {
				if r := space.CellRand(sys, cell); r.IntN(8) == 0 {
					next[cell] = true
				}
			}
		})
	})
	s.Add("scent", gridLeaveScent)
	return s
}

func gridStock(w *ecs.World) *ecs.World {
	l := space.Lattice{X: 32, Y: 24, WrapX: true, WrapY: true}
	space.NewGrid[gridGrass](w, l)
	space.NewGrid[gridScent](w, l)
	space.NewOccupancy[gridSheep](w, l, space.AnyNumber)
	space.NewOccupancy[gridWolf](w, l, 1)
	ecs.BundleOf[struct{ S gridSheep }](w).SpawnN(300, struct{ S gridSheep }{gridSheep{20}})
	ecs.BundleOf[struct{ W gridWolf }](w).SpawnN(30, struct{ W gridWolf }{gridWolf{20}})
	return w
}

func TestAPastureEndsAlikeOnAnyWorkersAndAfterAnyResume(t *testing.T) {
	const steps = 60
	unbroken := gridStock(gridEagerWorld(7))
	s := gridPasture(t, unbroken, scheduler.Workers(1))
	gridMust(t, s.Run(t.Context(), steps))
	sheep, wolves := ecs.NewQuery(unbroken, ecs.With[gridSheep]()).Count(), ecs.NewQuery(unbroken, ecs.With[gridWolf]()).Count()
	if plan, _ := s.Plan(); sheep < 50 || wolves < 5 || sheep == 300 || strings.Contains(plan, "on one worker") {
		t.Fatalf("%d sheep and %d wolves by this plan:\n%s", sheep, wolves, plan)
	}
	if got, want := unbroken.Hash(), uint64(0x499626eac4779c28); got != want {
		t.Errorf("the hash is %#x, and on other machines %#x", got, want)
	}
	for i, option := range []scheduler.Option{scheduler.Workers(2), scheduler.Workers(7), scheduler.Fusion(false), scheduler.Checked()} {
		first, second := gridStock(gridEagerWorld(7)), gridEagerWorld(0)
		before, after, broken := gridPasture(t, first, option), gridPasture(t, second, option), 9+13*i
		gridMust(t, before.Run(t.Context(), broken))
		gridMust(t, gridRoutes[i%3](first, second))
		gridMust(t, before.Run(t.Context(), 5)) // and these steps are rolled back
		gridMust(t, gridRoutes[0](second, first))
		gridMust(t, before.Run(t.Context(), steps-broken))
		gridMust(t, after.Run(t.Context(), steps-broken))
		for _, w := range []*ecs.World{first, second} {
			if differences, err := ecs.Diff(unbroken, w, 3); err != nil || len(differences) > 0 {
				t.Errorf("option %d: %v, %v", i, differences, err)
			}
		}
	}
}

func TestAScatterToAGridHasTheBitsOfAPlainLoop(t *testing.T) {
	w := gridStock(gridEagerWorld(1))
	gridMust(t, gridPasture(t, w).Run(t.Context(), 5))
	s := scheduler.New(w, scheduler.Workers(4))
	defer s.Close()
	s.Add("scent", gridLeaveScent)
	s.Add("fade", func(sys *scheduler.System) scheduler.Job { // it replaces the slice in every step
		return space.PerCell(sys, func(_ *space.Grid[gridScent], next []gridScent, from, to int) {
			for cell := from; cell < to; cell++ {
				next[cell] /= 2
			}
		})
	})
	scent, herd := ecs.ReadResource[space.Grid[gridScent]](w), ecs.ReadResource[space.Occupancy[gridSheep]](w)
	want := slices.Clone(scent.Cells)
	for range 3 {
		for e := range ecs.Each(ecs.Read[gridSheep](ecs.NewQuery(w))) {
			want[herd.CellOf(e)] += 1 / gridScent(e.Slot())
		}
		for cell := range want {
			want[cell] /= 2
		}
		if gridMust(t, s.Step()); !slices.Equal(scent.Cells, want) {
			t.Fatalf("got %v, want %v", scent.Cells, want)
		}
	}
}

func TestAWarmPastureDoesNotAllocate(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); testing.CoverMode() != "" || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("counting statements and finding races both make values escape")
	}
	w := gridStock(ecs.NewWorld(ecs.Seed(7)))
	s := gridPasture(t, w, scheduler.Workers(1))
	gridMust(t, s.Run(t.Context(), 40))
	if allocs := testing.AllocsPerRun(20, func() { gridMust(t, s.Step()) }); allocs != 0 {
		t.Errorf("%v allocations a step", allocs)
	}
	herd, sum := ecs.ReadResource[space.Occupancy[gridSheep]](w), 0
	if allocs := testing.AllocsPerRun(5, func() {
		for cell := range herd.Neighbours(0, space.VonNeumann(2)) {
			sum += herd.Count(cell)
		}
	}); allocs != 0 {
		t.Errorf("%v allocations in a loop over neighbours", allocs)
	}
}
