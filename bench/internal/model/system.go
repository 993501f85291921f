package model

// None stands for the missing side of a Term.
const None = -1

// A Term is one statement of a system's body, run for each matching entity.
//
// With both sides it is dst += K·src, lane by lane, the narrower side repeating
// so that every lane of both is touched. Without Src it is dst += K. Without
// Dst it adds the bits of src to the store's tally, which no order can change.
//
// A term with Rounds has one side, and uses only its first lane. It does that many
// rounds of synthetic.Work on the lane of Dst, or on a copy of Src's, which it adds to the tally.
type Term struct {
	Dst, Src           int
	DstLanes, SrcLanes int
	K                  float64
	Rounds             int32
}

// A System runs its terms, in order, on each entity that has all of Require
// and none of Exclude.
type System struct {
	Name             string
	Require, Exclude Set
	// Reads and Writes are disjoint, and hold no tags.
	Reads, Writes Set
	Terms         []Term
	// Rule, unless zero, runs in place of terms.
	Rule Rule
	// Search, unless nil, runs before the terms.
	Search *Search
	// Visit, unless nil, runs in place of terms. It gets some of the entities, located by component.
	Visit func(tile []Scattered)
	// NoSIMD says that the real system could not be compiled to a kernel.
	NoSIMD bool
}

// AddSystem appends a system that pairs each written component with a read one,
// going round the shorter list. Tags only select entities, and a component on
// both lists counts as written. The result is valid until the next system is added.
func (m *Model) AddSystem(name string, reads, writes, without Set, k float64) *System {
	sys := System{Name: name, Require: reads | writes, Exclude: without}
	var dst, src []int
	for c := range sys.Require.All() {
		switch {
		case m.Components[c].Lanes() == 0:
		case writes.Has(c):
			dst = append(dst, c)
		default:
			src = append(src, c)
		}
	}
	sys.Writes, sys.Reads = SetOf(dst...), SetOf(src...)
	side := func(list []int, i int) (component, lanes int) {
		if len(list) == 0 {
			return None, 0
		}
		c := list[i%len(list)]
		return c, m.Components[c].Lanes()
	}
	for i := range max(len(dst), len(src)) {
		t := Term{K: k}
		t.Dst, t.DstLanes = side(dst, i)
		t.Src, t.SrcLanes = side(src, i)
		sys.Terms = append(sys.Terms, t)
	}
	m.Systems = append(m.Systems, sys)
	return &m.Systems[len(m.Systems)-1]
}

// AddArithmetic appends a term with Rounds, on the first component that the system writes, or else reads.
func (s *System) AddArithmetic(rounds int32) {
	t := s.Terms[0]
	if t.Rounds = rounds; t.Dst != None {
		t.Src, t.SrcLanes = None, 0
	}
	s.Terms = append(s.Terms, t)
}

// Matches reports whether the system visits an entity with the components has.
func (s *System) Matches(has Set) bool { return has&(s.Require|s.Exclude) == s.Require }

// PairTerm returns the system's body if that is one term between two Pairs, the
// case for which stores keep the loop that a programmer would write by hand.
func (s *System) PairTerm() (Term, bool) {
	if len(s.Terms) != 1 {
		return Term{}, false
	}
	t := s.Terms[0]
	return t, t.DstLanes == 2 && t.SrcLanes == 2
}
