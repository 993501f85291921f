package scheduler

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/hidden"
	"github.com/colonnade-ecs/colonnade/internal/scope"
)

// A checker watches one system at a time. It has the store refuse the handles
// that the system did not declare, and compares what it may only read with a copy.
type checker struct {
	regions []region
	copies  []byte // of the regions, end to end
	denials map[*scope.Component]error
}

// A region is memory that the running system must leave alone.
type region struct {
	memory   []byte
	entities []archetype.Entity // whose values those are, if anyone's
	label    string
	remedy   string
}

func (c *checker) arm(rt *scope.Runtime, sys *System) {
	bound := sys.job.serial == nil || sys.overlap // by its declarations
	for _, u := range sys.uses {
		if !u.Write {
			c.keepReadOnly(rt, sys, u)
		}
	}
	for _, r := range rt.Resources {
		declared := func(u use) bool { return u.Resource == r }
		writes := func(u use) bool { return declared(u) && u.Write }
		if (bound || slices.ContainsFunc(sys.uses, declared)) && !slices.ContainsFunc(sys.uses, writes) {
			c.keep(region{r.Type.Bytes(r.Value, 1), nil, r.Label, "declare it with WriteResource(sys)"})
		}
	}
	if !bound {
		return
	}
	for _, component := range rt.Components {
		if !slices.ContainsFunc(sys.uses, func(u use) bool { return u.Component == component && u.Via != scope.ViaColumn }) {
			rt.Private.Deny(component.Component, c.denial(component))
		}
	}
	rt.WatchInbox = func(owner *scope.System, label string) {
		if owner != sys.declared {
			panic(fmt.Errorf("%w: it used an inbox of %s that it did not declare: make it with NewInbox(sys)", ErrAccess, label))
		}
	}
	rt.Private.Watch(func(f *archetype.Filter) {
		if f != sys.filter &&
			!slices.ContainsFunc(sys.declared.Queries, func(q *scope.Query) bool { return q.Filter == f }) &&
			!slices.ContainsFunc(sys.uses, func(u use) bool { return u.Query != nil && u.Query.Filter == f }) {
			panic(foreignQuery(f))
		}
	})
}

func foreignQuery(f *archetype.Filter) error {
	return fmt.Errorf("%w: it used %v that it did not declare: make it on the system, in its set-up", ErrAccess, *hidden.Of(f))
}

func (c *checker) denial(component *scope.Component) error {
	if c.denials == nil {
		c.denials = map[*scope.Component]error{}
	}
	if c.denials[component] == nil {
		c.denials[component] = fmt.Errorf("%w: it looked up %s by entity: declare that with ReadLookup(sys) or WriteLookup(sys)", ErrAccess, component.Label)
	}
	return c.denials[component]
}

// keepReadOnly copies the values that u reaches and no handle of sys may write.
func (c *checker) keepReadOnly(rt *scope.Runtime, sys *System, u use) {
	if u.Via != scope.ViaColumn && u.Via != scope.ViaLookup {
		return
	}
	typ := u.Component.Type()
	if u.Defaults != nil {
		c.keep(region{typ.Bytes(u.Defaults, archetype.MaxBlockRows), nil, "the default of " + u.Label, "a default is shared, and read-only"})
	}
	writable := map[*archetype.Block]bool{}
	for _, v := range sys.uses {
		if v.Write && u.same(v) {
			for _, b := range reach(rt, v) {
				writable[b] = true
			}
		}
	}
	remedy := "declare the column with Write or WriteOptional"
	if u.Via == scope.ViaLookup {
		remedy = "declare the lookup with WriteLookup"
	}
	for _, b := range reach(rt, u) {
		if array := u.Component.In(b); array != nil && !writable[b] {
			c.keep(region{typ.Bytes(array, b.Len()), b.Entities(), u.Label, remedy})
		}
	}
}

// reach returns the blocks in which a column or a lookup may find its component.
func reach(rt *scope.Runtime, u use) (blocks []*archetype.Block) {
	if u.Via == scope.ViaColumn {
		return u.Query.Filter.Blocks()
	}
	for _, t := range rt.Store.Tables() {
		blocks = append(blocks, t.Blocks()...)
	}
	return blocks
}

func (c *checker) keep(r region) {
	c.regions, c.copies = append(c.regions, r), append(c.copies, r.memory...)
}

func (c *checker) disarm(rt *scope.Runtime) {
	rt.WatchInbox = nil
	rt.Private.Watch(nil)
	for _, component := range rt.Components {
		rt.Private.Deny(component.Component, nil)
	}
	clear(c.regions)
	c.regions, c.copies = c.regions[:0], c.copies[:0]
}

// check ends the watch on sys, and reports the first value that it changed.
func (s *Scheduler) check(sys *System) *Error {
	defer s.checker.disarm(s.runtime)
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
