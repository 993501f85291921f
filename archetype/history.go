package archetype

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/colonnade-ecs/colonnade/mask"
)

// A history is the masks of all the tables that have held an entity, by rank.
//
// A table keeps its place in the order while it is empty, so this much of it must
// be remembered for good. The masks therefore lie end to end in one slice, where
// one of up to 64 components takes 12 bytes, and all can be copied at once.
type history struct {
	words []uint64
	ends  []uint32 // by rank: where the mask's words end
}

func (h *history) len() int { return len(h.ends) }

// wordsBefore returns the number of words in the masks below rank.
func (h *history) wordsBefore(rank int) int {
	if rank == 0 {
		return 0
	}
	return int(h.ends[rank-1])
}

func (h *history) at(rank int) []uint64 { return h.words[h.wordsBefore(rank):h.ends[rank]] }

// shared returns the number of masks with which both histories begin.
func (h *history) shared(other *history) int {
	ranks, words := commonPrefix(h.ends, other.ends), commonPrefix(h.words, other.words)
	whole, _ := slices.BinarySearch(h.ends[:ranks], uint32(words)+1)
	return whole
}

func commonPrefix[T uint32 | uint64](a, b []T) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// A ranking is a history that can also find the rank of a mask.
type ranking struct {
	history
	// slots is a hash table with linear probing: a power of two, at most half full.
	// Each holds one more than a rank, or 0. Ranks always enter it in ascending order,
	// so no probe passes the highest, and clearing its slot is enough to remove it.
	slots []int32
}

// slot returns the slot that holds the mask, or else the one that would.
func (r *ranking) slot(words []uint64) *int32 {
	for hash := mask.HashWords(words); ; hash++ {
		if slot := &r.slots[hash&uint64(len(r.slots)-1)]; *slot == 0 || slices.Equal(r.at(int(*slot-1)), words) {
			return slot
		}
	}
}

// find returns the rank of a mask, or -1.
func (r *ranking) find(words []uint64) int32 {
	if r.len() == 0 {
		return -1
	}
	return *r.slot(words) - 1
}

// add gives the next rank to a mask that has none.
func (r *ranking) add(words []uint64) {
	if 2*(r.len()+1) > len(r.slots) {
		r.slots = make([]int32, max(2*len(r.slots), 4))
		for rank := range r.len() {
			*r.slot(r.at(rank)) = int32(rank + 1)
		}
	}
	*r.slot(words) = int32(r.len() + 1)
	r.words = append(r.words, words...)
	r.ends = append(r.ends, uint32(len(r.words)))
}

// truncate keeps the first n masks.
func (r *ranking) truncate(n int) {
	for rank := r.len() - 1; rank >= n; rank-- {
		*r.slot(r.at(rank)) = 0
	}
	r.words, r.ends = r.words[:r.wordsBefore(n)], r.ends[:n]
}

// bitsOf yields the number of each bit that is set, in ascending order.
func bitsOf(words []uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range words {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// withBit sets a bit, and lengthens words no more than that takes.
func withBit(words []uint64, bit int) []uint64 {
	for bit/64 >= len(words) {
		words = append(words, 0)
	}
	words[bit/64] |= 1 << (bit % 64)
	return words
}
