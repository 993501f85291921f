// Package lists keeps, for each entity slot, a list of entries in the order added. An
// entry is a key, which is distinct within its list, and a value of one type.
//
// A list of up to MaxRun entries is one run: an array of keys and one of values, in a
// room on the shelf for its size. A key is found by looking through the run, and
// removed by moving up those behind it.
//
// A longer list goes on in a chain of segments, each of them one more run, and an
// index says which segment has a key. So no call touches more than a few runs, however
// long the list, and none ever copies it whole.
//
//	heads   slot 7 ─▶ run of 3 ──▶ shelf of rooms for 4:    │ a b c · │ … │
//	        slot 9 ─▶ run of 256 ─▶ shelf of rooms for 256
//	                  and then segment 2 ─▶ segment 5
//
// Rooms go by number and not by address, so the collector has next to nothing to
// scan, and a snapshot copies whole pages.
package lists

import (
	"iter"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/paged"
)

// Lists is the list of every slot. Adding or removing an entry may move the values of any list.
type Lists struct {
	typ     *column.Type
	size    uintptr // of a value
	heads   paged.Array[run]
	shelves [len(capacities)]shelf
	len     int

	chains   map[uint32]chain // by slot, for the long lists
	segments []segment        // number 0 stands for none
	unused   uint32           // the first of the segments that no list has, which are linked by next
	index    map[entry]place  // for the entries in segments
}

// A chain is the part of a long list that follows its first run.
type chain struct {
	first, last uint32
	len         int
}

type segment struct {
	run
	previous, next uint32
	rank           uint64 // one more than that of the previous one when it was added; the first run has 0
}

type entry struct{ slot, key uint32 }

type place struct {
	segment uint32
	hint    Hint
}

// A Hint is the position that an entry had when it was added, or Anywhere. Entries
// only ever move toward the front, so a search goes back from there, and as a rule
// finds the entry at once. A hint therefore never needs updating.
type Hint uint8

// Anywhere is the hint that holds for every entry.
const Anywhere Hint = MaxRun - 1

// HintFor returns the hint for an entry that has n others before it in its list.
func HintFor(n int) Hint { return Hint(min(n, int(Anywhere))) }

func search(keys []uint32, key uint32, hint Hint) int {
	i := min(int(hint), len(keys)-1)
	for i >= 0 && keys[i] != key {
		i--
	}
	return i
}

// New returns empty lists whose values have type t.
func New(t *column.Type) Lists {
	l := Lists{typ: t, size: uintptr(t.Size())}
	for i, capacity := range capacities {
		l.shelves[i] = newShelf(capacity, t)
	}
	return l
}

// Total returns the number of entries in all lists.
func (l *Lists) Total() int { return l.len }

// Len returns the number of entries in slot's list.
func (l *Lists) Len(slot uint32) int {
	head := l.heads.Get(slot)
	if head.is(long) {
		return int(head.len) + l.chains[slot].len
	}
	return int(head.len)
}

// Append adds key, which slot's list lacks, to the end. It returns the address of the
// value, which the caller must write. expected is the length that the list is going to
// reach, or 0. Knowing it saves moves.
func (l *Lists) Append(slot, key uint32, expected int) column.Pointer {
	l.len++
	head := l.heads.At(slot)
	if !head.is(long) && head.len < MaxRun {
		return l.push(owner(slot), head, key, expected)
	}
	if l.index == nil {
		l.index, l.chains = map[entry]place{}, map[uint32]chain{}
	}
	c := l.chains[slot]
	if c.last == 0 || l.segments[c.last].len == MaxRun {
		l.addSegment(&c)
	}
	last := &l.segments[c.last]
	l.index[entry{slot, key}] = place{c.last, Hint(last.len)}
	c.len++
	head.flags, l.chains[slot] = head.flags|long, c
	return l.push(owner(c.last)|ofSegment, &last.run, key, 0)
}

func (l *Lists) addSegment(c *chain) {
	n := l.unused
	if n != 0 {
		l.unused = l.segments[n].next
	} else {
		if len(l.segments) == 0 {
			l.segments = append(l.segments, segment{})
		}
		n, l.segments = uint32(len(l.segments)), append(l.segments, segment{})
	}
	if l.segments[n] = (segment{previous: c.last, rank: l.segments[c.last].rank + 1}); c.last == 0 {
		c.first = n
	} else {
		l.segments[c.last].next = n
	}
	c.last = n
}

// dropSegment takes segment n, which is empty, out of c.
func (l *Lists) dropSegment(c *chain, n uint32) {
	s := l.segments[n]
	if s.previous == 0 {
		c.first = s.next
	} else {
		l.segments[s.previous].next = s.next
	}
	if s.next == 0 {
		c.last = s.previous
	} else {
		l.segments[s.next].previous = s.previous
	}
	l.segments[n], l.unused = segment{next: l.unused}, n
}

// Find returns the address of key's value in slot's list, or nil, and a hint for the entry.
func (l *Lists) Find(slot, key uint32, hint Hint) (column.Pointer, Hint) {
	r, inSegment := l.heads.Get(slot), false
	if r.is(long) {
		if at, ok := l.index[entry{slot, key}]; ok {
			r, hint, inSegment = l.segments[at.segment].run, at.hint, true
		}
	}
	if r.len == 0 {
		return nil, 0
	}
	keys, values := l.entries(r)
	switch i := search(keys, key, hint); {
	case i < 0:
		return nil, 0
	case inSegment:
		return l.value(values, i), Anywhere
	default:
		return l.value(values, i), Hint(i)
	}
}

// Position returns a number that is the greater the later key comes in slot's list,
// which has it. The numbers have gaps, and hold until the list changes.
func (l *Lists) Position(slot, key uint32) uint64 {
	s, hint := segment{run: l.heads.Get(slot)}, Anywhere
	if at, ok := l.index[entry{slot, key}]; ok {
		s, hint = l.segments[at.segment], at.hint
	}
	keys, _ := l.entries(s.run)
	return s.rank*MaxRun + uint64(search(keys, key, hint))
}

// Batch is the most lists that FindInEach searches at once.
const Batch = 16

// FindInEach is [Lists.Find] of one key in the lists of up to Batch slots, which all have it.
// Each hint is one that HintFor or Find gave for that entry.
//
// A search reads a head, then keys, and its caller then a value, and among many lists each
// of those is a cache miss. Taking each step for all the slots before the next lets the
// processor wait for those misses together. Where no entry has moved, the hint is the
// position, and the keys are not read at all.
func (l *Lists) FindInEach(found *[Batch]column.Pointer, slots []uint32, key uint32, hints []Hint) {
	var heads [Batch]run
	var places [Batch]Hint // read now, since they too may miss the cache
	for i, slot := range slots {
		heads[i], places[i] = l.heads.Get(slot), hints[i]
	}
	var doubted [Batch]column.Pointer // the keys at the hints that may be out of date
	exact := true
	for i, head := range heads[:len(slots)] {
		found[i], exact = nil, exact && !head.is(long|shifted)
		if !head.is(long) {
			keys, values := l.entries(head)
			at := min(int(places[i]), len(keys)-1)
			if found[i] = l.value(values, at); head.is(shifted) {
				doubted[i] = column.Addr(&keys[at])
			}
		}
	}
	if column.Prefetch(found[:len(slots)]); exact {
		return
	}
	column.Prefetch(doubted[:len(slots)])
	for i, slot := range slots {
		if heads[i].is(long) || doubted[i] != nil && *column.As[uint32](doubted[i]) != key {
			found[i], _ = l.Find(slot, key, hints[i])
		}
	}
}

// Remove takes key from slot's list, and reports whether it was there.
func (l *Lists) Remove(slot, key uint32, hint Hint) bool {
	head := l.heads.Get(slot)
	if head.is(long) {
		if at, ok := l.index[entry{slot, key}]; ok {
			l.removeFromSegment(entry{slot, key}, at)
			return true
		}
	}
	if head.len == 0 {
		return false
	}
	keys, _ := l.entries(head)
	i := search(keys, key, hint)
	if i >= 0 {
		l.len--
		l.cut(owner(slot), l.heads.At(slot), i)
	}
	return i >= 0
}

func (l *Lists) removeFromSegment(e entry, at place) {
	c, s := l.chains[e.slot], &l.segments[at.segment]
	keys, _ := l.entries(s.run)
	if l.cut(owner(at.segment)|ofSegment, &s.run, search(keys, e.key, at.hint)); s.len == 0 {
		l.dropSegment(&c, at.segment)
	}
	delete(l.index, e)
	l.len--
	c.len--
	if l.chains[e.slot] = c; c.len == 0 {
		l.dropChain(e.slot)
	}
}

func (l *Lists) dropChain(slot uint32) {
	l.heads.At(slot).flags &^= long
	// A map never shrinks, so one that has been large goes once it is empty.
	if delete(l.chains, slot); len(l.chains) == 0 && len(l.segments) > 16 {
		l.chains, l.index, l.segments, l.unused = nil, nil, nil, 0
	}
}

// Clear empties slot's list.
func (l *Lists) Clear(slot uint32) {
	head := l.heads.Get(slot)
	l.len -= l.Len(slot)
	if head.len > 0 {
		l.empty(l.heads.At(slot))
	}
	if !head.is(long) {
		return
	}
	for c := l.chains[slot]; c.first != 0; l.dropSegment(&c, c.first) {
		r := &l.segments[c.first].run
		keys, _ := l.entries(*r)
		for _, key := range keys {
			delete(l.index, entry{slot, key})
		}
		l.empty(r)
	}
	l.dropChain(slot)
}

// First returns the first run of slot's list: its keys, of which there are none only if
// the list is empty, and their values. Unless more is 0, [Lists.Next] takes it to go on.
func (l *Lists) First(slot uint32) (keys []uint32, values column.Pointer, more uint32) {
	head := l.heads.Get(slot)
	if head.is(long) {
		more = l.chains[slot].first
	}
	if head.len == 0 {
		return l.Next(more)
	}
	if s := &l.shelves[head.shelf]; int(s.rooms)*s.capacity > cachedPlaces {
		l.prefetchAfter(s, head.room)
	}
	keys, values = l.entries(head)
	return keys, values, more
}

// Next returns the following run as [Lists.First] does, and no keys if more is 0.
func (l *Lists) Next(more uint32) (keys []uint32, values column.Pointer, next uint32) {
	if more == 0 {
		return nil, nil, 0
	}
	keys, values = l.entries(l.segments[more].run)
	return keys, values, l.segments[more].next
}

// Runs yields the keys and the values of each run of slot's list.
func (l *Lists) Runs(slot uint32) iter.Seq2[[]uint32, column.Pointer] {
	return func(yield func([]uint32, column.Pointer) bool) {
		for keys, values, more := l.First(slot); len(keys) > 0 && yield(keys, values); {
			keys, values, more = l.Next(more)
		}
	}
}

// Entries yields the keys of slot's list with their values, after the first skip.
// It passes over those a run at a time.
func (l *Lists) Entries(slot uint32, skip int) iter.Seq2[uint32, column.Pointer] {
	return func(yield func(uint32, column.Pointer) bool) {
		left := skip
		for keys, values, more := l.First(slot); len(keys) > 0; keys, values, more = l.Next(more) {
			for i := max(left, 0); i < len(keys); i++ {
				if !yield(keys[i], l.value(values, i)) {
					return
				}
			}
			left = max(left, 0) - len(keys)
		}
	}
}

// Slots yields the slots whose lists are not empty, in ascending order.
func (l *Lists) Slots() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		l.heads.All()(func(slot uint32, _ run) bool { return yield(slot) })
	}
}
