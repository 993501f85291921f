// Package keysort finds the stable order of a list of keys, by radix where they are numbers.
//
// A key is one or more parts: a number, a boolean or a string, or the fields of a struct
// and the elements of an array, in order. The list is sorted by the first part, each run
// of keys that agree in it by the second, and so on.
//
// What gets moved is an item of 64 bits. Its low half is the key's index, and its high half
// the rank of one part: an unsigned number of 32 bits that is ordered as the part is.
//
//	uint16 keys   9     70    5     9
//	items         9|0   70|1  5|2   9|3      rank|index
//	sorted        5|2   9|0   9|3   70|1
//
// So equal keys keep their order. A number of 64 bits has for its rank the leading 32 bits of
// its distance from the least in the run. Where those tie, it is sorted once more.
package keysort

import (
	"cmp"
	"reflect"
	"slices"
)

// A Sorter orders keys of one type, and keeps its memory from one use to the next.
type Sorter[K any] struct {
	// Keys is for the caller to fill, with fewer than 2³² keys.
	Keys []K
	list list
}

// New returns a sorter for K, or an error that names a part of K that has no order.
func New[K any]() (*Sorter[K], error) {
	parts, err := appendParts(nil, reflect.TypeFor[K](), 0)
	return &Sorter[K]{list: list{parts: parts}}, err
}

// An Item stands for one key.
type Item uint64

// Index returns the key's place among those that were sorted.
func (it Item) Index() int { return int(uint32(it)) }

func (it Item) rank() uint32 { return uint32(it >> 32) }

func (it Item) ranked(rank uint32) Item { return Item(rank)<<32 | Item(uint32(it)) }

// Order returns an item for each of Keys[from:to], indexed from 0, by ascending key and
// then by index. Numbers compare as in [cmp.Compare]: NaN comes first, and -0 equals 0.
// The slice is valid until the next call.
func (s *Sorter[K]) Order(from, to int) []Item {
	l, n := &s.list, to-from
	l.keys = keysAt(s.Keys[from:to])
	l.items, l.spare = slices.Grow(l.items[:0], n)[:n], slices.Grow(l.spare[:0], n)[:n]
	if n >= fewestForRadix && len(l.parts) > 0 && l.parts[0].size == 4 {
		l.sortByWord()
		return l.items
	}
	for i := range l.items {
		l.items[i] = Item(i)
	}
	l.sort(l.items, l.parts)
	return l.items
}

// A list is the part of a Sorter that does not depend on the type of its keys.
type list struct {
	parts        []part
	keys         keys
	items, spare []Item
	digits       digits
}

// sortByWord is sort for a whole list whose first part has 32 bits. One pass makes the items,
// ranks them and counts their digits, and they stay in whichever array the last digit leaves them.
func (l *list) sortByWord() {
	clear(l.digits[:])
	l.keys.rankAndCount(l.parts[0], l.items, &l.digits)
	l.items, l.spare = l.digits.sort(l.items, l.spare)
	l.sortTies(l.items, l.parts[1:])
}

// sort orders items, which are in the order of their indexes, by parts.
func (l *list) sort(items []Item, parts []part) {
	if len(items) < 2 || len(parts) == 0 {
		return
	}
	if parts[0].kind == reflect.String {
		l.sortStrings(items, parts)
		return
	}
	if exact := l.keys.rank(parts[0], items); exact {
		parts = parts[1:]
	}
	if len(items) < fewestForRadix {
		slices.Sort(items)
	} else {
		l.radix(items)
	}
	l.sortTies(items, parts)
}

// sortStrings is sort for a first part that is a string. Its rank is known only afterwards: it is
// the place of the first item with that string.
func (l *list) sortStrings(items []Item, parts []part) {
	text := func(it Item) string { return *at[string](l.keys, parts[0], it) }
	slices.SortFunc(items, func(a, b Item) int { return cmp.Or(cmp.Compare(text(a), text(b)), a.Index()-b.Index()) })
	for i, first := 0, 0; i < len(items) && len(parts) > 1; i++ {
		if text(items[i]) != text(items[first]) {
			first = i
		}
		items[i] = items[i].ranked(uint32(first))
	}
	l.sortTies(items, parts[1:])
}

// sortTies orders each run of items of one rank by parts.
func (l *list) sortTies(items []Item, parts []part) {
	for len(parts) > 0 && len(items) > 1 {
		n := 1
		for n < len(items) && items[n].rank() == items[0].rank() {
			n++
		}
		if n > 1 {
			l.sort(items[:n], parts)
		}
		items = items[n:]
	}
}

const (
	// Below this many items, comparing them is faster than going through the values of a digit.
	fewestForRadix = 200
	// Three digits of this size hold a rank, and their counts fit the first-level cache.
	digitBits, digitMask = 11, 1<<11 - 1
)

// counts has the number of items with each value of one digit.
type counts [digitMask + 1]uint32

// digits has the counts for each digit of a rank, the least significant first.
type digits [3]counts

func (d *digits) count(rank uint32) {
	d[0][rank&digitMask]++
	d[1][rank>>digitBits&digitMask]++
	d[2][rank>>(2*digitBits)]++
}

// radix orders items by rank.
func (l *list) radix(items []Item) {
	clear(l.digits[:])
	for _, it := range items {
		l.digits.count(it.rank())
	}
	if sorted, _ := l.digits.sort(items, l.spare[:len(items)]); &sorted[0] != &items[0] {
		copy(items, sorted)
	}
}

// sort orders the items that were counted by one digit after another, each time moving them
// to the other array. It returns first the array in which they end.
func (d *digits) sort(from, to []Item) (sorted, spare []Item) {
	for digit := range d {
		c, shift := &d[digit], 32+digit*digitBits
		if allAlike := int(c[from[0]>>shift&digitMask]) == len(from); !allAlike {
			c.distribute(to, from, shift)
			from, to = to, from
		}
	}
	return from, to
}

// distribute copies from into to, in the order of the digit that was counted. Inlined, it
// would run out of registers.
//
//go:noinline
func (c *counts) distribute(to, from []Item, shift int) {
	total := uint32(0)
	for value, n := range c {
		c[value], total = total, total+n
	}
	for _, it := range from {
		next := &c[it>>(shift&63)&digitMask]
		at := *next
		*next, to[at] = at+1, it
	}
}
