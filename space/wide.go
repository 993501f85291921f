package space

import (
	"iter"
	"math"
	"slices"
	"sync"
)

// A wide search is one that the images and the order of slots cannot serve: its radius is
// over the snapshot's, its centre lies outside the box, or the box is tight. It finds each
// entity's nearest image by arithmetic, and returns the entities in iteration order.

// sourceLists holds *[]uint32, for the results of wide searches.
var sourceLists = sync.Pool{New: func() any { return new([]uint32) }}

// nearestImage returns the image of an entity that is nearest to at, and the square of its distance.
func (s *snapshot[B]) nearestImage(source uint32, at [3]float64) (image [3]float64, square float64) {
	image = s.at(&s.valueOf(source)[0])
	for axis, size := range s.period {
		if size > 0 && math.Abs(image[axis]) > 0x1p20*size {
			image[axis] = math.Mod(image[axis], size) // from so far away, the sum below would lose the remainder
		}
		if away := at[axis] - image[axis]; size > 0 && math.Abs(away) > size/2 {
			image[axis] = s.round(image[axis] + float64(math.Round(away/size)*size))
		}
	}
	return image, s.squareDistance(image, at)
}

// imageNear returns a slice that starts with an entity's B, or with a copy if another image is nearer to at.
func (s *snapshot[B]) imageNear(source uint32, at [3]float64) []B {
	value := s.valueOf(source)
	if image, _ := s.nearestImage(source, at); image != s.at(&value[0]) {
		value = []B{value[0]}
		s.move(&value[0], image)
	}
	return value
}

// searchWide appends to found the sources of the entities within radius of at, in order.
func (s *snapshot[B]) searchWide(found []uint32, at [3]float64, radius float64) []uint32 {
	s.eachWide(at, radius, func(source uint32, _ float64) { found = append(found, source) })
	slices.Sort(found)
	return slices.Compact(found)
}

// eachWide calls visit for each entity within radius of at, with the square of its distance.
// They come in no order, and some come twice, since rows may share slots.
func (s *snapshot[B]) eachWide(at [3]float64, radius float64, visit func(source uint32, square float64)) {
	limit := s.round(radius * radius)
	try := func(source uint32) {
		if _, square := s.nearestImage(source, at); square <= limit {
			visit(source, square)
		}
	}

	// Along each axis the search covers one range of cells, and a second if it leaves the box.
	var ranges [3][3][2]int64
	var count [3]int
	centre, cells := s.inBox(at), [3]float64{}
	for axis, size := range s.period {
		extent := max(radius, s.radius/16) * slack // as in runsAround
		if axis >= s.dims {
			extent = 0
		} else if size > 0 {
			extent += (math.Abs(at[axis]) + size) * 0x1p-22 // an image is rounded at the size of at
		}
		for _, shift := range [...]float64{0, -size, size} {
			low, high := centre[axis]-extent+shift, centre[axis]+extent+shift
			if count[axis] == 0 || size > 0 && high >= 0 && low <= size {
				first, last := cell(low*s.scale[axis]), cell(high*s.scale[axis])
				ranges[axis][count[axis]] = [2]int64{first, last}
				count[axis]++
				cells[axis] += float64(uint64(last-first)) + 1
			}
		}
	}
	if cells[0]*cells[1]*cells[2] >= float64(s.size) || cells[1]*cells[2] >= float64(len(s.entities)) {
		for source := range s.entities {
			try(uint32(source))
		}
		return
	}
	for z := range eachIn(ranges[2][:count[2]]) {
		for y := range eachIn(ranges[1][:count[1]]) {
			var room [12]int
			runs := room[:0]
			for _, xs := range ranges[0][:count[0]] {
				runs = s.appendRuns(runs, s.slot(xs[0], y, z), xs[1]-xs[0]+1)
			}
			for ; len(runs) > 0; runs = runs[2:] {
				for _, e := range s.entries[runs[0]:runs[1]] {
					if e.source&isImage == 0 {
						try(e.source)
					}
				}
			}
		}
	}
}

// eachIn yields the numbers from the first to the last of each range.
func eachIn(ranges [][2]int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, r := range ranges {
			for n := r[0]; n <= r[1]; n++ {
				if !yield(n) {
					return
				}
			}
		}
	}
}
