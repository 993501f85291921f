package main

import (
	"errors"
	"math"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func sortingTargets() []target {
	return []target{
		{"sorted", "a loop by Sorted over 37,000 float keys, over a radix sort of a slice by hand", atMost(1.5, "x"),
			func(l *lab) reading { return sorting(l, drawSorted) }},
		{"sorted/by", "the same by SortedBy", atMost(1.5, "x"), func(l *lab) reading { return sorting(l, drawSortedBy) }},
	}
}

func drawSorted(col ecs.Column[sprite]) (sum uint32) {
	for _, s := range ecs.Sorted(col, func(s *sprite) float32 { return s.Y }) {
		sum = 31*sum + s.Image
	}
	return sum
}

func drawSortedBy(col ecs.Column[sprite]) (sum uint32) {
	for _, s := range ecs.SortedBy(col, func(c ecs.Chunk, row int) float32 { return col.Of(c)[row].Y }) {
		sum = 31*sum + s.Image
	}
	return sum
}

type sprite struct {
	X, Y  float32
	Image uint32
}

// sorting races draw, which returns a digest of the images from back to front, with byHand.
func sorting(l *lab, draw func(ecs.Column[sprite]) uint32) reading {
	n, w, r := l.size(37_000), ecs.NewWorld(), scheduler.NewRand(1)
	hand := byHand{make([]sprite, n), make([]uint64, n), make([]uint64, n)}
	ecs.ComponentOf[sprite](w).Bundle().SpawnFunc(n, func(i int, _ ecs.Entity, s *sprite) {
		s.Y, s.Image = float32(4000*(r.Float64()-0.5)), uint32(i)
		hand.sprites[i] = *s
	})
	col := ecs.Read[sprite](ecs.NewQuery(w))
	var ours, theirs uint32
	result := l.ratio(side{units: n, op: func() { ours = draw(col) }}, side{units: n, op: func() { theirs = hand.draw() }})
	if ours != theirs {
		result.err = errors.New("the two sorts give different orders")
	}
	return result
}

// byHand is the usual radix sort of floats: three digits of 11 bits, all counted in one pass.
type byHand struct {
	sprites      []sprite
	items, spare []uint64 // a key above an index
}

func (h *byHand) draw() (sum uint32) {
	var counts [3][1 << 11]uint32
	from, to := h.items[:len(h.sprites)], h.spare
	for i := range h.sprites {
		key := math.Float32bits(h.sprites[i].Y)
		key ^= uint32(int32(key)>>31) | 1<<31
		from[i] = uint64(key)<<32 | uint64(i)
		counts[0][key&2047]++
		counts[1][key>>11&2047]++
		counts[2][key>>22]++
	}
	for pass := range counts {
		next, total, shift := &counts[pass], uint32(0), uint(32+11*pass)&63
		for digit, n := range next {
			next[digit], total = total, total+n
		}
		for _, item := range from {
			at := &next[item>>shift&2047]
			to[*at] = item
			*at++
		}
		from, to = to, from
	}
	for _, item := range from {
		sum = 31*sum + h.sprites[uint32(item)].Image
	}
	return sum
}
