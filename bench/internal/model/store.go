package model

import "time"

// An Op is a kind of structural change.
type Op uint8

// The structural changes. Spawn and Add give components their initial values.
const (
	Spawn Op = iota
	Despawn
	Add
	Remove
)

// An Event applies one change to the entities in slots First to First+N-1.
//
// A slot is the workload's name for an entity: an index into the list of handles
// that a program would keep. Spawn fills slots. The other changes leave the
// handle in place, and pass over a dead one. Add is only asked of live entities
// that lack the component.
type Event struct {
	Set       Set // what Spawn gives
	First, N  int32
	Op        Op
	Component uint8 // what Add gives or Remove takes
	// Whole says that the slots hold the whole world (after a Spawn, before any
	// other change), so that a store may use a bulk call.
	Whole bool
}

// A Store is one way to keep a Model's entities. Timed methods take a batch, so
// that the interface costs nothing for each entity.
type Store interface {
	// Apply makes the changes in order.
	Apply(events []Event)
	// Step runs the systems, with the result of running them one by one.
	Step()
	// StepTimed is Step with no systems fused or overlapped. It adds the time of each to times.
	StepTimed(times []time.Duration)
	// Pick copies the handles in the slots, in order, for Sum. It is not timed.
	Pick(slots []int32)
	// Sum adds up the first lane of a component of the picked entities that have it.
	Sum(component int) float64

	// Get returns the bytes of an entity's component, for reading and writing. It is not timed.
	Get(slot, component int) (value []byte, ok bool)
	// Len returns the number of live entities.
	Len() int
	// Tally returns the sum of all that terms without a Dst have read.
	Tally() uint64
	// Close stops the store's goroutines.
	Close()
}

// Config is what a store is made from.
type Config struct {
	*Model
	// Slots is the length of the list of handles. A store reserves nothing else by it.
	Slots   int
	Workers int
	Fusion  bool
}

// Handles is the list of handles that every store embeds.
type Handles[H comparable] struct {
	Slots, Picked []H
}

// Of returns the slots that e names.
func (h *Handles[H]) Of(e *Event) []H { return h.Slots[e.First : e.First+e.N] }

// Pick implements Store.
func (h *Handles[H]) Pick(slots []int32) {
	if cap(h.Picked) < len(slots) {
		h.Picked = make([]H, len(slots))
	}
	h.Picked = h.Picked[:len(slots)]
	for i, slot := range slots {
		h.Picked[i] = h.Slots[slot]
	}
}

// A Load says how much a store will hold at most, for estimates of memory.
type Load struct {
	Entities float64
	Values   float64 // components, over all entities
	Bytes    float64 // the size of those components
	Moving   float64 // the size of the entities that an op moves to another set all at once
	Tables   float64 // the distinct sets of components that can arise
}

// A Strategy is a named kind of Store.
type Strategy struct {
	Name, Description string
	// Parallel says that the strategy uses Config.Workers.
	Parallel bool
	// AppendOnly says that the store knows no change but Spawn, and a Despawn of the whole world.
	AppendOnly bool
	// Neighbours says that the store can run Flock and Liquid.
	Neighbours bool
	// Toggles says that the store differs from another only in how it keeps Model.Volatile,
	// so that a model with no such component has nothing to show.
	Toggles bool

	New func(Config) Store
	// Memory estimates the live bytes of a store, without its list of handles.
	Memory func(*Model, Load) float64
}
