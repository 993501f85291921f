package space

import (
	"errors"
	"fmt"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/kernel"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space/internal/cull"
)

// Interact returns a job that sums a law over each entity's neighbours, on all workers.
// Call it in the set-up of sys.
//
// It sets the component S of each entity that has the bundle B and S to zero. Then it calls
// the law for every other entity with B at a distance of at most radius, in the package's
// order. The law sees copies, as they were when the system began. In a periodic space self
// is the image inside the box, and other the image nearest to that.
//
// If a position is NaN or infinite, the step fails with [ErrPosition]. Once warm, the job
// does not allocate. Interact panics as [NewIndex] does.
func Interact[B, S any](sys *scheduler.System, radius float64, law Law[B, S], options ...Option) scheduler.Job {
	if law.pair == nil && law.portable == nil {
		panic(errors.New("space: Interact with the zero Law: make one with //ecs:pairs or LawOf"))
	}
	in := &interaction[B, S]{reader: newReader[B]("Interact", sys, radius, options), law: law}
	if law.pair == nil && in.dims == 3 && cull.Works(in.radius) && !in.culled {
		in.culled, in.valid = true, false
	}
	in.column = ecs.WriteOptional[S](in.query)

	note := fmt.Sprintf("its law is compiled, with %d lanes", law.lanes)
	switch {
	case law.pair != nil:
		note = "its law is not compiled"
	case law.lanes == 0:
		note = "its law is compiled, to portable Go in this build"
	case in.tight:
		note = "its law is compiled, but has one lane since the radius is half the box"
	}
	declared := hidden.Of[world.Scope](sys).System
	declared.Notes = append(declared.Notes, note)

	return scheduler.PerRange(in.begin, eachPart(in.sum))
}

type interaction[B, S any] struct {
	*reader[B]
	law    Law[B, S]
	column ecs.Optional[S]

	// homes has the column of S for each chunk, and one more that is past all sources.
	homes []home[S]
	pages []page[S]
	desks []*desk[B, S]
	inUse int
}

// A home is where the sums of the sources from first on go. sums is nil if they have no S.
type home[S any] struct {
	first uint32
	sums  []S
}

// A page is a shortcut to the sums of pageSize sources. If they lie in one home and have S,
// sums is the first. Otherwise it is nil, and the search for each begins at home.
type page[S any] struct {
	sums *[pageSize]S
	home int
}

// pageSize divides the rows of a block, so in a large table every page is whole.
const pageSize = 64

// A desk is the scratch memory for one part of the sorted entries.
type desk[B, S any] struct {
	kernel.Pairs[B, S]
	sums   [mostLanes]S
	places [mostLanes]int32
	narrow narrow // has the group's runs. A law that is not compiled has one lane, and uses them up
	image  [1]B
	found  []uint32
}

// begin returns the number of parts to sum. They are many, as some cost far more than others.
func (in *interaction[B, S]) begin() int {
	in.homes, in.pages = in.homes[:0], in.pages[:0]
	for i, c := range in.chunks {
		sums := in.column.Of(c.Chunk)
		in.homes = append(in.homes, home[S]{uint32(c.first), sums})
		for row := len(in.pages)*pageSize - c.first; row < c.Len(); row += pageSize {
			p := page[S]{home: i}
			if row+pageSize <= len(sums) {
				p.sums = (*[pageSize]S)(sums[row:])
			}
			in.pages = append(in.pages, p)
		}
	}
	in.homes = append(in.homes, home[S]{first: isImage})
	const perPart, most = 128, 128
	for in.inUse = min(len(in.entries)/perPart+1, most); len(in.desks) < in.inUse; {
		in.desks = append(in.desks, new(desk[B, S]))
	}
	return in.inUse
}

// findHome returns the address of an entity's S, or nil if it has none.
func (in *interaction[B, S]) findHome(source uint32) column.Pointer {
	i := in.pages[source/pageSize].home
	for in.homes[i+1].first <= source {
		i++
	}
	if h := &in.homes[i]; h.sums != nil {
		return column.Addr(&h.sums[source-h.first])
	}
	return nil
}

func (in *interaction[B, S]) sum(n int) {
	d, lanes := in.desks[n], max(1, in.law.lanes)
	d.Sums, d.Places, d.Others, d.Limit = d.sums[:lanes], d.places[:lanes], in.sorted, in.round(in.radius*in.radius)
	for first, to := share(n, in.inUse, len(in.entries)); first < to; {
		if in.entries[first].source&isImage != 0 {
			first++
			continue
		}
		// A group is as many entries as fit in the lanes, if their runs do not meet.
		entries := in.entries[first:min(first+lanes, to)]
		for int64(entries[len(entries)-1].slot-entries[0].slot)+2*reach >= in.span || entries[len(entries)-1].source&isImage != 0 {
			entries = entries[:len(entries)-1]
		}
		in.sumGroup(d, first, entries)
		first += len(entries)
	}
}

// sumGroup sums for the entries from the place first on.
func (in *interaction[B, S]) sumGroup(d *desk[B, S], first int, entries []entry) {
	var room, ends [mostLanes]column.Pointer // the first and the last byte of each S
	homes, pages := room[:len(entries)], in.pages
	for lane, e := range entries {
		// An image lies past all pages, and keeps nil.
		if n := int(e.source / pageSize); n < len(pages) {
			if sums := pages[n].sums; sums != nil {
				home := column.Addr(&sums[e.source%pageSize])
				room[lane%mostLanes], ends[lane%mostLanes] = home, column.At(home, max(1, column.SizeOf[S]())-1, 1)
			} else {
				room[lane%mostLanes] = in.findHome(e.source)
			}
		}
	}
	low, high := 0, len(homes)-1 // the first and the last that have S
	for ; homes[low] == nil; low++ {
		if low == high {
			return
		}
	}
	for homes[high] == nil {
		high--
	}

	start := int64(entries[low].slot)
	runs := in.appendRows(d.narrow.runs[:0], start-reach, int64(entries[high].slot)-start+2*reach+1, allRows)
	d.narrow.end = len(runs)
	if in.law.pair == nil && !in.tight {
		d.Candidates = in.candidates(d.Candidates, runs, first+low, first+high+1)
	}
	d.Selves = in.sorted[first : first+len(d.Sums)]
	for lane := range d.Places {
		d.Places[lane] = int32(first + lane)
	}
	column.Prefetch(homes) // they lie anywhere, and come while the law runs
	column.Prefetch(ends[:len(homes)])
	if in.law.lanes == 0 || in.tight || !in.law.group(&d.Pairs) {
		for lane, home := range homes {
			if home != nil {
				in.sumLane(d, lane, entries[lane].source)
			}
		}
	}
	sums := d.sums[:len(homes)]
	for lane, home := range homes {
		if home != nil {
			*(*S)(home) = sums[lane] // Safety: it was taken from a column of S.
		}
	}
}

func (in *interaction[B, S]) sumLane(d *desk[B, S], lane int, source uint32) {
	var zero S
	switch d.Sums[lane] = zero; {
	case in.tight:
		in.sumWide(d, lane, source)
	case in.law.pair == nil:
		in.law.portable(&d.Pairs, lane)
	default:
		sum, self, place, n := &d.Sums[0], &d.Selves[0], uint32(d.Places[0]), &d.narrow
		for n.at, n.radius, n.done = in.at(self), in.radius, 0; n.sift(&in.table); {
			for _, i := range n.hits[:n.count] {
				if i != place {
					in.law.pair(sum, self, &in.sorted[i])
				}
			}
		}
	}
}

// sumWide sums for one lane by a wide search, and one pair at a time.
func (in *interaction[B, S]) sumWide(d *desk[B, S], lane int, source uint32) {
	at := in.at(&d.Selves[lane])
	d.Others, d.Candidates, d.Places[lane] = d.image[:], append(d.Candidates[:0], 0), -1
	d.found = in.searchWide(d.found[:0], at, in.radius)
	for _, other := range d.found {
		if other == source {
			continue
		}
		image, _ := in.nearestImage(other, at)
		d.image[0] = in.values[other]
		if in.move(&d.image[0], image); in.law.pair != nil {
			in.law.pair(&d.Sums[lane], &d.Selves[lane], &d.image[0])
		} else {
			in.law.portable(&d.Pairs, lane)
		}
	}
}
