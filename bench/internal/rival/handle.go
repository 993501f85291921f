package rival

import (
	"math"
)

// A handle is an index in its low half and a generation, never zero, in its high half.
type handle uint64

// nobody is the handle in a slot not yet filled. Its generation is never issued.
const nobody = handle(math.MaxUint32) << 32

func newHandle(index, generation uint32) handle { return handle(generation)<<32 | handle(index) }

func (h handle) index() uint32      { return uint32(h) }
func (h handle) generation() uint32 { return uint32(h >> 32) }

// recycler issues handles, and reuses their indices under a new generation.
type recycler struct {
	free       []handle
	used, live int
}

func (r *recycler) issue() handle {
	r.live++
	if last := len(r.free) - 1; last >= 0 {
		h := r.free[last]
		r.free = r.free[:last]
		return h
	}
	r.used++
	return newHandle(uint32(r.used-1), 1)
}

// release retires an index whose generations are used up.
func (r *recycler) release(h handle) {
	r.live--
	if h.generation()+1 != nobody.generation() {
		r.free = append(r.free, h+1<<32)
	}
}

// reach returns the number of indices in use once n more handles are issued.
func (r *recycler) reach(n int32) int { return r.used + max(0, int(n)-len(r.free)) }

// registry is a recycler that also knows which handles are alive.
type registry struct {
	recycler
	generations []uint32 // zero at a free index
}

func (r *registry) create() handle {
	h := r.issue()
	if int(h.index()) == len(r.generations) {
		r.generations = append(r.generations, 0)
	}
	r.generations[h.index()] = h.generation()
	return h
}

func (r *registry) alive(h handle) bool {
	return int(h.index()) < len(r.generations) && r.generations[h.index()] == h.generation()
}

func (r *registry) destroy(h handle) {
	r.generations[h.index()] = 0
	r.release(h)
}
