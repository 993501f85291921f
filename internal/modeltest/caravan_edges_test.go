package modeltest

// The caravan's members trade along edges and follow one another. What they do next
// depends on the order of their edges in both directions, and on what a tracker of
// targets has left unread.

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	debt struct {
		Payments []uint16
		Witness  entity
		Scratch  int `ecs:"-"`
	}
	rank   struct{ Depth uint64 }
	gossip struct{ Sum uint64 }
)

func (c *caravan) addTrade() {
	c.steps.Add("trade", c.trade)
	c.steps.Add("pay", pay)
	c.steps.Add("rank", func(sys *scheduler.System) scheduler.Job {
		return scheduler.Propagate[follows](sys, func(_ entity, own, leader *rank) {
			if leader != nil {
				own.Depth = merge(own.Depth, leader.Depth)
			}
		})
	})
	c.steps.Add("gossip", func(sys *scheduler.System) scheduler.Job {
		tracker, heard := ecs.NewTracker[ecs.Target[follows]](sys), ecs.WriteResource[gossip](sys)
		return scheduler.Serial(func() error {
			left := c.plan.batch[0]
			for change := range tracker.Changes() {
				heard.Sum = merge(merge(merge(heard.Sum, change.Entity.Bits()), change.Old.Entity.Bits()), change.New.Entity.Bits())
				if left--; left == 0 {
					break
				}
			}
			return nil
		})
	}, scheduler.Every(c.plan.every[0]))
}

func (c *caravan) trade(sys *scheduler.System) scheduler.Job {
	q, buffers := ecs.NewQuery(sys, ecs.With[pack]()), sys.ChunkCommands()
	debts, leaders, ranks := ecs.EdgesOf[debt](sys), ecs.RelationOf[follows](sys), ecs.ComponentOf[rank](sys)
	var members []entity
	return scheduler.Phases(
		scheduler.Serial(func() error {
			members = members[:0]
			for chunk := range q.Chunks() {
				members = append(members, chunk.Entities()...)
			}
			return nil
		}),
		scheduler.PerChunk(q, func(chunk ecs.Chunk) {
			cmds := buffers.Of(chunk)
			for _, e := range chunk.Entities() {
				r := sys.Rand(e)
				// The first few members are hubs.
				other := members[r.IntN(len(members))>>(10*r.IntN(2))]
				debts.SetLater(cmds, e, other, debt{Witness: members[r.IntN(len(members))], Scratch: 1})
				for creditor := range debts.From(e) {
					if r.IntN(4) == 0 {
						debts.RemoveLater(cmds, e, creditor)
					}
				}
				for debtor, d := range debts.To(e) {
					if r.IntN(3) == 0 {
						leaders.SetLater(cmds, debtor, d.Witness)
						ranks.SetLater(cmds, debtor, rank{e.Bits()})
						debts.SetLater(cmds, e, debtor, debt{Payments: slices.Clone(d.Payments)})
						break
					}
				}
			}
		}),
	)
}

// pay changes the values of edges in place, on all workers.
func pay(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	debts := ecs.WriteEdges[debt](q)
	return scheduler.PerChunk(q, func(chunk ecs.Chunk) {
		for row, e := range chunk.Entities() {
			r := sys.Rand(e)
			for _, d := range debts.Of(chunk, row) {
				d.Payments = append(d.Payments[:min(len(d.Payments), r.IntN(3))], uint16(r.IntN(9)))
				d.Scratch++
			}
		}
	})
}
