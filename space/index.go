package space

import (
	"fmt"
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// An Index finds the entities near a point. It holds a copy of each one's B, as it was
// when its system began, so the system may write those components on all workers
// meanwhile. The copy is shallow: the system must not write through a slice, map or
// pointer in them. Any number of workers may search it at once.
type Index[B any] struct{ copy *snapshot[B] }

// NewIndex returns an index of the entities that have the bundle B, for use in the job of
// sys. Call it in the set-up. The index is brought up to date, on all workers, each time
// before the job runs. If an entity's position is NaN or infinite, the step fails with
// [ErrPosition].
//
// radius is that of the usual search. The systems of a scheduler that give the same B,
// radius and options share one index, which is sorted again only if a value has changed.
//
// NewIndex panics if B is not a bundle that starts with a position, or if the radius is not
// positive or is over half a period.
func NewIndex[B any](sys *scheduler.System, radius float64, options ...Option) *Index[B] {
	r := newReader[B]("NewIndex", sys, radius, options)
	// The job reads only the copy, unless that leads back to the components' own slices, maps or pointers.
	(*world.Query)(r.query).Declared().Early = !slices.ContainsFunc(r.fields, func(f field) bool { return f.typ.HasPointers() })
	s := r.snapshot
	if !s.indexed {
		s.indexed, s.valid = true, false
	}
	return &Index[B]{s}
}

// Within yields each entity whose distance from at is at most radius, with its B. That
// includes one that stands at the point itself. Distances are computed in the position's
// type. In a periodic space the B is the image nearest to at. It must not be written, and
// is valid until the job ends.
//
// The order is the package's, and Within does not allocate. But a search is wide if its
// radius is over the index's, if at lies outside a periodic box, or if the index's radius
// is within a thousandth of half a period. A wide search is about ten times slower, yields in
// iteration order, and allocates room for the images that it yields.
//
// Within panics if at is not finite, or if radius is negative, NaN, or over half a period.
func (x *Index[B]) Within(at Point, radius float64) iter.Seq2[ecs.Entity, *B] {
	// This is small, and calls yield in one place, so that Go inlines it and the caller's loop.
	return func(yield func(ecs.Entity, *B) bool) {
		var w walk[B]
		for w.begin(x.copy, at, radius); w.next(); {
			for _, i := range w.hits[:w.count] {
				if !yield(w.handles[i], &w.values[i]) {
					w.end()
					return
				}
			}
		}
	}
}

// Nearest returns the entity closest to at among those that [Index.Within] would yield,
// and of two as close the first in iteration order. If there is none it returns the zero
// Entity and nil. It looks within the index's radius first, so a large radius, even an
// infinite one, costs little where entities are near.
func (x *Index[B]) Nearest(at Point, radius float64) (ecs.Entity, *B) {
	s := x.copy
	var centre [3]float64
	radius = s.checkSearch("Nearest", &centre, at, radius)
	tried := min(radius, s.radius)
	for ; len(s.entries) > 0; tried = min(radius, s.round(4*tried)) {
		if e, value := s.nearest(centre, tried); value != nil || tried == radius {
			return e, value
		}
	}
	return ecs.Entity{}, nil
}

// nearest is Nearest for one radius.
func (s *snapshot[B]) nearest(at [3]float64, radius float64) (ecs.Entity, *B) {
	found, bestPlace, bestSource, bestSquare := false, uint32(0), uint32(0), 0.0
	try := func(place, source uint32, square float64) {
		if !found || square < bestSquare || square == bestSquare && source < bestSource {
			found, bestPlace, bestSource, bestSquare = true, place, source, square
		}
	}
	if s.isWide(&at, radius) {
		if s.eachWide(at, radius, try); found {
			return s.handles[bestPlace], &s.imageNear(bestPlace, &at, new([]B), 1)[0]
		}
		return ecs.Entity{}, nil
	}
	var n narrow
	for n.begin(&s.table, &at, radius); n.sift(&s.table); {
		for _, i := range n.hits[:n.count] {
			position := s.at(&s.sorted[i])
			try(i, s.entries[i].source&^isImage, s.squareDistance(&position, &at))
		}
	}
	if found {
		return s.handles[bestPlace], &s.sorted[bestPlace]
	}
	return ecs.Entity{}, nil
}

// checkSearch sets centre to at and returns the radius, both as the position's type holds them.
func (c *config) checkSearch(op string, centre *[3]float64, at Point, radius float64) float64 {
	x, y, z := c.round(at.X), c.round(at.Y), 0.0
	if c.dims == 3 {
		z = c.round(at.Z)
	}
	if centre[0], centre[1], centre[2] = x, y, z; !isFinite(x, y, z) || !(radius >= 0) {
		panic(fmt.Errorf("space: %s(%v, %v): the point must be finite, and the radius 0 or more", op, at, radius))
	}
	if radius = c.round(radius); radius > c.radius {
		c.checkFits(op, radius)
	}
	return radius
}

// A walk is a search of an index that is under way. Its hits are places in handles and values.
type walk[B any] struct {
	narrow
	of      *snapshot[B]
	handles []ecs.Entity
	values  []B
	// A wide search lists all its finds at the start, and has taken some.
	finds *[]find
	taken int
	spare []B // for its images
}

func (w *walk[B]) begin(s *snapshot[B], point Point, radius float64) {
	radius = s.checkSearch("Within", &w.at, point, radius)
	w.of, w.handles, w.values = s, s.handles, s.sorted
	switch {
	case len(s.entries) == 0:
	case s.isWide(&w.at, radius):
		w.finds = findLists.Get().(*[]find)
		*w.finds = s.searchWide((*w.finds)[:0], w.at, radius)
	default:
		w.narrow.begin(&s.table, &w.at, radius)
	}
}

// next finds the next hits, perhaps none, or else reports that the search has ended.
func (w *walk[B]) next() bool {
	if w.finds == nil {
		return w.sift(&w.of.table)
	}
	if w.taken == len(*w.finds) {
		w.end()
		return false
	}
	place := (*w.finds)[w.taken].place()
	w.values = w.of.imageNear(place, &w.at, &w.spare, min(len(*w.finds)-w.taken, 16))
	w.handles, w.hits[0], w.count = w.of.handles[place:], 0, 1
	w.taken++
	return true
}

func (w *walk[B]) end() {
	if w.finds != nil {
		findLists.Put(w.finds)
	}
}
