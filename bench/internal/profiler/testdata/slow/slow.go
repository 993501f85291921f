// Package slow makes a store's spawning and despawning show in any profile. It
// is not in the profiler's own package, whose frames are treated specially.
package slow

import (
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// Wrap returns s with a store that computes, allocates and blocks in every change.
func Wrap(s model.Strategy) model.Strategy {
	build := s.New
	s.New = func(cfg model.Config) model.Store { return store{build(cfg)} }
	return s
}

type store struct{ model.Store }

func (s store) Apply(events []model.Event) {
	if events[0].Op == model.Spawn {
		spawning()
	} else {
		despawning()
	}
	s.Store.Apply(events)
}

func spawning()   { work() }
func despawning() { work() }

var sink []byte

// work computes for several ticks of a CPU profile, however busy the machine is. Its loop
// touches no memory, since a sample inside the race detector does not say who called.
func work() {
	sink = make([]byte, 1000)
	x := uint64(len(sink))
	for range 30_000_000 {
		x = x*x + 1
	}
	sink[0] = byte(x)
	<-time.After(time.Millisecond)
}
