package space

import (
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/colonnade-ecs/colonnade/column"
)

// A wide search is one that the images and the order of slots cannot serve: its radius is
// over the snapshot's, its centre lies outside the box, or the box is tight. It finds each
// entity's nearest image by arithmetic, and returns the entities in iteration order.

// A find is an entity's source in the upper 32 bits, and its place among the entries in the
// lower. So finds sort into iteration order.
type find uint64

func (f find) place() uint32 { return uint32(f) }

// findLists holds *[]find, for the results of wide searches.
var findLists = sync.Pool{New: func() any { return new([]find) }}

// nearestImage sets image to the entry's periodic image that is nearest to at, and reports
// whether that differs from the entry's own position.
func (t *table) nearestImage(image *[3]float64, place uint32, at *[3]float64) (moved bool) {
	// Safety: place is that of an entry.
	t.readInto(image, column.At(t.positions, uintptr(place), t.stride))
	for axis := range image[:t.dims] {
		if size, away := t.period[axis], at[axis]-image[axis]; size > 0 && math.Abs(away) > size/2 {
			image[axis], moved = t.round(image[axis]+float64(math.Round(away/size)*size)), true
		}
	}
	return moved
}

// imageNear returns a slice that starts with an entry's B, or with a copy if another image is
// nearer to at. A copy uses up the first element of spare. If spare is empty, room more are allocated.
func (s *snapshot[B]) imageNear(place uint32, at *[3]float64, spare *[]B, room int) []B {
	var image [3]float64
	if !s.nearestImage(&image, place, at) {
		return s.sorted[place:]
	}
	if len(*spare) == 0 {
		*spare = make([]B, room)
	}
	value := *spare
	value[0], *spare = s.sorted[place], value[1:]
	s.write(column.Addr(&value[0]), image[0], image[1], image[2])
	return value
}

// searchWide appends to found the entities within radius of at, in order.
func (t *table) searchWide(found []find, at [3]float64, radius float64) []find {
	t.eachWide(at, radius, func(place, source uint32, _ float64) { found = append(found, find(source)<<32|find(place)) })
	slices.Sort(found)
	return slices.Compact(found)
}

// eachWide calls visit for each entity within radius of at, with the square of its distance.
// They come in no order, and some come twice, since rows may share slots.
func (t *table) eachWide(at [3]float64, radius float64, visit func(place, source uint32, square float64)) {
	limit := t.round(radius * radius)
	try := func(place uint32) {
		if source := t.entries[place].source; source&isImage == 0 {
			var image [3]float64
			t.nearestImage(&image, place, &at)
			if square := t.squareDistance(&image, &at); square <= limit {
				visit(place, source, square)
			}
		}
	}

	// Along each axis the search covers one range of cells, and a second if it leaves the box.
	var ranges [3][3]cellRange
	var count [3]int
	centre, cells, rough := t.inBox(at), [3]float64{}, narrow{radius: max(radius, t.radius/16) * slack}
	for axis, size := range t.period {
		extent := max(radius, t.radius/16) * slack // as in runsAround
		if axis >= t.dims {
			extent = 0
		} else if size > 0 {
			doubt := (math.Abs(at[axis]) + size) * 0x1p-22 // an image is rounded at the size of at
			extent, rough.radius = extent+doubt, rough.radius+2*doubt
		}
		for _, shift := range [...]float64{0, -size, size} {
			low, high := centre[axis]-extent+shift, centre[axis]+extent+shift
			if count[axis] == 0 || size > 0 && high >= 0 && low <= size {
				first, last := cell(low, t.scale[axis]), cell(high, t.scale[axis])
				ranges[axis][count[axis]] = cellRange{first, last, centre[axis] + shift}
				count[axis]++
				cells[axis] += float64(uint64(last-first)) + 1
			}
		}
	}
	if cells[0]*cells[1]*cells[2] >= float64(t.size) || cells[1]*cells[2] >= float64(len(t.entries)) {
		for place := range t.entries {
			try(uint32(place))
		}
		return
	}
	// The exact test must find each entry's nearest image, which is slow. So sift first measures from the
	// image of the centre that the cells lie around, with a radius that is larger by any rounding.
	for z, atZ := range eachIn(ranges[2][:count[2]]) {
		for y, atY := range eachIn(ranges[1][:count[1]]) {
			for _, xs := range ranges[0][:count[0]] {
				rough.at = [3]float64{xs.centre, atY, atZ}
				rough.done, rough.end = 0, len(t.appendRuns(rough.runs[:0], t.slot(xs.first, y, z), xs.last-xs.first+1))
				for rough.sift(t) {
					for _, i := range rough.hits[:rough.count] {
						try(i)
					}
				}
			}
		}
	}
}

// A cellRange is the cells along one axis that lie around an image of a search's centre.
type cellRange struct {
	first, last int64
	centre      float64
}

// eachIn yields each cell of the ranges, with its range's centre.
func eachIn(ranges []cellRange) iter.Seq2[int64, float64] {
	return func(yield func(int64, float64) bool) {
		for _, r := range ranges {
			for n := r.first; n <= r.last; n++ {
				if !yield(n, r.centre) {
					return
				}
			}
		}
	}
}
