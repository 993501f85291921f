package space

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// ErrPosition is matched by the error of a step in which an entity's position is NaN or infinite.
var ErrPosition = errors.New("the position is not finite")

// A snapshot is a copy of the entities that have B, sorted by slot. Making one takes four
// phases, each on all workers:
//
//	gather  each part of the entities is copied. If nothing differs, the rest is skipped
//	file    each part finds the slots of its entities, and of their periodic images
//	deal    each part deals those out to buckets, which are ranges of slots
//	sort    each bucket is sorted by counting, which keeps iteration order within a slot
type snapshot[B any] struct {
	config
	ring
	// tight is set if the radius is so near half a period that two images of one entity
	// could be within it. There are then no images, and every search is a wide one.
	tight bool

	// In iteration order. An entity's place here is called its source.
	values   []B
	entities []ecs.Entity

	// Sorted, with images. Slot s has the entries from starts[s] up to starts[s+1].
	// sorted goes on for mostLanes more, so that a group may read past the last.
	sorted  []B
	entries []entry
	starts  []uint32
	handles []ecs.Entity // only if an Index reads them
	indexed bool

	valid   bool // whether the sorted slices are those of values
	parts   []part
	dealt   []entry
	buckets []uint32 // where each starts in dealt
	shift   int      // from a slot to its bucket
	builds  int
}

// An entry is an entity or an image. For an image, source has the isImage bit. Until it
// is sorted, the rest is its part and its place in that part's images.
type entry struct{ slot, source uint32 }

const (
	isImage   = 1 << 31
	partShift = 25
	mostParts = 1 << (31 - partShift)
	mostLanes = 16
)

// A part is a range of sources, and what one worker finds for it.
type part struct {
	changed bool
	bad     int // the first source whose position is not finite, or -1
	entries []entry
	images  []image
	counts  []uint32 // for each bucket; later, where the part's next entry goes
	_       [64]byte // keeps two workers off one cache line
}

type image struct {
	source uint32
	at     [3]float64
}

type float interface{ float32 | float64 }

// position returns the coordinates of a B. With two, the last is 0.
func position[F float, B any](value *B, dims int) (x, y, z F) {
	// Safety: configure saw that B starts with dims values of type F.
	xy := column.As[[2]F](column.Addr(value))
	if dims == 3 {
		z = column.As[[3]F](column.Addr(value))[2]
	}
	return xy[0], xy[1], z
}

func (s *snapshot[B]) at(value *B) [3]float64 {
	if s.wide {
		x, y, z := position[float64](value, s.dims)
		return [3]float64{x, y, z}
	}
	x, y, z := position[float32](value, s.dims)
	return [3]float64{float64(x), float64(y), float64(z)}
}

func (s *snapshot[B]) move(value *B, to [3]float64) {
	// Safety: as in position.
	for axis, x := range to[:s.dims] {
		if s.wide {
			column.Slice[float64](column.Addr(value), s.dims)[axis] = x
		} else {
			column.Slice[float32](column.Addr(value), s.dims)[axis] = float32(x)
		}
	}
}

func isFinite(at [3]float64) bool { return at[0]*0+at[1]*0+at[2]*0 == 0 }

// inBox returns the image of a finite position that lies in the box.
func (c *config) inBox(at [3]float64) [3]float64 {
	for axis, size := range c.period {
		if x := at[axis]; size > 0 && (x < 0 || x >= size) {
			if x <= -size || x >= 2*size {
				x = math.Mod(x, size)
			}
			if x < 0 {
				x += size
			} else if x >= size {
				x -= size
			}
			if at[axis] = c.round(x); at[axis] == size {
				at[axis] = 0
			}
		}
	}
	return at
}

func newSnapshot[B any](c config) *snapshot[B] {
	s, side := &snapshot[B]{config: c}, c.radius*slack
	s.scale = [3]float64{reach / side, 1 / side, 1 / side}
	for _, size := range c.period {
		s.tight = s.tight || size > 0 && 2*side > size
	}
	return s
}

// expect makes room for so many entities, and returns the number of parts to gather.
func (s *snapshot[B]) expect(count int) int {
	if count != len(s.values) {
		clear(s.values[min(count, len(s.values)):]) // so that what they point to can be freed
		s.values, s.entities, s.valid = resized(s.values, count), resized(s.entities, count), false
	}
	const perPart = 2048
	parts := min(count/perPart+1, mostParts)
	s.parts = append(s.parts[:cap(s.parts)], make([]part, max(0, parts-cap(s.parts)))...)[:parts]
	return parts
}

// plan chooses the ring and the buckets, and returns the number of parts to file.
func (s *snapshot[B]) plan() int {
	for i := range s.parts {
		s.valid, s.parts[i].changed = s.valid && !s.parts[i].changed, false
	}
	if s.valid {
		return 0
	}
	const samples = 64
	var low, high [3]float64
	found := false
	for i := range min(samples, len(s.values)) {
		// Steps of the golden ratio spread the sample, whatever pattern the rows follow.
		source := uint64(uint32(i)*0x9e3779b9) * uint64(len(s.values)) >> 32
		if at := s.at(&s.values[source]); isFinite(at) {
			for axis, x := range s.inBox(at) {
				if !found || x < low[axis] {
					low[axis] = x
				}
				if !found || x > high[axis] {
					high[axis] = x
				}
			}
			found = true
		}
	}
	s.fit(s.dims, len(s.values), low, high)

	const perBucket, mostBuckets = 2048, 1024
	s.shift = bits.Len64(uint64(s.size) / uint64(min(len(s.values)/perBucket+1, mostBuckets)))
	s.buckets = resized(s.buckets, int(s.size>>s.shift)+2)
	return len(s.parts)
}

func (s *snapshot[B]) file(n int) {
	p := &s.parts[n]
	from, to := share(n, len(s.parts), len(s.values))
	p.bad, p.entries, p.images, p.counts = -1, resized(p.entries, to-from)[:0], p.images[:0], resized(p.counts, len(s.buckets)-1)
	if s.wide {
		fileAll[float64](s, n, from, to)
	} else {
		fileAll[float32](s, n, from, to)
	}
	clear(p.counts)
	for _, e := range p.entries {
		p.counts[e.slot>>(s.shift&31)]++
	}
}

func fileAll[F float, B any](s *snapshot[B], n, from, to int) {
	// Between low and high, a position has no image and its slot is simple to find.
	var low, high [3]F
	for axis, size := range s.period {
		far := near / 2 / s.scale[axis]
		if low[axis], high[axis] = F(-far), F(far); size > 0 {
			low[axis], high[axis] = F(2*s.radius*slack-s.radius), F(min(far, size-2*s.radius*slack+s.radius))
		}
	}
	p, dims, r := &s.parts[n], s.dims, s.ring
	entries := p.entries
	for source := from; source < to; source++ {
		x, y, z := position[F](&s.values[source], dims)
		if x > low[0] && x < high[0] && y > low[1] && y < high[1] && z > low[2] && z < high[2] {
			slot := floor(float64(x)*r.scale[0]) + floor(float64(y)*r.scale[1])*r.perY - r.origin
			if dims == 3 {
				slot += floor(float64(z)*r.scale[2]) * r.perZ
			}
			entries = append(entries, entry{uint32(r.wrap(slot)), uint32(source)})
		} else if at := [3]float64{float64(x), float64(y), float64(z)}; isFinite(at) {
			entries = s.fileImages(entries, n, uint32(source), s.inBox(at))
		} else {
			p.bad = source
			break
		}
	}
	p.entries = entries
}

// fileImages adds the entry of an entity, and one for each image that is near the box.
func (s *snapshot[B]) fileImages(entries []entry, n int, source uint32, at [3]float64) []entry {
	entries = append(entries, entry{uint32(s.slotAt(at[0], at[1], at[2])), source})
	places, count := [8][3]float64{at}, 1
	for axis, size := range s.period {
		side := s.radius * slack
		if size == 0 || s.tight || at[axis] >= side && at[axis] < size-side {
			continue
		}
		if at[axis] >= side {
			size = -size
		}
		for i := range count {
			places[count+i] = places[i]
			places[count+i][axis] = s.round(at[axis] + size)
		}
		count *= 2
	}
	p := &s.parts[n]
	for _, at := range places[1:count] {
		entries = append(entries, entry{uint32(s.slotAt(at[0], at[1], at[2])), isImage | uint32(n<<partShift|len(p.images))})
		p.images = append(p.images, image{source, at})
	}
	return entries
}

// place finds where each part's entries of each bucket go, and returns the number of parts to deal.
func (s *snapshot[B]) place() int {
	if s.valid {
		return 0
	}
	total := 0
	for i := range s.parts {
		p := &s.parts[i]
		if p.bad >= 0 {
			at := s.at(&s.values[p.bad])
			panic(fmt.Errorf("space: entity %v is at %v: %w", s.entities[p.bad], append([]float64(nil), at[:s.dims]...), ErrPosition))
		}
		if total += len(p.entries); len(p.images) > 1<<partShift || total > math.MaxInt32-mostLanes || total < 0 {
			panic(fmt.Errorf("space: %d entities and their periodic images are too many for one index: use Where to divide them", len(s.values)))
		}
	}
	next := uint32(0)
	for bucket := range len(s.buckets) - 1 {
		s.buckets[bucket] = next
		for i := range s.parts {
			counts := s.parts[i].counts
			counts[bucket], next = next, next+counts[bucket]
		}
	}
	s.buckets[len(s.buckets)-1] = next
	clear(s.sorted[min(total, len(s.sorted)):])
	s.dealt, s.entries, s.sorted = resized(s.dealt, total), resized(s.entries, total), resized(s.sorted, total+mostLanes)
	s.starts = resized(s.starts, int(s.size)+1)
	s.starts[s.size] = next
	if s.indexed {
		s.handles = resized(s.handles, total)
	}
	return len(s.parts)
}

func (s *snapshot[B]) deal(n int) {
	dealt, next, shift := s.dealt, s.parts[n].counts, s.shift&31
	for _, e := range s.parts[n].entries {
		at := &next[e.slot>>shift]
		dealt[*at] = e
		*at++
	}
}

// countBuckets returns the number of buckets to sort. Sorting cannot fail, so the snapshot counts as valid from here.
func (s *snapshot[B]) countBuckets() int {
	if s.valid {
		return 0
	}
	s.valid = true
	s.builds++
	return len(s.buckets) - 1
}

func (s *snapshot[B]) sort(bucket int) {
	from, to := s.buckets[bucket], s.buckets[bucket+1]
	dealt, entries, starts := s.dealt[from:to], s.entries, s.starts
	own := starts[bucket<<s.shift : min(int64(bucket+1)<<s.shift, s.size)]
	clear(own)
	for _, e := range dealt {
		starts[e.slot]++
	}
	// Each start is first the end of its slot, which is then filled from the back.
	end := from
	for i, count := range own {
		end += count
		own[i] = end
	}
	for i := len(dealt) - 1; i >= 0; i-- {
		at := &starts[dealt[i].slot]
		*at--
		entries[*at] = dealt[i]
	}

	entries, sorted, values := entries[from:to], s.sorted[from:to], s.values
	if s.period == [3]float64{} {
		for i, e := range entries {
			sorted[i] = values[e.source]
		}
	} else {
		s.copyImages(sorted, entries)
	}
	if s.indexed {
		handles := s.handles[from:to]
		for i, e := range entries {
			handles[i] = s.entities[e.source&^isImage]
		}
	}
}

// copyImages fills sorted in a periodic space, and gives each image its entity's source.
func (s *snapshot[B]) copyImages(sorted []B, entries []entry) {
	for i, e := range entries {
		if e.source&isImage == 0 {
			sorted[i] = s.values[e.source]
			continue
		}
		image := &s.parts[e.source&^isImage>>partShift].images[e.source&(1<<partShift-1)]
		sorted[i], entries[i].source = s.values[image.source], isImage|image.source
		s.move(&sorted[i], image.at)
	}
	// This is a loop of its own so that the one above can have many loads under way.
	for i, e := range entries {
		if at := s.at(&sorted[i]); e.source&isImage == 0 && !s.isInBox(&at) {
			s.move(&sorted[i], s.inBox(at))
		}
	}
}

func (c *config) isInBox(at *[3]float64) bool {
	inside := func(x, size float64) bool { return size == 0 || x >= 0 && x < size }
	return inside(at[0], c.period[0]) && inside(at[1], c.period[1]) && inside(at[2], c.period[2])
}

// appendRuns adds the start and the end of the entries in count slots from first on, unless there
// are none. A range that passes the end of the ring gives two runs.
func (s *snapshot[B]) appendRuns(runs []int, first, count int64) []int {
	first = s.wrap(first)
	end := min(first+count, s.size)
	if from, to := s.starts[first], s.starts[end]; from < to {
		runs = append(runs, int(from), int(to))
	}
	if rest := first + count - end; rest > 0 && s.starts[rest] > 0 {
		runs = append(runs, 0, int(s.starts[rest]))
	}
	return runs
}
