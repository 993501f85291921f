// Package workload defines what is timed. A workload decides every entity, value
// and event from its Params alone, and drives any model.Store through them, so
// that all strategies reach the same state after the same number of ops.
package workload

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// A Workload is a named thing to time.
type Workload struct {
	Name, Description string
	// Entities is the size that a scenario or a model asks for, or zero.
	Entities int

	axes []Axis
	// removes says that the op despawns entities or changes their components.
	removes bool
	// neighbours says that the op needs each entity's neighbours in space.
	neighbours bool
	plan       func(Params) *plan
	start      func(*run) *Trial
	// checkSize, unless nil, refuses a number of entities that is in range but too much work.
	checkSize func(entities int) error
}

// A Trial is a workload set up on one strategy. It is for one goroutine.
//
// Trials of one workload and Params have the same Checksum after the same number
// of rounds, one or more, where a round is Reset (if not nil) and then Op.
type Trial struct {
	// Reset is not timed, and must come before every Op. It is nil if Op can repeat without it.
	Reset func()
	// Op is the timed work.
	Op func()
	// Checksum digests the state, whatever order the store keeps it in. It is slow.
	Checksum func() uint64
	// TimedOp is Op with a clock around each of Parts, and so with no systems fused. It adds
	// their times to those given. It is nil unless the op is a step of systems.
	TimedOp func(times []time.Duration)
	Parts   []Part
	// Close stops the trial's goroutines.
	Close func()

	// Units is what the time of an Op is divided by to give the time per entity.
	Units int
	// Bytes is the component data that an Op must read plus that which it must write.
	Bytes int64
	// Touched is the component data that an Op reads or writes, each byte counted once.
	Touched int64
	// Population is the number of entities, matching or not, that the store has held at once after a round.
	Population int
	// Overhead is the part of the trial's heap that is the workload's own: handles and events.
	Overhead int64
}

// Play runs the given number of rounds, untimed.
func (t *Trial) Play(rounds int) {
	for range rounds {
		if t.Reset != nil {
			t.Reset()
		}
		t.Op()
	}
}

// A Part is a piece of a step that can be timed alone.
type Part struct {
	Name string
	Kind PartKind
}

// A PartKind says what a part does. The values are those of the results format.
type PartKind string

// The kinds of part, in the order of a step.
const (
	SystemPart  PartKind = "system"
	LookupsPart PartKind = "lookups"
	ChangesPart PartKind = "changes"
)

// Supports reports whether the strategy can run the workload.
func (w Workload) Supports(s model.Strategy) bool { return w.beyond(s) == "" }

// beyond returns what the workload does that the strategy cannot, if anything.
func (w Workload) beyond(s model.Strategy) string {
	switch {
	case w.removes && s.AppendOnly:
		return "removes entities or components"
	case w.neighbours && !s.Neighbours:
		return "needs a grid of its own"
	case s.Toggles && len(w.Volatile()) == 0:
		return "adds and removes no component"
	}
	return ""
}

// HasParts reports whether the op is a step of a simulation, whose parts are worth timing one by one.
func (w Workload) HasParts() bool {
	pl := w.planFor(Params{Entities: 1})
	return pl.Scheduled && pl.Rule() == 0
}

// Volatile returns the names of the components that the workload's living entities gain and lose.
func (w Workload) Volatile() (names []string) {
	pl := w.planFor(Params{Entities: 1})
	for c := range pl.Volatile.All() {
		names = append(names, pl.Components[c].Name)
	}
	return names
}

// Searching returns the names of the workload's systems that have a search.
func (w Workload) Searching() (names []string) {
	for _, sys := range w.planFor(Params{Entities: 1}).Systems {
		if sys.Search != nil {
			names = append(names, sys.Name)
		}
	}
	return names
}

// planFor returns the plan for p, less the settings that the workload does not honour.
func (w Workload) planFor(p Params) *plan {
	pl := w.plan(w.honoured(p))
	pl.Volatile = pl.passing
	for _, c := range pl.Changing {
		pl.Volatile |= model.SetOf(c.Component)
	}
	return pl
}

// Estimate returns about the most heap, in bytes, that Prepare's trial keeps
// alive. It allocates nothing in proportion to p.Entities.
func (w Workload) Estimate(s model.Strategy, p Params) (int64, error) {
	if err := w.Check(p); err != nil {
		return 0, err
	}
	const fixed = 64 << 10
	pl := w.planFor(p)
	return fixed + int64(math.Ceil(s.Memory(&pl.Model, pl.load()))) + pl.grid() + pl.overhead(), nil
}

// Prepare builds the workload's world in a new store.
func (w Workload) Prepare(s model.Strategy, p Params) (*Trial, error) {
	if err := w.Check(p); err != nil {
		return nil, err
	}
	if !w.Supports(s) {
		return nil, fmt.Errorf("strategy %s cannot run %s, which %s", s.Name, w.Name, w.beyond(s))
	}
	p = w.honoured(p)
	r := newRun(w.planFor(p), s, p)
	t := w.start(r)
	if t.Checksum == nil {
		t.Checksum = r.checksum
	}
	t.Touched = cmp.Or(t.Touched, t.Bytes)
	if t.Parts = r.parts(); len(r.Systems) > 0 && t.TimedOp == nil {
		t.TimedOp = r.store.StepTimed
	}
	t.Close = func() { r.store.Close() }
	t.Units, t.Population, t.Overhead = r.units, r.population(), r.overhead()
	return t, nil
}
