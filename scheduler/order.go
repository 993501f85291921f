package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// sorted returns the systems in the order of a step. It is the order added, but
// for those that Before moves up or After holds back.
func (s *Scheduler) sorted() ([]*System, error) {
	next := make([][]int, len(s.systems)) // by System.added, as rank is
	rank := make([]int, len(s.systems))
	for i, sys := range s.systems {
		rank[i] = i
		for k, name := range slices.Concat(sys.before, sys.after) {
			switch other := s.named[name]; {
			case other == nil:
				return nil, fmt.Errorf("%w: system %q is placed by %q, and no system has that name", ErrOrder, sys.name(), name)
			case k < len(sys.before):
				next[i] = append(next[i], other.added)
			default:
				next[other.added] = append(next[other.added], i)
			}
		}
	}
	order := topological(next, rank)
	if len(order) < len(s.systems) {
		return nil, fmt.Errorf("%w: %s", ErrOrder, s.cycle(next, order))
	}
	for _, i := range slices.Backward(order) {
		for _, name := range s.systems[i].before {
			rank[i] = min(rank[i], rank[s.named[name].added])
		}
	}
	systems := make([]*System, 0, len(order))
	for _, i := range topological(next, rank) {
		systems = append(systems, s.systems[i])
	}
	return systems, nil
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
func (s *Scheduler) cycle(next [][]int, placed []int) string {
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
	names := []string{strconv.Quote(s.systems[start].name())}
	for i := previous[start]; i != start; i = previous[i] {
		names = append(names, strconv.Quote(s.systems[i].name()))
	}
	return "a cycle: " + strings.Join(append(names, names[0]), " is after ")
}
