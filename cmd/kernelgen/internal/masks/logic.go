package masks

import "github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"

// A formula says which lanes take a path, in terms of the branches' conditions.
//
// It is a binary decision diagram: it tests one condition, and goes on with one
// of two formulas that test only later ones. Equal formulas are the same pointer.
// That is how the two sides of an if are seen to add up to the lanes that came
// to it, with no instruction spent on it.
type formula struct {
	rank    int // of the condition, in the order of first use
	cond    *lane.Value
	yes, no *formula
}

const lastRank = 1 << 30

var always, never = &formula{rank: lastRank}, &formula{rank: lastRank}

// A logic makes formulas.
type logic struct {
	ranks   map[*lane.Value]int
	known   map[formula]*formula
	choices map[[3]*formula]*formula
}

func newLogic() *logic {
	return &logic{map[*lane.Value]int{}, map[formula]*formula{}, map[[3]*formula]*formula{}}
}

// test returns the formula that holds where cond does.
func (l *logic) test(cond *lane.Value) *formula {
	if _, ok := l.ranks[cond]; !ok {
		l.ranks[cond] = len(l.ranks)
	}
	return l.node(&formula{rank: l.ranks[cond], cond: cond}, always, never)
}

// node returns the formula that tests the same condition as like.
func (l *logic) node(like, yes, no *formula) *formula {
	if yes == no {
		return yes
	}
	f := formula{like.rank, like.cond, yes, no}
	if l.known[f] == nil {
		l.known[f] = &f
	}
	return l.known[f]
}

// sides returns what f becomes if the condition that first tests is true, and if it is false.
func (f *formula) sides(first *formula) (yes, no *formula) {
	if f.rank == first.rank {
		return f.yes, f.no
	}
	return f, f
}

// choose returns the formula that is g where f holds, and h elsewhere.
func (l *logic) choose(f, g, h *formula) *formula {
	switch {
	case f == always || g == h:
		return g
	case f == never:
		return h
	}
	key := [3]*formula{f, g, h}
	if l.choices[key] == nil {
		first := f
		for _, other := range key {
			if other.rank < first.rank {
				first = other
			}
		}
		fYes, fNo := f.sides(first)
		gYes, gNo := g.sides(first)
		hYes, hNo := h.sides(first)
		l.choices[key] = l.node(first, l.choose(fYes, gYes, hYes), l.choose(fNo, gNo, hNo))
	}
	return l.choices[key]
}

func (l *logic) and(f, g *formula) *formula    { return l.choose(f, g, never) }
func (l *logic) or(f, g *formula) *formula     { return l.choose(f, always, g) }
func (l *logic) andNot(f, g *formula) *formula { return l.choose(g, never, f) }

// restrict returns a short formula that agrees with f wherever care holds.
func (l *logic) restrict(f, care *formula) *formula {
	done := map[[2]*formula]*formula{}
	var visit func(f, care *formula) *formula
	visit = func(f, care *formula) *formula {
		key := [2]*formula{f, care}
		switch yes, no := care.sides(f); {
		case f.rank == lastRank || care == always:
			return f
		case done[key] != nil:
		case care.rank < f.rank:
			done[key] = visit(f, l.or(care.yes, care.no))
		case yes == never:
			done[key] = visit(f.no, no)
		case no == never:
			done[key] = visit(f.yes, yes)
		default:
			done[key] = l.node(f, visit(f.yes, yes), visit(f.no, no))
		}
		return done[key]
	}
	return visit(f, care)
}

// tests returns how many tests f has when written out, but counts no further than limit.
func (f *formula) tests(limit int) int {
	if f.rank == lastRank || limit == 0 {
		return 0
	}
	count := 1 + f.yes.tests(limit-1)
	return count + f.no.tests(limit-count)
}
