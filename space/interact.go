package space

import (
	"errors"
	"fmt"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/kernel"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// Interact returns a job that sums a law over each entity's neighbours, on all workers.
// Call it in the set-up of sys.
//
// It sets the component S of each entity that has the bundle B and S to zero. Then it calls
// the law for every other entity with B at a distance of at most radius, in the package's
// order. The law sees copies, as they were when the system began. In a periodic space self
// is the image inside the box, and other the image nearest to that.
//
// If a position is NaN or infinite, the step fails with [ErrPosition]. If the law panics, no
// S has changed. Once warm, the job does not allocate. Interact panics as [NewIndex] does.
func Interact[B, S any](sys *scheduler.System, radius float64, law Law[B, S], options ...Option) scheduler.Job {
	if law.pair == nil && law.portable == nil {
		panic(errors.New("space: Interact with the zero Law: make one with //ecs:pairs or LawOf"))
	}
	in := &interaction[B, S]{reader: newReader[B]("Interact", sys, radius, options), law: law}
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

	sum, store := parallel{in.begin, in.sum}, parallel{func() int { return len(in.parts) }, in.store}
	return scheduler.Phases(scheduler.PerRange(sum.begin, sum.run), scheduler.PerRange(store.begin, store.run))
}

type interaction[B, S any] struct {
	*reader[B]
	law    Law[B, S]
	column ecs.Optional[S]

	sums  []S    // by source
	lacks []bool // by source, whether the entity has no S; empty if all have
	desks []*desk[B, S]
	inUse int
}

// A desk is the scratch memory for one part of the sorted entries.
type desk[B, S any] struct {
	kernel.Pairs[B, S]
	sums   [mostLanes]S
	places [mostLanes]int32
	runs   [mostRuns]int
	image  [1]B
	found  []uint32
}

// begin returns the number of parts to sum. They are many, as some cost far more than others.
func (in *interaction[B, S]) begin() int {
	in.sums, in.lacks = resized(in.sums, len(in.values)), in.lacks[:0]
	for _, c := range in.chunks {
		if in.column.Of(c.Chunk) != nil {
			continue
		}
		if len(in.lacks) == 0 {
			in.lacks = resized(in.lacks, len(in.values))
			clear(in.lacks)
		}
		for row := range c.Len() {
			in.lacks[c.first+row] = true
		}
	}
	const perPart, most = 128, 128
	for in.inUse = min(len(in.entries)/perPart+1, most); len(in.desks) < in.inUse; {
		in.desks = append(in.desks, new(desk[B, S]))
	}
	return in.inUse
}

// wantsSum reports whether an entry is an entity with S.
func (in *interaction[B, S]) wantsSum(e entry) bool {
	return e.source&isImage == 0 && (len(in.lacks) == 0 || !in.lacks[e.source])
}

func (in *interaction[B, S]) sum(n int) {
	d, entries, lanes := in.desks[n], in.entries, max(1, in.law.lanes)
	d.Sums, d.Places, d.Others, d.Limit = d.sums[:lanes], d.places[:lanes], in.sorted, in.round(in.radius*in.radius)
	from, to := share(n, in.inUse, len(entries))
	for first := from; first < to; first++ {
		if !in.wantsSum(entries[first]) {
			continue
		}
		clear(d.Sums)
		if d.Selves = in.sorted[first : first+lanes]; in.tight {
			in.sumWide(d, entries[first].source)
			continue
		}
		// The group is as many entries as fit in the lanes, if their runs do not meet.
		last, start := min(first+lanes, to)-1, int64(entries[first].slot)
		for int64(entries[last].slot)-start+2*reach >= in.span || !in.wantsSum(entries[last]) {
			last--
		}
		d.Runs = d.runs[:0]
		for _, distance := range in.around {
			d.Runs = in.appendRuns(d.Runs, start+distance-reach, int64(entries[last].slot)-start+2*reach+1)
		}
		for lane := range d.Places {
			d.Places[lane] = int32(first + lane)
		}
		done := in.law.lanes > 0 && in.law.group(&d.Pairs)
		for lane, e := range entries[first : last+1] {
			if in.wantsSum(e) {
				if !done {
					in.sumLane(d, lane)
				}
				in.sums[e.source] = d.Sums[lane]
			}
		}
		first = last
	}
}

func (in *interaction[B, S]) sumLane(d *desk[B, S], lane int) {
	if in.law.pair == nil {
		in.law.portable(&d.Pairs, lane)
		return
	}
	self := &d.Selves[lane]
	at := in.at(self)
	var hits [batch]uint8
	for runs := d.Runs; len(runs) > 0; runs = runs[2:] {
		for from := runs[0]; from < runs[1]; from += batch {
			for _, hit := range in.sift(&hits, from, runs[1], &at, in.radius) {
				if i := from + int(hit); i != int(d.Places[lane]) {
					in.law.pair(&d.Sums[lane], self, &in.sorted[i])
				}
			}
		}
	}
}

// sumWide sums for the desk's first lane by a wide search, and one pair at a time.
func (in *interaction[B, S]) sumWide(d *desk[B, S], source uint32) {
	at := in.at(&d.Selves[0])
	d.Others, d.Runs, d.Places[0] = d.image[:], append(d.runs[:0], 0, 1), -1
	d.found = in.searchWide(d.found[:0], at, in.radius)
	for _, other := range d.found {
		if other == source {
			continue
		}
		image, _ := in.nearestImage(other, at)
		d.image[0] = in.values[other]
		if in.move(&d.image[0], image); in.law.pair != nil {
			in.law.pair(&d.Sums[0], &d.Selves[0], &d.image[0])
		} else {
			in.law.portable(&d.Pairs, 0)
		}
	}
	in.sums[source] = d.Sums[0]
}

func (in *interaction[B, S]) store(n int) {
	from, to := share(n, len(in.parts), len(in.values))
	in.eachChunk(from, to, func(c chunk, start, end int) {
		if sums := in.column.Of(c.Chunk); sums != nil {
			copy(sums[start:end], in.sums[c.first+start:])
		}
	})
}
