package world

import (
	"cmp"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/arena"
)

// An Observer is told of one entity, with its value and a buffer to record in.
type Observer func(Entity, column.Pointer, *Commands)

type observer struct {
	component *Component
	number    uint64   // in the order registered
	call      Observer // nil once cancelled
}

// observers is all those of one event. They are listed by component, so a change
// costs nothing for the observers of other components.
type observers struct {
	live       int
	registered uint64
	byID       []observerList
}

// An observerList is in the order registered. Cancelled observers are swept out
// once they are half of it, so that cancelling takes constant time on average.
type observerList struct {
	all       []*observer
	cancelled int
}

// OnAdd has fn told whenever an entity has gained c, until cancel is called.
func (w *World) OnAdd(c *Component, fn Observer) (cancel func()) { return w.observe(&w.onAdd, c, fn) }

// OnRemove has fn told whenever an entity is about to lose c, until cancel is called.
func (w *World) OnRemove(c *Component, fn Observer) (cancel func()) {
	return w.observe(&w.onRemove, c, fn)
}

func (w *World) observe(set *observers, c *Component, fn Observer) func() {
	w.mu.Lock()
	defer w.mu.Unlock()
	o, id := &observer{c, set.registered, fn}, c.ID()
	set.byID = arena.Resize(set.byID, max(len(set.byID), id+1))
	set.byID[id].all = append(set.byID[id].all, o)
	set.live, set.registered = set.live+1, set.registered+1
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if o.call == nil {
			return
		}
		o.call = nil
		set.live--
		list := &set.byID[id]
		if list.cancelled++; 2*list.cancelled >= len(list.all) {
			list.all, list.cancelled = slices.DeleteFunc(list.all, func(o *observer) bool { return o.call == nil }), 0
		}
	}
}

// of returns c's observers, of which at least one is live if there are any.
func (set *observers) of(c *archetype.Component) []*observer {
	if id := c.ID(); id < len(set.byID) {
		return set.byID[id].all
	}
	return nil
}

// watch reports whether any of the observers watches one of b, or any component if b is nil.
func (set *observers) watch(b *Bundle) bool {
	if b == nil {
		return set.live != 0
	}
	return slices.ContainsFunc(b.fields.Fields(), func(f archetype.Field) bool { return len(set.of(f.Component)) > 0 })
}

// appendDue appends, in the order registered, the observers of the components that
// t has and before lacks. A nil before lacks all. Unless b is nil, only its components count.
func (set *observers) appendDue(dst []*observer, b *Bundle, before, t *archetype.Table) []*observer {
	lists := 0
	add := func(c *archetype.Component) {
		if list := set.of(c); len(list) > 0 && t.Mask().Has(c.ID()) && (before == nil || !before.Mask().Has(c.ID())) {
			dst, lists = append(dst, list...), lists+1
		}
	}
	if b == nil {
		for _, c := range t.Components() {
			add(c)
		}
	} else {
		for _, f := range b.fields.Fields() {
			add(f.Component)
		}
	}
	if lists > 1 {
		slices.SortFunc(dst, func(a, b *observer) int { return cmp.Compare(a.number, b.number) })
	}
	return dst
}

// notify calls, for each of entities that is alive, the observers that are due as
// appendDue says. One that is registered meanwhile is not told of this change.
func (w *World) notify(set *observers, b *Bundle, before *archetype.Table, entities ...Entity) {
	if !set.watch(b) {
		return
	}
	if w.reaction.next == nil {
		w.reaction.next, w.reaction.spare = NewCommands(w), NewCommands(w)
	}
	w.reaction.due = true
	w.WhileLocked("an observer is running", func() {
		var listedFor *archetype.Table
		registered := set.registered
		for _, e := range entities {
			t := w.store.TableOf(e)
			if t == nil {
				continue
			}
			if t != listedFor {
				listedFor, w.scratch.due = t, set.appendDue(w.scratch.due[:0], b, before, t)
			}
			for _, o := range w.scratch.due {
				if o.call != nil && o.number < registered {
					o.call(e, o.component.at(e), w.reaction.next)
				}
			}
		}
	})
}
