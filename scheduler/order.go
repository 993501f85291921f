package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// sorted returns the systems and the heads of groups, so that the members of each group
// are in the order of a step. That is the order added, but for those that Before moves up
// or After holds back.
func (s *Scheduler) sorted() ([]*System, error) {
	all := slices.Clone(s.placed)
	for _, g := range s.groups {
		if !g.placed {
			all = append(all, g.head)
		}
	}
	for i, sys := range all {
		sys.added = i
	}
	// Removing a system moves no other, unless it is what kept them from having an order.
	order, err := s.sort(all, func(*System) bool { return true })
	if err != nil {
		return s.sort(all, func(sys *System) bool { return !sys.removed() })
	}
	return order, nil
}

// sort orders all, and heeds a Before or an After only between two systems that count.
func (s *Scheduler) sort(all []*System, counts func(*System) bool) ([]*System, error) {
	next := make([][]int, len(all))  // by System.added, as the next two are
	ahead := make([][]int, len(all)) // those of next that it is to move up for
	rank := make([]int, len(all))
	for i, sys := range all {
		rank[i] = i
		for k, name := range slices.Concat(sys.before, sys.after) {
			other := s.named[name]
			switch {
			case !counts(sys) || other != nil && !counts(other):
				continue
			case other == nil:
				return nil, fmt.Errorf("%w: system %q is placed by %q, and no system has that name", ErrOrder, sys.name(), name)
			}
			switch a, b := siblings(sys, other); {
			case a == b && sys != other:
				return nil, fmt.Errorf("%w: %q is placed by %q, and one is a group around the other", ErrOrder, sys.name(), name)
			case k < len(sys.before):
				next[a.added], ahead[a.added] = append(next[a.added], b.added), append(ahead[a.added], b.added)
			default:
				next[b.added] = append(next[b.added], a.added)
			}
		}
	}
	order := topological(next, rank)
	if len(order) < len(all) {
		return nil, fmt.Errorf("%w: %s", ErrOrder, cycle(all, next, order))
	}
	for _, i := range slices.Backward(order) {
		for _, j := range ahead[i] {
			rank[i] = min(rank[i], rank[j])
		}
	}
	systems := make([]*System, 0, len(order))
	for _, i := range topological(next, rank) {
		systems = append(systems, all[i])
	}
	return systems, nil
}

// siblings returns what stands for a and for b in the innermost group that holds both.
// A group stays together, so to order two systems is to order those.
func siblings(a, b *System) (*System, *System) {
	for a.parent != b.parent {
		if a.depth() > b.depth() {
			a = a.parent.head
		} else {
			b = b.parent.head
		}
	}
	return a, b
}

// depth returns the number of groups around sys.
func (sys *System) depth() (n int) {
	for ; sys.parent.head != nil; sys = sys.parent.head {
		n++
	}
	return n
}

// topological orders nodes so that each precedes its next, taking the lowest
// rank wherever there is a choice. It leaves out those in or behind a cycle.
func topological(next [][]int, rank []int) (order []int) {
	waits := make([]int, len(next))
	for _, later := range next {
		for _, j := range later {
			waits[j]++
		}
	}
	var ready []int // the lowest last
	descending := func(a, b int) int { return cmp.Or(rank[b]-rank[a], b-a) }
	for i := range next {
		if waits[i] == 0 {
			ready = append(ready, i)
		}
	}
	slices.SortFunc(ready, descending)
	for len(ready) > 0 {
		i := ready[len(ready)-1]
		ready, order = ready[:len(ready)-1], append(order, i)
		for _, j := range next[i] {
			if waits[j]--; waits[j] == 0 {
				at, _ := slices.BinarySearchFunc(ready, j, descending)
				ready = slices.Insert(ready, at, j)
			}
		}
	}
	return order
}

// cycle names one cycle among the systems that are not placed. Each of those
// waits for another, so a walk backward must come round.
func cycle(all []*System, next [][]int, placed []int) string {
	for _, i := range placed {
		next[i] = nil
	}
	previous, start := make([]int, len(next)), 0
	for i, later := range next {
		for _, j := range later {
			previous[j], start = i, j
		}
	}
	for range next {
		start = previous[start]
	}
	names := []string{strconv.Quote(all[start].name())}
	for i := previous[start]; i != start; i = previous[i] {
		names = append(names, strconv.Quote(all[i].name()))
	}
	return "a cycle: " + strings.Join(append(names, names[0]), " is after ")
}
