package links

import "iter"

// CopyFrom makes g equal to src, in the memory that g has.
func (g *Graph) CopyFrom(src *Graph) {
	g.nodes.CopyFrom(&src.nodes)
	g.len = src.len
}

// All yields every link as source and target: targets by slot, and the sources
// of each in order. Linking them in this order rebuilds g.
func (g *Graph) All() iter.Seq2[uint32, uint32] {
	return func(yield func(source, target uint32) bool) {
		for target, n := range g.nodes.All() {
			for source := n.first; source != 0; source = g.Next(source) {
				if !yield(source, target) {
					return
				}
			}
		}
	}
}
