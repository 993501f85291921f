package workload

import "github.com/colonnade-ecs/colonnade/bench/internal/model"

// A churner draws the structural events of each step, from its own record of who
// has what. It keeps the size and make-up of the world steady, so that a step
// costs the same however many have run.
type churner struct {
	*run
	sets []model.Set // by slot
	// order lists the slots, the live ones first.
	order []int32
	live  int
	// holders counts the live entities that have each changing component, and can lose it.
	holders []int
	// rosters holds, for each changing component that only some kinds gain and lose, who those are.
	rosters []*roster
	// owed carries the fractions of births, deaths and changes to the next step.
	owed   [3]float64
	events []model.Event
}

func newChurner(r *run, sets []model.Set) *churner {
	c := &churner{
		run: r, sets: sets[:r.slots()], live: len(sets),
		order:   make([]int32, r.slots()),
		holders: make([]int, len(r.Changing)),
		rosters: make([]*roster, len(r.Changing)),
		events:  make([]model.Event, 0, r.mostEvents()),
	}
	for slot := range c.order {
		c.order[slot] = int32(slot)
	}
	for i, changing := range r.Changing {
		if changing.Kinds != nil {
			c.rosters[i] = &roster{slots: make([]int32, 0, r.slots()), index: make([]int32, r.slots())}
		}
	}
	for slot := range sets {
		c.count(int32(slot), 1)
	}
	return c
}

// count notes that the entity in a slot is born, with a delta of 1, or dies, with -1.
func (c *churner) count(slot int32, delta int) {
	for i, changing := range c.Changing {
		switch roster := c.rosters[i]; {
		case roster == nil:
		case !changing.AppliesTo(int(c.kinds[slot])):
			continue
		case delta > 0:
			roster.add(slot)
		default:
			roster.remove(slot)
		}
		if c.sets[slot].Has(changing.Component) {
			c.holders[i] += delta
		}
	}
}

// A roster lists some of the live slots, so that one can be drawn at once however few they are.
type roster struct {
	slots []int32
	index []int32 // in slots, by slot
}

func (r *roster) add(slot int32) {
	r.index[slot], r.slots = int32(len(r.slots)), append(r.slots, slot)
}

func (r *roster) remove(slot int32) {
	i, last := r.index[slot], r.slots[len(r.slots)-1]
	r.slots[i], r.index[last] = last, i
	r.slots = r.slots[:len(r.slots)-1]
}

// due returns the whole events that a rate has earned, and keeps the rest in owed.
func due(owed *float64, rate float64, entities int) int {
	*owed += float64(rate * float64(entities))
	n := int(*owed)
	*owed -= float64(n)
	return n
}

// rebalance undoes the last step's growth or shrinkage.
func (c *churner) rebalance() {
	c.events = c.events[:0]
	for c.live > c.units {
		c.die()
	}
	for c.live < c.units {
		c.bear()
	}
	c.store.Apply(c.events)
}

// draw fills c.events with one step's events, in random order.
func (c *churner) draw() {
	births := min(due(&c.owed[0], c.Birth, c.units), len(c.order)-c.live)
	deaths := due(&c.owed[1], c.Death, c.units)
	changes := due(&c.owed[2], c.Change, c.units)
	c.events = c.events[:0]
	for left := births + deaths + changes; left > 0; left-- {
		switch pick := c.intN(left); {
		case pick < births:
			births--
			c.bear()
		case pick < births+deaths:
			deaths--
			c.die()
		default:
			c.change()
		}
	}
}

func (c *churner) bear() {
	kind := 0
	for pick := c.intN(c.units); pick >= c.cohorts[kind].count; kind++ {
		pick -= c.cohorts[kind].count
	}
	set, slot := c.vary(kind), c.order[c.live]
	c.live++
	c.sets[slot] = set
	if c.kinds != nil {
		c.kinds[slot] = uint16(kind)
	}
	c.count(slot, 1)
	c.events = append(c.events, model.Event{Op: model.Spawn, Set: set, First: slot, N: 1})
}

func (c *churner) die() {
	if c.live == 0 {
		return
	}
	i := c.intN(c.live)
	slot := c.order[i]
	c.live--
	c.order[i], c.order[c.live] = c.order[c.live], slot
	c.count(slot, -1)
	c.events = append(c.events, model.Event{Op: model.Despawn, First: slot, N: 1})
}

// change gives a component that is below its share, or takes one that is not.
func (c *churner) change() {
	if c.live == 0 {
		return
	}
	i := c.intN(len(c.Changing))
	component, candidates := c.Changing[i].Component, c.order[:c.live]
	if c.rosters[i] != nil {
		candidates = c.rosters[i].slots
	}
	if len(candidates) == 0 {
		return
	}
	op, delta := model.Remove, -1
	if float64(c.holders[i]) < c.Changing[i].Share*float64(len(candidates)) {
		op, delta = model.Add, 1
	}
	// The share is strictly between 0 and 1, so an entity to change exists.
	slot := candidates[c.intN(len(candidates))]
	for c.sets[slot].Has(component) != (op == model.Remove) {
		slot = candidates[c.intN(len(candidates))]
	}
	c.sets[slot] ^= model.SetOf(component)
	c.holders[i] += delta
	c.events = append(c.events, model.Event{Op: op, Component: uint8(component), First: slot, N: 1})
}
