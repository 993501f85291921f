package edge

import (
	"github.com/colonnade-ecs/colonnade/internal/base/paged"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A copier gives copies the edges of their originals. It keeps its memory for the next time.
type copier struct {
	// One member's edges are set aside first, since adding to a list may move any other.
	others []uint32
	values checkpoint.Values
	inner  paged.Array[inner] // by slot; zero between calls
}

// inner tells of the edges that reach one member from members.
type inner struct {
	count int32
	last  uint32 // the source of one of them
}

// copy gives the copies, in n, the edges that leave the members in n. An edge to a
// member points at that member's copy, and any other at the same target. Both
// directions keep their order.
func (k *copier) copy(n *Network, c *world.Copies) {
	before := n.len()
	for _, member := range c.Members() {
		n.admit(c.Of(member.Slot())...)
		k.copyOutgoing(n, c, member.Slot())
	}
	for _, member := range c.Members() {
		if k.inner.Get(member.Slot()).count > 0 {
			k.copyIncoming(n, c, member.Slot())
		}
	}
	if k.values.Clear(); n.len() != before {
		n.Version++
	}
}

// copyOutgoing leaves the edges between members to be completed by copyIncoming.
func (k *copier) copyOutgoing(n *Network, c *world.Copies, member uint32) {
	k.others = k.others[:0]
	k.values.Reset(n.Type, 0)
	for targets, values := range n.out.Runs(member) {
		k.others = append(k.others, targets...)
		k.values.Add(values, len(targets))
	}
	for _, target := range k.others {
		if c.Has(target) {
			*k.inner.At(target) = inner{k.inner.Get(target).count + 1, member}
		}
	}
	for i, from := range c.Of(member) {
		for e, to := range k.others {
			copies := c.Of(to)
			if copies != nil {
				to = copies[i].Slot()
			}
			n.Type.Copy(n.out.Append(from.Slot(), to, len(k.others)), k.values.At(e), 1)
			if copies == nil {
				n.addIncoming(from.Slot(), to, 0)
			}
		}
	}
}

func (k *copier) copyIncoming(n *Network, c *world.Copies, member uint32) {
	edges := k.inner.At(member)
	k.others = append(k.others[:0], edges.last)
	if edges.count > 1 { // only the member's own list tells their order
		k.others = k.others[:0]
		for from := range n.in.Entries(member, 0) {
			if c.Has(from) {
				k.others = append(k.others, from)
			}
			if len(k.others) == int(edges.count) {
				break
			}
		}
	}
	*edges = inner{}
	for i, to := range c.Of(member) {
		for _, from := range k.others {
			n.addIncoming(c.Of(from)[i].Slot(), to.Slot(), len(k.others))
		}
	}
}
