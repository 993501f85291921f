package world

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// An Observer is told of one entity, with its value and a buffer to record in.
type Observer func(Entity, column.Pointer, *Commands)

type observer struct {
	component *Component
	call      Observer // nil once cancelled
}

// OnAdd has fn told whenever an entity has gained c, until cancel is called.
func (w *World) OnAdd(c *Component, fn Observer) (cancel func()) { return w.observe(&w.onAdd, c, fn) }

// OnRemove has fn told whenever an entity is about to lose c, until cancel is called.
func (w *World) OnRemove(c *Component, fn Observer) (cancel func()) {
	return w.observe(&w.onRemove, c, fn)
}

func (w *World) observe(list *[]*observer, c *Component, fn Observer) func() {
	o := &observer{c, fn}
	w.mu.Lock()
	defer w.mu.Unlock()
	*list = append(slices.Clip(*list), o)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		o.call = nil
		*list = slices.DeleteFunc(slices.Clone(*list), func(other *observer) bool { return other == o })
	}
}

// concerns reports whether o watches one of b, or any component if b is nil,
// that the table before did not have.
func (o *observer) concerns(b *Bundle, before *archetype.Table) bool {
	id := o.component.ID()
	return o.call != nil && (b == nil || b.has(id)) && (before == nil || !before.Mask().Has(id))
}

func watched(list []*observer, b *Bundle) bool {
	return slices.ContainsFunc(list, func(o *observer) bool { return o.concerns(b, nil) })
}

// notify calls, for each of entities, the observers that the change concerns
// and whose component the entity has.
func (w *World) notify(list []*observer, b *Bundle, before *archetype.Table, entities ...Entity) {
	if !watched(list, b) {
		return
	}
	if w.reaction.next == nil {
		w.reaction.next, w.reaction.spare = NewCommands(w), NewCommands(w)
	}
	w.reaction.due = true
	w.WhileLocked("an observer is running", func() {
		for _, e := range entities {
			for _, o := range list {
				if o.concerns(b, before) {
					if value := o.component.at(e); value != nil {
						o.call(e, value, w.reaction.next)
					}
				}
			}
		}
	})
}
