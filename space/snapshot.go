package space

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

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
	table

	// In iteration order. An entity's place here is called its source.
	values   []B
	entities []ecs.Entity
	// While the store has this version, no row has moved and entities is right.
	version uint64
	moved   bool

	// For each entry. sorted goes on for mostLanes more, so that a group may read past the last.
	sorted  []B
	handles []ecs.Entity // only if an Index reads them
	indexed bool

	valid   bool // whether the sorted slices are those of values
	parts   []part
	dealt   []entry
	buckets []uint32 // where each starts in dealt
	shift   int      // from a slot to its bucket
	strays  bool     // as in any part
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
	strays  bool // whether a position lies outside the box
	bad     int  // the first source whose position is not finite, or -1
	entries []entry
	images  []image
	counts  []uint32 // for each bucket; later, where the part's next entry goes
	_       [64]byte // keeps two workers off one cache line
}

type image struct {
	source  uint32
	x, y, z float64
}

type float interface{ float32 | float64 }

func (s *snapshot[B]) at(value *B) [3]float64 { return s.read(column.Addr(value)) }

func (s *snapshot[B]) move(value *B, to [3]float64) { s.write(column.Addr(value), to[0], to[1], to[2]) }

func newSnapshot[B any](c config) *snapshot[B] {
	s, side := &snapshot[B]{table: table{config: c, stride: column.SizeOf[B]()}}, c.radius*slack
	s.scale = [3]float64{reach / side, 1 / side, 1 / side}
	for _, size := range c.period {
		s.tight = s.tight || size > 0 && 2*side > size
	}
	return s
}

// expect makes room for so many entities, and returns the number of parts to gather.
func (s *snapshot[B]) expect(count int, version uint64) int {
	s.moved, s.version = s.moved || version != s.version || !s.valid, version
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
	s.moved = false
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
	p.bad, p.strays, p.images, p.counts = -1, false, p.images[:0], resized(p.counts, len(s.buckets)-1)
	p.entries = slices.Grow(p.entries[:0], to-from)
	if from < to && s.wide {
		fileAll[float64](&s.table, p, n, column.Addr(&s.values[0]), from, to)
	} else if from < to {
		fileAll[float32](&s.table, p, n, column.Addr(&s.values[0]), from, to)
	}
	counts, shift := p.counts, s.shift&31
	clear(counts)
	for _, e := range p.entries {
		counts[e.slot>>shift]++
	}
}

// fileAll files part n, whose entities are those from from up to to in an array of bundles.
func fileAll[F float](t *table, p *part, n int, values column.Pointer, from, to int) {
	// Between low and high, a position has no image and its slot is simple to find.
	var low, high [3]F
	for axis, size := range t.period {
		far, margin := near/2/t.scale[axis], t.radius*slack*slack
		if low[axis], high[axis] = F(-far), F(far); size > 0 {
			low[axis], high[axis] = F(margin), F(min(far, size*(1-0x1p-22)-margin))
		}
	}
	for source := from; source < to; source++ {
		if source = fileInner(t, p, values, source, to, &low, &high); source == to {
			return
		}
		// Safety: the array has more than source bundles, and each starts with dims values of type F.
		position := column.At(values, uintptr(source), t.stride)
		at := [3]float64{float64((*[2]F)(position)[0]), float64((*[2]F)(position)[1])}
		if t.dims == 3 {
			at[2] = float64((*[3]F)(position)[2])
		}
		if !isFinite(at) {
			p.bad = source
			return
		}
		if !t.isInBox(&at) {
			at, p.strays = t.inBox(at), true
		}
		p.entries = withRoom(t.fileImages(p.entries, p, n, uint32(source), &at), to-source)
	}
}

// fileInner files entities until one is not between low and high, and returns that one's
// source. It makes no call, so that its values stay in registers. p.entries has room for all.
func fileInner[F float](t *table, p *part, values column.Pointer, from, to int, low, high *[3]F) int {
	room, solid, filed := p.entries[len(p.entries):][:to-from], t.dims == 3, 0
	for ; filed < len(room); filed++ {
		// Safety: as in fileAll.
		at := column.At(values, uintptr(from+filed), t.stride)
		x, y := (*[2]F)(at)[0], (*[2]F)(at)[1]
		if !(x > low[0] && x < high[0] && y > low[1] && y < high[1]) {
			break
		}
		slot := floor(float64(x)*t.scale[0]) + floor(float64(y)*t.scale[1])*t.perY - t.origin
		if solid {
			z := (*[3]F)(at)[2]
			if !(z > low[2] && z < high[2]) {
				break
			}
			slot += floor(float64(z)*t.scale[2]) * t.perZ
		}
		room[filed] = entry{uint32(t.wrap(slot)), uint32(from + filed)}
	}
	p.entries = p.entries[:len(p.entries)+filed]
	return from + filed
}

// fileImages adds the entry of an entity, and one for each image that is near the box.
func (t *table) fileImages(entries []entry, p *part, n int, source uint32, at *[3]float64) []entry {
	// Along each axis there is the position itself, and perhaps an image past the far wall.
	var places [3][2]float64
	var cells [3][2]int64
	count, side := [3]int{1, 1, 1}, t.radius*slack
	for axis := range 3 {
		x, size := at[axis], t.period[axis]
		places[axis][0], cells[axis][0] = x, cell(x*t.scale[axis])
		if size == 0 || t.tight || x >= side && x < size-side {
			continue
		}
		if x >= side {
			size = -size
		}
		x = t.round(x + size)
		places[axis][1], cells[axis][1], count[axis] = x, cell(x*t.scale[axis]), 2
	}
	for z := range count[2] {
		for y := range count[1] {
			for x := range count[0] {
				e := entry{uint32(t.slot(cells[0][x], cells[1][y], cells[2][z])), source}
				if x+y+z > 0 {
					e.source = isImage | uint32(n<<partShift|len(p.images))
					p.images = append(withRoom(p.images, 1), image{source, places[0][x], places[1][y], places[2][z]})
				}
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// place finds where each part's entries of each bucket go, and returns the number of parts to deal.
func (s *snapshot[B]) place() int {
	if s.valid {
		return 0
	}
	total := 0
	s.strays = false
	for i := range s.parts {
		p := &s.parts[i]
		if s.strays = s.strays || p.strays; p.bad >= 0 {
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
	s.starts[s.size], s.positions = next, column.Addr(&s.sorted[0])
	if s.indexed {
		s.handles = resized(s.handles, total)
	}
	if s.culled {
		s.sizePoints()
	}
	return len(s.parts)
}

func (s *snapshot[B]) deal(n int) {
	dealt, next, shift := s.dealt, s.parts[n].counts, s.shift&31
	for _, e := range s.parts[n].entries {
		at := next[e.slot>>shift]
		next[e.slot>>shift], dealt[at] = at+1, e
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
	first := bucket << s.shift
	sortBySlot(s.entries, s.dealt[from:to], s.starts[first:min(int64(first)+1<<s.shift, s.size)], uint32(first), from)

	entries, sorted, values := s.entries[from:to], s.sorted[from:to], s.values
	for i, e := range entries {
		if e.source&isImage == 0 {
			sorted[i] = values[e.source]
			continue
		}
		image := &s.parts[e.source&^isImage>>partShift].images[e.source&(1<<partShift-1)]
		sorted[i], entries[i].source = values[image.source], isImage|image.source
		s.write(column.Addr(&sorted[i]), image.x, image.y, image.z)
	}
	for i := 0; s.strays && i < len(sorted); i++ {
		if entries[i].source&isImage == 0 {
			s.move(&sorted[i], s.inBox(s.at(&sorted[i])))
		}
	}
	if s.culled && s.wide {
		copyPoints[float64](&s.table, int(from), int(to))
	} else if s.culled {
		copyPoints[float32](&s.table, int(from), int(to))
	}
	if s.indexed {
		handles, entities := s.handles[from:to], s.entities
		for i, e := range entries {
			handles[i] = entities[e.source&^isImage]
		}
	}
}

// sortBySlot puts the dealt entries in order in sorted, from the place next on. starts is
// for their slots, the least of which is first.
func sortBySlot(sorted, dealt []entry, starts []uint32, first, next uint32) {
	clear(starts)
	for _, e := range dealt {
		starts[e.slot-first]++
	}
	// Each start is first the end of its slot, which is then filled from the back.
	for i, count := range starts {
		next += count
		starts[i] = next
	}
	for i := len(dealt) - 1; i >= 0; i-- {
		e := dealt[i]
		at := starts[e.slot-first] - 1
		starts[e.slot-first], sorted[at] = at, e
	}
}
