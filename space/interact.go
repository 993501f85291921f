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
	"github.com/colonnade-ecs/colonnade/space/internal/fetch"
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
	if law.pair == nil && in.dims == 3 && cull.Works() && !in.culled {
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

// An interaction is the job of Interact. It walks the snapshot's entries in sorted order:
//
//   - A part is a range of entries for one worker, with a desk for its scratch memory.
//   - A batch is up to batchSize entries of a part. Their sums are made on the desk, and then
//     copied home, to each entity's S. Homes lie anywhere in memory, so they are prefetched.
//   - A group is the entries of a batch that the law takes at once, a lane each. They share one
//     list of candidates, and the law tests the distance of each.
type interaction[B, S any] struct {
	*reader[B]
	law    Law[B, S]
	column ecs.Optional[S]

	// homes has the column of S for each chunk, and one more that is past all sources.
	homes []home[S]
	// pages[n] has the sums of the pageSize sources from n × pageSize on, which spares a search
	// of homes. It is nil unless all those sources lie in one chunk, and have S.
	pages []*[pageSize]S
	// hints[n] is the home of source n × hintEvery, where such a search begins.
	hints []int32
	desks []*desk[B, S]
	inUse int
}

// A home is where the sums of the sources from first on go. sums is nil if they have no S.
type home[S any] struct {
	first uint32
	sums  []S
}

// pageSize divides the rows of a block, so in a large table every page is whole. A smaller
// one would push the pages of millions of entities out of the cache.
const pageSize, hintEvery = 192, 64

// batchSize is how many entries are summed before their sums are taken home.
const batchSize = 64

// A desk is the scratch memory for one part of the sorted entries.
type desk[B, S any] struct {
	kernel.Pairs[B, S]
	sums   [batchSize]S
	places [batchSize + cull.Spare]int32
	narrow narrow // holds the group's runs, and searches them for a law that is not compiled
	image  [1]B   // this and found are for sumWide
	found  []find
}

// begin returns the number of parts to sum. They are many, as some cost far more than others.
func (in *interaction[B, S]) begin() int {
	in.homes, in.pages, in.hints = emptied(in.homes), emptied(in.pages), in.hints[:0]
	for i, c := range in.chunks {
		sums := in.column.Of(c.Chunk)
		in.homes = append(in.homes, home[S]{uint32(c.first), sums})
		for row := len(in.pages)*pageSize - c.first; row < c.Len(); row += pageSize {
			var page *[pageSize]S
			if row+pageSize <= len(sums) {
				page = (*[pageSize]S)(sums[row:])
			}
			in.pages = append(in.pages, page)
		}
		for len(in.hints)*hintEvery < c.first+c.Len() {
			in.hints = append(in.hints, int32(i))
		}
	}
	in.homes = append(in.homes, home[S]{first: isImage})
	const perPart, most = 128, 128
	for in.inUse = min(len(in.entries)/perPart+1, most); len(in.desks) < in.inUse; {
		in.desks = append(in.desks, new(desk[B, S]))
	}
	if len(in.desks) > 8*in.inUse { // the world has shrunk
		clear(in.desks[in.inUse:])
		in.desks = in.desks[:in.inUse]
	}
	return in.inUse
}

// findHome returns the address of an entity's S, or nil if it has none.
func (in *interaction[B, S]) findHome(source uint32) column.Pointer {
	i := in.hints[source/hintEvery]
	for in.homes[i+1].first <= source {
		i++
	}
	if h := &in.homes[i]; h.sums != nil {
		return column.Addr(&h.sums[source-h.first])
	}
	return nil
}

// sum does the nth part of the entries.
func (in *interaction[B, S]) sum(n int) {
	d := in.desks[n]
	d.Others, d.Limit = in.sorted, in.round(in.radius*in.radius)
	for first, to := share(n, in.inUse, len(in.entries)); first < to; {
		first += in.sumBatch(d, first, to)
	}
	// The desk may not be used again, and must not keep old copies, or what they point to, alive.
	d.Others, d.Selves = nil, nil
	clear(d.sums[:])
	clear(d.image[:])
}

// sumBatch sums for some of the entries from first up to to, and returns for how many.
func (in *interaction[B, S]) sumBatch(d *desk[B, S], first, to int) (done int) {
	var room [batchSize]column.Pointer
	entries, pages := in.entries[first:min(first+batchSize, to)], in.pages
	homes, lanes := room[:len(entries)], max(1, in.law.lanes)
	in.fetchAfter(first + len(entries) - 1)
	for i, e := range entries {
		// An image lies past all whole pages, and keeps nil.
		if n := int(e.source / pageSize); n < len(pages) && pages[n] != nil {
			homes[i] = column.Addr(&pages[n][e.source-uint32(n)*pageSize])
		} else if e.source&isImage == 0 {
			homes[i] = in.findHome(e.source)
		}
	}
	cull.All(d.places[:], []int{first, first + batchSize}) // counts up from first

	for done < len(homes) && done+lanes <= batchSize {
		if homes[done] == nil {
			done++
			continue
		}
		// A group is as many entries as fit in the lanes, if their runs do not meet.
		start, end := int64(entries[done].slot), min(done+lanes, len(homes))
		for homes[end-1] == nil || int64(entries[end-1].slot)-start+2*reach >= in.span {
			end--
		}
		runs, total := in.groupRuns(&d.narrow.runs, start-reach, int64(entries[end-1].slot)-start+2*reach+1)
		d.narrow.end = len(runs)
		if in.law.pair == nil && !in.tight {
			if cap(d.Candidates) < total+cull.Spare {
				d.Candidates = withRoom(d.Candidates[:0], total+cull.Spare)
			}
			if list := d.Candidates[:cap(d.Candidates)]; in.culled {
				d.Candidates = d.Candidates[:in.points.Near(list, runs, first+done, first+end)]
			} else {
				d.Candidates = d.Candidates[:cull.All(list, runs)]
			}
		}
		d.Sums, d.Places, d.Selves = d.sums[done:][:lanes], d.places[done:][:lanes], in.sorted[first+done:][:lanes]
		fetch.Each(homes[done:end], column.SizeOf[S]()) // they lie anywhere, and come while the law runs
		if in.law.lanes == 0 || in.tight || !in.law.group(&d.Pairs) {
			for lane, home := range homes[done:end] {
				if home != nil {
					in.sumLane(d, lane)
				}
			}
		}
		done = end
	}

	for i, home := range homes[:done] {
		if home != nil {
			*(*S)(home) = d.sums[i] // Safety: it was taken from a column of S.
		}
	}
	return done
}

// sumLane sums for one lane of the desk's group, without SIMD.
func (in *interaction[B, S]) sumLane(d *desk[B, S], lane int) {
	var zero S
	switch d.Sums[lane] = zero; {
	case in.tight:
		in.sumWide(d, lane)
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
func (in *interaction[B, S]) sumWide(d *desk[B, S], lane int) {
	at, own := in.at(&d.Selves[lane]), uint32(d.Places[lane])
	d.Others, d.Candidates, d.Places[lane] = d.image[:], append(d.Candidates[:0], 0), -1
	d.found = in.searchWide(d.found[:0], at, in.radius)
	for _, other := range d.found {
		if other.place() == own {
			continue
		}
		spare := d.image[:]
		if d.image[0] = in.imageNear(other.place(), &at, &spare, 1)[0]; in.law.pair != nil {
			in.law.pair(&d.Sums[lane], &d.Selves[lane], &d.image[0])
		} else {
			in.law.portable(&d.Pairs, lane)
		}
	}
}
