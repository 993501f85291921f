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
// is within a thousandth of half a period. A wide search is several times slower, yields in
// iteration order, and allocates a B for each image.
//
// Within panics if at is not finite, or if radius is negative, NaN, or over half a period.
func (x *Index[B]) Within(at Point, radius float64) iter.Seq2[ecs.Entity, *B] {
	return func(yield func(ecs.Entity, *B) bool) { x.copy.within(at, radius, yield) }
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

// checkSearch sets centre to at and returns the radius, both as the position's type holds them.
func (c *config) checkSearch(op string, centre *[3]float64, at Point, radius float64) float64 {
	x, y, z := c.round(at.X), c.round(at.Y), 0.0
	if c.dims == 3 {
		z = c.round(at.Z)
	}
	if centre[0], centre[1], centre[2] = x, y, z; x*0+y*0+z*0 != 0 || !(radius >= 0) {
		panic(fmt.Errorf("space: %s(%v, %v): the point must be finite, and the radius 0 or more", op, at, radius))
	}
	if radius = c.round(radius); radius > c.radius {
		c.checkFits(op, radius)
	}
	return radius
}

func (s *snapshot[B]) within(point Point, radius float64, yield func(ecs.Entity, *B) bool) {
	var at [3]float64
	radius = s.checkSearch("Within", &at, point, radius)
	if len(s.entries) == 0 {
		return
	}
	if s.isWide(&at, radius) {
		s.withinWide(at, radius, yield)
		return
	}
	var room [mostRuns]int
	var hits hitList
	var found []uint32
	for runs := s.runsAround(room[:0], &at, radius); len(runs) > 0; {
		found, runs = s.sift(&hits, runs, &at, radius)
		for _, i := range found {
			if !yield(s.handles[i], &s.sorted[i]) {
				return
			}
		}
	}
}

func (s *snapshot[B]) withinWide(at [3]float64, radius float64, yield func(ecs.Entity, *B) bool) {
	found := sourceLists.Get().(*[]uint32)
	defer sourceLists.Put(found)
	*found = s.searchWide((*found)[:0], at, radius)
	for _, source := range *found {
		if !yield(s.entities[source], s.imageNear(source, at)) {
			return
		}
	}
}

// imageNear returns an entity's B, or a copy if another image is nearer to at.
func (s *snapshot[B]) imageNear(source uint32, at [3]float64) *B {
	value := &s.values[source]
	if image, _ := s.nearestImage(source, at); image != s.at(value) {
		value = new(*value)
		s.move(value, image)
	}
	return value
}

func (s *snapshot[B]) nearest(at [3]float64, radius float64) (ecs.Entity, *B) {
	best, bestSource, bestSquare := -1, uint32(0), 0.0
	try := func(i int, source uint32, square float64) {
		if best < 0 || square < bestSquare || square == bestSquare && source < bestSource {
			best, bestSource, bestSquare = i, source, square
		}
	}
	if s.isWide(&at, radius) {
		found := sourceLists.Get().(*[]uint32)
		defer sourceLists.Put(found)
		*found = s.searchWide((*found)[:0], at, radius)
		for _, source := range *found {
			_, square := s.nearestImage(source, at)
			try(0, source, square)
		}
		if best < 0 {
			return ecs.Entity{}, nil
		}
		return s.entities[bestSource], s.imageNear(bestSource, at)
	}
	var room [mostRuns]int
	var hits hitList
	var found []uint32
	for runs := s.runsAround(room[:0], &at, radius); len(runs) > 0; {
		found, runs = s.sift(&hits, runs, &at, radius)
		for _, i := range found {
			try(int(i), s.entries[i].source&^isImage, s.squareDistance(s.at(&s.sorted[i]), at))
		}
	}
	if best < 0 {
		return ecs.Entity{}, nil
	}
	return s.handles[best], &s.sorted[best]
}
