package edge

import (
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// An excerpt is the edges of one type between the members of a scene. Each direction has
// an order of its own, and so a list of its own.
type excerpt struct {
	into     *Network
	out, in  []excerptEdge
	values   checkpoint.Values // by out
	fittings []world.Fitting   // by out
}

// An excerptEdge joins two members, which go by their indexes.
type excerptEdge struct{ from, to int }

// Extract keeps the edges between members.
func (s *side) Extract(x *world.Extraction) {
	for _, n := range s.all() {
		if e := n.excerpt(x); len(e.out) > 0 {
			e.into = kind.Of(x.For).networkOf(n.Type.Reflect())
			x.OnSpawn(e.spawn)
			x.OnFit(e.fit)
		}
	}
}

func (n *Network) excerpt(x *world.Extraction) *excerpt {
	e := new(excerpt)
	e.values.Reset(n.Type, 0)
	var out, in []listed
	for i, member := range x.Members() {
		out = n.toMembers(out[:0], x, member.Slot())
		for _, edge := range out {
			e.out = append(e.out, excerptEdge{i, x.Index(edge.other)})
			e.fittings = append(e.fittings, x.Prepare(n.Type, e.values.Add(n.find(edge.slot, edge.other), 1)))
			in = append(in, listed{slot: edge.other, other: edge.slot})
		}
	}
	sortAsIn(&n.in, in)
	for _, edge := range in {
		e.in = append(e.in, excerptEdge{x.Index(edge.other), x.Index(edge.slot)})
	}
	return e
}

// toMembers appends to dst, which is empty, the edges from slot to members, in order. It
// goes through slot's edges or through the members, whichever are fewer.
func (n *Network) toMembers(dst []listed, x *world.Extraction, slot uint32) []listed {
	if n.out.Len(slot) <= len(x.Members()) {
		for to := range n.out.Entries(slot, 0) {
			if x.Index(to) >= 0 {
				dst = append(dst, listed{slot: slot, other: to})
			}
		}
		return dst
	}
	for _, to := range x.Members() {
		if n.find(slot, to.Slot()) != nil {
			dst = append(dst, listed{slot: slot, other: to.Slot()})
		}
	}
	sortAsIn(&n.out, dst)
	return dst
}

// spawn gives one instance its edges.
func (e *excerpt) spawn(instance []entity) {
	n := e.into
	n.Version++
	n.admit(instance...)
	for i, edge := range e.out {
		n.Type.Copy(n.out.Append(instance[edge.from].Slot(), instance[edge.to].Slot(), 0), e.values.At(i), 1)
	}
	for _, edge := range e.in {
		n.addIncoming(instance[edge.from].Slot(), instance[edge.to].Slot(), 0)
	}
}

func (e *excerpt) fit(instance []entity) {
	for i, edge := range e.out {
		if e.fittings[i] != (world.Fitting{}) {
			e.fittings[i].Fit(e.into.find(instance[edge.from].Slot(), instance[edge.to].Slot()), instance)
		}
	}
}
