package links

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const slots = 12

// A model is every link as source and target, oldest first.
type model [][2]uint32

func (m model) target(source uint32) uint32 {
	if i := slices.IndexFunc(m, func(l [2]uint32) bool { return l[0] == source }); i >= 0 {
		return m[i][1]
	}
	return 0
}

func (m model) reaches(from, to uint32) bool {
	for range slots {
		if from == to {
			return true
		}
		from = m.target(from)
	}
	return false
}

func always(uint32) bool { return true }

func TestGraphAgreesWithAListOfLinks(t *testing.T) {
	for _, acyclic := range []bool{true, false} {
		var g, copied Graph
		var m model
		random := rand.New(rand.NewPCG(1, 2))
		for range 2000 {
			source, target := 1+random.Uint32N(slots), random.Uint32N(slots+1)
			if acyclic && target != 0 {
				cycle := m.reaches(target, source)
				if g.WouldCycle(source, target) != cycle {
					t.Fatalf("%d to %d in %v: want a cycle %t", source, target, m, cycle)
				}
				if cycle {
					continue
				}
			}
			m = slices.DeleteFunc(m, func(l [2]uint32) bool { return l[0] == source })
			if target == 0 {
				g.Unlink(source)
			} else {
				g.Link(source, target)
				m = append(m, [2]uint32{source, target})
			}
			copied.CopyFrom(&g)
			verify(t, &copied, m, acyclic)
		}
	}
}

func verify(t *testing.T, g *Graph, m model, acyclic bool) {
	var got model
	for source, target := range g.All() {
		got = append(got, [2]uint32{source, target})
	}
	want := slices.SortedStableFunc(slices.Values(m), func(a, b [2]uint32) int { return int(a[1]) - int(b[1]) })
	if err := g.Check(always, acyclic); err != nil || g.Len() != len(m) || !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v: %v", got, want, err)
	}
	order := slices.Collect(g.TopDown)
	for _, l := range m {
		at, onCycle := slices.Index(order, l[0]), m.reaches(l[1], l[0])
		if len(order) != len(m) || at < 0 || !onCycle && slices.Index(order, l[1]) > at || g.Target(l[0]) != l[1] {
			t.Fatalf("%v is not top down for %v", order, m)
		}
	}
	calls := 0
	g.TopDown(func(uint32) bool { calls++; return false })
	g.All()(func(_, _ uint32) bool { calls++; return false })
	if calls != 2*min(len(m), 1) {
		t.Fatalf("%d calls in two loops that break", calls)
	}
}

func TestCompactFreesThePagesOfPastLinks(t *testing.T) {
	var g Graph
	g.Link(1, 2)
	one := g.Bytes()
	g.Link(5000, 2)
	g.Unlink(5000)
	grown := g.Bytes()
	if g.Compact(); one == 0 || grown != 2*one || g.Bytes() != one || g.First(2) != 1 {
		t.Fatalf("%d, %d and %d bytes", one, grown, g.Bytes())
	}
}

func TestCheckNoticesEachKindOfCorruption(t *testing.T) {
	for _, c := range []struct {
		want    string
		corrupt func(*Graph)
	}{
		{"linked but dead", func(g *Graph) { g.Link(9, 1) }},
		{"not a ring", func(g *Graph) { g.nodes.At(3).prev = 4 }},
		{"not a ring", func(g *Graph) { g.nodes.At(3).target = 2 }},
		{"not a ring", func(g *Graph) { g.nodes.At(4).next = 3 }},
		{"0 listed", func(g *Graph) { g.nodes.At(1).first = 0 }},
		{"4 links counted", func(g *Graph) { g.len++ }},
		{"on a cycle", func(g *Graph) { g.Link(1, 3) }},
	} {
		var g Graph
		for source := uint32(2); source <= 4; source++ {
			g.Link(source, 1)
		}
		c.corrupt(&g)
		if err := g.Check(func(slot uint32) bool { return slot != 9 }, true); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}
