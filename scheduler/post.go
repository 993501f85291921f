package scheduler

// A post carries items from the tasks of a per-chunk job to whoever owns their
// targets. Each task has a lane, and sorts what it puts into that lane's buckets by
// target. Afterwards one worker takes one bucket of every lane, lane after lane:
//
//	          bucket 0   bucket 1
//	lane 0    a₁ a₂      b₁          rows 0 to 999
//	lane 1    a₃         b₂ c₁       rows 1,000 to 1,999
//	          worker 1   worker 2
//
// A target is in one bucket only, and lanes are in iteration order. So each target
// gets its items in the order of a plain loop, and no two workers meet.
//
// How the items fall into lanes and buckets varies from step to step, and their number
// much less. So a bucket is no slice that grows, but a chain of pages, all cut from one
// slab. A run that outgrows the slab allocates its last pages, and the next has a larger one.

import (
	"errors"
	"iter"
	"math/bits"
	"reflect"
	"sync/atomic"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
)

const (
	bucketsPerWorker = 2 // so that uneven ones even out
	// A few buckets pay even on one worker, as each one's targets fit a cache better. But
	// a task writes to the ends of all, and the processor fetches ahead for only so many.
	minBuckets, maxBuckets = 8, 64
	// The first pages of a lane take this many bytes together. Shorter ones cost cache misses.
	firstPages = 16 << 10
	maxPage    = 8192 // items
)

// A mailer is a post as the phase that fills it sees it.
type mailer interface {
	// begin gives a phase one open lane, after those of the system's earlier phases.
	begin()
	// needLanes raises that to n.
	needLanes(n int)
	// seal makes the phase's lanes refuse further items.
	seal()
}

type post[E any] struct {
	buckets  int        // a power of two
	shift    uint8      // the bucket of a key is its bits from here up, wrapped
	targets  func() int // roughly how many keys there are
	limit    int        // what that last returned
	lanes    []*lane[E]
	first    int // the running phase has the lanes from here up to inUse
	inUse    int
	slab     []E
	pointers bool         // E has some, which must not keep garbage alive
	taken    atomic.Int64 // the length of all pages
}

type lane[E any] struct {
	open  [][]E // tails, or nil if the lane is sealed
	shift uint8
	limit int

	tails  [][]E   // by bucket: the page that is being filled
	chains []chain // by bucket: the pages that are full
	pages  []page[E]
	taken  int
	post   *post[E]
}

// A chain is a list of pages, by their index plus one.
type chain struct{ first, last int }

type page[E any] struct {
	items []E
	next  int
}

func newPost[E any](workers int, targets func() int) *post[E] {
	buckets := min(max(1<<bits.Len(uint(workers*bucketsPerWorker-1)), minBuckets), maxBuckets)
	return &post[E]{buckets: buckets, targets: targets, pointers: column.TypeOf(reflect.TypeFor[E]()).HasPointers()}
}

func (p *post[E]) begin() {
	if p.first, p.limit = p.inUse, p.targets(); p.first == 0 {
		// A bucket has a few stripes of neighbouring keys. So workers share next to no
		// cache lines, and one busy region still falls to several of them.
		p.shift = uint8(max(bits.Len(uint(p.limit/p.buckets))-3, 0))
	}
	p.needLanes(1)
}

func (p *post[E]) needLanes(n int) {
	for ; p.inUse < p.first+n; p.inUse++ {
		if p.inUse == len(p.lanes) {
			const padding = 6 // keeps two lanes' tails on different cache lines
			p.lanes = append(p.lanes, &lane[E]{
				tails: make([][]E, p.buckets, p.buckets+padding), chains: make([]chain, p.buckets),
				pages: make([]page[E], 0, 16*p.buckets), post: p,
			})
		}
		l := p.lanes[p.inUse]
		l.open, l.shift, l.limit = l.tails, p.shift, p.limit
	}
}

func (p *post[E]) seal() {
	for _, l := range p.lanes[p.first:p.inUse] {
		l.open = nil
	}
}

// add returns the place for one more item in the bucket of key.
func (l *lane[E]) add(key uint32) *E {
	return inline.Call(func() *E {
		if i := uint(key>>(l.shift&31)) & uint(len(l.open)-1); i < uint(len(l.open)) {
			if tail := &l.open[i]; len(*tail) < cap(*tail) {
				*tail = (*tail)[:len(*tail)+1]
				return &(*tail)[len(*tail)-1]
			}
		}
		return l.addOnNewPage(key)
	})
}

var errLateSend = errors.New("scheduler: Send after the job that was given the chunk has ended, where its place would depend on timing: take the sender anew for each chunk")

//go:noinline
func (l *lane[E]) addOnNewPage(key uint32) *E {
	if l.open == nil {
		panic(errLateSend)
	}
	i := int(key>>(l.shift&31)) & (len(l.open) - 1)
	if full, chain := l.open[i], &l.chains[i]; full != nil {
		if l.pages = append(l.pages, page[E]{items: full}); chain.first == 0 {
			chain.first = len(l.pages)
		} else {
			l.pages[chain.last-1].next = len(l.pages)
		}
		chain.last = len(l.pages)
	}
	// Pages grow with the lane, so that they are few and at most about a third is unused.
	least := firstPages / int(column.SizeOf[E]())
	size := min(max(l.taken/2, least)/len(l.open)+1, maxPage)
	l.taken += size
	if end := l.post.taken.Add(int64(size)); end <= int64(len(l.post.slab)) {
		l.open[i] = l.post.slab[int(end)-size : end : end][:1]
	} else {
		l.open[i] = make([]E, 1, size)
	}
	return &l.open[i][0]
}

// read yields the items of a bucket in the order of a plain loop, a page at a time.
func (p *post[E]) read(bucket int) iter.Seq[[]E] {
	return func(yield func([]E) bool) {
		for _, l := range p.lanes[:p.inUse] {
			for at := l.chains[bucket].first; at != 0; at = l.pages[at-1].next {
				if !yield(l.pages[at-1].items) {
					return
				}
			}
			if !yield(l.tails[bucket]) {
				return
			}
		}
	}
}

// size returns a number that is in proportion to the items, and 0 if there are none.
func (p *post[E]) size() int { return int(p.taken.Load()) }

// reset drops every item, and makes room for as many again.
func (p *post[E]) reset() {
	for _, l := range p.lanes[:p.inUse] {
		clear(l.tails)
		clear(l.chains)
		clear(l.pages)
		l.open, l.pages, l.taken = nil, l.pages[:0], 0
	}
	p.first, p.inUse = 0, 0
	if taken := int(p.taken.Swap(0)); taken > len(p.slab) {
		p.slab = make([]E, taken+taken/2)
	} else if p.pointers {
		clear(p.slab[:taken])
	}
}
