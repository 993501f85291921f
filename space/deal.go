package space

import (
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/space/internal/slots"
)

// A part is a range of sources, and one worker's copy of them.
type part[B any] struct {
	hand
	values  []B // values[i] is the bundle of dealt[i]
	changed bool
	_       [64]byte // keeps two workers off one cache line
}

// at returns where one component of the part's values lies. There must be a value.
func (p *part[B]) at(f field) column.Pointer {
	// Safety: f is a field of B, and has a size.
	return column.At(column.Addr(&p.values[0]), f.offset, 1)
}

// A hand is the entries of a part, dealt out by bucket as cards are dealt to players. It is
// made in three passes: findEasySlots and count find each source's slot and count the sources of
// each bucket, deal puts the entries in their places, and copyPart copies each bundle to the
// place of its entry. The sort of a bucket can then read its share of both from end to end.
type hand struct {
	// Bucket b has dealt[starts[b]:starts[b+1]], in iteration order. Strays, which are entities
	// outside the box, are set aside in one more bucket that is never sorted.
	dealt  []entry
	starts []uint32
	shift  int // from a slot to its bucket
	// places has the place in dealt of each source. Before the deal, it has the slot instead.
	places  []int32
	shifted []shifted // in iteration order

	bad  int        // the first source whose position is not finite, or -1
	last [3]float64 // the position that count read last, so the bad one if there is one
}

// A shifted is an entry that does not lie where its entity does: an image, or a stray's stand-in inside the box.
type shifted struct {
	entry
	x, y, z float64
	place   uint32 // in dealt
}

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

// findEasySlots sets the slot of each position in an array whose elements have the given size.
func (t *table) findEasySlots(found []int32, positions column.Pointer, size uintptr) {
	// Safety: configure saw that a position is dims floats of that width. The size shows that it has no padding.
	switch n := len(found); {
	case !t.wide && t.dims == 2 && size == 8:
		slots.Flat32Rows(found, column.Slice[[2]float32](positions, n), t.easy)
	case !t.wide && t.dims == 3 && size == 12:
		slots.Solid32Rows(found, column.Slice[[3]float32](positions, n), t.easy)
	case t.wide && t.dims == 2 && size == 16:
		slots.Flat64Rows(found, column.Slice[[2]float64](positions, n), t.easy)
	case t.wide && t.dims == 3 && size == 24:
		slots.Solid64Rows(found, column.Slice[[3]float64](positions, n), t.easy)
	default:
		for i := range found {
			found[i] = slots.Hard
		}
	}
}

// share returns the entries that belong to a bucket.
func (h *hand) share(bucket int) []entry { return h.dealt[h.starts[bucket]:h.starts[bucket+1]] }

// begin empties the hand, and makes room for so many sources and buckets.
func (h *hand) begin(sources, buckets, shift int) {
	h.places, h.starts, h.shifted = resized(h.places, sources), resized(h.starts, buckets+2), h.shifted[:0]
	h.shift, h.bad = shift, -1
	clear(h.starts)
}

// count finds the slots that findEasySlots has left as hard, lists the images and stand-ins of
// those sources, and counts the sources of each bucket. found and positions are for the sources
// from first on. It stops at a position that is not finite.
func (t *table) count(h *hand, found []int32, positions column.Pointer, size uintptr, first int) {
	counts := h.starts[1:]
	for i := countEasy(counts, h.shift, found, 0); i < len(found) && h.bad < 0; i = countEasy(counts, h.shift, found, i) {
		at := &h.last
		t.readInto(at, column.At(positions, uintptr(i), size)) // Safety: there is a position for each of found.
		if !isFinite(at[0], at[1], at[2]) {
			h.bad = first + i
			return
		}
		stray := !t.isInBox(at)
		if stray {
			*at = t.inBox(*at)
		}
		h.shifted = withRoom(h.shifted, 8)
		if found[i] = t.listImages(h, at, uint32(first+i), stray); stray {
			found[i] = int32(len(counts)-1) << h.shift
		}
	}
}

// countEasy counts each slot from found[i] on in its bucket. It stops at the first that is hard,
// and returns that one's index. Inlined, it would have to share its registers.
//
//go:noinline
func countEasy(counts []uint32, shift int, found []int32, i int) int {
	for ; uint(i) < uint(len(found)); i++ {
		bucket := uint(found[i] >> (shift & 31))
		if bucket >= uint(len(counts)) {
			break
		}
		counts[bucket]++
	}
	return i
}

// listImages adds to h.shifted each image of a position that is near the box, and that
// position itself if it is a stand-in. It returns the position's slot.
func (t *table) listImages(h *hand, at *[3]float64, source uint32, standIn bool) int32 {
	// An axis whose wall is near has a second coordinate, past the opposite wall.
	var coordinates [3][2]float64
	var cells [3][2]int64
	walls, side := 0, t.radius*slack
	for axis := range 3 {
		x, size := at[axis], t.period[axis]
		coordinates[axis][0], cells[axis][0] = x, cell(x, t.scale[axis])
		if x >= side && x < size-side || size == 0 || t.tight {
			continue
		}
		if x >= side {
			size = -size
		}
		x = t.round(x + size)
		coordinates[axis][1], cells[axis][1] = x, cell(x, t.scale[axis])
		walls |= 1 << axis
	}
	// There is an image for each subset of those walls.
	for set := walls; ; set = (set - 1) & walls {
		x, y, z := set&1, set>>1&1, set>>2&1
		e := entry{uint32(t.slot(cells[0][x], cells[1][y], cells[2][z])), source}
		if set != 0 {
			e.source |= isImage
		}
		if set != 0 || standIn {
			h.shifted = h.shifted[:len(h.shifted)+1]
			s := &h.shifted[len(h.shifted)-1]
			s.entry, s.x, s.y, s.z = e, coordinates[0][x], coordinates[1][y], coordinates[2][z]
		}
		if set == 0 {
			return int32(e.slot)
		}
	}
}

// deal sorts the entries by bucket, once their slots are found. first is the first source.
func (h *hand) deal(first int) {
	// As in sort, each end is a count, then a start, and at last an end.
	ends, shift := h.starts[1:], h.shift
	for i := range h.shifted {
		ends[h.shifted[i].slot>>(shift&31)]++
	}
	addUp(ends, 0)

	h.dealt = resized(h.dealt, len(h.places)+len(h.shifted))
	clear(h.dealt) // see sort
	done := 0
	for i := range h.shifted {
		s := &h.shifted[i]
		before := int(s.source&^isImage) - first
		if before > done {
			dealRange(h.dealt, ends, shift, h.places[done:before], first+done)
		}
		next := &ends[s.slot>>(shift&31)]
		h.dealt[*next], s.place, done = s.entry, *next, before
		*next++
	}
	dealRange(h.dealt, ends, shift, h.places[done:], first+done)
}

// dealRange deals the sources from first on, and replaces the slot of each by its place.
//
//go:noinline
func dealRange(dealt []entry, next []uint32, shift int, places []int32, first int) {
	for i := range places {
		slot := uint32(places[i])
		end := &next[slot>>(shift&31)]
		at := *end
		dealt[at], places[i], *end = entry{slot, uint32(first + i)}, int32(at), at+1
	}
}
