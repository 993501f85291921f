package scheduler

import (
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/side/backlog"
	"github.com/colonnade-ecs/colonnade/internal/side/resource"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A checker watches one system at a time. It has the store refuse the handles
// that the system did not declare, and compares what it may only read with a copy.
type checker struct {
	phase   *phase
	uses    access.Index // the phase's
	regions []region
	imprint access.Imprint // of the regions, by their index
	denials map[*world.Component]error
	holders map[*archetype.Component]*archetype.Filter // of all entities that have it
}

// A region is an array of values that the running system must leave alone.
type region struct {
	entities   []archetype.Entity // whose values those are, if anyone's
	source     archetype.Entity   // or, if they are of edges, from which
	label      string
	remedy     string
	undeclared bool
}

func (c *checker) arm(w *world.World, ph *phase) {
	c.phase, c.uses = ph, access.IndexOf(ph.uses)
	// A phase that runs alone may touch anything but what it has promised only to read.
	for _, u := range ph.uses {
		if !u.Write && u.Rule().Reach != access.Nothing {
			c.keepReadOnly(w, u)
		}
	}
	if ph.runsAlone {
		return
	}
	for _, r := range resource.All(w) {
		if u := (access.Use{Via: access.ViaResource, Resource: &r.Resource}); !slices.ContainsFunc(c.uses.Like(u), u.Same) {
			c.keep(region{label: r.Label, remedy: u.Rule().Remedy, undeclared: true}, r.Type, r.Value, 1)
		}
	}
	for _, component := range w.Components() {
		like := c.uses.Like(access.Use{Component: component.Stored})
		if !slices.ContainsFunc(like, func(u access.Use) bool { return u.Component == component.Stored && u.Rule().ByEntity }) {
			w.Store().Deny(component.Stored, c.denial(component))
		}
	}
	c.denyEdges(w)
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

// keepReadOnly copies the values that u reaches and no handle of the phase may write.
func (c *checker) keepReadOnly(w *world.World, u access.Use) {
	if u.Edges != nil {
		c.keepEdges(u)
		return
	}
	if r := u.Resource; r != nil {
		if !slices.ContainsFunc(c.uses.Like(u), func(v access.Use) bool { return v.Write && u.Same(v) }) {
			c.keep(region{label: u.Label, remedy: u.Rule().Remedy}, r.Type, r.Value, 1)
		}
		return
	}
	typ := u.Component.Type()
	if u.Defaults != nil {
		c.keep(region{label: "the default of " + u.Label, remedy: "a default is shared, and read-only"}, typ, u.Defaults, archetype.MaxBlockRows)
	}
	writable := map[*archetype.Block]*bitset.BitSet{}
	for _, v := range c.uses.Like(u) {
		if v.Write && u.Same(v) {
			for rows := range c.reach(w, v) {
				b, first := rows.Block()
				if writable[b] == nil {
					writable[b] = bitset.New(uint(b.Len()))
				}
				for row := range rows.Len() {
					writable[b].Set(uint(first + row))
				}
			}
		}
	}
	for rows := range c.reach(w, u) {
		b, first := rows.Block()
		readOnly := func(i int) bool { return i < rows.Len() && (writable[b] == nil || !writable[b].Test(uint(first+i))) }
		for from, to := 0, 0; from < rows.Len(); from = to + 1 {
			for to = from; readOnly(to); {
				to++
			}
			if to > from {
				values := typ.At(rows.First(u.Component, uintptr(typ.Size())), from)
				c.keep(region{entities: rows.Entities()[from:to], label: u.Label, remedy: u.Rule().Remedy}, typ, values, to-from)
			}
		}
	}
}

// reach yields the chunks in which a handle finds its component.
func (c *checker) reach(w *world.World, u access.Use) iter.Seq[archetype.Chunk] {
	var f *archetype.Filter
	if u.Rule().Reach == access.QueryRows {
		f = u.Query.Filter
	} else if f = c.holders[u.Component]; f == nil {
		if c.holders == nil {
			c.holders = map[*archetype.Component]*archetype.Filter{}
		}
		f = access.FilterOf(w.Store(), u.Component)
		c.holders[u.Component] = f
	}
	return func(yield func(archetype.Chunk) bool) {
		for rows := range access.Chunks(f) {
			if rows.Has(u.Component) && !yield(rows) {
				return
			}
		}
	}
}

func (c *checker) keep(r region, t *column.Type, array column.Pointer, n int) {
	c.imprint.Add(len(c.regions), t, array, n)
	c.regions = append(c.regions, r)
}

func (c *checker) disarm(w *world.World) {
	backlog.WatchInboxes(w, nil)
	allowEdges(w)
	w.Store().Watch(nil)
	for _, component := range w.Components() {
		w.Store().Deny(component.Stored, nil)
	}
	clear(c.regions)
	c.regions = c.regions[:0]
	c.imprint.Reset()
}

// check ends the watch on sys, and reports the first value that it changed.
func (s *Scheduler) check(sys *System) *Error {
	defer s.checker.disarm(s.world)
	c := s.checker
	s.world.Store().Watch(nil) // the checker's own filters are none of the system's
	// A resource that the system never declared may well list things that its own
	// components point to. To write to those is no use of the resource.
	writable := sync.OnceValue(func() func(uintptr) bool { return c.writable(s.world).Extent() })
	origin, changed := c.imprint.Changed(func(o access.Origin, address uintptr) bool {
		return o.Indirect && c.regions[o.Array].undeclared && writable()(address)
	})
	if !changed {
		return nil
	}
	r := c.regions[origin.Array]
	what := r.label
	if r.entities != nil {
		what += fmt.Sprintf(" of entity %v", r.entities[origin.Index])
	}
	if r.source != (archetype.Entity{}) {
		what = fmt.Sprintf("an edge %s from entity %v", what, r.source)
	}
	if origin.Indirect {
		what = "something behind a slice, map or pointer in " + what
	}
	return s.failure(sys, fmt.Errorf("%w: it changed %s, which it may only read: %s", ErrAccess, what, r.remedy))
}

// writable returns an imprint of all that the phase has declared that it writes.
func (c *checker) writable(w *world.World) *access.Imprint {
	all := new(access.Imprint)
	for _, u := range c.phase.uses {
		switch {
		case !u.Write:
		case u.Edges != nil:
			u.Edges.EachRun(func(_ archetype.Entity, values column.Pointer, n int) { all.Add(0, u.Edges.Type, values, n) })
		case u.Resource != nil:
			all.Add(0, u.Resource.Type, u.Resource.Value, 1)
		default:
			typ := u.Component.Type()
			for rows := range c.reach(w, u) {
				all.Add(0, typ, rows.First(u.Component, uintptr(typ.Size())), rows.Len())
			}
		}
	}
	return all
}
