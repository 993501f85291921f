package modeltest

// A caravan is a simulation of the values that a checkpoint cannot copy bit for bit:
// slices with spare capacity, maps, times in zones, and fields that are not saved. It
// changes them in place, and feeds all that trackers and inboxes report into its state.

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	pack struct {
		N       uint8
		Items   []uint16
		Pockets [][]byte
		Counts  map[uint8][]uint8
		Due     time.Time
		Cache   *uint8 `ecs:"-"`
		Scratch int    `ecs:"-"`
	}
	parcel struct {
		Items   []uint16
		Sent    time.Time
		Scratch int `ecs:"-"`
	}
	// A ledger is what the readers have made of it all.
	ledger struct {
		Today        time.Time
		Sum, Changes uint64
		// Seen holds, for each reader, the text of each pack as it was last reported.
		// That is an account of its own, against which the next report is checked.
		Seen [readers]map[entity]string
	}
)

const (
	readers   = 2
	firstTrip = "trip before the readers"
	lastTrip  = "trip after the writers"
)

var sharedCache = new(uint8)

// saved describes all of p that a checkpoint holds, with what its zone means for the future.
func (p pack) saved() string {
	return fmt.Sprint(p.N, p.Items, p.Items == nil, p.Pockets, p.Counts, p.Counts == nil, p.Due.Location(), p.Due.AddDate(0, 6, 0).Unix(), p.Due.Unix())
}

// edits are the ways in which a pack changes. v is small, so that changes undo one another.
var edits = []func(p *pack, v uint8){
	func(p *pack, v uint8) { p.N = v },
	func(p *pack, v uint8) { p.Items = append(p.Items, uint16(v)) },
	func(p *pack, v uint8) { p.Items = p.Items[:min(len(p.Items), int(v))] },
	func(p *pack, v uint8) { p.Items = append(p.Items, uint16(v))[:len(p.Items)] },
	func(p *pack, _ uint8) { p.Items = slices.Clone(p.Items) },
	func(p *pack, _ uint8) { p.Items = nil },
	func(p *pack, v uint8) {
		if len(p.Items) > 0 {
			p.Items[0] = uint16(v)
		}
	},
	func(p *pack, v uint8) { p.Pockets = append(p.Pockets[:min(len(p.Pockets), 2)], []byte{v}) },
	func(p *pack, v uint8) {
		for i := range p.Pockets {
			p.Pockets[i] = append(p.Pockets[i][:0], v)
		}
	},
	func(p *pack, v uint8) {
		if p.Counts == nil {
			p.Counts = map[uint8][]uint8{}
		}
		p.Counts[v] = append(p.Counts[v][:min(len(p.Counts[v]), 1)], p.N)
	},
	func(p *pack, v uint8) { delete(p.Counts, v) },
	func(p *pack, _ uint8) { p.Counts = maps.Clone(p.Counts) },
	func(p *pack, v uint8) { p.Due = p.Due.AddDate(0, int(v)-1, 0) },
	func(p *pack, v uint8) { p.Due = p.Due.In(zones[v]) },
	func(p *pack, _ uint8) { p.Cache = sharedCache },
	func(p *pack, v uint8) { p.Cache = &v },
	func(p *pack, _ uint8) { p.Scratch++ },
}

// A plan is what one caravan concentrates on.
type plan struct {
	seed                  uint64
	blockRows, population int
	edits                 []int
	calm                  int // each step leaves all but one in so many packs alone
	subSteps              int
	every, batch          [readers]int
}

func newPlan(d *dice, blockRows, population int) plan {
	p := plan{seed: d.next(), blockRows: blockRows, population: population, calm: choose(d, 1, 2, 8), subSteps: choose(d, 1, 1, 2)}
	for range choose(d, 2, 5, 30) {
		p.edits = append(p.edits, d.below(len(edits)))
	}
	for i := range readers {
		p.every[i], p.batch[i] = choose(d, 1, 1, 2, 3), choose(d, 2, population/2+1, 10*population)
	}
	return p
}

type caravan struct {
	*ecs.World
	plan     plan
	steps    *scheduler.Scheduler
	tripping string // the name of the system that is to fail
	panics   bool
}

func newCaravan(p plan, how schedule) *caravan {
	c := &caravan{World: newWorld(p.blockRows, p.seed), plan: p}
	*ecs.WriteResource[ledger](c.World) = ledger{Today: makeMoment(1).At, Seen: [readers]map[entity]string{{}, {}}}
	for i := range p.population {
		ecs.BundleOf[struct{ pack }](c.World).Spawn(struct{ pack }{newPack(uint8(i))})
	}
	c.steps = how.newScheduler(c.World)
	// The readers share the first stage with a system that may fail. They write only through
	// commands, so after that failure the step can be taken again with no rollback.
	c.steps.Add(firstTrip, c.trip(firstTrip), scheduler.Overlap())
	for i := range readers {
		c.steps.Add(fmt.Sprint("read ", i), func(sys *scheduler.System) scheduler.Job { return c.read(sys, i) },
			scheduler.Every(p.every[i]), scheduler.Overlap(), scheduler.DeferCommands())
	}
	// The rummaging stops and starts with the ledger, and a scout comes and goes with it too.
	sum := func() uint64 { return ecs.ReadResource[ledger](c.World).Sum >> 20 }
	c.steps.Add("rummage", c.rummage, c.steps.Group("camp", scheduler.Repeat(p.subSteps)))
	c.steps.Add("scout", c.rummage, scheduler.Upon(func() bool { return sum()%4 == 0 }))
	c.steps.Add("lead", func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error {
			if c.steps.Resume("camp"); sum()%5 == 0 {
				c.steps.Pause("camp")
			}
			if c.Steps() == 8 {
				c.steps.Remove("scout")
			}
			return nil
		})
	})
	c.addTrade()
	c.addEscorts()
	c.steps.Add(lastTrip, c.trip(lastTrip))
	return c
}

func newPack(v uint8) pack {
	return pack{Items: append(make([]uint16, 0, 1+v%4), 1), Due: makeMoment(v).At, Cache: sharedCache}
}

func (c *caravan) trip(name string) func(*scheduler.System) scheduler.Job {
	return func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error {
			if c.tripping != name {
				return nil
			} else if c.panics {
				panic(errFailed)
			}
			return errFailed
		})
	}
}

func (c *caravan) rummage(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	column, buffers := ecs.Write[pack](q), sys.ChunkCommands()
	packs, tags, parcels := ecs.ComponentOf[pack](c.World), ecs.ComponentOf[tag](c.World), ecs.EventsOf[parcel](c.World)
	return scheduler.PerChunk(q, func(chunk ecs.Chunk) {
		cmds := buffers.Of(chunk)
		for i, e := range chunk.Entities() {
			r, p := sys.Rand(e), &column.Of(chunk)[i]
			if r.IntN(c.plan.calm) > 0 {
				continue
			}
			for range 1 + r.IntN(2) {
				edits[c.plan.edits[r.IntN(len(c.plan.edits))]](p, uint8(r.IntN(len(zones))))
			}
			switch roll := r.IntN(24); roll {
			case 0:
				tags.SetLater(cmds, e, tag{})
			case 1:
				tags.RemoveLater(cmds, e)
			case 2:
				parcels.After(r.IntN(4)).SendLater(cmds, parcel{slices.Clone(p.Items), p.Due, p.Scratch})
			case 3:
				packs.RemoveLater(cmds, e)
				packs.SetLater(cmds, e, newPack(p.N))
			case 4:
				cmds.Despawn(e)
				successor := newPack(p.N)
				cmds.Call(func(w *ecs.World) error { packs.Set(w.Spawn(), successor); return nil })
			}
		}
	})
}

func (c *caravan) read(sys *scheduler.System, reader int) scheduler.Job {
	tracker, inbox, cmds := ecs.NewTracker[pack](sys), ecs.NewInbox[parcel](sys, 1+c.plan.batch[reader]), sys.Commands()
	all, before := ecs.Read[pack](ecs.NewQuery(sys)), ecs.ReadResource[ledger](sys)
	return scheduler.Serial(func() error {
		digest, seen, left := fnv.New64(), maps.Clone(before.Seen[reader]), c.plan.batch[reader]
		for change := range tracker.Changes() {
			fmt.Fprint(digest, change.Entity, change.Kind, change.Old.saved(), change.Old.Cache == nil, change.Old.Scratch)
			if err := account(seen, change); err != nil {
				return err
			}
			if left--; left == 0 {
				break
			}
		}
		for e, p := range ecs.Each(all) {
			if left > 0 && seen[e] != p.saved() {
				return fmt.Errorf("%v went from %s to %s unreported", e, seen[e], p.saved())
			}
		}
		for p := range inbox.Read() {
			if fmt.Fprint(digest, p.Items, p.Sent.AddDate(0, 6, 0).Unix(), inbox.Dropped()); len(p.Items) == 2 {
				break
			}
		}
		cmds.Call(func(w *ecs.World) error {
			l := ecs.WriteResource[ledger](w)
			l.Seen[reader], l.Today = seen, l.Today.AddDate(0, 0, 20)
			l.Sum, l.Changes = merge(l.Sum, digest.Sum64()), l.Changes+uint64(c.plan.batch[reader]-left)
			return nil
		})
		return nil
	})
}

// account enters a change in seen, if it follows from what is there.
func account(seen map[entity]string, change ecs.Change[pack]) error {
	was, known := seen[change.Entity]
	now := change.New.saved()
	if known == (change.Kind == ecs.Added) || known && was != change.Old.saved() || change.Kind == ecs.Changed && was == now {
		return fmt.Errorf("%v was last reported as %q, and now as %v from %s to %s", change.Entity, was, change.Kind, change.Old.saved(), now)
	}
	if seen[change.Entity] = now; change.Kind == ecs.Removed {
		delete(seen, change.Entity)
	}
	return nil
}
