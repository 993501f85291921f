package main

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// The loops here are written out in full because their machine code is what is measured.

// wide is a query with up to eight columns.
type wide struct {
	query *ecs.Query
	a     ecs.Column[field[[0]int]]
	b     ecs.Column[field[[1]int]]
	c     ecs.Column[field[[2]int]]
	d     ecs.Column[field[[3]int]]
	e     ecs.Column[field[[4]int]]
	f     ecs.Column[field[[5]int]]
	g     ecs.Column[field[[6]int]]
	h     ecs.Column[field[[7]int]]
}

type wideBundle struct {
	A field[[0]int]
	B field[[1]int]
	C field[[2]int]
	D field[[3]int]
	E field[[4]int]
	F field[[5]int]
	G field[[6]int]
	H field[[7]int]
}

func newWide(n int) *wide {
	w := ecs.NewWorld()
	ecs.BundleOf[wideBundle](w).SpawnN(n, wideBundle{})
	q := ecs.NewQuery(w)
	return &wide{
		q, ecs.Write[field[[0]int]](q), ecs.Read[field[[1]int]](q), ecs.Read[field[[2]int]](q), ecs.Read[field[[3]int]](q),
		ecs.Read[field[[4]int]](q), ecs.Read[field[[5]int]](q), ecs.Read[field[[6]int]](q), ecs.Read[field[[7]int]](q),
	}
}

// bare is eight plain slices.
type bare [8][]model.Pair

// newBare starts each slice at another place in a page, as tables do, so that
// they do not compete for the same cache sets.
func newBare(n int) *bare {
	var s bare
	for i := range s {
		const stagger = 20
		s[i] = make([]model.Pair, n+i*stagger)[i*stagger:]
		clear(s[i]) // untouched pages would all map to one page of zeros
	}
	return &s
}

func columnTarget(columns int, ours func(*wide), theirs func(*bare, int)) target {
	what := fmt.Sprintf("a loop over %d columns at 16k, time against bare slices", columns)
	return target{fmt.Sprint("columns/", columns), what, atMost(1.1, "x"), func(l *lab) reading {
		n := l.size(cached)
		w, s := newWide(n), newBare(n)
		return l.ratio(side{op: func() { ours(w) }, units: n}, side{op: func() { theirs(s, n) }, units: n})
	}}
}

func (w *wide) sum3() {
	for k := range w.query.Chunks() {
		a, b, c := w.a.Of(k), w.b.Of(k), w.c.Of(k)
		for i := range a {
			a[i].X += b[i].X + c[i].X
			a[i].Y += b[i].Y + c[i].Y
		}
	}
}

func (s *bare) sum3(n int) {
	a, b, c := s[0][:n], s[1][:n], s[2][:n]
	for i := range a {
		a[i].X += b[i].X + c[i].X
		a[i].Y += b[i].Y + c[i].Y
	}
}

func (w *wide) sum4() {
	for k := range w.query.Chunks() {
		a, b, c, d := w.a.Of(k), w.b.Of(k), w.c.Of(k), w.d.Of(k)
		for i := range a {
			a[i].X += b[i].X + c[i].X + d[i].X
			a[i].Y += b[i].Y + c[i].Y + d[i].Y
		}
	}
}

func (s *bare) sum4(n int) {
	a, b, c, d := s[0][:n], s[1][:n], s[2][:n], s[3][:n]
	for i := range a {
		a[i].X += b[i].X + c[i].X + d[i].X
		a[i].Y += b[i].Y + c[i].Y + d[i].Y
	}
}

func (w *wide) sum6() {
	for k := range w.query.Chunks() {
		a, b, c, d, e, f := w.a.Of(k), w.b.Of(k), w.c.Of(k), w.d.Of(k), w.e.Of(k), w.f.Of(k)
		for i := range a {
			a[i].X += b[i].X + c[i].X + d[i].X + e[i].X + f[i].X
			a[i].Y += b[i].Y + c[i].Y + d[i].Y + e[i].Y + f[i].Y
		}
	}
}

func (s *bare) sum6(n int) {
	a, b, c, d, e, f := s[0][:n], s[1][:n], s[2][:n], s[3][:n], s[4][:n], s[5][:n]
	for i := range a {
		a[i].X += b[i].X + c[i].X + d[i].X + e[i].X + f[i].X
		a[i].Y += b[i].Y + c[i].Y + d[i].Y + e[i].Y + f[i].Y
	}
}

func (w *wide) sum8() {
	for k := range w.query.Chunks() {
		a, b, c, d, e, f, g, h := w.a.Of(k), w.b.Of(k), w.c.Of(k), w.d.Of(k), w.e.Of(k), w.f.Of(k), w.g.Of(k), w.h.Of(k)
		for i := range a {
			a[i].X += b[i].X + c[i].X + d[i].X + e[i].X + f[i].X + g[i].X + h[i].X
			a[i].Y += b[i].Y + c[i].Y + d[i].Y + e[i].Y + f[i].Y + g[i].Y + h[i].Y
		}
	}
}

func (s *bare) sum8(n int) {
	a, b, c, d, e, f, g, h := s[0][:n], s[1][:n], s[2][:n], s[3][:n], s[4][:n], s[5][:n], s[6][:n], s[7][:n]
	for i := range a {
		a[i].X += b[i].X + c[i].X + d[i].X + e[i].X + f[i].X + g[i].X + h[i].X
		a[i].Y += b[i].Y + c[i].Y + d[i].Y + e[i].Y + f[i].Y + g[i].Y + h[i].Y
	}
}
