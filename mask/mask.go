// Package mask provides immutable sets of component ids.
//
// Masks with the same ids are equal and hash alike, however they were built.
// A mask takes one bit for every id up to its highest.
package mask

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/bits-and-blooms/bitset"
	"github.com/dgryski/go-farm"
)

// MaxID is the highest id that a mask holds. The bound turns a stray id into a
// panic, where it would otherwise exhaust memory.
const MaxID = 1<<24 - 1

// A Mask is a set of ids from 0 to [MaxID]. The zero Mask is empty. No method
// changes its receiver, so masks may be copied and shared between goroutines.
type Mask struct {
	bits bitset.BitSet // never written after construction; its last word is not zero
}

// Of returns the mask of the given ids. It panics on an id out of range.
func Of(ids ...int) Mask {
	var bits bitset.BitSet
	for _, id := range ids {
		bits.Set(checked(id))
	}
	return trimmed(&bits)
}

// FromWords returns the mask in which bit b of words[i] stands for the id 64i+b.
// It copies words, and panics on an id out of range.
func FromWords(words []uint64) Mask {
	m := trimmed(bitset.From(slices.Clone(words)))
	if n := len(m.bits.Words()); n > 0 {
		checked(64*n - 1)
	}
	return m
}

// AppendWords appends the words from which [FromWords] makes m. The last is not zero.
func (m Mask) AppendWords(dst []uint64) []uint64 { return append(dst, m.bits.Words()...) }

// With returns m with id. It panics on an id out of range.
func (m Mask) With(id int) Mask { return trimmed(m.bits.Clone().Set(checked(id))) }

// Without returns m without id.
func (m Mask) Without(id int) Mask {
	if !m.Has(id) {
		return m
	}
	return trimmed(m.bits.Clone().Clear(uint(id)))
}

// Toggle returns m without id if m has it, and with it otherwise. It panics on
// an id out of range.
func (m Mask) Toggle(id int) Mask { return trimmed(m.bits.Clone().Flip(checked(id))) }

// Union returns the ids that are in m or in other.
func (m Mask) Union(other Mask) Mask { return trimmed(m.bits.Union(&other.bits)) }

// Has reports whether id is in m. An id out of range is not.
func (m Mask) Has(id int) bool { return m.bits.Test(uint(id)) }

// Contains reports whether every id of other is in m.
func (m Mask) Contains(other Mask) bool { return m.bits.IsSuperSet(&other.bits) }

// Intersects reports whether m and other share an id.
func (m Mask) Intersects(other Mask) bool { return m.bits.IntersectionCardinality(&other.bits) != 0 }

// Equal reports whether m and other hold the same ids.
func (m Mask) Equal(other Mask) bool { return slices.Equal(m.bits.Words(), other.bits.Words()) }

// EqualOn reports whether m and other agree on every id in relevant. If
// relevant is empty, it compares all ids.
func (m Mask) EqualOn(other, relevant Mask) bool {
	if len(relevant.bits.Words()) == 0 {
		return m.Equal(other)
	}
	for i, word := range relevant.bits.Words() {
		if (m.word(i)^other.word(i))&word != 0 {
			return false
		}
	}
	return true
}

// Hash returns a hash of m's ids, for use in memory: it may differ between
// versions, and different masks may share one.
func (m Mask) Hash() uint64 { return HashWords(m.bits.Words()) }

// HashWords is [Mask.Hash] for the words that [Mask.AppendWords] gives.
func HashWords(words []uint64) uint64 {
	var small [128]byte
	data := small[:0]
	for _, word := range words {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	return farm.Hash64(data)
}

// All yields m's ids in ascending order.
func (m Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for id := range m.bits.EachSet() {
			if !yield(int(id)) {
				return
			}
		}
	}
}

// String lists the ids, as in "[1 5 64]".
func (m Mask) String() string { return fmt.Sprint(slices.Collect(m.All())) }

func (m Mask) word(i int) uint64 {
	if words := m.bits.Words(); i < len(words) {
		return words[i]
	}
	return 0
}

// trimmed takes over bits, less its trailing zero words.
func trimmed(bits *bitset.BitSet) Mask {
	words := bits.Words()
	for len(words) > 0 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	return Mask{*bitset.From(words)}
}

func checked(id int) uint {
	if id < 0 || id > MaxID {
		panic(fmt.Errorf("mask: id %d is outside 0 to %d", id, MaxID))
	}
	return uint(id)
}
