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
	for i, member := range x.Members() {
		for slot, value := range n.out.Entries(member.Slot(), 0) {
			if to := x.Index(slot); to >= 0 {
				e.out = append(e.out, excerptEdge{i, to})
				e.fittings = append(e.fittings, x.Prepare(n.Type, e.values.Add(value, 1)))
			}
		}
		for slot := range n.in.Entries(member.Slot(), 0) {
			if from := x.Index(slot); from >= 0 {
				e.in = append(e.in, excerptEdge{from, i})
			}
		}
	}
	return e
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
