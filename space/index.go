package space

import (
	"fmt"
	"iter"
	"math"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// An Index finds the entities near a point. It holds a copy of each one's B, as it was
// when its system began, so the system may write those components on all workers
// meanwhile. Any number of workers may search it at once.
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
	(*world.Query)(r.query).Declared().Early = true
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
	centre, radius := s.checkSearch("Nearest", at, radius)
	tried := min(radius, s.radius)
	for ; len(s.entries) > 0; tried = min(radius, s.round(4*tried)) {
		if e, value := s.nearest(centre, tried); value != nil || tried == radius {
			return e, value
		}
	}
	return ecs.Entity{}, nil
}

// checkSearch returns its arguments as the position's type holds them.
func (c *config) checkSearch(op string, at Point, radius float64) ([3]float64, float64) {
	centre := [3]float64{c.round(at.X), c.round(at.Y)}
	if c.dims == 3 {
		centre[2] = c.round(at.Z)
	}
	if !isFinite(centre) || !(radius >= 0) {
		panic(fmt.Errorf("space: %s(%v, %v): the point must be finite, and the radius 0 or more", op, at, radius))
	}
	if radius = c.round(radius); radius > c.radius {
		c.checkFits(op, radius)
	}
	return centre, radius
}

func (s *snapshot[B]) isWide(at *[3]float64, radius float64) bool {
	return radius > s.radius || s.tight || !s.isInBox(at)
}

// mostRuns is room for the two ends of two runs in each of nine rows.
const mostRuns = 36

// runsAround returns the runs of entries that a search which is not wide must test.
func (s *snapshot[B]) runsAround(runs []int, at *[3]float64, radius float64) []int {
	// Squares too small to hold can make a distance of 0, so even that radius reaches a little way.
	extent := max(radius, s.radius/16) * slack
	x, y, z := at[0]*s.scale[0], at[1]*s.scale[1], at[2]*s.scale[2]
	cx, cy, cz := cell(x), cell(y), cell(z)
	left, right, across := int64(reach), int64(reach), math.Inf(1)
	if radius < s.radius && max(math.Abs(x), math.Abs(y), math.Abs(z)) < near {
		along := extent * s.scale[0]
		left, right, across = min(left, cx-floor(x-along)), min(right, floor(x+along)-cx), extent*s.scale[1]
	}
	// A row is worth a look unless the search ends before its near side.
	fromY, fromZ := y-float64(cy), z-float64(cz)
	gapsY, gapsZ := [3]float64{fromY, 0, 1 - fromY}, [3]float64{fromZ, 0, 1 - fromZ}
	first := s.slot(cx, cy, cz) - left
	for i, distance := range s.around {
		if gapsY[i%3] <= across && (s.dims == 2 || gapsZ[i/3] <= across) {
			runs = s.appendRuns(runs, first+distance, left+right+1)
		}
	}
	return runs
}

// squareDistance is the one way in which distances are measured. No product is fused.
func squareDistance[F float, B any](other *B, dims int, x, y, z F) F {
	ox, oy, oz := position[F](other, dims)
	dx, dy, dz := ox-x, oy-y, oz-z
	return F(dx*dx) + F(dy*dy) + F(dz*dz)
}

// batch is how many candidates are tested before any is used.
const batch = 64

// sift tests up to a batch of candidates, and puts the places of those within the limit in
// hits. It has no branch that depends on the answer, which the processor could not foresee.
func sift[F float, B any](hits *[batch]uint8, candidates []B, dims int, at *[3]float64, limit F) (count int) {
	x, y, z := F(at[0]), F(at[1]), F(at[2])
	for i := range candidates {
		hits[count%batch] = uint8(i)
		within := 0
		if squareDistance(&candidates[i], dims, x, y, z) <= limit {
			within = 1
		}
		count += within
	}
	return count
}

func (s *snapshot[B]) sift(hits *[batch]uint8, from, to int, at *[3]float64, radius float64) []uint8 {
	candidates := s.sorted[from:min(from+batch, to)]
	if s.wide {
		return hits[:sift(hits, candidates, s.dims, at, radius*radius)]
	}
	return hits[:sift(hits, candidates, s.dims, at, float32(radius*radius))]
}

func (s *snapshot[B]) within(point Point, radius float64, yield func(ecs.Entity, *B) bool) {
	at, radius := s.checkSearch("Within", point, radius)
	if len(s.entries) == 0 {
		return
	}
	if s.isWide(&at, radius) {
		found := sourceLists.Get().(*[]uint32)
		defer sourceLists.Put(found)
		*found = s.searchWide((*found)[:0], at, radius)
		for _, source := range *found {
			if !yield(s.entities[source], s.imageNear(source, at)) {
				return
			}
		}
		return
	}
	var room [mostRuns]int
	var hits [batch]uint8
	for runs := s.runsAround(room[:0], &at, radius); len(runs) > 0; runs = runs[2:] {
		for from := runs[0]; from < runs[1]; from += batch {
			for _, hit := range s.sift(&hits, from, runs[1], &at, radius) {
				if i := from + int(hit); !yield(s.handles[i], &s.sorted[i]) {
					return
				}
			}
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
	var hits [batch]uint8
	for runs := s.runsAround(room[:0], &at, radius); len(runs) > 0; runs = runs[2:] {
		for from := runs[0]; from < runs[1]; from += batch {
			for _, hit := range s.sift(&hits, from, runs[1], &at, radius) {
				i := from + int(hit)
				if source := s.entries[i].source &^ isImage; s.wide {
					try(i, source, squareDistance(&s.sorted[i], s.dims, at[0], at[1], at[2]))
				} else {
					try(i, source, float64(squareDistance(&s.sorted[i], s.dims, float32(at[0]), float32(at[1]), float32(at[2]))))
				}
			}
		}
	}
	if best < 0 {
		return ecs.Entity{}, nil
	}
	return s.handles[best], &s.sorted[best]
}
