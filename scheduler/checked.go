package scheduler

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/side/backlog"
	"github.com/colonnade-ecs/colonnade/internal/side/resource"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A checker watches one system at a time. It has the store refuse the handles
// that the system did not declare, and compares what it may only read with a copy.
type checker struct {
	regions []region
	copies  []byte // of the regions, end to end
	denials map[*world.Component]error
}

// A region is memory that the running system must leave alone.
type region struct {
	memory   []byte
	entities []archetype.Entity // whose values those are, if anyone's
	label    string
	remedy   string
}

func (c *checker) arm(w *world.World, ph *phase) {
	for _, u := range ph.uses {
		if u.Component != nil && !u.Write && u.Rule().Compared {
			c.keepReadOnly(w, ph, u)
		}
	}
	// A phase that runs alone may touch anything but what it has declared read-only.
	for _, r := range resource.All(w) {
		u := access.Use{Via: access.ViaResource, Resource: &r.Resource}
		writes := func(v access.Use) bool { return v.Write && u.Same(v) }
		if (!ph.runsAlone || slices.ContainsFunc(ph.uses, u.Same)) && !slices.ContainsFunc(ph.uses, writes) {
			c.keep(region{r.Type.Bytes(r.Value, 1), nil, r.Label, u.Rule().Remedy})
		}
	}
	if ph.runsAlone {
		return
	}
	for _, component := range w.Components() {
		if !slices.ContainsFunc(ph.uses, func(u access.Use) bool { return u.Component == component.Stored && u.Rule().ByEntity }) {
			w.Store().Deny(component.Stored, c.denial(component))
		}
	}
	backlog.WatchInboxes(w, func(owner *access.System, label string) {
		if owner != ph.sys.declared {
			panic(fmt.Errorf("%w: it used an inbox of %s that it did not declare: make it with NewInbox(sys)", ErrAccess, label))
		}
	})
	w.Store().Watch(func(f *archetype.Filter) {
		if f != ph.filter &&
			!slices.ContainsFunc(ph.sys.declared.Queries, func(q *access.Query) bool { return q.Filter == f && ph.mayLoop(q) }) &&
			!slices.ContainsFunc(ph.uses, func(u access.Use) bool { return u.Query != nil && u.Query.Filter == f }) {
			panic(fmt.Errorf("%w: it used %v that it did not declare: make it on the system, in its set-up", ErrAccess, f.Owner))
		}
	})
}

func (c *checker) denial(component *world.Component) error {
	if c.denials == nil {
		c.denials = map[*world.Component]error{}
	}
	if c.denials[component] == nil {
		c.denials[component] = fmt.Errorf("%w: it looked up %s by entity: declare that with ReadLookup(sys) or WriteLookup(sys)", ErrAccess, component.Label)
	}
	return c.denials[component]
}

// keepReadOnly copies the values that u reaches and no handle of ph may write.
func (c *checker) keepReadOnly(w *world.World, ph *phase, u access.Use) {
	typ := u.Component.Type()
	if u.Defaults != nil {
		c.keep(region{typ.Bytes(u.Defaults, archetype.MaxBlockRows), nil, "the default of " + u.Label, "a default is shared, and read-only"})
	}
	writable := map[*archetype.Block]bool{}
	for _, v := range ph.uses {
		if v.Write && u.Same(v) {
			for _, b := range reach(w, v) {
				writable[b] = true
			}
		}
	}
	for _, b := range reach(w, u) {
		if array := u.Component.In(b); array != nil && !writable[b] {
			c.keep(region{typ.Bytes(array, b.Len()), b.Entities(), u.Label, u.Rule().Remedy})
		}
	}
}

// reach returns the blocks in which a handle may find its component.
func reach(w *world.World, u access.Use) (blocks []*archetype.Block) {
	if u.Rule().Reach == access.QueryRows {
		return u.Query.Filter.Blocks()
	}
	for t := range w.Store().Occupied() {
		blocks = append(blocks, t.Blocks()...)
	}
	return blocks
}

func (c *checker) keep(r region) {
	c.regions, c.copies = append(c.regions, r), append(c.copies, r.memory...)
}

func (c *checker) disarm(w *world.World) {
	backlog.WatchInboxes(w, nil)
	w.Store().Watch(nil)
	for _, component := range w.Components() {
		w.Store().Deny(component.Stored, nil)
	}
	clear(c.regions)
	c.regions, c.copies = c.regions[:0], c.copies[:0]
}

// check ends the watch on sys, and reports the first value that it changed.
func (s *Scheduler) check(sys *System) *Error {
	defer s.checker.disarm(s.world)
	copies := s.checker.copies
	for _, r := range s.checker.regions {
		if !bytes.HasPrefix(copies, r.memory) {
			what := r.label
			if r.entities != nil {
				at := 0
				for copies[at] == r.memory[at] {
					at++
				}
				what += fmt.Sprintf(" of entity %v", r.entities[at/(len(r.memory)/len(r.entities))])
			}
			return s.failure(sys, fmt.Errorf("%w: it changed %s, which it may only read: %s", ErrAccess, what, r.remedy))
		}
		copies = copies[len(r.memory):]
	}
	return nil
}
