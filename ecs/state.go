package ecs

// This file is the bridge to internal/checkpoint: it describes a world, and
// installs a state in one.

import (
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/contents"
	"github.com/colonnade-ecs/colonnade/internal/links"
)

// builtIn lists the types that load without having been met.
var builtIn = []checkpoint.Component{
	{Type: savedType(reflect.TypeFor[Disabled]())},
	{Type: savedType(reflect.TypeFor[ChildOf]()), Links: new(links.Graph), Acyclic: true},
}

func savedType(t reflect.Type) checkpoint.Type {
	return checkpoint.Type{Name: stableName(t), Column: column.TypeOf(t)}
}

func (w *World) betweenSteps(op string) {
	if w.rt.Stepping {
		panic(misuse("%s during a step: call it between steps", op))
	}
}

// replaceable panics unless the world's contents may be replaced now.
func (w *World) replaceable(op string) {
	w.betweenSteps(op)
	w.unlocked(op, nil, Entity{}, "call it once that has ended")
	if w.reaction.settling {
		panic(misuse("%s from a command of an observer: call it once the operation has ended", op))
	}
}

// describe returns the world as package checkpoint sees it, and captures its
// state in into unless that is nil. It holds the lock so that several goroutines
// may save or hash at once.
func (w *World) describe(into *checkpoint.State) *checkpoint.World {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.saved == nil {
		w.saved = &checkpoint.World{Runtime: &w.rt}
	}
	d := w.saved
	clear(d.Carriers)
	d.Components, d.Resources, d.Carriers = d.Components[:0], d.Resources[:0], d.Carriers[:0]
	for _, k := range w.kinds {
		c := checkpoint.Component{Type: checkpoint.Type{Name: k.name, Column: k.typ}, Defined: w.byType[k.typ.Reflect()] != k}
		if k.relation != nil {
			c.Links, c.Acyclic = &k.relation.Graph, k.relation.cascade
		}
		c.Open = k.relation == nil && !k.isData && k.typ.Size() == 0
		d.Components = append(d.Components, c)
	}
	for _, c := range builtIn {
		if w.byType[c.Column.Reflect()] == nil {
			d.Components = append(d.Components, c)
		}
	}
	for _, r := range w.rt.Resources {
		d.Resources = append(d.Resources, checkpoint.Resource{Type: checkpoint.Type{Name: r.Name, Column: r.Type}, Value: r.Value})
	}
	for _, c := range w.carriers {
		carrier := checkpoint.Carrier{Type: checkpoint.Type{Name: c.key, Column: c.typ}, Shadow: c.shadow}
		if in := c.inbox; in != nil {
			carrier.Events, carrier.Limit, carrier.Dropped = in.events, in.limit, &in.dropped
		}
		d.Carriers = append(d.Carriers, carrier)
	}
	if into != nil {
		d.Capture(into)
	}
	return d
}

// canonical returns a view of the world in the order of a file.
func (w *World) canonical() (*checkpoint.State, error) {
	s := new(checkpoint.State)
	w.describe(s)
	if err := s.Compile(); err != nil {
		return nil, err
	}
	return s, s.Canonicalize()
}

// install replaces the world's contents by s: by a copy if s is that of a
// snapshot, and otherwise by taking over its memory.
func (w *World) install(s *checkpoint.State, snapshot *checkpoint.Snapshot) (err error) {
	for _, r := range s.Resources {
		resourceOf(w, "Restore", r.Column.Reflect(), false)
	}
	d := w.describe(nil)
	d.IDs = contents.Resize(d.IDs, len(s.Components))
	for n := range s.Components {
		if c := &s.Components[n]; c.Used {
			if d.IDs[n], err = w.meet(c); err != nil {
				return err
			}
		}
	}
	if snapshot != nil {
		err = d.Restore(snapshot)
	} else {
		err = d.Adopt(s)
	}
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.installLinks(s, d.IDs, snapshot != nil)
	return nil
}

// meet returns the id of c here, and registers it if it is new.
func (w *World) meet(c *checkpoint.Component) (int, error) {
	var k *kind
	if !c.Defined {
		k = w.kindOf(c.Column.Reflect())
	} else if d, err := Define(w, c.Name, c.Column.Reflect()); err == nil {
		k = d.kind
	} else {
		return 0, fmt.Errorf("%w: %w", ErrDataLoss, err)
	}
	if c.Links == nil && k.relation != nil || c.Links != nil && k.isData {
		return 0, fmt.Errorf("%w: %s is a relation in only one of the two worlds", ErrDataLoss, k.label)
	}
	return k.ID(), nil
}

// installLinks also settles, for each type in use, whether it is a relation.
func (w *World) installLinks(s *checkpoint.State, ids []int, copied bool) {
	var none links.Graph
	for _, r := range w.relations {
		if !copied {
			r.Graph = none
		} else if r.Len() > 0 {
			r.CopyFrom(&none)
		}
	}
	for n, c := range s.Components {
		if !c.Used {
			continue
		}
		k := w.kinds[ids[n]]
		if c.Links == nil {
			k.isData = true
			continue
		}
		if k.relation == nil {
			w.relate(k)
		}
		if copied {
			k.relation.CopyFrom(c.Links)
		} else {
			k.relation.Graph = *c.Links
		}
	}
}
