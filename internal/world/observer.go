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
// That makes a new slice, since the old one may be in the middle of being told.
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
			list.all, list.cancelled = slices.DeleteFunc(slices.Clone(list.all), func(o *observer) bool { return o.call == nil }), 0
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

// watch reports whether any of the observers watches one of b.
func (set *observers) watch(b *Bundle) bool {
	return slices.ContainsFunc(b.fields.Fields(), func(f archetype.Field) bool { return len(set.of(f.Component)) > 0 })
}

// A due is the observers of some components, gathered to be told of one change.
type due struct {
	list   []*observer
	merged *[]*observer // the memory for more than one component's
	lists  int
}

func (d *due) add(list []*observer) {
	if d.lists++; d.lists == 1 {
		d.list = list
		return
	}
	if d.lists == 2 {
		d.list = append((*d.merged)[:0], d.list...)
	}
	d.list = append(d.list, list...)
	*d.merged = d.list
}

// inOrder returns the observers in the order registered.
func (d *due) inOrder() []*observer {
	if d.lists > 1 {
		slices.SortFunc(d.list, func(a, b *observer) int { return cmp.Compare(a.number, b.number) })
	}
	return d.list
}

// notify tells of each of entities the observers of those of b's components that it
// has, and that the table before, if there is one, did not. A nil b stands for all
// that the entity has, and then all must be alive.
func (w *World) notify(set *observers, b *Bundle, before *archetype.Table, entities ...Entity) {
	if set.live == 0 {
		return
	}
	if b == nil {
		w.tell(set, nil, entities...)
		return
	}
	isNew := func(c *archetype.Component) bool { return before == nil || !before.Mask().Has(c.ID()) }
	if list := set.ofBundle(b, isNew, &w.scratch.due); len(list) > 0 {
		w.tell(set, list, entities...)
	}
}

// tell runs, for each of entities, those of list whose component it has. A nil list
// stands for all of set. An observer that is registered meanwhile is not told.
func (w *World) tell(set *observers, list []*observer, entities ...Entity) {
	if w.reaction.next == nil {
		w.reaction.next, w.reaction.spare = NewCommands(w), NewCommands(w)
	}
	w.reaction.due = true
	w.WhileLocked("an observer is running", func() {
		var listed *archetype.Block // for which list was made, if it stands for all
		all, registered := list == nil, set.registered
		for _, e := range entities {
			if all {
				if b := w.store.BlockOf(e); !sameComponents(b, listed) {
					listed, list = b, set.ofBlock(b, &w.scratch.due)
				}
			}
			for _, o := range list {
				if value := o.component.at(e); value != nil && o.call != nil && o.number < registered {
					o.call(e, value, w.reaction.next)
				}
			}
		}
	})
}

// sameComponents reports whether the same components are sure to occur in a and in b, which may be nil.
func sameComponents(a, b *archetype.Block) bool {
	return a == b || b != nil && a.Table() == b.Table() && !hasToggled(a) && !hasToggled(b)
}

func hasToggled(b *archetype.Block) bool {
	for range b.Toggled() {
		return true
	}
	return false
}

// ofBundle returns the observers of the wanted components of b in the order registered, perhaps in merged.
func (set *observers) ofBundle(b *Bundle, wanted func(*archetype.Component) bool, merged *[]*observer) []*observer {
	d := due{merged: merged}
	for _, f := range b.fields.Fields() {
		if list := set.of(f.Component); len(list) > 0 && wanted(f.Component) {
			d.add(list)
		}
	}
	return d.inOrder()
}

// ofBlock is ofBundle for the components that any row of b has.
func (set *observers) ofBlock(b *archetype.Block, merged *[]*observer) []*observer {
	d := due{merged: merged}
	add := func(c *archetype.Component) {
		if list := set.of(c); len(list) > 0 {
			d.add(list)
		}
	}
	for _, c := range b.Table().Components() {
		add(c)
	}
	for c := range b.Toggled() {
		add(c)
	}
	return d.inOrder()
}
