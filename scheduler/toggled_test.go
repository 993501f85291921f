package scheduler_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	plainHeat   struct{ X float64 }
	toggledHeat struct {
		ecs.Toggled
		X float64
	}
	plainWet   struct{}
	toggledWet struct{ ecs.Toggled }
)

func (h *plainHeat) value() *float64   { return &h.X }
func (h *toggledHeat) value() *float64 { return &h.X }

// wildfire runs fused jobs, a scatter, a contest and a Reduce on components that come and go. It
// returns the state by slot, in which no sum depends on its order, and the bits of one that does.
func wildfire[Heat, Wet any, P interface {
	*Heat
	value() *float64
}](t *testing.T, options ...scheduler.Option) (state string, sum uint64) {
	w, all := ecs.NewWorld(scheduler.BlockRows(700)), make([]ecs.Entity, 1500)
	ecs.BundleOf[abc](w).SpawnFunc(len(all), func(i int, e ecs.Entity, _ *abc) { all[i] = e })
	heats, wets := ecs.ComponentOf[Heat](w), ecs.ComponentOf[Wet](w)
	s := scheduler.New(w, options...)
	defer s.Close()
	s.Add("burn", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys, ecs.Without[Wet]())
		a, heat := ecs.Write[A](q), ecs.Write[Heat](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for i := range heat.Of(c) {
				*P(&heat.Of(c)[i]).value()++
				a.Of(c)[i].X += *P(&heat.Of(c)[i]).value()
			}
		})
	})
	s.Add("cool", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys, ecs.AnyOf(ecs.With[Heat](), ecs.With[Wet]()))
		a, heat := ecs.Write[A](q), ecs.ReadOptional[Heat](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for i := range a.Of(c) {
				a.Of(c)[i].X = math.Mod(3*a.Of(c)[i].X+float64(min(len(heat.Of(c)), 1)), 1000)
			}
		})
	})
	s.Add("spread", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys, ecs.With[Wet]())
		sparks := scheduler.NewScatter(sys, func(h *Heat, x float64) { *P(h).value() += x })
		b := ecs.Write[B](q)
		return scheduler.Contend(sys, q, func(c ecs.Chunk, prizes []int) {
			for i, e := range c.Entities() {
				prizes[i] = int(e.Slot() % 50)
				sparks.Of(c).Send(all[int(e.Slot())*7%len(all)], float64(e.Slot()%5))
			}
		}, func(c ecs.Chunk, prizes []int) {
			for i, prize := range prizes {
				b.Of(c)[i].X += float64(prize + 1)
			}
		})
	})
	s.Add("total", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		heat := ecs.Read[Heat](q)
		return scheduler.Reduce(q, 0.0, func(c ecs.Chunk) (part float64) {
			for i := range heat.Of(c) {
				part += *P(&heat.Of(c)[i]).value() / 7
			}
			return part
		}, func(a, b float64) float64 { return a + b }, func(total float64) { sum = 31*sum + math.Float64bits(total) })
	}, scheduler.FoldRows(100))
	s.Add("weather", func(sys *scheduler.System) scheduler.Job {
		q, cmds := ecs.NewQuery(sys), sys.ChunkCommands()
		var heat Heat
		var wet Wet
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for _, e := range c.Entities() {
				switch r := sys.Rand(e); {
				case e.Slot() < 650 && !(e.Slot() == 300 && r.IntN(2) == 0), r.IntN(4) == 0: // a long run, and scattered rows
					heats.SetLater(cmds.Of(c), e, heat)
				case r.IntN(4) == 0:
					wets.SetLater(cmds.Of(c), e, wet)
				case r.IntN(4) == 0:
					heats.RemoveLater(cmds.Of(c), e)
					wets.RemoveLater(cmds.Of(c), e)
				}
			}
		})
	})
	steps(t, s, 4)
	must(w.Check())
	as, bs, rows := ecs.ComponentOf[A](w), ecs.ComponentOf[B](w), make([][4]any, len(all))
	for i, e := range all {
		if rows[i] = [4]any{as.Get(e).X, bs.Get(e).X, wets.Has(e)}; heats.Has(e) {
			rows[i][3] = *P(heats.Get(e)).value()
		}
	}
	return fmt.Sprint(rows), sum
}

func TestJobsGiveTheSameWithToggledComponentsOnAnySchedule(t *testing.T) {
	want, _ := wildfire[plainHeat, plainWet](t, scheduler.Workers(1))
	_, wantSum := wildfire[toggledHeat, toggledWet](t, scheduler.Workers(1), scheduler.Fusion(false))
	for name, options := range map[string][]scheduler.Option{
		"one worker":  {scheduler.Workers(1)},
		"small tiles": {scheduler.Workers(1), scheduler.Tiles(5)},
		"workers":     {scheduler.Workers(3), scheduler.Eager(), scheduler.Tiles(64)},
		"unfused":     {scheduler.Workers(5), scheduler.Eager(), scheduler.Fusion(false)},
		"checked":     {scheduler.Checked()},
	} {
		if state, sum := wildfire[toggledHeat, toggledWet](t, options...); state != want || sum != wantSum {
			t.Errorf("%s: the same state as with ordinary components: %t; the same sums: %t", name, state == want, sum == wantSum)
		}
	}
}

func TestCheckedTellsRowsApartByToggledComponents(t *testing.T) {
	for want, trespass := range map[string]func(a *A, heat *toggledHeat){
		"":                               func(*A, *toggledHeat) {},
		"scheduler_test.A of entity 3v1": func(a *A, _ *toggledHeat) { a.X++ },
		"toggledHeat of entity 3v1":      func(_ *A, heat *toggledHeat) { heat.X++ },
	} {
		w, s := start(t, 5, scheduler.Checked())
		var third ecs.Entity
		must(third.UnmarshalText([]byte("3v1")))
		ecs.ComponentOf[toggledHeat](w).Set(third, toggledHeat{})
		s.Add("job", func(sys *scheduler.System) scheduler.Job {
			hot := ecs.NewQuery(sys)
			readA, heat, writeA := ecs.Read[A](hot), ecs.Read[toggledHeat](hot), ecs.Write[A](ecs.NewQuery(sys, ecs.Without[toggledHeat]()))
			return scheduler.Serial(func() error {
				for _, a := range ecs.Each(writeA) {
					a.X++
				}
				for a, h := range ecs.Zip(readA, heat) {
					trespass(a, h)
				}
				return nil
			})
		})
		if err := s.Step(); want == "" {
			must(err)
		} else {
			wantText(t, err, want, "may only read")
		}
	}
}
