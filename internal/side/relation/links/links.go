// Package links stores one relation between entity slots: each source has at
// most one target, and each target lists its sources in the order linked.
//
// Slot 0 is never an entity and stands for "none". Every slot that takes part
// has a 16-byte node, and a target's sources form a ring through their nodes,
// so linking and unlinking take constant time and no walk needs a stack.
package links

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/internal/base/paged"
)

type node struct {
	target     uint32
	prev, next uint32 // the ring of target's sources
	first      uint32 // this slot's oldest source
}

// NodeBytes is the memory of one slot that takes part.
const NodeBytes = 16

// A Graph is the links of one relation. The zero Graph is empty.
type Graph struct {
	nodes paged.Array[node]
	len   int
	edits uint64
}

// Edits counts the links that have been made or removed.
func (g *Graph) Edits() uint64 { return g.edits }

// Len returns the number of links.
func (g *Graph) Len() int { return g.len }

// Bytes returns the memory that g holds.
func (g *Graph) Bytes() int { return g.nodes.Cap() * NodeBytes }

// Compact returns spare memory.
func (g *Graph) Compact() { g.nodes.Compact() }

// Target returns source's target, or 0.
func (g *Graph) Target(source uint32) uint32 { return g.nodes.Get(source).target }

// First returns target's oldest source, or 0.
func (g *Graph) First(target uint32) uint32 { return g.nodes.Get(target).first }

// Next returns the source that was linked to the same target after source, or 0.
func (g *Graph) Next(source uint32) uint32 {
	if n := g.nodes.Get(source); n.next != g.First(n.target) {
		return n.next
	}
	return 0
}

// Previous returns the source that was linked to the same target before source, or 0.
func (g *Graph) Previous(source uint32) uint32 {
	if n := g.nodes.Get(source); source != g.First(n.target) {
		return n.prev
	}
	return 0
}

// Link makes source the newest source of target, in place of any link it had.
func (g *Graph) Link(source, target uint32) {
	g.Unlink(source)
	s, t := g.nodes.At(source), g.nodes.At(target)
	s.target = target
	if t.first == 0 {
		t.first, s.prev, s.next = source, source, source
	} else {
		head := g.nodes.At(t.first)
		s.prev, s.next = head.prev, t.first
		g.nodes.At(head.prev).next = source
		head.prev = source
	}
	g.len++
	g.edits++
}

// Unlink removes source's link, if it has one.
func (g *Graph) Unlink(source uint32) {
	if g.Target(source) == 0 {
		return
	}
	s := g.nodes.At(source)
	if t := g.nodes.At(s.target); s.next == source {
		t.first = 0
	} else if t.first == source {
		t.first = s.next
	}
	g.nodes.At(s.prev).next = s.next
	g.nodes.At(s.next).prev = s.prev
	s.target, s.prev, s.next = 0, 0, 0
	g.len--
	g.edits++
}

// WouldCycle reports whether linking source to target would close a cycle in a
// graph that has none. It climbs from target and walks source's subtree in
// turn, so it costs the lesser of target's depth and that subtree's size.
func (g *Graph) WouldCycle(source, target uint32) bool {
	for up, down := target, source; up != 0 && down != 0; up, down = g.Target(up), g.after(down, source) {
		if up == source {
			return true
		}
	}
	return false
}

// after returns the slot that follows at in a depth-first walk below root, or 0.
// If root lies on a cycle, the walk does not enter it again.
func (g *Graph) after(at, root uint32) uint32 {
	next := g.First(at)
	for {
		if next == root {
			next = g.Next(root)
		}
		if next != 0 || at == root {
			return next
		}
		next, at = g.Next(at), g.Target(at)
	}
}

// TopDown yields every source once, depth first, each after its target. Trees
// come in the order of their roots' slots. Cycles, which have no top, follow.
func (g *Graph) TopDown(yield func(source uint32) bool) {
	if g.trees(yield) > 0 {
		g.cycles(yield)
	}
}

// trees yields the sources that a root reaches. It returns the number of the others,
// or 0 if yield has stopped it.
func (g *Graph) trees(yield func(source uint32) bool) (left int) {
	left = g.len
	for root, n := range g.nodes.All() {
		if n.target != 0 {
			continue
		}
		for at := n.first; at != 0; at = g.after(at, root) {
			if left--; !yield(at) {
				return 0
			}
		}
	}
	return left
}

// cycles yields the sources that no root reaches.
func (g *Graph) cycles(yield func(uint32) bool) {
	var climbedFrom paged.Array[uint32]
	for start := range g.nodes.All() {
		top := start
		for top != 0 && climbedFrom.Get(top) == 0 {
			*climbedFrom.At(top) = start
			top = g.Target(top)
		}
		if top == 0 || climbedFrom.Get(top) != start {
			continue
		}
		for at := top; at != 0; at = g.after(at, top) {
			if !yield(at) {
				return
			}
		}
	}
}

// Check verifies the rings, that every linked slot is alive, and, if acyclic is
// set, that there is no cycle.
func (g *Graph) Check(alive func(slot uint32) bool, acyclic bool) error {
	sources, listed := 0, 0
	for slot, n := range g.nodes.All() {
		if !alive(slot) {
			return fmt.Errorf("slot %d is linked but dead", slot)
		}
		if n.target != 0 {
			sources++
		}
		for at := n.first; at != 0; at = g.Next(at) {
			s := g.nodes.Get(at)
			if listed++; listed > g.len || s.target != slot || g.nodes.Get(s.next).prev != at {
				return fmt.Errorf("the sources of slot %d are not a ring", slot)
			}
		}
	}
	if sources != g.len || listed != g.len {
		return fmt.Errorf("%d links counted, %d sources found, %d listed", g.len, sources, listed)
	}
	if acyclic {
		for slot := range g.cycles {
			return fmt.Errorf("slot %d is on a cycle", slot)
		}
	}
	return nil
}
