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
	// holders counts the live entities with each changing component.
	holders []int
	// owed carries the fractions of births, deaths and changes to the next step.
	owed   [3]float64
	events []model.Event
}

func newChurner(r *run, sets []model.Set) *churner {
	c := &churner{
		run: r, sets: sets[:r.slots()], live: len(sets),
		order:   make([]int32, r.slots()),
		holders: make([]int, len(r.Changing)),
		events:  make([]model.Event, 0, r.mostEvents()),
	}
	for slot := range c.order {
		c.order[slot] = int32(slot)
	}
	for _, set := range sets {
		c.count(set, 1)
	}
	return c
}

func (c *churner) count(set model.Set, delta int) {
	for i, changing := range c.Changing {
		if set.Has(changing.Component) {
			c.holders[i] += delta
		}
	}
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
	var set model.Set
	pick := c.intN(c.units)
	for _, cohort := range c.cohorts {
		if pick -= cohort.count; pick < 0 {
			set = c.vary(cohort.set)
			break
		}
	}
	slot := c.order[c.live]
	c.live++
	c.sets[slot] = set
	c.count(set, 1)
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
	c.count(c.sets[slot], -1)
	c.events = append(c.events, model.Event{Op: model.Despawn, First: slot, N: 1})
}

// change gives a component that is below its share, or takes one that is not.
func (c *churner) change() {
	if c.live == 0 {
		return
	}
	i := c.intN(len(c.Changing))
	component := c.Changing[i].Component
	op, delta := model.Remove, -1
	if float64(c.holders[i]) < c.Changing[i].Share*float64(c.live) {
		op, delta = model.Add, 1
	}
	// The share is strictly between 0 and 1, so an entity to change exists.
	slot := c.order[c.intN(c.live)]
	for c.sets[slot].Has(component) != (op == model.Remove) {
		slot = c.order[c.intN(c.live)]
	}
	c.sets[slot] ^= model.SetOf(component)
	c.holders[i] += delta
	c.events = append(c.events, model.Event{Op: op, Component: uint8(component), First: slot, N: 1})
}
