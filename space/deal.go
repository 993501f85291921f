package space

import (
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/space/internal/slots"
)

// A part is a range of sources, and what one worker finds for it.
type part[B any] struct {
	changed bool
	strays  bool    // whether a position lies outside the box
	bad     int     // the first source whose position is not finite, or -1
	slots   []int32 // for each source
	// hard has the records of the entities whose slot is slots.Hard, each followed by its images.
	hard []record[B]
	// Bucket b has dealt[starts[b]:starts[b+1]], in iteration order. Where a source has the
	// isHard bit, the rest is a place in hard.
	dealt  []entry
	starts []uint32
	_      [64]byte // keeps two workers off one cache line
}

const isHard = 1 << 31

// A record is an entry with a value of its own, since its position may have been moved.
type record[B any] struct {
	value B
	entry
}

// share returns the part's entries that belong to a bucket.
func (p *part[B]) share(bucket int) []entry { return p.dealt[p.starts[bucket]:p.starts[bucket+1]] }

// easyRing returns the ring for the kernels. They leave out a position that is far from
// the origin, not finite, outside the box, or so near a wall that it may have an image.
func (t *table) easyRing() slots.Ring {
	cells, margin := min(near/2, 0x1p50/float64(t.size)), t.radius*slack*slack
	axis := func(n int, per int64) slots.Axis {
		far := cells / t.scale[n]
		if size := t.period[n]; size > 0 {
			return slots.Axis{Low: margin, High: min(far, size*(1-0x1p-22)-margin), Scale: t.scale[n], Per: float64(per)}
		}
		return slots.Axis{Low: -far, High: far, Scale: t.scale[n], Per: float64(per)}
	}
	return slots.Ring{X: axis(0, 1), Y: axis(1, t.perY), Z: axis(2, t.perZ), Origin: float64(t.wrap(t.origin)), Size: float64(t.size)}
}

// findSlots sets the slot of each position in an array whose elements have the given size.
func (s *snapshot[B]) findSlots(found []int32, positions column.Pointer, size uintptr) {
	// Safety: configure saw that a position is dims floats of that width. The size shows that it has no padding.
	switch n := len(found); {
	case !s.wide && s.dims == 2 && size == 8:
		slots.Flat32Rows(found, column.Slice[[2]float32](positions, n), s.easy)
	case !s.wide && s.dims == 3 && size == 12:
		slots.Solid32Rows(found, column.Slice[[3]float32](positions, n), s.easy)
	case s.wide && s.dims == 2 && size == 16:
		slots.Flat64Rows(found, column.Slice[[2]float64](positions, n), s.easy)
	case s.wide && s.dims == 3 && size == 24:
		slots.Solid64Rows(found, column.Slice[[3]float64](positions, n), s.easy)
	default:
		for i := range found {
			found[i] = slots.Hard
		}
	}
}

// deal sorts a part by bucket, once its slots are found. first is its first source.
func (s *snapshot[B]) deal(p *part[B], first int) {
	// As in sort, each end is a count, then a start, and at last an end.
	clear(p.hard) // so that what they point to can be freed
	p.bad, p.strays, p.hard, p.starts = -1, false, p.hard[:0], resized(p.starts, len(s.buckets))
	clear(p.starts)
	ends, shift, easy := p.starts[1:], s.shift&31, len(p.slots)
	for i := countEasy(ends, shift, p.slots, 0); i < len(p.slots); i = countEasy(ends, shift, p.slots, i+1) {
		if easy--; !s.listHard(p, first+i) {
			p.bad = first + i
			return
		}
	}
	for i := range p.hard {
		ends[p.hard[i].slot>>shift]++
	}
	addUp(ends, 0)

	p.dealt = resized(p.dealt, easy+len(p.hard))
	clear(p.dealt) // see sort
	hard := 0
	for i := dealEasy(p.dealt, ends, shift, p.slots, first, 0); i < len(p.slots); i = dealEasy(p.dealt, ends, shift, p.slots, first, i+1) {
		for ; hard < len(p.hard) && int(p.hard[hard].source&^isImage) == first+i; hard++ {
			slot := p.hard[hard].slot
			p.dealt[ends[slot>>shift]] = entry{slot, isHard | uint32(hard)}
			ends[slot>>shift]++
		}
	}
}

// countEasy counts by bucket the slots from the ith up to the first that is hard, and returns
// the place of that. It makes no call, so that its values stay in registers.
func countEasy(counts []uint32, shift int, found []int32, i int) int {
	for ; uint(i) < uint(len(found)) && found[i] != slots.Hard; i++ {
		counts[found[i]>>(shift&31)]++
	}
	return i
}

// dealEasy deals the entities that countEasy counted. found is for the sources from first on.
func dealEasy(dealt []entry, next []uint32, shift int, found []int32, first, i int) int {
	for ; uint(i) < uint(len(found)) && found[i] != slots.Hard; i++ {
		slot := uint32(found[i])
		at := next[slot>>(shift&31)]
		next[slot>>(shift&31)], dealt[at] = at+1, entry{slot, uint32(first + i)}
	}
	return i
}

// listHard adds to p.hard an entity, moved into the box, and each of its images that is near
// the box. It reports whether the position is finite.
func (s *snapshot[B]) listHard(p *part[B], source int) bool {
	at := s.at(&s.values[source])
	if !isFinite(at) {
		return false
	}
	p.hard = withRoom(p.hard, 8)
	list := append(p.hard[len(p.hard):], record[B]{value: s.values[source]})
	if !s.isInBox(&at) {
		at, p.strays = s.inBox(at), true
		s.move(&list[0].value, at)
	}
	cells := [3]int64{cell(at[0] * s.scale[0]), cell(at[1] * s.scale[1]), cell(at[2] * s.scale[2])}
	list[0].entry = entry{uint32(s.slot(cells[0], cells[1], cells[2])), uint32(source)}

	// Each wall that is near doubles the list, with images past the opposite wall.
	side := s.radius * slack
	for axis := range s.dims {
		x, size := at[axis], s.period[axis]
		if x >= side && x < size-side || size == 0 || s.tight {
			continue
		}
		if x >= side {
			size = -size
		}
		x = s.round(x + size)
		away := s.slotsAlong(axis, cell(x*s.scale[axis])-cells[axis])
		for i := range list {
			list = append(list, list[i])
			image := &list[len(list)-1]
			image.entry = entry{uint32(s.wrap(int64(image.slot) + away)), isImage | image.source}
			s.writeAxis(column.Addr(&image.value), axis, x)
		}
	}
	p.hard = p.hard[:len(p.hard)+len(list)]
	return true
}
