package archetype

import (
	"fmt"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/colonnade-ecs/colonnade/mask"
)

// A Filter finds the blocks of the tables whose masks satisfy a predicate.
//
// It tests each table once, when it first finds rows there, and keeps the answers
// as bits. Its list of blocks is the AND of those with the store's bits for "has
// rows", so an empty table costs only bits. The store does not know its filters:
// each catches up when it is used, and one that is dropped is simply collected.
type Filter struct {
	store   *Store
	layout  atomic.Uint64 // the store's, when blocks was listed
	blocks  []*Block
	chunks  int // the length of runs if sifts is set, and otherwise of blocks
	sifts   bool
	runs    []run
	sifting *sifting // nil unless it has a sieve

	mu       sync.Mutex // held to catch up
	match    func(mask.Mask) bool
	epoch    uint64
	passed   []uint64 // by rank: the table is known to match
	possible []uint64 // by rank: the table is not known to fail

	// Owner may say whose filter this is, for the messages of a [Store.Watch].
	Owner fmt.Stringer
}

// NewFilter returns a filter for match, which must always give the same answer
// for the same mask once the filter has been used.
func (s *Store) NewFilter(match func(mask.Mask) bool) *Filter {
	return &Filter{store: s, match: match}
}

// Blocks returns the matching blocks that have rows, in order. With a sieve, they are
// those in which it selects some. The slice is the filter's own, and valid until the
// store's version changes. Many goroutines may call Blocks at once.
func (f *Filter) Blocks() []*Block {
	if f.layout.Load() != f.store.layout {
		f.catchUp()
	}
	return f.blocks
}

// Listed returns what [Filter.Blocks] last did, without catching up.
func (f *Filter) Listed() []*Block { return f.blocks }

// Used reports whether [Filter.Blocks] has been called.
func (f *Filter) Used() bool { return f.layout.Load() != 0 }

// Watch has every [Filter.Blocks] call see first, until Watch is called with
// nil. Filters take their slow path meanwhile, so it costs nothing otherwise.
func (s *Store) Watch(see func(*Filter)) {
	s.watch = see
	s.layout++
}

func (f *Filter) catchUp() {
	s := f.store
	current := s.layout
	if s.watch != nil {
		s.watch(f)
		current = ^current // never the store's, so the next call comes here too
	}
	if f.sifting != nil && f.sifting.needed(s) {
		f.sift()
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.layout.Load() == current {
		return
	}
	f.blocks = f.listBlocks(f.blocks[:0])
	f.chunks = len(f.blocks)
	f.layout.Store(current)
}

// listBlocks appends the blocks of the matching tables.
func (f *Filter) listBlocks(blocks []*Block) []*Block {
	s := f.store
	if f.epoch != s.epoch {
		f.epoch, f.passed, f.possible = s.epoch, f.passed[:0], f.possible[:0]
	}
	for len(f.possible) < len(s.occupied) {
		f.passed, f.possible = append(f.passed, 0), append(f.possible, ^uint64(0))
	}
	occupied := s.occupied[:len(f.possible)]
	for i, word := range f.possible {
		if word &= occupied[i]; word != 0 {
			blocks = f.list(blocks, i, word)
		}
	}
	return blocks
}

// list appends the blocks of the matching tables among those that word names, which
// is number i of the bits by rank.
func (f *Filter) list(blocks []*Block, i int, word uint64) []*Block {
	for ; word != 0; word &= word - 1 {
		t, bit := f.store.order[i*64+bits.TrailingZeros64(word)], word&-word
		if f.passed[i]&bit != 0 || f.match(t.mask) {
			f.passed[i] |= bit
			blocks = append(blocks, t.blocks...)
		} else {
			f.possible[i] &^= bit
		}
	}
	return blocks
}
