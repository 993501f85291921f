package edge

import (
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A copier gives copies the edges of their originals. It keeps its memory for the next time.
type copier struct {
	// One member's edges are set aside first, since adding to a list may move any other.
	others []uint32
	values checkpoint.Values
	inner  []listed // the edges between members, as their targets have them
}

// copy gives the copies, in n, the edges that leave the members in n. An edge to a
// member points at that member's copy, and any other at the same target. Both
// directions keep their order.
func (k *copier) copy(n *Network, c *world.Copies) {
	before := n.len()
	k.inner = k.inner[:0]
	for _, member := range c.Members() {
		n.admit(c.Of(member.Slot())...)
		k.copyOutgoing(n, c, member.Slot())
	}
	k.copyIncoming(n, c)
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
			k.inner = append(k.inner, listed{slot: target, other: member})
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

func (k *copier) copyIncoming(n *Network, c *world.Copies) {
	sortAsIn(&n.in, k.inner)
	for rest := k.inner; len(rest) > 0; {
		count := 1 // of the edges to the next member
		for count < len(rest) && rest[count].slot == rest[0].slot {
			count++
		}
		for i, to := range c.Of(rest[0].slot) {
			for _, e := range rest[:count] {
				n.addIncoming(c.Of(e.other)[i].Slot(), to.Slot(), count)
			}
		}
		rest = rest[count:]
	}
}
