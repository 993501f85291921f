package links

// A Split lists a graph's links so that several workers can take them top-down.
//
// The trunk is the sources that have large subtrees, which one worker takes first. What
// hangs from it is small subtrees, the branches, and none of those depends on another.
// So one wait is enough however deep the trees are, where a walk by levels would need
// one for each level.
type Split struct {
	Trunk []Step // top-down; then the links that lead into cycles, in the order of TopDown
	// Branches has each branch's links together, top-down.
	Branches []Step

	open []int // during Cut: the path to the latest link, as indexes of Branches
}

// A Step is one link of a Split.
type Step struct {
	Source, Target uint32
	size           uint32 // of the source's subtree
	begins         bool   // a branch
}

// Cut makes s the split of g in which no branch has more than limit links.
func (s *Split) Cut(g *Graph, limit int) {
	all := s.Branches[:0]
	// leave ends the subtrees that are open below slot.
	leave := func(slot uint32) {
		for last := len(s.open) - 1; last >= 0 && all[s.open[last]].Source != slot; last-- {
			all[s.open[last]].size, s.open = uint32(len(all)-s.open[last]), s.open[:last]
		}
	}
	g.trees(func(source uint32) bool {
		target := g.Target(source)
		leave(target)
		s.open, all = append(s.open, len(all)), append(all, Step{Source: source, Target: target})
		return true
	})
	leave(0)

	s.Trunk, s.Branches = s.Trunk[:0], all[:0] // refilled no faster than it is read
	for i := 0; i < len(all); {
		if size := int(all[i].size); size > limit {
			s.Trunk, i = append(s.Trunk, all[i]), i+1
		} else {
			all[i].begins = true
			s.Branches, i = append(s.Branches, all[i:i+size]...), i+size
		}
	}
	if len(all) < g.len {
		for source := range g.cycles {
			s.Trunk = append(s.Trunk, Step{Source: source, Target: g.Target(source)})
		}
	}
}

// Beginning returns the whole branches that begin at an index from from up to to.
func (s *Split) Beginning(from, to int) []Step {
	next := func(i int) int {
		for i < len(s.Branches) && !s.Branches[i].begins {
			i++
		}
		return i
	}
	return s.Branches[next(from):next(to)]
}
