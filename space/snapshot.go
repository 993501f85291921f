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

// A snapshot is a copy of the entities that have B, sorted by slot.
//
// The entities are cut into parts, in iteration order, and the ring into buckets, which are
// ranges of slots. Each part and each bucket is small enough to stay in a core's cache. There
// are two phases, each on all workers:
//
//  1. A part is compared with its last copy. If it differs, it is copied again: its entities
//     and their periodic images are dealt out by bucket. See deal.go.
//  2. If any part differed, each bucket takes its share of every part in turn, and sorts them
//     by counting. That keeps iteration order within a slot.
type snapshot[B any] struct {
	table

	// In iteration order. An entity's place here is called its source.
	entities []ecs.Entity
	// While the store has this version, no row has moved and entities is right.
	version uint64
	moved   bool

	// For each entry. sorted goes on for mostLanes more, so that a group may read past the last.
	sorted  []B
	handles []ecs.Entity // only if an Index reads them
	indexed bool

	valid     bool // whether the sorted slices are those of the parts, and the parts fit the ring
	parts     []part[B]
	partShift int      // from a source to its part
	buckets   []uint32 // where each starts in sorted
	shift     int      // from a slot to its bucket
	builds    int
	users     int // the readers that share it
}

// An entry is an entity or an image. For an image, source has the isImage bit.
type entry struct{ slot, source uint32 }

const (
	isImage   = 1 << 31
	mostLanes = 16
)

type float interface{ float32 | float64 }

func (s *snapshot[B]) at(value *B) [3]float64 { return s.read(column.Addr(value)) }

func newSnapshot[B any](c config) *snapshot[B] {
	s, side := &snapshot[B]{table: table{config: c, stride: column.SizeOf[B]()}}, c.radius*slack
	s.scale = [3]float64{reach / side, 1 / side, 1 / side}
	for _, size := range c.period {
		s.tight = s.tight || size > 0 && 2*side > size
	}
	return s
}

// expect makes room for so many entities.
func (s *snapshot[B]) expect(count int, version uint64) {
	s.moved, s.version = s.moved || version != s.version || !s.valid, version
	if count != len(s.entities) {
		s.entities, s.valid = resized(s.entities, count), false
	}
	const leastShift, mostParts = 12, 64
	s.partShift = max(leastShift, bits.Len(uint(count/mostParts)))
	parts := max(0, count-1)>>s.partShift + 1
	clear(s.parts[min(parts, len(s.parts)):])
	s.parts = append(s.parts, make([]part[B], max(0, parts-len(s.parts)))...)[:parts]
}

// plan chooses the ring and the buckets from a sample of the positions.
func (s *snapshot[B]) plan(position func(source int) [3]float64) {
	const samples = 64
	var low, high [3]float64
	found := false
	for i := range min(samples, len(s.entities)) {
		// Steps of the golden ratio spread the sample, whatever pattern the rows follow.
		if at := position(int(uint64(uint32(i)*0x9e3779b9) * uint64(len(s.entities)) >> 32)); isFinite(at[0], at[1], at[2]) {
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
	s.fit(s.dims, len(s.entities), low, high)
	if easy := s.easyRing(); easy != s.easy {
		s.easy, s.valid = easy, false
	}

	const perBucket, mostBuckets = 2048, 1024
	s.shift = bits.Len64(uint64(s.size) / uint64(min(len(s.entities)/perBucket+1, mostBuckets)))
	s.buckets = resized(s.buckets, int(s.size>>s.shift)+2)
}

// place finds where each bucket's entries go, and returns the number of buckets to sort.
func (s *snapshot[B]) place() int {
	s.moved = false
	for i := range s.parts {
		s.valid, s.parts[i].changed = s.valid && !s.parts[i].changed, false
	}
	if s.valid {
		return 0
	}
	total := 0
	clear(s.buckets)
	for i := range s.parts {
		p := &s.parts[i]
		if p.bad >= 0 {
			panic(fmt.Errorf("space: entity %v is at %v: %w", s.entities[p.bad], slices.Clone(p.last[:s.dims]), ErrPosition))
		}
		if total += int(p.starts[len(s.buckets)-1]); total > math.MaxInt32-mostLanes || total < 0 {
			panic(fmt.Errorf("space: %d entities and their periodic images are too many for one index: use Where to divide them", len(s.entities)))
		}
		for bucket := range s.buckets {
			s.buckets[bucket] += p.starts[bucket]
		}
	}
	s.entries, s.sorted = resized(s.entries, total), resizedValues(s.sorted, total+mostLanes)
	clear(s.sorted[total:])
	s.starts = resized(s.starts, int(s.size)+1)
	s.starts[0], s.positions = 0, column.Addr(&s.sorted[0])
	if s.indexed {
		s.handles = resized(s.handles, total)
	}
	if s.culled {
		s.sizePoints()
	}
	// Sorting cannot fail, so the snapshot counts as valid from here.
	s.valid = true
	s.builds++
	return len(s.buckets) - 1
}

func (s *snapshot[B]) sort(bucket int) {
	// A slot ends where the next starts. Each end is first the slot's count, then its start,
	// and moves up as the slot is filled.
	first := int64(bucket) << s.shift
	ends := s.starts[first+1 : min(first+1<<s.shift, s.size)+1]
	clear(ends)
	for i := range s.parts {
		countSlots(ends, uint32(first), s.parts[i].share(bucket))
	}
	from, to := s.buckets[bucket], s.buckets[bucket+1]
	addUp(ends, from)
	// Writes all over memory that is not in the cache wait for each line in turn. To clear it
	// first fetches it at full speed.
	clear(s.entries[from:to])
	clear(s.sorted[from:to])
	for i := range s.parts {
		p := &s.parts[i]
		s.fill(ends, uint32(first), p.share(bucket), p.values[p.starts[bucket]:])
	}
	if s.indexed {
		handles, entities := s.handles[from:to], s.entities
		for i, e := range s.entries[from:to] {
			handles[i] = entities[e.source&^isImage]
		}
	}
	if s.culled {
		s.copyPoints(int(from), int(to))
	}
}

// countSlots counts the entries in each slot from first on. Inlined, it would have to
// share its registers, and so would fill.
//
//go:noinline
func countSlots(counts []uint32, first uint32, entries []entry) {
	for _, e := range entries {
		counts[e.slot-first]++
	}
}

// addUp replaces each count by the sum of start and the counts before it.
func addUp(counts []uint32, start uint32) {
	for ; len(counts) > 4; counts = counts[4:] {
		a, b, c, d := counts[0], counts[1], counts[2], counts[3]
		counts[0], counts[1], counts[2], counts[3] = start, start+a, start+a+b, start+a+b+c
		start += a + b + c + d
	}
	for i, count := range counts {
		counts[i] = start
		start += count
	}
}

// fill puts each dealt entry, and its value, in the next place of its slot.
//
//go:noinline
func (s *snapshot[B]) fill(next []uint32, first uint32, dealt []entry, values []B) {
	entries, sorted, values := s.entries, s.sorted[:len(s.entries)], values[:len(dealt)]
	for i := range dealt {
		end := &next[dealt[i].slot-first]
		at := *end
		*end++
		entries[at] = dealt[i]
		sorted[at] = values[i]
	}
}
