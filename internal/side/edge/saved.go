package edge

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/side/edge/lists"
)

// saved is the edges of a checkpoint: the networks that have any.
type saved struct {
	networks []savedNetwork
	state    *checkpoint.State       // that it was compiled for
	own      map[*column.Type]*graph // a snapshot's memory
}

type savedNetwork struct {
	checkpoint.Type
	*graph
}

func (n *Network) view() savedNetwork {
	return savedNetwork{checkpoint.Type{Name: n.Name, Column: n.Type}, &n.graph}
}

func (s *side) Capture(reuse checkpoint.Part) checkpoint.Part {
	p, ok := reuse.(*saved)
	if !ok {
		p = new(saved)
	}
	clear(p.networks)
	p.networks = p.networks[:0]
	for _, n := range s.all() {
		p.networks = append(p.networks, n.view())
	}
	return p
}

func (p *saved) Compile(s *checkpoint.State) error {
	p.state = s
	var met []checkpoint.Type
	for i := 0; s.File != nil && i < len(p.networks); i++ {
		met = append(met, p.networks[i].Type)
	}
	p.networks = slices.DeleteFunc(p.networks, func(n savedNetwork) bool { return n.len() == 0 })
	var types []*checkpoint.Type
	for i := range p.networks {
		t := &p.networks[i].Type
		if err := t.Compile(); err != nil {
			return fmt.Errorf("edge %w", err)
		}
		if s.Canonical && i > 0 && p.networks[i-1].Name == t.Name {
			return checkpoint.Clash(&p.networks[i-1].Type, t)
		}
		if s.File != nil {
			types = append(types, t)
		}
	}
	return s.File.Introduce(types, met)
}

func (p *saved) Empty() bool { return len(p.networks) == 0 }

// of returns the graph whose values have type t, or nil.
func (p *saved) of(t *column.Type) *graph {
	if i := slices.IndexFunc(p.networks, func(n savedNetwork) bool { return n.Column == t }); i >= 0 {
		return p.networks[i].graph
	}
	return nil
}

func (p *saved) Own() error {
	for t := range p.own {
		if p.of(t) == nil {
			delete(p.own, t)
		}
	}
	for i := range p.networks {
		n := &p.networks[i]
		if p.own == nil {
			p.own = map[*column.Type]*graph{}
		}
		if p.own[n.Column] == nil {
			p.own[n.Column] = new(newGraph(n.Column))
		}
		p.own[n.Column].copyFrom(n.graph)
		n.graph = p.own[n.Column]
		if err := n.detach(); err != nil {
			return err
		}
	}
	return nil
}

// detach turns values that were copied by assignment into what saving and loading would give.
func (n *savedNetwork) detach() (err error) {
	if !n.Codec.Deep() {
		for values, count := range n.out.Pages() {
			err = cmp.Or(err, n.Codec.Detach(codec.At(values), count))
		}
		return err
	}
	// A marshaler must not be shown the spare values between the runs.
	for slot := range n.out.Slots() {
		for targets, values := range n.out.Runs(slot) {
			if err := n.Codec.Detach(codec.At(values), len(targets)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *side) Prepare(part checkpoint.Part, borrowed bool) (checkpoint.Part, error) {
	p := part.(*saved)
	if !borrowed || !slices.ContainsFunc(p.networks, func(n savedNetwork) bool { return n.Codec.Deep() }) {
		return p, nil
	}
	copied := &saved{networks: slices.Clone(p.networks)}
	return copied, copied.Own()
}

func (s *side) Install(part checkpoint.Part, borrowed bool) {
	p, ok := part.(*saved)
	if !ok {
		p = &saved{}
	}
	for _, n := range p.networks {
		s.networkOf(n.Column.Reflect())
	}
	for _, n := range s.networks {
		switch g := p.of(n.Type); {
		case g != nil && borrowed:
			n.copyFrom(g)
		case g != nil:
			n.graph = *g
		case n.len() > 0:
			n.graph = newGraph(n.Type)
		}
		n.Version++
		n.Recycled = n.hasRecycled()
	}
}

// Diff names an edge by its source, and gives its target in place of a field.
func (p *saved) Diff(d *checkpoint.Differ, other checkpoint.Part) {
	q := other.(*saved)
	for x, y := range checkpoint.Pairs(p.networks, q.networks, func(n *savedNetwork) string { return n.Name }) {
		before := d.Found()
		p.eachEdge(d, x, y, func(from entity, field string, own, other *checkpoint.Cell) { d.Cells(from, field, own, other) })
		q.eachEdge(d, y, x, func(from entity, field string, own, other *checkpoint.Cell) {
			if other == nil {
				d.Cells(from, field, nil, own)
			}
		})
		// If the edges differ then so do their orders, which would add nothing.
		if d.Found() == before && !d.Full() {
			p.diffOrder(d, x.Name+" from", &x.out, &y.out)
			p.diffOrder(d, x.Name+" to", &x.in, &y.in)
		}
	}
}

// eachEdge visits the edges of n that other lacks, or has with other bytes or behind
// pointers. Either may be nil.
func (p *saved) eachEdge(d *checkpoint.Differ, n, other *savedNetwork, visit func(from entity, field string, own, other *checkpoint.Cell)) {
	if n == nil {
		return
	}
	for from := range n.out.Slots() {
		for to, value := range n.out.Entries(from, 0) {
			if d.Full() {
				return
			}
			var twin column.Pointer
			if other != nil {
				twin = other.find(from, to)
			}
			var cell *checkpoint.Cell
			if twin != nil {
				if other.Column == n.Column && n.Column.Equal(value, twin, 1) {
					continue
				}
				cell = &checkpoint.Cell{Type: &other.Type, Value: twin}
			}
			visit(p.state.Image.Handle(from), fmt.Sprintf("[to %v]", p.state.Image.Handle(to)), &checkpoint.Cell{Type: &n.Type, Value: value}, cell)
		}
	}
}

// diffOrder compares the orders of lists that have the same entries.
func (p *saved) diffOrder(d *checkpoint.Differ, name string, a, b *lists.Lists) {
	var inA, inB []uint32
	for slot := range a.Slots() {
		if inA, inB = slices.AppendSeq(inA[:0], keys(a, slot)), slices.AppendSeq(inB[:0], keys(b, slot)); !slices.Equal(inA, inB) && !d.Full() {
			d.Sequences(fmt.Sprintf("order of %s %v", name, p.state.Image.Handle(slot)), p.state.Handles(slices.Values(inA)), p.state.Handles(slices.Values(inB)))
		}
	}
}

// keys yields the other ends of slot's edges.
func keys(l *lists.Lists, slot uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		l.Entries(slot, 0)(func(key uint32, _ column.Pointer) bool { return yield(key) })
	}
}

func (s *side) catalog() *checkpoint.Catalog {
	c := checkpoint.NewCatalog("edge", "EdgesOf")
	for _, n := range s.all() {
		c.Add(n.view().Type)
	}
	return c
}
