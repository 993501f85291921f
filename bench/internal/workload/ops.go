package workload

import "github.com/colonnade-ecs/colonnade/bench/internal/model"

func startRandomAccess(r *run) *Trial {
	r.populate()
	slots := make([]int32, r.units)
	for i := range slots {
		slots[i] = int32(i)
	}
	r.shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
	r.store.Pick(slots)
	return &Trial{Op: r.access, Bytes: int64(r.units) * model.LaneBytes, Touched: r.bytesOf(placed)}
}

// applier returns a function that applies the events to the run's current store.
func (r *run) applier(events ...model.Event) func() {
	return func() { r.store.Apply(events) }
}

func (r *run) bytesOf(set model.Set) int64 { return int64(r.units) * int64(r.Bytes(set)) }

func startSpawn(r *run) *Trial {
	spawn := r.applier(r.whole(model.Spawn, 0))
	spawn()
	return &Trial{Reset: r.applier(r.whole(model.Despawn, 0)), Op: spawn, Bytes: r.bytesOf(r.All())}
}

func startSpawnCold(r *run) *Trial {
	t := startSpawn(r)
	t.Reset = r.renew
	return t
}

func startNewWorld(r *run) *Trial { return &Trial{Op: r.renew} }

func (r *run) renew() {
	r.store.Close()
	r.store = r.strategy.New(r.config)
}

func startDespawn(r *run) *Trial {
	spawn := r.applier(r.whole(model.Spawn, 0))
	spawn()
	return &Trial{
		Reset: func() {
			if r.store.Len() == 0 {
				spawn()
			}
			r.results = mix(r.results, uint64(r.store.Len()))
		},
		Op: r.applier(r.whole(model.Despawn, 0)),
	}
}

func startAddRemove(r *run) *Trial {
	r.populate()
	add, remove := r.whole(model.Add, velocity), r.whole(model.Remove, velocity)
	return &Trial{
		Op:    r.applier(add, remove),
		Bytes: r.bytesOf(r.passing),
		// An op ends where it began, so a store that did nothing would pass
		// unless the checksum also looked halfway through one.
		Checksum: func() uint64 {
			end := r.checksum()
			r.applier(add)()
			defer r.applier(remove)()
			return mix(end, r.checksum())
		},
	}
}
