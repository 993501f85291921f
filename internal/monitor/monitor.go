// Package monitor is where package inspect attaches to a scheduler: to hold its steps,
// and to look at the world after each system.
package monitor

import (
	"context"
	"sync/atomic"

	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Port is hidden in every scheduler. Like the scheduler, it may be used only by the
// goroutine that has the world's turn.
type Port struct {
	World *world.World
	// Steps returns the number of the scheduler's next step.
	Steps func() uint64
	// Stale is set to have the scheduler plan anew.
	Stale *atomic.Bool

	// Gate is nil until an inspector is attached. It is asked before each step, but
	// only while Engaged is set, so that an idle inspector costs a step one test.
	Gate    Gate
	Engaged bool
	// TimeAll has every run of a system timed, however short.
	TimeAll bool

	probes []*Probe
}

// A Caller is the way by which the program asked for a step.
type Caller uint8

const (
	Step    Caller = iota // Scheduler.Step
	Run                   // Scheduler.Run or RunUntil
	Advance               // Clock.Advance
)

// A Gate decides whether a step is taken.
type Gate interface {
	// Admit is called between steps. It may wait until ctx is done, and may take steps
	// of its own, for which it is called again.
	Admit(ctx context.Context, by Caller) (admitted bool, err error)
}

// A Probe is called, alone, when a step begins, with an empty name, and then whenever a
// system has ended or its deferred commands have been applied. An error fails the step.
type Probe func(system string) error

// Attach adds a probe, from the next step until detach is called. While there is any,
// systems run one at a time.
func (p *Port) Attach(probe Probe) (detach func()) {
	p.probes = append(p.probes, &probe)
	p.Stale.Store(true)
	return func() {
		var rest []*Probe // a new list, as a probe may detach itself while Probe walks the old
		for _, other := range p.probes {
			if other != &probe {
				rest = append(rest, other)
			}
		}
		p.probes = rest
		p.Stale.Store(true)
	}
}

// Probed reports whether any probe is attached.
func (p *Port) Probed() bool { return len(p.probes) > 0 }

// Probe calls the probes in the order attached, up to the first that fails.
func (p *Port) Probe(system string) error {
	for _, probe := range p.probes {
		if err := (*probe)(system); err != nil {
			return err
		}
	}
	return nil
}
