package modeltest

// The caravan hires escorts from a scene. Their orders are registered interfaces that
// change in place and hold handles, and their pace comes from a shared asset, so a run
// goes another way if instances share memory or a checkpoint loses any of that.

import (
	"strings"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	escort struct {
		Orders orders
		Breed  string
		Pace   *uint64 `ecs:"shared"`
	}
	orders interface {
		// next returns the orders for the next step, or nil to leave.
		next(roll uint64) orders
	}
	resting  struct{ Then entity }
	scouting struct {
		Mate  entity
		Trail []uint64
		Seen  map[entity]uint64
	}
)

func init() { ecs.RegisterInterface[orders](resting{}, &scouting{}) }

func (r resting) next(roll uint64) orders {
	return [...]orders{nil, r, &scouting{Mate: r.Then, Trail: []uint64{0}, Seen: map[entity]uint64{}}}[roll%3]
}

func (s *scouting) next(roll uint64) orders {
	s.Trail[0] = merge(s.Trail[0], roll)
	if s.Seen[s.Mate]++; s.Trail[0]%4 == 0 {
		return resting{s.Mate}
	}
	return s
}

var paces = map[string]*uint64{"horse": new(uint64(5)), "mule": new(uint64(2))}

const escortsText = `{"entities": [
	{"id": "rider", "components": {"escort": {"Breed": "horse", "Orders": {"scouting": {"Mate": "groom", "Trail": [1], "Seen": {"groom": 0}}}}}},
	{"id": "groom", "relations": {"ChildOf": "rider"}, "components": {"escort": {"Breed": "mule", "Orders": {"resting": {"Then": "rider"}}}}}]}`

func (c *caravan) addEscorts() {
	escorts := ecs.ComponentOf[escort](c.World)
	ecs.OnLoad(c.World, func(e *escort) error {
		e.Pace = paces[e.Breed]
		return nil
	})
	pair, err := ecs.ReadScene(c.World, strings.NewReader(escortsText))
	succeeds(err)
	c.steps.Add("hire", func(sys *scheduler.System) scheduler.Job {
		cmds := sys.Commands()
		return scheduler.Serial(func() error {
			hired := pair.SpawnLater(cmds)
			escorts.SetLater(cmds, cmds.Reserve(), escort{resting{hired.Entity("groom")}, "mule", paces["mule"]})
			return nil
		})
	})
	c.steps.Add("ride", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		column, buffers := ecs.Write[escort](q), sys.ChunkCommands()
		return scheduler.PerChunk(q, func(chunk ecs.Chunk) {
			for i, e := range chunk.Entities() {
				r, own := sys.Rand(e), &column.Of(chunk)[i]
				if own.Orders = own.Orders.next(uint64(r.IntN(100)) + *own.Pace); own.Orders == nil {
					buffers.Of(chunk).Despawn(e)
				} else if r.IntN(12) == 0 {
					pair.SpawnLater(buffers.Of(chunk))
				}
			}
		})
	})
}
