package space

import (
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A reader is one system's way to the entities that have B.
type reader[B any] struct {
	*snapshot[B]
	query  *ecs.Query
	fields []field
	chunks []chunk // as of this step
}

// A field is one component of B.
type field struct {
	stored *archetype.Component
	typ    *column.Type
	offset uintptr
	copier
}

// at returns the address of the component in a row of a chunk.
func (f field) at(c chunk, row int) column.Pointer {
	// Safety: the query requires the component, and the callers keep row below the chunk's length.
	return f.typ.At(archetype.Chunk(c.Chunk).First(f.stored, uintptr(f.typ.Size())), row)
}

// A chunk is some entities, and the place of the first in iteration order.
type chunk struct {
	ecs.Chunk
	first int
}

// newReader declares the columns of B, and has sys bring the snapshot up to date before its job.
// Systems of one scheduler that ask for the same snapshot get one between them.
func newReader[B any](op string, sys *scheduler.System, radius float64, options []Option) *reader[B] {
	ecs.BundleOf[B](sys) // panics unless B is a bundle
	bundle, scope := reflect.TypeFor[B](), hidden.Of[world.Scope](sys)
	c := configure(op, bundle, radius, options)
	r := &reader[B]{query: ecs.NewQuery(sys, c.terms...)}
	core := (*world.Query)(r.query)
	core.Declared().Divided = true
	for f := range bundle.Fields() {
		component := scope.World.ComponentOf(f.Type)
		core.AddColumn(op, component, access.Use{}, true)
		if f.Type.Size() > 0 {
			r.fields = append(r.fields, field{component.Stored, component.Type, f.Offset, copierOf(component.Type)})
		}
	}

	r.snapshot = sharedSnapshot[B](scope.System, c)
	scope.System.Prepare = append(scope.System.Prepare,
		access.Preparation{Query: core.Declared(), Count: r.list, Run: eachPart(r.gather)},
		access.Preparation{Query: core.Declared(), Count: r.place, Run: eachPart(r.sort)})
	return r
}

// sharedSnapshot returns the scheduler's snapshot for c, which it keeps while some system uses it.
func sharedSnapshot[B any](sys *access.System, c config) *snapshot[B] {
	all := sys.Shared
	i := slices.IndexFunc(*all, func(shared any) bool {
		s, ok := shared.(*snapshot[B])
		return ok && reflect.DeepEqual(s.config, c)
	})
	if i < 0 {
		i, *all = len(*all), append(*all, newSnapshot[B](c))
	}
	s := (*all)[i].(*snapshot[B])
	s.users++
	sys.Release = append(sys.Release, func() {
		if s.users--; s.users == 0 {
			*all = slices.DeleteFunc(*all, func(shared any) bool { return shared == s })
		}
	})
	return s
}

// eachPart returns a function that does the work for a range of numbers.
func eachPart(work func(n int)) func(from, to int) {
	return func(from, to int) {
		for n := from; n < to; n++ {
			work(n)
		}
	}
}

// share returns the nth of several equal parts of a total.
func share(n, parts, total int) (from, to int) {
	return int(int64(total) * int64(n) / int64(parts)), int(int64(total) * int64(n+1) / int64(parts))
}

// list notes this step's chunks and plans the snapshot. It returns the number of parts to gather.
func (r *reader[B]) list() (parts int) {
	total := 0
	r.chunks = emptied(r.chunks)
	for c := range r.query.Chunks() {
		r.chunks, total = append(r.chunks, chunk{c, total}), total+c.Len()
	}
	r.expect(total, (*world.Query)(r.query).Store().Version())
	r.plan(func(source int) (at [3]float64) {
		r.eachChunk(source, source+1, func(c chunk, row, _ int) { at = r.read(r.fields[0].at(c, row)) })
		return at
	})
	return len(r.parts)
}

// eachChunk calls visit for the rows of each chunk that lie between two places in iteration order.
func (r *reader[B]) eachChunk(from, to int, visit func(c chunk, start, end int)) {
	i, _ := slices.BinarySearchFunc(r.chunks, from, func(c chunk, from int) int { return c.first + c.Len() - 1 - from })
	for ; i < len(r.chunks) && r.chunks[i].first < to; i++ {
		c := r.chunks[i]
		visit(c, max(0, from-c.first), min(c.Len(), to-c.first))
	}
}

// gather copies one part of the entities, unless the copy is still right.
// It compares the values themselves, so it sees a write by any route. That costs little when they
// have changed, since it stops at the first difference.
func (r *reader[B]) gather(n int) {
	p, from := &r.parts[n], n<<r.partShift
	to := from + min(1<<r.partShift, len(r.entities)-from)
	p.changed = p.changed || !r.valid
	r.eachChunk(from, to, func(c chunk, start, end int) {
		if entities, kept := c.Entities()[start:end], r.entities[c.first+start:]; r.moved {
			p.changed = p.changed || !slices.Equal(entities, kept[:len(entities)])
			copy(kept, entities)
		}
		for _, f := range r.fields {
			p.changed = p.changed || f.differs(p.at(f), r.stride, f.at(c, start), p.places[c.first+start-from:][:end-start])
		}
	})
	if p.changed {
		r.copyPart(p, from, to)
	}
}

// copyPart deals a part's entries by bucket, and then copies each one's bundle to the same place in p.values.
func (r *reader[B]) copyPart(p *part[B], from, to int) {
	p.begin(to-from, len(r.buckets)-1, r.shift)
	r.eachChunk(from, to, func(c chunk, start, end int) {
		position, found := r.fields[0], p.places[c.first+start-from:][:end-start]
		positions, size := position.at(c, start), uintptr(position.typ.Size())
		r.findEasySlots(found, positions, size)
		r.count(&p.hand, found, positions, size, c.first+start)
	})
	if p.bad >= 0 {
		return
	}
	p.deal(from)

	p.values = resizedValues(p.values, len(p.dealt))
	clear(p.values) // see sort
	r.eachChunk(from, to, func(c chunk, start, end int) {
		for _, f := range r.fields {
			f.spread(p.at(f), r.stride, f.at(c, start), p.places[c.first+start-from:][:end-start])
		}
	})
	for i := range p.shifted {
		s := &p.shifted[i]
		p.values[s.place] = p.values[p.places[int(s.source&^isImage)-from]]
		r.write(column.Addr(&p.values[s.place]), s.x, s.y, s.z)
	}
}
