package modeltest

import (
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A market is a simulation in which every distribution and every order leaves its mark.
type (
	purse   struct{ Coins float64 }
	buying  struct{ Wants int32 }
	selling struct{ Stock int32 }
	fair    struct{ Weather scheduler.Rand } // a stream that lives in a resource

	buyer struct {
		buying
		_ ecs.Absent[selling]
	}
	seller struct {
		selling
		_ ecs.Absent[buying]
	}
)

func newMarket(how schedule) (*ecs.World, *scheduler.Scheduler) {
	w := newWorld(16, 5)
	r := scheduler.NewRand(w.Seed())
	ecs.ComponentOf[purse](w).Bundle().SpawnFunc(150, func(_ int, _ entity, p *purse) { p.Coins = r.Gamma(2, 10) })
	ecs.WriteResource[fair](w).Weather = r
	s := how.newScheduler(w)
	s.Add("decide", func(sys *scheduler.System) scheduler.Job {
		q, cmds, buyers, sellers := ecs.NewQuery(sys), sys.ChunkCommands(), ecs.BundleOf[buyer](sys), ecs.BundleOf[seller](sys)
		purses := ecs.Read[purse](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for i, e := range c.Entities() {
				r, coins := sys.Rand(e), purses.Of(c)[i].Coins
				if r.Weighted([]float64{coins, 20}) == 0 {
					buyers.SetLater(cmds.Of(c), e, buyer{buying: buying{int32(r.Poisson(coins))}})
				} else {
					sellers.SetLater(cmds.Of(c), e, seller{selling: selling{int32(r.Binomial(60, 0.3))}})
				}
			}
		})
	})
	s.Add("trade", func(sys *scheduler.System) scheduler.Job {
		q, today, cmds := ecs.NewQuery(sys), ecs.WriteResource[fair](sys), sys.Commands()
		purses, wants := ecs.Write[purse](q), ecs.ReadOr(q, buying{})
		key := func(c ecs.Chunk, row int) sortKey {
			return sortKey{int8(wants.Of(c)[row].Wants % 3), float32(purses.Of(c)[row].Coins), c.Entities()[row]}
		}
		return scheduler.Serial(func() error {
			r := sys.Rand(entity{})
			for _, p := range scheduler.Shuffled(purses, &r) {
				p.Coins += today.Weather.ExpFloat64()
			}
			for _, p := range ecs.SortedBy(purses, key) {
				p.Coins /= 1 + r.Float64()
			}
			cmds.Call(func(*ecs.World) error { ecs.SortBy(q, key); return nil })
			return nil
		})
	})
	return w, s
}

// runMarket reseeds in the middle. If resume is not nil, it goes on from a checkpoint in a
// fresh world before every step, in the format that resume gives.
func runMarket(how schedule, seed uint64, resume func(step int) format) uint64 {
	w, s := newMarket(how)
	defer func() { s.Close() }()
	for step := range 6 {
		if step == 3 {
			w.Reseed(seed)
		}
		if resume != nil {
			var c realCheckpoint
			c.take(w, resume(step))
			s.Close()
			w, s = newMarket(how)
			c.put(w)
		}
		succeeds(s.Step())
	}
	succeeds(w.Check())
	w.Reseed(0) // so that hashes differ only if the entities do
	return w.Hash()
}

func TestResumeKeepsEveryDrawAndOrder(t *testing.T) {
	const want uint64 = 0xf22d449851e00564 // on every architecture
	for i, how := range schedules {
		unbroken, resumed := runMarket(how, 9, nil), runMarket(how, 9, func(step int) format { return format((i + step) % 3) })
		if unbroken != want || resumed != want {
			t.Errorf("%+v: the hash is %#x, and %#x when resumed", how, unbroken, resumed)
		}
	}
	if runMarket(schedules[0], 10, nil) == want {
		t.Error("a replicate with another seed ends the same")
	}
}
